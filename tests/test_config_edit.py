import itertools
import json
import re
from pathlib import Path

import pytest

from featlint.config.edit import append, write_features
from featlint.config.load import load
from featlint.core.errors import InputError

HEAD = "data: d.csv  # the table\ntarget: y\n"
CONFIG = Path("featlint.yaml")
LAYOUTS = {
    "inline.yaml": "k: [a, b, c]  # one\nz: 1\n",
    "block.yaml": "k:\n  # one\n  - a  # two, three\n  # four\n  - b\n\n  - c # five\nz: 1\n",
    "flush.yaml": "k:\r\n- a\r\n- b\r\n- c",
    "wrapped.yaml": "k: [a, b,  # one\n    c]\nz: 1\n",
    "stacked.yaml": "k: [\n  a,  # one\n  # two\n  b,\n  c  # three\n]\n",
    "list.json": '{\n  "k": [\n    "a",\n    "b",\n    "c"\n  ],\n  "z": 1\n}\n',
    "list.toml": "k = [\n  'a',  # one\n  'b',\n  'c',  # two\n]\nz = 1\n",
    "list.txt": "# one\na\nb\n# two\nc\n",
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def edited(name, names):
    key = "" if name.endswith(".txt") else ", key: k"
    CONFIG.write_text(f"{HEAD}features: {{from: {name}{key}}}\n")
    Path(name).write_bytes(LAYOUTS[name].encode())
    write_features(load(CONFIG), names)
    return Path(name).read_bytes().decode()


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_edit_reads_back_and_keeps_every_comment(name):
    assert edited(name, ["c", "b", "a"]) == LAYOUTS[name]
    for size in range(1, 5):
        for names in itertools.combinations(["a", "b", "c", "no", 'x, "y"'], size):
            text = edited(name, names)
            assert load(CONFIG).settings.features == list(names)
            assert all(comment in text for comment in re.findall("#.*", LAYOUTS[name]))
            if name.endswith(".json"):
                assert json.loads(text) == {"k": list(names), "z": 1}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("inline.yaml", 'k: [b, "no"]  # one\nz: 1\n'),
        ("flush.yaml", 'k:\r\n- b\r\n- "no"'),
        ("list.json", '{\n  "k": [\n    "b",\n    "no"\n  ],\n  "z": 1\n}\n'),
        ("list.toml", "k = [\n  # 'a'  # one\n  'b',\n  # 'c'  # two\n  \"no\",\n]\nz = 1\n"),
        ("list.txt", "# one\nb\n# two\nno\n"),
    ],
)
def test_the_layout_is_kept(name, expected):
    assert edited(name, ["b", "no"]) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (HEAD, HEAD + 'features:\n  - "on"\n'),
        (HEAD.strip(), HEAD + 'features:\n  - "on"\n'),
        (HEAD + "features:  # soon\ntime: t\n", HEAD + 'features: ["on"]  # soon\ntime: t\n'),
        (HEAD + "features: null\n", HEAD + 'features: ["on"]\n'),
        ('{"data": "d", "target": "y"}', '{"features": ["on"], "data": "d", "target": "y"}'),
    ],
)
def test_an_absent_key_is_added(before, after):
    CONFIG.write_text(before)
    write_features(load(CONFIG), ["on"])
    assert CONFIG.read_text() == after


def test_a_name_that_the_file_cannot_hold_leaves_it_alone():
    with pytest.raises(InputError, match="by hand"):
        edited("list.txt", ["a", "#calls"])
    assert Path("list.txt").read_text() == LAYOUTS["list.txt"]


@pytest.mark.parametrize(
    "rest",
    [
        "features: &own [a, b]\ncategorical: *own\n",
        "categorical: &own [a, b]\nfeatures: *own\n",
        "features: {from: params.yaml, key: churn.features}\n",
    ],
)
def test_a_list_that_something_else_shares_is_left_alone(rest):
    shared = "fraud: &base\n  features: [a, b]\nchurn:\n  <<: *base\n"
    Path("params.yaml").write_text(shared)
    CONFIG.write_text(HEAD + rest)
    with pytest.raises(InputError, match="by hand"):
        write_features(load(CONFIG), ["a", "c"])
    assert (CONFIG.read_text(), Path("params.yaml").read_text()) == (HEAD + rest, shared)


OLD = "{features: [a], reason: r, by: b}"
LISTS = [
    "",
    "available:\n",
    "available: []  # none yet\n",
    f"available: [{OLD},  # one\n  ]\n",
    f"available:\r\n- {OLD}  # one\r\n",
    "available:\n  - features:\n      - a\n    reason: r\n    by: b  # one\n\n# about metric\n",
    "available:\n  - features: [a]\n    by: b\n    reason: >\n      a long\n      one\n",
]


@pytest.mark.parametrize("old", LISTS)
def test_an_entry_is_added_to_any_layout(old):
    CONFIG.write_bytes(f"{HEAD}{old}metric: r2".encode())
    before = load(CONFIG).settings.available
    append(load(CONFIG), "available", [{"features": ["no", "a: b"], "reason": "# 1", "by": "é"}])
    *kept, new = load(CONFIG).settings.available
    assert (kept, new.features, new.reason) == (before, ["no", "a: b"], "# 1")
    assert all(note in CONFIG.read_text() for note in re.findall(r"#[ \w]*", HEAD + old))


def test_an_entry_keeps_json_valid_and_spares_an_alias():
    CONFIG.write_text('{"data": "d.csv", "target": "y"}')
    append(load(CONFIG), "available", [{"features": ["a"], "reason": "r", "by": "b"}])
    assert json.loads(CONFIG.read_text())["available"][0]["by"] == "b"
    CONFIG.write_text(f"{HEAD}unavailable: &late [a]\nexclude: *late\n")
    with pytest.raises(InputError, match="by hand"):
        append(load(CONFIG), "unavailable", ["b"])
