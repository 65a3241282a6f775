"""Our own DuckDB, which can reach no file, network, extension or Python variable."""

import ctypes
import weakref
from collections.abc import Mapping, Sequence
from functools import lru_cache

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import after_fork
from nl2viz_widget.sources.engines.engine import time_limited

MEMORY_LIMIT = "4GB"
# DuckDB gives each batch of an Arrow table to one thread.
ROWS_A_THREAD = 122_880
DATABASES_KEPT = 4

# The open databases, ours and the user's.
databases: weakref.WeakSet[DuckDBPyConnection] = weakref.WeakSet()


def connect(database: str = ":memory:", readable: Sequence[str] = ()) -> DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "enable_external_file_cache": False,
            "memory_limit": MEMORY_LIMIT,
        },
    )
    databases.add(connection)
    if database != ":memory:":
        quoted = database.replace("'", "''")
        connection.execute(f"ATTACH '{quoted}' AS attached (TYPE duckdb, READ_ONLY); USE attached")
    if readable:
        connection.execute("SET allowed_paths = ?", [list(readable)])
    connection.execute(
        "SET GLOBAL TimeZone = 'UTC'; SET enable_external_access = false; "
        "SET lock_configuration = true"
    )
    return connection


@lru_cache(maxsize=DATABASES_KEPT)
def shared(readable: tuple[str, ...]) -> DuckDBPyConnection:
    """Starting a database is slow. It holds no data: each query registers its own on a cursor."""
    return connect(readable=readable)


def _abandon_databases() -> None:
    """To use or close its parent's database, a child would wait for threads that it lacks."""
    for database in databases:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(database))
    shared.cache_clear()


after_fork(_abandon_databases)


def query_tables(
    sql: str, tables: Mapping[str, pa.Table], readable: Sequence[str] = ()
) -> pa.Table:
    database = shared(tuple(readable))
    with database.cursor() as cursor:
        for name, table in tables.items():
            batches = table.to_batches(max_chunksize=ROWS_A_THREAD)
            cursor.register(name, pa.Table.from_batches(batches, table.schema))
        return execute(cursor, sql)


def execute(connection: DuckDBPyConnection, sql: str) -> pa.Table:
    try:
        with time_limited(connection.interrupt):
            return connection.sql(sql).to_arrow_table()
    except duckdb.OutOfMemoryException:
        raise QueryError(
            tr("The query needs too much memory. Check its joins, or filter the rows first.")
        ) from None
