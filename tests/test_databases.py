"""Queries on DuckDB, SQLite and PostgreSQL."""

import json
import sqlite3
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest
import servers
from remote_cases import findings, refusal, result, write

import featlint
from featlint.config.load import load
from featlint.sources import databases, session, table

duckdb = pytest.importorskip("duckdb")
ORDERED = "SELECT spend, cents, tenure, city, payout, y FROM churn ORDER BY n; -- as in training"


@pytest.fixture(scope="module")
def server():
    pytest.importorskip("adbc_driver_postgresql")
    if not servers.postgres_programs():
        pytest.skip("PostgreSQL is not installed")
    with servers.postgres() as url:
        yield url


@pytest.fixture
def rows(churn, folder):
    churn.to_parquet("churn.parquet")
    return churn.assign(n=range(len(churn)))


@pytest.fixture
def duck(rows):
    rows.to_parquet("rows.parquet")
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute("CREATE TABLE churn AS FROM 'rows.parquet'")
    return "shop.duckdb"


@pytest.fixture
def lite(rows):
    with closing(sqlite3.connect("shop.sqlite")) as connection:
        rows.to_sql("churn", connection, index=False)
    return "shop.sqlite"


@pytest.fixture
def postgres(server, rows):
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(server, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("churn", pa.Table.from_pandas(rows), mode="replace")
    return server


@pytest.fixture
def alchemy(postgres):
    pytest.importorskip("sqlalchemy"), pytest.importorskip("pg8000")
    return postgres.replace("postgresql:", "postgresql+pg8000:")


@pytest.fixture
def queries(monkeypatch):
    """The queries that were sent."""
    sent, real = [], databases.batches
    monkeypatch.setattr(databases, "batches", lambda *given: sent.append(given[1]) or real(*given))
    return sent


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(table, "MOST_BATCH_ROWS", 100)


def test_every_database_gives_the_findings_of_the_file(cli, request, rows, small_batches):
    write("churn.parquet")
    expected = result(cli)
    Path("churn.sql").write_text(f"\ufeff/* the table; all of it */\r\n{ORDERED}", "utf-8")
    for name in ("duck", "lite", "postgres", "alchemy"):
        write({"sql": "churn.sql", "connection": request.getfixturevalue(name)})
        found = result(cli)
        assert findings(found) == findings(expected), name
        assert (found["scores"], found["data"]["guesses"]) == (
            expected["scores"],
            expected["data"]["guesses"],
        )


def test_what_is_typed_needs_no_trust(cli, duck, lite):
    Path("churn.sql").write_text("FROM 'churn.parquet'")
    for typed in ([duck], [f"sqlite:///{lite}"], ["churn.sql"], [duck, "--sql", ORDERED]):
        done = cli("check", *typed, "--target", "y", "--select", "likely-leak")
        assert done.exit_code == 1 and "`payout`" in done.stdout, done.output
    found = featlint.lint({"sql": ORDERED, "connection": lite}, target="y", select="likely-leak")
    assert not found.passed


def test_a_file_with_several_tables_needs_a_query(cli, lite):
    with closing(sqlite3.connect(lite)) as connection:
        connection.execute("CREATE TABLE orders (a)")
    assert "the tables `churn` and `orders`" in refusal(cli, "check", lite, "--target", "y")


QUERY = {"sql": ORDERED, "connection": "shop.sqlite"}


@pytest.mark.parametrize(
    "keys",
    [
        {"data": QUERY},
        {"data": "shop.sqlite"},
        {"data": "${TABLE}"},
        {"data": "churn.parquet", "split": {"method": "files", "test": QUERY}},
        {"data": "churn.parquet", "serving": {"data": QUERY}},
    ],
)
def test_a_config_alone_runs_no_query(cli, lite, queries, keys, monkeypatch):
    monkeypatch.setenv("TABLE", lite)
    write(**keys)
    assert "--trust-code" in refusal(cli, "check")
    with pytest.raises(featlint.InputError, match="--trust-code"):
        featlint.lint(config="featlint.yaml")
    assert cli("check", "--static").exit_code == 0
    assert cli("hook", "--trust-code", "featlint.yaml").exit_code == 0
    assert not queries


def test_the_other_tables_take_queries_too(cli, lite, queries):
    def part(condition, columns="spend, cents, payout, y"):
        return {"sql": f"SELECT {columns} FROM churn WHERE {condition}", "connection": lite}

    split = {"method": "files", "test": part("n >= 500")}
    write(part("n < 500"), split=split, serving={"data": part("1", "NULL spend, cents, payout")})
    found = result(cli)
    assert (found["data"]["train_rows"], found["data"]["test_rows"]) == (500, 100)
    assert found["declared"]["serving"] == "the query on shop.sqlite"
    assert "serving-skew" in [rule for rule, *_ in findings(found)]
    assert len(queries) == 3


def test_a_build_reads_a_query(cli, duck, rows):
    Path("features.sql").write_text(
        "SELECT n, spend, lead(spend) OVER (ORDER BY n) AS next, y FROM raw"
    )
    rows.assign(next=rows["spend"].shift(-1))[["n", "spend", "next", "y"]].to_parquet("t.parquet")
    raw = {"data": {"sql": "FROM churn", "connection": duck}, "time": "n"}
    build = {"sql": "features.sql", "key": ["n"], "sources": {"raw": raw}}
    write("t.parquet", features=None, time="n", split={"method": "time"}, build=build)
    assert [f[1] for f in findings(result(cli, "--select", "look-ahead"))] == [["next"]]
    write("t.parquet", time="n", build={**build, "sql": None, "command": "make"})
    assert "plain files" in refusal(cli)


def test_the_hook_answers_from_the_lock(cli, lite, queries):
    Path("churn.sql").write_text(ORDERED)
    write({"sql": "churn.sql", "connection": lite})
    assert cli("lock", "--trust-code").exit_code == 0
    done = cli("hook", "churn.sql")
    assert done.exit_code == 1 and "likely-leak" in done.stdout and "never connects" in done.stdout
    assert "out of date" not in done.stdout
    Path("churn.sql").write_text(ORDERED.replace("ORDER", "WHERE n > 9 ORDER"))
    assert "the query or the address of the data changed" in cli("hook", "churn.sql").stdout
    assert len(queries) == 1


def test_changed_rows_are_new_data_and_another_order_is_not(cli, lite, rows, small_batches):
    def stored(frame):
        with closing(sqlite3.connect(lite)) as connection:
            frame.to_sql("churn", connection, index=False, if_exists="replace")
        return result(cli, "--select", "missing-holdout")["data"]

    write({"sql": "SELECT *, rank() OVER (ORDER BY n) FROM churn LIMIT 999", "connection": lite})
    assert any("no `ORDER BY`" in each for each in stored(rows)["guesses"])
    write({"sql": "SELECT * FROM churn", "connection": lite})
    first = stored(rows)["sha256"]
    assert stored(rows[::-1])["sha256"] == first
    assert stored(rows.assign(city=rows["city"].to_numpy()[::-1]))["sha256"] != first
    assert stored(rows.fillna(0))["sha256"] != first


def test_a_column_is_typed_from_every_batch(cli, lite, small_batches):
    late = "CASE WHEN n < 300 THEN NULL WHEN n < 500 THEN n ELSE n + 0.5 END late"
    mixed = "CASE WHEN n < 250 THEN n % 3 ELSE city END mixed"
    write({"sql": f"SELECT {late}, {mixed}, y FROM churn", "connection": lite}, features=None)
    kinds = {each["name"]: each["kind"] for each in result(cli)["features"]}
    assert kinds == {"late": "number", "mixed": "category"}


def test_postgresqls_own_types_reach_a_model_as_pandas_reads_them(cli, postgres):
    columns = (
        "spend::numeric(9, 2), tenure > 9 AS old, md5(city)::uuid AS city, cents::real, "
        "date '2020-01-01' + tenure::int AS since, ARRAY[n] AS list, n * interval '1 day' AS age, y"
    )
    query = {"sql": f"SELECT {columns} FROM churn", "connection": postgres}
    write(query, features=["spend", "old"], model={"class": "sklearn.naive_bayes.GaussianNB"})
    found = result(cli)
    kinds = {each["name"]: each["kind"] for each in found["features"]}
    assert (kinds["spend"], kinds["city"], kinds["since"]) == ("number", "category", "date")
    assert found["scores"]["configured"]["mean"] > 0.6


@pytest.mark.parametrize("name", ["duck", "lite", "postgres", "alchemy"])
def test_a_query_that_gives_no_table_is_refused(cli, request, name):
    connection = request.getfixturevalue(name)
    for sql, cause in {
        "SELECT * FROM churn WHERE n < 0": "has no rows",
        "SELECT * FROM chrun": "chrun",
        "SELECT y, y FROM churn": "`y`",
        "DELETE FROM churn": "only reads",
        "SELECT ';'; DROP TABLE churn": "one statement",
    }.items():
        write({"sql": sql, "connection": connection})
        assert cause in refusal(cli)


@pytest.mark.parametrize("name", ["duck", "lite", "postgres", "alchemy"])
def test_a_query_cannot_write(cli, request, name):
    connection = request.getfixturevalue(name)
    sql = "WITH a AS (SELECT 1) DELETE FROM churn RETURNING *"
    sql = "SELECT * FROM churn FOR UPDATE" if "://" in connection else sql
    write({"sql": sql, "connection": connection})
    assert "readonly" in refusal(cli).lower().replace("-", "").replace(" ", "")


@pytest.mark.parametrize("name", ["postgres", "alchemy"])
def test_a_connection_lost_midway_gives_no_verdict(cli, request, name, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(table, "MOST_BATCH_ROWS", 1000)
    cut = "CASE WHEN n = 3000 THEN pg_terminate_backend(pg_backend_pid()) END"
    sql = f"SELECT n % 2 AS y, repeat('x', 9000) AS note, {cut} FROM generate_series(1, 4000) n"
    write({"sql": sql, "connection": request.getfixturevalue(name)}, features=None)
    assert "Cannot read `the query on postgresql" in refusal(cli)
    assert not list(tmp_path.glob("featlint-*"))


@pytest.mark.parametrize("name", ["postgres", "alchemy"])
def test_no_error_shows_a_password(cli, request, name, monkeypatch):
    url = request.getfixturevalue(name)
    with servers.closed_port() as port:
        down = f"{url.rpartition(':')[0]}:{port}/postgres"
        cases = {
            url.replace(servers.PASSWORD, "wr0ng"): "password authentication failed",
            url.replace(servers.PASSWORD, "wr0ng@wr0ng"): "%40",
            url.replace(servers.PASSWORD, "wr0ng`wr0ng wr0ng"): "Cannot read",
            down: str(port),
        }
        for address, cause in cases.items():
            monkeypatch.setenv("WAREHOUSE_URL", address)
            write({"sql": ORDERED, "connection": "${WAREHOUSE_URL}"})
            typed = ("check", address, "--sql", ORDERED, "--target", "y")
            messages = [refusal(cli), refusal(cli, *typed)]
            assert all(cause in each for each in messages)
            messages += [refusal(cli, "check", address), refusal(cli, *typed[:2], *typed[4:])]
            messages += [cli("lock", "featlint.yaml", address).stderr]
            assert "wr0ng" not in str(messages) and servers.PASSWORD not in str(messages)


def test_nothing_that_is_saved_holds_the_password(cli, postgres, cache_folder):
    query = {"sql": ORDERED, "connection": postgres}
    write(query, serving={"data": query}, split={"method": "files", "test": query})
    assert cli("lock", "--trust-code").exit_code == 0
    typed = result(cli, postgres, "--sql", ORDERED, "--target", "y", "--select", "likely-leak")
    outputs = json.dumps([result(cli, "--report", "report.html"), typed]).encode()
    assert b"analyst:***@127.0.0.1" in outputs
    saved = [Path("featlint.lock"), Path("report.html"), *cache_folder.iterdir()]
    assert servers.PASSWORD.encode() not in b"".join([outputs, *map(Path.read_bytes, saved)])


def test_a_missing_extra_is_named(cli, duck, monkeypatch):
    with servers.closed_port() as port:
        for module, connection, extra in [
            ("duckdb", duck, "duckdb"),
            ("adbc_driver_postgresql.dbapi", f"postgresql://127.0.0.1:{port}/a", "postgres"),
            ("sqlalchemy", f"mysql://127.0.0.1:{port}/a", "sql"),
        ]:
            monkeypatch.setitem(sys.modules, module, None)
            write({"sql": ORDERED, "connection": connection})
            assert f"pip install 'featlint[{extra}]'" in refusal(cli)


def test_duckdb_can_be_given_more_memory(cli, duck, monkeypatch):
    monkeypatch.setenv("FEATLINT_DUCKDB_MEMORY", "4MB")
    write({"sql": "SELECT len(list(range)) AS y FROM range(3000000)"})
    assert "FEATLINT_DUCKDB_MEMORY=8GB" in refusal(cli)


def test_a_failed_query_is_not_sent_again(cli, lite, queries):
    write({"sql": "SELECT * FROM chrun", "connection": lite})
    assert "chrun" in refusal(cli) and len(queries) == 1


def test_the_files_of_a_query_start_at_the_config_that_holds_it(cli, rows):
    Path("shared").mkdir()
    rows[:400].to_parquet("shared/churn.parquet")
    write({"sql": "FROM 'churn.parquet'"}, "shared/base.yaml")
    Path("featlint.yaml").write_text("extends: shared/base.yaml")
    assert result(cli, "--select", "missing-holdout")["data"]["rows"] == 400


def test_review_runs_the_query_once(cli, lite, queries, monkeypatch):
    write(QUERY)
    answers = iter(["late"])
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True), exit=sys.exit)
    monkeypatch.setattr("featlint.cli.review.sys", terminal)
    monkeypatch.setattr("featlint.cli.review._ask", lambda *_: (next(answers, "skip"), ""))
    done = cli("review", "--trust-code")
    assert load(Path("featlint.yaml")).settings.unavailable == ["payout"], done.output
    assert len(queries) == 1


def test_trust_does_not_spread_to_another_thread():
    with session.opened(trusted=True), ThreadPoolExecutor() as pool:
        assert session.current().trusted and not pool.submit(session.current).result().trusted


def test_configs_share_one_run_of_a_query(cli, duck, queries):
    for name in "ab":
        Path(name).mkdir()
        write({"sql": ORDERED, "connection": f"../{duck}"}, f"{name}/featlint.yaml")
    assert len(result(cli, ".", "--select", "likely-leak")) == 2
    assert len(queries) == 1
