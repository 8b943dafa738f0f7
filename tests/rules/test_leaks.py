"""Each mechanism is found, and each honest look-alike is left alone."""

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named, only

RULE = "likely-leak"


def group_mean(y, key):
    return pd.Series(y).groupby(key).transform("mean").to_numpy()


# From a table and its binary target: the leaking columns.
OF_A_CLASS = {
    "copy/relabelled": lambda t, y: {"a": np.where(y, "gone", "here")},
    "threshold/days": lambda t, y: {"a": np.where(y, 30, 0) + t.rng.uniform(0, 30, t.rows)},
    "region/filled": lambda t, y: {"a": np.where(y & t.chance(0.4), t.normal(), np.nan)},
    "region/missing": lambda t, y: {"a": np.where(y & t.chance(0.4), np.nan, t.normal())},
    "region/code": lambda t, y: {"a": np.where(y & t.chance(0.4), -1, t.rng.gamma(2, 9, t.rows))},
    "region/inner zero": lambda t, y: {"a": np.where(y & t.chance(0.4), 0, t.normal())},
    "region/level": lambda t, y: {
        "a": np.where(y & t.chance(0.3), "shut", t.frame["colour"][::-1])
    },
    "region/together": lambda t, y: {"a": (a := y * t.chance(0.7)), "b": a * np.exp(t.normal())},
    "comparison/paid": lambda t, y: {"a": (a := np.exp(t.normal())), "b": a * (1 - y * 0.05)},
    "combination/late": lambda t, y: {
        "a": (a := t.rng.uniform(0, 900, t.rows)),
        "b": a + 5 + 10 * y + t.rng.uniform(0, 10, t.rows),
    },
    "identifier/number": lambda t, y: {"a": np.argsort(np.argsort(y + t.normal(0.6)))},
    "identifier/text": lambda t, y: {
        "a": [f"scan_{i:05}.png" for i in np.argsort(np.argsort(y + t.normal(0.6)))]
    },
    "encoding/small shops": lambda t, y: {"a": group_mean(y, t.rng.integers(330, size=t.rows))},
    "encoding/shop": lambda t, y: {"a": group_mean(y, t.rng.integers(200, size=t.rows))},
}
OF_A_NUMBER = {
    "copy/log": lambda t, y: {"a": np.log(y)},
    "copy/distance": lambda t, y: {"a": np.abs(y - np.median(y))},
    "copy/pasted": lambda t, y: {"a": np.where(t.chance(0.3), y, t.rng.permutation(y))},
    "bands/tier": lambda t, y: {"a": np.array(["low", "mid", "top"])[np.digitize(y, [80, 130])]},
    "bands/audit": lambda t, y: {"a": np.where((y > 130) & t.chance(0.6), t.normal(), np.nan)},
    "formula/sum": lambda t, y: {"a": (a := (y * t.rng.random(t.rows)).round(2)), "b": y - a},
    "formula/ratio": lambda t, y: {
        "a": (a := t.rng.integers(2, 60, t.rows)),
        "b": (y / a).round(2),
    },
    "formula/in part": lambda t, y: {
        "a": (a := t.rng.uniform(0, 5000, t.rows).round(2)),
        "b": a + np.where(t.chance(0.4), y, t.rng.permutation(y)),
    },
    "encoding/street": lambda t, y: {"a": group_mean(y, t.rng.integers(200, size=t.rows))},
}


@pytest.mark.parametrize("name", [*OF_A_CLASS, *OF_A_NUMBER])
def test_a_leak_is_named_with_its_mechanism(name):
    table = Table()
    y = table.event() if name in OF_A_CLASS else (100 * np.exp(table.amount() / 4)).round(2)
    columns = (OF_A_CLASS | OF_A_NUMBER)[name](table, y)
    finding = only(table.case(y, columns), RULE)
    assert set(finding.features) == set(columns)
    assert finding.evidence["mechanism"] == name.partition("/")[0]
    assert finding.charts
    assert finding.cost


def test_a_label_from_two_unrelated_amounts_is_a_leak():
    table = Table()
    promised, actual = table.normal(8) + 100, table.rng.gamma(9, 11, table.rows)
    late = (actual > promised) & ~table.chance(0.04)
    finding = only(table.case(late, {"promised": promised, "actual": actual}), "likely-leak")
    assert "actual" in finding.features
    assert finding.evidence["mechanism"] == "comparison"


def test_a_flag_that_starts_at_a_limit_of_the_target_is_named_by_its_value():
    table = Table()
    y = table.amount()
    smoker = np.where((y > 1.5) & table.chance(0.6), "yes", "no")
    finding = only(table.case(y, {"smoker": smoker}), "dominant-feature")
    assert finding.message.startswith("`smoker` is `yes` in")


def test_a_leave_one_out_encoding_is_a_leak():
    table = Table()
    y, shop = table.amount(), table.rng.integers(100, size=table.rows)
    size = np.bincount(shop)[shop]
    columns = {"shop": shop.astype(str), "a": (group_mean(y, shop) * size - y) / (size - 1)}
    assert named(table.case(y, columns), RULE) == [{"a"}]


def test_an_encoding_of_either_class_is_a_leak():
    table = Table()
    y, shop = table.event(), table.rng.integers(30, size=table.rows)
    size = np.bincount(shop)[shop]
    for encoded in (y, 1 - y):
        columns = {"shop": shop, "a": (group_mean(encoded, shop) * size - encoded) / (size - 1)}
        assert named(table.case(y, columns), RULE) == [{"a"}]


def test_rows_that_weigh_nothing_do_not_hide_a_leak():
    table = Table()
    y = table.event()
    flag = y * table.chance(0.5)
    assert named(table.case(y, {"a": flag, "w": 1 - flag}, weight="w"), RULE) == [{"a"}]


def test_one_class_of_many_and_a_rare_class():
    table = Table(3000)
    y = np.digitize(table.amount(), [-1, 0, 1])
    flag = (y == 2) & table.chance(0.3)
    assert named(table.case(np.array(list("wxyz"))[y], {"a": flag}), RULE) == [{"a"}]
    assert named(table.case(np.array(list("wxyz"))[y], {"a": y >= 2}), RULE) == [{"a"}]
    y = table.event(-3.8)
    assert named(table.case(y, {"a": y * table.chance(0.5)}), RULE) == [{"a"}]


# From a table: an honest column and its effect.
HONEST = {
    "steep": lambda t: (x := t.normal(), 5 * x),
    "long tail": lambda t: (x := np.exp(t.normal()), 2 * x - 3),
    "strong flag": lambda t: (x := t.chance(0.3), 3 * x - 1),
    "count": lambda t: (x := t.rng.poisson(2, t.rows), 1.5 * x - 3),
    "telling gaps": lambda t: (x := np.where(t.chance(0.3), np.nan, 1), 2 * np.isnan(x)),
    "zero for most": lambda t: (x := t.chance(0.3) * np.exp(t.normal()), 2.5 * np.log1p(3 * x)),
    "known group rate": lambda t: (x := t.normal()[t.rng.integers(150, size=t.rows)], x),
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", HONEST)
def test_an_honest_column_is_not_accused(name, seed):
    table = Table(2500, seed)
    column, effect = HONEST[name](table)
    assert named(table.case(table.event(effect), {"a": column}), RULE) == []


def test_yesterdays_value_is_a_question_and_no_leak():
    table = Table()
    price = 500 + np.cumsum(table.rng.normal(0.3, 1, table.rows + 1))
    findings = lint(table.case(price[1:], {"a": price[:-1]}), RULE, "dominant-feature").findings
    assert [(f.rule, f.features) for f in findings] == [("dominant-feature", ["a"])]


@pytest.mark.parametrize(("sign", "asked"), [(1, [{"a"}]), (-1, [])])
def test_a_telling_date_after_the_rows_time_is_a_question(sign, asked):
    table = Table()
    y = table.event()
    lag = pd.to_timedelta(sign * (900 + 200 * y + table.normal(200)).round(), unit="D")
    case = table.case(y, {"day": table.days(), "a": table.days() + lag}, time="day")
    assert named(case, "dominant-feature") == asked


def test_a_dominant_feature_is_asked_about_and_an_ordinary_one_is_not():
    table = Table()
    x = table.normal()
    assert named(table.case(table.event(4 * x), {"a": x}), "dominant-feature") == [{"a"}]
    assert named(table.case(table.event(x), {"a": x}), "dominant-feature") == []


def test_a_leak_does_not_make_the_drivers_look_useless():
    table = Table()
    y = table.event()
    assert named(table.case(y, {"a": y}), "no-signal") == [{"idle", "colour"}]


def test_half_of_a_joint_leak_is_no_leak_and_its_partner_is_not_offered_back():
    table = Table()
    y = table.event()
    case = table.case(y, OF_A_CLASS["comparison/paid"](table, y), features=[*table.frame, "a"])
    result = lint(case)
    assert result.passed
    assert "b" not in result.recommended


def test_a_rare_value_is_never_shown():
    table = Table()
    y = table.event()
    notes = np.where(y & table.chance(0.3), [f"secret {i}" for i in range(table.rows)], "none")
    finding = only(table.case(y, {"a": notes}), RULE)
    assert finding.features == ["a"]
    assert "secret" not in repr(finding)


def test_a_pure_level_that_the_other_features_expect_is_no_leak():
    """Against the base rate alone, the level would look impossible."""
    table = Table(4000)
    parts = {f"part{i}": table.normal() for i in range(3)}
    total = sum(parts.values())
    y = (total + table.normal(0.3) > 0).astype(int)
    assert named(table.case(y, {**parts, "a": total > 1.8}), RULE) == []


def test_a_few_customers_with_one_outcome_each_are_not_a_leak():
    table = Table(3000)
    who = np.arange(3000) // 50
    y = table.rng.integers(2, size=60)[who]
    flag = np.isin(who, np.unique(who[y == 1])[:4])
    assert named(table.case(y, {"who": who, "a": flag}, group="who"), RULE) == []
    assert named(table.case(y, {"a": flag}), RULE) == [{"a"}]


def test_the_best_of_a_scale_of_grades_is_no_leak():
    table = Table(6000)
    grade = table.rng.integers(7, size=6000)
    y = table.chance(np.array([0.008, 0.05, 0.2, 0.4, 0.6, 0.7, 0.8])[grade])
    assert named(table.case(y, {"a": np.array(list("ABCDEFG"))[grade]}), RULE) == []


def test_a_small_pure_patch_inside_an_amount_is_no_leak():
    table = Table(6000)
    price, y = table.rng.uniform(0, 100, 6000), table.event()
    y[(price > 50) & (price < 53)] = 1
    assert named(table.case(y, {"a": price}), RULE) == []


def test_numbering_by_outcome_is_found_where_the_other_columns_already_score_perfectly():
    table = Table(400)
    y = (np.arange(400) < 250).astype(int)
    columns = {f"lab{i}": 2.2 * y + table.normal() for i in range(12)} | {"id": np.arange(400)}
    assert {"id"} in named(table.case(y, columns), "likely-leak")
