"""What the measurements need from a model. Columns are positions in `Dataset.columns`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from featlint.data.dataset import Array, Rows


class Fitted(Protocol):
    """Predictions have one value a row (the positive class's probability, or the target), or
    for a multiclass target one probability for each class of the whole table."""

    def predict(self, rows: Rows) -> Array: ...

    def shuffled(
        self, rows: Rows, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        """For each of these disjoint groups of columns, the predictions when row i takes those
        columns from row `donors[i]`. None means that the model does not use the group."""

    def explain(self, rows: Rows) -> Array | None:
        """SHAP values by row, dataset column and output; None if they cannot be trusted.

        A costly model explains only the first rows, so the array may be shorter than `rows`.
        Values are in log-odds for boosted and linear classifiers, and else in predicted units.
        """


class Learner(Protocol):
    """Makes models on one core from the dataset's training rows. Learners and models pickle."""

    name: str  # such as "reference model" or "refit of RandomForestRegressor"
    notes: list[str]  # what was done to make the data fit the model
    # A model that the user had already fitted, and the columns it was fitted on. It may have seen
    # any training row, so it is scored on test rows only.
    trained: Fitted | None
    inputs: list[str] | None

    def fit(self, columns: Sequence[int], rows: Array, favour: Sequence[int] = ()) -> Fitted:
        """Fit on these training rows. With no columns, the model predicts a constant.

        `favour` is a hint that these columns interact. Only the reference model takes it.
        """
