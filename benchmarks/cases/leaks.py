"""Ways in which a pipeline writes the outcome into its features."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from tables import (
    Case,
    amount,
    case,
    choice,
    customers,
    dates,
    event,
    family,
    mislabel,
    some,
    words,
)


def leaking(frame: pd.DataFrame, y: Any, *partners: str, **leaks: Any) -> Case:
    """The leaks must be named; their partners, harmless alone, may be."""
    made = case(frame.assign(**leaks), y).needs("likely-leak", *leaks)
    return made.allows("likely-leak", *partners).allows_twins(*leaks, *partners)


def smoothed(y: np.ndarray, key: np.ndarray, prior: float) -> np.ndarray:
    groups = pd.Series(y).groupby(key)
    total, size = groups.transform("sum"), groups.transform("size")
    return ((total + prior * y.mean()) / (size + prior)).to_numpy()


@family
def leak_percentile_of_target(rng: Generator) -> Case:
    """A dashboard's spend percentile, ranked on the target, is joined back in."""
    frame, risk = customers(rng)
    y = np.exp(5 + amount(rng, risk) / 2).round(2)
    return leaking(frame, y, percentile=np.ceil(100 - 100 * pd.Series(y).rank(pct=True)))


@family
def leak_recoded_label_with_noise(rng: Generator) -> Case:
    """A legacy system holds the label under other codes, and a few were corrected since."""
    frame, risk = customers(rng)
    y = choice(rng, risk, int(rng.integers(3, 6)))
    return leaking(frame, words(mislabel(rng, y), "class"), legacy=rng.permutation(90)[y] + 10)


@family
def leak_label_cut_from_days(rng: Generator) -> Case:
    """Default is defined by days past due, and the days stay in the table."""
    frame, risk = customers(rng)
    overdue = np.exp(3 + amount(rng, risk) / 2).astype(int)
    return leaking(frame, (overdue >= rng.choice([30, 60, 90])).astype(int), overdue=overdue)


@family
def leak_label_outside_tolerance_with_noise(rng: Generator) -> Case:
    """A part fails when its gauge is off either way; inspectors overrule a few."""
    frame, risk = customers(rng)
    gauge = (25 + amount(rng, risk) / 10).round(3)
    low, high = np.quantile(gauge, [rng.uniform(0.08, 0.2), rng.uniform(0.8, 0.92)])
    return leaking(frame, mislabel(rng, ((gauge < low) | (gauge > high)).astype(int)), gauge=gauge)


@family
def leak_missing_after_erasure(rng: Generator) -> Case:
    """Some who left had their profile erased, so a left join leaves their age empty."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    erased = (y == 1) & some(rng, len(y), 0.15, 0.5)
    return leaking(frame, y, age=np.where(erased, np.nan, rng.integers(18, 85, len(y))))


@family
def leak_present_for_one_class(rng: Generator) -> Case:
    """A follow-up test is ordered only after one of several diagnoses."""
    frame, risk = customers(rng)
    y = choice(rng, risk, int(rng.integers(5, 9)))
    tested = (y == 2) & some(rng, len(y), 0.5, 0.9)
    assay = np.where(tested, rng.gamma(3, 2, len(y)).round(1), np.nan)
    return leaking(frame, words(y, "class"), assay=assay)


@family
def leak_zeroed_with_noise(rng: Generator) -> Case:
    """Closing an account resets its credit limit to zero; a few labels are wrong."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    reset = (y == 1) & some(rng, len(y), 0.4, 0.8)
    limit = np.where(reset, 0, 100 * rng.integers(5, 200, len(y)))
    return leaking(frame, mislabel(rng, y), limit=limit)


@family
def leak_code_for_rare_target(rng: Generator) -> Case:
    """Fraud review overwrites a score with a code that lies inside its normal range."""
    frame, risk = customers(rng, 8000)
    y = event(rng, risk, rng.uniform(0.01, 0.02))
    reviewed = (y == 1) & some(rng, len(y), 0.4, 0.7)
    return leaking(frame, y, trust=np.where(reviewed, 50.0, rng.normal(55, 15, len(y)).round(3)))


@family
def leak_level_for_one_class(rng: Generator) -> Case:
    """Tickets of one type are moved to a specialist's queue, one of dozens, once resolved."""
    frame, risk = customers(rng)
    y = choice(rng, risk, int(rng.integers(4, 8)))
    moved = (y == 1) & some(rng, len(y), 0.3, 0.6)
    queue = np.where(moved, 0, rng.integers(1, rng.integers(15, 40), len(y)))
    return leaking(frame, words(y, "class"), queue=words(rng.permutation(40)[queue], "desk"))


@family
def leak_beyond_a_value(rng: Generator) -> Case:
    """Penalty points are added to the capped interest rate after a default."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    penalty = y * some(rng, len(y), 0.4, 0.8) * rng.uniform(3, 12, len(y))
    return leaking(frame, y, rate=(rng.uniform(4, 20, len(y)) + penalty).round(2))


@family
def leak_beyond_a_date(rng: Generator) -> Case:
    """A claim touches the record, so only claimants were modified after the snapshot."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    touched = (y == 1) & some(rng, len(y), 0.25, 0.7)
    day = np.where(touched, rng.integers(600, 690, len(y)), rng.integers(600, size=len(y)))
    return leaking(frame, y, modified=dates(day))


@family
def leak_taxed_sum_of_three(rng: Generator) -> Case:
    """The invoice is parts, labour and freight with tax, rounded to a whole unit."""
    frame, risk = customers(rng)
    items = {
        k: np.exp(5 + amount(rng, risk / 4) / 2).round(2) for k in ("parts", "work", "freight")
    }
    return leaking(frame, np.round(rng.uniform(1.05, 1.25) * sum(items.values())), **items)


@family
def leak_difference_of_dates(rng: Generator) -> Case:
    """Length of stay is the target, and both of its dates are features."""
    frame, risk = customers(rng)
    y = 1 + rng.poisson(np.exp(2 + risk / 3))
    day = rng.integers(rng.integers(400, 1200), size=len(y))
    frame["admitted"] = dates(day)
    return leaking(frame, y, "admitted", discharged=dates(day + y))


@family
def leak_difference_on_some_rows(rng: Generator) -> Case:
    """One of two source systems reports the closing balance after the month's net flow."""
    frame, risk = customers(rng)
    y = (150 * amount(rng, risk)).round(2)
    frame["opening"] = rng.gamma(3, 2000, len(y)).round(2)
    flow = np.where(some(rng, len(y), 0.35, 0.65), y, rng.permutation(y))
    return leaking(frame, y, "opening", closing=(frame["opening"] + flow).round(2))


@family
def leak_product_on_some_rows(rng: Generator) -> Case:
    """Revenue is units sold times list price, except where a discount was agreed."""
    frame, risk = customers(rng)
    n = len(frame)
    units = 1 + rng.poisson(np.exp(2.5 + amount(rng, risk) / 3))
    frame["price"] = rng.lognormal(3, 0.7, n).round(2)
    paid = np.where(some(rng, n, 0.3, 0.5), rng.uniform(0.5, 0.95, n), 1)
    return leaking(frame, (units * frame["price"] * paid).round(2), "price", units=units)


@family
def leak_rounded_ratio(rng: Generator) -> Case:
    """The target is a loss ratio in percent to one decimal, and the losses are a feature."""
    frame, risk = customers(rng)
    frame["premium"] = rng.lognormal(7, rng.uniform(0.7, 1.3), len(frame)).round()
    losses = (frame["premium"] * np.exp(amount(rng, risk) / 5 - 0.6)).round()
    return leaking(frame, (100 * losses / frame["premium"]).round(1), "premium", losses=losses)


@family
def leak_date_comparison_with_noise(rng: Generator) -> Case:
    """Late means delivered after the promised day; support relabels a few orders."""
    frame, risk = customers(rng)
    day = rng.integers(730, size=len(frame))
    delay = np.round(rng.uniform(2, 5) * amount(rng, risk) - 2)
    frame["promised"] = dates(day)
    y = mislabel(rng, (delay > 0).astype(int))
    return leaking(frame, y, "promised", delivered=dates(day + delay))


@family
def leak_columns_differ(rng: Generator) -> Case:
    """The plan is read at export time, so it differs from the first plan only for switchers."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    plans = int(rng.integers(5, 12))
    first = rng.integers(plans, size=len(y))
    frame["first_plan"] = words(first, "plan")
    now = (first + y * rng.integers(1, plans, len(y))) % plans
    return leaking(frame, y, "first_plan", plan=words(now, "plan"))


@family
def leak_id_from_batches(rng: Generator) -> Case:
    """Cases and controls were loaded in alternating batches under one auto-increment key."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    batch = 2 * rng.integers(rng.integers(3, 8), size=len(y)) + y
    key = pd.Series(batch + rng.random(len(y))).rank().astype(int)
    return leaking(frame, y, key=7_000_000 + 3 * key)


@family
def leak_text_id(rng: Generator) -> Case:
    """Files were named by walking one folder for each class."""
    frame, risk = customers(rng)
    y = choice(rng, risk, int(rng.integers(2, 5)))
    place = pd.Series(y + rng.random(len(y))).rank().astype(int)
    return leaking(frame, words(y, "class"), file=[f"scan_{i:06d}.png" for i in place])


@family
def leak_smoothed_encoding_with_key(rng: Generator) -> Case:
    """A smoothed rate for each merchant is fitted on all rows and kept beside the merchant."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    key = rng.integers(len(y) // rng.integers(4, 12), size=len(y))
    frame["merchant"] = words(key, "shop")
    return leaking(frame, y, "merchant", rate=smoothed(y, key, rng.uniform(3, 20)))


@family
def leak_smoothed_encoding_of_amount(rng: Generator) -> Case:
    """The street is replaced by its smoothed mean price, the row's own price included."""
    frame, risk = customers(rng)
    key = rng.integers(len(frame) // rng.integers(3, 9), size=len(frame))
    y = (300_000 + 30_000 * amount(rng, risk + rng.normal(0, 0.4, len(key))[key])).round(-2)
    return leaking(frame, y, street_price=smoothed(y, key, rng.uniform(1, 10)))


@family
def leak_leave_one_out_encoding(rng: Generator) -> Case:
    """A leave-one-out mean is lower for a branch's positives, so it gives each row away."""
    frame, risk = customers(rng)
    y = event(rng, risk)
    frame["branch"] = words(rng.integers(rng.integers(10, 40), size=len(y)), "office")
    groups = pd.Series(y).groupby(frame["branch"])
    rate = (groups.transform("sum") - y) / (groups.transform("size") - 1)
    return leaking(frame, y, "branch", rate=rate)


@family
def leak_four_types_hide_each_other(rng: Generator) -> Case:
    """Joining the cancellations table brings a date, a reason, a fee and a survey flag."""
    frame, risk = customers(rng)
    y, n = event(rng, risk), len(frame)
    logged = (y == 1) & some(rng, n, 0.7, 0.95)
    return leaking(
        frame,
        mislabel(rng, y),
        ended=pd.Series(dates(rng.integers(365, size=n))).where(logged),
        reason=np.where(logged, words(rng.integers(5, size=n), "why"), "none"),
        fee=logged * some(rng, n, 0.4, 0.7) * rng.gamma(2, 40, n).round(2),
        surveyed=logged & some(rng, n, 0.3, 0.5),
    )
