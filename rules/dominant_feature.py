"""A feature looks like a leak, and only a person can say whether it is known in time.

Why it matters: Many leaks have no telltale shape. The length of a sales call predicts the sale
smoothly, yet is known only when the call is over.

How it is measured: A feature explains much of the target alone, and far more than all candidates
that are not associated with it. Or it shows a pattern that a leak and a sound column can share: a
threshold that decides some rows, a bound on the target, a date after the row's time, or missing
values in the rows that have no target yet. Or it is related to a column that is known too late: by
its missing values, a formula, a later date, its correlation or its name.

When it is wrong: Often one thing really does matter most, as weight does for a diamond's price.
That is why this is a question.

What to do: Find out when the value is written, and answer with `featlint review`. Or name it under
`available` if it is known in time, and under `unavailable` if not. `signoff` requires an answer.
"""

from collections.abc import Iterator
from itertools import product

from featlint.core.charts import Bar, Bars
from featlint.core.facts import Dominant, Leak
from featlint.core.findings import Finding
from featlint.core.text import listed, percent
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import it, of_leak, scores, timing_question, without

ADVICE = "If so, say so under `available`. If not, list {} under `unavailable` and stop using {}."


@rule("dominant-feature", "warning", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    facts, findings = audit.facts, list(_findings(audit))
    asked = facts.doubted.intersection(facts.unaccused)
    for finding in findings:
        them = it(finding.features)
        finding.question = timing_question(audit, finding.features)
        finding.advice = f"{finding.question} {ADVICE.format(them, them)}"
        if (evidence := audit.live) and asked.issuperset(finding.features):
            # They may cover for each other, so the cost of one shows only when all are gone.
            gain = evidence.gain(facts.clean, facts.unaccused)
            gone = them if asked == set(finding.features) else "every feature in question"
            finding.cost = without(gone, gain, evidence.label)
            finding.evidence |= scores(gain)
    yield from findings


def _findings(audit: Audit) -> Iterator[Finding]:
    """Each feature is asked about once. Those that are answered are kept apart from the rest."""
    facts, kin = audit.facts, dict[tuple[str, bool], list[Leak]]()
    accused = (leak.features for leak in facts.leaks if leak.certain and facts.uses(leak.features))
    open_ = set(facts.unaccused).difference(*accused)
    for leak in facts.questions:
        if open_.issuperset(leak.features):
            open_ -= set(leak.features)
            if leak.relative_of:
                kin.setdefault((leak.relative_of, leak.features[0] in facts.doubted), []).append(
                    leak
                )
            else:
                yield of_leak(audit, leak, advice="")
    for (late, _), leaks in kin.items():
        each = [of_leak(audit, leak, advice="") for leak in leaks]
        each[0].features = [leak.features[0] for leak in leaks]
        each[0].message = _kinship(late, each)
        yield each[0]
    for block, doubted in product(facts.dominant, (True, False)):
        names = [n for n in block.features if n in open_ and (n in facts.doubted) == doubted]
        if names:
            yield _dominant(block, names, audit.settings.target)


def _kinship(late: str, findings: list[Finding]) -> str:
    """Their sentences, with the names of those that say the same put together."""
    claims: dict[str, list[str]] = {}
    for finding, name in zip(findings, findings[0].features, strict=True):
        claims.setdefault(finding.message.removeprefix(f"`{name}` "), []).append(name)
    said = (
        f"{'Each of ' * (len(names) > 1)}{listed(names, len(names))} {claim}"
        for claim, names in claims.items()
    )
    return (
        f"`{late}` seems to be known too late, and related columns often are too. {' '.join(said)}"
    )


def _dominant(block: Dominant, names: list[str], target: str) -> Finding:
    first, others = block.features[0], [name for name in names if name != block.features[0]]
    message = f"`{first}` alone explains {percent(block.alone)} of `{target}`"
    if others:
        message += f", and {listed(others, len(others))} go{'es' * (len(others) == 1)} with it"
    bars = [Bar(f"{first} alone", block.alone, marked=True), Bar("The rest", block.others)]
    return Finding(
        features=names,
        message=f"{message}. The other candidates together explain {percent(block.others)}.",
        advice="",
        evidence={"alone": block.alone, "others": block.others},
        charts=[Bars("Share of the target explained", bars, True, title="Alone, and the rest")],
    )
