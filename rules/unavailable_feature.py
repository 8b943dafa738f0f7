"""A feature in use is declared unknown at prediction time, or protected.

Why it matters: Someone has already established that the model will not have this column, or must
not use it.

How it is measured: The features, and a fitted model's inputs, are matched against the names and
patterns under `unavailable` and `protected`.

When it is wrong: A pattern may be wider than was meant.

What to do: Remove the feature, or narrow the pattern. Where a protected column may lawfully be
used, say so in a waiver.
"""

from collections.abc import Iterator

from featlint.config.roles import matches
from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule


@rule("unavailable-feature", "error", needs="config", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    settings = audit.settings
    barred = dict.fromkeys(settings.unavailable, "unavailable")
    barred |= dict.fromkeys(settings.protected, "protected")
    if not barred:
        raise NotApplicable("nothing is declared `unavailable` or `protected`")
    # A fitted model needs its inputs, whatever the list says.
    for name in dict.fromkeys([*(settings.features or ()), *audit.inputs]):
        if pattern := next((p for p in barred if matches(name, [p])), None):
            by = "" if pattern == name else f" by the pattern `{pattern}`"
            yield Finding(
                features=[name],
                remove=[name],
                message=f"`{name}` is in use, but is declared {barred[pattern]}{by}.",
                advice="Remove it from the features, and train any fitted model again.",
            )
