"""Rows of labels, labels that a test file spells in its own way, and what reading must disclose."""

import numpy as np
import pandas as pd
import pytest
from tables import assert_same, guessed, loaded, mixed, values

from featlint.core.errors import InputError

pytestmark = pytest.mark.usefixtures("folder")
TABLE = mixed().assign(y=lambda table: np.where(table["y"], "high risk", "low"))
LABELS = {
    "survey": [[f"1. Your {c}?" for c in TABLE], [f'{{"ImportId":"{c}"}}' for c in TABLE]],
    "units": [["EUR", "years", "EUR", "", "", "", ""]],
}


def saved(table, name):
    (table.to_excel if name.endswith("xlsx") else table.to_csv)(name, index=False)
    return name


def with_test_file(test, **keys):
    split = {"method": "files", "test": saved(test, "test.csv")}
    return loaded(saved(TABLE[:80], "train.csv"), split=split, **keys)


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_rows_of_labels_are_skipped(kind, suffix):
    table = TABLE.astype({"joined": str})
    labelled = pd.concat([pd.DataFrame(LABELS[kind], columns=table.columns), table])
    dataset = loaded(saved(labelled, f"labelled.{suffix}"))
    assert_same(dataset, loaded(saved(table, f"plain.{suffix}")))
    assert f"Skipped {len(LABELS[kind])} row" in guessed(dataset)


def test_a_first_row_with_words_for_numbers_is_kept():
    table = TABLE.astype(object)
    table.loc[0, ["amount", "age", "refund", "joined"]] = "refused"
    assert len(loaded(saved(table, "data.csv")).train) == len(table)


@pytest.mark.parametrize("spell", [str.upper, "{}.".format, lambda text: text.replace(" ", "_")])
def test_a_test_file_may_spell_labels_in_its_own_way(spell):
    test = TABLE[80:].assign(**{name: TABLE[name][80:].map(spell) for name in ("y", "city")})
    dataset, plain = with_test_file(test), with_test_file(TABLE[80:])
    assert_same(dataset, plain)
    assert "labels in `city` and `y`" in guessed(dataset)
    assert list(dataset.test.stored["city"]) == list(test["city"])


def test_groups_that_a_test_file_stores_as_floats_are_the_same_groups():
    dataset = with_test_file(TABLE[:40].astype({"age": float}), group="age")
    assert set(dataset.test.group) <= set(dataset.train.group)


def test_a_test_file_that_has_both_spellings_keeps_them_apart():
    cities = ["Köln", "KÖLN"] * 20
    dataset = with_test_file(TABLE[80:].assign(city=cities))
    assert values(dataset, "city", dataset.test) == cities
    assert "not seen in the 80 training rows: `city` in 20 rows." in guessed(dataset)
    assert "not seen" not in guessed(with_test_file(TABLE[80:]))


def test_a_test_file_with_other_classes_is_refused():
    test = TABLE[80:].assign(y=TABLE["y"][80:].replace("low", "safe"))
    with pytest.raises(InputError, match="`y` is `safe`, which no training row has"):
        with_test_file(test)
    assert "`y` is `safe`" in guessed(with_test_file(test, task="multiclass"))


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("amount", lambda cells: cells.astype(str).str.replace(".", ",")),
        ("amount", lambda cells: cells.astype(str) + " kg"),
        ("joined", lambda cells: (cells - pd.Timestamp("1899-12-30")).dt.days),
    ],
)
def test_a_test_file_does_not_turn_numbers_or_dates_into_categories(name, spell):
    test = TABLE[80:].assign(**{name: spell(TABLE[name][80:])})
    with pytest.raises(InputError, match=f"numbers or dates in `{name}`, and `test.csv` writes"):
        with_test_file(test)
    assert len(with_test_file(test, categorical=[name]).test) == len(test)


def test_a_test_file_with_no_rows_is_refused():
    with pytest.raises(InputError, match=r"`test\.csv` has a header but no rows"):
        with_test_file(TABLE[:0])


@pytest.mark.parametrize("text", [True, False])
def test_infinity_is_disclosed(text):
    table = TABLE.assign(amount=TABLE["amount"].mask(TABLE.index == 70, -np.inf))
    dataset = loaded(saved(table, "data.csv") if text else table)
    assert values(dataset, "amount")[70] is None
    assert "infinite values in `amount` as missing" in guessed(dataset)
