"""The lock does not cover this config, and the data is not at hand.

Why it matters: The hook could not look at everything, so a pass says less than it seems to.

How it is measured: The lock's fingerprints and columns are compared with the config.

When it is wrong: It states what was not assessed. The feature set itself may be sound.

What to do: Run `featlint lock` where the data is, and commit the lock.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule


@rule("stale-evidence", "warning", needs="config")
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    if audit.stale:
        yield Finding(
            message=audit.stale, advice="Run `featlint lock` where the data is, and commit it."
        )
    elif audit.stale is None:
        raise NotApplicable("no lock was consulted")
