"""How text becomes numbers, dates and categories, and how the target is understood."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import guessed, load, loaded, mixed, values

from featlint.config import load as configs
from featlint.config.roles import candidates
from featlint.config.schema import Settings
from featlint.core.errors import InputError


def column(cells, **keys):
    return loaded(pd.DataFrame({"x": cells, "y": np.arange(len(cells)) % 2}), **keys)


def labelled(y, **keys):
    return loaded(pd.DataFrame({"x": np.arange(len(y)), "y": y}), **keys)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,234.50", "-$3", "$-4", "(5.25)", "$ -"], [1234.5, -3, -4, -5.25, None]),
        (["1.234,50 €", "−7,5 EUR", "1\N{NO-BREAK SPACE}000"], [1234.5, -7.5, 1000]),
        (["12.5%", "3 %", "+1e-2"], [12.5, 3, 0.01]),
        (["1'000.5", "12,34,567", "9-"], [1000.5, 1234567, -9]),
        ([" 1", "2\t", "n/a", "#DIV/0!", "-inf", "None"], [1, 2, None, None, None, None]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["TRUE", "false", ""], [1, 0, None]),
        (["06:00", "6:00:00 PM"], [0.25, 0.75]),
        (["1"] * 5000 + ["2.5"], [1] * 5000 + [2.5]),
        (["00123", "123"], ["00123", "123"]),
        (["1", "2", "5+"], ["1", "2", "5+"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["red", "NA", "None", "?", " red"], ["red", None, "None", None, "red"]),
        (["*", None], ["*", None]),
        (["caf\xe9", "cafe\u0301"], ["café", "café"]),
    ],
)
def test_cells(cells, expected):
    assert values(column(cells), "x") == expected


@pytest.mark.parametrize(
    "format",
    [
        *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%y", "%d-%b-%y"),
        *("%B %d, %Y", "%a, %d %b %Y %H:%M:%S +0530", "%d%b%Y", "%b-%Y", "%Y-%m", "%m/%Y"),
        *("%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S-08:00"),
    ],
)
def test_dates_match_strptime(format):
    texts = pd.date_range("1999-12-25 00:10:20.5", periods=60, freq="1001h").strftime(format)
    zoned = format.replace("+0530", "%z").replace("-08:00", "%z")
    expected = pd.to_datetime(texts, format=zoned, utc=True)
    dataset = column(texts)
    assert dataset.columns[0].kind == "date"
    assert values(dataset, "x") == values(column(expected), "x")


def test_an_ambiguous_date_is_never_guessed():
    cells = ["01/02/2024", "03/04/2024"]
    assert values(column(cells), "x") == cells
    assert "either the day or the month" in guessed(column(cells))
    assert values(column(cells, read={"dates": {"x": "%d/%m/%Y"}}), "x") == [19754, 19816]
    frame = pd.DataFrame({"x": cells, "z": ["01/13/2024", None], "y": [0, 1]})
    assert values(loaded(frame), "x") == [19724, 19786]
    with pytest.raises(InputError, match=r"01/02/2024.*read\.dates"):
        loaded(frame.assign(z=1), time="x")
    with pytest.raises(InputError, match="do not fit"):
        column(cells, read={"dates": {"x": "%Y%m%d"}})


def test_an_ambiguous_number_needs_the_config_or_another_column(folder):
    Path("a.csv").write_text("x;y\n1.234;0\n999;1\n")
    with pytest.raises(InputError, match=r"1\.234.*decimal"):
        loaded("a.csv")
    assert values(loaded("a.csv", read={"decimal": "."}), "x") == [1.234, 999]
    assert values(loaded("a.csv", read={"thousands": "."}), "x") == [1234, 999]
    Path("a.csv").write_text("x;z;y\n1.234;0,5;0\n999;2;1\n")
    assert values(loaded("a.csv"), "x") == [1234, 999]


def test_overrides():
    assert values(column(["007", "12"], read={"numbers": ["x"]}), "x") == [7, 12]
    assert values(column([10.0, 20.0], categorical=["x"]), "x") == ["10", "20"]
    assert values(column([1, -999], read={"missing": ["-999"]}), "x") == [1, None]
    assert values(column(["red", "NA"], read={"missing": []}), "x") == ["red", "NA"]
    assert values(column([19700102, 19700201], read={"dates": {"x": "%Y%m%d"}}), "x") == [1, 31]


def test_a_stray_word_among_many_numbers_is_a_stated_gap():
    dataset = column([*map(str, range(30)), "pending"])
    assert values(dataset, "x")[-2:] == [29, None]
    assert "a few words in `x`" in guessed(dataset)


def test_look_alike_labels_stay_apart_and_are_named():
    dataset = column(["Oslo", "OSLO", "Lima"])
    assert len(dataset.columns[0].levels) == 3
    assert "labels in `x` that differ only in letter case" in guessed(dataset)


RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("y", "task"),
    [
        ([3, 8] * 20, "binary"),
        (list("abc") * 20, "multiclass"),
        (RANDOM.integers(0, 10, 500), "multiclass"),
        (RANDOM.integers(0, 20, 500), "regression"),
        (RANDOM.poisson(1.5, 500), "regression"),
        ([100, 250, 400, 990, 1500] * 20, "regression"),
        ([0.5, 1.5, 2.5] * 20, "regression"),
    ],
)
def test_task(y, task):
    assert labelled(y).task.kind == task


@pytest.mark.parametrize(
    ("y", "given", "positive"),
    [
        (["Yes", "Yes", "No"], None, "Yes"),
        ([1, 1, -1], None, "1"),
        (["good", "good", "bad\t", "good"], None, "bad"),
        (["good", "good", "bad"], "good", "good"),
        ([True, False, False], "False", "0"),
    ],
)
def test_positive_class(y, given, positive):
    dataset = labelled(y, positive=given)
    assert dataset.summary.positive == dataset.task.classes[1] == positive


def test_rows_without_a_target_are_dropped_aloud():
    dataset = labelled(["a", None, "b", "?"])
    assert (dataset.summary.rows, values(dataset, "x")) == (2, [0, 2])
    assert "Left out 2 rows" in guessed(dataset)


@pytest.mark.parametrize(
    ("y", "keys", "words"),
    [
        (["a"] * 4, {}, "one class"),
        ([None] * 4, {}, "no values"),
        ([f"c{n}" for n in range(101)], {}, "101 classes"),
        ([0, 1, 2], {"task": "binary"}, "3 classes"),
        (["a", "b", "c"], {"task": "regression"}, "holds text"),
        (["good", "bad"], {"positive": "baad"}, "Did you mean `bad`"),
    ],
)
def test_bad_targets(y, keys, words):
    with pytest.raises(InputError, match=words):
        labelled(y, **keys)


@pytest.mark.parametrize("weight", [-1, np.nan, 0, "heavy"])
def test_bad_weights(weight):
    with pytest.raises(InputError, match="weight `w`"):
        loaded(mixed().assign(w=weight), weight="w")


def test_candidates():
    header = ["y", "t", "Torque [Nm]", "Torque N", "cancel_a", "x[1]_a", "keep"]
    barred = {"exclude": ["Torque [Nm]", "x[1]*"], "unavailable": ["cancel_*"]}
    assert candidates(header, Settings(target="y", time="t", **barred)) == ["Torque N", "keep"]


def test_a_listed_feature_is_loaded_even_if_it_is_no_candidate():
    dataset = loaded(mixed(), features=["refund"], unavailable=["ref*", "zz*"], exclude=["age"])
    assert {c.name for c in dataset.columns} == {"amount", "refund", "city", "member", "joined"}
    assert dataset.summary.candidates == 4
    assert "`zz*` matches no column" in guessed(dataset)


@pytest.mark.parametrize("key", ["features", "exclude", "unavailable", "categorical", "weight"])
def test_a_misspelt_column_gets_its_line_and_a_suggestion(folder, key):
    value = "amuont" if key == "weight" else "[amuont]"
    Path("f.yaml").write_text(f"data: a.csv\ntarget: y\n{key}: {value}\n")
    with pytest.raises(InputError, match=r"f\.yaml:3.*Did you mean `amount`"):
        load(configs.load(Path("f.yaml")), mixed())
