import sys
from pathlib import Path
from typing import Any

import click

from featlint.cli import options
from featlint.cli.terminal import say, show
from featlint.output.formats import FORMATS


@click.command()
@options.config_argument
@click.option(
    "--output",
    type=options.PATH,
    default="signoff",
    show_default=True,
    metavar="FOLDER",
    help="Where the bundle goes.",
)
@options.formats(*FORMATS)
@options.running
def signoff(path: Path, output: Path, format: str, **fields: Any) -> None:
    """Run the strict gate, score the test rows, and write the review bundle."""
    from featlint.commands import signoff

    config = options.config_at(path)
    with options.working(**fields) as run:
        result = signoff.signoff(config, run, output)
    show([result], format)
    say(f"Wrote the review bundle to {output}")
    sys.exit(result.exit_code)
