"""Turn the dataset's numbers into what an estimator takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from featlint.data.dataset import Array, Column
from featlint.data.matrix import as_frame

MOST_ONE_HOT = 50  # levels of one column


@dataclass(frozen=True)
class Lookup:
    """Replaces a column's values. A gap stays a gap."""

    old: Array  # sorted
    new: Array
    other: Any = np.nan

    def __call__(self, values: Array) -> Array:
        place = np.searchsorted(self.old, values)
        place[np.append(self.old, np.nan)[place] != values] = len(self.old)
        place[np.isnan(values)] = len(self.old) + 1
        return np.append(self.new, np.array([self.other, np.nan], self.new.dtype))[place]


@dataclass(frozen=True)
class Style:
    """What an estimator can take."""

    categories: Literal["native", "codes", "one-hot"]
    most_levels: int = 2**16
    gaps: bool = False
    scale: bool = False


@dataclass
class Matrix:
    """A feed of numbers. Each output is one input, or a flag for one of its levels or its gaps."""

    owners: Array  # by output: the input it comes from
    lookups: dict[int, Lookup] = field(default_factory=dict)  # by input
    flags: dict[int, float] = field(default_factory=dict)  # by output: the level, or NaN
    fill: Array | None = None
    scaling: tuple[Array, Array] | None = None
    text: Sequence[int] = ()  # CatBoost takes categories only as whole numbers or text

    @staticmethod
    def learn(x: Array, columns: Sequence[Column], style: Style) -> Matrix:
        """From a fold's training rows alone."""
        owners, lookups, flags = list[int](), {}, dict[int, float]()
        for place, (column, values) in enumerate(zip(columns, x.T, strict=True)):
            gaps = np.isnan(values)
            levels: list[float] = []
            if column.kind == "category":
                lookups[place] = _by_frequency(values[~gaps], style.most_levels)
                if style.categories == "one-hot":
                    levels = np.unique(lookups[place](values[~gaps])).tolist()
            if gaps.all():  # some estimators fail on an empty column; this flag is never set
                levels = [np.inf]
            if not levels:
                owners.append(place)
            if gaps.any() and not style.gaps:
                levels.append(np.nan)
            flags |= dict(enumerate(levels, len(owners)))
            owners += [place] * len(levels)
        feed = Matrix(np.array(owners), lookups, flags)
        if not style.gaps:
            feed.fill = np.array([middle(values) for values in feed(x).T])
        if style.scale:
            filled = feed(x)
            varies = np.ptp(filled, axis=0) > 0
            feed.scaling = filled.mean(axis=0), np.where(varies, filled.std(axis=0), 1)
        return feed

    def __call__(self, x: Array) -> Any:
        inputs = x.T.copy() if self.lookups else x.T
        for place, lookup in self.lookups.items():
            inputs[place] = lookup(inputs[place])
        outputs = inputs[self.owners]
        for output, level in self.flags.items():
            values = outputs[output]
            outputs[output] = np.isnan(values) if np.isnan(level) else values == level
        matrix = outputs.T
        if self.fill is not None:
            matrix = np.where(np.isnan(matrix), self.fill, matrix)
        if self.scaling:
            matrix = (matrix - self.scaling[0]) / self.scaling[1]
        if self.text:
            import pandas as pd

            codes = dict.fromkeys(self.text, -1)
            return pd.DataFrame(matrix).fillna(codes).astype(dict.fromkeys(codes, int))
        return matrix


@dataclass
class Frame:
    """A feed of named, typed columns. Those that are not among its inputs are held constant."""

    columns: Sequence[Column]
    held: Array  # by column
    places: Sequence[int]  # of the first inputs among the columns
    extra: Matrix | None = None  # for the remaining inputs, which the estimator has never met
    lookups: dict[str, Lookup] = field(default_factory=dict)
    categorical: bool = False  # pandas' category type in place of text

    def __call__(self, x: Array) -> Any:
        import pandas as pd

        full = np.tile(self.held, (len(x), 1))
        full[:, self.places] = x[:, : len(self.places)]
        frame = as_frame(full, self.columns, [column.name for column in self.columns])
        for column, values in zip(self.columns, full.T, strict=True):
            if column.name in self.lookups:
                frame[column.name] = pd.Series(self.lookups[column.name](values)).infer_objects()
            elif column.kind == "category":
                # Even a part with nothing but gaps keeps the type of the whole.
                kind = pd.CategoricalDtype(sorted(column.levels)) if self.categorical else object
                frame[column.name] = frame[column.name].astype(kind)
        if self.extra is None:
            return frame
        extra = pd.DataFrame(self.extra(x[:, len(self.places) :])).add_prefix("featlint_candidate_")
        return pd.concat([frame, extra], axis=1)


Feed = Matrix | Frame


def middle(values: Array) -> float:
    """A median that is one of the values, so that it is also a valid code."""
    known = values[~np.isnan(values)]
    return float(np.partition(known, len(known) // 2)[len(known) // 2]) if len(known) else 0.0


def _by_frequency(codes: Array, most: int) -> Lookup:
    """Levels are numbered from the commonest. Unseen and one-off levels share the last number."""
    levels, counts = np.unique(codes, return_counts=True)
    kept = min(most - 1, int((counts > 1).sum()))
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return Lookup(levels, np.minimum(ranks, kept).astype(float), kept)
