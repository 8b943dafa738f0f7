"""Time 10 million rows from a database: python databases.py [duckdb] [postgres]

The same table is checked from Parquet and through a query, with every rule on and the HTML report
written. What the query adds is set against a plain fetch of its rows as Arrow batches. A figure
counts only if what was planted is found. Exit 1 means a miss.

It writes 7 GB under TMPDIR, and starts its own PostgreSQL on loopback. Linux and macOS only.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scale import GB, check, measure, python, verdict, write

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import servers

FILES, SHAPE = 10, (1_000_000, 20, 30)  # rows, columns, and rows where the flag is set
ROUNDS = 2  # the quickest of each run counts
QUERY = "SELECT * FROM churn"
LOAD = {
    "duckdb": """
import duckdb, sys
duckdb.connect(sys.argv[1]).execute("CREATE TABLE churn AS FROM '*.parquet'").close()
""",
    "postgres": """
import glob, sys, pyarrow.parquet as pq
from adbc_driver_postgresql import dbapi
with dbapi.connect(sys.argv[1], autocommit=True) as connection, connection.cursor() as cursor:
    for name in sorted(glob.glob("*.parquet")):
        cursor.adbc_ingest("churn", pq.read_table(name), mode="create_append")
    cursor.executescript("VACUUM ANALYZE churn")
""",
}
FETCH = """
import sys, time, duckdb, pyarrow
from adbc_driver_postgresql import dbapi
start, (address, query) = time.perf_counter(), sys.argv[1:]
if "://" in address:
    cursor = (connection := dbapi.connect(address)).cursor()
    cursor.execute(query)
    batches = cursor.fetch_record_batch()
else:
    batches = (connection := duckdb.connect(address, read_only=True)).sql(query).to_arrow_reader()
print(sum(map(len, batches)), time.perf_counter() - start)
"""


@contextmanager
def database(name: str) -> Iterator[str]:
    if name == "duckdb":
        yield "shop.duckdb"
    else:
        with servers.postgres() as url:
            yield url


def compared(name: str) -> bool:
    fetches, files, queries = [], [], []
    with database(name) as address:
        python("-c", LOAD[name], address)
        for _ in range(ROUNDS):  # they take turns, so that a busy spell slows each alike
            rows, seconds = python("-c", FETCH, address, QUERY).output.split()
            if int(rows) != FILES * SHAPE[0]:
                sys.exit("The table was not loaded.")
            fetches.append(float(seconds))
            files.append(check("--no-cache", data="*.parquet").require("flag"))
            query = {"sql": QUERY, "connection": address}
            queries.append(check("--no-cache", "--trust-code", data=query).require("flag"))
    file, queried = (min(run.seconds for run in runs) for runs in (files, queries))
    fetch, memory = min(fetches), max(run.memory for run in queries)
    text = f"{name}: {queried:.1f} s less {file:.1f} s from Parquet, over a fetch of {fetch:.1f} s"
    quick = verdict(text, (queried - file) / fetch, 2)
    return verdict(f"{name}: GB of memory", memory / GB, 2) and quick


def every() -> bool:
    write(FILES, *SHAPE)
    return all([compared(name) for name in sys.argv[1:] or LOAD])  # noqa: C419


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if set(sys.argv[1:]) - set(LOAD):
        sys.exit(__doc__)
    sys.exit(not measure(every))
