"""Features with no sign of signal: in the model, alone, or in an interaction."""

from collections.abc import Sequence

from featlint.measurements.importance import Importance
from featlint.measurements.study import Study
from featlint.stats.inference import benjamini_hochberg
from featlint.stats.levels import LENIENT, ORDINARY


def uninformative_features(study: Study, importances: Sequence[Importance]) -> list[str]:
    shuffled = benjamini_hochberg([each.loss.p for each in importances], LENIENT)
    alone = benjamini_hochberg([each.p for each in study.relevance], ORDINARY)
    paired = {j for each in study.interactions for j in each.columns}
    return [
        name
        for each, matters in zip(importances, shuffled, strict=True)
        if not matters and not any(alone[j] or j in paired for j in each.columns)
        for name in study.named(each.columns)
    ]
