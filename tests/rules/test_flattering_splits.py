"""Structure that nobody declared, near copies, and labels that reach into the test period."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named, only

import featlint
from featlint.config.load import load

RULE, OVERLAP, FUTURE = "optimistic-split", "holdout-overlap", "future-in-training"


def visits(effect=3.0, people=300):
    table = Table(1800)
    who = table.rng.integers(people, size=table.rows)
    traits = {name: table.rng.normal(size=people).round(2)[who] for name in ("height", "marker")}
    y = table.event(effect * table.rng.normal(size=people)[who])
    return table.case(y, {"who": np.char.add("p", who.astype(str)), **traits})


def series(drift=2.5):
    table = Table(1800)
    rates, level = table.rng.normal(size=(2, table.rows)).cumsum(axis=1)
    return table.case(
        table.amount(drift * level / level.std()), {"day": table.days(), "rates": rates}
    )


def without(case, name):
    return case[0].drop(columns=name), case[1]


@pytest.mark.parametrize(
    ("case", "keys", "kind", "words"),
    [
        (visits(), {}, "key", '`group: "who"`'),
        (visits(), {"exclude": ["who"]}, "key", '`group: "who"`'),
        (without(visits(), "who"), {}, "traits", "add its key"),
        (
            (series()[0].sample(frac=1, random_state=0), series()[1]),
            {"exclude": ["day"]},
            "date",
            '`time: "day"`',
        ),
        (without(series(), "day"), {}, "order", "add its time"),
    ],
)
def test_structure_that_flatters_is_a_question(case, keys, kind, words):
    finding = only((case[0], case[1] | keys), RULE)
    assert (finding.evidence["kind"], words in finding.advice) == (kind, True)
    assert finding.question and finding.evidence["change"]["low"] > 0


def test_look_alikes_are_left_alone():
    table = Table(2000)
    kind = table.rng.integers(12, size=2000)
    strong = table.case(table.amount(table.rng.normal(0, 3, 12)[kind]), {"kind": kind.astype(str)})
    plain = table.case(table.amount(table.risk))
    ordered = [(plain[0].sort_values(name), plain[1]) for name in ("y", "age", "plan")]
    frame, _ = visits()
    apart = frame.assign(part=np.where(frame["who"] < "p3", "train", "test"))
    declared = (apart, {"split": {"method": "column", "column": "part"}})
    for case in (visits(0), series(0), strong, *ordered, declared):
        assert named(case, RULE) == []


def test_it_needs_no_config_and_init_writes_what_it_finds(cli):
    visits()[0].to_csv("data.csv", index=False)
    assert RULE in cli("check", "data.csv", "--target", "y").stdout
    cli("init", "data.csv", "--target", "y")
    settings = load(Path("featlint.yaml")).settings
    assert (settings.group, settings.split.method, "who" in settings.features) == (
        "who",
        "group",
        False,
    )


def test_a_dozen_customers_do_not_pass_for_a_leak():
    table = Table(1800)
    who = table.rng.integers(12, size=table.rows)
    traits = {
        "size": table.rng.normal(size=12)[who],
        "vip": np.isin(who, [0, 3, 6]),
        "who": who.astype(str),
    }
    result = lint(table.case(who % 3 == 0, traits), RULE, "likely-leak")
    assert [finding.rule for finding in result.findings] == [RULE]


def cloud(rows=2000, rare=0.08):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(rows, 8))).add_prefix("x")
    return rng, x.assign(y=(rng.random(rows) < rare * 2 / (1 + np.exp(-x["x0"]))) * 1)


def smote():
    rng, frame = cloud()
    rare = frame[frame["y"] == 1].to_numpy()
    near = np.argsort(np.square(rare[:, None] - rare).sum(axis=2), axis=1)[:, 1:6]
    first = rng.integers(len(rare), size=900)
    steps = rare[near[first, rng.integers(5, size=900)]] - rare[first]
    return frame, pd.DataFrame(
        rare[first] + rng.random((900, 1)) * steps, columns=frame.columns
    ).round(5)


def jitter():
    rng, frame = cloud()
    copies = frame[frame["y"] == 1].sample(1200, replace=True, random_state=0)
    return frame, copies + np.column_stack([rng.normal(0, 0.03, (1200, 8)), np.zeros(1200)])


def refreshed():
    rng, frame = cloud(rare=0.4)
    return frame, frame[:900].assign(x5=rng.normal(size=900))


@pytest.mark.parametrize(
    ("make", "kinds"),
    [(smote, {"interpolated", "jitter"}), (jitter, {"jitter"}), (refreshed, {"refreshed"})],
)
def test_near_copies(make, kinds):
    frame, more = make()
    keys = {"split": {"method": "random"}}
    assert only((pd.concat([frame, more]), keys), OVERLAP).evidence["kind"] in kinds
    assert named((frame, keys), OVERLAP) == []


@pytest.mark.parametrize(("method", "found"), [("random", 1), ("time", 0)])
def test_overlapping_windows(method, found):
    signal = np.random.default_rng(0).normal(size=5000)
    windows = np.lib.stride_tricks.sliding_window_view(signal, 21)[::5]
    frame = pd.DataFrame(windows).add_prefix("v").rename(columns={"v20": "y"})
    keys = {"time": "t", "split": {"method": method}}
    assert len(named((frame.assign(t=range(len(frame))), keys), OVERLAP)) == found


def test_a_tight_class_and_columns_on_one_curve_are_no_copies():
    rng, frame = cloud()
    frame.loc[frame["y"] == 1, ["x2", "x3", "x4"]] = rng.normal(2, 0.1, (frame["y"].sum(), 3))
    curve = pd.DataFrame({f"p{k}": np.exp(frame["x0"] * k / 4) for k in range(1, 7)}).assign(
        y=frame["y"]
    )
    for each in (frame, curve):
        assert named((each, {"split": {"method": "random"}}), OVERLAP) == []


def test_the_same_group_and_time_on_both_sides():
    table = Table()
    frame, _ = table.case(table.amount(), {"day": table.days(), "shop": np.arange(table.rows) % 3})
    again = frame[1197:1200].assign(age=1.0, idle=0.0, visits=99)
    frame = pd.concat(
        [
            frame.assign(part=np.where(frame.index < 1200, "train", "test")),
            again.assign(part="test"),
        ]
    )
    keys = {"time": "day", "group": "shop", "split": {"method": "column", "column": "part"}}
    assert only((frame, keys), OVERLAP).evidence["shared"] == 3
    assert named((frame[:-3], keys), OVERLAP) == []


@pytest.mark.parametrize(("gap", "rows"), [(None, [87]), ("20d", [30]), ("30d", [])])
def test_labels_that_reach_into_the_test_period(gap, rows):
    frame, _ = series(0)
    result = lint(
        (frame, {"time": "day", "horizon": "30d", "split": {"method": "time", "gap": gap}}), FUTURE
    )
    assert [finding.evidence["rows"] for finding in result.findings] == rows


def test_the_folds_leave_the_gap():
    from featlint.config.load import from_keys
    from featlint.engine.options import RunOptions
    from featlint.engine.run import measuring

    keys = {"target": "y", "time": "day", "horizon": "30d", "split": {"method": "time"}}
    with measuring(from_keys(keys), RunOptions(), series(0)[0]) as evidence:
        folds, time = evidence.study.folds, evidence.study.rows.time
    assert [
        held.time.min() - time[own].max()
        for own, held in zip(folds.fitted, folds.held, strict=True)
    ] == [30] * 5


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"horizon": "30"}, "needs a unit"),
        ({"horizon": "3m"}, "no length of time"),
        ({"horizon": "900d", "split": {"method": "time", "gap": "900d"}}, "no training rows"),
    ],
)
def test_a_length_that_cannot_hold_is_refused(keys, words):
    with pytest.raises(featlint.InputError, match=words):
        lint(series(0), FUTURE, time="day", **keys)


def panel():
    """Each shop drifts its own way, so their total is steady."""
    table = Table(3600)
    shop, day = np.divmod(np.arange(3600), 300)
    drift = np.convolve(table.rng.normal(size=3659), np.ones(60) / 60**0.5, "valid").reshape(12, -1)
    drift = (drift - drift.mean(axis=0)).ravel()
    columns = {"shop": [f"s{each}" for each in shop], "day": table.days()[3 * day]}
    return table.case(table.amount(2 * drift), columns)


def test_a_panel_whose_series_drift_apart_is_flattered():
    assert only(panel(), RULE).features == ["day"]


def test_a_key_that_would_flatter_is_not_offered_as_lost_signal():
    table = Table(3000)
    who = table.rng.integers(100, size=3000)
    columns = {"who": [f"p{each}" for each in who]}
    case = table.case(table.amount(table.rng.normal(0, 2, 100)[who]), columns)
    result = lint(case, RULE, "lost-signal", features=["age", "plan"])
    assert [(each.rule, each.features) for each in result.findings] == [("lost-signal", ["visits"])]


def test_a_date_that_is_rewritten_after_the_outcome_is_a_leak_and_not_drift():
    table = Table(3000)
    y = table.event()
    touched = (y == 1) & table.chance(0.6)
    day = np.where(touched, table.rng.integers(600, 690, 3000), table.rng.integers(600, size=3000))
    case = table.case(y, {"modified": table.days()[3 * day]})
    assert named(case, "likely-leak") == [{"modified"}]


def test_one_very_frequent_customer_does_not_hide_the_others():
    table = Table(3000)
    who = np.where(table.chance(0.15), 0, table.rng.integers(100, size=3000))
    y = table.amount(table.rng.normal(0, 2, 100)[who])
    assert only(table.case(y, {"who": [f"p{each}" for each in who]}), RULE).features == ["who"]


@pytest.mark.parametrize("in_use", [False, True])
def test_subjects_with_one_label_each_are_asked_about_though_their_key_looks_like_a_leak(in_use):
    table = Table(1200)
    who = np.repeat(np.arange(60), 20)
    columns = {f"m{i}": table.rng.normal(size=60)[who] + table.normal(0.15) for i in range(6)}
    case = table.case(
        table.rng.integers(2, size=60)[who], columns | {"who": [f"p{i}" for i in who]}
    )
    stated = [{"features": ["who"], "reason": "on the form", "by": "board"}]
    keys = {"features": [*columns, *["who"] * in_use], "available": stated * in_use}
    assert [each.features for each in lint(case, RULE, **keys).findings] == [["who"]]
