"""Protected columns, and the features that stand in for them."""

import json
from pathlib import Path

import numpy as np
import pytest
from planted import Table, lint, named, only
from sklearn.linear_model import LogisticRegression

from featlint.commands.signoff import assess
from featlint.config.load import load
from featlint.core.errors import InputError
from featlint.engine.options import RunOptions

RULE = "proxy-feature"


def people(effect=2.0, **keys):
    table = Table(900)
    male = table.chance(0.5)
    columns = {"sex": np.where(male, "m", "f"), "height": effect * male + table.normal()}
    return table.case(table.event(), columns, protected=["sex"], **keys)


def test_a_stand_in_is_a_question_and_the_protected_column_is_no_feature():
    result = lint(people(), RULE)
    (finding,) = result.findings
    assert (finding.features, finding.severity, finding.remove) == (["height"], "warning", [])
    assert finding.question
    assert finding.evidence["auc"]["mean"] > 0.85 > 0.6 > finding.evidence["auc_without"]["mean"]
    assert "sex" not in [*result.recommended, *(row.name for row in result.features)]


@pytest.mark.parametrize("case", [people(0.4), people(exclude=["height"])], ids=["weak", "unused"])
def test_a_weak_or_unused_stand_in_is_not_named(case):
    assert named(case, RULE) == []


def test_a_stand_in_that_a_stronger_one_hides_is_named_too():
    frame, keys = people()
    frame["title"] = frame["sex"].map({"m": "Mr", "f": "Ms"})
    assert only((frame, keys), RULE).features == ["title", "height"]


def test_a_small_subgroup_and_one_end_of_a_number_are_tried():
    table = Table(900)
    origin = table.rng.choice(list("abc"), table.rows, p=[0.5, 0.44, 0.06])
    born = table.rng.integers(1950, 2005, table.rows)
    columns = {"origin": origin, "district": 3 * (origin == "c") + table.normal()}
    columns |= {"born": born, "retired": born < 1959}
    findings = lint(table.case(table.event(), columns, protected=["origin", "bo*"]), RULE).findings
    assert [f.features for f in findings] == [["district"], ["retired"]]
    assert "is `c`" in findings[0].message


def test_recognising_a_customer_is_not_predicting_their_sex():
    table = Table(900)
    who = np.arange(table.rows) // 15
    traits = {f"trait{k}": table.normal()[who] for k in range(3)}
    columns = {"who": who, "sex": table.chance(0.5)[who], **traits}
    assert named(table.case(table.event(), columns, protected=["sex"], group="who"), RULE) == []


def test_a_column_that_cannot_be_examined_is_no_pass():
    frame, keys = people()
    assert "could not be examined" in only((frame.assign(sex=None), keys), RULE).message


def test_using_a_protected_column_is_an_error():
    frame, keys = people()
    frame["sex"] = frame["sex"] == "m"
    model = LogisticRegression().fit(frame[["age", "sex"]], frame["y"])
    for more in ({"features": ["age", "sex"]}, {"model": model}):
        result = lint((frame, keys), "unavailable-feature", RULE, **more)
        assert [(f.severity, f.remove) for f in result.findings] == [("error", ["sex"])]
        assert "protected" in result.findings[0].message
    waiver = {
        "rule": "unavailable-feature",
        "reason": "law",
        "by": "legal",
        "expires": "2999-01-01",
    }
    result = lint((frame, keys), "unavailable-feature", model=model, waivers=[waiver])
    assert (result.passed, result.scores.configured.features) == (True, 2)


@pytest.mark.parametrize("key", ["protected", "keep", "descriptions"])
def test_an_unknown_name_is_refused(key):
    given = {"heihgt": "in cm"} if key == "descriptions" else ["heihgt"]
    with pytest.raises(InputError, match=rf"`{key}` names `heihgt`.*`height`"):
        lint(people(), **{key: given})


def test_it_blocks_sign_off_until_it_is_waived_and_the_hook_does_not_call_it_passed(cli, git):
    people()[0].to_csv("data.csv", index=False)
    config = Path("featlint.yaml")
    text = (
        "data: data.csv\ntarget: y\nsplit: {method: random}\nprotected: [sex]\n"
        "available: [{features: ['*'], reason: on the form, by: risk}]\n"
    )
    config.write_text(text)
    (blocker,) = assess(load(config), RunOptions()).blockers
    assert "`proxy-feature` question on `height`" in blocker
    waiver = "{rule: proxy-feature, features: [height], reason: dose, by: law, expires: 2999-01-01}"
    config.write_text(f"{text}waivers: [{waiver}]\n")
    assert assess(load(config), RunOptions()).passed

    cli("lock")
    Path("data.csv").unlink()
    result = json.loads(cli("hook", config, "--format", "json").stdout)
    assert result["findings"] == []
    assert (RULE, "not-run") in [(each["rule"], each["status"]) for each in result["skipped"]]
    config.write_text(f"{text}features: [age, sex]\n")
    assert cli("hook", config).exit_code == 1
