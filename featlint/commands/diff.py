"""What changed since a git revision. Both sides are judged on today's rows."""

import os
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from featlint.commands.revision import Revision
from featlint.config import paths
from featlint.config.load import load
from featlint.config.roles import is_glob
from featlint.config.schema import Config
from featlint.core.errors import InputError, TooLittleData
from featlint.core.findings import Estimate, Finding
from featlint.core.result import Change, Result
from featlint.core.text import listed
from featlint.engine.cache import plain
from featlint.engine.options import RunOptions
from featlint.engine.run import judge, measuring
from featlint.evidence import Evidence


def diff(config: Config, name: str, options: RunOptions) -> Result:
    """Today's result, with `change` filled in."""
    revision = Revision(name, config.folder)
    with measuring(config, options) as evidence:
        result = judge(config, options, evidence)
        result.change = _change(result, evidence, revision, options)
    return plain(result)


def _change(result: Result, evidence: Evidence, revision: Revision, options: RunOptions) -> Change:
    config, name = evidence.config, revision.name
    assert config.path
    now = _features(evidence)
    then: list[str] = []
    findings: list[Finding] = []
    score, notes = None, []
    if revision.find(config.path) is None:
        notes.append(f"The config is not in {name}, so everything is new.")
    else:
        try:
            old = load(config.path, revision.read)
            then, findings = _as_it_was(old, revision, evidence, options)
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None
        notes += _caveats(old, then, evidence)
        if old.settings.target == config.settings.target:
            score = _paired(evidence, now, then, options)
            if score and (leaks := sorted(evidence.facts.excluded & (set(now) ^ set(then)))):
                notes.append(f"The change in score includes a suspected leak: {listed(leaks)}.")
    before = {finding.identity for finding in findings}
    waived = [each.finding for each in result.waived]
    after = {finding.identity for finding in (*result.findings, *result.known, *waived)}
    silent = {each.rule for each in result.skipped if each.status != "not-applicable"}
    return Change(
        revision=name,
        added=_without(now, then),
        removed=_without(then, now),
        new=[f for f in (*result.findings, *result.known) if f.identity not in before],
        resolved=[f for f in findings if f.identity not in after and f.rule not in silent],
        score=score,
        note=" ".join(notes),
    )


def _features(evidence: Evidence) -> list[str]:
    try:
        return evidence.config.settings.features or evidence.used
    except TooLittleData as error:
        raise InputError(f"The selection cannot be replayed: {error}.") from None


def _as_it_was(
    old: Config, revision: Revision, today: Evidence, options: RunOptions
) -> tuple[list[str], list[Finding]]:
    """The features and the open findings of the old config and the old code."""
    settings, current = old.settings, today.config.settings
    listing, header = settings.features, set(today.dataset.header)
    settings = replace(
        settings,
        data=current.data,
        read=current.read,
        split=replace(settings.split, test=current.split.test or settings.split.test),
        features=[name for name in listing or () if name in header] or None,
        exclude=[name for name in settings.exclude if name in header],
        protected=[name for name in settings.protected if is_glob(name) or name in header],
        keep=[name for name in settings.keep if is_glob(name) or name in header],
        descriptions={},
        categorical=[name for name in settings.categorical if name in header],
        # A fitted model's file is today's, whatever it was then.
        model=None if settings.model and settings.model.path else settings.model,
        baseline=None,
        build=None,  # its code and sources are today's
        serving=current.serving,
    )
    if listing and not settings.features:
        return listing, []
    with TemporaryDirectory() as folder:
        copies = _copy_code(old, revision, Path(folder))
        old = replace(old, settings=replace(settings, code=list(copies)))
        quiet = replace(options, detail=False, charts=False, scored=False)
        with measuring(old, quiet) as evidence:
            findings = judge(old, quiet, evidence).findings
            listing = listing or _features(evidence)
    for finding in findings:
        if finding.location and finding.location.path in copies:
            finding.location = replace(finding.location, path=copies[finding.location.path])
    return listing, findings


def _copy_code(old: Config, revision: Revision, folder: Path) -> dict[str, str]:
    """Save the old scripts in `folder`. Returns each copy's path with the script's own."""
    patterns = [paths.resolve(old, text) for text in old.settings.code]
    found = dict.fromkeys(path for pattern in patterns for path in revision.matching(pattern))
    copies = {}
    for at, path in enumerate(path for path in found if path.suffix in paths.SUFFIXES):
        copy = folder / f"{at}{path.suffix}"
        copy.write_bytes(revision.read(path))
        copies[copy.as_posix()] = paths.shown(old, os.path.relpath(path, old.folder))
    return copies


def _paired(
    evidence: Evidence, now: list[str], then: list[str], options: RunOptions
) -> Estimate | None:
    config, dataset = evidence.config, evidence.dataset
    both = [name for name in dict.fromkeys([*now, *then]) if name in dataset.header]
    fitted = config.settings.model and config.settings.model.path
    model = None if fitted else config.settings.model
    wider = replace(config, settings=replace(config.settings, features=both, model=model))
    # A feature that has since been excluded was not measured, and a fitted model takes one list.
    anew = fitted or _without(both, [*(c.name for c in dataset.columns), *dataset.summary.unusable])
    with (
        measuring(wider, replace(options, replay=False)) if anew else nullcontext(evidence) as each,
        suppress(TooLittleData),
    ):
        known = set(each.study.names)
        return each.gain(known.intersection(then), known.intersection(now), own=True).change
    return None


def _caveats(old: Config, then: list[str], today: Evidence) -> list[str]:
    before, after = old.settings, today.config.settings
    if before.target != after.target:
        return ["The target changed, so the scores cannot be compared."]
    notes = []
    if gone := _without(then, list(today.dataset.header)):
        notes.append(f"The data no longer has {listed(gone)}, so the old list is judged without.")
    keys = ("data", "split", "model", "metric")
    if changed := [key for key in keys if getattr(before, key) != getattr(after, key)]:
        notes.append(f"{listed(changed)} changed too; the score shows only what the list did.")
    if after.model and after.model.path:
        notes.append("The scores come from the reference model.")
    return notes


def _without(names: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [name for name in names if name not in known]
