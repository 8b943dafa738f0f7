import os
import sys
from pathlib import Path
from typing import Any

import click

from featlint.cli import options
from featlint.cli.terminal import say, show
from featlint.commands.affected import affected
from featlint.core.errors import InputError
from featlint.engine.options import RunOptions
from featlint.sources import session


class Hook(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """pre-commit puts no `--` before the files, and a file's name may start with a dash."""
        files = (f"./{arg}" if arg[:1] == "-" and os.path.lexists(arg) else arg for arg in args)
        return super().parse_args(ctx, list(files))


@click.command(cls=Hook)
@click.argument("changed", metavar="FILE...", nargs=-1, type=options.PATH)
@click.option(
    "--config",
    "named",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="A config without `featlint` in its name. Repeatable.",
)
@options.formats("text", "json", "github")
@options.judging
@options.running
def hook(changed: tuple[Path, ...], named: tuple[Path, ...], format: str, **fields: Any) -> None:
    """Lint the configs that these files affect, as a commit hook."""
    session.current().trusted = False  # the hook never connects
    results, errors = [], []
    for config in affected(changed, named):
        if isinstance(config, InputError):
            errors.append(config)
            continue
        from featlint.commands.hook import answer

        try:
            results.append(answer(config, RunOptions(detail=format == "json", **fields)))
        except InputError as error:  # the other configs still get their answer
            errors.append(error)
    if results:
        show(results, format)
    for each in errors:
        say(f"error: {each}")
    sys.exit(2 if errors else max((result.exit_code for result in results), default=0))
