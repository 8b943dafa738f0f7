"""What the invented cases are made of: a table of honest columns, targets, and the Case."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

ANY = "*"
DRIVERS = ["income", "usage", "tenure", "autopay", "region"]
BY_TIME = {"time": "when", "split": {"method": "time", "test_size": 0.2}}
BY_GROUP = {"group": "who", "split": {"method": "group", "test_size": 0.2}}
BY_COLUMN = {"split": {"method": "column", "column": "fold"}}
ROLES = ["target", "when", "who", "fold"]


@dataclass
class Case:
    """A frame, its config keys, and the columns that each rule must name and may name.

    An empty set in `must` means that the rule has to fire, whatever it names.
    """

    frame: pd.DataFrame
    keys: dict[str, Any]
    must: dict[str, set[str]] = field(default_factory=dict)
    may: dict[str, set[str]] = field(default_factory=dict)

    def needs(self, rule: str, *columns: str) -> Case:
        self.must.setdefault(rule, set()).update(columns)
        return self

    def allows(self, rule: str, *columns: str) -> Case:
        self.may.setdefault(rule, set()).update(columns)
        return self

    def allows_twins(self, *columns: str) -> Case:
        return self.allows("redundant-pair", *columns).allows("split-credit", *columns)


Family = Callable[[Generator], Case]
FAMILIES: dict[str, Family] = {}


def family(make: Family) -> Family:
    FAMILIES[make.__name__] = make
    return make


def build(name: str, seed: int) -> tuple[Case, dict[str, str]]:
    """A family's case with shuffled, meaningless names, and the alias of each column."""
    rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
    made = FAMILIES[name](rng)
    shuffled = made.frame.sample(frac=1, axis=1, random_state=rng)
    alias = {old: f"v{i}" for i, old in enumerate(shuffled) if old not in ROLES}
    made.frame = shuffled.rename(columns=alias)
    if "features" in made.keys:
        made.keys["features"] = sorted(alias[old] for old in made.keys["features"])
    for columns in (*made.must.values(), *made.may.values()):
        renamed = {alias.get(old, old) for old in columns}
        columns.clear()
        columns.update(renamed)
    return made, alias


def customers(rng: Generator, rows: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Five honest drivers beside idle columns, and each row's risk (mean 0, deviation 1.4)."""
    n = rows or int(rng.integers(2500, 8001))
    region = rng.integers(4, size=n)
    frame = pd.DataFrame(
        {
            "income": rng.gamma(4, 12_000, n).round(-1),
            "usage": rng.beta(2, 3, n).round(4),
            "tenure": rng.integers(1, 121, n),
            "autopay": rng.random(n) < rng.uniform(0.35, 0.6),
            "region": words(region, "area"),
        }
    )
    effects = [np.sqrt(frame["income"]), frame["usage"], -frame["tenure"], frame["autopay"], region]
    risk = sum(rng.uniform(0.5, 0.75) * standard(effect) for effect in effects)
    for i in range(int(rng.integers(1, 4))):
        frame[f"idle_amount{i}"] = rng.exponential(80, n).round(2)
        frame[f"idle_count{i}"] = rng.negative_binomial(2, 0.4, n)
        frame[f"idle_word{i}"] = words(rng.integers(3 + 4 * i, size=n), "kind")
        frame[f"idle_gappy{i}"] = np.where(some(rng, n, 0.1, 0.5), np.nan, rng.normal(size=n))
    return frame, np.asarray(risk)


def standard(values: Any) -> np.ndarray:
    numbers = np.asarray(values, dtype=float)
    return (numbers - numbers.mean()) / numbers.std()


def words(codes: np.ndarray, stem: str) -> np.ndarray:
    return np.array([f"{stem}-{code}" for code in codes], dtype=object)


def some(rng: Generator, n: int, low: float, high: float) -> np.ndarray:
    """A random mask that covers a share of the rows between `low` and `high`."""
    return rng.random(n) < rng.uniform(low, high)


def dates(days: Any) -> np.ndarray:
    return (pd.Timestamp("2022-03-01") + pd.to_timedelta(np.asarray(days), unit="D")).to_numpy()


def calendar(n: int) -> np.ndarray:
    return dates(np.linspace(0, 900, n).astype(int))


def parts(rng: Generator, n: int) -> np.ndarray:
    return np.where(rng.random(n) < 0.25, "test", "train")


def event(rng: Generator, risk: Any, rate: float = 0.0) -> np.ndarray:
    """A 0/1 target with logistic noise; `rate` is its share of ones."""
    latent = np.asarray(risk) + rng.logistic(size=len(risk))
    return (latent > np.quantile(latent, 1 - (rate or rng.uniform(0.2, 0.45)))).astype(int)


def amount(rng: Generator, risk: Any) -> np.ndarray:
    return np.asarray(risk) + rng.normal(0, rng.uniform(0.8, 1.2), len(risk))


def either(rng: Generator, risk: Any) -> np.ndarray:
    return event(rng, risk) if rng.random() < 0.5 else amount(rng, risk)


def choice(rng: Generator, risk: np.ndarray, classes: int, extra: Any = 0) -> np.ndarray:
    """Class codes from a multinomial logit; `extra` adds to each row's utilities."""
    utility = np.outer(risk, np.linspace(-1, 1, classes)) + extra
    return (utility + rng.gumbel(size=utility.shape)).argmax(axis=1)


def mislabel(rng: Generator, y: np.ndarray) -> np.ndarray:
    """Move 1 to 2% of class codes to another class."""
    classes = y.max() + 1
    other = (y + rng.integers(1, classes, len(y))) % classes
    return np.where(some(rng, len(y), 0.01, 0.02), other, y)


def case(frame: pd.DataFrame, y: Any, **keys: Any) -> Case:
    split = {"method": "random", "test_size": 0.25, "seed": 1}
    defaults = {"data": "invented.parquet", "target": "target", "split": split}
    return Case(frame.assign(target=y), defaults | keys)
