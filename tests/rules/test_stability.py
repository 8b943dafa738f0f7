"""Importance across periods and groups."""

import numpy as np
import pytest
from planted import Table, named

RULE = "unstable-importance"
EFFECTS = {
    "fades": lambda share: 1.5 * (share < 0.4),
    "starts late": lambda share: 1.5 * (share > 0.4),
    "reverses": lambda share: np.where(share < 0.4, 1, -1),
    "steady": lambda share: 1,
}


@pytest.mark.parametrize("by", ["time", "group"])
@pytest.mark.parametrize("name", EFFECTS)
def test_an_effect_that_changes_is_named(name, by):
    table = Table(3000)
    x, site = table.normal(), np.arange(table.rows) * 10 // table.rows
    y = table.amount(x * EFFECTS[name](site / 10))
    columns = {"a": x, "key": table.days() if by == "time" else site}
    case = table.case(y, columns, split={"method": by}, **{by: "key"})
    assert named(case, RULE) == ([] if name == "steady" else [{"a"}])


def test_twins_that_take_turns_are_stable():
    table = Table(3000)
    columns = {f"a{i}": table.frame["age"] + table.normal(0.01) for i in range(4)}
    assert named(table.case(table.event(), columns), RULE) == []
