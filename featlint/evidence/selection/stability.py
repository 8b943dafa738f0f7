"""Stability selection: keep what is chosen again and again on halves of the rows.

A model of one half chooses the columns whose shuffling hurts it on the other half. `threshold` is
the share of halves.
"""

from dataclasses import replace

import numpy as np

from featlint.config.schema import Split
from featlint.evidence.effects import importance
from featlint.evidence.groundwork import folds
from featlint.evidence.selection.choice import Choice, Request, by_score

PAIRS = 10  # of halves
SHARE = 0.6


def select(request: Request) -> Choice:
    study, columns = request.study, request.columns
    dataset = study.dataset
    if study.folds.kind == "time" and study.rows.time is not None:
        # Neighbours in time are alike, so a half is made of whole periods.
        periods = folds.periods(study.rows.time, folds.TIME_UNITS)
        dataset = replace(dataset, train=replace(study.rows, group=periods))
    chosen = np.zeros(len(columns))
    for seed in range(PAIRS):
        halves = folds.cut(dataset, Split(method="cv", folds=2, seed=seed))
        found = importance.measure(study.reference_on(halves), columns, [[j] for j in columns])
        chosen += [each.frequency for each in found]
    least = SHARE if request.threshold is None else request.threshold
    return by_score(
        request,
        dict(zip(columns, chosen / PAIRS, strict=True)),
        lambda share: share >= least,
        lambda share: f"It was chosen on {share * 2 * PAIRS:.0f} of {2 * PAIRS} half samples.",
    )
