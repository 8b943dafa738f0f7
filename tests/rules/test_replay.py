"""Feature code with known faults, run again with the future hidden."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import featlint

AHEAD, TARGET, FITTED = RULES = "look-ahead", "target-in-feature", "preprocessing-before-split"
BY_TIME = {"time": "day", "split": {"method": "time"}}
KEY = ["store", "day"]
EXAMPLE = Path(__file__).parents[2] / "examples" / "forecasting"


def sales(days=120, stores=5):
    rng = np.random.default_rng(3)
    index = pd.MultiIndex.from_product([range(stores), pd.date_range("2024", periods=days)])
    rows = index.to_frame(index=False, name=KEY)
    heat = np.where(rng.random(len(rows)) < 0.02, np.nan, rng.normal(15, 6, len(rows)).round(1))
    return rows.assign(price=rng.normal(10, 1, len(rows)), heat=heat, y=rng.poisson(60, len(rows)))


def replay(make, frames, key=KEY, times=(), **keys):
    """`times` has the other keys of the sources that have any."""
    specs = {name: {"data": frame, **dict(times).get(name, {})} for name, frame in frames.items()}
    build = {"function": make, "key": key, "sources": specs}
    table = keys.pop("table", None)
    return featlint.lint(
        make(**frames) if table is None else table, target="y", build=build, cache=False, **keys
    )


def of_sales(make, **keys):
    return replay(make, {"rows": sales()}, times={"rows": {"time": "day"}}, **BY_TIME | keys)


def proven(result):
    return {name: f.rule for f in result.findings if f.rule in RULES for name in f.features}


def outcomes(result):
    return {each.rule: each.status for each in result.rules if each.rule in RULES}


def windows(rows):
    def each(column, step):
        return rows.groupby("store")[column].transform(step)

    return rows.assign(
        lag=each("y", lambda s: s.shift()),
        past=each("y", lambda s: s.shift().rolling(7).mean()),
        carried=each("heat", lambda s: s.ffill()),
        unseeded=np.random.default_rng().normal(size=len(rows)),
        seeded=np.random.default_rng(0).normal(size=len(rows)),
        tipping=(rows["price"].round(2) + 0.005 + 1e-9 * np.sin(len(rows) * rows["price"])).round(
            2
        ),
        unshifted=each("y", lambda s: s.rolling(7).max()),
        warmed_up=each("y", lambda s: s.shift(2).bfill()),
        centred=each("price", lambda s: s.rolling(5, center=True).mean()),
        back_filled=each("heat", lambda s: s.bfill()),
        store_price=each("price", "mean"),
        scaled=(rows["price"] - rows["price"].mean()) / rows["price"].std(),
        filled=rows["heat"].fillna(rows["heat"].mean()),
        ranked=rows["price"].rank(pct=True),
        clipped=rows["price"].clip(*rows["price"].quantile([0.05, 0.95])),
    ).sample(frac=1)


def test_windows_fills_and_scalers():
    result = of_sales(windows)
    assert proven(result) == {
        **dict.fromkeys(["unshifted", "warmed_up"], TARGET),
        **dict.fromkeys(["centred", "back_filled", "store_price"], AHEAD),
        **dict.fromkeys(["scaled", "filled", "ranked", "clipped"], FITTED),
    }
    by_name = {f.features[0]: f for f in result.findings if f.rule in RULES}
    centred = by_name["centred"]
    assert "`price` of `rows` too early: at least 2 days ahead" in centred.message
    assert "centred=" in Path(__file__).read_text("utf-8").split("\n")[centred.location.line - 1]
    assert centred.charts and centred.cost and centred.evidence["share"] > 0.9
    assert by_name["store_price"].evidence["reach"] == "to the end of the data"
    assert (set(result.replay.unjudged), result.replay.builds) == ({"unseeded", "seeded"}, 25)
    assert "unshifted" not in result.recommended


def test_a_horizon_late_cells_and_a_renamed_target():
    rng, start = np.random.default_rng(0), pd.Timestamp("2024")
    labels = sales().assign(left=lambda f: np.where(f["y"] > 62, "yes", "no"))[[*KEY, "left"]]
    opened = start + pd.to_timedelta(rng.integers(120 * 24, size=900), unit="h")
    tickets = pd.DataFrame({"store": rng.integers(5, size=900), "opened": opened})
    tickets = tickets.assign(closed=opened + pd.Timedelta(days=4), rating=rng.integers(9, size=900))

    def make(labels, tickets):
        rows = labels[KEY].assign(y=(labels["left"] == "yes") * 1)
        joined = rows.reset_index().merge(tickets, on="store")
        ratings = {
            f"of_{when}": joined[joined[when] <= joined["day"]].groupby("index")["rating"].mean()
            for when in ("opened", "closed")
        }
        lags = {f"lag{days}": rows.groupby("store")["y"].shift(days) for days in (6, 7)}
        return rows.assign(**ratings, **lags)

    times = {
        "labels": {"time": "day"},
        "tickets": {"time": "opened", "known_at": {"rating": "closed"}},
    }
    result = replay(
        make, {"labels": labels, "tickets": tickets}, times=times, horizon="1w", **BY_TIME
    )
    assert proven(result) == {"of_opened": AHEAD, "lag6": TARGET}
    assert "Use `rating` only where `closed` has passed." in [f.advice for f in result.findings]


def test_a_short_look_ahead_in_rows_that_a_deletion_would_drop():
    def make(rows):
        later = rows["price"].shift(-10)
        table = rows[["day", "price"]].assign(y=later - rows["price"], next=rows["heat"].shift(-1))
        return table[later.notna()]

    one = {"rows": sales(600, 1).drop(columns="y")}
    result = replay(make, one, ["day"], {"rows": {"time": "day"}}, **BY_TIME)
    assert (proven(result), outcomes(result)[TARGET]) == ({"next": AHEAD}, "passed")


def test_encoders_in_a_table_with_no_time():
    rng = np.random.default_rng(0)
    loans = pd.DataFrame(
        {"id": range(2000), "town": rng.integers(80, size=2000), "y": rng.integers(2, size=2000)}
    )
    loans["part"] = np.where(rng.random(2000) < 0.25, "test", "train")

    def make(loans):
        train, town = loans[loans["part"] == "train"], loans["town"]
        fold = train.groupby("y").cumcount() % 5  # stratified, so folds move with the targets
        out_of_fold = town.map(train.groupby("town")["y"].mean())
        for k in range(5):
            out_of_fold.loc[fold.index[fold == k]] = town.map(
                train[fold != k].groupby("town")["y"].mean()
            )
        return loans.assign(
            out_of_fold=out_of_fold,
            train_count=town.map(train["town"].value_counts()),
            all_count=town.map(town.value_counts()),
            all_rows=loans["y"].groupby(town).transform("mean"),
            in_sample=town.map(train.groupby("town")["y"].mean()),
            few_groups=(town % 3).map(train["y"].groupby(train["town"] % 3).mean()),
        )

    result = replay(make, {"loans": loans}, ["id"], split={"method": "column", "column": "part"})
    leaks = dict.fromkeys(["all_rows", "in_sample", "few_groups"], TARGET)
    assert (proven(result), outcomes(result)[AHEAD]) == (
        leaks | {"all_count": FITTED},
        "not-applicable",
    )


def test_polars_and_a_table_in_local_time():
    at = pd.date_range("2024", periods=900, freq="h", tz="UTC")
    rows = pl.from_pandas(sales(900, 1).assign(day=at))

    def make(rows):
        local = pl.col("day").dt.convert_time_zone("America/Denver").dt.replace_time_zone(None)
        price = pl.col("price")
        return rows.with_columns(
            local, past=price.rolling_mean(3), ahead=price.shift(-24), id=pl.col("day").dt.epoch()
        )

    result = replay(
        make, {"rows": rows}, ["id"], {"rows": {"time": "day"}}, exclude=["id"], **BY_TIME
    )
    assert proven(result) == {"ahead": AHEAD}


def test_a_proof_spares_the_honest_partner_and_no_statement_excuses_it():
    def make(rows):
        lag = rows.groupby("store")["y"].shift()
        return rows.assign(lag=lag, change=rows["y"] - lag)

    known = [{"features": ["change"], "reason": "r", "by": "b"}]
    result = of_sales(make, available=known)
    assert [(f.rule, f.features) for f in result.findings if f.severity == "error"] == [
        (TARGET, ["change"])
    ]
    assert "lag" in result.recommended


def lagged(rows):
    return rows.assign(lag=rows.groupby("store")["y"].shift())


def test_a_sound_build_passes():
    assert set(outcomes(of_sales(lagged)).values()) == {"passed"}


def test_silence_is_no_pass_if_the_build_does_not_give_the_data():
    for table in (lagged(sales()).assign(lag=sales()["price"]), lagged(sales(days=150))):
        result = of_sales(lagged, table=table)
        assert (result.verdict, set(outcomes(result).values())) == ("incomplete", {"not-assessed"})


def test_silence_is_no_pass_if_the_build_ignores_its_sources():
    saved = lagged(sales())
    result = of_sales(lambda rows: saved)
    assert result.verdict == "incomplete"
    assert any("changed nothing" in each.reason for each in result.skipped)


def test_a_build_that_refuses_some_probes_is_a_question_and_shows_no_value():
    def make(rows):
        assert len(rows) == 600, "secret"
        return rows.assign(next=rows.groupby("store")["price"].shift(-1))

    result = of_sales(make)
    asked = [f for f in result.findings if f.rule == AHEAD and f.question]
    assert (proven(result), len(asked)) == ({"next": AHEAD}, 1)
    assert outcomes(result)[FITTED] != "passed"
    assert "secret" not in repr(result)


@pytest.mark.parametrize(
    ("group", "words"), [("store", "values of `store`"), (None, "stretch of time")]
)
def test_large_sources_are_replayed_in_part(monkeypatch, group, words):
    monkeypatch.setattr("featlint.replay.inputs.MOST_ROWS", 1500)
    rows = sales(days=100, stores=60).assign(id=range(6000))

    def make(rows):
        price = rows.groupby("store")["price"]
        return rows.assign(lag=price.shift(), next=price.shift(-1))

    result = replay(
        make,
        {"rows": rows},
        ["id"],
        {"rows": {"time": "day"}},
        group=group,
        exclude=["id"],
        **BY_TIME,
    )
    assert (proven(result), result.verdict) == ({"next": AHEAD}, "fail")
    assert any(words in note for note in result.notes)


SCRIPT = """\
import pandas as pd
from steps import ahead

rows = pd.read_csv("raw/sales.csv", sep=";")
rows["next"] = ahead(rows)
rows.to_parquet(OUTPUT)
"""


@pytest.fixture
def project(folder):
    Path("raw").mkdir()
    sales().to_csv("raw/sales.csv", sep=";", index=False)
    Path("steps.py").write_text(
        'def ahead(rows):\n    return rows.groupby("store").price.shift(-1)\n'
    )

    def write(output="data.parquet", more=(), **build):
        Path("make.py").write_text(SCRIPT.replace("OUTPUT", repr(output)))
        subprocess.run([sys.executable, "-B", "make.py"], check=True)
        build = {
            "key": KEY,
            "sources": {"sales": {"data": "raw/sales.csv", "time": "day"}},
            **build,
        }
        config = {"data": "data.parquet", "target": "y", **BY_TIME, "build": build, **dict(more)}
        Path("featlint.yaml").write_text(json.dumps(config))

    return write


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def said(answer):
    return {f["rule"]: f for f in json.loads(answer.stdout)["findings"]}


def test_a_command_runs_on_copies_and_the_hook_answers_from_its_lock(cli, project, monkeypatch):
    monkeypatch.setattr("featlint.replay.plan.MOST_BUILDS", 10)
    project(command=f'"{sys.executable}" make.py')
    before = files()
    found = said(cli("check", "--trust-code", "--format", "json"))[AHEAD]
    assert (found["location"], files()) == ({"path": "make.py", "line": 5}, before)

    monkeypatch.setattr("featlint.replay.builder.Builder.build", None)  # from here on, none may run
    assert cli("lock", "--trust-code").exit_code == 0
    hook = ("hook", "steps.py", "--format", "json", "--trust-code")
    assert set(said(cli(*hook))) == {AHEAD}
    Path("steps.py").write_text("# edited\n" + Path("steps.py").read_text())
    assert set(said(cli(*hook))) == {AHEAD, "stale-evidence"}
    pd.read_parquet("data.parquet")[5:].to_parquet("data.parquet")
    assert set(said(cli(*hook))) >= {AHEAD, "stale-evidence"}


def test_nothing_runs_without_trust(cli, project):
    project(
        command="touch ran", more={"available": [{"features": ["*"], "reason": "r", "by": "b"}]}
    )
    skipped = json.loads(cli("check", "--format", "json").stdout)["skipped"]
    assert {each["rule"] for each in skipped if each["status"] == "not-run"} == set(RULES)
    assert cli("lock").exit_code == cli("signoff").exit_code == 2


def test_a_command_that_writes_outside_the_copy_is_stopped(cli, project, folder):
    project(str(folder / "data.parquet"), command=f'"{sys.executable}" make.py')
    before = files()
    answer = cli("check", "--trust-code")
    assert (answer.exit_code, "relative paths" in answer.stderr, files()) == (2, True, before)


def test_sql_and_a_function_that_saves_its_table(cli, project):
    pytest.importorskip("duckdb")
    Path("q.sql").write_text(
        "SELECT *,\nlead(price) OVER (PARTITION BY store ORDER BY day) AS next FROM sales"
    )
    project(sql="q.sql")
    assert said(cli("check", "--trust-code", "--format", "json"))[AHEAD]["location"]["line"] == 2
    Path("f.py").write_text(
        "from steps import ahead\ndef build(sales):\n    sales['next'] = ahead(sales)\n"
        "    print('saving'); sales.to_parquet('data.parquet')\n    return sales\n"
    )
    project(function="f.py:build")
    before = files()
    assert AHEAD in said(cli("check", "--trust-code", "--format", "json"))
    assert files() == before


@pytest.mark.parametrize(
    ("build", "words"),
    [
        ({"function": "f.py:broken"}, "KeyError (f.py, line 2): 'nothing'"),
        ({"function": "f.py:slow", "timeout": 1}, "over 1 seconds"),
        ({"function": "f.py:short"}, "lacks `store`"),
        ({"function": "absent.py:build"}, "does not exist"),
        ({"command": "exit 3"}, "exit code 3"),
        ({"command": "true", "sql": "q.sql"}, "exactly one"),
        (
            {
                "function": "f.py:short",
                "sources": {"sales": {"data": "raw/sales.csv", "time": "dy"}},
            },
            "`day`?",
        ),
    ],
)
def test_a_build_that_fails_is_bad_input(cli, project, build, words):
    Path("f.py").write_text(
        "def broken(sales):\n    return sales['nothing']\n"
        "def slow(sales):\n    __import__('time').sleep(600)\n"
        "def short(sales):\n    return sales[['day', 'y']]\n"
    )
    project(**build)
    answer = cli("check", "--trust-code")
    assert (answer.exit_code, words in answer.stderr) == (2, True), answer.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_ends_the_build(project, folder):
    project(command=f"echo $$ $PWD > draft && mv draft '{folder}/started' && sleep 600")
    child = subprocess.Popen([sys.executable, "-m", "featlint", "check", "--trust-code"])
    while not Path("started").exists() and child.poll() is None:
        time.sleep(0.05)
    child.send_signal(signal.SIGINT)
    assert child.wait(60) == 130
    build, copy = Path("started").read_text().split()
    assert not Path(copy).exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(build), 0)


def test_the_example_is_found_and_mended(cli, folder):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    for expected in (["week_high"], None):
        subprocess.run([sys.executable, "-B", "make.py"], check=True)
        found = said(cli("check", "--trust-code", "--format", "json")).get(TARGET, {})
        assert found.get("features") == expected
        code = Path("features.py").read_text().replace("days.rolling", "days.shift(1).rolling")
        Path("features.py").write_text(code)
