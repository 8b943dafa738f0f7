"""A column that predicts better alone than all of the others do together."""

from collections.abc import Sequence

import numpy as np

from featlint.core.facts import Dominant, Leak
from featlint.measurements.study import Study
from featlint.stats.levels import PER_COLUMN

# The share of the target's entropy, or of its variance, from which a column is a suspect.
STRONG = {"binary": 0.25, "multiclass": 0.3, "regression": 0.75}
MOST = 3  # more strong columns than this are the nature of the table
MARGIN = 1.15  # how much more the others must leave unexplained
MONOTONE = 0.5  # the rank correlation from which a straight line is no artefact of outliers


def dominant_features(study: Study, leaks: Sequence[Leak]) -> list[Dominant]:
    """Strong columns hide each other, so they are all set aside for the comparison."""
    leaking = {name for leak in leaks if leak.certain for name in leak.features}
    columns = study.varied(set(study.names) - leaking)
    # Half of a joint leak may be used alone, and then it is as suspect as any strong column.
    halves = study.varied(
        leaking & {n for leak in leaks if leak.features[1:] for n in leak.features}
    )
    seen = study.relevance
    # Bins flatten a long tail, where a straight line follows it.
    lines = [each.pearson**2 if abs(each.spearman) > MONOTONE else 0 for each in seen]
    alone = np.fmax([each.explained for each in seen], 0 if study.task.classes else lines)
    strong = [
        j
        for j in (*columns, *halves)
        if alone[j] >= STRONG[study.task.kind] and seen[j].p < PER_COLUMN
    ]
    families: list[list[int]] = []
    taken: set[int] = set()
    for j in sorted(strong, key=lambda j: -alone[j]):
        if j not in taken:
            families.append(
                [j, *sorted(study.association.twins([j]).intersection(columns) - taken)]
            )
            taken.update(families[-1])
    if not families or sum(family[0] not in halves for family in families) > MOST:
        return []
    fits, folds = study.reference, study.folds
    left = fits.mean_loss(fits(set(columns) - taken)) / study.task.uncertainty(
        folds.y, folds.weight
    )
    rival = others = max(1 - left, 0)
    if not leaking:
        # Leaks seldom come alone. In a table with none, only a clear winner is worth a question.
        rival = max([others, *(alone[family[0]] for family in families[1:])])
    return [
        Dominant(study.named(family), round(float(alone[family[0]]), 3), round(others, 3))
        for family in families
        if 1 - rival > MARGIN * (1 - alone[family[0]])
    ]
