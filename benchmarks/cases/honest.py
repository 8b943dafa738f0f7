"""Features that look like leaks and are known in time: every counted rule must stay quiet."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.random import Generator
from tables import (
    BY_COLUMN,
    BY_GROUP,
    BY_TIME,
    Case,
    amount,
    calendar,
    case,
    choice,
    customers,
    dates,
    either,
    event,
    family,
    parts,
    some,
    standard,
    words,
)


@family
def honest_smooth_driver(rng: Generator) -> Case:
    """A bureau score all but decides approval, with pure tails that are reached smoothly."""
    frame, risk = customers(rng)
    frame["bureau"] = rng.normal(680, 60, len(frame)).round()
    return case(frame, event(rng, risk + rng.uniform(5, 8) * standard(frame["bureau"])))


@family
def honest_strong_flag(rng: Generator) -> Case:
    """About four in five with a prior offence offend again."""
    frame, risk = customers(rng)
    frame["prior"] = some(rng, len(frame), 0.15, 0.3).astype(int)
    return case(frame, event(rng, risk + rng.uniform(3.5, 4.5) * frame["prior"], 0.35))


@family
def honest_count(rng: Generator) -> Case:
    """Each missed payment raises the odds, so the long tail of the count is pure."""
    frame, risk = customers(rng)
    frame["missed"] = rng.negative_binomial(1, 0.4, len(frame))
    return case(frame, event(rng, risk + rng.uniform(1, 1.6) * frame["missed"]))


@family
def honest_ordinal_in_words(rng: Generator) -> Case:
    """A letter grade set at origination runs from hardly any defaults to nearly all."""
    frame, risk = customers(rng)
    grade = rng.binomial(6, 0.45, len(frame))
    frame["grade"] = np.array(list("ABCDEFG"))[grade]
    return case(frame, event(rng, risk + rng.uniform(1.4, 2) * grade))


@family
def honest_zero_inflated_driver(rng: Generator) -> Case:
    """Most people have no capital gains; the more one has, the likelier a high income."""
    frame, risk = customers(rng)
    frame["gains"] = some(rng, len(frame), 0.1, 0.3) * rng.lognormal(7, 1, len(frame)).round()
    return case(frame, event(rng, risk + rng.uniform(1.5, 2.5) * np.log1p(frame["gains"] / 400)))


@family
def honest_informative_gaps(rng: Generator) -> Case:
    """Doctors order a test for patients who look ill, before the outcome is known."""
    frame, risk = customers(rng)
    looks = rng.normal(size=len(frame))
    ordered = event(rng, 3 * looks, rng.uniform(0.15, 0.35)) == 1
    frame["lactate"] = np.where(ordered, np.exp(amount(rng, looks) / 3).round(2), np.nan)
    return case(frame, event(rng, risk + 2 * looks))


@family
def honest_out_of_fold_encoding(rng: Generator) -> Case:
    """Each row's shop rate comes from the training rows of the other four folds."""
    frame, risk = customers(rng)
    n = len(frame)
    shop = rng.integers(n // rng.integers(15, 40), size=n)
    y = either(rng, risk + rng.normal(0, 1.2, n)[shop])
    frame["fold"] = parts(rng, n)
    inner = np.where(frame["fold"] == "train", rng.integers(5, size=n), -1)
    rate = np.empty(n)
    for fold in range(-1, 5):
        seen = (inner != fold) & (inner >= 0)
        total, size = np.bincount(shop[seen], y[seen], n), np.bincount(shop[seen], minlength=n)
        rate[inner == fold] = ((total + 5 * y[seen].mean()) / (size + 5))[shop[inner == fold]]
    return case(frame.assign(rate=rate), y, **BY_COLUMN)


@family
def honest_last_years_encoding(rng: Generator) -> Case:
    """A supplier's defect rate comes from last year's orders, which are not in the table."""
    frame, risk = customers(rng)
    n = len(frame)
    key, quality = rng.integers(rng.integers(60, 300), size=n), rng.normal(0, 1.5, n)
    orders = rng.integers(50, 400, n)
    frame["rate"] = (rng.binomial(orders, 1 / (1 + np.exp(1 - quality))) / orders)[key]
    return case(frame, event(rng, risk + quality[key]))


@family
def honest_lagged_target(rng: Generator) -> Case:
    """Hourly demand is forecast from its own last two values."""
    frame, risk = customers(rng)
    y, memory = amount(rng, risk), rng.uniform(0.85, 0.96)
    for hour in range(1, len(y)):
        y[hour] += memory * y[hour - 1]
    demand = pd.Series(500 + 10 * y).round(1)
    frame = frame.assign(
        when=dates(np.arange(len(y)) / 24), lag1=demand.shift(1), lag2=demand.shift(2)
    )
    made = case(frame, demand, **BY_TIME).allows_twins("lag1", "lag2")
    return made.allows("holdout-shift", "lag1", "lag2")  # a slow series wanders


@family
def honest_separated_classes(rng: Generator) -> Case:
    """Species differ on several measurements, which together tell them apart almost always."""
    frame, risk = customers(rng)
    y = choice(rng, risk, 3)
    for i in range(6):
        centres = np.roll([0, 0.5, 1], i) * rng.uniform(3, 4)
        frame[f"size{i}"] = (10 + centres[y] + rng.normal(size=len(y))).round(1)
    return case(frame, words(y, "species"))


@family
def honest_customer_labels(rng: Generator) -> Case:
    """Monthly rows repeat a customer's profile and label, and the split is by customer."""
    people, risk = customers(rng, int(rng.integers(500, 900)))
    people = people.assign(who=words(np.arange(len(people)), "id"), target=event(rng, risk))
    frame = people.loc[people.index.repeat(rng.integers(3, 12, len(people)))].reset_index(drop=True)
    frame["spend"] = rng.gamma(2, 30, len(frame)).round(2)
    return case(frame, frame["target"], **BY_GROUP)


@family
def honest_duplicated_rows(rng: Generator) -> Case:
    """A join that fans out repeats rows after the split, each on its own side."""
    once, risk = customers(rng, int(rng.integers(1500, 3000)))
    once = once.assign(fold=parts(rng, len(once)), target=either(rng, risk))
    frame = once.loc[once.index.repeat(rng.integers(1, 4, len(once)))].reset_index(drop=True)
    return case(frame, frame["target"], **BY_COLUMN)


@family
def honest_heavy_tails(rng: Generator) -> Case:
    """A few giant firms push Pearson's r between staff and revenue close to 1."""
    frame, risk = customers(rng)
    frame["staff"] = np.ceil(5 * (1 + rng.pareto(rng.uniform(0.9, 1.3), len(frame))))
    return case(frame, (900 * frame["staff"] * np.exp(amount(rng, risk) / 4)).round())


@family
def honest_upstream_score(rng: Generator) -> Case:
    """A vendor's calibrated probability, to two decimals, draws on data that we lack."""
    frame, risk = customers(rng)
    chance = 1 / (1 + np.exp(1 - risk - rng.normal(0, rng.uniform(2.5, 4), len(frame))))
    return case(frame.assign(vendor=chance.round(2)), rng.binomial(1, chance))


@family
def honest_rare_target(rng: Generator) -> Case:
    """Fraud is so rare that most levels have none, and one flag multiplies its odds."""
    frame, risk = customers(rng, 8000)
    frame["abroad"] = some(rng, 8000, 0.03, 0.06)
    frame["trade"] = words(rng.integers(60, size=8000), "code")
    return case(frame, event(rng, risk + 3 * frame["abroad"], rng.uniform(0.008, 0.02)))


@family
def honest_many_classes(rng: Generator) -> Case:
    """Shoppers buy from the department they last browsed more often than not."""
    frame, risk = customers(rng)
    classes = int(rng.integers(10, 16))
    browsed = rng.integers(classes, size=len(frame))
    y = choice(rng, risk, classes, rng.uniform(2.8, 3.5) * np.eye(classes)[browsed])
    return case(frame.assign(browsed=words(browsed, "aisle")), words(y, "aisle"))


@family
def honest_small_and_sparse(rng: Generator) -> Case:
    """A small study has many rare symptoms, and some fall in one class by chance."""
    frame, risk = customers(rng, 1000)
    symptoms = {f"symptom{i}": some(rng, 1000, 0.004, 0.03).astype(int) for i in range(60)}
    return case(frame.assign(**symptoms), event(rng, risk + 2 * symptoms["symptom0"], 0.5))


@family
def honest_rough_product(rng: Generator) -> Case:
    """Fuel burnt is near distance times load, give or take a tenth or more."""
    frame, risk = customers(rng)
    frame["distance"], frame["load"] = rng.lognormal(4, 0.6, (2, len(frame))).round(1)
    error = np.exp(rng.uniform(0.1, 0.15) * amount(rng, risk))
    return case(frame, (frame["distance"] * frame["load"] * error / 50).round(1))


@family
def honest_soft_comparison(rng: Generator) -> Case:
    """A bid tends to win when it is under the published estimate, and close ones go either way."""
    frame, risk = customers(rng)
    margin = rng.normal(0, 0.3, len(frame))
    frame["estimate"] = rng.lognormal(9, 0.4, len(frame)).round()
    frame["bid"] = (frame["estimate"] * np.exp(margin)).round()
    return case(frame, event(rng, risk - rng.uniform(8, 13) * margin, 0.5))


@family
def honest_step_at_an_age(rng: Generator) -> Case:
    """Retirement jumps at pension age, with a mix of outcomes on both sides."""
    frame, risk = customers(rng)
    frame = frame.assign(age=rng.integers(50, 73, len(frame)), when=calendar(len(frame)))
    y = event(rng, risk + rng.uniform(3, 4) * (frame["age"] >= 65), 0.4)
    return case(frame, y, **BY_TIME)
