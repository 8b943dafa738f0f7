"""Boruta (Kursa and Rudnicki, 2010): keep what is more important than every shuffled copy.

A trial is one fold, with held-out permutation importance. `threshold` is the test's p-value.
"""

from dataclasses import replace

import numpy as np
from msgspec import structs
from scipy import special

from featlint.measurements.importance import permutation_importance
from featlint.measurements.study import Study
from featlint.selection.choice import Choice, Request, by_score
from featlint.stats import Array
from featlint.stats.levels import STRICT

TRIALS = 16  # at least
FEWEST_SHADOWS = 10  # the best of too few shadows is easy to beat


def select(request: Request) -> Choice:
    hits = np.zeros(len(request.study.names), int)
    chance = STRICT if request.threshold is None else request.threshold
    trials, running = 0, request.columns
    while trials < TRIALS and running:
        won = _round(request.study, running, seed=trials)
        hits[running] += won.sum(axis=1)
        trials += won.shape[1]
        # A column that loses every trial so far stops taking up the model's attention.
        running = [j for j in running if hits[j] or request.top_k]
    return by_score(
        request,
        {j: hits[j] for j in request.columns},
        lambda wins: special.bdtrc(wins - 1, trials, 0.5) < chance,
        lambda wins: f"It beat every shuffled copy in {wins} of {trials} trials.",
    )


def _round(study: Study, columns: list[int], seed: int) -> Array:
    """Whether each column beats the best shadow, by column and fold."""
    rows, known = study.rows, study.dataset.columns
    copied = np.resize(columns, max(len(columns), FEWEST_SHADOWS))
    shadows = np.random.default_rng(seed).permuted(rows.x[:, copied], axis=0)
    dataset = replace(
        study.dataset,
        columns=[*known, *(known[j] for j in copied)],
        train=replace(rows, x=np.asfortranarray(np.hstack([rows.x, shadows]))),
    )
    split = structs.replace(study.split, seed=seed)
    # The real columns keep their indices, so what points the model at interactions still holds.
    other = Study(dataset, split, study.runner, study.metric, study.columns, study.learner.favour)
    every = [*columns, *range(len(known), len(dataset.columns))]
    rise = np.array([each.by_fold for each in permutation_importance(other.reference, every)])
    return rise[: len(columns)] > np.maximum(rise[len(columns) :].max(axis=0), 0)
