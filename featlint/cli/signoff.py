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
@click.option("--mlflow-run", metavar="ID", help="Attach the bundle and the verdict to this run.")
@options.formats(*FORMATS)
@options.running
def signoff(path: Path, output: Path, mlflow_run: str | None, format: str, **fields: Any) -> None:
    """Run the strict gate, score the test rows, and write the review bundle."""
    from featlint.commands import signoff

    config = options.config_at(path)
    with options.working(**fields) as run:
        result = signoff.signoff(config, run, output, mlflow_run)
    show([result], format)
    say(f"Wrote the review bundle to {output}")
    if mlflow_run:
        say(f"Attached it to the MLflow run {mlflow_run}")
    sys.exit(result.exit_code)
