"""The two tables of features: every method side by side, and the ledger of candidates."""

import re
from collections import Counter

from msgspec import Struct

from featlint.core.findings import Estimate
from featlint.core.result import FeatureRow, Result
from featlint.output.formats.wording import leaking
from featlint.output.report.phrases import fixed, known, places

METHODS = (
    "pearson",
    "spearman",
    "mutual_information",
    "permutation",
    "shap",
    "selection_frequency",
)
TINTS = 4
WEAK, STRONG = 0.1, 0.3  # sizes of Pearson's r
MATTERS = 0.05  # of the largest permutation importance
FLAGS = {"redundant-pair": "twin", "split-credit": "twin", "likely-leak": "suspected leak"}
VERB = re.compile("^(remove|restore|cut|keep)([:;] |$)")  # which the Advice column already gives


class Cell(Struct):
    text: str
    tint: int


class Compared(Struct):
    feature: FeatureRow
    cells: list[Cell]
    importance: Estimate | None
    flag: str


class Methods(Struct):
    rows: list[Compared]
    more: int
    places: int  # of permutation importance
    with_leaks: bool


class Entry(Struct):
    """Candidates with the same fate and nothing of their own to report share one entry."""

    names: list[str]
    used: bool
    advice: str
    status: str
    if_added: Estimate | None


class Ledger(Struct):
    entries: list[Entry]
    more: dict[str, int]  # the candidates left out, by whether they are in use
    places: int


def methods(result: Result, most: int) -> Methods:
    """The features that findings single out come first, then those in use, then the cut ones."""
    ranked = sorted(result.features, key=_importance)
    named = _singled_out(result)
    by_claim = sorted(ranked, key=lambda row: (row.name not in named, not row.used))
    chosen = {row.name for row in by_claim[:most]}
    sizes = {name: [abs(v) for row in ranked if known(v := _value(row, name))] for name in METHODS}
    tops = {name: max(values, default=0) for name, values in sizes.items()}
    decimals = {name: places([top]) for name, top in tops.items()}
    # Correlations have a scale of their own, so a table of weak ones stays pale.
    tops |= {"pearson": 1, "spearman": 1, "selection_frequency": 1}
    decimals |= {"pearson": 2, "spearman": 2, "mutual_information": 3}

    def cell(row: FeatureRow, name: str) -> Cell:
        value = _value(row, name)
        if not known(value):
            return Cell(fixed(None), 0)
        size = abs(value) if name in ("pearson", "spearman") else max(value, 0)
        text = f"{value:.0%}" if name == "selection_frequency" else fixed(value, decimals[name])
        return Cell(text, min(round(size / (tops[name] or 1) * TINTS + 0.1), TINTS))

    flags = _flags(result)
    rows = [
        Compared(
            row,
            [cell(row, name) for name in METHODS],
            _shuffled(row),
            flags.get(row.name) or _disagreement(row, tops["permutation"]),
        )
        for row in ranked
        if row.name in chosen
    ]
    with_leaks = bool(result.scores and leaking(result.scores))
    return Methods(rows, len(ranked) - len(rows), decimals["permutation"], with_leaks)


def ledger(result: Result, most: int) -> Ledger:
    """The advised changes come first, then the features in use, then those that were cut."""
    advised = None if result.recommended is None else set(result.recommended)

    def advice(row: FeatureRow) -> str:
        if advised is None or row.used == (row.name in advised):
            return ""
        return "Remove" if row.used else "Add"

    def order(row: FeatureRow) -> tuple[bool, bool, float]:
        worth = row.if_added.mean if row.if_added and known(row.if_added.mean) else 0
        return not advice(row), not row.used, -worth

    entries: dict[tuple[object, ...], Entry] = {}
    for row in sorted(sorted(result.features, key=_importance), key=order):
        entry = Entry([], row.used, advice(row), VERB.sub("", row.status), row.if_added)
        key = (row.used, entry.advice, row.status, row.if_added and row.name)
        entries.setdefault(key, entry).names.append(row.name)
    shown, rest = list(entries.values())[:most], list(entries.values())[most:]
    more = Counter("in use" if entry.used else "cut" for entry in rest for _ in entry.names)
    return Ledger(shown, dict(more), places(e.if_added.mean for e in shown if e.if_added))


def _shuffled(row: FeatureRow) -> Estimate | None:
    return row.permutation or row.if_added


def _value(row: FeatureRow, method: str) -> float | None:
    value = _shuffled(row) if method == "permutation" else getattr(row, method)
    return value.mean if isinstance(value, Estimate) else value


def _importance(row: FeatureRow) -> tuple[float, ...]:
    values = (_value(row, name) for name in ("permutation", "shap", "mutual_information"))
    return tuple(-value if known(value) else 0 for value in values)


def _singled_out(result: Result) -> set[str]:
    few = (finding.features for finding in result.findings if len(finding.features) <= 6)
    return {name for names in few for name in names}


def _flags(result: Result) -> dict[str, str]:
    """The features whose importance should not be taken at face value. A leak outranks a twin."""
    found = [*result.findings, *result.known]
    return {
        name: flag
        for rule, flag in FLAGS.items()
        for finding in found
        if finding.rule == rule
        for name in finding.features
    }


def _disagreement(row: FeatureRow, top: float) -> str:
    """Where a reader of correlations alone would come to the opposite view from the model."""
    worth = _shuffled(row)
    if worth is None or not known(row.pearson):
        return ""
    if abs(row.pearson) < WEAK and worth.low > 0 and worth.mean > MATTERS * top:
        return "r misses it"
    idle = worth.low <= 0 and worth.high < MATTERS * top
    return "r overrates it" if abs(row.pearson) >= STRONG and idle else ""
