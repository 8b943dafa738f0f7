"""A waiver has expired, or matches nothing.

Why it matters: A waiver is someone's word, for a time. One that outlives its finding would excuse
the next finding that happens to match.

How it is measured: Its `expires` is compared with today. It matches nothing if its rule ran to the
end and found nothing that it covers. An expired waiver no longer excuses anything.

When it is wrong: A borderline finding can come and go as the data changes.

What to do: Have its owner renew it, or delete it.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule


@rule("stale-waiver", "warning", needs="findings")
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    if not audit.settings.waivers:
        raise NotApplicable("there are no waivers")
    for at, waiver in enumerate(audit.settings.waivers):
        found = [finding for finding in audit.findings if finding.rule == waiver.rule]
        named = set(waiver.features)
        matched = any(not named or named.intersection(finding.features) for finding in found)
        matched |= waiver.rule == "unconfirmed-timing" and bool(named)  # it confirms them
        expired = waiver.expired
        if expired or (not matched and waiver.rule in audit.finished and not audit.stale):
            which = f"`{waiver.rule}`" + (f" on {listed(waiver.features)}" if named else "")
            fault = f"expired on {waiver.expires}" if expired else "matches no finding"
            yield Finding(
                subject=" ".join([waiver.rule, *sorted(named)]),
                message=f"The waiver of {which} {fault}.",
                advice=f"Ask {waiver.by} to renew it, or delete it." if expired else "Delete it.",
                evidence={"expired": expired},
                location=audit.config.where("waivers", at),
            )
