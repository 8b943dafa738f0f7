"""Rows that are copies of each other, and so are not separate evidence."""

from collections.abc import Sequence

import numpy as np

from featlint.data.dataset import Array
from featlint.evidence.groundwork.bins import Binned


def repeats(columns: Sequence[Binned], x: Array) -> Array | None:
    """A number for each distinct row of `x`; None if equal rows are just the same kind of case."""
    varied = sorted(range(len(columns)), key=lambda j: -columns[j].distinct)[:16]
    if sum(columns[j].distinct > 100 for j in varied) < 2 and len(varied) <= 10:
        return None
    salts = np.random.default_rng(0).integers(2**62, size=len(varied))
    codes = (columns[j].scale.codes(x[:, j]).astype(np.int64) for j in varied)
    hashes = sum(each * salt for each, salt in zip(codes, salts, strict=True))
    numbers = np.unique(hashes, return_inverse=True)[1]
    return numbers if 0.1 * len(x) < numbers.max() < 0.99 * len(x) else None
