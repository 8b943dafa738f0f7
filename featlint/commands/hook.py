"""Lints at commit time: from the lock, else from the data, else with what needs neither."""

from msgspec.structs import replace

from featlint import sources
from featlint.commands.lock import cover
from featlint.commands.lockfile import NAME
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent
from featlint.core.facts import RECORDED_FROM, TWINS
from featlint.core.result import Result
from featlint.engine.options import RunOptions
from featlint.engine.run import judge, lint, validate
from featlint.sources import tracking
from featlint.sources.remote import Remote


def answer(config: Config, options: RunOptions) -> Result:
    validate(config, options)
    facts, gap, replay, build_gap = cover(config, options)
    options = replace(options, replay=replay or False)
    if config.settings.build and not replay:
        build_gap = f"The hook runs no build, and {NAME} holds no replay of it."
    threshold = config.settings.rules.get("redundant-pair", {}).get("threshold") or TWINS
    if facts and not gap and float(threshold) < RECORDED_FROM:
        gap = f"{NAME} holds no twins below {RECORDED_FROM}."
    stale = None
    if gap or not facts:
        try:
            for source in filter(None, (*sources.of(config), sources.serving(config))):
                source.require()
            if tracking.in_registry(config):
                raise DataAbsent("The hook never connects, so the model was not loaded.")
        except DataAbsent as absent:
            stale = f"{gap or f'There is no {NAME} for this config.'} {_cause(absent, config)}"
        else:
            result = lint(config, options, stale=build_gap)
            if gap:
                result.notes.append(f"{gap} The data was read instead. Run `featlint lock`.")
            return result
    stale = " ".join(filter(None, (stale, build_gap)))
    result = judge(config, options, locked=facts, stale=stale or ("" if facts else None))
    if facts:
        result.notes.append(f"Answered from {NAME}. `featlint check` runs every rule on the data.")
        result.notes += [
            f"The hook never connects, so it cannot tell if the rows of `{each.shown}` changed."
            for each in sources.of(config)
            if isinstance(each, Remote)
        ]
    return result


def _cause(absent: DataAbsent, config: Config) -> str:
    """The message without its line, since the finding has one."""
    return str(absent).removeprefix(f"{config.where('data')}: ")
