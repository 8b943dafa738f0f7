"""One function for each driver. Each streams a query's rows, and can change nothing."""

import os
import re
from collections.abc import Generator, Sequence
from contextlib import chdir, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from featlint.config import addresses, paths
from featlint.config.schema import Config
from featlint.core.text import listed
from featlint.sources import session
from featlint.sources.remote import extra
from featlint.sources.table import batch_rows, cell_column

FILE_URL = re.compile(r"(?i)(sqlite|duckdb):///")
PATIENCE = 15  # seconds to wait for a server; libpq by itself waits for ever
# DuckDB would keep the blocks that it has read, up to most of the machine's memory.
DUCKDB_MEMORY, MEMORY_VARIABLE = "512MB", "FEATLINT_DUCKDB_MEMORY"
DUCKDB_THREADS = 4  # its guide asks for 125 MB a thread
ARROW_SHARE = 4  # makes batches of about 16 MB, as ADBC's are; larger ones only take memory
PYTHON_SHARE = 16  # a cell as a Python object is about this many times its size in Arrow
# SQLAlchemy has no common way to ask for this. Elsewhere, the transaction is only rolled back.
READ_ONLY = ("postgresql", "redshift", "cockroachdb", "mysql", "mariadb", "oracle")
Batches = Generator[pa.RecordBatch, None, None]


@dataclass(frozen=True)
class Database:
    url: str = ""
    file: Path | None = None
    folder: Path = Path()  # where the relative paths in a DuckDB query start


def named(config: Config, written: str, folder: Path | None) -> Database:
    """`folder` is None if the query names no file. A view still may."""
    text = paths.expanded(config, written)
    if addresses.scheme(text) and not FILE_URL.match(text):
        return Database(url=text)
    file = (config.folder / Path(FILE_URL.sub("", text)).expanduser()).resolve() if text else None
    if file and not file.is_file():
        raise ValueError("there is no such database file")
    return Database(file=file, folder=(folder or (file.parent if file else Path())).resolve())


def batches(database: Database, sql: str | None) -> Batches:
    """With no `sql`, the one table of a file."""
    if not database.url:
        return (_sqlite if _is_sqlite(database.file) else _duckdb)(database, sql)
    if sql is None:
        raise ValueError(
            "a database needs a query: `--sql`, or `{sql: ..., connection: ...}`. "
            "Files are read from a path, `s3://`, `gs://` or `az://`"
        )
    if re.match(r"[^/]*//[^/?]*@[^/?]*@", database.url):  # the rest would be looked up as a host
        raise ValueError("write an `@` in a user name or password as `%40`")
    native = addresses.scheme(database.url) in ("postgresql", "postgres")
    return (_postgresql if native else _sqlalchemy)(database.url, sql)


def _is_sqlite(file: Path | None) -> bool:
    if file is None:
        return False
    with file.open("rb") as stream:
        start = stream.read(16)
    if start != b"SQLite format 3\0" and start[8:12] != b"DUCK":
        raise ValueError("it is neither a DuckDB nor a SQLite file")
    return start.startswith(b"SQLite")


def _only_table(found: Sequence[tuple[str, ...]]) -> str:
    if len(found) != 1:
        names = f"the tables {listed([each[-1] for each in found])}" if found else "no table"
        advice = "Give a query with `--sql`, or as `{sql: ..., connection: ...}`"
        raise ValueError(f"it holds {names}. {advice}")
    return "SELECT * FROM " + ".".join('"{}"'.format(part.replace('"', '""')) for part in found[0])


def _duckdb(database: Database, sql: str | None) -> Batches:
    settings = {
        "autoinstall_known_extensions": False,  # that would be a download
        "memory_limit": os.environ.get(MEMORY_VARIABLE) or DUCKDB_MEMORY,
        "threads": min(os.cpu_count() or 1, DUCKDB_THREADS),
        "temp_directory": str(session.current().folder()),
    }
    file, duckdb = database.file, extra("duckdb", "duckdb")
    with (
        chdir(database.folder),  # DuckDB tries the working folder before its `file_search_path`
        duckdb.connect(file or ":memory:", read_only=bool(file), config=settings) as connection,
    ):
        tables = "SELECT table_schema, table_name FROM information_schema.tables ORDER BY 2"
        result = connection.sql(sql or _only_table(connection.execute(tables).fetchall()))
        try:
            yield from result.to_arrow_reader(batch_rows(len(result.columns) * ARROW_SHARE))
        except (duckdb.OutOfMemoryException, OSError) as error:  # Arrow's reader raises the second
            if "Out of Memory" not in str(error):
                raise
            advice = f"Give it more, as with `{MEMORY_VARIABLE}=8GB`"
            raise ValueError(f"DuckDB ran out of memory. {advice}") from None


def _sqlite(database: Database, sql: str | None) -> Batches:
    import sqlite3

    assert database.file
    with closing(sqlite3.connect(f"{database.file.as_uri()}?mode=ro", uri=True)) as connection:
        tables = (
            "SELECT name FROM sqlite_master "
            "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1"
        )
        cursor = connection.execute(sql or _only_table(connection.execute(tables).fetchall()))
        yield from _of_rows(cursor, [column[0] for column in cursor.description])


def _postgresql(url: str, sql: str) -> Batches:
    driver = extra("adbc_driver_postgresql.dbapi", "postgres")
    if "connect_timeout=" not in url and "PGCONNECT_TIMEOUT" not in os.environ:
        url += f"{'&' if '?' in url else '?'}connect_timeout={PATIENCE}"
    with driver.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.executescript("BEGIN READ ONLY")
        cursor.execute(sql)
        yield from cursor.fetch_record_batch()


def _sqlalchemy(url: str, sql: str) -> Batches:
    sqlalchemy = extra("sqlalchemy", "sql")
    try:
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        raise ImportError(f"install SQLAlchemy's driver for this database ({error})") from None
    with engine.connect() as connection:
        if engine.dialect.name in READ_ONLY:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        # Without `no_parameters`, some drivers take a `%` in the query for a placeholder.
        streaming = connection.execution_options(stream_results=True, no_parameters=True)
        result = streaming.exec_driver_sql(sql)
        yield from _of_rows(result, list(result.keys()))


def _of_rows(cursor: Any, names: list[str]) -> Batches:
    while rows := cursor.fetchmany(batch_rows(len(names) * PYTHON_SHARE)):
        yield pa.record_batch([_column(cells) for cells in zip(*rows, strict=True)], names)


def _column(cells: Sequence[Any]) -> pa.Array:
    with suppress(pa.ArrowException, OverflowError, TypeError):
        return pa.array(cells)
    return cell_column(list(cells))  # SQLite allows any type in any cell
