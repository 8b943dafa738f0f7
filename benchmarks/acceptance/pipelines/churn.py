"""Monthly customer snapshots, joined to event tables. Some cells are written after their row."""

import pandas as pd

CONFIG = {"target": "churned", "time": "snapshot", "horizon": "60d", "split": {"method": "time"}}
KEY = ["customer", "snapshot"]
SOURCES = {
    "labels": {"time": "snapshot"},
    "customers": {},
    "orders": {"time": "ordered_at"},
    "plans": {"time": "valid_from"},
    "tickets": {"time": "opened_at", "known_at": {"rating": "closed_at", "closed_at": "closed_at"}},
}
LEAKS = [
    "lifetime_orders",
    "days_from_last_order",
    "spend_around_snapshot",
    "nearest_order",
    "current_plan",
    "rating_of_opened",
    "region_churn_last_month",
]
MILD = []


def sources(rng):
    start, people = pd.Timestamp("2023-01-01"), 400

    def events(n, name):
        moments = start + pd.to_timedelta(rng.integers(0, 500 * 86400, n), unit="s")
        return pd.DataFrame({"customer": rng.integers(0, people, n), name: moments})

    customers = pd.DataFrame(
        {"customer": range(people), "region": rng.choice(list("NESW"), people)}
    )
    customers["age"] = rng.integers(18, 80, people)
    months = pd.date_range("2023-04-01", periods=10, freq="MS")
    labels = pd.MultiIndex.from_product([range(people), months], names=KEY).to_frame(index=False)
    risk = 0.4 - customers.age.to_numpy()[labels.customer] / 250
    labels["churned"] = (rng.random(len(labels)) < risk).astype(int)
    tickets = events(1500, "opened_at").assign(rating=rng.integers(1, 6, 1500))
    tickets["closed_at"] = tickets.opened_at + pd.to_timedelta(rng.integers(1, 20, 1500), unit="D")
    return {
        "labels": labels,
        "customers": customers,
        "orders": events(9000, "ordered_at").assign(amount=rng.lognormal(3, 1, 9000).round(2)),
        "plans": events(900, "valid_from").assign(plan=rng.choice(["basic", "plus", "pro"], 900)),
        "tickets": tickets,
    }


def build(labels, customers, orders, plans, tickets):
    rows = labels.merge(customers, on="customer").sort_values(["snapshot", "customer"])
    rows = rows.reset_index(drop=True).astype({"snapshot": "datetime64[ns]"})
    keys = rows[KEY].reset_index(names="row")

    def as_of(events, moment, column, direction):
        events = events.astype({moment: "datetime64[ns]"}).sort_values(moment)
        on = {"left_on": "snapshot", "right_on": moment, "by": "customer"}
        return pd.merge_asof(rows[KEY], events, **on, direction=direction)[column]

    bought, asked = keys.merge(orders, on="customer"), keys.merge(tickets, on="customer")
    age = (bought.snapshot - bought.ordered_at).dt.total_seconds() / 86400
    by_region = rows.groupby(["region", "snapshot"]).churned.mean().groupby("region")
    place = pd.MultiIndex.from_frame(rows[["region", "snapshot"]])
    return rows.assign(
        orders_30d=bought[age.between(0, 30)].groupby("row").size(),
        spend_90d=bought[age.between(0, 90)].groupby("row").amount.sum(),
        days_since_order=age[age >= 0].groupby(bought.row).min(),
        previous_order=as_of(orders, "ordered_at", "amount", "backward"),
        plan_then=as_of(plans, "valid_from", "plan", "backward"),
        tickets_opened=asked[asked.opened_at <= asked.snapshot].groupby("row").size(),
        rating_of_closed=asked[asked.closed_at <= asked.snapshot].groupby("row").rating.mean(),
        region_churn_last_quarter=by_region.shift(3).reindex(place).to_numpy(),
        lifetime_orders=bought.groupby("row").size(),
        days_from_last_order=age.groupby(bought.row).min(),
        spend_around_snapshot=bought[age.between(-1, 30)].groupby("row").amount.sum(),
        nearest_order=as_of(orders, "ordered_at", "amount", "nearest"),
        current_plan=rows.customer.map(
            plans.sort_values("valid_from").groupby("customer").plan.last()
        ),
        rating_of_opened=asked[asked.opened_at <= asked.snapshot].groupby("row").rating.mean(),
        region_churn_last_month=by_region.shift(1)
        .reindex(place)
        .to_numpy(),  # not known for 60 days
    )
