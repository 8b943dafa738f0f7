"""Which cut lost a column: one on correlation with the target, one between twins, or neither."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from featlint.config.schema import SelectionStep
from featlint.core.facts import TWINS
from featlint.detectors.lost_signal import Lost
from featlint.measurements.study import Study

LEAST_ORDERINGS = 10  # so that luck parts kept from cut columns under one time in ten


@dataclass(frozen=True)
class Cuts:
    correlation: list[Lost]
    redundancy: dict[Lost, int]  # each with the twin that was kept
    other: list[Lost]
    evident: float | None  # the |r| of a cut that shows in the kept list
    crowded: bool  # whether twins took places in a list of fixed length


def attribute(
    study: Study,
    lost: Sequence[Lost],
    kept: list[int],
    cut: list[int],
    steps: list[SelectionStep],
    in_code: bool,
) -> Cuts:
    """`in_code` says that the training code was seen to filter on correlation."""
    by_r = next((step for step in steps if step.method == "correlation"), None)
    by_twin = next((step for step in steps if step.method == "pairwise_correlation"), None)
    r = [abs(each.pearson) for each in study.relevance]
    slack = 1 / len(study.rows) ** 0.5  # the cut may have been made on other rows
    evident = _evident_threshold([r[j] for j in kept], [r[j] for j in cut], slack / 2)
    ceiling = None if steps else evident
    if by_r and by_r.threshold is not None and not by_r.top_k:
        ceiling = by_r.threshold
    elif by_r or in_code:
        ceiling = max((r[j] for j in kept if r[j] > 0), default=1.0)
    crowded = not (by_r and by_r.threshold) and not study.association.twins(kept).isdisjoint(kept)

    cuts = Cuts([], {}, [], evident, crowded)
    for each in lost:
        j = each.column
        twins = study.association.partners(j, by_twin.threshold or TWINS) if by_twin else {}
        # With a category on either side there is no one r, so only a known filter is blamed.
        no_r = not study.columns[j].ordered or len(study.task.classes) > 2
        below = ceiling is not None and not r[j] > ceiling + slack
        if bool(by_r or in_code) if no_r else below:
            cuts.correlation.append(each)
        elif survivors := [k for k in kept if k in twins]:
            cuts.redundancy[each] = max(survivors, key=twins.__getitem__)
        else:
            cuts.other.append(each)
    return cuts


def _evident_threshold(kept: list[float], cut: list[float], slack: float) -> float | None:
    """The |r| that parts kept from cut columns, if luck would rarely part them so cleanly."""
    ins, outs = ([r for r in side if not np.isnan(r)] for side in (kept, cut))
    if not ins or not outs or comb(len(ins) + len(outs), len(ins)) < LEAST_ORDERINGS:
        return None
    return max(min(ins), max(outs)) if min(ins) > max(outs) - slack else None
