"""One run: measure lazily, let each rule judge, and assemble the result."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from featlint.config.declared import declared
from featlint.config.schema import Config
from featlint.core.errors import InputError, NotApplicable, NotRun, TooLittleData
from featlint.core.facts import Facts
from featlint.core.findings import SEVERITIES, Finding
from featlint.core.result import Result, RuleOutcome, Skipped, SkipStatus
from featlint.core.text import listed
from featlint.engine import registry, waivers, workflow
from featlint.engine.options import RunOptions
from featlint.models import safety
from featlint.rules import Audit, Rule

if TYPE_CHECKING:
    from featlint.evidence import Evidence

ORDER = ("config", "data", "model", "findings")
STOPS: dict[type[Exception], SkipStatus] = {
    NotApplicable: "not-applicable",
    NotRun: "not-run",
    TooLittleData: "not-assessed",
}


def lint(
    config: Config,
    options: RunOptions,
    frame: Any = None,
    estimator: Any = None,
    stale: str | None = None,
) -> Result:
    if options.static:
        return judge(config, options)
    from featlint.engine import cache

    entry = cache.Entry.of(config, options) if frame is estimator is stale is None else None
    if entry and (saved := entry.read()):
        return saved
    with measuring(
        config, options, frame, estimator, entry.fingerprint if entry else None
    ) as evidence:
        result = cache.plain(judge(config, options, evidence, stale=stale))
    # A plugin may read anything, so no key can cover its findings.
    if entry and result.verdict != "incomplete" and not registry.has_plugins():
        entry.write(result)
    return result


def validate(config: Config, options: RunOptions) -> dict[str, tuple[registry.Level | None, Any]]:
    """Refuse a bad config or option. The answer is each rule's severity and options."""
    for name in (*options.select, *options.ignore):
        registry.require(name)
    safety.check(config, options.trust_code)
    return registry.configured(config)


@contextmanager
def measuring(
    config: Config,
    options: RunOptions,
    frame: Any = None,
    estimator: Any = None,
    fingerprint: str | None = None,
) -> Iterator[Evidence]:
    """Evidence, for as long as its runner is open."""
    validate(config, options)
    options.progress("Reading the data", 0, 1)
    from featlint.engine import prepare

    with prepare.runner(options).running() as runner:
        runner.fitting = options.fitting
        evidence = prepare.evidence(config, options, runner, frame, estimator, fingerprint)
        evidence.thorough = options.signing
        yield evidence


def judge(
    config: Config,
    options: RunOptions,
    evidence: Evidence | None = None,
    locked: Facts | None = None,
    stale: str | None = None,
) -> Result:
    """`stale` says why a lock does not cover this config. It is empty if one was found to."""
    settings, old = validate(config, options), waivers.baseline(config)
    inputs = (
        evidence.model.inputs if evidence else locked and config.settings.model and locked.chosen
    )
    audit = Audit(config, evidence, locked, stale, inputs or (), options.signing)
    if evidence and options.scored:
        with suppress(TooLittleData):  # the rules will say so
            evidence.begin()
    if config.settings.code:
        from featlint.code.scan import scan

        audit = replace(audit, practices=scan(config))
    result = Result(verdict="pass", fail_on=options.fail_on)
    rules = sorted(registry.rules().values(), key=lambda rule: ORDER.index(rule.needs))
    for done, rule in enumerate(rules):
        options.progress(rule.name, done, len(rules) + 1)
        _run(rule, audit, options, *settings[rule.name], result)
    for finding in sorted(audit.findings, key=lambda f: SEVERITIES.index(f.severity or "info")):
        if waived := waivers.waiver_for(finding, audit):
            result.waived.append(waived)
        else:
            (result.known if waivers.is_known(finding, old) else result.findings).append(finding)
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
    """A rule is given no more than it needs, and cannot pass on less."""
    before, skipped = len(audit.findings), None
    measured = rule.needs in ("data", "model")
    try:
        if level == "off":
            raise NotRun("turned off in the config")
        if rule.name in options.ignore or rule.name not in (options.select or [rule.name]):
            raise NotRun("not selected")
        for finding in rule.check(
            audit if measured else replace(audit, live=None, locked=None), own
        ):
            audit.findings.append(_completed(finding, rule, level, audit.config))
        looked = audit.live or audit.locked or rule.name in audit.finished
        if measured and not (looked or audit.findings[before:]):
            raise NotRun("it needs the data")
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
    result.workflow = workflow.checklist(result.rules, [*result.findings, *result.known])
    result.declared = declared(audit.settings) if audit.config.declared else None
    result.notes += [f"{p.location}: {p.what}." for p in audit.seen("unread")]
    if (known := audit.locked or audit.live) and (replay := known.replay):
        result.replay = replay
        reasons = dict.fromkeys(replay.unjudged.values())
        names = ([name for name, own in replay.unjudged.items() if own == why] for why in reasons)
        result.notes += replay.probed
        result.notes += [
            f"Replay could not judge {listed(n, 12)}. {why}"
            for n, why in zip(names, reasons, strict=True)
        ]
    if audit.live and options.scored:
        from featlint.engine import details

        crashed = any(each.status == "crashed" for each in result.skipped)
        with suppress(*[Exception] * crashed):  # the rules have said so
            details.add(result, audit.live, options)
    if options.detail:
        from featlint.engine import provenance

        result.provenance = provenance.describe(audit.config, result, options.command)
    elif audit.config.path:
        result.provenance.config = audit.config.path.as_posix()
