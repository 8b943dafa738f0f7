"""The charts of a report that belong to no finding: what the model uses, and how."""

import numpy as np

from featlint.core.charts import Bar, Bars, Chart, Dots, Grid, Swarm
from featlint.core.result import STAND_IN
from featlint.engine.overview import Overview
from featlint.measurements import association
from featlint.measurements.bins import binned
from featlint.measurements.importance import Importance
from featlint.rules import _charts as charts
from featlint.stats.arrays import FEW

BARS, SWARMS, HEATMAP, DEPENDENCES, INTERACTIONS = 20, 12, 16, 4, 2
DOTS = 200


class Charts:
    def __init__(self, overview: Overview) -> None:
        self.evidence, self.study, self.clean = overview.evidence, overview.study, overview.clean
        self.shap, self.twin_cuts = overview.shap, overview.twin_cuts

    def all(self) -> dict[str, list[Chart]]:
        features = {each.columns: each for each in self.evidence.importance.values()}
        seen = sorted(features.values(), key=lambda each: -each.score.mean)
        if not seen:
            return {}
        return {
            "permutation": [self._permutation(seen)],
            "shap": self._swarm(),
            "dependence": self._dependence(),
            "interactions": self._interactions(),
            "association": [
                *self._heatmap([each.columns[0] for each in seen]),
                *self._thresholds(),
            ],
        }

    def _source(self, model: str, shown: int, total: int) -> str:
        part = f"The top {shown} of {total:,} features. " * (shown < total)
        whole = len(self.evidence.ranked if model != STAND_IN else self.evidence.facts.clean)
        without = ", without the features that leak or are in question"
        return f"{part}From the {model}{without * (whole < len(self.evidence.used))}."

    def _permutation(self, seen: list[Importance]) -> Bars:
        bars = [Bar(self._label(e), e.score.mean, e.score.low, e.score.high) for e in seen[:BARS]]
        axis = f"Fall in {self.evidence.label} when shuffled"
        note = self._source(self.evidence.fits().name, BARS, len(seen))
        return Bars(axis, bars, title="Permutation importance on held-out rows", note=note)

    def _label(self, feature: Importance) -> str:
        """The one-hot columns of a category are one feature."""
        first, *others = self.study.named(feature.columns)
        return f"{first} and {len(others):,} more" if others else first

    def _class(self, j: int) -> str:
        """The class whose prediction a column's SHAP values move; none for a number."""
        classes = self.study.task.classes
        assert self.shap
        return classes[self.shap.classes[j] if len(classes) > 2 else 1] if classes else ""

    def _axis(self, what: str, j: int) -> str:
        return f"{what} for {self.study.task.target} = {self._class(j)}" if self._class(j) else what

    def _by_shap(self, count: int) -> list[int]:
        size = self.shap.size if self.shap else np.zeros(len(self.study.columns))
        return [j for j in sorted(self.clean, key=lambda j: -size[j])[:count] if size[j] > 0]

    def _swarm(self) -> list[Chart]:
        if not self.shap or not self._by_shap(1):
            return []
        rows, step = [], -(-len(self.shap.x) // DOTS)
        many = self.study.task.kind == "multiclass"
        for j in self._by_shap(SWARMS):
            column, order = self.study.columns[j], np.argsort(self.shap.values[:, j])[::step]
            rank = column.positions[column.scale.codes(self.shap.x[order, j])]
            shades = (
                np.nan_to_num(rank * 4.999, nan=-1) if column.ordered else np.full(len(order), -1)
            )
            values = [float(f"{value:.3g}") for value in self.shap.values[order, j]]
            label = f"{column.name} → {self._class(j)}" if many else column.name
            rows.append(Dots(label, values, shades.astype(int).tolist()))
        axis = "SHAP value for the class named" if many else self._axis("SHAP value", 0)
        note = (
            "Each feature is drawn for the class that it moves most. " * many
            + self._source(self.shap.model, SWARMS, len(self.clean))
            + f" Method: {self.shap.method}."
        )
        return [Swarm(axis, rows, title="How each feature moves predictions", note=note)]

    def _dependence(self) -> list[Chart]:
        if not self.shap or len(self.shap.x) < 4 * FEW:
            return []
        columns = self.study.dataset.columns
        return [
            charts.response(
                binned(columns[j], self.shap.x[:, j]),
                self.shap.values[:, j],
                self._axis("Mean SHAP value", j),
                columns[j].name,
            )
            for j in self._by_shap(DEPENDENCES)
        ]

    def _interactions(self) -> list[Chart]:
        study, drawn = self.study, list[Chart]()
        eligible = set(self.study.varied(self.evidence.eligible))
        for each in [e for e in study.interactions if eligible.issuperset(e.columns)][
            :INTERACTIONS
        ]:
            a, b = (study.columns[j] for j in each.columns)
            drawn.append(
                charts.grid((a, b), *charts.target(study, a), f"{a.name} and {b.name} together")
            )
        return drawn

    def _heatmap(self, ranked: list[int]) -> list[Chart]:
        """Twins side by side, and then the most important of the rest."""
        families = [self.study.indices(f.members[:5]) for f in self.evidence.facts.families(0.8)]
        twins = [j for family in families for j in family][: HEATMAP * 2 // 3]
        chosen = list(dict.fromkeys([*twins, *ranked]))[:HEATMAP]
        if len(chosen) < 2:
            return []
        matrix = (
            association.matrix([self.study.columns[j] for j in chosen])
            .astype(float)
            .round(2)
            .tolist()
        )
        values = [[None if np.isnan(value) else value for value in row] for row in matrix]
        names = self.study.named(chosen)
        note = "Spearman's ρ between numbers; from 0 to 1 where a category takes part."
        if len(chosen) < len(ranked):
            note = (
                f"Twins and the most important: {len(chosen)} of {len(ranked):,} features. {note}"
            )
        title = "Association between features"
        return [Grid("", "", names, names, values, "Association", 0.0, title=title, note=note)]

    def _thresholds(self) -> list[Chart]:
        bars = [
            Bar(
                f"Above {c.threshold}: removes {len(c.removed)}",
                c.change.mean,
                c.change.low,
                c.change.high,
            )
            for c in self.twin_cuts
        ]
        title = "What a cut on twins would cost"
        source = self._source(STAND_IN, 0, 0)
        note = f"Each cut keeps the twin that predicts best alone. {source}"
        return (
            [Bars(f"Change in {self.evidence.label}", bars, title=title, note=note)] if bars else []
        )
