"""Matches a model's classes with the table's, whichever way each is spelt."""

from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from featlint.data.task import Task

TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def _key(label: Any) -> float | str:
    """The same for 1, 1.0, "1" and True, and for the spellings that the data layer merges."""
    text = normalize("NFKC", str(label)).strip()
    try:
        return float(text)
    except ValueError:
        return TRUTH.get(text.lower(), text)


def conventional(task: Task) -> list[int]:
    """The class codes in the order that users number them: sorted, or else negative first."""
    keys, codes = list(map(_key, task.classes)), list(range(len(task.classes)))
    if all(isinstance(each, float) for each in keys):
        return sorted(codes, key=keys.__getitem__)
    return codes if len(codes) == 2 else sorted(codes, key=task.classes.__getitem__)


def named_codes(labels: Sequence[Any], task: Task) -> list[int] | None:
    """The code of each label; None if one is not a class."""
    exact = {label: code for code, label in enumerate(task.classes)}
    loose = {_key(label): code for label, code in exact.items()}
    found = [exact.get(str(label), loose.get(_key(label), -1)) for label in labels]
    return None if -1 in found else found


def class_codes(labels: Sequence[Any], task: Task) -> list[int] | None:
    """The same, where the labels may also be the classes' numbers."""
    numbered = {float(number): code for number, code in enumerate(conventional(task))}
    found = [
        numbered.get(key, -1) if isinstance(key := _key(label), float) else -1 for label in labels
    ]
    return named_codes(labels, task) or (None if -1 in found else found)
