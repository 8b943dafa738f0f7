"""The one-hot columns of a category count as one feature."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint

from featlint.config.load import load
from featlint.measurements.one_hot import one_hot_sets


@pytest.fixture
def case():
    """Only one region matters, and one is rare."""
    table = Table(2500)
    region = table.rng.choice(list("nsewx"), table.rows, p=[0.3, 0.3, 0.2, 0.197, 0.003])
    levels = pd.DataFrame({"region": region, "sex": table.rng.choice(["f", "m"], table.rows)})
    return table.case(table.amount(2 * (region == "n")), pd.get_dummies(levels, dtype=int))


def test_no_level_is_a_twin_a_constant_or_without_signal(case):
    result = lint(case, "redundant-pair", "constant-feature", "no-signal")
    (finding,) = result.findings
    assert set(finding.features) - {"colour"} == {"idle", "sex_f", "sex_m"}
    shuffled = {row.permutation for row in result.features if row.name.startswith("region_")}
    assert len(shuffled) == 1 and shuffled.pop().low > 0.2


def test_select_keeps_all_levels_or_none_and_honours_keep(case, cli):
    case[0].to_csv("data.csv", index=False)
    config = Path("featlint.yaml")
    config.write_text("data: data.csv\ntarget: y\nsplit: {method: random}\nkeep: [idle]\n")
    assert cli("select", "--write").exit_code == 0
    settings = load(config).settings
    regions = {name for name in case[0] if name.startswith("region_")}
    assert set(settings.features) == {"age", "visits", "plan", "idle", *regions}
    assert [step.method for step in settings.selection] == ["permutation"]


def test_which_flags_spell_a_category():
    rng = np.random.default_rng(0)
    level, other = rng.integers(3, size=(2, 500))
    columns = {f"city=={k}": level == k for k in (1, 2)}  # the first level was dropped
    columns |= {"has_car": rng.random(500) < 0.5, "has_dog": rng.random(500) < 0.5}
    columns |= {name: other == k for k, name in enumerate(["red", "green", "blue"])}
    columns |= {f"rare_{k}": np.arange(500) == k for k in range(2)}  # apart by chance
    found = one_hot_sets({name: flag.astype(float) for name, flag in columns.items()})
    assert found == [("city", ["city==1", "city==2"]), ("red to blue", ["red", "green", "blue"])]
