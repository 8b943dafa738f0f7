"""A feature in use is declared unknown at prediction time.

Why it matters: Someone has already established that the model will not have this column.

How it is measured: The features are matched against the names and patterns under `unavailable`.

When it is wrong: A pattern may be wider than was meant.

What to do: Remove the feature, or narrow the pattern.
"""

from collections.abc import Iterator

from featlint.config.roles import matches
from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule


@rule("unavailable-feature", "error", needs="config", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    settings = audit.settings
    if not settings.unavailable:
        raise NotApplicable("nothing is declared `unavailable`")
    # A fitted model needs its inputs, whatever the list says.
    for name in dict.fromkeys([*(settings.features or ()), *audit.inputs]):
        if pattern := next((p for p in settings.unavailable if matches(name, [p])), None):
            by = "" if pattern == name else f" by the pattern `{pattern}`"
            yield Finding(
                features=[name],
                remove=[name],
                message=f"`{name}` is in use, but is declared unavailable{by}.",
                advice="Remove it from the features, and train any fitted model again.",
            )
