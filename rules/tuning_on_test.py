"""The code tunes a model on the rows that give its only held-out score.

Why it matters: The best of many tries on the same rows is partly luck, and that luck is reported as
skill. The more tries and the fewer rows, the more the score is too high.

How it is measured: In `code`: early stopping on the rows that are scored, a search that is fitted
on them, and a loop or an objective whose best score on them is picked. Any score on other held-out
rows settles it.

When it is wrong: The final test may be made elsewhere. List that script under `code` too.

What to do: Tune on validation rows or folds inside the training rows, and score the test rows once.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import from_code

ADVICE = "Tune on validation rows or folds inside the training rows, and score the test rows once."


@rule("tuning-on-test", "warning", needs="config", steps=(1,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    if not audit.settings.code:
        raise NotApplicable("there is no `code` to read")
    # The test score of a fitted model is then the tuned one, so sign-off needs an answer.
    fitted = audit.settings.model and audit.settings.model.path
    for finding in from_code(audit, "tuning", ADVICE):
        finding.question = "Was the saved model tuned on the test rows?" if fitted else ""
        yield finding
