"""Correlation cuts, twins, instability and holdouts, faulty and clean."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from tables import (
    BY_COLUMN,
    BY_GROUP,
    BY_TIME,
    DRIVERS,
    Case,
    amount,
    calendar,
    case,
    choice,
    customers,
    either,
    event,
    family,
    parts,
    some,
    standard,
    words,
)

FILTER = {"method": "correlation", "threshold": 0.1, "fitted_on": "train"}


def filtered(frame: pd.DataFrame, y: Any, **lost: Any) -> Case:
    made = case(frame.assign(**lost), y, features=DRIVERS, selection=FILTER)
    return made.needs("correlation-cut", *lost)


@family
def cut_cycle_beside_a_leak(rng: Generator) -> Case:
    """The filter drops the hour of day, and by luck a leak, which must not be offered back."""
    frame, risk = customers(rng)
    hour = rng.integers(24, size=len(frame))
    y = event(rng, risk + rng.uniform(1.2, 1.8) * np.cos((hour - 11.5) * np.pi / 6))
    frame["adjustment"] = y * some(rng, len(y), 0.5, 0.8) * rng.normal(0, 50, len(y)).round(2)
    return filtered(frame, y, hour=hour).allows("likely-leak", "adjustment")


@family
def cut_category_and_gaps(rng: Generator) -> Case:
    """`corr` sees nothing in a job's arbitrary code, nor in a salary that matters when blank."""
    frame, risk = customers(rng)
    job, blank = rng.integers(8, size=len(frame)), some(rng, len(frame), 0.2, 0.4)
    effect = rng.uniform(0.7, 1.1) * np.array([1, -1, -1, 1, -1, 1, 1, -1])[job]
    salary = np.where(blank, np.nan, rng.normal(40, 8, len(frame)))
    return filtered(
        frame, either(rng, risk + effect + 1.6 * blank), job=words(job, "job"), salary=salary
    )


@family
def cut_category_times_number(rng: Generator) -> Case:
    """A dose helps on two variants and harms on the other two, so both columns are dropped."""
    frame, risk = customers(rng)
    variant, dose = rng.integers(4, size=len(frame)), rng.uniform(0, 100, len(frame))
    effect = rng.uniform(1, 1.5) * np.array([1, -1, -1, 1])[variant] * standard(dose)
    return filtered(frame, either(rng, risk + effect), variant=words(variant, "type"), dose=dose)


@family
def cut_undeclared(rng: Generator) -> Case:
    """A list read off a heatmap is pasted into the config, without a V-shaped driver."""
    frame, risk = customers(rng)
    frame = frame.select_dtypes(["number", "bool"]).astype(float)
    frame["outside"] = rng.normal(18, 8, len(frame))
    for i in range(8):
        frame[f"idle{i}"] = rng.normal(size=len(frame))
    y = amount(rng, risk + rng.uniform(0.8, 1.2) * standard(abs(frame["outside"] - 18)))
    kept = list(frame.columns[frame.corrwith(pd.Series(y)).abs() > 0.1])
    return case(frame, y, features=kept).needs("correlation-cut", "outside")


@family
def cut_multiclass(rng: Generator) -> Case:
    """Correlation with the class code misses a column that marks the middle class."""
    frame, risk = customers(rng)
    marker = rng.normal(size=len(frame))
    y = choice(rng, risk, 3, np.outer(marker, [0, rng.uniform(1.2, 2), 0]))
    return filtered(frame, y, marker=marker)


@family
def twin_negative_with_gaps(rng: Generator) -> Case:
    """A second system reports the unused share of the allowance, for most customers."""
    frame, risk = customers(rng)
    unused = 100 * (1 - frame["usage"]) + rng.normal(0, rng.uniform(1, 4), len(frame))
    frame["unused"] = unused.mask(some(rng, len(frame), 0.15, 0.4))
    made = case(frame, either(rng, risk)).needs("redundant-pair", "usage", "unused")
    return made.allows_twins("usage", "unused")


@family
def twin_number_and_bands(rng: Generator) -> Case:
    """A report's income bands, stored as text, sit beside the income."""
    frame, risk = customers(rng)
    bands = int(rng.integers(7, 12))
    frame["band"] = words(
        rng.permutation(bands)[pd.qcut(frame["income"], bands, labels=False)], "band"
    )
    made = case(frame, either(rng, risk)).needs("redundant-pair", "income", "band")
    return made.allows_twins("income", "band")


@family
def twin_hub_and_spokes(rng: Generator) -> Case:
    """Four sensors each track a reference at r = 0.93, and each other at only 0.87."""
    frame, risk = customers(rng)
    hub = rng.normal(size=len(frame))
    spokes = {f"sensor{i}": hub + rng.normal(0, rng.uniform(0.37, 0.4), len(hub)) for i in range(4)}
    made = case(frame.assign(hub=hub, **spokes), either(rng, risk + hub))
    return made.needs("redundant-pair", "hub", *spokes).allows_twins("hub", *spokes)


@family
def twin_difference_is_signal(rng: Generator) -> Case:
    """Inlet and outlet pressure move together, and the drop between them predicts wear."""
    frame, risk = customers(rng)
    inlet, drop = rng.normal(size=(2, len(frame)))
    frame = frame.assign(inlet=50 + 5 * inlet, outlet=47 + 5 * inlet - rng.uniform(1, 1.6) * drop)
    return case(frame, either(rng, risk + 1.2 * drop))  # no warning may advise dropping one


@family
def unstable_starts_late(rng: Generator) -> Case:
    """Loyalty points begin to matter when a reward scheme opens, partway through the data."""
    frame, risk = customers(rng)
    n = len(frame)
    frame = frame.assign(when=calendar(n), points=rng.gamma(5, 100, n).round())
    opened = np.arange(n) > rng.uniform(0.35, 0.5) * n
    y = either(rng, risk + 1.6 * opened * standard(frame["points"]))
    return case(frame, y, **BY_TIME).needs("unstable-importance", "points")


@family
def unstable_flips_sign(rng: Generator) -> Case:
    """A survey's scale is reversed in a new edition, and nobody recodes the old answers."""
    frame, risk = customers(rng)
    n = len(frame)
    answer = rng.integers(1, 8, n)
    reverse = np.arange(n) > rng.uniform(0.35, 0.55) * n
    frame = frame.assign(when=calendar(n), answer=np.where(reverse, 8 - answer, answer))
    y = either(rng, risk + 1.2 * standard(answer))
    return case(frame, y, **BY_TIME).needs("unstable-importance", "answer")


@family
def stable_under_a_moving_base_rate(rng: Generator) -> Case:
    """The outcome has seasons, and every driver keeps its effect."""
    frame, risk = customers(rng)
    season = rng.uniform(0.3, 0.6) * np.sin(np.linspace(0, 5 * np.pi, len(frame)))
    return case(frame.assign(when=calendar(len(frame))), either(rng, risk + season), **BY_TIME)


@family
def stable_across_uneven_groups(rng: Generator) -> Case:
    """Clinics differ in size and base rate, and the drivers work alike in all of them."""
    frame, risk = customers(rng)
    clinics = int(rng.integers(25, 60))
    clinic = rng.choice(clinics, len(frame), p=rng.dirichlet(np.full(clinics, 2)))
    y = either(rng, risk + rng.normal(0, 0.6, clinics)[clinic])
    return case(frame.assign(who=words(clinic, "clinic")), y, **BY_GROUP)


@family
def overlap_natural_in_one_hot(rng: Generator) -> Case:
    """A short one-hot questionnaire has so few patterns that most rows recur by chance."""
    n = int(rng.integers(2000, 8001))
    answers = rng.choice(4, (n, 5), p=[0.45, 0.25, 0.2, 0.1])
    answers[:, 1] = np.where(some(rng, n, 0.3, 0.5), answers[:, 0], answers[:, 1])
    frame = pd.get_dummies(pd.DataFrame(answers).add_prefix("question").astype(str), dtype=int)
    return case(frame, event(rng, answers @ rng.uniform(0.3, 0.8, 5)))


@family
def overlap_copies_with_new_ids(rng: Generator) -> Case:
    """A load that was retried inserts some rows again under fresh keys, before the split."""
    frame, risk = customers(rng, int(rng.integers(2000, 6000)))
    frame["target"] = either(rng, risk)
    again = frame.sample(frac=rng.uniform(0.1, 0.3), random_state=rng)
    frame = pd.concat([frame, again], ignore_index=True)
    frame["key"] = 10_000 + rng.permutation(len(frame))
    return case(frame, frame["target"]).needs("holdout-overlap")


@family
def shift_in_unit_and_gaps(rng: Generator) -> Case:
    """The test rows come from a newer export, which rescales one column and often omits another."""
    frame, risk = customers(rng)
    frame["fold"] = parts(rng, len(frame))
    test = frame["fold"] == "test"
    frame["idle_amount0"] *= np.where(test, rng.uniform(4, 10), 1)
    frame["usage"] = frame["usage"].mask(test & some(rng, len(frame), 0.4, 0.6))
    made = case(frame, either(rng, risk), **BY_COLUMN)
    return made.needs("holdout-shift", "idle_amount0", "usage")
