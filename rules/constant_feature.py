"""A feature is empty, constant or nearly constant.

Why it matters: It can teach the model nothing, and it often marks a broken join or export.

How it is measured: An exact count over the training rows. A column is nearly constant when one
value fills 99.5% of the rows and fewer than ten rows differ. A rare flag whose few rows have
unusual targets is not reported.

When it is wrong: The column may vary in data that has yet to come.

What to do: Check the column's source, and remove it.
"""

from collections.abc import Iterator

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import it

KINDS = {"empty": "empty", "constant": "constant", "nearly-constant": "nearly constant"}


@rule("constant-feature", "warning", needs="data", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    facts = audit.facts
    found = [q for q in facts.issues if q.kind in KINDS and facts.uses([q.feature])]
    found = [issue for issue in found if not audit.kept([issue.feature])]
    if not found:
        return
    found.sort(key=lambda issue: issue.feature)
    by_kind = {words: [q.feature for q in found if q.kind == kind] for kind, words in KINDS.items()}
    clauses = [
        f"{listed(names, 4)} {'is' if len(names) == 1 else 'are'} {words}"
        for words, names in by_kind.items()
        if names
    ]
    names = [issue.feature for issue in found]
    bars = [
        Bar(words.capitalize(), len(each), marked=True) for words, each in by_kind.items() if each
    ]
    bars.append(Bar("Varying", len(facts.used) - len(names)))
    yield Finding(
        features=names,
        remove=names,
        message=f"In the training rows, {'; '.join(clauses)}.",
        advice=f"Check that the export is whole, and remove {it(names)}.",
        evidence={issue.feature: issue.kind for issue in found},
        charts=[Bars("Features", bars, title="Features that vary")],
    )
