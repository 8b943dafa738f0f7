"""Every method's view of every candidate: the feature table."""

from functools import cached_property

import numpy as np

from featlint.core.result import FeatureRow, TwinCut
from featlint.detectors.twins import twin_families
from featlint.evidence import Evidence
from featlint.measurements import shap
from featlint.measurements.importance import Importance, permutation_importance
from featlint.stats.arrays import FEW

THRESHOLDS = (0.9, 0.8, 0.7, 0.6)


class Overview:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.study = evidence, evidence.study
        self.clean = self.study.varied(evidence.ranked)

    @cached_property
    def shap(self) -> "shap.Shap | None":
        evidence, test = self.evidence, self.evidence.dataset.test
        trained = evidence.model.trained
        if trained and len(test) >= FEW and evidence.ranked == evidence.used:
            return shap.on_rows(trained, test, "fitted model, on test rows")
        return shap.on_folds(evidence.fits(), self.clean)

    def rows(self) -> list[FeatureRow]:
        """The most important first. A leak's figures come from the model that includes it."""
        evidence, study = self.evidence, self.study
        used, eligible = self.study.varied(evidence.used), self.study.varied(evidence.eligible)
        leaking = sorted(set(used) - set(self.clean))
        shuffled = {study.index[name]: each for name, each in evidence.importance.items()}
        shuffled |= self._shuffled(used, leaking)
        added = self._shuffled(eligible, sorted(set(eligible) - set(used)))
        sizes = {j: float(self.shap.size[j]) for j in self.clean} if self.shap else {}
        if leaking and (with_leaks := shap.on_folds(evidence.fits(), used)):
            sizes |= {j: float(with_leaks.size[j]) for j in leaking}

        def row(j: int) -> FeatureRow:
            column, seen, each = study.columns[j], study.relevance[j], shuffled.get(j)
            few = column.present < FEW
            return FeatureRow(
                name=column.name,
                used=evidence.facts.uses([column.name]),
                kind=column.column.kind,
                missing=1 - column.present / len(column.values),
                pearson=None if few or np.isnan(seen.pearson) else seen.pearson,
                spearman=None if few or np.isnan(seen.spearman) else seen.spearman,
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
        groups = map(self.study.indices, self.evidence.features(self.study.named(chosen)))
        found = permutation_importance(self.study.reference, columns, list(groups))
        return {j: each for each in found for j in each.columns}

    @cached_property
    def twin_cuts(self) -> list[TwinCut]:
        """What each threshold would remove, keeping the better of each pair."""
        study, clean = self.study, self.evidence.facts.clean
        cuts = {
            t: [name for family in twin_families(study, clean, t) for name in family.drop]
            for t in THRESHOLDS
        }
        left = {t: study.varied(set(clean) - set(cut)) for t, cut in cuts.items()}
        study.reference.several(left.values())
        found = [
            TwinCut(t, cut, study.reference.gain(study.varied(clean), left[t]).change)
            for t, cut in cuts.items()
        ]
        return found if found[-1].removed else []
