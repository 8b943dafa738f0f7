"""Rewrites the files that are made from the rules. `python run.py docs` calls it."""

import json
from pathlib import Path

from featlint.commands.schema import json_schema, options_of
from featlint.engine.registry import rules

ROOT = Path(__file__).resolve().parent.parent
HEAD = """\
<!-- Made from rules/*.py by `python run.py docs`. Edit those files, not this one. -->

# Rules

`featlint rule NAME` prints the same text. The [config](config.md) sets severities and options.
"""


def rules_page() -> str:
    own = [rule for rule in rules().values() if rule.check.__module__.startswith("featlint.rules.")]
    lines = [HEAD, "| Rule | Default | Finds |", "|---|---|---|"]
    lines += [f"| [`{r.name}`](#{r.name}) | {r.severity} | {r.summary} |" for r in own]
    for rule in own:
        summary, *sections = rule.doc.split("\n\n")
        lines += ["", f"## {rule.name}", "", summary]
        for title, _, text in (section.partition(": ") for section in sections):
            lines += ["", f"**{title}.** {text}"]
        options = {key: each for key, each in options_of(rule).items() if key != "severity"}
        lines += ["", "| Option | Default | Meaning |", "|---|---|---|"] * bool(options)
        lines += [
            f"| `{key}` | `{json.dumps(each['default'])}` | {each.get('description', '')} |"
            for key, each in options.items()
        ]
    return "\n".join(lines) + "\n"


def generated() -> dict[Path, str]:
    schema = json.dumps(json_schema(), indent=2) + "\n"
    return {ROOT / "docs" / "rules.md": rules_page(), ROOT / "featlint.schema.json": schema}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
