"""The groundwork that every measurement shares. It knows nothing of which features are in use."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from featlint.config.schema import Split
from featlint.core.runner import Runner
from featlint.data.dataset import Array, Column, Dataset, Target
from featlint.evidence.groundwork import association, census, interactions, relevance
from featlint.evidence.groundwork.association import Association
from featlint.evidence.groundwork.bins import Binned, binned
from featlint.evidence.groundwork.census import Census
from featlint.evidence.groundwork.fits import Fits
from featlint.evidence.groundwork.folds import Folds, cut
from featlint.evidence.groundwork.interactions import Interaction
from featlint.evidence.groundwork.metrics import Metric, metric
from featlint.evidence.groundwork.relevance import Relevance
from featlint.evidence.groundwork.stats import standardised
from featlint.models.reference import Reference


class Study:
    """Columns are positions in `dataset.columns`."""

    def __init__(self, dataset: Dataset, split: Split, runner: Runner, scorer: Metric) -> None:
        self.dataset, self.split, self.runner, self.metric = dataset, split, runner, scorer
        self.rows, self.target = dataset.train, dataset.target
        self.names = [column.name for column in dataset.columns]
        self._places = {name: j for j, name in enumerate(self.names)}

    def places(self, names: Iterable[str]) -> list[int]:
        return sorted(self._places[name] for name in names)

    def named(self, columns: Iterable[int]) -> list[str]:
        return [self.names[j] for j in columns]

    @cached_property
    def columns(self) -> list[Binned]:
        columns, x = self.dataset.columns, self.rows.x
        return self.runner.each(lambda j: binned(columns[j], x[:, j]), range(len(columns)))

    @cached_property
    def varying(self) -> list[int]:
        return [j for j, column in enumerate(self.columns) if column.varies]

    @cached_property
    def outcome(self) -> Binned:
        kind = "number" if self.target.task == "regression" else "category"
        column = Column(self.target.name, kind, self.target.classes)  # type: ignore[arg-type]
        return binned(column, self.rows.y.astype(float))

    @cached_property
    def signal(self) -> Array:
        """The target as columns of numbers: itself, or an indicator for each class."""
        if self.target.task == "multiclass":
            return np.eye(len(self.target.classes))[self.rows.y]
        return self.rows.y.astype(float)[:, None]

    @cached_property
    def by_target(self) -> Array:
        """The rows in the target's order. Ties are shuffled, so that file order cannot help."""
        rows = np.random.default_rng(0).permutation(len(self.rows))
        return rows[np.argsort(self.rows.y[rows], kind="stable")]

    @cached_property
    def folds(self) -> Folds:
        return cut(self.dataset, self.split)

    @cached_property
    def census(self) -> Census:
        return census.take(self.dataset, self.columns, self.runner)

    @cached_property
    def relevance(self) -> list[Relevance]:
        weight = self.rows.weight if self.dataset.summary.sampling else None
        return relevance.measure(self.columns, self.outcome, self.signal, self.runner, weight)

    @cached_property
    def association(self) -> Association:
        return association.measure(self.columns, self.runner)

    @cached_property
    def interactions(self) -> list[Interaction]:
        """Pairs that predict the target together beyond what they do apart."""
        signal = self.outcome.ranks[:, None] if self.outcome.ordered else self.signal
        everything = np.arange(len(self.rows))
        return interactions.screen(self.columns, self.varying, everything, signal, self.runner)

    @cached_property
    def learner(self) -> Reference:
        return Reference(self.dataset, self.runner.store)

    @cached_property
    def reference(self) -> Fits:
        return self.reference_on(self.folds)

    def reference_on(self, folds: Folds) -> Fits:
        # Boosting rarely splits on a column with no effect of its own, so point it at those pairs.
        pairs = (each.columns for each in self.interactions)
        hidden = [pair for pair in pairs if max(self.relevance[j].p for j in pair) > 1e-4]
        fitter = partial(self.learner.fit, favour=sorted({j for pair in hidden for j in pair}))
        return Fits(self.learner.name, fitter, folds, self.metric, self.runner)

    def residuals(self, columns: Iterable[int]) -> Array:
        """What the reference model on these columns leaves unexplained, on held-out rows."""
        predicted = self.reference(columns).predicted
        return self.signal[self.folds.scored] - predicted.reshape(len(predicted), -1)

    def shown(self, column: Binned) -> tuple[Array, str]:
        """The target as one number a row, and its axis label, for a chart along this column."""
        name, classes = self.target.name, self.target.classes
        if not classes:
            return self.rows.y, f"Mean {name}"
        label = 1
        if len(classes) > 2:
            places = column.coarse(8)
            fits = [relevance.variance_explained(places, y) for y in standardised(self.signal).T]
            label = int(np.argmax(fits))
        return (self.rows.y == label).astype(float), f"Share with {name} = {classes[label]}"

    def classifying(self, y: Array, classes: tuple[str, str]) -> "Study":
        """The same columns and rows, with another, binary target."""
        target = Target(self.target.name, "binary", classes)
        dataset = replace(self.dataset, target=target, train=replace(self.rows, y=y))
        other = Study(dataset, self.split, self.runner, metric(None, "binary", y))
        other.columns = self.columns
        return other
