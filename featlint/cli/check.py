import os
import sys
from pathlib import Path
from typing import Any

import click

from featlint.cli import options
from featlint.cli.terminal import say, show
from featlint.commands import outputs
from featlint.config.load import DEFAULT, from_keys
from featlint.core.errors import InputError
from featlint.output.formats import FORMATS

SCRIPTS = (".py", ".ipynb")


@click.command()
@click.argument("paths", metavar="[CONFIG]...", nargs=-1, type=options.PATH)
@click.option(
    "--target", metavar="COLUMN", help="Lint a table with no config: check DATA --target."
)
@options.formats(*FORMATS)
@options.reports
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
    paths: tuple[Path, ...],
    target: str | None,
    format: str,
    reports: tuple[Path, ...],
    baseline: Path | None,
    **fields: Any,
) -> None:
    """Lint configs (by default featlint.yaml), or a table."""
    from featlint.engine.run import lint

    if target is None:
        configs = [options.config_at(path) for path in dict.fromkeys(paths or [DEFAULT])]
    elif paths and all(path.suffix.lower() in SCRIPTS for path in paths):
        configs = [from_keys({"code": list(map(str, paths)), "target": target}, declared=False)]
        fields["static"] = True
    elif len(paths) == 1 and paths[0].suffix not in (".yaml", ".yml"):
        configs = [from_keys({"data": paths[0], "target": target}, declared=False)]
    else:
        raise InputError("`--target` goes with one table. A config names its own target.")
    if reports and len(configs) > 1:
        raise InputError("A report covers one config. Run `--report` for each in turn.")
    if baseline:
        for config in configs:
            config.settings.baseline = os.path.relpath(baseline, config.folder)
    outputs.check_reports(configs[0], reports)

    detail = bool(reports) or format in ("json", "markdown")
    with options.working(detail=detail, charts=bool(reports), **fields) as run:
        results = [lint(config, run) for config in configs]
    show(results, format)
    for path in reports:
        outputs.save_report(configs[0], results[0], path)
        say(f"Wrote {path}")
    sys.exit(max(result.exit_code for result in results))
