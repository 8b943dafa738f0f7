"""Each detector's record of a leak, as a sentence and a picture. It loads numeric libraries."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featlint.core.charts import Bar, Bars, Chart, Grid
from featlint.core.facts import Leak
from featlint.core.text import counted, listed, percent, weighted_sum
from featlint.data.spellings import UNTIDY
from featlint.detectors.leaks.bands import Bands, PastLimit
from featlint.detectors.leaks.copies import Folded, Pasted, Relabelled, Transformed
from featlint.detectors.leaks.encodings import GroupMeans, LeaveOneOut
from featlint.detectors.leaks.expectation import Unexpected
from featlint.detectors.leaks.formulas import Formula
from featlint.detectors.leaks.identifiers import Ordered
from featlint.detectors.leaks.late_dates import LateDate
from featlint.detectors.leaks.partial_copies import PartialCopy
from featlint.detectors.leaks.parts import Bound, NearSum
from featlint.detectors.leaks.relatives import Relative
from featlint.detectors.leaks.statuses import Status
from featlint.detectors.leaks.suspects import Stratum, Suspect
from featlint.detectors.leaks.unlabelled import NotYetFilled
from featlint.detectors.leaks.windows import Window
from featlint.measurements.bins import Binned
from featlint.measurements.study import Study
from featlint.rules import _charts as charts
from featlint.stats import Array
from featlint.stats.arrays import FEW
from featlint.stats.contingency import crosstab
from featlint.stats.exact_fit import JUST_OFF

COMPARISONS = {
    (-1,): "is below",
    (0,): "equals",
    (1,): "is above",
    (-1, 1): "differs from",
    (-1, 0): "is at most",
    (0, 1): "is at least",
}
TIES = {
    "missing": "is missing in the same rows as",
    "fixed": "can be worked out from",
    "within": "is filled in only together with",
    "later": "is never earlier than",
    "dependency": "is linked by a formula to",
    "through": "is less closely related to the target than to",
    "name": "is named like",
}
GRID = 12


@dataclass
class Described:
    summary: str  # names no data value
    charts: list[Chart]
    evidence: dict[str, Any] = field(default_factory=dict)
    detail: str = ""  # the summary with its values


def describe(leak: Leak, study: Study) -> Described:
    column, target = study.columns[study.index[leak.features[0]]], f"`{study.task.target}`"
    name = f"`{column.name}`"
    match leak.proof:
        case Unexpected():
            return _region(leak.proof, study)
        case Formula():
            return _formula(leak.proof, study)
        case NearSum(explained):
            total = " + ".join(f"`{each}`" for each in leak.features)
            text = (
                f"{target} = {total} + a small part that the table lacks: the plain sum never "
                f"exceeds the target, and explains {percent(explained)} of it."
            )
            bars = [Bar("Their plain sum", explained, marked=True), Bar("The rest", 1 - explained)]
            chart = Bars("Share of the target explained", bars, True, title="A total and its parts")
            return Described(text, [chart], {"explained": explained})
        case Relative(tie):
            chart = charts.target_along(study, column, f"The target along {column.name}")
            return Described(f"{name} {TIES[tie]} `{leak.relative_of}`.", [chart], {"tie": tie})
        case Relabelled(rows, share):
            text = f"is {target} under other labels: it gives the class in {percent(share)} of"
            found = {"rows": rows, "share": share}
            return Described(
                f"{name} {text} {counted(rows, 'row')}.", [_classes(column, study)], found
            )
        case Status(columns, subject, right, others):
            first, *second = (f"`{each}`" for each in study.named(columns))
            if subject is not column:
                name = f"Comparing {first} with {second[0] if second else 'the time of the row'}"
            text = (
                f"{name} gives the outcome in {percent(right)} of rows, like a status that is set "
                f"afterwards; all other columns together get {percent(others)} right."
            )
            bars = [Bar(name.replace("`", ""), right, marked=True), Bar("All others", others)]
            chart = Bars("Share of rows that are right", bars, True, title="Alone, and the rest")
            return Described(text, [chart], {"share": right, "others": others})
        case PastLimit():
            return _past_limit(leak.proof, column, study)
        case Ordered(serial, explained):
            text = (
                f"{name} is an identifier, yet its order explains {percent(explained)} of "
                f"{target}: the records seem to have been numbered by outcome."
            )
            chart = charts.target_along(study, serial, "The outcome along the identifier")
            return Described(text, [chart], {"explained": explained})
        case GroupMeans(groups, scatter):
            text = (
                f"{name} is a target encoding that includes each row's own {target}: it matches "
                f"the mean in {groups:,} groups with only {percent(scatter)} of the error that "
                "a mean of other rows would have."
            )
            bars = [
                Bar("A mean of other rows", 1),
                Bar(column.name, scatter, marked=True),
            ]
            chart = Bars(
                "Error, as a share of sampling noise", bars, True, title="Distance from group means"
            )
            return Described(text, [chart], {"groups": groups, "scatter": scatter})
        case LeaveOneOut(within):
            text = (
                f"{name} is a leave-one-out target encoding: within a group it falls as the row's "
                f"own {target} rises (r = {within:.2f}), which a model can undo."
            )
            bars = [Bar("An out-of-fold encoding", 0), Bar(column.name, within, marked=True)]
            chart = Bars("Correlation with the target", bars, title="Within each group")
            return Described(text, [chart], {"within_groups": within})
    chart = charts.target_along(study, column, "The target along this column")
    return Described(f"{name} {_plain_claim(leak.proof, target, study)}.", [chart])


def _plain_claim(proof: Any, target: str, study: Study) -> str:
    match proof:
        case Transformed(rows, rho):
            how = f"their rank correlation is {rho:.4f} over {counted(rows, 'row')}"
            return f"tracks {target} like a copy of it: {how}"
        case Folded():
            return f"is a function of {target}: the target fixes its value"
        case Pasted(rows, chance):
            where = f"{rows:,} rows ({percent(rows / len(study.rows))})"
            return f"equals {target} exactly in {where}; chance would match about {chance:,}"
        case Bands(by_missing):
            what = "whether it is missing" if by_missing else "its value"
            if study.task.classes:
                return f"is a coarser form of {target}: the class decides {what}"
            return f"was made from ranges of {target}: the range decides {what}"
        case PartialCopy(stratum, rows, inside, outside):
            where = f"in {counted(rows, 'row')} {_stratum(stratum)}"
            how = f"their rank correlation is {inside:.3f} there, and {outside:.2f} elsewhere"
            return f"copies {target} {where}: {how}"
        case Bound(part, chance):
            role, side = ("be a part of", "above") if part else ("include", "below")
            luck = f"chance would put it there in {percent(chance)} of rows"
            return f"may {role} {target}: it rises with the target and is never {side} it; {luck}"
        case NotYetFilled(rows, shift):
            state = "is missing" if shift.kind == "empty" else "has one and the same value"
            where = f"{percent(shift.after)} of the {rows:,} rows that have no {target} yet"
            return f"{state} in {where}, against {percent(shift.before)} of the others"
        case Window():
            return _window(proof, target)
        case LateDate(share):
            late = f"is later than the row's own time in {percent(share)} of the rows that have it"
            return f"predicts {target}, and {late}"
    raise TypeError(proof)


def _past_limit(found: PastLimit, column: Binned, study: Study) -> Described:
    def shown(value: float) -> str:
        if column.ordered:
            return charts.value(value, column.column.kind == "date", 15)
        return f"`{column.column.levels[int(value)]}`"

    marked, exact, vague = found.marked.astype(bool), "has a value", "has a value"
    if not found.filled:
        usual, others = column.values[~marked][0], np.unique(column.values[marked])
        is_flag = len(others) == 1 and not np.isnan(others[0])
        exact = f"is {shown(others[0])}" if is_flag else f"is not {shown(usual)}"
        vague = "has certain values"
    where = (
        f"in {counted(int(marked.sum()), 'row')}, and they start abruptly where "
        f"`{study.task.target}` is {'above' if found.above else 'below'}"
    )
    axis = f"Share where {column.name} {exact}".replace("`", "")
    chart = charts.response(study.outcome, marked.astype(float), axis, "Where it starts")
    detail = f"`{column.name}` {exact} {where} {charts.value(found.limit, digits=3)}."
    return Described(f"`{column.name}` {vague} {where} a limit.", [chart], {}, detail)


def _window(found: Window, target: str) -> str:
    def place(offset: int) -> str:
        side = "ahead" if offset > 0 else "back"
        return f"{counted(abs(offset), 'row')} {side}" if offset else "its own row"

    order = f"by `{found.time}`" if found.time else "in the file's order"
    order += f" within each `{found.group}`" if found.group else ""
    what = f"a running total or mean of {target} up to {place(found.last)}"
    if found.first == found.last:
        what = f"{target} from {place(found.last)}"
    elif found.first is not None:
        what = f"a window of {target} from {place(found.first)} to {place(found.last)}"
    return f"is {what}, {order}; that is exact in {percent(found.share)} of the rows checked"


def _classes(column: Binned, study: Study) -> Grid:
    classes = study.task.classes
    bins, labels = charts.labelled(column, len(classes) + 2)
    table = crosstab(bins, bins.max() + 1, study.rows.y, len(classes))[list(labels)[:GRID]]
    shown = np.flatnonzero(table.sum(axis=0) >= FEW)[:GRID]
    shares = (table / table.sum(axis=1, keepdims=True))[:, shown].tolist()
    axes = study.task.target, column.name, [classes[k] for k in shown], list(labels.values())[:GRID]
    return Grid(*axes, shares, "Share of the row", title="Each value belongs to one class")


def _formula(found: Formula, study: Study) -> Described:
    fit, terms = (
        found.fit,
        [t.operator.join(f" `{n}` " for n in study.named(t.columns)).strip() for t in found.terms],
    )
    *weights, constant = fit.coefficients
    if found.form == "logs":
        factors = [
            f" {'×' if k > 0 else '/'} {term}{'' if f'{abs(k):.2g}' == '1' else f'^{abs(k):.2g}'}"
            for k, term in sorted(zip(weights, terms, strict=True), key=lambda part: part[0] < 0)
        ]
        formula = f"{np.exp(constant):.3g}{''.join(factors)}".removeprefix("1 × ")
    else:
        parts = dict(zip(terms, weights, strict=True))
        formula = weighted_sum(
            parts | ({"": constant} if abs(constant) > 2 * fit.tolerance else {})
        )
        formula = f"√({formula})" if found.form == "squares" else formula
    error = fit.residual[np.isfinite(fit.residual)] / fit.tolerance
    bars = [
        Bar("Exact to rounding", found.share, marked=True),
        Bar("Close", float(np.mean((error > 1) & (error <= JUST_OFF)))),
        Bar("Further off", float(np.mean(error > JUST_OFF))),
    ]
    note = "A fit that is only approximate has more rows close than exact."
    return Described(
        f"`{study.task.target}` = {formula}, exact to rounding in {percent(found.share)} of the "
        f"{len(error):,} rows checked.",
        [Bars("Share of rows", bars, True, title="How closely the formula holds", note=note)],
        {"formula": formula.replace("`", ""), "share": found.share},
    )


def _region(found: Unexpected, study: Study) -> Described:
    suspect, region, target = found.suspect, found.suspect.region, study.task.target
    (exact, vague), share = _condition(suspect, study), 1 - region.misses / region.rows
    among = f" {_stratum(suspect.stratum)}" if suspect.stratum else ""
    outcome = found.label if found.label.startswith("other than ") else f"= {found.label}"
    source = "the other features predict" if found.modelled else "the overall share is"

    def sentence(where: str, what: str) -> str:
        tail = f", as almost no other{' such' * bool(among)} row does" if region.complete else ""
        return (
            f"{where} in {counted(region.rows, 'row')}{among}, and {percent(share)} of them have "
            f"{what}{tail}; {source} {percent(found.expected)}."
        )

    axis, rest = f"Share of rows with {target} {outcome}", suspect.counts[~region.bins]
    bars = [
        charts.share_bar(
            exact.replace("`", ""), region.rows - region.misses, region.rows, marked=True
        ),
        Bar("Predicted by the other features" if found.modelled else "All rows", found.expected),
    ]
    if rest.sum() >= FEW:
        bars.append(
            charts.share_bar("All other rows", int(rest[:, region.label].sum()), int(rest.sum()))
        )
    drawn: list[Chart] = [Bars(axis, bars, percent=True, title="The outcome in these rows")]
    if region.shape == "range" and suspect.subject.distinct > 4 and suspect.subject.name:
        title = "The outcome changes in one step"
        drawn.append(charts.response(suspect.subject, found.members.astype(float), axis, title))
    evidence = {"rows": region.rows, "share": share, "expected": found.expected}
    return Described(
        sentence(vague, "one outcome"), drawn, evidence, sentence(exact, f"`{target}` {outcome}")
    )


def _condition(suspect: Suspect, study: Study) -> tuple[str, str]:
    """The region in words, with and without data values."""
    region, column, sizes = suspect.region, suspect.subject, suspect.counts.sum(axis=1)
    first, *other = (f"`{name}`" for name in study.named(suspect.columns))
    if suspect.spelling:
        marked = np.flatnonzero(region.bins[:-1] & (sizes[:-1] >= FEW)).tolist()
        ways = [column.column.levels[code] for code in marked]
        how = " or ".join(way if way in UNTIDY else f"`{way}` for a missing value" for way in ways)
        vague = f"{first} is spelt in one of its ways, which a model can see,"
        return f"{first} has {how}, which a model can see," if how else vague, vague
    if suspect.signs:
        by_label = not study.columns[suspect.columns[0]].ordered and suspect.signs != (0,)
        relation = COMPARISONS[(-1, 1) if by_label else suspect.signs]
        return (
            words := f"{first} {relation} {other[0] if other else 'the time of the row'}"
        ), words
    if region.shape in ("missing", "present"):
        return (
            words := f"{first} {'is missing' if region.shape == 'missing' else 'has a value'}"
        ), words
    inside, outside = (
        np.flatnonzero(part[:-1] & (sizes[:-1] > 0)) for part in (region.bins, ~region.bins)
    )
    if suspect.operator:
        name = f"{first} {suspect.operator} {other[0]}"
        return f"{name} {_range(column, inside, outside)}", f"{name} is past a threshold"
    if region.shape == "range" and len(inside) > 1:
        return (
            f"{first} {_range(column, inside, outside)}",
            f"{first} is in one range of its values",
        )
    vague = f"{first} has {'one value' if len(inside) == 1 else 'certain values'}"
    negated = region.shape == "unusual" and len(outside) == 1 < len(inside)
    shown, cuts, levels = (outside if negated else inside), column.scale.cuts, column.column.levels
    if sizes[shown].min() < FEW or not np.all(shown < len(levels) if cuts is None else shown % 2):
        return f"{first} has a rare value", vague
    if cuts is None:
        values = listed([levels[code] for code in shown.tolist()], 4).replace("` and ", "` or ")
    else:
        values = " or ".join(
            charts.value(cut, column.column.kind == "date", 15) for cut in cuts[shown // 2]
        )
    return f"{first} is {'not ' if negated else ''}{values}", vague


def _stratum(stratum: Stratum) -> str:
    key = stratum.key
    if key.column.kind == "date" or (key.ordered and not key.name):
        return "of one stretch of " + (f"`{key.name}`" if key.name else "time")
    return f"with certain values of `{key.name}`" if key.name else "of certain groups"


def _range(column: Binned, inside: Array, outside: Array) -> str:
    """Words for a run of bins, by the cut values just outside or on its edges."""
    cuts, is_date = column.scale.cuts, column.column.kind == "date"
    assert cuts is not None
    below, above = outside[outside < inside[0]], outside[outside > inside[-1]]

    def edge(place: int) -> str:
        """A cut is one row's value, so it is blurred unless many rows share it."""
        at = int(np.clip(place, 0, len(cuts) - 1))
        if is_date or cuts[at] == 0 or column.counts[2 * at + 1] >= FEW:
            return charts.value(cuts[at], is_date, 15)
        return f"about {charts.value(cuts[at], digits=3)}"

    if len(below) and len(above):
        return f"is between {edge((inside[0] - 1) // 2)} and {edge(inside[-1] // 2)}"
    if len(below):
        return f"is {'after' if is_date else 'above'} {edge(below[-1] // 2)}"
    return f"is {'no later than' if is_date else 'at most'} {edge(inside[-1] // 2)}"
