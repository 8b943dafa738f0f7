"""Daily sales by store. The target is a column of the source, and is not known on its own day."""

import numpy as np
import pandas as pd

CONFIG = {"target": "units", "time": "day", "split": {"method": "time"}}
KEY = ["store", "day"]
SOURCES = {"sales": {"time": "day"}, "plan": {}}  # promotions are planned ahead, so no time
LEAKS = [
    "mean_7_unshifted",
    "ewm_unshifted",
    "change",
    "store_mean",
    "month_total",
    "price_centred",
    "next_footfall",
    "temperature_backfilled",
    "temperature_interpolated",
    "days_to_next_outage",
    "lag_across_stores",
]
MILD = ["price_standardised", "temperature_median_filled"]


def sources(rng):
    days = pd.date_range("2023-01-01", periods=300)
    sales = pd.MultiIndex.from_product([range(12), days], names=KEY).to_frame(index=False)
    n = len(sales)
    plan = sales.assign(promotion=(rng.random(n) < 0.1).astype(int))
    sales["price"] = rng.normal(10, 1, n).round(2)
    sales["temperature"] = np.where(rng.random(n) < 0.01, np.nan, rng.normal(15, 6, n).round(1))
    sales["footfall"] = rng.poisson(200, n)
    sales["outage"] = (rng.random(n) < 0.02).astype(int)
    drift = rng.normal(0, 0.4, (12, 300)).cumsum(axis=1).ravel()
    level = 60 + 2 * sales.store + drift - 2 * sales.price + 8 * plan.promotion
    sales["units"] = rng.poisson(level.clip(1))
    return {"sales": sales, "plan": plan}


def build(sales, plan):
    plan = plan.sort_values(KEY)
    plan = plan.assign(promotion_tomorrow=plan.groupby("store").promotion.shift(-1))
    rows = sales.merge(plan, on=KEY).sort_values(KEY).reset_index(drop=True)

    def each(column, step):
        return rows.groupby("store")[column].transform(step)

    outages = rows.day.where(rows.outage == 1).groupby(rows.store)
    return rows[[*KEY, "units", "price", "promotion", "promotion_tomorrow"]].assign(
        weekday=rows.day.dt.dayofweek,
        lag_1=each("units", lambda s: s.shift(1)),
        lag_7=each("units", lambda s: s.shift(7)),
        mean_7=each("units", lambda s: s.shift(1).rolling(7).mean()),
        spread_28=each("units", lambda s: s.rolling(28, closed="left").std()),
        mean_so_far=each("units", lambda s: s.shift(1).expanding().mean()),
        temperature_carried=each("temperature", lambda s: s.ffill()),
        price_rank_that_day=rows.groupby("day").price.rank(),
        days_since_outage=(rows.day - outages.ffill()).dt.days,
        mean_7_unshifted=each("units", lambda s: s.rolling(7).mean()),
        ewm_unshifted=each("units", lambda s: s.ewm(span=30).mean()),
        change=each("units", lambda s: s.diff()),
        store_mean=each("units", "mean"),
        month_total=rows.groupby(["store", rows.day.dt.month]).footfall.transform("sum"),
        price_centred=each("price", lambda s: s.rolling(5, center=True, min_periods=1).mean()),
        next_footfall=each("footfall", lambda s: s.shift(-1)),
        temperature_backfilled=each("temperature", lambda s: s.bfill()),
        temperature_interpolated=each("temperature", lambda s: s.interpolate()),
        days_to_next_outage=(outages.bfill() - rows.day).dt.days,
        lag_across_stores=rows.footfall.shift(3),  # a store's first days get another's last
        price_standardised=(rows.price - rows.price.mean()) / rows.price.std(),
        temperature_median_filled=rows.temperature.fillna(rows.temperature.median()),
    )
