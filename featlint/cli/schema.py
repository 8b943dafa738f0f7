import json

import click

from featlint.cli.terminal import write


@click.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from featlint.commands.schema import json_schema

    write(json.dumps(json_schema(), indent=2))
