from pathlib import Path
from typing import Any

import click

from featlint.cli import options
from featlint.cli.terminal import say, show
from featlint.commands import outputs
from featlint.config.load import load
from featlint.core.errors import InputError


@click.command()
@click.argument("folder", type=options.PATH, default="featlint-demo")
@options.running
def demo(folder: Path, **fields: Any) -> None:
    """Write the reference experiment, lint it, and write its reports."""
    from featlint.commands.demo import REPORTS, prepare
    from featlint.engine.run import lint

    config = load(prepare(folder))
    with options.working(charts=True, **fields) as run:
        result = lint(config, run)
    show([result])
    for path in (folder / name for name in REPORTS):
        try:
            outputs.check_reports(config, [path])
        except InputError as error:  # as without Pango, which only the PDF needs
            say(f"Left out {path}. {error}")
        else:
            outputs.save_report(config, result, path)
            say(f"Wrote {path}")
