"""Path settings. They stay as written in a Config, so a variable's value reaches no output."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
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


def shown(config: Config, text: str) -> str:
    """The same path for a message or a location: from the working folder, and unexpanded."""
    rooted = text.startswith(("${", "~"))
    return text if rooted else Path(os.path.normpath(config.folder / text)).as_posix()


def inputs(config: Config) -> list[Path]:
    """The config and the files that it names, less any whose variable is not set.

    A data folder or glob is listed as written; `featlint.data.source.files` opens it up.
    """
    settings = config.settings
    named = [
        config.feature_file.from_ if config.feature_file else None,
        settings.model.path if settings.model else None,
        settings.baseline,
        settings.data,
        settings.split.test,
        *settings.code,
    ]
    found = [config.path] if config.path else []
    for text in filter(None, named):
        with suppress(InputError):
            found.append(resolve(config, text))
    return found


def covers(setting: Path, file: str) -> bool:
    """Whether this file, folder or glob takes in `file`. Both are absolute; neither need exist."""
    name = str(setting)
    if f"{file}{os.sep}".startswith(f"{name}{os.sep}"):
        return True
    deep = f"**{os.sep}" in name or name.count(os.sep) == file.count(os.sep)
    return deep and fnmatchcase(file, name.replace(f"**{os.sep}", "*"))
