"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005): rank by mutual information
with the target, less the mean with the columns that rank higher.

`threshold` is the least such difference, in nats. With neither limit, refits set the length.
"""

from featlint.core.text import score
from featlint.measurements.bins import bins_for
from featlint.measurements.study import Study
from featlint.selection.choice import Choice, Reason, Request, fewest, interacting
from featlint.stats.contingency import crosstab, g_test
from featlint.stats.inference import benjamini_hochberg
from featlint.stats.levels import ORDINARY

MOST = 200  # columns that are ranked, unless `top_k` asks for more


def select(request: Request) -> Choice:
    study, columns, seen = request.study, request.columns, request.study.relevance
    bounded = request.top_k or request.threshold is not None
    passing = benjamini_hochberg([seen[j].p for j in columns], ORDINARY)
    pool = [j for j, passed in zip(columns, passing, strict=True) if passed or bounded]
    pool.sort(key=lambda j: -seen[j].information)
    merits = _ranked(study, pool[: max(MOST, 2 * (request.top_k or 0))], request.top_k)
    if bounded:
        best = [j for j in merits if request.threshold is None or merits[j] > request.threshold]
    else:
        best = fewest(study, list(request.exempt), list(merits), [*merits, *request.exempt])

    text = "It has too little mutual information with the target to be ranked."
    choice = dict.fromkeys(columns, Reason(False, "weak", text))
    for place, j in enumerate(merits, 1):
        text = f"It ranks {place} of {len(merits)}, with {score(seen[j].information)} nats."
        choice[j] = Reason(j in best, "signal" if j in best else "weak", text)
    for j in set(request.exempt).difference(best):
        choice[j] = Reason(True, "signal", interacting(request, j))
    return choice


def _ranked(study: Study, pool: list[int], most: int | None) -> dict[int, float]:
    """The columns in the order they are picked, each with its merit at that point."""
    bins = bins_for(len(study.rows), 8)
    codes = {j: study.columns[j].coarse(bins) for j in pool}
    shared, merits = dict.fromkeys(pool, 0.0), dict[int, float]()

    def merit(j: int) -> float:
        return study.relevance[j].information - shared[j] / max(len(merits), 1)

    for _ in pool[:most]:
        best = max(shared, key=merit)
        merits[best] = merit(best)
        del shared[best]
        for j in shared:
            shared[j] += g_test(crosstab(codes[j], bins + 1, codes[best], bins + 1))[0]
    return merits
