"""Files and frames: one table gives one matrix, and a bad file is refused by name."""

import hashlib
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tables import assert_same, guessed, load, loaded, mixed, values

from featlint import sources
from featlint.config.load import from_keys
from featlint.core.errors import DataAbsent, InputError

pytestmark = pytest.mark.usefixtures("folder")
TABLE = mixed()
CSV = TABLE.to_csv(index=False)
HEADER, *LINES = CSV.splitlines()


def csv(**options):
    return lambda path: TABLE.to_csv(path, **{"index": False, **options})


def text(content):
    return lambda path: Path(path).write_text(content, encoding="utf-8")


def two_sheets(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"note": ["made on Monday"]}).to_excel(book, sheet_name="About")
        TABLE.to_excel(book, sheet_name="Rows", index=False, startrow=2, startcol=1)


def parts(path):
    Path(path).mkdir()
    Path(path, "_SUCCESS").touch()
    TABLE[:50].to_parquet(f"{path}/a.parquet")
    TABLE[50:].iloc[:, ::-1].convert_dtypes().to_parquet(f"{path}/b.parquet")


FORMS = {
    "plain.csv": csv(),
    **{f"packed.csv.{suffix}": csv() for suffix in ("gz", "bz2", "xz", "zip")},
    "tabs.tsv": csv(sep="\t", encoding="utf-16"),
    "bars.txt": csv(sep="|", encoding="utf-8-sig"),
    "german.csv": csv(sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y"),
    "american.csv": csv(date_format="%m/%d/%y", na_rep="N/A", lineterminator="\r\n"),
    "old_mac.csv": csv(lineterminator="\r", na_rep="?", quoting=1),
    "index.csv": csv(index=True),
    "row_names.csv": csv(index=True, index_label=False),
    "title.csv": text(f"Export,,,,,,\nTarget,y\n\n{CSV}"),
    "footer.csv": text(f"{CSV}Total,9000,,,,,\n\n  \nEnd of report\n"),
    "totals.csv": text(f"{CSV}Total,9000,50,,,,36\n# made by hand, in May\n"),
    "trailing.csv": text("\n".join([HEADER, *(f"{line}," for line in LINES)])),
    "spaces.csv": text(CSV.replace(",", ", ").replace(",  ", ", ")),
    "joined.csv": text("\n".join([HEADER, *LINES[:40], HEADER, *LINES[40:]])),
    "plain.parquet": TABLE.to_parquet,
    "indexed.parquet": TABLE.set_axis(pd.Index(np.arange(120) ** 2, name="id")).to_parquet,
    "folder": parts,
    "plain.feather": TABLE.to_feather,
    "polars.arrow": pl.from_pandas(TABLE).write_ipc,
    "levels.arrow": pl.from_pandas(TABLE.astype({"city": "category"})).write_ipc,
    "plain.jsonl": lambda path: TABLE.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "book.xlsx": two_sheets,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_rows(name):
    if name.endswith(".arrow") and not hasattr(pa, "string_view"):
        pytest.skip("polars writes a text type that this pyarrow lacks")
    FORMS[name](name)
    split = {"method": "random"}
    assert_same(loaded(name, split=split), loaded(TABLE, split=split))


def test_the_values_are_those_of_the_table():
    dataset = loaded(TABLE)
    assert values(dataset, "amount") == list(TABLE["amount"])
    assert values(dataset, "city") == list(TABLE["city"])
    assert values(dataset, "joined")[0] == (TABLE["joined"][0] - pd.Timestamp(0)).days
    assert dataset.train.x.flags.f_contiguous


STORAGE = {
    "nullable": TABLE.convert_dtypes(),
    "arrow": TABLE.convert_dtypes(dtype_backend="pyarrow"),
    "float32": TABLE.astype({"amount": "float32", "refund": "float32", "age": "uint8"}),
    "decimal": TABLE.assign(amount=[Decimal(f"{value:.2f}") for value in TABLE["amount"]]),
    "categorical": TABLE.astype({"city": "category", "age": "category", "member": int}),
    "objects": TABLE.astype(object).assign(age=[*map(str, TABLE["age"][:9]), *TABLE["age"][9:]]),
    "text": TABLE.astype(str),
    "dates": TABLE.assign(joined=TABLE["joined"].dt.date),
    "zoned": TABLE.assign(joined=TABLE["joined"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "periods": TABLE.assign(joined=TABLE["joined"].dt.to_period("D")),
    "sparse": TABLE.astype({"refund": "Sparse[float]"}),
    "infinite": TABLE.fillna({"refund": np.inf}),
    "word labels": TABLE.assign(y=np.array(["stayed", "left"])[TABLE["y"]]),
    "true labels": TABLE.astype({"y": bool}),
    "polars": pl.from_pandas(TABLE).with_columns(pl.col("city").cast(pl.Categorical)),
}


@pytest.mark.parametrize("name", STORAGE)
def test_storage_and_label_spelling_change_nothing(name):
    assert_same(loaded(STORAGE[name]), loaded(TABLE))


@pytest.mark.parametrize("seed", range(3))
def test_column_order_and_names_change_nothing(seed):
    random = np.random.default_rng(seed)
    names = random.permutation(["0", "a b", "a_b", ' "[x]": {y}', "金額", "a.b"])
    renamed = TABLE.set_axis([*names, "y"], axis=1).iloc[:, random.permutation(7)]
    renamed.to_parquet("data.parquet")
    dataset = loaded("data.parquet")
    assert_same(dataset, loaded(TABLE), names=False)
    assert dataset.header == list(renamed.columns)


def test_a_frame_is_left_as_it_was_and_its_index_is_not_a_feature():
    frame = TABLE.set_index("joined")
    dataset = load(from_keys({"target": "y", "time": "joined"}), frame)
    dataset.train.x[:] = 0
    pd.testing.assert_frame_equal(frame, TABLE.set_index("joined"))
    assert dataset.time_is_date
    assert "joined" not in loaded(frame).header
    pd.testing.assert_frame_equal(dataset.train.stored, frame.reset_index(drop=True))


def test_globs_and_hive_folders():
    TABLE.to_parquet("lake[1]", partition_cols=["city"])
    for data in ("lake[1]", "lake[1]/*/*.parquet"):
        assert values(loaded(data), "city") == sorted(TABLE["city"])


def test_guesses_are_stated_and_can_be_overridden():
    Path("data.csv").write_bytes("Wyciąg\nmiasto~y\nŁódź~1\nToruń~0\n".encode("cp1250"))
    dataset = loaded("data.csv", read={"encoding": "cp1250", "separator": "~", "header_row": 2})
    assert values(dataset, "miasto") == ["Łódź", "Toruń"]
    assert "read." not in guessed(dataset)
    FORMS["german.csv"]("german.csv")
    for key in ("encoding", "separator", "decimal", "dates"):
        assert f"`read.{key}`" in guessed(loaded("german.csv"))


def test_lines_may_lack_their_last_fields():
    Path("data.csv").write_text("y,a,b\n1,2,3\n0,4\n")
    dataset = loaded("data.csv")
    assert values(dataset, "b") == [3, None]
    assert "line 3" in guessed(dataset)


def test_the_config_may_spell_a_name_with_its_stray_space():
    Path("data.csv").write_text("a , Label\n1,x\n2,z\n")
    assert loaded("data.csv", target=" Label").header == ["a", " Label"]


def test_unusable_empty_and_constant_columns():
    frame = TABLE.assign(
        tags=[[1]] * 120, blob=b"x", empty=None, same=1, id=[f"k{n}" for n in range(120)]
    )
    frame.to_parquet("data.parquet")
    for data in (frame, "data.parquet"):
        dataset = loaded(data)
        assert set(dataset.summary.unusable) == {"tags", "blob"}
        assert {"empty", "same", "id"} <= {column.name for column in dataset.columns}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "", "`a.csv` is empty"),
        ("a.csv", "a,y\n", "no rows"),
        ("a.csv", "a,a,y\n1,2,3\n", "more than one column named `a`"),
        ("a.csv", f"{CSV}1,2,3,4,5,6,7,8\n", "Line 122 .* 8 fields"),
        ("a.csv", 'y,a\n1,"open\n0,b\n1,c\n', "Line 2 .* quote"),
        ("a.csv", ",".join(f"c{n}" for n in range(20_001)), "20,000 at most"),
        ("a.csv", "y\n1\n0\n", "no usable column"),
        ("a.csv.gz", CSV, "damaged"),
        ("a.parquet", CSV, "damaged"),
        ("a.feather", CSV, "damaged"),
        ("a.xlsx", CSV, "damaged"),
        ("a.jsonl", '{"y": 1}\n{oops\n', "Line 2"),
        ("a.pkl", CSV, "Save it as Parquet"),
    ],
    ids=lambda value: value[:12],
)
def test_a_broken_file_is_refused_and_is_not_called_absent(name, content, words):
    Path(name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=words) as caught:
        loaded(name)
    assert not isinstance(caught.value, DataAbsent)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("other", "", "does not exist"),
        ("data/a.csv", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("data/a.csv.dvc", "outs: []", "dvc pull"),
        ("data.dvc", "outs: []", "dvc pull"),
        ("dvc.lock", "outs:\n  - path: data/a.csv\n", "dvc pull"),
    ],
)
def test_absent_data_is_named_as_such(name, content, words):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content)
    for ask in (load, lambda config: sources.fingerprint(sources.of(config))):
        with pytest.raises(DataAbsent, match=words):
            ask(from_keys({"data": "data/a.csv", "target": "y"}))


def test_a_variable_is_expanded_but_never_shown(monkeypatch):
    Path("hidden").mkdir()
    monkeypatch.setenv("PLACE", "hidden")
    Path("hidden/good.csv").write_text(CSV, encoding="utf-8")
    assert "hidden" not in repr(loaded("${PLACE}/good.csv").summary)
    for name in ("bad.parquet", "bad.xlsx", "bad.feather", "bad.csv.zst", "absent.csv"):
        if name != "absent.csv":
            Path("hidden", name).write_text(CSV, encoding="utf-8")
        with pytest.raises(InputError, match="PLACE") as caught:
            loaded(f"${{PLACE}}/{name}")
        assert "hidden" not in str(caught.value)


def test_the_fingerprint_is_that_of_the_bytes():
    Path("a.csv").write_bytes(b"a,y\n")
    config = from_keys({"data": "a.csv", "target": "y"})
    assert sources.fingerprint(sources.of(config)) == hashlib.sha256(b"a,y\n").hexdigest()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a\x1b[31mé", "\x1b\x07€\x1b", "coding: cp1252"])
def test_what_a_header_says_does_not_decide_the_encoding(name, encoding):
    Path("data.csv").write_text(f"{name},y\nKöln,1\nOslo,0\n", encoding=encoding)
    assert values(loaded("data.csv"), name) == ["Köln", "Oslo"]


def test_a_delta_table_is_its_current_rows():
    deltalake = pytest.importorskip("deltalake")
    deltalake.write_deltalake("lake", pa.table(mixed(300).drop(columns="joined")))
    deltalake.write_deltalake("lake", pa.table(mixed(120).drop(columns="joined")), mode="overwrite")
    assert_same(loaded("lake"), loaded(mixed(120).drop(columns="joined")))
    with pytest.raises(InputError, match="Delta"):
        loaded("lake/*.parquet")


@pytest.mark.parametrize(
    ("marker", "words"),
    [
        ("_delta_log/0.json", "delta"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/a", "Hudi"),
    ],
)
def test_a_table_format_that_cannot_be_read_is_refused_by_name(marker, words, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    Path("lake", marker).parent.mkdir(parents=True)
    Path("lake", marker).write_text("{}")
    mixed().to_parquet("lake/part.parquet")
    with pytest.raises(InputError, match=words):
        loaded("lake")


def test_parts_with_no_suffix_a_stream_and_another_letter_case():
    table, clean = pa.Table.from_pandas(mixed()), loaded(mixed())
    Path("parts").mkdir()
    mixed()[:50].to_parquet("parts/000000_0", index=False)
    mixed()[50:].to_parquet("parts/part-1.c000", index=False)
    assert_same(loaded("parts"), clean)
    with pa.ipc.new_stream("rows.arrow", table.schema) as writer:
        writer.write_table(table)
    assert_same(loaded("rows.arrow"), clean)
    assert_same(loaded(mixed().rename(columns={"y": "Y"})), clean)


def test_int96_dates_past_2262():
    far = pa.array([datetime(9999, 12, 31), datetime(2024, 1, 1)] * 20, pa.timestamp("ms"))
    table = pa.table({"until": far, "y": [0, 1] * 20})
    pq.write_table(table, "rows.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert values(loaded("rows.parquet"), "until")[:2] == [2932896, 19723]
