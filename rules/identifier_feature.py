"""A feature is an identifier or free text.

Why it matters: Each row has its own value, so a model can only memorise it. It also carries
whatever the order of the records happens to reveal.

How it is measured: Text that is distinct in 90% of the filled rows, or whole numbers that repeat
far less often than measurements so close together would.

When it is wrong: Your pipeline may turn the text into useful features, and a rank looks like a
serial number.

What to do: Remove it, or declare it as `group` if it names a customer or a site.
"""

from collections.abc import Iterator

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.text import percent
from featlint.rules import Audit, Thresholds, rule


@rule("identifier-feature", "warning", needs="data", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    facts = audit.facts
    for issue in facts.issues:
        name = issue.feature
        spared = name in facts.excluded or audit.kept([name])
        if issue.kind == "identifier" and facts.uses([name]) and not spared:
            bars = [Bar(name, issue.share, marked=True)]
            yield Finding(
                features=[name],
                remove=[name],
                message=(
                    f"`{name}` is an identifier or free text: {percent(issue.share)} of its "
                    "values are distinct."
                ),
                advice="Remove it, or derive features from it that rows can share.",
                evidence={"distinct": issue.share},
                charts=[
                    Bars("Share of values that are distinct", bars, True, title="One value a row")
                ],
            )
