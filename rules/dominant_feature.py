"""One feature carries suspiciously much, and only a person can say whether it is known in time.

Why it matters: Many leaks have no telltale shape. The length of a sales call predicts the sale
smoothly, yet is known only when the call is over.

How it is measured: A feature, with its twins, explains much of the target alone, and more than all
of the other candidates together. The rule also asks about patterns that a leak and an honest
column can share, such as a region where a rare outcome never occurs.

When it is wrong: Often one thing really does matter most, as weight does for a diamond's price.
That is why this is a question.

What to do: Find out when the value is written. If it is known in time, answer with a waiver;
`signoff` requires one. If not, remove it and list it under `unavailable`.
"""

from collections.abc import Iterator

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.text import listed, percent
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import it, of_leak, scores, without

QUESTION = "Is it known when the prediction is made?"
ADVICE = (
    f"{QUESTION} If so, say why in a waiver. If not, remove it and list it under `unavailable`."
)


@rule("dominant-feature", "warning", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    findings = list(_questions(audit))
    if findings and (evidence := audit.live):
        asked = {name for finding in findings for name in finding.features}
        gain = evidence.gain(set(audit.facts.clean) - asked, audit.facts.clean)
        for finding in findings:
            gone = it(finding.features) if len(findings) == 1 else "every feature in question"
            finding.cost = without(gone, gain, evidence.label)
            finding.evidence |= scores(gain)
    yield from findings


def _questions(audit: Audit) -> Iterator[Finding]:
    facts = audit.facts
    accused = (leak.features for leak in facts.leaks if leak.certain and facts.uses(leak.features))
    open_ = set(facts.clean).difference(*accused)
    for leak in facts.leaks:
        if not leak.certain and open_.issuperset(leak.features):
            open_ -= set(leak.features)
            yield of_leak(audit, leak, question=QUESTION, advice=ADVICE)
    for each in facts.dominant:
        if names := [name for name in each.features if name in open_]:
            first, twins = each.features[0], [name for name in names if name != each.features[0]]
            who = f"`{first}`" + (f" (a twin of {listed(twins)})" if twins else "")
            bars = [
                Bar(f"{first} alone", each.alone, marked=True),
                Bar("The rest together", each.others),
            ]
            yield Finding(
                features=names,
                message=(
                    f"{who} alone explains {percent(each.alone)} of `{audit.settings.target}`; "
                    f"the other, weaker candidates together explain {percent(each.others)}."
                ),
                evidence={"alone": each.alone, "others": each.others},
                charts=[Bars("Share of the target explained", bars, True, title="One against all")],
                question=QUESTION,
                advice=ADVICE,
            )
