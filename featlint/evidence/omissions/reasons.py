"""Why correlation with the target missed a column that carries signal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from featlint.core.charts import Bar, Bars, Chart
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.bins import Binned, bins_for
from featlint.evidence.groundwork.relevance import variance_explained
from featlint.evidence.groundwork.stats import correlation, standardised
from featlint.evidence.groundwork.study import Study
from featlint.evidence.omissions.lost import Found


@dataclass(frozen=True)
class Lost:
    name: str
    reason: str
    words: str  # a clause that follows the name
    pearson: float
    partner: str | None
    chart: Chart


def explain(study: Study, found: Found, kept: Sequence[int], crowded: bool) -> Lost:
    """`crowded` says that twins took places in a list of fixed length."""
    j, column = found.column, study.columns[found.column]
    y, axis = study.shown(column)

    def lost(reason: str, words: str, chart: Chart, partner: int | None = None) -> Lost:
        other = None if partner is None else study.names[partner]
        return Lost(column.name, reason, words, study.relevance[j].pearson, other, chart)

    def along(title: str, **how: Any) -> Chart:
        return pictures.response(column, y, axis, f"{column.name}: {title}", **how)

    if found.partner is not None:
        pair = [study.columns[k] for k in sorted((j, found.partner))]
        chart: Chart = pictures.grid(pair, y, axis, f"{pair[0].name} and {pair[1].name} together")
        words = f"matters through its interaction with `{study.names[found.partner]}`"
        return lost("interaction", words, chart, found.partner)
    if not column.ordered:
        return lost("category", "is a category, which has no r", along("the levels differ"))

    r, trend, gaps = (
        float(np.nan_to_num(correlation(values, y)))
        for values in (column.values, column.ranks, np.isnan(column.values).astype(float))
    )
    places = column.coarse(bins_for(len(y), 32))
    shape, noise = variance_explained(places, standardised(y)), 20 / len(y)
    if gaps**2 > max(0.5 * shape, 2 * trend**2, noise):
        chart = along("the gaps tell", levels=True)
        return lost("gaps", "tells by whether it is missing, which r leaves out", chart)
    if trend**2 > max(0.5 * shape, 3 * r**2, noise):
        words = f"has a few wild values that flatten r; on ranks it is {trend:.2f}"
        return lost("outliers", words, along("a trend that outliers hide", line=True))
    if shape > max(2 * trend**2, 2 * noise):
        reason = "cycle" if _turns(places, y) >= 3 else "curve"
        words = f"acts along a {reason}, which a straight line misses"
        return lost(reason, words, along(f"the {reason} that r missed", line=True))

    ranks = {k: study.columns[k].ranks for k in kept if _mostly_filled_number(study.columns[k])}
    links = {k: np.nan_to_num(correlation(column.ranks, each)) for k, each in ranks.items()}
    if links and abs(link := links[other := max(links, key=lambda k: abs(links[k]))]) > 0.2:
        theirs = correlation(ranks[other], y)
        partial = (trend - link * theirs) / np.sqrt(max((1 - link**2) * (1 - theirs**2), 1e-9))
        if abs(partial) > 1.5 * abs(trend):
            name = study.names[other]
            bars = [Bar("Alone", trend), Bar(f"Beside {name}", float(partial), marked=True)]
            chart = Bars(
                "Rank correlation with the target", bars, title=f"{column.name}: a suppressor"
            )
            return lost(
                "suppressor", f"is a suppressor: it cancels noise in `{name}`", chart, other
            )
    chart = along("a weak but real effect", line=True)
    if crowded:
        return lost("crowded", "was crowded out by twins that took two places for one fact", chart)
    return lost("weak", "is weak alone, but adds what no kept feature has", chart)


def _mostly_filled_number(column: Binned) -> bool:
    return column.ordered and column.present >= len(column.values) / 2


def _turns(places: np.ndarray, y: np.ndarray) -> int:
    """How often the bin means cross from well below the overall mean to well above, or back."""
    sizes = np.bincount(places)
    means = (np.bincount(places, y - y.mean()) / np.maximum(sizes, 1))[sizes > 0]
    signs = np.sign(means[np.abs(means) > 0.3 * np.abs(means).max()])
    return int(np.count_nonzero(np.diff(signs)))
