from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import pytest
from msgspec import Meta, Struct

from featlint.config import paths
from featlint.config.edit import write_features
from featlint.config.load import from_keys, load, section
from featlint.core.errors import DataAbsent, InputError

HEAD = "data: d.csv\ntarget: y\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(more="", head=HEAD):
        Path("featlint.yaml").write_text(head + more, encoding="utf-8")
        return load(Path("featlint.yaml"))

    return read


def test_names_stay_text(read):
    names = ["no", "on", "1e3", "010", "1.10", "2020-01-01", "null", "~", "true", "0x1F"]
    settings = read(f"features: [{', '.join(names)}]\npositive: 01\ntime: 007").settings
    assert settings.features == names
    assert {type(name) for name in settings.features} == {str}
    assert (settings.positive, settings.time) == ("01", "007")


def test_pythons_none_is_null_unless_it_is_quoted(read):
    model = read("model: {class: a.B, params: {depth: None, metric: 'None'}}").settings.model
    assert model.params == {"depth": None, "metric": "None"}


def test_a_comment_may_follow_a_name_in_a_bare_list(read):
    Path("f.txt").write_bytes(b"a  # why\r\nb # why\nc\t#why\nOrder # \nitem #2\n# d\n")
    config = read("features: {from: f.txt}")
    assert config.settings.features == ["a", "b", "c", "Order #", "item #2"]
    write_features(config, ["a", "c", "e"])
    assert load(config.path).settings.features == ["a", "c", "e"]
    assert "a  # why" in Path("f.txt").read_text()


def test_the_inputs_include_what_a_code_pattern_matches(read):
    Path("src/deep").mkdir(parents=True)
    Path("src/deep/train.py").touch()
    assert Path("src/deep/train.py") in paths.inputs(read("code: ['src/**/*.py']"))


def test_model_parameters_keep_their_yaml_types(read):
    params = "{n: 5, c: 1e-3, depth: null, on: true, text: '5', sizes: [1, 2.5], w: {0: 2}}"
    assert read(f"model: {{class: a.B, params: {params}}}").settings.model.params == {
        "n": 5,
        "c": 0.001,
        "depth": None,
        "on": True,
        "text": "5",
        "sizes": [1, 2.5],
        "w": {"0": 2},
    }


def test_short_forms_and_their_lines(read):
    config = read(
        "selection:\n  method: correlation\n  top_k: 3\n"
        "rules: {no-signal: off, lost-signal: false, split-credit: error}\nexclude:\n"
    )
    assert [step.top_k for step in config.settings.selection] == [3]
    assert config.where("selection", 0, "top_k").line == 5
    assert config.settings.exclude == []
    severities = [options["severity"] for options in config.settings.rules.values()]
    assert severities == ["off", "off", "error"]


def test_anchors_and_merges(read):
    waivers = read(
        "waivers:\n- &w {rule: a, reason: r, by: b, expires: 2030-01-02}\n- {<<: *w, rule: c}\n"
    ).settings.waivers
    assert [(w.rule, w.expires) for w in waivers] == [(r, date(2030, 1, 2)) for r in "ac"]


BOMB = "exclude:\n- &a0 [x, x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))


@pytest.mark.parametrize(
    ("more", "line", "words"),
    [
        ("featrues: [a]", 3, "Did you mean `features`?"),
        ("split:\n  method: randon", 4, "Did you mean `random`?"),
        ("split:\n  method: random\n  test_size: 20", 5, "above 0 and below 1, but it is `20`"),
        ("split: {method: random, test_size: nan}", 3, "must be a number"),
        ("split: {method: random, stratify: maybe}", 3, "`true` or `false`"),
        ("split: random", 3, "must be a mapping"),
        ("split: {test_size: 0.3}", 3, "Give a `method`"),
        ("split: {method: time}", 3, "Add `time: COLUMN`"),
        ("split: {method: files}", 3, "needs `split.test`"),
        ("split: {method: random, column: part}", 3, "only works with `method: column`"),
        ("target: z", 3, "already set on line 2"),
        ("features: a", 3, "must be a list"),
        ("features: []", 3, "is empty"),
        ("features:\n- a\n- a", 5, "twice"),
        ("features:\n- a\n- y", 5, "`y` is the target"),
        ("features:\n- a\n- b: c", 5, "must be a single value"),
        ("features: {from: gone.txt}", 3, "Cannot read gone.txt"),
        ("features: [a\n", 4, "not valid YAML"),
        ("group: y", 3, "is the target"),
        ("time: \x01", 3, "not valid YAML"),
        ('time: "\\ud800"', 3, "broken"),
        ("model: {params: {a: 1}}", 3, "exactly one of"),
        ("selection: {method: correlation}", 3, "`threshold` or its `top_k`"),
        ("waivers:\n- {rule: a, reason: '', by: b, expires: 2030-01-01}", 4, "some text"),
        ("waivers:\n- {rule: a, reason: r, by: b, expires: 2030-02-31}", 4, "YYYY-MM-DD"),
        ("waivers:\n- {rule: a, reason: r, by: b}", 4, "needs a value for `expires`"),
        ("time: !!python/object/apply:os.getcwd []", 3, "not allowed"),
        ("exclude: " + "[" * 40 + "]" * 40, 3, "nested past the limit"),
        ("exclude: &a [*a]", 3, "nested past the limit"),
        pytest.param("exclude:\n" + "- " * 5000, 1, "nested past the limit", id="deep"),
        pytest.param("exclude: [" + "a," * 500_000 + "]", 1, "100,000", id="long"),
        pytest.param(BOMB, 4, "aliases expanded", id="aliases"),
    ],
)
def test_refusals_name_the_line_and_the_cause(read, more, line, words):
    with pytest.raises(InputError) as caught:
        read(more)
    assert str(caught.value).startswith(f"featlint.yaml:{line}: ")
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [("", "mapping"), ("target: y", "`data`"), ("data: d", "`target`"), ("#" * 2_000_001, "limit")],
    ids=["empty", "no data", "no target", "huge"],
)
def test_unusable_files(read, text, words):
    with pytest.raises(InputError, match=words):
        read(head=text)


@pytest.mark.parametrize(
    ("name", "key", "text", "lines"),
    [
        ("p.yaml", "a.b", "x: !Ref y\na:\n  b:\n    - no\n    - 😀\n", [4, 5]),
        ("p.json", "a.b", '{\n\t"a": {"b": [\n\t\t"no",\n\t\t"\\ud83d\\ude00"]}}', [3, 4]),
        ("p.json", None, '["no",\n"😀"]', [1, 2]),
        ("p.toml", "a.b", "b = ['no']\n[a]\n# b = [\nb = [ # ]\n 'no',\n \"😀\"]", [5, 6]),
        ("p.txt", None, "\ufeff# kept\r\nno\r\n\r\n 😀 \r\n", [2, 4]),
    ],
)
def test_a_list_in_another_file(read, name, key, text, lines):
    Path(name).write_bytes(text.encode())
    config = read(f"features: {{from: {name}, key: {key or 'null'}}}")
    assert config.settings.features == ["no", "😀"]
    places = [config.where("features", each) for each in config.settings.features]
    assert [(place.path, place.line) for place in places] == [(name, line) for line in lines]
    assert Path(name) in paths.inputs(config)


def test_a_misspelt_key_of_a_list(read):
    Path("p.yaml").write_text("train: {features: [a]}")
    with pytest.raises(InputError, match="Did you mean `features`"):
        read("features: {from: p.yaml, key: train.featurs}")


def test_variables_expand_in_paths_only_when_used(read, monkeypatch):
    config = read("group: ${WHERE}", head="data: ${WHERE}/d.csv\ntarget: y\n")
    monkeypatch.delenv("WHERE", raising=False)
    with pytest.raises(DataAbsent, match="WHERE"):
        paths.resolve(config, config.settings.data)
    monkeypatch.setenv("WHERE", "/private")
    assert paths.resolve(config, config.settings.data) == Path("/private/d.csv")
    assert "private" not in repr(read("group: ${WHERE}")) + paths.shown(config, "${WHERE}/d.csv")


def test_python_values():
    config = from_keys({"data": Path("d.csv"), "target": 3, "features": (0, "a"), "positive": True})
    settings = config.settings
    assert (settings.data, settings.target, settings.positive) == ("d.csv", "3", "True")
    assert settings.features == ["0", "a"]
    with pytest.raises(InputError, match="Did you mean `split`"):
        from_keys({"target": "y", "spilt": {}})


class Options(Struct):
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.9
    measures: tuple[Literal["pearson", "spearman"], ...] = ()


def test_a_rules_options_are_checked_with_their_line(read):
    def options(text):
        config = read(f"rules:\n  twins:\n    threshold: 1\n    {text}")
        return section(config, ("rules", "twins"), config.settings.rules["twins"], Options)

    assert options("measures: [pearson]") == Options(1.0, ("pearson",))
    with pytest.raises(InputError, match=r"yaml:6: .*Did you mean `pearson`"):
        options("measures: [person]")
    with pytest.raises(InputError, match=r"yaml:6: .*Did you mean `measures`"):
        options("mesures: []")
