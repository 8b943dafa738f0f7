"""The strict gate, and the bundle that a reviewer signs."""

from collections.abc import Iterator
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
from featlint.engine.run import judge, measuring
from featlint.evidence import Evidence
from featlint.measurements.fits import as_score
from featlint.measurements.test_rows import on_test_rows
from featlint.models.base import Fitted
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
    sums = (f"{files.sha256([content])}  {name}\n" for name, content in bundle.items())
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
    with measuring(config, options) as evidence:
        locked, gap = cover(config, options, evidence.fingerprint)
        result = judge(config, options, evidence, stale=gap or ("" if locked else None))
        doubts = list(_test_rows(result, evidence))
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


def _test_rows(result: Result, evidence: Evidence) -> Iterator[str]:
    """Fills in the test score, and yields what makes it doubtful."""
    if not result.scores or not len(evidence.dataset.test):
        result.notes += ["There is no test score: the split holds out no rows."] * bool(
            result.scores
        )
        return
    study, fits, trained = evidence.study, evidence.fits(), evidence.model.trained

    def scored(model: Fitted | None) -> Score:
        value = on_test_rows(study, fits, study.varied(evidence.used), model)
        return as_score(
            value, study.metric, len(evidence.used), "fitted model" if model else fits.name
        )

    try:
        result.scores.test = test = scored(trained)
        # Nothing records which rows a model was fitted on, but a refit that falls far short tells.
        if trained and evidence.model.refit and test.low > (refit := scored(None)).high:
            yield (
                f"On the test rows the fitted model scores {score(test.mean)}, and a refit on "
                f"the training rows {score(refit.mean)}. It seems to have been fitted on test rows."
            )
    except TooLittleData as error:
        yield f"There is no test score: {error}."


def _blockers(result: Result, settings: Settings) -> Iterator[str]:
    for finding in result.findings:
        about = f" on {listed(finding.features)}" if finding.features else ""
        if finding.question:
            yield f"The `{finding.rule}` question{about} has no answer. A waiver gives one."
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
