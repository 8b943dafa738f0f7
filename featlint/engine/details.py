"""The measured part of a result: scores, the feature table and the charts."""

from msgspec.structs import replace

from featlint.core.errors import TooLittleData
from featlint.core.result import FeatureRow, Result, Scores, Skipped
from featlint.core.text import listed
from featlint.engine import profile
from featlint.engine.charts import Charts
from featlint.engine.options import RunOptions
from featlint.engine.overview import Overview
from featlint.evidence import Evidence
from featlint.stats.levels import ORDINARY


def add(result: Result, evidence: Evidence, options: RunOptions) -> None:
    result.data = replace(evidence.dataset.summary, sha256=evidence.fingerprint * options.detail)
    result.notes += evidence.model.notes
    open_findings = [*result.findings, *result.known]
    try:
        removed = {name for finding in open_findings for name in finding.remove}
        kept = {*evidence.used, *(name for f in open_findings for name in f.restore)} - removed
        result.recommended = [name for name in evidence.dataset.header if name in kept]
        # A metric that gives no number is never a pass.
        used, study = evidence.score(evidence.used), evidence.study
        result.scores = Scores(
            metric=study.metric.name, label=evidence.label, folds=str(study.folds), configured=used
        )
        if not _has_skill(evidence):
            result.notes.append(
                f"The {used.model} shows no skill: its {evidence.label} cannot be told from that "
                "of always guessing the average."
            )
        if doubted := [name for name in evidence.facts.unaccused if name in evidence.facts.doubted]:
            what = "Twins" if evidence.model.refit else "Importance and twins"
            result.notes.append(
                f"{what} were judged without {listed(doubted)}, since a question on timing is open."
            )
        result.notes += evidence.study.learner.notes()
        _add_scores(result, evidence, every=options.detail)
        if options.detail:
            _add_overview(result, evidence, charts=options.charts)
            profile.add(result, evidence)
    except TooLittleData as error:
        if not any(each.status == "not-assessed" for each in result.skipped):
            result.skipped.append(Skipped("score", str(error), "not-assessed"))


def _has_skill(evidence: Evidence) -> bool:
    gain = evidence.gain([], evidence.used, own=True)
    return gain.change.low > 0 or gain.loss.p < ORDINARY


def _add_scores(result: Result, evidence: Evidence, *, every: bool) -> None:
    confirmed = [name for name in evidence.facts.unaccused if name in evidence.confirmed]
    lists = {"confirmed": confirmed} if confirmed or every else {}
    if every:
        lists |= {
            "without_leaks": evidence.facts.unaccused,
            "recommended": result.recommended or [],
            "all_candidates": evidence.eligible,
        }
    scores = dict(zip(lists, evidence.scores(*lists.values()), strict=True))
    assert result.scores
    if any(each.model != evidence.fits().name for each in scores.values()):
        scores["by_reference"] = evidence.study.reference.score(
            evidence.study.varied(evidence.used)
        )
        scores["by_reference"].features = len(evidence.used)
    result.scores = replace(result.scores, **scores)


def _add_overview(result: Result, evidence: Evidence, *, charts: bool) -> None:
    overview = Overview(evidence)
    result.features, result.twin_cuts = overview.rows(), overview.twin_cuts
    for row in result.features:
        row.status = _status(row, result, evidence)
    if overview.shap is None:
        result.notes.append(
            "SHAP values are withheld: none that add up could be had for this model."
        )
    if charts:
        result.charts = Charts(overview).all()


def _status(row: FeatureRow, result: Result, evidence: Evidence) -> str:
    for finding in (*result.findings, *result.known):
        if row.name in finding.remove:
            return f"remove: {finding.rule}"
        if row.name in finding.restore:
            return f"restore: {finding.rule}"
    if not row.used:
        if row.name in evidence.facts.excluded:
            return "cut: a likely leak"
        if row.if_added is None:
            issues = (each.kind for each in evidence.facts.issues if each.feature == row.name)
            return f"cut: {next(issues, 'in question, or the twin of a leak').replace('-', ' ')}"
        return (
            "cut: overlaps with the kept features" if row.if_added.low > 0 else "cut: adds nothing"
        )
    for waived in result.waived:
        if row.name in waived.finding.features:
            return f"keep: {waived.finding.rule} is waived"
    if row.name in evidence.facts.doubted:
        return "in question: dominant-feature"
    rules = [f.rule for f in result.findings if row.name in f.features]
    return f"keep; see {rules[0]}" if rules else "keep"
