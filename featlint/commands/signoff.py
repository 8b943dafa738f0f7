"""The strict gate, and the bundle that a reviewer signs."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from featlint.commands import outputs
from featlint.commands.lock import cover
from featlint.config.schema import Config, Settings
from featlint.core import files
from featlint.core.errors import TooLittleData
from featlint.core.findings import SEVERITIES
from featlint.core.result import Result, Score
from featlint.core.text import listed, score
from featlint.engine.cache import plain
from featlint.engine.options import RunOptions
from featlint.engine.registry import rules
from featlint.engine.run import judge, measure
from featlint.evidence.live import Evidence
from featlint.models.reference import Reference
from featlint.output import report
from featlint.output.formats import render

PDF, HTML, JSON, SUMS = "report.pdf", "report.html", "result.json", "SHA256SUMS"


def signoff(config: Config, options: RunOptions, folder: Path) -> Result:
    outputs.check_reports(config, [folder / PDF, folder / HTML])
    for name in (JSON, SUMS):
        outputs.check_writable(config, folder / name)
    result = assess(config, options)
    templates = outputs.templates(config)
    # All is rendered before anything is written, so a failure leaves an earlier bundle whole.
    bundle = {
        PDF: report.pdf(result, templates),
        HTML: report.html(result, templates).encode(),
        JSON: f"{render([result], 'json')}\n".encode(),
    }
    sums = (f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in bundle.items())
    for name, content in (bundle | {SUMS: "".join(sums).encode()}).items():
        files.write(folder / name, content)
    return result


def assess(config: Config, options: RunOptions) -> Result:
    """Run every rule with no baseline, score the test rows once, and say what blocks."""
    options = replace(options, static=False, select=(), ignore=(), fail_on="error", charts=True)
    settings = config.settings
    every_rule = {
        name: {key: value for key, value in own.items() if (key, value) != ("severity", "off")}
        for name, own in settings.rules.items()
    }
    config = replace(config, settings=replace(settings, rules=every_rule, baseline=None))
    evidence, doubts = measure(config, options), list[str]()
    with closing(evidence.runner):
        locked, gap, _ = cover(config, evidence.fingerprint())
        result = judge(config, options, evidence, gap or ("" if locked else None))
        if result.scores:
            try:
                result.scores.test = evidence.test_score()
                doubts += _saw_the_test_rows(evidence, result.scores.test)
            except TooLittleData as error:
                why = error if len(evidence.dataset.test) else "the split holds out no rows"
                result.notes.append(f"There is no test score: {why}.")
    result.notes += _departures(settings)
    unrun = [each for each in result.skipped if each.status != "not-applicable"]
    result.blockers = [
        *_blockers(result, settings),
        *doubts,
        *([f"{gap} Run `featlint lock`."] if gap else []),
        *(f"`{each.rule}` could not run: {each.reason}." for each in unrun),
    ]
    result.verdict = "incomplete" if unrun else "fail" if result.blockers else "pass"
    return plain(result)


def _saw_the_test_rows(evidence: Evidence, fitted: Score) -> Iterator[str]:
    """Nothing records which rows a model was fitted on, but a refit that falls far short tells."""
    learner = evidence.learner
    if learner and learner.trained and not isinstance(learner, Reference):
        refit = evidence.test_score(refit=True)
        if fitted.low > refit.high:
            yield (
                f"On the test rows the fitted model scores {score(fitted.mean)}, and a refit on "
                f"the training rows {score(refit.mean)}. It seems to have been fitted on test rows."
            )


def _blockers(result: Result, settings: Settings) -> Iterator[str]:
    for finding in result.findings:
        about = f" on {listed(finding.features)}" if finding.features else ""
        if finding.rule == "dominant-feature":
            yield f"The `dominant-feature` question{about} has no answer. A waiver gives one."
        elif finding.severity == "error":
            yield f"The `{finding.rule}` error{about} is open."
    for waiver in settings.waivers:
        if waiver.expired:
            yield f"The waiver of `{waiver.rule}` by {waiver.by} expired on {waiver.expires}."


def _departures(settings: Settings) -> Iterator[str]:
    """A reviewer should know where the config is more lenient than the defaults."""
    for name, own in settings.rules.items():
        level = own.get("severity")
        if level == "off":
            yield f"The config turns `{name}` off. Sign-off ran it all the same."
        elif level and SEVERITIES.index(level) > SEVERITIES.index(rules()[name].severity):
            yield f"The config lowers `{name}` from {rules()[name].severity} to {level}."
