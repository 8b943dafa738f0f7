"""A column that was cut from the target: a tier, a flag past a limit, or a coarser label."""

from collections.abc import Sequence

import numpy as np

from featlint.core.text import counted
from featlint.core.verdicts import Leak
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.bins import FEW, Binned, tally
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks import regions
from featlint.evidence.leaks.copies import MOST_BANDS, along

SURPRISE = 40.0  # nats
MOST_COARSER = 2  # more columns than this that follow from the class are traits of the classes


def find(study: Study, columns: Sequence[int]) -> list[Leak]:
    related = [study.columns[j] for j in columns if study.relevance[j].p < 1e-6]
    if study.target.task == "multiclass":
        found = [leak for column in related if (leak := _coarser(study, column))]
        return found if len(found) <= MOST_COARSER else []
    if study.target.task == "binary":
        return []
    return [leak for each in related if (leak := _tiers(study, each) or _past_a_limit(study, each))]


def _levels(column: Binned) -> tuple[np.ndarray, str]:
    """Its values if they are few, or else whether it is filled."""
    if column.distinct <= MOST_BANDS:
        return column.codes, "its values"
    return (column.codes == column.scale.size - 1).astype(int), "its filled and missing rows"


def _coarser(study: Study, column: Binned) -> Leak | None:
    (level, what), classes = _levels(column), len(study.target.classes)
    table = tally(level, level.max() + 1, study.rows.y, classes)
    spread, wrong = len(level) - table.sum(axis=1).max(), len(level) - table.max(axis=0).sum()
    # Where a level holds a single class, it is judged as a region.
    sharing = np.bincount(table.argmax(axis=0))
    if spread < 10 * FEW or wrong > 0.01 * spread or np.count_nonzero(sharing > 1) < 2:
        return None
    summary = (
        f"`{column.name}` is a coarser form of `{study.target.name}`: {what} hold classes that "
        "do not overlap."
    )
    return along(study, column, "bands", summary)


def _tiers(study: Study, column: Binned) -> Leak | None:
    order = study.by_target
    (level, what), y = _levels(column), study.rows.y[order]
    sizes, edges = np.bincount(level), np.flatnonzero(np.diff(level[order]))
    by_chance, bands = len(y) - sizes @ sizes / len(y), np.count_nonzero(sizes)
    if by_chance < 2 * FEW + 2 * bands or len(edges) > bands + 0.02 * by_chance:
        return None
    # Honest clusters leave a gap in the target. A cut falls between rows that are side by side.
    around = y[np.minimum(edges + 2 * FEW, len(y) - 1)] - y[np.maximum(edges - 2 * FEW, 0)]
    gap = y[np.minimum(edges + 3, len(y) - 1)] - y[np.maximum(edges - 2, 0)]
    if study.outcome.distinct > MOST_BANDS and np.median(gap / np.maximum(around, 1e-300)) > 0.5:
        return None
    summary = (
        f"`{column.name}` was cut from `{study.target.name}`: {what} hold ranges of the target "
        "that do not overlap."
    )
    return along(study, column, "bands", summary)


def _past_a_limit(study: Study, column: Binned) -> Leak | None:
    """Set on some rows past a limit of the target and on none before it: a region, turned round."""
    outcome, peak = study.outcome, int(column.counts.argmax())
    marked = (column.codes != peak).astype(int)
    if outcome.distinct <= MOST_BANDS or marked.mean() > 0.5:
        return None
    counts = tally(outcome.codes, outcome.scale.size, marked, 2)
    for region in regions.find(counts, True, SURPRISE):
        inside = study.rows.y[region.bins[outcome.codes]]
        below = inside.min() == study.rows.y.min()
        wide = region.rows >= 0.3 * len(marked) and inside.min() < inside.max()
        clean = region.misses <= 0.01 * region.rows * marked.mean()
        # A target's floor is a class of its own, and the search for regions words that better.
        wide &= np.unique(study.rows.y[~region.bins[outcome.codes]]).size > FEW
        if region.label == 0 and wide and clean and (below or inside.max() == study.rows.y.max()):
            state = "filled" if peak == column.scale.size - 1 else "off its usual value"
            side, limit = ("above", inside.max()) if below else ("below", inside.min())
            claim = (
                f"`{column.name}` is {state} in {counted(int(marked.sum()), 'row')}, starting "
                f"abruptly where `{study.target.name}` is {side}"
            )
            axis, title = f"Share with {column.name} {state}", "A step at a limit of the target"
            return Leak(
                features=[column.name],
                mechanism="bands",
                # An honest category can have a floor or a ceiling too, so a flag needs more.
                certain=state == "filled" or region.surprise >= 5 * SURPRISE,
                summary=f"{claim} a limit.",
                detail=f"{claim} {pictures.value(limit, digits=3)}.",
                charts=[pictures.response(outcome, marked.astype(float), axis, title)],
            )
    return None
