"""A column, or a block of related ones, that predicts far better than all of the rest together."""

from collections.abc import Collection

import numpy as np

from featlint.core.facts import Dominant
from featlint.measurements.study import Study
from featlint.stats.levels import PER_COLUMN

# The share of the target's entropy, or of its variance, from which a column is a suspect.
STRONG = {"binary": 0.25, "multiclass": 0.3, "regression": 0.75}
BESIDE_A_LEAK = 0.4  # no more is asked in a table that has late columns, as they seldom come alone
# How much more the rest must leave unexplained. A wide block takes more of the table with it.
MARGIN, MARGIN_OF_A_BLOCK = 1.15, 2
RELATED = 0.5  # the association from which a column belongs to the block
MONOTONE = 0.5  # the rank correlation from which a straight line is no artefact of outliers


def dominant_features(study: Study, leaking: Collection[str], has_late: bool) -> list[Dominant]:
    """Related columns cover for each other, so they are set aside together."""
    columns, seen = study.varied(set(study.names).difference(leaking)), study.relevance
    # Bins flatten a long tail, where a straight line follows it.
    lines = [each.pearson**2 if abs(each.spearman) > MONOTONE else 0 for each in seen]
    ranks = [each.spearman**2 * has_late for each in seen]
    alone = np.fmax(
        [each.explained for each in seen], 0 if study.task.classes else np.fmax(lines, ranks)
    )
    least = min(STRONG[study.task.kind], BESIDE_A_LEAK if has_late else 1)
    related = sorted((j for j in columns if seen[j].p < PER_COLUMN), key=lambda j: -alone[j])
    if not (strong := [j for j in related if alone[j] >= least]):
        return []
    # Noisy copies of the target may have little in common with each other.
    copies = [j for j in strong if study.columns[j].distinct == 2 or has_late]
    core = {strong[0], *copies} | study.association.twins([strong[0], *copies])
    wide = core.union(*(study.association.partners(j, RELATED) for j in core))
    ranked = study.on_ranks  # or a few huge targets would decide
    for block, margin in ((wide, MARGIN_OF_A_BLOCK), (core, MARGIN))[wide == core :]:
        fits = ranked.reference
        left = fits.mean_loss(fits(set(columns) - block))
        left = min(left / ranked.task.uncertainty(fits.folds.y, fits.folds.weight), 1)
        if left > margin * (1 - alone[strong[0]]):
            names = study.named(j for j in related if j in block)
            return [Dominant(names, round(float(alone[strong[0]]), 3), round(1 - left, 3))]
    return []
