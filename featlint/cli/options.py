"""Options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from featlint.cli.terminal import progress
from featlint.config.addresses import scheme
from featlint.config.load import DEFAULT, load
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.engine.options import RunOptions
from featlint.models.safety import trusted
from featlint.sources import session

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path, readable=False)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _rule_list(name: str, help: str) -> Decorator:
    def split(_context: object, _option: object, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(rule.strip() for value in values for rule in value.split(","))

    return click.option(name, multiple=True, metavar="RULE", callback=split, help=help)


def _consent(_context: object, _option: object, trust_code: bool) -> bool:
    session.current().trusted = trusted(trust_code)
    return trust_code


def formats(*names: str) -> Decorator:
    choice = click.Choice(names)
    return click.option("--format", type=choice, default=names[0], help="What to print.")


config_argument = click.argument("path", metavar="[CONFIG]", type=PATH, default=DEFAULT)
reports = click.option(
    "--report",
    "reports",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Write a report, .html or .pdf. Repeatable.",
)
# These two sets arrive as keywords that are named after the fields of RunOptions.
judging = together(
    _rule_list("--select", "Run only these rules. Repeatable, or with commas."),
    _rule_list("--ignore", "Leave these rules out."),
    click.option(
        "--fail-on",
        type=click.Choice(["error", "warning"]),
        default="error",
        show_default=True,
        help="The lowest severity that fails the run.",
    ),
)
running = together(
    click.option("--cache/--no-cache", default=True, help="Reuse earlier work; on by default."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use; default all."),
    click.option("--scheduler", metavar="ADDRESS", help="Run scans and fits on a Dask cluster."),
    click.option(
        "--trust-code",
        is_flag=True,
        envvar="FEATLINT_TRUST_CODE",
        show_envvar=True,
        callback=_consent,
        help="Let the config run code and queries, open connections, and load pickles.",
    ),
)


def config_at(path: Path) -> Config:
    """The config in this file, or in this folder."""
    if (path / DEFAULT).is_file():
        return load(path / DEFAULT)
    if path.exists() and path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError(
            f"{path} is not a YAML config. For a table, run `featlint check DATA --target COLUMN`."
        )
    return load(path)


def table_at(text: str) -> Path | str:
    """A typed path, or an address, whose slashes a `Path` would spoil."""
    return text if scheme(text) else Path(text)


@contextmanager
def working(**fields: Any) -> Iterator[RunOptions]:
    """The options of a run, with a progress bar for as long as it lasts."""
    command = click.get_current_context().meta["command"]
    with progress() as callbacks:
        yield RunOptions(command=command, **callbacks, **fields)
