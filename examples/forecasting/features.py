"""Features for forecasting each store's sales on the morning of the day."""

import pandas as pd


def build(sales: pd.DataFrame, promotions: pd.DataFrame) -> pd.DataFrame:
    rows = sales.merge(promotions, on=["store", "day"]).sort_values(["store", "day"])
    units = rows.groupby("store")["units"]
    return rows.assign(
        weekday=rows["day"].dt.day_of_week,
        yesterday=units.shift(1),
        last_week=units.shift(7),
        # The mistake: without `shift(1)`, the window holds the day that is being forecast.
        week_high=units.transform(lambda days: days.rolling(7).max()),
    )
