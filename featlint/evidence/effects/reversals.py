"""An effect whose direction differs between periods or groups.

Such effects cancel, so a model may never learn the feature, and shuffling it shows nothing.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from featlint.data.dataset import Array
from featlint.evidence.groundwork.fits import Fits
from featlint.evidence.groundwork.stats import standardised
from featlint.evidence.groundwork.study import Study

CHUNKS = 20  # neighbouring rows are alike, so errors come from runs of them
SURE, SIZE = 4.0, 0.1  # the t-value and the correlation that each direction must reach


def find(
    study: Study, fits: Fits, columns: Sequence[int], codes: Array, count: int
) -> Iterator[tuple[int, Array, Array]]:
    """Each such column, with its rank correlation with the target by segment, and the errors."""
    scored = fits.folds.scored
    numbers = [j for j in columns if study.columns[j].ordered]
    k = int(study.signal.var(axis=0).argmax())  # of many classes, the one with most to explain
    y = study.outcome.ranks[scored] if study.outcome.ordered else study.signal[scored, k]
    residual = study.signal[scored, k] - fits(columns).predicted.reshape(len(y), -1)[:, k]
    parts = [np.flatnonzero(codes == code) for code in range(count)]
    if not numbers or count < 2 or min(map(len, parts)) < 2 * CHUNKS:
        return
    known = [study.columns[j] for j in numbers]
    seen = []
    for rows in parts:
        x = standardised(np.column_stack([c.positions[c.codes[scored[rows]]] for c in known]))
        seen.append([_correlations(x, each[rows]) for each in (y, residual)])
    (r, error), (left, left_error) = np.transpose(seen, (1, 2, 3, 0))
    # What the model leaves unexplained must agree, or another feature accounts for the change.
    clear = (np.abs(r) > np.maximum(SURE * error, SIZE)) & (r * left > 0)
    clear &= np.abs(left) > np.maximum(2 * left_error, SIZE / 2)
    for i in np.flatnonzero((clear & (r > 0)).any(axis=1) & (clear & (r < 0)).any(axis=1)):
        yield numbers[i], r[i], error[i]


def _correlations(x: Array, y: Array) -> tuple[Array, Array]:
    products = x * standardised(y)[:, None]
    means = np.array([each.mean(axis=0) for each in np.array_split(products, CHUNKS)])
    return products.mean(axis=0), np.maximum(
        means.std(axis=0, ddof=1) / CHUNKS**0.5, len(y) ** -0.5
    )
