"""Puts a proposal into the config: the list, and the `selection` step that describes it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from featlint.commands.select import Proposal
from featlint.config import document
from featlint.config.edit import append, write_features
from featlint.config.load import load, text_of
from featlint.config.schema import Config, SelectionStep
from featlint.core import files
from featlint.core.errors import InputError


def write(config: Config, proposal: Proposal) -> Iterator[str]:
    """Yields what to tell the user, and records the files under `proposal.written`."""
    assert config.path
    if not proposal.selected:
        yield "The list is empty, so nothing was written."
        return
    proposal.written.append(write_features(config, proposal.selected))
    yield f"Wrote the feature list to {proposal.written[0]}."
    # An old step would go on drawing findings about a cut that no longer makes the list.
    method = "permutation" if proposal.method == "workflow" else proposal.method
    step = SelectionStep(method=method)  # type: ignore[arg-type]
    line, name = f"selection: {{method: {method}, fitted_on: train}}", config.path.as_posix()
    if not config.settings.selection:
        try:
            append(config, "selection", [{"method": method, "fitted_on": "train"}])
        except InputError:
            yield f"Add `{line}` to {name}, so that reports say which scores flatter the list."
        else:
            proposal.written += [name] * (name not in proposal.written)
            yield f"Recorded how it was chosen under `selection` in {name}."
    elif config.settings.selection != [step]:
        if _replace_selection(config.path, line, step):
            proposal.written += [name] * (name not in proposal.written)
            yield (
                f"Set `{line}` in {name}, and kept the old step as a comment. "
                "Take the old filter out of your training code too."
            )
        else:
            yield f"`selection` in {name} no longer describes the list. Change it to `{line}`."
    if config.settings.model and config.settings.model.path:
        yield "The saved model was fitted on the old list. Train it again."


def _replace_selection(path: Path, new: str, step: SelectionStep) -> bool:
    """Edits only if the file then means the same in every other key."""
    text, before = text_of(path, path.as_posix()), load(path)
    root = document.Document(text, path.as_posix()).root
    assert root
    spans = [(k.start_mark, v.end_mark.index) for k, v in root.value if k.value == "selection"]
    if not spans:  # merged in from elsewhere
        return False
    start, end = spans[0]
    old = text[start.index : end].rstrip().split("\n")
    while old[-1].lstrip().startswith("#") or not old[-1].strip():
        old.pop()  # a block runs on to the next key, and these lines are about that one
    rest = text[start.index + len("\n".join(old).rstrip()) :]
    newline = ("\r\n" if "\r\n" in text else "\n") + " " * start.column
    comments = [f"# {line.removeprefix(' ' * start.column).rstrip()}" for line in old]
    edited = (text[: start.index] + newline.join([new, *comments]) + rest).encode()
    try:
        after = load(path, lambda file: edited if file == path else document.read(file))
    except InputError:
        return False
    if after.settings != structs.replace(before.settings, selection=[step]):
        return False
    files.write(path, edited)
    return True
