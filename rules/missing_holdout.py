"""No rows are held out, or too few to score.

Why it matters: A score on rows that the model or the selection has seen says how well it
remembers, not how well it predicts.

How it is measured: From `split` in the config, the number of test rows, and scores in `code` that
use the fitted rows only. Cross-validation alone is a warning, since choices made on its folds
leave nothing untouched.

When it is wrong: The test rows may be kept elsewhere. Declare them with `method: files`.

What to do: Hold out rows before any selection: by time if the model will predict the future, by
group if it will meet new customers, and else at random.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint.core.charts import Bar, Bars
from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import counted
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import from_code

SPLIT_FIRST = "Split the rows first, and score on the part that was held out."


class Options(Thresholds):
    rows: Annotated[int, Meta(ge=1, description="The fewest test rows.")] = 20
    cases: Annotated[int, Meta(ge=1, description="The fewest outside the commonest class.")] = 3


@rule("missing-holdout", "error", needs="data", steps=(1, 8), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    yield from from_code(audit, "no-holdout", SPLIT_FIRST)
    if not audit.config.declared:
        raise NotApplicable("there is no config, so no split to judge")
    settings, where = audit.settings, audit.config.where("split")
    method = "time" if settings.time else "group" if settings.group else "random"
    advice = f"Hold out rows before any selection, and declare it: `split: {{method: {method}}}`."
    if settings.split.method == "none":
        message = "The config declares no held-out rows, so no score can be trusted on new data."
        yield Finding(message=message, advice=advice, location=where)
    elif settings.split.method == "cv":
        message = "There is only cross-validation, so every row has had a say in the selection."
        yield Finding(severity="warning", message=message, advice=advice, location=where)
    else:
        held = audit.holdout
        if held.test_rows < options.rows:
            rows = counted(held.test_rows, "row")
            message = f"The split holds out {rows}; a score takes {options.rows}."
        elif held.scarcest is not None and held.scarcest < options.cases:
            message = (
                f"The test rows have {counted(held.scarcest, 'case')} outside their commonest "
                f"class; a score takes {options.cases}."
            )
        else:
            return
        bars = [Bar("Training", held.train_rows), Bar("Test", held.test_rows, marked=True)]
        yield Finding(
            message=message,
            advice="Hold out more rows, or stratify the split.",
            evidence={"test_rows": held.test_rows},
            location=where,
            charts=[Bars("Rows", bars, title="The split")],
        )
