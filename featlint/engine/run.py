"""One run: measure lazily, let each rule judge, and assemble the result."""

from __future__ import annotations

from contextlib import closing, nullcontext, suppress
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from featlint.config.declared import declared
from featlint.config.schema import Config
from featlint.core.errors import InputError, NotApplicable, NotRun, TooLittleData
from featlint.core.findings import SEVERITIES, Finding
from featlint.core.result import Result, RuleOutcome, Skipped, SkipStatus
from featlint.engine import excuses, registry, workflow
from featlint.engine.options import RunOptions
from featlint.evidence.facts import Facts
from featlint.rules import Audit, Rule

if TYPE_CHECKING:
    from featlint.evidence.live import Evidence

ORDER = ("config", "data", "model", "findings")
STOPS: dict[type[Exception], SkipStatus] = {
    NotApplicable: "not-applicable",
    NotRun: "not-run",
    TooLittleData: "not-assessed",
}


def lint(config: Config, options: RunOptions, frame: Any = None, estimator: Any = None) -> Result:
    if options.static:
        return judge(config, options, None)
    from featlint.engine import cache

    entry = cache.Entry.of(config, options) if frame is None and estimator is None else None
    if entry and (saved := entry.read()):
        return saved
    # A plugin may read anything, so no key can cover its findings.
    entry = None if registry.has_plugins() else entry
    evidence = measure(config, options, frame, estimator)
    if entry:
        evidence.fingerprint.start()
    with closing(evidence.runner):
        result = cache.plain(judge(config, options, evidence))
    if entry and result.verdict != "incomplete":
        entry.write(result, evidence.fingerprint)
    return result


def validate(config: Config, options: RunOptions) -> None:
    """Refuse a bad config or option before any data is read."""
    for name in (*options.select, *options.ignore):
        registry.require(name)
    registry.configured(config)
    if config.settings.model:
        from featlint.models import safety

        safety.check(config, options.trust_code)


def measure(
    config: Config, options: RunOptions, frame: Any = None, estimator: Any = None
) -> Evidence:
    validate(config, options)
    if options.progress:
        options.progress("Reading the data", 0, 1)
    from featlint.engine.prepare import evidence

    return evidence(config, options, frame, estimator)


def judge(
    config: Config, options: RunOptions, evidence: Facts | None, stale: str | None = None
) -> Result:
    """`stale` says why a lock does not cover this config. It is empty if one was found to."""
    validate(config, options)
    audit = Audit(config, evidence, stale)
    result = Result(verdict="pass", fail_on=options.fail_on)
    old, settings = excuses.baseline(config), registry.configured(config)
    rules = sorted(registry.rules().values(), key=lambda rule: ORDER.index(rule.needs))
    with audit.live.runner.alone() if audit.live else nullcontext():
        for done, rule in enumerate(rules):
            if options.progress:
                options.progress(rule.name, done, len(rules) + 1)
            _run(rule, audit, options, *settings[rule.name], result)
        for finding in sorted(audit.findings, key=lambda f: SEVERITIES.index(f.severity or "info")):
            if waived := excuses.waiver_for(finding, audit):
                result.waived.append(waived)
            elif excuses.is_known(finding, old):
                result.known.append(finding)
            else:
                result.findings.append(finding)
        if options.progress:
            options.progress("Scores and importance", len(rules), len(rules) + 1)
        _describe(result, audit, options)
    counted = SEVERITIES[: SEVERITIES.index(options.fail_on) + 1]
    if any(each.status in ("crashed", "not-assessed") for each in result.skipped):
        result.verdict = "incomplete"
    elif any(finding.severity in counted for finding in result.findings):
        result.verdict = "fail"
    return result


def _run(
    rule: Rule, audit: Audit, options: RunOptions, level: Any, own: Any, result: Result
) -> None:
    before, skipped = len(audit.findings), None
    try:
        if level == "off":
            raise NotRun("turned off in the config")
        if rule.name in options.ignore or rule.name not in (options.select or [rule.name]):
            raise NotRun("not selected")
        for finding in rule.check(audit, own):
            audit.findings.append(_completed(finding, rule, level, audit.config))
        audit.finished.add(rule.name)
    except InputError:
        raise
    except Exception as error:
        status = STOPS.get(type(error), "crashed")
        reason = f"{type(error).__name__}: {error}" if status == "crashed" else str(error)
        skipped = Skipped(rule.name, reason, status)
    found = len(audit.findings) > before
    # A rule that found something in the code has applied, whatever it lacked in the data.
    if skipped and not (found and skipped.status == "not-applicable"):
        result.skipped.append(skipped)
    ended = "found" if found else skipped.status if skipped else "passed"
    severity = rule.severity if level in (None, "off") else level
    result.rules.append(RuleOutcome(rule.name, ended, severity, rule.summary, rule.why))


def _completed(finding: Finding, rule: Rule, level: Any, config: Config) -> Finding:
    """A rule may mark a finding as milder than usual; the config's severity can only lower that."""
    finding.rule = rule.name
    levels = filter(None, (finding.severity, level or rule.severity))
    finding.severity = max(levels, key=SEVERITIES.index)
    listed = (config.lines.get(("features", name)) for name in (*finding.remove, *finding.features))
    key = "features" if ("features",) in config.lines else "data"
    finding.location = finding.location or next(filter(None, listed), config.where(key))
    return finding


def _describe(result: Result, audit: Audit, options: RunOptions) -> None:
    evidence, model = audit.live, None
    result.workflow = workflow.checklist(result.rules, [*result.findings, *result.known])
    result.declared = declared(audit.settings) if audit.config.declared else None
    practices = vars(audit).get("practices", ())  # cached there only if a rule read the code
    result.notes += [f"{p.location}: {p.what}." for p in practices if p.kind == "unread"]
    if evidence:
        from featlint.engine import details

        sha256 = evidence.fingerprint() if options.detail else ""
        result.data = replace(evidence.dataset.summary, sha256=sha256)
        crashed = any(each.status == "crashed" for each in result.skipped)
        with suppress(Exception if crashed else TooLittleData):  # the rules have said so
            open_findings = [*result.findings, *result.known]
            removed = {name for finding in open_findings for name in finding.remove}
            kept = {*evidence.used, *(name for f in open_findings for name in f.restore)} - removed
            result.recommended = [name for name in evidence.dataset.header if name in kept]
            if options.detail:
                details.add(result, evidence, charts=options.charts)
            model = evidence.fits.name
            result.notes += (evidence.learner or evidence.study.learner).notes
    if options.detail:
        from featlint.engine import provenance

        data = result.data.sha256 if result.data else None
        result.provenance = provenance.describe(audit.config, data, model, options.command)
    elif audit.config.path:
        result.provenance.config = audit.config.path.as_posix()
