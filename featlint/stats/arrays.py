"""Correlation, scaling and sampling, for arrays in which NaN is a missing value."""

from hashlib import sha256

import numpy as np

from featlint.stats import Array

FEW = 10  # a bin, level or region with fewer rows is not judged, and never shown


def correlation(a: Array, b: Array, weight: Array | None = None) -> float:
    """Pearson's r on the rows that have both values; NaN if either is constant there."""
    both = ~(np.isnan(a) | np.isnan(b))
    a, b = a[both], b[both]
    if len(a) < 3 or a.min() == a.max() or b.min() == b.max():
        return np.nan
    a, b = a / np.abs(a).max(), b / np.abs(b).max()  # squares of huge values would overflow
    if weight is None or not (weight := weight[both]).all():
        a, b = a - a.mean(), b - b.mean()
    else:
        a, b = ((each - np.average(each, weights=weight)) * np.sqrt(weight) for each in (a, b))
    size = np.linalg.norm(a) * np.linalg.norm(b)
    return float(np.clip(a @ b / size, -1, 1)) if size else np.nan


def standardised(x: Array) -> Array:
    """Columns with mean 0 and variance 1. Missing values and constant columns become 0."""
    present = ~np.isnan(x)
    count = np.maximum(present.sum(axis=0), 1).astype(x.dtype)
    z = np.where(present, x, 0)
    if z.dtype == np.float64 and len(z):
        z /= np.maximum(np.maximum(z.max(axis=0), -z.min(axis=0)), 1e-300)
    z -= z.sum(axis=0) / count
    z *= present
    spread = np.sqrt(np.einsum("i...,i...->...", z, z) / count)
    z /= np.where(spread > 0, spread, 1)
    return z


def means_by(codes: Array, values: Array) -> Array:
    """The mean for each code; 0 for one that does not occur."""
    return np.bincount(codes, values) / np.maximum(np.bincount(codes), 1)


def numbered(values: Array) -> Array:
    """Each value's place among the sorted distinct ones."""
    return np.unique(values, return_inverse=True)[1]


def subsample(count: int, most: int) -> Array:
    """The positions of all rows, or of a seeded sample, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def digest(*parts: object) -> bytes:
    """Stands for these arrays and plain values in a cache key."""
    total = sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            total.update(f"{part.dtype}{part.shape}".encode())
            total.update(np.ascontiguousarray(part.T).data)  # a matrix is stored by column
        else:
            total.update(ascii(part).encode())
        total.update(b"|")
    return total.digest()
