"""What a reviewer needs to know of the rows and of each column, beside the scores."""

import numpy as np

from featlint.config.declared import statements
from featlint.config.roles import matches
from featlint.core.result import Carrier, DataSummary, FeatureRow, Result, ServingSummary, Timing
from featlint.evidence import Evidence
from featlint.measurements.folds import MIN_ROWS
from featlint.measurements.one_hot import joined
from featlint.measurements.shifts import shift_of
from featlint.stats.arrays import standardised

DRIFTED = 0.25  # the PSI that credit scoring takes for a major shift (Siddiqi, 2006)


def add(result: Result, evidence: Evidence) -> None:
    """It reads the test rows' features, and never their targets."""
    assert result.data
    _add_target(result.data, evidence)
    settings = evidence.config.settings
    skewed = {
        name
        for finding in (*result.findings, *result.known)
        if finding.rule == "serving-skew" and finding.severity == "error"
        for name in finding.features
    }
    for row in result.features:
        row.description = settings.descriptions.get(row.name, "")
        row.timing = _timing(row.name, evidence, skewed)
        if row.timing == "confirmed":
            row.confirmed_by = by = evidence.confirmed[row.name]
            row.confirmed_how = _reason(row.name, by, evidence)
        if row.name in evidence.study.index:
            _add_drift(row, evidence)
    if result.data.task == "multiclass":
        _add_classes(result.features, evidence)
    idle = {name for each in result.findings if each.rule == "no-signal" for name in each.features}
    carriers = _carriers(result.features, evidence)
    result.carriers = [each for each in carriers if not idle.issuperset(each.features)]
    if serving := evidence.serving:
        served = serving.served
        result.serving = ServingSummary(
            served.shown, served.rows, int(serving.matched.sum()), sorted(serving.confirmed)
        )


def _add_target(data: DataSummary, evidence: Evidence) -> None:
    dataset = evidence.dataset
    y, classes = dataset.train.y, dataset.task.classes
    if not classes:
        data.mean, data.deviation = float(y.mean()), float(y.std())
        return
    counts = np.bincount(y, minlength=len(classes)).astype(float)
    if dataset.sampling_weights is not None:
        counts *= dataset.sampling_weights
    counts *= data.train_rows / counts.sum()
    data.classes = {name: round(count) for name, count in zip(classes, counts, strict=True)}


def _timing(name: str, evidence: Evidence, skewed: set[str]) -> Timing:
    """What was measured outranks what was said."""
    facts = evidence.facts
    if name in facts.excluded:
        if facts.replay and any(proof.feature == name for proof in facts.replay.leaks):
            return "proven leak"
        declared = matches(name, evidence.config.settings.unavailable)
        return "declared late" if declared else "suspected leak"
    if name in skewed:
        return "differs in serving"
    if name in facts.doubted:
        return "in question"
    return "confirmed" if name in evidence.confirmed else "not confirmed"


def _reason(name: str, by: str, evidence: Evidence) -> str:
    """The words of whoever confirmed it. The last statement counts, as it does for who that is."""
    settings = evidence.config.settings
    waived = [w.reason for w in statements(settings) if w.by == by and name in w.features]
    stated = [s.reason for s in settings.available if s.by == by and matches(name, s.features)]
    return ["", *waived, *stated][-1]


def _add_drift(row: FeatureRow, evidence: Evidence) -> None:
    j, test = evidence.study.index[row.name], evidence.dataset.test
    if len(test) >= MIN_ROWS:
        shift = shift_of(evidence.study.columns[j], test.x[:, j])
        # On few rows, chance alone gives a large PSI.
        row.psi, row.drifted = shift.psi, shift.psi >= DRIFTED and shift.kind != "same"


def _add_classes(rows: list[FeatureRow], evidence: Evidence) -> None:
    study = evidence.study
    indicators = standardised(study.indicators)
    for row in (row for row in rows if row.pearson is not None):
        column = study.columns[study.index[row.name]]
        row.pearson_class, row.spearman_class = (
            study.task.classes[int(np.abs(standardised(values) @ indicators).argmax())]
            for values in (column.values, column.ranks)
        )


def _carriers(rows: list[FeatureRow], evidence: Evidence) -> list[Carrier]:
    """Twins are shuffled together, since each alone looks weak."""
    families = [family.members for family in evidence.facts.families()]
    groups = joined([*families, *evidence.features(evidence.ranked)])
    found = [Carrier(evidence.study.named(e.columns), e.score) for e in evidence.together(groups)]
    covered = {name for each in found for name in each.features}
    alone = {row.name: row.permutation for row in rows if row.name not in covered}
    found += [
        Carrier(names, importance)
        for names in evidence.features(evidence.used)
        if (importance := alone.get(names[0]))
    ]
    place = {row.name: at for at, row in enumerate(rows)}
    for each in found:
        each.features.sort(key=lambda name: place.get(name, len(place)))
    sure = [each for each in found if each.importance.low > 0]
    return sorted(sure, key=lambda each: -each.importance.mean)
