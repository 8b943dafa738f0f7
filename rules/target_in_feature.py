"""A feature is computed from a target that is not known when its row is predicted.

Why it matters: The model reads its answer from the feature. An unshifted window of the target and a
mean encoding fitted on all rows are the usual causes.

How it is measured: The `build` is run again with targets changed: those that are not known at a
cut-off, given `horizon`; the test rows', unless the split is by time; and, with no time, rows' own.
An out-of-fold encoder moves too, but not with its own row's target, and passes. In `code`,
unshifted windows of the target and the target among the inputs are recognised. An encoding or a
window that the table shows, and that only `available` has cleared, is a question.

When it is wrong: `horizon` may be longer than it really takes for a target to be known.

What to do: Shift the target by the horizon before any window, and fit encoders out of fold on the
training rows. Until then, remove the feature.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.proofs import Proof
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._proofs import read_from, replayed
from featlint.rules._shared import COMPUTED, from_code, of_leak

ENCODER = "Fit it on the training rows alone and out of fold, as scikit-learn's TargetEncoder does."
SCALED = " If it is shifted already, look for a scaler or a fill that is fitted on all rows."
LAGS = f"If it is a lag, split by time. If it is an encoding: {ENCODER}"
OWN = "Is the table's copy computed without each row's own target?"
STATED = (
    f"It is stated to be known in time, but in use it cannot hold the row's own target. {OWN} "
    "If not, compute it out of fold or from earlier rows. If so, say why in a waiver."
)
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
        advice = shift + SCALED if timed else ENCODER
        advice = LAGS if timed and proof.whose == "test" else advice
        return f"`{proof.feature}` reads the target, {read_from(proof)}, from {whose}.", advice

    yield from from_code(audit, "target-in-feature", IN_CODE)
    yield from _stated(audit)
    yield from replayed(audit, "target-in-feature", words)


def _stated(audit: Audit) -> Iterator[Finding]:
    """That an encoding exists in time says nothing of how the table's copy was computed."""
    if not (audit.live or audit.locked):
        return
    waivers = (each for each in audit.settings.waivers if not each.expired)
    waived = [each.features for each in waivers if each.rule == "likely-leak"]
    for leak in audit.facts.leaks if [] not in waived else ():
        names = leak.features
        cleared = set(audit.facts.unaccused).difference(*waived).issuperset(names)
        if leak.certain and leak.mechanism in COMPUTED and cleared:
            yield of_leak(audit, leak, severity="warning", question=OWN, advice=STATED)
