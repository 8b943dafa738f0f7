from pathlib import Path

import click

from featlint.cli import options
from featlint.cli.terminal import say
from featlint.config.load import DEFAULT


@click.command()
@click.argument("data")
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--output", type=options.PATH, default=DEFAULT, help="By default featlint.yaml.")
def init(data: str, target: str, output: Path) -> None:
    """Write a commented config for a table."""
    from featlint.commands import init

    init.init(options.table_at(data), target, output)
    say(f"Wrote {output}. Set `split` to what your training code does, then run `featlint check`.")
