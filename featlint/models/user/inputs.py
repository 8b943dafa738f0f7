"""The frame that an estimator is given: the user's own, unless it cannot take that."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from featlint.data.dataset import Dataset, Rows
from featlint.data.values.dates import MICROSECONDS_A_DAY
from featlint.stats import Array

MOST_ONE_HOT = 50  # levels of one column


class Form(Enum):
    """Each says what is done to categories, to dates and to missing values."""

    STORED = (None, None, None)
    TIMESTAMPS = (None, "timestamps", None)
    CATEGORIES = ("native categories", "days", None)
    CODES = ("numeric codes", "days", None)
    FILLED = ("numeric codes", "days", "the median and a flag")
    ONE_HOT = ("one-hot columns", "days", "the median and a flag")


@dataclass(frozen=True)
class Inputs:
    columns: Mapping[int, str]  # in the user's order: each one's name in the table
    names: Sequence[str] | None  # as the estimator knows them; None if it takes an array
    form: Form
    dates: Sequence[int]
    categories: Mapping[int, Any]  # the dtype of each, in the form that has native categories
    held: Mapping[int, Any] = field(default_factory=dict)  # columns kept at this one-cell array

    @staticmethod
    def of(dataset: Dataset, columns: Sequence[int], form: Form, text: bool = False) -> Inputs:
        """With `text`, native categories are strings with no missing value, as CatBoost needs."""
        named = {j: dataset.columns[j].name for j in columns}
        kinds = {j: dataset.columns[j].kind for j in columns}
        # The boosters refuse some punctuation.
        plain = [f"column {j}" if re.search(r'[",:<\[\]{}]', n) else n for j, n in named.items()]
        own = [dataset.spelling.get(name, name) for name in named.values()]
        names = own if form in (Form.STORED, Form.TIMESTAMPS) else plain
        inputs = Inputs(named, names, form, [j for j in columns if kinds[j] == "date"], {})
        return inputs.with_categories(dataset, [j for j in columns if kinds[j] == "category"], text)

    def with_categories(self, dataset: Dataset, columns: Sequence[int], text: bool) -> Inputs:
        def dtype(j: int) -> Any:
            sides = [
                side.stored for side in (dataset.train, dataset.test) if side.stored is not None
            ]
            return pd.concat([side[self.columns[j]] for side in sides]).astype("category").dtype

        native = self.form is Form.CATEGORIES and not text
        return replace(self, categories={j: dtype(j) if native else str for j in columns})

    def holding(self, columns: Sequence[int], rows: Rows) -> Inputs:
        """The same, with these columns kept at their median in these rows."""
        table, held = self.frame(rows), {}
        for j in columns:
            middle = np.argsort(rows.x[:, j])[np.count_nonzero(~np.isnan(rows.x[:, j])) // 2]
            held[j] = table.iloc[[middle], list(self.columns).index(j)].array
        return replace(self, held=held)

    def frame(self, rows: Rows) -> pd.DataFrame:
        assert rows.stored is not None
        on_categories, on_dates, _ = self.form.value
        if on_categories and self.form is not Form.CATEGORIES:
            table = pd.DataFrame(rows.x[:, list(self.columns)])
        else:
            table = rows.stored[list(self.columns.values())].reset_index(drop=True)
        for at, j in enumerate(self.columns):
            if j in self.held:
                table.isetitem(at, self.held[j].take(np.zeros(len(rows), int)))
            elif on_dates and j in self.dates:
                moments = (rows.x[:, j] * MICROSECONDS_A_DAY).round().astype("datetime64[us]")
                table.isetitem(at, moments if on_dates == "timestamps" else rows.x[:, j])
            elif self.form is Form.CATEGORIES and j in self.categories:
                cells, dtype = table.iloc[:, at], self.categories[j]
                text = dtype is str and cells.dtype.kind not in "iu"
                table.isetitem(at, list(map(str, cells)) if text else cells.astype(dtype))
            elif self.form is Form.CATEGORIES and table.dtypes.iloc[at].kind not in "biuf":
                table.isetitem(at, rows.x[:, j])
        return table.set_axis(self.names or range(table.shape[1]), axis=1)

    def encoders(self, scale: bool) -> list[Any]:
        """Unfitted steps that finish the form, so that each fold learns them from its own rows."""
        if not self.form.value[2]:
            return []
        from sklearn.compose import make_column_transformer  # slow to import
        from sklearn.impute import SimpleImputer

        fill = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        if self.form is Form.FILLED:
            return [fill]
        options = {"max_categories": MOST_ONE_HOT, "min_frequency": 2, "sparse_output": False}
        levels = OneHotEncoder(handle_unknown="infrequent_if_exist", **options)
        places = [at for at, j in enumerate(self.columns) if j in self.categories]
        return [
            make_column_transformer((levels, places), remainder=fill),
            *[StandardScaler()] * scale,
        ]


def mixed(table: pd.DataFrame, sources: Array) -> pd.DataFrame:
    """A frame whose cell (i, j) comes from row `sources[i, j]` of column j."""
    if set(table.dtypes) == {np.dtype(float)}:
        return pd.DataFrame(np.take_along_axis(table.to_numpy(), sources, 0), columns=table.columns)
    cells = (
        c.take(rows).reset_index(drop=True)
        for (_, c), rows in zip(table.items(), sources.T, strict=True)
    )
    return pd.concat(cells, axis=1)
