"""Path settings. They stay as written in a Config, so a variable's value reaches no output."""

import glob
import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from featlint.config import addresses
from featlint.config.schema import Config, Query, Settings
from featlint.core.errors import DataAbsent, InputError

SUFFIXES = (".py", ".ipynb")
VARIABLE = re.compile(r"\$\{(\w+)\}")


def expanded(config: Config, text: str) -> str:
    """A setting with its variables filled in. In messages, show `text` and never the answer."""
    for name in VARIABLE.findall(text):
        if not os.environ.get(name):
            named = tables(config.settings).items()
            keys = [key for key, table in named if text == getattr(table, "address", table)]
            raise (DataAbsent if keys else InputError)(
                f"The path `{addresses.redacted(text)}` needs the environment variable `{name}`, "
                "which is not set.",
                config.where("data") if ("data",) in keys else None,
            )
    return as_known(text)


def as_known(text: str) -> str:
    """The same, but a variable that is not set stays as it is."""
    return VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[0], text)


def resolve(config: Config, text: str) -> Path:
    """The file that a setting names."""
    path = os.path.expanduser(expanded(config, text))  # noqa: PTH111 - Path's version can raise
    return config.folder / path


def shown(config: Config, text: str) -> str:
    """The same path for a message or a location: from the working folder, and unexpanded."""
    rooted = text.startswith(("${", "~"))
    return text if rooted else Path(os.path.normpath(config.folder / text)).as_posix()


def tables(settings: Settings) -> dict[tuple[str, ...], str | Query]:
    """Every table that the config names, by its key."""
    named: dict[tuple[str, ...], str | Query | None] = {
        ("data",): settings.data,
        ("split", "test"): settings.split.test,
        ("serving",): settings.serving.table if settings.serving else None,
    }
    for name, source in settings.build.sources.items() if settings.build else ():
        named["build", "sources", name] = source.data
    return {key: table for key, table in named.items() if table}


def _files(table: str | Query) -> list[str]:
    if isinstance(table, str):
        return [table]
    return [table.connection, *[table.sql] * addresses.is_file(table.sql)]


def inputs(config: Config) -> list[Path]:
    """The config, its bases and the files that it names, less any whose variable is not set.

    A data folder or glob is listed as written; `featlint.sources` opens it up.
    """
    settings = config.settings
    named = [
        config.feature_file.from_ if config.feature_file else None,
        settings.model.path if settings.model else None,
        settings.baseline,
        *(text for table in tables(settings).values() for text in _files(table)),
        *settings.code,
    ]
    found = [config.path, *config.bases] if config.path else []
    for text in filter(None, named):
        with suppress(InputError):
            found.append(resolve(config, text))
            if text in settings.code:
                found += [path for _, path in scripts(config, text)]
    return found


def scripts(config: Config, text: str) -> list[tuple[str, Path]]:
    """The scripts and notebooks that an entry of `code` names, each with its unexpanded name."""
    found = [(text, resolve(config, text))]
    parts = PurePath(text).parts
    wild = [index for index, part in enumerate(parts) if re.search(r"[*?\[]", part)]
    if wild and not _is_code(found[0][1]):
        # The search starts at the first wildcard, so a variable before it stays unexpanded.
        start, pattern = PurePath(*parts[: wild[0]]), PurePath(*parts[wild[0] :])
        folder = resolve(config, str(start))
        # Unlike `Path.glob`, this leaves out hidden folders such as .ipynb_checkpoints.
        names = glob.glob(str(pattern), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [((start / name).as_posix(), folder / name) for name in sorted(names)]
    return [(name, path) for name, path in found if _is_code(path)]


def _is_code(path: Path) -> bool:
    try:
        return path.suffix in SUFFIXES and path.is_file()
    except OSError:  # a name that is too long, or a folder that may not be entered
        return False


def covers(setting: Path, file: str) -> bool:
    """Whether this file, folder or glob takes in `file`. Both are absolute; neither need exist."""
    name = str(setting)
    if f"{file}{os.sep}".startswith(f"{name}{os.sep}"):
        return True
    deep = f"**{os.sep}" in name or name.count(os.sep) == file.count(os.sep)
    return deep and fnmatchcase(file, name.replace(f"**{os.sep}", "*"))
