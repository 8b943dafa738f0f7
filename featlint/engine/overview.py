"""Every method's view of every candidate: the feature table and the charts that go with it."""

from functools import cached_property

import numpy as np

from featlint.core.charts import Bar, Bars, Chart, Dots, Grid, Swarm
from featlint.core.findings import Estimate
from featlint.core.result import FeatureRow, TwinCut
from featlint.detectors.twins import twin_families
from featlint.evidence import Evidence
from featlint.measurements import association, shap
from featlint.measurements.bins import binned
from featlint.measurements.importance import Importance, permutation_importance
from featlint.rules import _charts as charts
from featlint.stats.arrays import FEW

BARS, SWARMS, HEATMAP, DEPENDENCES, INTERACTIONS = 20, 12, 16, 4, 2
THRESHOLDS = (0.9, 0.8, 0.7, 0.6)
DOTS = 200


class Overview:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.study = evidence, evidence.study
        self.clean = self.study.varied(evidence.facts.clean)

    @cached_property
    def shap(self) -> "shap.Shap | None":
        evidence, test = self.evidence, self.evidence.dataset.test
        trained = evidence.model.trained
        if trained and len(test) >= FEW and evidence.facts.clean == evidence.used:
            return shap.on_rows(trained, test, "fitted model, on test rows")
        return shap.on_folds(evidence.fits(), self.clean)

    def rows(self) -> list[FeatureRow]:
        """The most important first. A leak's figures come from the model that includes it."""
        evidence, study = self.evidence, self.study
        used, eligible = self.study.varied(evidence.used), self.study.varied(evidence.eligible)
        leaking = sorted(set(used) - set(self.clean))
        shuffled = {each.columns[0]: each for each in evidence.importance.values()}
        shuffled |= self._shuffled(used, leaking)
        added = self._shuffled(eligible, sorted(set(eligible) - set(used)))
        sizes = {j: float(self.shap.size[j]) for j in self.clean} if self.shap else {}
        if leaking and (with_leaks := shap.on_folds(evidence.fits(), used)):
            sizes |= {j: float(with_leaks.size[j]) for j in leaking}

        def row(j: int) -> FeatureRow:
            column, seen, each = study.columns[j], study.relevance[j], shuffled.get(j)
            return FeatureRow(
                name=column.name,
                used=evidence.facts.uses([column.name]),
                kind=column.column.kind,
                missing=1 - column.present / len(column.values),
                pearson=None if np.isnan(seen.pearson) else seen.pearson,
                spearman=None if np.isnan(seen.spearman) else seen.spearman,
                mutual_information=seen.information,
                permutation=each.score if each else None,
                shap=sizes.get(j),
                selection_frequency=each.frequency if each else None,
                if_added=added[j].score if j in added else None,
            )

        def worth(row: FeatureRow) -> tuple[float, float]:
            estimate = row.permutation or row.if_added
            return -max(estimate.mean, 0) if estimate else 0, -(row.mutual_information or 0)

        return sorted(map(row, range(len(study.columns))), key=worth)

    def _shuffled(self, columns: list[int], chosen: list[int]) -> dict[int, Importance]:
        fits = self.evidence.fits(self.study.named(columns))
        found = permutation_importance(fits, columns, [[j] for j in chosen])
        return dict(zip(chosen, found, strict=True))

    @cached_property
    def twin_cuts(self) -> list[TwinCut]:
        """What each threshold would remove, keeping the better of each pair."""
        evidence, found = self.evidence, []
        cuts = {
            t: [name for f in twin_families(self.study, evidence.facts.clean, t) for name in f.drop]
            for t in THRESHOLDS
        }
        evidence.fits().several(
            self.study.varied(set(evidence.facts.clean) - set(c)) for c in cuts.values()
        )
        for threshold, removed in cuts.items():
            change = Estimate(0, 0, 0)
            if removed:
                change = evidence.gain(
                    evidence.facts.clean, set(evidence.facts.clean) - set(removed)
                ).change
            found.append(TwinCut(threshold, removed, change))
        return found if found[-1].removed else []

    def charts(self) -> dict[str, list[Chart]]:
        seen = sorted(self.evidence.importance.values(), key=lambda each: -each.score.mean)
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

    def _source(self, model: str, shown: int) -> str:
        part = f"The top {shown} of {len(self.clean):,} features. " * (shown < len(self.clean))
        aside = "; suspected leaks set aside" * (self.evidence.facts.clean != self.evidence.used)
        return f"{part}From the {model}{aside}."

    def _permutation(self, seen: list[Importance]) -> Bars:
        bars = [
            Bar(self.study.names[e.columns[0]], e.score.mean, e.score.low, e.score.high)
            for e in seen[:BARS]
        ]
        axis, note = (
            f"Fall in {self.evidence.label} when shuffled",
            self._source(self.evidence.fits().name, BARS),
        )
        return Bars(axis, bars, title="Permutation importance on held-out rows", note=note)

    def _by_shap(self, count: int) -> list[int]:
        size = self.shap.size if self.shap else np.zeros(len(self.study.columns))
        return [j for j in sorted(self.clean, key=lambda j: -size[j])[:count] if size[j] > 0]

    def _swarm(self) -> list[Chart]:
        if not self.shap or not self._by_shap(1):
            return []
        rows, step = [], -(-len(self.shap.x) // DOTS)
        for j in self._by_shap(SWARMS):
            column, order = self.study.columns[j], np.argsort(self.shap.values[:, j])[::step]
            rank = column.positions[column.scale.codes(self.shap.x[order, j])]
            shades = (
                np.nan_to_num(rank * 4.999, nan=-1) if column.ordered else np.full(len(order), -1)
            )
            values = [float(f"{value:.3g}") for value in self.shap.values[order, j]]
            rows.append(Dots(column.name, values, shades.astype(int).tolist()))
        note = self._source(self.shap.model, SWARMS)
        return [Swarm("SHAP value", rows, title="How each feature moves predictions", note=note)]

    def _dependence(self) -> list[Chart]:
        if not self.shap or len(self.shap.x) < 4 * FEW:
            return []
        columns = self.study.dataset.columns
        return [
            charts.response(
                binned(columns[j], self.shap.x[:, j]),
                self.shap.values[:, j],
                "Mean SHAP value",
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
        source = self._source(self.evidence.fits().name, len(self.clean))
        note = f"Each cut keeps the twin that predicts best alone. {source}"
        return (
            [Bars(f"Change in {self.evidence.label}", bars, title=title, note=note)] if bars else []
        )
