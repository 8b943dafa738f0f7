"""The user's estimator, fitted afresh on each fold."""

from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from featlint.core.errors import InputError
from featlint.core.text import listed
from featlint.data.dataset import Array, Dataset
from featlint.models.base import Fitted
from featlint.models.constant import Constant, average
from featlint.models.user import estimators, labels, parameters
from featlint.models.user.feeds import MOST_ONE_HOT, Feed, Frame, Matrix, Style, middle
from featlint.models.user.fitted import Model
from featlint.models.user.guard import Blame, contained

TRIAL_ROWS = 300
PLAIN = Style("one-hot", MOST_ONE_HOT)


class Refit:
    """A `Learner`. A bare estimator is fed numbers, and a pipeline the table's own columns."""

    trained: Fitted | None = None
    inputs: list[str] | None = None

    def __init__(
        self, template: Any, dataset: Dataset, features: Sequence[str] | None, blame: Blame
    ) -> None:
        self.template, self.dataset, self.blame = template, dataset, blame
        self.title = estimators.name(template)
        self.name = f"refit of {self.title}"
        parts = list(estimators.parts(template))
        # The columns that the user gives this estimator, in the user's order.
        index = {column.name: i for i, column in enumerate(dataset.columns)}
        named = parameters.named_columns(parts)
        usual = dict.fromkeys([*(features or dataset.header), *named])
        self.usual = [index[name] for name in usual if name in index]
        if absent := [name for name in named if name not in index]:
            raise blame.error(
                f"{self.title} names {listed(absent)}, which the table's candidate columns lack. "
                "Change the model, or list the column under `features`."
            )
        self.notes = parameters.detach(template)
        self.style = self._style()
        self.selects = any(map(parameters.selects_columns, parts))
        self.framed = self.selects or any(map(estimators.is_pipeline, parts))
        self.categorical = False
        if self.framed and not self._numeric():
            self._try_feeds(any(hasattr(part, "transformers") for part in parts))
        self.notes += self._notes(parts)

    def fit(self, columns: Sequence[int], rows: Array, favour: Sequence[int] = ()) -> Fitted:
        train, target = self.dataset.train, self.dataset.target
        y, weight = train.y[rows], None if train.weight is None else train.weight[rows]
        if not len(columns) or (y == y[:1]).all():
            return Constant(average(target, y, weight))
        usual = set(self.usual)
        chosen = sorted(set(map(int, columns)), key=lambda column: (column not in usual, column))
        with contained(), self.blame.catching(f"{self.title} could not be fitted"):
            return self._fit(chosen, train.x.T[chosen][:, rows].T, y, weight)

    def _fit(self, chosen: list[int], x: Array, y: Array, weight: Array | None) -> Model:
        model, target = estimators.fresh(self.template), self.dataset.target
        options: dict[str, Any] = {}
        feed: Feed
        if self.framed:
            feed = self._frame(chosen, x)
        else:
            feed = Matrix.learn(x, [self.dataset.columns[c] for c in chosen], self.style)
            if len(chosen) < len(self.usual):
                parameters.narrow(model, len(feed.owners))
            if self.style.categories == "native":
                options = parameters.declare_categories(model, feed)
            names = [[self.dataset.columns[c].name for c in each] for each in (self.usual, chosen)]
            parameters.move_constraints(model, feed, *names)
        codes: list[int] = []
        if target.task != "regression":  # XGBoost needs classes numbered with no holes
            codes = [code for code in labels.conventional(target) if (y == code).any()]
            y = (y[:, None] == codes).argmax(axis=1)
            parameters.renumber_classes(model, target, codes)
        if weight is not None and (key := _weight_key(model)):
            options[key] = weight
        model.fit(feed(x), y, **options)
        return Model(model, feed, chosen, codes, target, self.blame, x, y)

    def _frame(self, chosen: list[int], x: Array) -> Frame:
        columns, train = self.dataset.columns, self.dataset.train
        shown = self.usual if self.selects else sorted(self.usual)
        place = {column: i for i, column in enumerate(shown)}
        places = [place[column] for column in chosen if column in place]
        held = np.array([middle(train.x[:TRIAL_ROWS, column]) for column in shown])
        others = [columns[column] for column in chosen[len(places) :]]
        extra = Matrix.learn(x[:, len(places) :], others, PLAIN) if others else None
        typed = [columns[column] for column in shown]
        return Frame(typed, held, places, extra, categorical=self.categorical)

    def _try_feeds(self, picks: bool) -> None:
        """Find out on a few rows whether the pipeline deals with text, dates and gaps itself."""
        train = self.dataset.train
        spread = np.linspace(0, len(train) - 1, min(len(train), TRIAL_ROWS)).astype(int)
        gaps = [np.isnan(train.x[:, column]).argmax() for column in self.usual]
        rows = np.union1d(np.argsort(train.y, kind="stable")[spread], gaps)
        attempts = [(True, False), (True, True), (False, False)]
        # Numbers by position would reach the wrong steps of a pipeline that picks its columns.
        for attempt in attempts[: 2 if picks else 3]:
            self.framed, self.categorical = attempt
            try:
                self.fit(self.usual, rows)
            except InputError:
                continue
            return
        self.framed, self.categorical = attempts[0]  # a real fit will report the cause

    def _numeric(self) -> bool:
        return not (self._having_gaps() or self._of_kind("category") or self._of_kind("date"))

    def _of_kind(self, kind: str) -> list[str]:
        columns = (self.dataset.columns[column] for column in self.usual)
        return [column.name for column in columns if column.kind == kind]

    def _having_gaps(self) -> list[str]:
        gaps = np.isnan(self.dataset.train.x).sum(axis=0)
        return [self.dataset.columns[column].name for column in self.usual if gaps[column]]

    def _style(self) -> Style:
        model = self.template
        if parameters.takes_categories(model):
            most = getattr(model, "max_bins", None) or Style.most_levels
            return Style("native", most, gaps=True)
        if estimators.is_tree(model):
            return Style("codes", gaps=estimators.takes_gaps(model))
        counts = type(estimators.final(model)).__module__ == "sklearn.naive_bayes"
        return replace(PLAIN, scale=not (self._numeric() or counts))

    def _notes(self, parts: list[Any]) -> list[str]:
        done, notes = [], []
        if not self.framed:
            if self.style.categories != "native" and (names := self._of_kind("category")):
                how = "one-hot columns" if self.style.categories == "one-hot" else "numeric codes"
                done.append(f"turned {listed(names)} into {how}")
            if names := self._of_kind("date"):
                done.append(f"counted {listed(names)} in days")
            if not self.style.gaps and (names := self._having_gaps()):
                done.append(f"flagged the gaps in {listed(names)} and filled them with the median")
            if self.style.scale:
                done.append("standardised every column")
        if done:
            notes.append(f"For {self.title}, each fold {'; '.join(done)}.")
        if any(getattr(part, "remainder", None) == "drop" for part in parts):
            notes.append(f"{self.title} ignores the columns that it does not select.")
        if self.dataset.train.weight is not None and not _weight_key(self.template):
            notes.append(f"{self.title} takes no row weights, so it was fitted without them.")
        if self.dataset.target.task != "regression" and not hasattr(self.template, "predict_proba"):
            notes.append(f"{self.title} gives no probabilities; a logistic curve supplies them.")
        return notes


def _weight_key(model: Any) -> str | None:
    """The argument of `fit` that carries row weights to the last step."""
    if estimators.is_pipeline(model):
        step, last = model.steps[-1]
        return (key := _weight_key(last)) and f"{step}__{key}"
    return "sample_weight" if "sample_weight" in signature(model.fit).parameters else None
