"""A DuckDB database that is not ours: a file, or the user's own connection."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from duckdb import (
    ConnectionException,
    DuckDBPyConnection,
    ResourceInUseException,
    TransactionException,
)
from sqlglot import exp

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import Mailbox, check_stop
from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.engines import locked, unfetched
from nl2viz_widget.sources.engines.engine import (
    PEEK_ROWS,
    Engine,
    Fetch,
    Reads,
    Schema,
    file_version,
    first_rows,
    with_spelling,
)
from nl2viz_widget.sources.engines.listing import schema_of
from nl2viz_widget.sources.errors import unusable_connection
from nl2viz_widget.sources.guard import with_tables
from nl2viz_widget.sources.tables.table import SPELLING_ROWS

T = TypeVar("T")

_SCHEMA = """CASE
    WHEN database_name = 'temp' THEN NULL
    WHEN database_name <> current_database() THEN database_name || '.' || schema_name
    WHEN schema_name <> current_schema() THEN schema_name END"""
_COLUMNS = f"""
    SELECT {_SCHEMA}, c.table_name, t.is_view, t.comment, column_name, data_type, c.comment
    FROM duckdb_columns() c JOIN (
        SELECT database_oid, table_oid, false AS is_view, comment FROM duckdb_tables()
        UNION ALL SELECT database_oid, view_oid, true, comment FROM duckdb_views()
    ) t USING (database_oid, table_oid)
    WHERE NOT internal AND column_name IS NOT NULL
    ORDER BY database_name = 'temp', table_oid, column_index"""
_KEYS = f"""
    SELECT {_SCHEMA}, table_name, constraint_index, unnest(constraint_column_names),
        {_SCHEMA}, referenced_table, unnest(referenced_column_names)
    FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')"""
_SIZES = f"SELECT concat_ws('.', {_SCHEMA}, table_name), estimated_size FROM duckdb_tables()"
_SESSION = """SELECT current_database(), current_schema(), current_setting('TimeZone'),
    (SELECT list(table_name) FROM information_schema.tables WHERE table_catalog = 'temp')"""


class _Duck(Engine):
    dialect = "duckdb"
    sample_rows = 20_000

    @abstractmethod
    def _use(self, work: Callable[[DuckDBPyConnection], T]) -> T: ...

    def __init__(self) -> None:
        self._spelled: dict[tuple[Table, int | None], Table] = {}

    def schema(self) -> Schema:
        return self._use(self._read_schema)

    def _read_schema(self, connection: DuckDBPyConnection) -> Schema:
        columns, keys, sizes, session = (
            connection.sql(sql).fetchall() for sql in (_COLUMNS, _KEYS, _SIZES, _SESSION)
        )
        _, _, zone, temporary = session[0]
        schema = schema_of(columns, keys, zone)
        tables, spelled, size = dict(schema.tables), {}, dict(sizes)

        def fetch(first: exp.Query) -> pa.Table:
            """A few stored rows need no time limit."""
            return connection.sql(self.sql(first)).to_arrow_table()

        for name, table in tables.items():
            check_stop()
            if name in (temporary or ()):
                tables[name] = _with_spellings(table, fetch)
            # A view's rows may take long to make, or fail, which would end an open transaction.
            elif not table.is_view:
                # Only a new or grown table is looked at again, as there may be a thousand.
                state = table, size.get(name)
                known = self._spelled.get(state) or _with_spellings(table, fetch)
                tables[name] = spelled[state] = known
        self._spelled = spelled
        return replace(schema, tables=tables)

    def fetch(self, query: exp.Query) -> pa.Table:
        return self._use(lambda connection: self._fetch_on(connection, query))

    def _fetch_on(self, connection: DuckDBPyConnection, query: exp.Query) -> pa.Table:
        return locked.execute(connection, self.sql(query))


class DuckFile(_Duck):
    """The file is opened for each use, because an open one is locked against its writers."""

    version_is_global = True

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def version(self) -> Hashable | None:
        return file_version(self._path, Path(f"{self._path}.wal"))

    def _use(self, work: Callable[[DuckDBPyConnection], T]) -> T:
        with locked.connect(str(self._path)) as connection:
            return work(connection)


class DuckConnection(_Duck):
    """Any error or interrupt ends an open transaction, so queries run on a connection beside it.

    What only the user's connection can see is copied over: temporary tables and registered frames,
    and in an open transaction, every table that the query reads.
    """

    def __init__(self, connection: DuckDBPyConnection) -> None:
        super().__init__()
        self._connection, self._mailbox = connection, Mailbox.here()
        locked.databases.add(connection)

    def snapshot(self, reads: Reads, instants: Reads) -> Fetch:
        in_transaction, database, schema, zone, temporary = self._use(_session)
        copies: dict[str, pa.Table] = {}
        places = {}
        for name, columns in reads.items():
            if in_transaction or name in temporary:
                copy = f"nl2viz_copy_{len(copies)}"
                copies[copy] = self._whole(name, columns)
                places[name] = exp.to_identifier(copy)
        home = exp.table_(schema, db=database, quoted=True).sql("duckdb")

        def fetch(query: exp.Query) -> pa.Table:
            with self._beside() as cursor:
                cursor.execute(f"USE {home}").execute("SET SESSION TimeZone = ?", [zone])
                for copy, rows in copies.items():
                    cursor.register(copy, rows)
                cursor.execute("BEGIN TRANSACTION READ ONLY")
                return self._fetch_on(cursor, with_tables(query, places))

        return fetch

    def schema(self) -> Schema:
        self._schema = super().schema()
        return self._schema

    def _whole(self, name: str, columns: Sequence[Column]) -> pa.Table:
        table = self._schema.tables[name]
        names = [column.name for column in columns or table.columns[:1]]
        rows = self.sample(table, names, settings.max_rows + 1)
        if rows.num_rows > settings.max_rows:
            raise SourceError(
                tr(
                    "{name} is temporary or in an open transaction, and has over {most:,} rows. "
                    "Commit it as a table, or raise max_rows.",
                    name=name,
                    most=settings.max_rows,
                )
            )
        return rows

    def _fetch_on(self, connection: DuckDBPyConnection, query: exp.Query) -> pa.Table:
        if connection is self._connection and _in_transaction(connection):
            return connection.sql(self.sql(query)).to_arrow_table()
        return super()._fetch_on(connection, query)

    @contextmanager
    def _beside(self) -> Iterator[DuckDBPyConnection]:
        try:
            with self._connection.cursor() as cursor:
                yield cursor
        except ConnectionException as error:
            raise unusable_connection(error) from None

    def _use(self, work: Callable[[DuckDBPyConnection], T]) -> T:
        def run() -> T:
            try:
                return work(self._connection)
            except ResourceInUseException:
                if not unfetched.can_set_aside(self._connection):
                    raise
            with unfetched.set_aside(self._connection):
                return work(self._connection)

        try:
            return self._mailbox.call(run)
        except (ConnectionException, ResourceInUseException, TransactionException) as error:
            raise unusable_connection(error) from None


def _with_spellings(table: Table, fetch: Fetch) -> Table:
    texts = [column.name for column in table.columns if column.sql_type == "VARCHAR"]
    if not texts:
        return table
    first = fetch(first_rows(table, texts, PEEK_ROWS))

    def sample(name: str) -> pa.ChunkedArray:
        rows = first if len(first) < PEEK_ROWS else fetch(first_rows(table, [name], SPELLING_ROWS))
        return rows[name]

    columns = (
        with_spelling(c, first[c.name].to_pylist(), partial(sample, c.name))
        if c.name in texts
        else c
        for c in table.columns
    )
    return replace(table, columns=tuple(columns))


def _in_transaction(connection: DuckDBPyConnection) -> bool:
    """Outside a transaction, each statement gets one of its own."""
    first, second = (connection.sql("SELECT txid_current()").fetchall() for _ in range(2))
    return first == second


def _session(connection: DuckDBPyConnection) -> tuple[bool, str, str, str, list[str]]:
    database, schema, zone, temporary = connection.sql(_SESSION).fetchall()[0]
    return _in_transaction(connection), database, schema, zone, temporary or []
