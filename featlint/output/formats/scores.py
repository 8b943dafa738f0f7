"""Which scores every format shows, and what must be said of each."""

from featlint.core.findings import Estimate
from featlint.core.result import STAND_IN, Result, Score, Scores
from featlint.core.text import number

SCORES = {
    "configured": "as configured",
    "by_reference": "as configured, for comparison",
    "without_leaks": "without suspected leaks",
    "confirmed": "confirmed features alone",
    "recommended": "as recommended",
    "all_candidates": "all clean candidates",
    "test": "on the test rows",
}
FEW_CASES = 100  # the least for an external validation (Collins and others, 2016)
LEAKS = ("likely-leak", "look-ahead", "target-in-feature", "unavailable-feature")


def leaking(result: Result) -> set[str]:
    """The scores that include a suspected leak, by their keys."""
    scores = result.scores
    if not (scores and (whole := scores.configured)):
        return set()
    if clean := scores.without_leaks:
        leaks = clean.features < whole.features
    else:  # a run for the terminal scores only the list in use
        leaks = any(f.rule in LEAKS and f.remove for f in (*result.findings, *result.known))
    same = {key for key in SCORES if getattr(scores, key) == whole}
    return {*same, "test", "by_reference"} if leaks else set()


def cautions(result: Result) -> dict[str, str]:
    """Why a score may not hold in use, by its key."""
    doubt = any(f.rule == "unconfirmed-timing" for f in (*result.findings, *result.known))
    unconfirmed = {key: "timing not confirmed" for key in SCORES if doubt and key != "confirmed"}
    cases = result.data and result.data.test_cases
    few = {"test": f"rests on {cases} cases"} if cases and cases < FEW_CASES else {}
    return few | unconfirmed | dict.fromkeys(leaking(result), "with a suspected leak")


def distinct(scores: Scores) -> dict[str, Score]:
    """The scores by their keys, less any that repeats an earlier one or is of no features."""
    found: dict[str, Score] = {}
    for key in SCORES:
        score = getattr(scores, key)
        new = score and score.features and score not in found.values()
        if new or (score and key in ("configured", "test")):
            found[key] = score
    return found


def stand_in(result: Result) -> bool:
    """Whether the folds were scored with featlint's model, and not with the user's."""
    score = result.scores and result.scores.configured
    return bool(score and score.model == STAND_IN)


def interval(value: Estimate | Score, signed: bool = False) -> str:
    mean, low, high = (
        "unknown" if x is None or x != x else f"{'+' if signed and x > 0 else ''}{_figure(x)}"
        for x in (value.mean, value.low, value.high)
    )
    return f"{mean} ({low} to {high})"


def _figure(value: float) -> str:
    return f"{value:.3f}" if 0.001 <= abs(value) < 10 else number(value)
