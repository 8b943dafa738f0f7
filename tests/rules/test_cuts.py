"""Signal that was left out, and why."""

import numpy as np
import pytest
from planted import Table, lint, named, only

RULE, KEPT = "correlation-cut", ["age", "visits", "plan"]
CUT = {"method": "correlation", "threshold": 0.1}

# From a table: a column that r misses, and its effect.
MISSED = {
    "curve": lambda t: (x := t.normal(), x**2),
    "cycle": lambda t: (x := t.rng.uniform(0, 6 * np.pi, t.rows), 1.5 * np.cos(x)),
    "outliers": lambda t: (np.where(t.chance(0.02), t.normal(9999), x := t.normal()), x),
    "category": lambda t: (x := t.rng.choice(list("pqrs"), t.rows), 1.5 * (x == "q")),
    "gaps": lambda t: (x := np.where(t.chance(0.3), np.nan, t.normal()), 1.5 * np.isnan(x)),
}


@pytest.mark.parametrize("reason", MISSED)
def test_a_lost_column_is_named_with_its_reason(reason):
    table = Table()
    column, effect = MISSED[reason](table)
    case = table.case(table.amount(effect), {"a": column}, features=KEPT, selection=CUT)
    finding = only(case, RULE)
    assert (finding.severity, finding.features) == ("error", ["a"])
    assert finding.evidence["lost"]["a"]["reason"] == reason
    assert finding.evidence["change"]["low"] > 0


def test_a_suppressor_is_named_with_its_partner():
    table = Table()
    skill, speed = table.normal(), table.normal()
    columns = {"mark": skill + speed, "speed": speed}
    case = table.case(table.amount(1.5 * skill), columns, features=[*KEPT, "mark"], selection=CUT)
    lost = only(case, RULE).evidence["lost"]
    assert {name: (e["reason"], e["with"]) for name, e in lost.items()} == {
        "speed": ("suppressor", "mark")
    }


def test_an_xor_is_found_among_noise():
    table = Table()
    columns = {f"n{i}": table.normal() for i in range(150)}
    y = table.amount(1.5 * np.sign(columns["n7"] * columns["n90"]))
    lost = only(table.case(y, columns, features=KEPT, selection=CUT), RULE).evidence["lost"]
    assert {name: each["with"] for name, each in lost.items()} == {"n7": "n90", "n90": "n7"}


def test_twins_crowd_out_a_weaker_signal():
    table = Table(3000)
    weak = table.normal()
    columns = {"months": 12 * table.frame["age"] + table.normal(), "weak": weak}
    top = {"method": "correlation", "top_k": 3}
    case = table.case(table.amount(0.4 * weak), columns, selection=top, exclude=["plan"])
    assert only(case, RULE).evidence["lost"]["weak"]["reason"] == "crowded"


def test_a_harmless_cut_is_information_and_a_leak_is_not_offered_back():
    table = Table()
    y = table.event()
    leak = np.where(y & table.chance(0.5), table.normal(), np.nan)
    finding = only(table.case(y, {"a": leak}, features=KEPT, selection=CUT), RULE)
    assert (finding.severity, finding.features) == ("info", [])


def test_an_undeclared_cut_is_recognised_and_another_loss_goes_to_lost_signal():
    table = Table()
    x = table.normal()
    columns = {"a": x, **{f"n{i}": table.normal() for i in range(4)}}
    for effect, rule in ((x**2, RULE), (1.2 * x, "lost-signal")):
        case = table.case(table.amount(effect), columns, features=KEPT)
        findings = lint(case, RULE, "lost-signal").findings
        assert [(finding.rule, finding.features) for finding in findings] == [(rule, ["a"])]
    assert named(table.case(table.amount(), columns, features=KEPT), "lost-signal") == []


def test_a_very_low_twin_cut_is_replayed():
    table = Table()
    step = {"method": "pairwise_correlation", "threshold": 0.3}
    result = lint(
        table.case(table.amount(), {"a": table.frame["age"] + table.normal(20)}, selection=step)
    )
    assert [row.name for row in result.features if not row.used] == ["a"]


def test_a_twin_cut_that_is_too_low_or_keeps_the_weaker_twin():
    table = Table(3000)
    good = table.normal()
    columns, y = {"poor": good + table.normal(0.4), "good": good}, table.amount(2 * good)

    def findings(threshold, columns):
        step = {"method": "pairwise_correlation", "threshold": threshold}
        return lint(table.case(y, columns, selection=step), "redundancy-cut").findings

    (finding,) = findings(0.9, columns)
    assert "kept `poor` over the stronger `good`" in finding.message
    better = dict(reversed(columns.items()))
    assert findings(0.9, better) == []
    assert "0.5" in findings(0.5, better)[0].message
