import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import HEAD

from featlint.commands.demo import prepare
from featlint.config.load import from_keys, load
from featlint.data.split import random_test
from featlint.engine.options import RunOptions
from featlint.engine.run import measuring

WAIVER = "waivers: [{rule: likely-leak, features: [payout], reason: r, by: b, expires: %s}]"


@pytest.fixture
def select(cli):
    def run(*arguments):
        done = cli("select", "--format", "json", "--no-cache", *arguments)
        assert done.exit_code == 0, done.stderr
        answer = json.loads(done.stdout)
        causes = {each["name"]: each["cause"] for each in answer["columns"]}
        return answer | {"causes": causes, "said": done.stderr}

    return run


def experiment(rows=1200, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 6)), columns=[*"luab", "noise", "other"])
    effect = table.l + table.u**2 + 2 * np.sign(table.a * table.b)
    return table.assign(twin=table.l + rng.normal(0, 0.3, rows), y=effect + rng.normal(size=rows))


def save(table, more=""):
    table.to_csv("data.csv", index=False)
    Path("featlint.yaml").write_text(HEAD + more)


def test_the_demo_is_mended_and_signed_off(select, cli):
    config = prepare(Path())
    text = config.read_text().replace("fitted_on: train", "fitted_on: all")
    config.write_text(text.replace("n_estimators: 50", "n_estimators: 10"))
    answer = select("--write")
    assert set(answer["selected"]) - {"linear", "linear_copy"} == {"u_shape", "xor_a", "xor_b"}
    assert len(answer["selected"]) == 4
    assert answer["ablation"]["all_candidates"]["difference"]["high"] > 0
    assert answer["ablation"]["configured"]["difference"]["low"] > 0.6
    assert sorted(load(config).settings.features) == sorted(answer["selected"])
    assert "# selection: {method: correlation" in config.read_text()
    done = cli("signoff", "--output", "bundle")
    if "Pango" not in done.stderr:
        assert done.exit_code == 0, done.output
        assert json.loads(Path("bundle/result.json").read_text())["findings"] == []


@pytest.mark.parametrize("method", ["workflow", "boruta", "stability", "mrmr"])
def test_each_flexible_method_keeps_an_interaction_and_drops_noise(select, method):
    save(experiment())
    answer = select("--method", method)
    assert answer["selected"] == [*"luab"]
    assert answer["causes"]["twin"] == "twin"


def test_the_ablation_shows_what_the_lasso_cannot_see(select):
    save(experiment())
    answer = select("--method", "lasso")
    assert "l" in answer["selected"]
    assert answer["ablation"]["all_candidates"]["difference"]["high"] < -0.2
    assert "measurably worse" in " ".join(answer["notes"])


def test_order_names_jobs_and_test_targets_change_nothing(select):
    table = experiment(700, seed=1)
    save(table)
    first = select("--jobs", "1")
    test = random_test(len(table), None, load(Path("featlint.yaml")))
    table.loc[test, "y"] = table.noise[test] * 9
    names = {name: f"c{9 - at}" for at, name in enumerate(table.columns.drop("y"))}
    save(table.iloc[:, ::-1].rename(columns=names))
    second = select("--jobs", "2")
    assert {names[name]: cause for name, cause in first["causes"].items()} == second["causes"]
    assert first["ablation"] | {"lists": None} == second["ablation"] | {"lists": None}


def test_every_column_has_its_reason(select, folder, churn):
    more = {
        "id": np.arange(len(churn)),
        "flat": 1,
        "late": churn.spend[::-1].to_numpy(),
        "note": churn.city,
    }
    save(churn.assign(**more), "unavailable: [late]\nexclude: [note, cents]")
    answer = select()
    assert answer["selected"] == ["spend", "tenure"]
    cut = {"payout": "leak", "id": "identifier", "flat": "constant", "city": "weak"}
    barred = {"late": "unavailable", "note": "excluded", "cents": "excluded"}
    assert answer["causes"] == {"spend": "signal", "tenure": "signal", **cut, **barred}
    assert "`payout`, so it cannot be trusted" in " ".join(answer["notes"])


@pytest.mark.parametrize(("expires", "kept"), [("2999-01-01", True), ("2001-01-01", False)])
def test_a_waiver_clears_a_leak_until_it_expires(select, configure, expires, kept):
    configure("spend, payout", WAIVER % expires)
    assert ("payout" in select()["selected"]) == kept


def test_an_unavailable_member_of_a_joint_leak_blames_nobody_else(select, folder):
    rng = np.random.default_rng(0)
    amount, risk, noise = rng.normal(size=(3, 1500))
    y = (amount + risk + rng.logistic(size=1500) > 0).astype(int)
    repaid = amount + np.where(y, -1, 1) * rng.uniform(0.01, 0.05, 1500)
    table = pd.DataFrame({"amount": amount, "risk": risk, "noise": noise, "repaid": repaid, "y": y})
    save(table)
    assert select()["causes"]["amount"] == "joint-leak"
    save(table, "features: [amount, risk, noise, repaid]\nunavailable: ['rep*']")
    first = select("--write")
    assert first["selected"] == ["amount", "risk"]
    assert "Recorded how it was chosen" in first["said"]
    assert "`repaid`, so it cannot be trusted" in " ".join(first["notes"])
    assert select()["columns"] == first["columns"]


def test_the_text_groups_reasons_and_ends_on_the_list_and_the_cautions(cli, folder, churn):
    save(churn.assign(late_a=churn.spend, late_b=churn.tenure), "unavailable: ['late_*']")
    text = cli("select").stdout
    assert "It is listed under `unavailable`.\n        `late_a` and `late_b`\n" in text
    parts = ["Cut:", "Kept:", "Selected ", "did not see", "likely to leak: `payout`"]
    assert sorted(parts, key=text.index) == parts


def test_a_dominant_column_is_questioned_and_never_added(select, folder):
    rng = np.random.default_rng(0)
    strong, mild = rng.normal(size=(2, 800))
    table = pd.DataFrame({"strong": strong, "mild": mild})
    table["y"] = 3 * strong + mild + rng.normal(size=800)
    for more, selected in (("", ["strong", "mild"]), ("features: [mild]", ["mild"])):
        save(table, more)
        answer = select()
        assert answer["selected"] == selected
        assert answer["causes"]["strong"] == "dominant"


def test_needed_twins_and_a_suppressor_stay(select, folder):
    rng = np.random.default_rng(0)
    base, gap, truth, bias, noise = rng.normal(size=(5, 2500))
    columns = {"bid": base, "ask": base + 0.4 * gap, "reading": truth + bias, "bias": bias}
    save(pd.DataFrame(columns).assign(noise=noise, y=gap + truth + rng.normal(0, 0.3, 2500)))
    assert select()["selected"] == list(columns)


def test_pure_noise_selects_nothing_and_writes_nothing(select, cli, folder):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 40))).add_prefix("x")
    save(table.assign(y=rng.integers(2, size=200)), "features: [x1]")
    before = Path("featlint.yaml").read_text()
    done = cli("select", "--write")
    assert done.exit_code == 0
    assert "Nothing is selected" in done.stdout
    assert "nothing was written" in done.stderr
    assert Path("featlint.yaml").read_text() == before


def test_the_ablation_is_not_flattered_by_the_selection(select, folder, monkeypatch):
    """A method that picks the luckiest noise looks good on the rows that it picked from."""
    from featlint.selection import choice, mrmr

    def luckiest(request):
        scores = {j: abs(request.study.relevance[j].pearson) for j in request.columns}
        return choice.by_score(
            choice.Request(request.study, request.columns, top_k=8), scores, bool, str
        )

    monkeypatch.setattr(mrmr, "select", luckiest)
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.normal(size=(100, 300))).add_prefix("x")
    save(table.assign(y=rng.integers(2, size=100)))
    select("--method", "mrmr", "--write")
    proof = select("--method", "mrmr")["ablation"]
    assert proof["selected"]["low"] < 0.5 < proof["configured"]["score"]["low"]


@pytest.mark.parametrize(
    "split", ["group: g\nsplit: {method: group}", "time: g\nsplit: {method: time}"]
)
def test_the_outer_folds_follow_the_split(select, folder, split):
    experiment().assign(g=np.arange(1200) // 10).to_csv("data.csv", index=False)
    Path("featlint.yaml").write_text(f"data: data.csv\ntarget: y\n{split}")
    answer = select()
    assert answer["selected"] == [*"luab"]
    assert split.partition(":")[0] in answer["ablation"]["folds"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_writing_replaces_the_old_step_and_keeps_comments(select, configure, newline):
    old = "selection:\n  - method: correlation  # habit\n    threshold: 0.3\n"
    configure("spend, city", f"{old}\n# who\nexclude: [cents]")
    config = Path("featlint.yaml")
    config.write_bytes(config.read_bytes().replace(b"\n", newline.encode()))
    assert select("--write", "--method", "mrmr")["written"] == ["featlint.yaml"]
    new = (
        'features: [spend, "tenure"]\nselection: {method: mrmr, fitted_on: train}\n# selection:\n'
        "#   - method: correlation  # habit\n#     threshold: 0.3\n\n# who\nexclude: [cents]\n"
    )
    assert config.read_bytes().decode() == (HEAD + new).replace("\n", newline)


def test_a_step_that_cannot_be_edited_is_pointed_out(select, configure):
    keys = {"data": "data.csv", "target": "y", "selection": {"method": "manual"}}
    Path("c.json").write_text(json.dumps(keys | {"features": ["city"]}, indent=1))
    assert "no longer describes the list" in select("c.json", "--write")["said"]
    assert "tenure" in json.loads(Path("c.json").read_text())["features"]


def test_a_table_without_a_config(cli, configure, churn):
    done = cli("select", "data.csv", "--target", "y")
    assert done.exit_code == 0
    assert "of 5 columns by `workflow`" in done.stdout
    assert "Likely leak: `payout`" in done.stdout
    assert "There are no test rows" in done.stdout
    assert cli("select", "data.csv", "--target", "y", "--write").exit_code == 2
    churn[:20].to_csv("data.csv", index=False)
    done = cli("select", "data.csv", "--target", "y")
    assert (done.exit_code, "too little to select on" in done.stderr) == (2, True)


def replayed(**step):
    config = from_keys({"target": "y", "selection": step})
    with measuring(config, RunOptions(cache=False), experiment().drop(columns="twin")) as evidence:
        return set(evidence.used)


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"method": "permutation", "threshold": 0.05}, "luab"),
        ({"method": "shap", "top_k": 4}, "luab"),
        ({"method": "boruta"}, "luab"),
        ({"method": "stability", "threshold": 0.9}, "luab"),
        ({"method": "mrmr", "top_k": 2}, "lu"),
        ({"method": "mrmr", "threshold": 0.02}, "lu"),
        ({"method": "lasso", "top_k": 1}, "l"),
        ({"method": "lasso", "threshold": 0.15}, "l"),
    ],
)
def test_declared_steps_are_replayed(step, expected):
    assert replayed(**step) == set(expected)


def test_a_manual_step_needs_its_list(cli, folder):
    save(experiment(100), "selection: {method: manual}")
    assert "List its result under `features`" in cli("check").stderr


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_weak_twins_are_not_cut_for_each_other(select, seed):
    rng = np.random.default_rng(seed)
    rate, size = rng.normal(size=(2, 1500))
    y = rng.random(1500) < 1 / (1 + np.exp(2.2 - 0.5 * rate - 0.55 * size))
    related = {"rate": rate, "grade": rate.round(1), "band": rate.round(), "size": size}
    save(pd.DataFrame(rng.normal(size=(1500, 25))).rename(columns=str).assign(**related, y=y))
    answer = select()
    assert {"rate", "grade", "band"} & set(answer["selected"])
    assert "size" in answer["selected"]
    assert answer["unconfirmed"] == answer["selected"]
