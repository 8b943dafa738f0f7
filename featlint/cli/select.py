from pathlib import Path
from typing import Any

import click

from featlint.cli import options, terminal
from featlint.commands.select import propose
from featlint.config.load import DEFAULT, from_keys
from featlint.core.errors import InputError
from featlint.output.formats.json import dump
from featlint.selection import OFFERED


@click.command()
@click.argument("text", metavar="[CONFIG]", default=str(DEFAULT))
@click.option("--target", metavar="COLUMN", help="Select with no config: select DATA --target.")
@click.option(
    "--method",
    type=click.Choice(OFFERED),
    default=OFFERED[0],
    show_default=True,
    help="How to choose among the clean candidates.",
)
@options.formats("text", "json")
@click.option("--write", is_flag=True, help="Update the config's feature list in place.")
@options.running
def select(
    text: str, target: str | None, method: str, format: str, write: bool, **fields: Any
) -> None:
    """Propose a feature list, and prove it by ablation."""
    from featlint.commands import select_text, select_write

    if target is None:
        config = options.config_at(Path(text))
    elif Path(text).suffix in (".yaml", ".yml"):
        raise InputError("`--target` goes with a table. A config names its own target.")
    elif write:
        raise InputError("`--write` needs a config to write to. `featlint init` makes one.")
    else:
        config = from_keys({"data": options.table_at(text), "target": target}, declared=False)
    with options.working(**fields) as run:
        proposal = propose(config, run, method)
    said: list[str] = []
    try:
        said += select_write.write(config, proposal) if write else ()
    finally:  # a file that cannot be written must not cost the user the list
        shown = dump(proposal) if format == "json" else select_text.render(proposal)
        terminal.write(shown, wrap=format == "text")
    for sentence in said:
        terminal.say(sentence)
