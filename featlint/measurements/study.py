"""What every detector shares. But for `listed`, it knows nothing of the features in use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featlint.config.schema import Split
from featlint.core.facts import MEASURES, Measure, Pair
from featlint.core.runner import Runner
from featlint.data.dataset import Column, Dataset, Rows
from featlint.data.task import Binary
from featlint.measurements import association
from featlint.measurements.association import Association, associations
from featlint.measurements.bins import Binned, binned
from featlint.measurements.counts import Counts, count_all_rows
from featlint.measurements.fits import Fits
from featlint.measurements.folds import Folds, cut, dependence_of, follows_time
from featlint.measurements.interactions import Interaction, screen_pairs
from featlint.measurements.metric import Metric
from featlint.measurements.one_hot import OneHot, one_hot_sets
from featlint.measurements.relevance import Relevance, relevance_of, strength
from featlint.models.reference import Reference
from featlint.stats import Array
from featlint.stats.arrays import standardised
from featlint.stats.dependence import Dependence
from featlint.stats.levels import PER_TABLE

SAME_COLUMN = 0.999  # an association


@dataclass
class Study:
    """Columns are indices into `dataset.columns`."""

    dataset: Dataset
    split: Split
    runner: Runner
    metric: Metric
    # A study that is derived from another may be given what that one has found.
    binned: Sequence[Binned] = ()  # the first columns
    favour: Sequence[int] | None = None
    listed: Sequence[str] | None = None  # the columns by which rows are compared; by default all
    given: Dependence | None = None  # which rows are alike, if that was found and not declared
    pinned: Sequence[str] = ()  # the config's `keep`

    def __post_init__(self) -> None:
        self.rows, self.task = self.dataset.train, self.dataset.task
        self.names = [column.name for column in self.dataset.columns]
        self.index = {name: j for j, name in enumerate(self.names)}

    def on(self, rows: Rows) -> "Study":
        """The same columns, on these training rows alone."""
        dataset = self.dataset.of(rows)
        return Study(dataset, self.split, self.runner, self.metric, pinned=self.pinned)

    def classifying(self, y: Array, classes: tuple[str, str]) -> "Study":
        """The same columns and rows, with another, binary target."""
        task = Binary(self.task.target, classes)
        dataset = replace(self.dataset, task=task, train=replace(self.rows, y=y))
        return Study(
            dataset, self.split, self.runner, Metric.of(None, task), self.columns, given=self.given
        )

    def respecting(self, dependence: Dependence) -> "Study":
        """The same folds and fits, with intervals and tests that allow for this."""
        other = replace(self, binned=self.columns, given=dependence)
        vars(other).update(learner=self.learner, reference=self.reference.on(other.folds))
        return other

    def of_columns(self, columns: Sequence[Binned]) -> "Study":
        """The same training rows, with other columns."""
        x = np.array([each.values for each in columns]).T
        other = self.on(replace(self.rows, x=x, stored=None))
        dataset = replace(other.dataset, columns=[each.column for each in columns])
        return Study(dataset, self.split, self.runner, self.metric, columns, given=self.given)

    @cached_property
    def on_ranks(self) -> "Study":
        """The same, with a numeric target replaced by its ranks."""
        if self.task.classes:
            return self
        dataset = replace(self.dataset, train=replace(self.rows, y=self.outcome.ranks))
        return Study(
            dataset,
            self.split,
            self.runner,
            Metric.of(None, self.task),
            self.columns,
            [],
            given=self.given,
        )

    def other(self, name: str) -> Binned:
        """A column that is not measured, such as an excluded one."""
        return binned(*self.dataset.other(name, self.rows))

    @property
    def sides(self) -> tuple[Rows, Rows]:
        return self.rows, self.dataset.test

    def indices(self, names: Iterable[str]) -> list[int]:
        return sorted(self.index[name] for name in names)

    def varied(self, names: Iterable[str]) -> list[int]:
        """The indices of those that vary. Constants change no model, and would cost a refit."""
        return [j for j in self.indices(set(names)) if self.columns[j].varies]

    def named(self, columns: Iterable[int]) -> list[str]:
        return [self.names[j] for j in columns]

    @cached_property
    def columns(self) -> list[Binned]:
        columns, x = self.dataset.columns, self.rows.x
        fresh = range(len(self.binned), len(columns))
        return [*self.binned, *self.runner.each(lambda j: binned(columns[j], x[:, j]), fresh)]

    @cached_property
    def varying(self) -> list[int]:
        return self.varied(self.names)

    @cached_property
    def outcome(self) -> Binned:
        column = Column(
            self.task.target, "category" if self.task.classes else "number", self.task.classes
        )
        return binned(column, self.rows.y.astype(float))

    @cached_property
    def indicators(self) -> Array:
        return self.task.indicators(self.rows.y)

    @cached_property
    def by_target(self) -> Array:
        """The rows in the target's order. Ties are shuffled, so that file order cannot help."""
        return np.lexsort((np.random.default_rng(0).permutation(len(self.rows)), self.rows.y))

    @cached_property
    def dependence(self) -> Dependence:
        return self.given or dependence_of(
            self.rows, self.columns, follows_time(self.dataset, self.split)
        )

    @cached_property
    def folds(self) -> Folds:
        return cut(self.dataset, self.split, self.dependence)

    @cached_property
    def counts(self) -> Counts:
        listed = set(self.listed or self.names)
        # A column in two units would make rows look more varied than they are.
        for pair in self.association.pairs(SAME_COLUMN):
            if listed.issuperset(pair.features):
                listed.remove(
                    min(pair.features, key=lambda n: self.columns[self.index[n]].distinct)
                )
        return count_all_rows(self.dataset, self.columns, listed, self.runner)

    @cached_property
    def relevance(self) -> list[Relevance]:
        return self.relevance_of(self.columns)

    def relevance_of(self, columns: Sequence[Binned]) -> list[Relevance]:
        weight = self.rows.weight if self.dataset.summary.sampling else None
        return relevance_of(
            columns, self.outcome, self.indicators, self.dependence, weight, self.runner
        )

    def strength(self, column: int) -> float:
        return round(strength(self.columns[column], standardised(self.indicators)), 6)

    @cached_property
    def association(self) -> Association:
        """It reads no target, so it takes both sides of a random split: no seed decides."""
        columns, test = self.columns, self.dataset.test
        if self.split.method == "random" and len(test) > 0 and len(self.rows) < association.ROWS:
            order = np.argsort(np.concatenate([side.position for side in self.sides]))
            both = np.concatenate([self.rows.x.T, test.x.T], axis=1).take(order, axis=1)
            columns = self.runner.each(
                lambda j: binned(columns[j].column, both[j]), range(len(both))
            )
        return associations(columns, self.runner)

    @cached_property
    def one_hot(self) -> list[OneHot]:
        flags = {c.name: c for c in self.columns if c.ordered and c.distinct == 2}
        return one_hot_sets({n: flags[n].values for n in self.dataset.header if n in flags})

    @cached_property
    def category_of(self) -> dict[str, OneHot]:
        return {name: each for each in self.one_hot for name in each.columns}

    def pairs(self, threshold: float, measures: Sequence[Measure] = MEASURES) -> list[Pair]:
        """The associated pairs, but for two levels of one category."""
        pairs, of = self.association.pairs(threshold, measures), self.category_of
        return [p for p in pairs if of.get(p.features[0], 0) is not of.get(p.features[1], 1)]

    @cached_property
    def interactions(self) -> list[Interaction]:
        """Pairs that predict the target together beyond what they do apart."""
        y = self.outcome.ranks[:, None] if self.outcome.ordered else self.indicators
        return self.pairs_predicting(y, np.arange(len(y)), self.varying)

    def pairs_predicting(self, y: Array, rows: Array, among: Sequence[int]) -> list[Interaction]:
        return screen_pairs(self.columns, among, rows, y, self.dependence, self.runner)

    @cached_property
    def learner(self) -> Reference:
        favour = self.favour
        if favour is None:
            # Boosting rarely splits on a column with no effect of its own, so point it at those.
            pairs = (each.columns for each in self.interactions)
            hidden = (p for p in pairs if max(self.relevance[j].p for j in p) > PER_TABLE)
            favour = sorted({j for pair in hidden for j in pair})
        return Reference(self.dataset, favour)

    @cached_property
    def reference(self) -> Fits:
        return self.reference_on(self.folds)

    def reference_on(self, folds: Folds) -> Fits:
        return Fits.of(self.learner, folds, self.metric, self.runner)
