"""Making a table worse never makes its verdict better."""

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named

LEAK, ASKED, OVERLAP = "likely-leak", "dominant-feature", "holdout-overlap"
# From a table and its target: one more leak, each on rows of its own.
MARKS = {
    "amount": lambda t, y: y * t.chance(0.9) * np.exp(t.normal()),
    "filled": lambda t, y: np.where(y & t.chance(0.7), t.normal(), np.nan),
    "flag": lambda t, y: y * t.chance(0.6),
    "status": lambda t, y: np.where(y & t.chance(0.7), "shut", t.rng.choice(["a", "b"], t.rows)),
}


def faulty(fault, seed):
    table = Table(900, seed)
    y = table.event()
    if fault == LEAK:
        return table, *table.case(y, {"leak": MARKS["filled"](table, y)})
    frame, keys = table.case(y)
    return table, pd.concat([frame, frame[y == 1]], ignore_index=True), keys


def more_leaks(rng, frame, keys):
    marks = (frame["y"] * (rng.random(len(frame)) < 0.8) * rng.random(len(frame)) for _ in range(7))
    return frame.assign(**{f"more{i}": each for i, each in enumerate(marks)}), keys


def unused_columns(rng, frame, keys):
    features = [name for name in frame if name != "y"]
    extra = {"loaded": rng.normal(size=len(frame)), "batch": rng.integers(30, size=len(frame))}
    return frame.assign(**extra), keys | {"features": features}


def declared(role, values):
    def change(rng, frame, keys):
        column = values(rng, frame)
        # Copies of a row keep its group and time, but the split ignores both.
        return frame.assign(**{role: column}), keys | {role: role}

    return change


WORSE = {
    "more leaks": more_leaks,
    "smooth leaks": lambda rng, frame, keys: (
        frame.assign(**{f"s{i}": frame["y"] + rng.normal(0, 0.3, len(frame)) for i in range(6)}),
        keys,
    ),
    "duplicated rows": lambda rng, frame, keys: (pd.concat([frame] * 3), keys),
    "unused columns": unused_columns,
    "three groups": declared("group", lambda rng, frame: frame["plan"]),
    "many groups": declared("group", lambda rng, frame: rng.integers(99, size=len(frame))),
    "a time": declared("time", lambda rng, frame: np.arange(len(frame))),
    "shuffled rows": lambda rng, frame, keys: (frame.sample(frac=1, random_state=rng), keys),
    "sorted rows": lambda rng, frame, keys: (frame.sort_values("y"), keys),
    "another seed": lambda rng, frame, keys: (frame, {"split": {"method": "random", "seed": 7}}),
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("change", WORSE)
@pytest.mark.parametrize("fault", [LEAK, OVERLAP])
def test_a_failing_table_still_fails(fault, change, seed):
    table, frame, keys = faulty(fault, seed)
    findings = lint(WORSE[change](table.rng, frame, keys), LEAK, OVERLAP).findings
    assert "error" in [each.severity for each in findings] or (fault, change) == (
        OVERLAP,
        "smooth leaks",
    )
    if fault == LEAK:
        assert "leak" in [name for each in findings for name in each.features]
    elif "leaks" not in change:  # their new values make each copy a row of its own
        assert "rows" in [each.subject for each in findings]


@pytest.mark.parametrize("kind", MARKS)
def test_leaks_that_outnumber_the_honest_columns_are_all_named(kind):
    table = Table(2000)
    y = table.event()
    leaks = {f"leak{i}": MARKS[kind](table, y) for i in range(12)}
    assert set().union(*named(table.case(y, leaks), LEAK)) == set(leaks)


def test_marks_and_the_number_behind_the_label_do_not_hide_each_other():
    table = Table(2000)
    y = table.event()
    leaks = {f"leak{i}": MARKS["amount"](table, y) for i in range(8)}
    leaks["days"] = 30 * y + table.rng.uniform(0, 30, table.rows)
    assert set().union(*named(table.case(y, leaks), LEAK)) == set(leaks)


@pytest.mark.parametrize(("count", "wrong"), [(1, 0.06), (2, 0.06), (8, 0.06), (4, 0.13)])
def test_any_number_of_noisy_copies_is_asked_about(count, wrong):
    table = Table()
    y = table.event()
    copies = {f"copy{i}": y ^ table.chance(wrong) for i in range(count)}
    said = lint(table.case(y, copies), LEAK, ASKED).findings
    assert {name for finding in said for name in finding.features} == set(copies)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("where", ["recent", "old", "source"])
def test_a_copy_in_some_rows_only(where, numeric):
    table = Table(3000)
    y, order = table.amount() if numeric else table.event(), np.arange(table.rows)
    source = table.rng.choice(["north", "south", "web"], table.rows)
    rows = {"recent": order > 1800, "old": order < 900, "source": source == "web"}[where]
    copy = np.where(rows, 3 * y + 1, 3 * table.rng.permutation(y) + 1)
    columns = {"day": table.days(), "source": source, "a": copy}
    assert named(table.case(y, columns, time="day", split={"method": "time"}), LEAK) == [{"a"}]


@pytest.mark.parametrize(
    "spell",
    [
        lambda t, y: np.where(y, t.frame["colour"] + " ", t.frame["colour"]),
        lambda t, y: np.where(
            y & t.chance(0.7), np.inf, np.where(t.chance(0.4), np.nan, t.normal())
        ),
        lambda t, y: np.where(t.chance(0.5), np.where(y, "n/a", ""), t.normal().round(2)),
    ],
)
def test_a_spelling_that_marks_a_class(spell):
    table = Table()
    y = table.event()
    assert named(table.case(y, {"a": spell(table, y)}), LEAK) == [{"a"}]
    assert named(table.case(y, {"a": spell(table, table.rng.permutation(y))}), LEAK) == []


def test_oversampling_a_very_rare_class():
    frame, keys = Table(4000).case(np.arange(4000) < 12)
    grown = pd.concat([frame, frame[:12].sample(3976, replace=True, random_state=0)])
    assert named((grown, keys), OVERLAP)


def test_a_coarse_table_tripled_by_a_join():
    table = Table(3000)
    coarse = pd.DataFrame(table.rng.integers(4, size=(3000, 8))).rename(columns=str)
    frame = coarse.assign(y=table.chance(0.3))
    keys = {"split": {"method": "random"}}
    assert named((frame, keys), OVERLAP) == []
    assert named((pd.concat([frame] * 3), keys), OVERLAP)


@pytest.mark.parametrize("derived", [lambda a, b: a * 100, lambda a, b: a + b / 7])
def test_a_derived_column_does_not_turn_chance_repeats_into_copies(derived):
    table = Table(3000)
    a, b = table.normal(10).round(1) + 0.05, table.rng.integers(9, size=3000)
    frame = pd.DataFrame({"a": a, "b": b, "c": derived(a, b), "y": table.event()})
    assert named((frame, {"split": {"method": "random"}}), OVERLAP) == []
