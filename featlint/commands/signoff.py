"""The strict gate, and the bundle that a reviewer signs."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from featlint.commands import outputs
from featlint.commands.lock import cover
from featlint.commands.loosened import loosened
from featlint.config.declared import HOW, WHO
from featlint.config.schema import Config, Settings
from featlint.core import files
from featlint.core.errors import InputError, TooLittleData
from featlint.core.result import Result
from featlint.core.text import listed, score
from featlint.engine.cache import plain
from featlint.engine.options import RunOptions
from featlint.engine.run import judge, measuring
from featlint.evidence import Evidence
from featlint.output import report
from featlint.output.formats import render
from featlint.sources import tracking

PDF, HTML, JSON, SUMS = "report.pdf", "report.html", "result.json", "SHA256SUMS"


def signoff(config: Config, options: RunOptions, folder: Path, run: str | None = None) -> Result:
    """`run` is the ID of an MLflow run, which gets the bundle and the verdict."""
    outputs.check_reports(config, [folder / PDF, folder / HTML])
    for name in (JSON, SUMS):
        outputs.check_writable(config, folder / name)
    _require_own(folder)
    if run is not None:
        tracking.require_run(run)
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
    if run is not None:
        tracking.attach(run, [folder / name for name in (*bundle, SUMS)], result.verdict)
    return result


def assess(config: Config, options: RunOptions) -> Result:
    """Run every rule with no baseline, score the test rows once, and say what blocks."""
    options = replace(
        options, static=False, select=(), ignore=(), fail_on="error", charts=True, signing=True
    )
    settings, lenient = config.settings, list(loosened(config))
    every_rule = {
        name: {key: value for key, value in own.items() if (key, value) != ("severity", "off")}
        for name, own in settings.rules.items()
    }
    config = replace(config, settings=replace(settings, rules=every_rule, baseline=None))
    with measuring(config, options) as evidence:
        locked, gap, _, build_gap = cover(config, options, evidence.fingerprint)
        gap = gap or build_gap
        result = judge(config, options, evidence, stale=gap or ("" if locked else None))
        doubts = list(_test_rows(result, evidence))
    result.loosened = lenient
    result.notes += lenient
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
    try:
        result.scores.test = test = evidence.tested.scores[0]
        if result.data and evidence.dataset.task.classes:
            result.data.test_cases = evidence.dataset.task.cases(evidence.dataset.test.y)
        if evidence.tested.far_ahead:
            refit = evidence.tested.scores[-1]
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
            yield f"The `{finding.rule}` question{about} is open. `featlint review` asks it."
        elif finding.severity == "error":
            yield f"The `{finding.rule}` error{about} is open."
    if any(each.reason == HOW or each.by == WHO for each in settings.available):
        yield f"A statement under `available` still says {HOW} or {WHO}. Give a reason and a name."
    for waiver in settings.waivers:
        if waiver.expired:
            yield f"The waiver of `{waiver.rule}` by {waiver.by} expired on {waiver.expires}."


def _require_own(folder: Path) -> None:
    """A report that someone has signed or edited since is no longer featlint's to replace."""
    present = [name for name in (PDF, HTML, JSON, SUMS) if (folder / name).exists()]
    lines = (folder / SUMS).read_text("utf-8", "replace").splitlines() if SUMS in present else []
    sums = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    for name in present:
        own = list(sums) == [PDF, HTML, JSON]
        if not own or (name != SUMS and sums[name] != files.sha256(files.blocks(folder / name))):
            raise InputError(
                f"{folder / name} is not part of a bundle as featlint wrote it, so it will not be "
                "replaced. Move it, or name another folder with `--output`."
            )
