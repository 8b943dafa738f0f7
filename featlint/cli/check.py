import os
import sys
from itertools import product
from pathlib import Path
from typing import Any

import click

from featlint import sources
from featlint.cli import options
from featlint.cli.terminal import say, show, show_each
from featlint.commands import outputs
from featlint.commands.configs import Found, below
from featlint.config.load import DEFAULT, from_keys
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.output.formats import FORMATS

SCRIPTS = (".py", ".ipynb")


@click.command()
@click.argument("paths", metavar="[CONFIG or FOLDER]...", nargs=-1)
@click.option(
    "--target", metavar="COLUMN", help="Lint a table with no config: check DATA --target."
)
@click.option("--sql", metavar="QUERY", help="With --target: a query or .sql file to run on DATA.")
@options.formats(*FORMATS)
@options.reports
@click.option("--fix", is_flag=True, help="Apply the advice that needs no judgement to the list.")
@click.option("--static", is_flag=True, help="Read no data.")
@click.option(
    "--baseline",
    type=options.PATH,
    metavar="FILE",
    help="A saved JSON result whose findings do not count.",
)
@options.judging
@options.running
def check(
    paths: tuple[str, ...],
    target: str | None,
    sql: str | None,
    format: str,
    reports: tuple[Path, ...],
    baseline: Path | None,
    fix: bool,
    **fields: Any,
) -> None:
    """Lint configs (by default featlint.yaml), all those in a folder, or a table."""
    from featlint.commands.fix import fixed
    from featlint.engine.run import lint

    if target is None and sql is None:
        found = _configs(paths)
    else:
        found = {Path(): _typed(paths, target, sql)}
    configs = {path: each for path, each in found.items() if isinstance(each, Config)}
    errors = {path: each for path, each in found.items() if isinstance(each, InputError)}
    if reports and len(found) > 1:
        raise InputError("A report covers one config. Run `--report` for each in turn.")
    for config in configs.values():
        if baseline:
            config.settings.baseline = os.path.relpath(baseline, config.folder)
        outputs.check_reports(config, reports)
        fields["static"] |= not config.settings.data  # scripts alone

    edits: dict[Path, list[str]] = {}
    detail, results = bool(reports) or format in ("json", "markdown"), {}
    with options.working(detail=detail, charts=bool(reports), **fields) as run:
        sources.share(list(configs.values()))
        for path, config in configs.items():
            try:
                if fix:
                    configs[path], edits[path] = fixed(config, run)
                results[path] = lint(configs[path], run)
            except InputError as error:  # the other configs still get their answer
                errors[path] = error
    for lines in edits.values():
        for line in lines or ["No finding has a fix that needs no judgement."]:
            say(line)
    for path, problem in errors.items():
        unplaced = len(found) > 1 and not str(problem).startswith(path.as_posix())
        say(f"error: {f'{path.as_posix()}: ' * unplaced}{problem}")
    if len(found) > 1 and format == "text":
        show_each(list(results.values()), [path.as_posix() for path in errors])
    elif results:
        show(list(results.values()), format)
    for (path, result), report in product(results.items(), reports):
        outputs.save_report(configs[path], result, report)
        say(f"Wrote {report}")
    sys.exit(2 if errors else max(result.exit_code for result in results.values()))


def _configs(texts: tuple[str, ...]) -> Found:
    found: Found = {}
    for path in map(Path, texts or [str(DEFAULT)]):
        try:
            found |= below(path) if path.is_dir() else {path: options.config_at(path)}
        except InputError as error:
            found[path] = error
    return found


def _typed(texts: tuple[str, ...], target: str | None, sql: str | None) -> Config:
    """The config that `--target` stands for."""
    suffixes = {Path(text).suffix.lower() for text in texts}
    keys: dict[str, Any]
    if target is None:
        raise InputError("`--sql` goes with `--target`. A config holds its own query.")
    if sql is not None and len(texts) <= 1:
        keys = {"data": {"sql": sql, "connection": "".join(texts)}}
    elif texts and suffixes <= set(SCRIPTS):
        keys = {"code": [str(Path(text)) for text in texts]}
    elif len(texts) == 1 and not suffixes & {".yaml", ".yml"}:
        keys = {"data": options.table_at(texts[0])}
    else:
        raise InputError("`--target` goes with one table. A config names its own target.")
    return from_keys({**keys, "target": target}, declared=False)
