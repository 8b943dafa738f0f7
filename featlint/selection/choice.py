"""What a method is asked, what it answers, and the steps that several methods share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.measurements.fits import Gain
from featlint.measurements.study import Study
from featlint.stats.levels import LENIENT

SLACK = 0.005  # the share of the loss that a shorter list may give up
MARGIN = 0.01  # of the loss and the metric: what cutting columns with signal must be shown to keep


@dataclass(frozen=True)
class Request:
    study: Study
    columns: list[int]
    threshold: float | None = None
    top_k: int | None = None
    # Columns that no cut on mutual information may take, each with the one it interacts with.
    exempt: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Reason:
    kept: bool
    cause: str  # a word for programs, such as `twin`
    text: str


Choice = dict[int, Reason]


def kept(choice: Choice) -> list[int]:
    return sorted(j for j, reason in choice.items() if reason.kept)


def by_score(
    request: Request,
    scores: Mapping[int, float],
    passes: Callable[[float], bool],
    words: Callable[[float], str],
) -> Choice:
    """Keep the scores that pass, up to `top_k`. A `top_k` with no threshold is the only limit."""
    ranked = sorted(request.columns, key=lambda j: -scores[j])
    if request.threshold is not None or not request.top_k:
        ranked = [j for j in ranked if passes(scores[j])]
    best = set(ranked[: request.top_k])
    return {
        j: Reason(j in best, "signal" if j in best else "weak", words(scores[j]))
        for j in request.columns
    }


def seems_harmless(gain: Gain) -> bool:
    return not (gain.loss.p < LENIENT and gain.loss.mean >= SLACK)


def proves_harmless(gain: Gain) -> bool:
    """A non-inferiority test: with too little evidence, the columns stay."""
    bounded = gain.loss.mean <= 0 or 1 - gain.loss.p_above(MARGIN) < LENIENT
    return seems_harmless(gain) and bounded and gain.change.mean <= MARGIN * abs(gain.after.mean)


def fewest(
    study: Study,
    start: list[int],
    ranked: Sequence[int],
    whole: list[int],
    harmless: Callable[[Gain], bool] = seems_harmless,
) -> list[int]:
    """The first of `ranked` that `start` needs in order to score as well as `whole`."""

    def trails(count: int, other: list[int]) -> bool:
        return not harmless(study.reference.gain([*start, *ranked[:count]], other))

    count = 0
    while count < len(ranked):
        longer = max(2 * count, 1, len(start) // 4)  # so that refits grow with the logarithm
        # The ranking has seen these rows, which flatters a short list against the whole.
        if not trails(count, whole) and not (count and trails(count, [*start, *ranked[:longer]])):
            break
        count = longer
    return list(ranked[:count])


def interval(value: Estimate | Score) -> str:
    """Three decimals, or more if those would all be zeros."""
    ends = np.nan_to_num([value.mean, value.low, value.high])
    size = np.abs(ends).max() or 1
    digits = 0 if size >= 1000 else max(3, -int(np.floor(np.log10(size))))
    return f"{value.mean:z,.{digits}f} ({value.low:z,.{digits}f} to {value.high:z,.{digits}f})"


def interacting(request: Request, j: int) -> str:
    return f"It matters together with `{request.study.names[request.exempt[j]]}`."
