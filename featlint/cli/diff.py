import sys
from pathlib import Path
from typing import Any

import click

from featlint.cli import options
from featlint.cli.terminal import say, show
from featlint.commands import outputs


@click.command()
@click.argument("revision")
@options.config_argument
@options.formats("text", "markdown", "json")
@options.reports
@options.judging
@options.running
def diff(revision: str, path: Path, format: str, reports: tuple[Path, ...], **fields: Any) -> None:
    """Show what changed since a git revision, and what that did to findings and score."""
    from featlint.commands import diff

    config = options.config_at(path)
    outputs.check_reports(config, reports)
    with options.working(charts=bool(reports), **fields) as run:
        result = diff.diff(config, revision, run)
    show([result], format)
    for report in reports:
        outputs.save_report(config, result, report)
        say(f"Wrote {report}")
    sys.exit(result.exit_code)
