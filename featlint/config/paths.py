"""Path settings. They stay as written in a Config, so a variable's value reaches no output."""

import os
import re
from pathlib import Path

from featlint.config.schema import Config
from featlint.core.errors import DataAbsent, InputError

VARIABLE = re.compile(r"\$\{(\w+)\}")


def resolve(config: Config, text: str) -> Path:
    """The file that a setting names. In messages, show `text` and never the answer."""
    for name in VARIABLE.findall(text):
        if not os.environ.get(name):
            is_data = text in (config.settings.data, config.settings.split.test)
            raise (DataAbsent if is_data else InputError)(
                f"The path `{text}` needs the environment variable `{name}`, which is not set.",
                config.where("data") if text == config.settings.data else None,
            )
    expanded = VARIABLE.sub(lambda found: os.environ[found[1]], text)
    return config.folder / os.path.expanduser(expanded)  # noqa: PTH111 - Path's version can raise
