"""A column that predicts better alone than all of the others do together."""

import numpy as np
from scipy import special

from featlint.core.verdicts import TWINS, Dominant
from featlint.evidence.groundwork.study import Study

# The share of the target's entropy, or of its variance, from which a column is a suspect.
STRONG = {"binary": 0.25, "multiclass": 0.3, "regression": 0.75}
MOST = 3  # more strong columns than this are the nature of the table
MARGIN = 1.15  # how much more the others must leave unexplained


def find(study: Study, columns: list[int], extra: list[int]) -> list[Dominant]:
    """Strong columns hide each other, so they are all set aside for the comparison.

    `extra` columns are judged too, but are never among the others.
    """
    seen, least = study.relevance, STRONG[study.target.task]
    # Bins flatten a long tail, where a straight line follows it.
    lines = [each.pearson**2 if abs(each.spearman) > 0.5 else 0 for each in seen]
    alone = np.fmax([each.explained for each in seen], 0 if study.target.classes else lines)
    strong = [j for j in (*columns, *extra) if alone[j] >= least and seen[j].p < 1e-6]
    families: list[list[int]] = []
    taken: set[int] = set()
    for j in sorted(strong, key=lambda j: -alone[j]):
        if j not in taken:
            twins = set(study.association.partners(j, TWINS)).intersection(columns) - taken
            families.append([j, *sorted(twins)])
            taken.update(families[-1])
    if not families or sum(family[0] not in extra for family in families) > MOST:
        return []
    others = max(_explained(study, [j for j in columns if j not in taken]), 0)
    rival = others
    if len(columns) == len(study.varying):
        # Leaks come in packs. In a table with none, only a clear winner is worth a question.
        rival = max([others, *(alone[family[0]] for family in families[1:])])
    return [
        Dominant(study.named(family), round(float(alone[family[0]]), 3), round(others, 3))
        for family in families
        if 1 - rival > MARGIN * (1 - alone[family[0]])
    ]


def _explained(study: Study, columns: list[int]) -> float:
    y, weight = study.folds.y, study.folds.weight
    if study.target.classes:
        blind = special.entr(np.bincount(y, weight)).sum()
    else:
        blind = np.square(y - y @ weight) @ weight
    return float(1 - study.reference(columns).loss @ weight / blind)
