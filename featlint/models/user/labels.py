"""Matches a model's labels with the table's, whichever way each is stored."""

from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from featlint.data.dataset import Target

TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def key(label: Any) -> float | str:
    """The same for 1, 1.0, "1" and True, and for the spellings that the data layer merges."""
    text = normalize("NFKC", str(label)).strip()
    try:
        return float(text)
    except ValueError:
        return TRUTH.get(text.lower(), text)


def places(labels: Sequence[Any], among: Sequence[Any]) -> list[int | None]:
    """Where each label is; an exact spelling comes first."""
    exact = {str(label): place for place, label in enumerate(among)}
    loose = {key(label): place for place, label in enumerate(among)}
    return [exact.get(str(label), loose.get(key(label))) for label in labels]


def conventional(target: Target) -> list[int]:
    """The class codes in the order that users number them: sorted, or else negative first."""
    keys = [key(label) for label in target.classes]
    codes = list(range(len(keys)))
    if all(isinstance(each, float) for each in keys):
        return sorted(codes, key=keys.__getitem__)
    return codes if target.task == "binary" else sorted(codes, key=target.classes.__getitem__)


def class_codes(labels: Sequence[Any], target: Target) -> list[int] | None:
    """The code of each label, which may also be a class's number. None if one is neither."""
    found = places(labels, target.classes)
    if None in found:
        order = conventional(target)
        numbers = places(labels, range(len(order)))
        found = [None if number is None else order[number] for number in numbers]
    return None if None in found else [code for code in found if code is not None]
