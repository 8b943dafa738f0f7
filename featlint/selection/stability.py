"""Stability selection (Meinshausen and Bühlmann, 2010): keep what halves of the rows agree on.

A model of one half chooses the columns whose shuffling hurts it on the other half. `threshold` is
the share of halves.
"""

import numpy as np

from featlint.measurements.folds import Folds
from featlint.measurements.importance import permutation_importance
from featlint.selection.choice import Choice, Request, by_score

PAIRS = 10  # of halves
SHARE = 0.6
PERIODS = 40


def select(request: Request) -> Choice:
    study, columns = request.study, request.columns
    dependence, chosen = study.dependence, np.zeros(len(columns))
    # Neighbours in time are alike, so a half is made of whole periods, or of whole groups.
    clusters = dependence.blocks(PERIODS) if dependence.kind == "time" else dependence.codes
    for seed in range(PAIRS):
        first = np.random.default_rng(seed).permutation(clusters.max() + 1)[clusters] % 2 == 0
        a, b = np.flatnonzero(first), np.flatnonzero(~first)
        halves = Folds.of("random", study.rows, dependence, [(a, b), (b, a)])
        found = permutation_importance(study.reference_on(halves), columns)
        chosen += [each.frequency for each in found]
    least = SHARE if request.threshold is None else request.threshold
    return by_score(
        request,
        dict(zip(columns, chosen / PAIRS, strict=True)),
        lambda share: share >= least,
        lambda share: f"It was chosen on {share * 2 * PAIRS:.0f} of {2 * PAIRS} half samples.",
    )
