from collections.abc import Iterator
from typing import Any

import click
import msgspec

from featlint.cli.terminal import write


@click.command()
@click.argument("name", required=False)
def rule(name: str | None) -> None:
    """List the rules, or explain one."""
    from featlint.commands.schema import options_of
    from featlint.engine.registry import require, rules

    known = rules()
    if name is None:
        width = max(map(len, known))
        write("\n".join(f"{r.name:{width}}  {r.severity:7}  {r.summary}" for r in known.values()))
    else:
        require(name)
        found = known[name]
        parts = [f"{name} ({found.severity})", found.doc.strip(), *_options(options_of(found))]
        write("\n\n".join(parts))


def _options(options: dict[str, Any]) -> Iterator[str]:
    lines = [
        f"  {name}: {msgspec.json.encode(option.get('default')).decode()}"
        f"  # {option.get('description', '')}".rstrip("# ")
        for name, option in options.items()
    ]
    yield "\n".join(["Options, with their defaults:", *lines])
