"""The measured part of a result: scores, the feature table and the charts."""

from featlint.core.result import FeatureRow, Result, Scores
from featlint.evidence.live import Evidence
from featlint.evidence.overview import Overview


def add(result: Result, evidence: Evidence, *, charts: bool) -> None:
    overview = Overview(evidence)
    result.scores = _scores(evidence, result.recommended or [])
    result.features = overview.rows()
    for row in result.features:
        row.status = _status(row, result, evidence)
    result.twin_cuts = overview.twin_cuts
    if overview.shap is None:
        result.notes.append(
            "SHAP values are withheld: none that add up could be had for this model."
        )
    if charts:
        result.charts = overview.charts()


def _scores(evidence: Evidence, recommended: list[str]) -> Scores:
    study, lists = evidence.study, (evidence.used, evidence.clean, recommended, evidence.eligible)
    evidence.fits.several(map(evidence.places, lists))
    return Scores(
        metric=study.metric.name,
        label=study.metric.label,
        folds=str(study.folds),
        configured=evidence.score(evidence.used),
        without_leaks=evidence.score(evidence.clean),
        recommended=evidence.score(recommended),
        all_candidates=evidence.score(evidence.eligible),
    )


def _status(row: FeatureRow, result: Result, evidence: Evidence) -> str:
    for finding in (*result.findings, *result.known):
        if row.name in finding.remove:
            return f"remove: {finding.rule}"
        if row.name in finding.restore:
            return f"restore: {finding.rule}"
    if not row.used:
        if row.name in evidence.aside:
            return "cut: a likely leak"
        if row.if_added is None:
            return "cut: constant, an identifier or a suspect"
        return (
            "cut: overlaps with the kept features" if row.if_added.low > 0 else "cut: adds nothing"
        )
    for waived in result.waived:
        if row.name in waived.finding.features:
            return f"keep: {waived.finding.rule} is waived"
    rules = [f.rule for f in result.findings if row.name in f.features]
    return f"keep; see {rules[0]}" if rules else "keep"
