"""Updates a list where it lives, and leaves the rest of that file as it was."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from featlint.config import lists, paths
from featlint.config.document import Scalar
from featlint.config.entries import Entry, newline_of, quoted, with_entries
from featlint.config.load import text_of
from featlint.config.schema import Config
from featlint.core import files
from featlint.core.errors import InputError

AFTER_ITEM = re.compile(r"(?P<comma>[ \t]*,)?(?P<note>[ \t]*#[^\r\n]*)?")
COMMA = re.compile(r"(#.*)|,")  # outside comments


def write_features(config: Config, names: Sequence[str]) -> str:
    """Make `names` the feature list, and return the name of the file that holds it.

    Names that stay keep their place, spelling and comments; new ones go last.
    """
    if source := config.feature_file:
        path, name = paths.resolve(config, source.from_), paths.shown(config, source.from_)
        key = source.key
    elif config.path:
        path, name, key = config.path, config.path.as_posix(), "features"
    else:
        raise InputError("There is no config to write the list to. `featlint init` makes one.")
    if not names:
        raise InputError(f"The new feature list is empty, so {name} is left as it was.")
    text = text_of(path, name)
    place = config.where("features")
    # The list of a base is shared, so this config gets one of its own.
    if config.settings.features is None or (not source and place and place.path != name):
        edited = with_entries(text, name, "features", names)
    else:
        bare = not key and PurePath(name).suffix.lower() not in lists.STRUCTURED
        edited = _with_names(text, lists.find(text, name, key), names, bare)
    try:
        intact = sorted(lists.find(edited, name, key)) == sorted(names)
        intact &= lists.the_rest(edited, name, key) == lists.the_rest(text, name, key)
    except InputError:
        intact = False
    if not intact:
        raise InputError(
            f"The list in {name} cannot be edited without changing something else there, as when a "
            "YAML alias or merge key shares it. Edit it by hand."
        )
    files.write(path, edited.encode())
    return name


def append(config: Config, key: str, entries: Sequence[Entry]) -> None:
    """Add to one of the config's own lists, such as `unavailable`."""
    assert config.path
    name = config.path.as_posix()
    files.write(config.path, with_entries(text_of(config.path, name), name, key, entries).encode())


def _with_names(text: str, old: list[Scalar], names: Sequence[str], bare: bool) -> str:
    """Rewrite the stretch from the first name to the last. A bare list has one name a line."""
    line = _line_before(text, old[0].start)
    dash = "" if bare else "".join(re.findall(r"^\s*(-\s+)$", line))
    comma = "" if bare or dash else ","
    wanted, newline = set(names), newline_of(text)
    start = end = old[0].start - len(dash)
    entries: list[tuple[str, str, str]] = []  # what leads up to a name, the name, its comment
    carried: str | None = None  # what led up to the names just dropped
    for item in old:
        begin = text.rindex("-", 0, item.start) if dash else item.start
        after = AFTER_ITEM.match(text, item.end)
        assert after
        lead = _joined(carried, COMMA.sub(r"\1", text[end:begin]))
        spelling, note, end = text[begin : item.end], after["note"] or "", after.end()
        trailing = after["comma"]
        if item in wanted:
            entries.append((lead, spelling, note))
            carried = None
        else:  # a dropped name stays as a comment if someone wrote a comment beside it
            carried = f"{lead}# {spelling}{note}{newline}" if note else lead
    stacked = not comma or note or not _line_before(text, begin).strip()
    step = newline + re.sub(r"\S", " ", _line_before(text, begin)) if stacked else " "
    present = set(old)
    for name in (name for name in names if name not in present):
        entries.append((_joined(carried, step), name if bare else dash + quoted(name), ""))
        carried = None
    commas = [comma] * (len(entries) - 1) + [comma if trailing else ""]
    parts = zip(entries, commas, strict=True)
    middle = "".join(lead + spelling + mark + note for (lead, spelling, note), mark in parts)
    middle += (carried or "").rstrip()
    ends_in_comment = entries[-1][2] or "#" in (carried or "")
    if comma and ends_in_comment and not text[end:].startswith(newline):
        middle += step if stacked else newline + " "
    return text[:start] + middle + text[end:]


def _joined(carried: str | None, lead: str) -> str:
    """What leads up to a name that takes the place of dropped ones."""
    if carried is None:
        return lead
    if "\n" in lead and carried and ("#" in carried or "\n" not in carried):
        return carried.rstrip() + lead
    return carried + lead.lstrip()


def _line_before(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at].removeprefix("\ufeff")
