"""Findings that do not count: waived in the config, ignored in code, or in the baseline."""

from collections.abc import Sequence
from datetime import date

import msgspec

from featlint.config import paths
from featlint.config.declared import statements
from featlint.config.schema import Config, Waiver
from featlint.core.errors import InputError
from featlint.core.findings import SEVERITIES, Finding, Severity
from featlint.core.result import Waived
from featlint.rules import Audit


class Old(msgspec.Struct):
    """Only what identifies a finding, so that a result from any release can be the baseline."""

    rule: str
    severity: Severity
    features: list[str] = []
    subject: str = ""


class _Saved(msgspec.Struct):
    findings: list[Old]
    known: list[Old] = []
    provenance: dict[str, object] = {}

    @property
    def all(self) -> list[Old]:
        return [*self.findings, *self.known]


def waiver_for(finding: Finding, audit: Audit) -> Waived | None:
    for practice in audit.practices:
        if practice.location == finding.location and finding.rule in practice.ignored:
            return Waived(finding, "a `# featlint: ignore` comment in the code")
    if not (waivers := covering(finding, statements(audit.settings))):
        return None
    reasons, owners = (
        dict.fromkeys(getattr(w, part) for w in waivers) for part in ("reason", "by")
    )
    expires = min(waiver.expires for waiver in waivers)
    until = None if expires == date.max else expires.isoformat()
    return Waived(finding, "; ".join(reasons), ", ".join(owners), until)


def covering(finding: Finding, waivers: Sequence[Waiver]) -> list[Waiver]:
    """The waivers that together cover every feature that the finding names; else none."""
    named = set(finding.features)
    own = [w for w in waivers if w.rule == finding.rule]
    whole = [w for w in own if not w.features]
    parts = [w for w in own if named.intersection(w.features)]
    return parts if parts and named <= {n for w in parts for n in w.features} else whole


def baseline(config: Config) -> list[Old]:
    """The findings of the saved result, or of the one for this config in a saved list."""
    text = config.settings.baseline
    if text is None:
        return []
    name, where = paths.shown(config, text), config.where("baseline")
    try:
        saved = msgspec.json.decode(
            paths.resolve(config, text).read_bytes(), type=_Saved | list[_Saved]
        )
    except OSError as error:
        raise InputError(f"Cannot read the baseline {name}: {error.strerror}.", where) from None
    except msgspec.DecodeError as error:
        message = f"The baseline {name} is not the output of `check --format json`: {error}."
        raise InputError(message, where) from None
    if isinstance(saved, list):
        own = config.path.as_posix() if config.path else None
        return [f for each in saved if each.provenance.get("config") == own for f in each.all]
    return saved.all


def is_known(finding: Finding, old: Sequence[Old]) -> bool:
    """A finding is old unless it names a new feature or has become more severe."""
    rank = SEVERITIES.index
    return any(
        (each.rule, each.subject) == (finding.rule, finding.subject)
        and set(each.features) >= set(finding.features)
        and rank(each.severity) <= rank(finding.severity or "info")
        for each in old
    )
