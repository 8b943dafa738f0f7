"""Every method's view of each feature, side by side."""

from msgspec import Struct

from featlint.core.findings import Estimate
from featlint.core.result import FeatureRow, Result
from featlint.output.formats.scores import leaking, stand_in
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
MISSED = "r misses it"
FLAGS = {
    "no-signal": "",
    "redundant-pair": "twin",
    "split-credit": "twin",
    "likely-leak": "suspected leak",
}


class Cell(Struct):
    text: str
    tint: int


class Compared(Struct):
    feature: FeatureRow
    cells: list[Cell]
    flag: str


class Methods(Struct):
    rows: list[Compared]
    more: int
    with_leaks: bool


def methods(result: Result, most: int) -> Methods:
    """A short table keeps those that correlation misses, and then those in use."""
    ranked = sorted(result.features, key=importance)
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

    known_flags = _flags(result)  # one with no signal gets no flag, which would contradict that
    odd = {
        row.name: flag
        for row in ranked
        if row.name not in known_flags and (flag := _disagreement(row, tops["permutation"]))
    }
    first = sorted(ranked, key=lambda row: (odd.get(row.name) != MISSED, not row.used))[:most]
    flags = known_flags | odd
    rows = [
        Compared(row, [cell(row, name) for name in METHODS], flags.get(row.name, ""))
        for row in sorted(first, key=importance)
    ]
    with_leaks = stand_in(result) and bool(leaking(result))
    return Methods(rows, len(ranked) - len(rows), with_leaks)


def shuffled(row: FeatureRow) -> Estimate | None:
    return row.permutation or row.if_added


def _value(row: FeatureRow, method: str) -> float | None:
    value = shuffled(row) if method == "permutation" else getattr(row, method)
    return value.mean if isinstance(value, Estimate) else value


def importance(row: FeatureRow) -> tuple[float, ...]:
    """A key that sorts the most important first."""
    values = (_value(row, name) for name in ("permutation", "shap", "mutual_information"))
    return tuple(-value if known(value) else 0 for value in values)


def _flags(result: Result) -> dict[str, str]:
    """The features whose importance should not be taken at face value. The last rule counts."""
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
    worth = shuffled(row)
    if worth is None or not known(row.pearson):
        return ""
    if abs(row.pearson) < WEAK and worth.low > 0 and worth.mean > MATTERS * top:
        return MISSED
    idle = worth.low <= 0 and worth.high < MATTERS * top
    return "r overrates it" if abs(row.pearson) >= STRONG and idle else ""
