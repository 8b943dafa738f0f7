"""Features that repeat each other."""

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named, only

RULE = "redundant-pair"
TWINS = {
    "negative": ("age", lambda t: -t.frame["age"] + t.normal(3)),
    "monotone": ("age", lambda t: np.exp(t.frame["age"] / 3 + t.normal(0.8))),
    "bands": ("age", lambda t: pd.qcut(t.frame["age"], 4, labels=list("wzxy")).astype(str)),
    "with gaps": ("age", lambda t: t.frame["age"].where(t.chance(0.6))),
    "relabelled": ("plan", lambda t: t.frame["plan"].str.upper().where(t.chance(0.8)) + "!"),
}


@pytest.mark.parametrize("kind", TWINS)
def test_twins_of_every_type_are_found_and_the_better_is_kept(kind):
    table = Table(2500)
    original, make = TWINS[kind]
    finding = only(table.case(table.amount(), {"a": make(table)}), RULE)
    assert set(finding.features) == {original, "a"}
    assert (finding.evidence["keep"], finding.remove) == (original, ["a"])


def test_look_alikes_are_not_twins():
    table = Table(2500)
    few, most = table.chance(0.01), table.chance(0.7)
    columns = {"related": table.frame["age"] + table.normal(7)}
    columns["garden"] = np.where(most, 0, np.exp(table.normal()))
    columns["fence"] = np.where(most, "none", table.rng.choice(["wood", "wire"], table.rows))
    for i in range(2):
        columns[f"outlier{i}"] = np.where(few, 1e6, table.normal())
        columns[f"coded{i}"] = np.where(most, -999, table.normal())
    columns |= {f"rare{i}": np.where(table.chance(0.04), table.normal(), np.nan) for i in range(15)}
    assert named(table.case(table.amount(), columns), RULE) == []


def test_a_pair_whose_difference_is_the_signal_is_kept_whole():
    table = Table(3000)
    level, gap = table.normal(), table.normal()
    finding = only(table.case(table.amount(2 * gap), {"a": level, "b": level + 0.4 * gap}), RULE)
    assert (finding.remove, finding.severity) == ([], "info")


def test_spokes_of_a_hub_are_not_dropped_for_each_other():
    table = Table(3000)
    hub = table.normal()
    spokes = {name: hub + table.normal(0.42) for name in "ab"}
    finding = only(table.case(table.amount(spokes["a"]), {"hub": hub, **spokes}), RULE)
    assert (set(finding.features), finding.remove) == ({"hub", "a", "b"}, ["hub"])


def test_one_hub_is_preferred_to_two_spokes():
    table = Table(3000)
    hub = table.normal()
    spokes = {name: hub + table.normal(0.42) for name in "ab"}
    for y in (table.amount(), table.amount(0.3 * hub + 0.05 * spokes["a"])):
        assert set(only(table.case(y, {"hub": hub, **spokes}), RULE).remove) == {"a", "b"}


@pytest.mark.parametrize("seed", range(4))
def test_the_finer_of_two_twins_is_kept(seed):
    table = Table(600, seed)
    income = table.normal()
    columns = {"band": np.floor(2 * income), "income": income}
    assert only(table.case(table.amount(0.1 * income), columns), RULE).remove == ["band"]


def test_twins_on_few_rows_say_how_many():
    table = Table(2000)
    rare = np.where(np.arange(2000) % 20, np.nan, table.normal())
    finding = only(table.case(table.amount(), {"a": rare, "b": rare + table.normal(0.01)}), RULE)
    assert f"the {finding.evidence['rows']} training rows" in finding.message
    assert 60 < finding.evidence["rows"] <= 100


def test_no_advice_both_keeps_and_drops_a_twin():
    table = Table()
    result = lint(table.case(table.amount(), {"spare": -table.frame["idle"]}), RULE, "no-signal")
    twins, idle = result.findings
    assert {"idle", "spare"} <= set(idle.features) and "Keep" not in twins.advice


def test_twins_in_the_tail_of_the_ranking_draw_no_second_warning():
    table = Table(6000)
    weak = table.normal()
    case = table.case(table.amount(0.25 * weak), {"a": weak, "b": weak + table.normal(0.1)})
    assert (named(case, RULE), named(case, "split-credit")) == ([{"a", "b"}], [])


def test_each_threshold_shows_what_it_would_remove():
    table = Table()
    age = table.frame["age"]
    columns = {"close": age + table.normal(2), "loose": age + table.normal(9)}
    cuts = lint(table.case(table.amount(), columns), RULE).twin_cuts
    assert [(cut.threshold, len(cut.removed)) for cut in cuts] == [
        (0.9, 1),
        (0.8, 1),
        (0.7, 2),
        (0.6, 2),
    ]


def test_credit_is_split_only_between_twins_that_matter():
    table = Table()
    columns = {"months": 12 * table.frame["age"], "spare": -table.frame["idle"]}
    finding = only(table.case(table.amount(), columns), "split-credit")
    assert set(finding.features) == {"age", "months"}
    weakest = min(each["mean"] for each in finding.evidence["alone"].values())
    assert weakest < finding.evidence["together"]["low"] / 2


def test_a_sum_is_a_dependency_and_a_good_fit_is_not():
    table = Table()
    total = table.frame["age"] + 5 * table.frame["visits"]
    finding = only(table.case(table.amount(), {"a": total}), "linear-dependency")
    assert finding.evidence["weights"] == pytest.approx({"age": 1, "visits": 5})
    assert (
        named(table.case(table.amount(), {"a": total + table.normal()}), "linear-dependency") == []
    )


@pytest.mark.parametrize(
    ("codes", "share"),
    [((-200, -200), 0.04), ((9999, -999), 0.3), ((-1, -1), 0.6), ((99, 99), 0.3), ((0, 0), 0.04)],
)
def test_a_shared_code_for_missing_makes_no_twins_and_hides_none(codes, share):
    table = Table()
    level, broken = table.normal(), table.chance(share)
    sensors = {"a": 70 + 5 * level, "b": 10 + 0.3 * level + table.normal(0.35), "copy": 80 + level}
    columns = {n: np.where(broken, codes[n == "b"], x.round(2)) for n, x in sensors.items()}
    assert named(table.case(table.event(), columns), RULE) == [{"a", "copy"}]


def test_no_advice_drops_what_the_config_keeps_unless_it_leaks():
    table = Table()
    y = table.event()
    columns = {"months": 12 * table.frame["age"] + table.normal(30), "zero": 0, "refund": y}
    columns["code"] = [f"c{i}" for i in range(table.rows)]
    result = lint(table.case(y, columns, keep=["month*", "zero", "code", "idle", "refund"]))
    assert {name for each in result.findings for name in each.remove} == {"age", "refund"}
    assert not any("idle" in each.features for each in result.findings)
    assert named(table.case(y, columns, keep=["months", "age"]), RULE) == []


def test_a_shared_code_for_missing_makes_no_sum_and_no_entities():
    table = Table(2000)
    age, broken = table.frame["age"], table.chance(0.05)
    readings = {"a": age.round(0) + 0.5, "b": (age + table.normal(1)).round(1), "c": table.normal()}
    columns = {name: np.where(broken, -9999, values) for name, values in readings.items()}
    case = table.case(table.amount(), columns)
    assert lint(case, "linear-dependency", "optimistic-split").findings == []
