from pathlib import Path
from typing import Any

import click

from featlint.cli import options
from featlint.cli.terminal import say
from featlint.core.text import counted, listed


@click.command()
@options.config_argument
@options.running
def lock(path: Path, **fields: Any) -> None:
    """Record verdicts on every candidate, so that the hook needs no data."""
    from featlint.commands import lock, lockfile, outputs

    config = options.config_at(path)
    outputs.check_writable(config, lockfile.path_of(config))
    with options.working(**fields) as run:
        facts = lock.lock(config, run)
    leaks = sorted({name for leak in facts.leaks if leak.certain for name in leak.features})
    leaks += [proof.feature for proof in facts.replay.leaks] if facts.replay else []
    found = f"likely leaks: {listed(leaks)}" if leaks else "no likely leak"
    say(f"Wrote {lockfile.path_of(config)}: {counted(len(facts.columns), 'column')}; {found}.")
