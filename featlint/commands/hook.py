"""Lints at commit time: from the lock, else from the data, else with what needs neither."""

from featlint.commands.lock import cover
from featlint.commands.lockfile import NAME
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent
from featlint.core.result import Result
from featlint.core.verdicts import RECORDED_FROM, TWINS
from featlint.data import source
from featlint.engine.options import RunOptions
from featlint.engine.run import judge, lint, validate
from featlint.evidence.recorded import Recorded


def answer(config: Config, options: RunOptions) -> Result:
    validate(config, options)
    verdicts, gap, same_split = cover(config)
    threshold = config.settings.rules.get("redundant-pair", {}).get("threshold") or TWINS
    if verdicts and not gap and float(threshold) < RECORDED_FROM:
        gap = f"{NAME} holds no twins below {RECORDED_FROM}."
    stale = None
    if gap or not verdicts:
        try:
            source.files(config)
        except DataAbsent as absent:
            stale = f"{gap or f'There is no {NAME} for this config.'} {_cause(absent, config)}"
        else:
            result = lint(config, options)
            if gap:
                result.notes.append(f"{gap} The data was read instead. Run `featlint lock`.")
            return result
    facts = Recorded(config, verdicts, same_split) if verdicts else None
    result = judge(config, options, facts, stale)
    if verdicts:
        result.notes.append(f"Answered from {NAME}. `featlint check` runs every rule on the data.")
    return result


def _cause(absent: DataAbsent, config: Config) -> str:
    """The message without its line, since the finding has one."""
    return str(absent).removeprefix(f"{config.where('data')}: ")
