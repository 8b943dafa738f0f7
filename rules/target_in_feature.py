"""A feature is computed from a target that is not known when its row is predicted.

Why it matters: The model reads its answer from the feature. An unshifted window of the target and a
mean encoding fitted on all rows are the usual causes.

How it is measured: The `build` is run again with targets changed: those that are not known at a
cut-off, given `horizon`; the test rows', unless the split is by time; and, with no time, rows' own.
An out-of-fold encoder moves too, but not with its own row's target, and passes. In `code`,
unshifted windows of the target and the target among the inputs are recognised.

When it is wrong: `horizon` may be longer than it really takes for a target to be known.

What to do: Shift the target by the horizon before any window, and fit encoders out of fold on the
training rows. Until then, remove the feature.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.proofs import Proof
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._proofs import read_from, replayed
from featlint.rules._shared import from_code

ENCODER = "Fit it on the training rows alone and out of fold, as scikit-learn's TargetEncoder does."
IN_CODE = "Leave it out of the inputs. For a window or a difference, shift the target first."


@rule("target-in-feature", "error", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    horizon, timed = audit.settings.horizon, audit.settings.time
    shift = f"Shift the target by {horizon or 'one period'} before any window, mean or difference."

    def words(proof: Proof) -> tuple[str, str]:
        whose = {
            "own": "its own row" + ", or another of that moment" * bool(timed),
            "horizon": f"rows under {horizon} old, or its own, which are not known yet",
            "later": "later rows",
            "test": "test rows",
        }[proof.whose or "own"]
        advice = shift if timed and proof.whose != "test" else ENCODER
        return f"`{proof.feature}` reads the target, {read_from(proof)}, from {whose}.", advice

    yield from from_code(audit, "target-in-feature", IN_CODE)
    yield from replayed(audit, "target-in-feature", words)
