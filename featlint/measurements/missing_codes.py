"""Numbers that seem to be codes for a missing value, such as -200, -999 or 9999."""

import numpy as np

from featlint.measurements.bins import Binned, binned
from featlint.stats import Array
from featlint.stats.arrays import FEW

MOST_CODES = 3  # at each end, as in 97, 98 and 99
APART = 3  # standard deviations between a code and the nearest real value
ALONE = 30  # the same, for a value in one row only; a long tail has those too
NINES = {10**digits - 1 for digits in range(2, 10)}
LEAST_ROWS = 3 * FEW  # that are left to compare


def without_codes(column: Binned) -> Binned | None:
    """The column with its codes as missing values; None if it seems to have none."""
    cuts, counts = column.scale.cuts, column.counts[1:-1:2]
    if cuts is None or column.distinct <= 3:
        return None
    # Each cut stands for its own rows and those just below it, which is exact enough.
    weights = counts + column.counts[:-2:2]
    low = _codes_at_start(cuts, counts, weights)
    high = len(cuts) - _codes_at_start(cuts[::-1], counts[::-1], weights[::-1])
    if high - low == len(cuts) or weights[low:high].sum() < LEAST_ROWS:
        return None
    coded = np.isin(column.values, np.delete(cuts, slice(low, high)))
    return binned(column.column, np.where(coded, np.nan, column.values))


def _codes_at_start(values: Array, counts: Array, weights: Array) -> int:
    """How many lie far from the rest, are all nines, or are an amount's only negative values."""
    for size in range(min(MOST_CODES, len(values) - 3), 0, -1):
        codes, rest, repeated = values[:size], values[size:], counts[:size].min() > 1
        negative = codes[-1] < 0 <= rest[0] and not any(codes % 1)
        # A scale from -2 to 2 has no codes.
        if repeated and (abs(codes[-1]) in NINES or (negative and (rest[0] or len(rest) > FEW))):
            return size
        rest = rest[: len(rest) - min(MOST_CODES, len(rest) // 4)]  # the far end may have its own
        width, shares = rest[-1] - rest[0], weights[size : size + len(rest)]
        places, shares = (rest - rest[0]) / width, shares / shares.sum()
        spread = np.sqrt(np.square(places - places @ shares) @ shares)
        if (rest[0] - codes[-1]) / width > (APART if repeated else ALONE) * spread:
            return size
    return 0
