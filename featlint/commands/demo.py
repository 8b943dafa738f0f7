"""The reference experiment, in which a cut on correlation deletes most of the signal."""

import io
from pathlib import Path

import numpy as np

from featlint.config.load import DEFAULT
from featlint.core import files
from featlint.core.errors import InputError

ROWS = 5000
REPORTS = ("report.html", "report.pdf")
CONFIG = """\
# y = linear + 1.5 * u_shape^2 + 2 * sign(xor_a * xor_b) + an error term.
# `linear_copy` is a twin of `linear`, and `noise` has no effect.
data: data.csv
target: y
split: {method: random, test_size: 0.2, seed: 0}
available: [{features: ["*"], reason: all are drawn before y is, by: featlint demo}]

# The mistake: keep what correlates with the target. `featlint select --write` mends the list.
features: [linear, linear_copy]
selection: {method: correlation, threshold: 0.1, fitted_on: train}

model:
  class: sklearn.ensemble.RandomForestRegressor
  params: {n_estimators: 50, min_samples_leaf: 5, random_state: 0}
"""


def experiment() -> bytes:
    random = np.random.default_rng(42)
    linear, u_shape, xor_a, xor_b, noise = random.normal(size=(5, ROWS))
    twin = linear + random.normal(scale=0.05, size=ROWS)
    effect = linear + 1.5 * u_shape**2 + 2 * np.sign(xor_a * xor_b)
    y = effect + random.normal(scale=0.5, size=ROWS)
    table = np.column_stack([linear, u_shape, xor_a, xor_b, noise, twin, y])
    text = io.BytesIO()
    header = "linear,u_shape,xor_a,xor_b,noise,linear_copy,y"
    np.savetxt(text, table, fmt="%.6f", delimiter=",", header=header, comments="")
    return text.getvalue()


def prepare(folder: Path) -> Path:
    """Write the data and the config, and return the config's path.

    In the folder of an earlier demo, the config stays as it is, with any edits.
    """
    data, config, table = folder / "data.csv", folder / DEFAULT, experiment()
    if not (data.is_file() and data.stat().st_size == len(table) and data.read_bytes() == table):
        for path in (data, config, *(folder / name for name in REPORTS)):
            if path.exists():
                raise InputError(f"{path} already exists. Give the demo another folder.")
        files.write(data, table)
    if not config.exists():
        files.write(config, CONFIG.encode())
    return config
