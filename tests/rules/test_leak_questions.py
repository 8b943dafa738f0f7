"""Formulas, windows and statuses; what is only asked about; and who is not blamed."""

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named, only

LEAK, ASKED = "likely-leak", "dominant-feature"


def amounts(table, count):
    return [table.rng.gamma(3, 10, table.rows).round(1) for _ in range(count)]


def test_a_sum_that_reads_blanks_as_zero():
    table = Table()
    parts = {
        f"part{i}": np.where(table.chance(0.7), np.nan, x) for i, x in enumerate(amounts(table, 4))
    }
    y = pd.DataFrame(parts).sum(axis=1) + (base := amounts(table, 1)[0])
    assert named(table.case(y, parts | {"base": base}), LEAK) == [{*parts, "base"}]


def test_a_root():
    table = Table()
    a, b = table.normal(30).round(2), table.normal(30).round(2)
    finding = only(table.case(np.hypot(a, b).round(4), {"a": a, "b": b}), LEAK)
    assert (set(finding.features), "√" in finding.message) == ({"a", "b"}, True)


def test_a_sum_with_a_missing_term_and_its_look_alike():
    table = Table()
    *parts, absent = amounts(table, 7)
    columns = {f"part{i}": each for i, each in enumerate(parts)}
    assert named(table.case(sum(parts) + absent / 2, columns), LEAK) == [set(columns)]
    assert named(table.case(sum(parts) + table.normal(9), columns), LEAK) == []


def test_a_part_of_the_total_is_a_question():
    table = Table()
    part, rest, shared = amounts(table, 3)
    case = table.case(part + rest / 2 + shared, {"a": part + shared, "b": shared + table.normal(3)})
    (finding, *_) = lint(case, LEAK, ASKED).findings
    assert (finding.rule, finding.evidence["mechanism"]) == (ASKED, "part")


def test_a_difference_that_holds_on_a_fifth_of_the_rows():
    table = Table()
    y, planned = table.amount().round(2), table.rng.uniform(0, 2400, table.rows).round()
    actual = np.where(table.chance(0.22), planned + y, table.rng.permutation(planned))
    noise = {f"other{i}": y + table.normal(2) for i in range(8)}
    assert "a" in set().union(*named(table.case(y, {"a": actual, "b": planned, **noise}), LEAK))


def test_of_two_dates_only_the_later_is_accused():
    table = Table()
    y = np.maximum((8 * table.amount()).round(), 0)
    due = table.days()
    paid = due + pd.to_timedelta(np.where(y, y, -table.rng.integers(60, size=table.rows)), unit="D")
    result = lint(table.case(y, {"due": due, "paid": paid}), LEAK)
    assert [finding.features for finding in result.findings] == [["paid"]]
    assert "due" in result.recommended


def test_a_nearly_pure_comparison_accuses_the_more_varied_member():
    table = Table()
    y = table.event()
    opening = table.rng.integers(1, 100, table.rows)
    closing = opening * np.where(y ^ table.chance(0.048), 1 + table.rng.random(table.rows), 1)
    finding = only(table.case(y, {"a": opening, "b": closing.round(2)}), LEAK)
    assert (finding.features, finding.evidence["mechanism"]) == (["b"], "status")


def test_a_status_that_is_nearly_pure_both_ways_and_its_flags():
    table = Table()
    y = np.digitize(table.amount(), [-1, 1])
    status = 2 * np.where(table.chance(0.08), table.rng.integers(3, size=table.rows), y)
    status = np.array(list("pqrstu"))[status + table.chance(0.5)]
    flags = pd.get_dummies(status).astype(int)
    case = table.case(np.array(list("abc"))[y], {"status": status, **flags})
    assert {"status"} in named(case, LEAK)
    assert set().union(*named(case, LEAK), *named(case, ASKED)) == {"status", *flags}


def panel(seed=0, stores=6, days=250):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "store": np.repeat(list("abcdefgh")[:stores], days),
            "day": np.tile(pd.date_range("2024-01-01", periods=days), stores),
            "price": rng.normal(size=stores * days),
        }
    )
    level = pd.Series(rng.normal(size=len(frame))).ewm(alpha=0.1).mean()
    return frame.assign(
        y=(50 + 12 * level - 2 * frame["price"] + rng.normal(size=len(frame))).round(1)
    )


WINDOWS = {
    "rolling": lambda y: y.rolling(7).mean(),
    "long": lambda y: y.rolling(90, min_periods=1).sum(),
    "centred": lambda y: y.rolling(5, center=True).mean(),
    "expanding": lambda y: y.expanding().mean(),
    "exponential": lambda y: y.ewm(alpha=0.3, adjust=False).mean(),
    "lead": lambda y: y.shift(-3),
}
ROLES = {
    "declared": {"time": "day", "group": "store", "split": {"method": "time"}},
    "guessed": {"split": {"method": "random"}},
}


@pytest.mark.parametrize("roles", ROLES)
def test_windows_that_hold_their_own_row_and_shifted_ones(roles):
    frame = panel()
    sales = frame.groupby("store")["y"]
    for name, window in WINDOWS.items():
        frame[name] = sales.transform(window)
        frame[f"old {name}"] = frame.groupby("store")[name].shift(4)
    findings = lint((frame.sample(frac=1, random_state=0), ROLES[roles]), LEAK).findings
    said = {name: each.message for each in findings for name in each.features}
    assert set(said) == set(WINDOWS)
    assert "from 6 rows back to its own row, by `day` within each `store`" in said["rolling"]


def test_lags_in_a_file_with_its_newest_row_first_are_not_accused():
    frame = panel(stores=1, days=900).drop(columns=["store", "day"])
    for name in ("rolling", "expanding", "exponential"):
        frame[name] = WINDOWS[name](frame["y"]).shift()
    assert named((frame[::-1], ROLES["guessed"]), LEAK) == []


def cut_off(t):
    score = t.rng.uniform(300, 900, t.rows).round()
    return np.where(score < 550, 0, t.event(2)), score


def smokers(t):
    smoker = t.chance(0.25)
    return 9000 * np.exp(t.amount() / 4) + smoker * t.rng.gamma(
        6, 3000, t.rows
    ) + 9000 * smoker, smoker


def large_gain(t):
    gain = t.chance(0.15) * t.rng.uniform(0, 15000, t.rows).round()
    return t.event() | (gain > 7000), gain


def customers(t):
    who = t.rng.integers(60, size=t.rows)
    return t.event(np.where(who < 12, 9, 0)), np.char.add("c", who.astype(str))


@pytest.mark.parametrize("make", [cut_off, smokers, large_gain, customers])
def test_what_an_honest_process_could_make_is_a_question_at_most(make):
    table = Table(5000)
    y, column = make(table)
    assert named(table.case(y, {"a": column}), LEAK) == []


def test_values_beyond_the_usual_ones_are_accused_where_a_cut_off_is_not():
    table = Table(4000)
    y = table.event()
    rate = table.rng.uniform(4, 20, table.rows) + y * table.chance(0.6) * table.rng.uniform(
        3, 12, table.rows
    )
    assert named(table.case(y, {"a": rate}), LEAK) == [{"a"}]


def test_a_block_of_related_strong_columns_is_one_question():
    table = Table()
    length = 5 * table.normal()
    block = {f"stat{i}": length + table.normal(1 + i) for i in range(5)}
    assert named(table.case(table.amount(length), block), ASKED) == [set(block)]


# From a table, its target and a smooth late column: the name and values of a relative.
RELATIVES = {
    "missing": lambda t, y, late: ("b", np.where(np.isnan(late), np.nan, y + t.normal(2))),
    "through": lambda t, y, late: ("b", np.nan_to_num(late) + t.normal(0.3)),
    "name": lambda t, y, late: ("final_fee", y + t.normal(2)),
}


@pytest.mark.parametrize("tie", RELATIVES)
def test_relatives_of_a_column_that_is_declared_late(tie):
    table = Table()
    y = table.event()
    late = np.where(table.chance(0.1), np.nan, y + table.normal())
    name, values = RELATIVES[tie](table, y, late)
    columns = {"final_bill": late, name: values}
    finding = only(table.case(y, columns, unavailable=["final_bill"]), ASKED)
    assert (finding.features, finding.evidence["tie"]) == ([name], tie)
    assert named(table.case(y, columns, exclude=["final_bill"]), ASKED) == []


def test_a_name_alone_raises_nothing_and_an_accepted_leak_has_no_relatives():
    table = Table()
    y = table.event()
    columns = {
        "final_bill": y * table.chance(0.5),
        "final_fee": y + table.normal(2),
        "final_x": table.normal(),
    }
    assert named(table.case(y, columns), ASKED) == [{"final_fee"}]
    known = [{"features": ["final_bill"], "reason": "prepaid", "by": "billing"}]
    assert named(table.case(y, columns, available=known), ASKED) == []


@pytest.mark.parametrize(("blank", "asked"), [(np.nan, [{"a"}]), (0, [{"a"}]), (None, [])])
def test_rows_with_no_target_yet_are_a_hint(blank, asked):
    table = Table()
    y = table.event()
    calls, open_ = table.rng.poisson(2 + y), table.chance(0.1)
    columns = {"a": calls if blank is None else np.where(open_, blank, calls)}
    assert named(table.case(np.where(open_, np.nan, y), columns), ASKED) == asked


def test_a_column_in_question_is_set_aside_and_no_leak_is_said_to_cost_nothing():
    table = Table()
    y = table.event()
    smooth = y + table.normal(0.25)
    columns = {"a": y * table.chance(0.5), "b": smooth, "c": smooth + table.normal(0.01)}
    result = lint(table.case(y, columns))
    by_rule = {finding.rule: finding for finding in result.findings}
    assert (by_rule["redundant-pair"].severity, by_rule["redundant-pair"].remove) == ("info", [])
    assert set(by_rule["no-signal"].features) == {"idle", "colour"}
    assert by_rule[LEAK].evidence["change"]["mean"] > 0.1


def test_an_identifier_in_the_order_of_an_honest_feature_does_not_block():
    table = Table()
    order = np.argsort(np.argsort(table.risk + table.normal(0.3)))
    assert named(table.case(table.event(table.risk), {"a": order, "risk": table.risk}), LEAK) == []


def test_a_balanced_panel_of_trends_holds_no_leak():
    rng, (country, year) = np.random.default_rng(0), np.divmod(np.arange(20 * 70), 70)
    size, schooling = rng.lognormal(size=(2, 20))
    frame = pd.DataFrame({"country": country.astype(str), "number": country, "year": 1950 + year})
    frame["schooling"] = schooling[country] + year / 50 + rng.normal(0, 0.005, 1400)
    output = size[country] * (1 + year / 30) * rng.lognormal(0, 0.005, 1400)
    assert named((frame.assign(y=output), ROLES["guessed"]), LEAK) == []
    assert (
        named((frame.drop(columns="year").assign(y=year % 70 == 9), ROLES["guessed"]), LEAK) == []
    )
