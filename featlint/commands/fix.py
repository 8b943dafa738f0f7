"""`check --fix`: applies to the feature list the advice that needs no judgement."""

from collections.abc import Iterator

from msgspec.structs import replace

from featlint.config.edit import write_features
from featlint.config.load import load
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.findings import Finding
from featlint.core.result import Result
from featlint.engine.options import RunOptions
from featlint.engine.run import lint


def fixed(config: Config, options: RunOptions) -> tuple[Config, list[str]]:
    """The config after the edit, and the edit in words: a line for each name."""
    if config.path is None:
        raise InputError("`--fix` edits the feature list of a config. `featlint init` makes one.")
    result = lint(config, replace(options, detail=True, charts=False))
    if not (lines := list(_edit(config, result))):
        return config, lines
    edited = load(config.path)
    edited.settings.baseline = config.settings.baseline  # the command line may have set it
    return edited, lines


def _edit(config: Config, result: Result) -> Iterator[str]:
    used = config.settings.features or sorted(row.name for row in result.features if row.used)
    safe = list(filter(_needs_no_judgement, result.findings))
    # A column that comes late shows the same gain as an honest one.
    confirmed = {row.name for row in result.features if row.confirmed_by}
    removed = {name: each.rule for each in safe for name in each.remove if name in used}
    restored = {name: each.rule for each in safe for name in each.restore if name in confirmed}
    if not removed and not restored:
        return
    if config.settings.model and config.settings.model.path:
        raise InputError(
            "`--fix` cannot change the features of a saved model. Train it again without them."
        )
    file = write_features(config, [name for name in [*used, *restored] if name not in removed])
    yield f"Fixed the feature list in {file}:"
    for sign, edits in (("-", removed), ("+", restored)):
        yield from (f"  {sign} {name}  ({rule})" for name, rule in edits.items())


def _needs_no_judgement(finding: Finding) -> bool:
    """Not a question; not a leak of several columns, of which only some come late; and not twins
    that no refit has compared."""
    if finding.rule == "redundant-pair":
        return "change" in finding.evidence
    return not finding.question and not finding.evidence.get("joint")
