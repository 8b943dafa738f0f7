"""Steps 4 to 8 of the sound workflow: screen, fit, shuffle, keep what is stable, and confirm."""

from featlint.detectors.lost_signal import lost_signal
from featlint.measurements.importance import Importance, permutation_importance
from featlint.measurements.study import Study
from featlint.selection.choice import (
    Choice,
    Reason,
    Request,
    fewest,
    interacting,
    interval,
    kept,
)
from featlint.stats.inference import benjamini_hochberg
from featlint.stats.levels import LENIENT, ORDINARY, STRICT

STEADY = 0.6  # the share of folds in which shuffling must hurt
ROUNDS = 3  # of restoring


def select(request: Request) -> Choice:
    study, columns = request.study, request.columns
    if not _has_signal(request):
        text = "No signal beyond chance: alone, in a pair, or in a model of all candidates."
        return dict.fromkeys(columns, Reason(False, "weak", text))
    seen = study.relevance
    text = "No mutual information beyond chance, no interaction, and no gain in a refit."
    choice = dict.fromkeys(columns, Reason(False, "weak", text))
    screened = [j for j in columns if seen[j].p < LENIENT or j in request.exempt]
    shuffled = permutation_importance(study.reference, screened)
    found = dict(zip(screened, shuffled, strict=True))
    # The screen has seen the same rows, so the columns that it cut still count as tests.
    p = [found[j].loss.p if j in found else 1.0 for j in columns]
    for j, passed in zip(columns, benjamini_hochberg(p, ORDINARY), strict=True):
        if j in found:
            choice[j] = _judged(request, found[j], passed)

    # Related columns cover for each other, so that each looks useless and yet not all can go.
    rest = [j for j in screened if not choice[j].kept]
    rest.sort(key=lambda j: (-max(found[j].loss.mean, 0), seen[j].p))
    for j in fewest(study, kept(choice), rest, columns):
        text = "Shuffling it alone proves little, but it is among the best of those a refit needs."
        choice[j] = Reason(True, "ablation", text)
    return choice


def restore(study: Study, choice: Choice) -> Choice:
    """The end of step 8: put back whatever `check` would report as lost, spare twins included."""
    choice = dict(choice)
    for _ in range(ROUNDS):
        cut = sorted(j for j, reason in choice.items() if not reason.kept)
        found = lost_signal(study, kept(choice), cut)
        if not found:
            break
        for each in found:
            partner = "" if each.partner is None else f", with `{study.names[each.partner]}`"
            text = f"It predicts what the others leave unexplained{partner}; a refit confirms it."
            choice[each.column] = Reason(True, "ablation", text)
    return choice


def _has_signal(request: Request) -> bool:
    """Among many columns of noise, some pass a generous screen and then seem to help."""
    study, columns = request.study, request.columns
    alone = benjamini_hochberg([study.relevance[j].p for j in columns], STRICT)
    return bool(request.exempt or any(alone)) or study.reference.gain([], columns).real


def _judged(request: Request, found: Importance, passed: bool) -> Reason:
    (j,) = found.columns
    if found.rise is None:
        return Reason(False, "weak", "Beside the other columns, the model makes no use of it.")
    if not passed:
        return Reason(False, "weak", "Shuffling it costs too little to tell from chance.")
    hurts, label = found.by_fold > 0, request.study.metric.label
    text = f"Shuffling it lowers {label} by {interval(found.score)}"
    if found.score.mean <= 0:  # the test is on the loss, which the metric need not follow
        text = f"Shuffling it raises the loss, though it does not lower {label}"
    folds = f"{hurts.sum()} of {len(hurts)} folds"
    if hurts.mean() < STEADY:
        return Reason(False, "unstable", f"{text}, but it helps in only {folds}.")
    partner = f" {interacting(request, j)}" if j in request.exempt else ""
    return Reason(True, "signal", f"{text}; it helps in {folds}.{partner}")
