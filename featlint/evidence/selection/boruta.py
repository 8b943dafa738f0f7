"""Boruta: keep what is more important than every shuffled copy, in most of many trials.

A trial is one fold, with held-out permutation importance. `threshold` is the test's p-value.
"""

from dataclasses import replace

import numpy as np
from msgspec import structs
from scipy import special

from featlint.data.dataset import Array
from featlint.evidence.effects import importance
from featlint.evidence.groundwork.study import Study
from featlint.evidence.selection.choice import Choice, Request, by_score

TRIALS = 16  # at least
CHANCE = 0.02
FEWEST_SHADOWS = 10  # the best of too few shadows is easy to beat


def select(request: Request) -> Choice:
    hits = np.zeros(len(request.study.names), int)
    chance = CHANCE if request.threshold is None else request.threshold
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
    other = Study(dataset, structs.replace(study.split, seed=seed), study.runner, study.metric)
    # The real columns keep their places, so what points the model at interactions still holds.
    other.interactions, other.relevance = study.interactions, study.relevance
    every = [*columns, *range(len(known), len(dataset.columns))]
    found = importance.measure(other.reference, every, [[j] for j in every])
    unused = np.zeros(len(other.folds.held))
    rise = np.array([each.profiles[0].mean if each.profiles else unused for each in found])
    return rise[: len(columns)] > np.maximum(rise[len(columns) :].max(axis=0), 0)
