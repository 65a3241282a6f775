"""SQLite, where any column may hold any type, and dates are text."""

import datetime as dt
import json
import math
import sqlite3
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import astuple, replace
from functools import cache, lru_cache, partial
from itertools import count, groupby
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from nl2viz_widget.core.errors import Stopped
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import Mailbox
from nl2viz_widget.sources.arrow import kind_of, text_array
from nl2viz_widget.sources.catalog import Column, ForeignKey, Kind, Table
from nl2viz_widget.sources.codes import are_labels
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.engines.engine import (
    PEEK_ROWS,
    Engine,
    Schema,
    file_version,
    first_rows,
    rows_of,
    time_limited,
    with_spelling,
)
from nl2viz_widget.sources.errors import unusable_connection
from nl2viz_widget.sources.spellings import ISO_DATE, MISSING, Spelling

T = TypeVar("T")
Borrow = Callable[[], AbstractContextManager[sqlite3.Connection]]

STEPS_BETWEEN_CHECKS = 20_000
CHECKS_FOR_A_VIEW = 100
_TABLES = """SELECT name, type FROM {schema}.sqlite_master
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"""
_COLUMNS = "SELECT name, type, pk FROM pragma_table_xinfo(?, ?) WHERE hidden != 1"
_KEYS = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?, ?) ORDER BY id, seq'
# The type of a column of text that stores some of its values as numbers.
_MIXED = "MIXED TEXT"
_DECODE = partial(str, encoding="utf-8", errors="backslashreplace")
_DECLARED: dict[str, Kind] = {
    "bool": "boolean", "int": "integer", "char": "text", "text": "text", "clob": "text",
    "blob": "other", "real": "float", "floa": "float", "doub": "float", "dec": "float",
    "num": "float",
}  # fmt: skip


class _OverBudget(Exception):
    pass


class SqliteEngine(Engine):
    """Works on a connection that is lent to it, on the thread that the connection is bound to."""

    dialect = "sqlite"

    def __init__(self, borrow: Borrow, mailbox: Mailbox | None) -> None:
        self._borrow, self._mailbox = borrow, mailbox
        self._lock = threading.Lock()

    @classmethod
    def on(cls, connection: sqlite3.Connection) -> "SqliteEngine":
        return cls(lambda: nullcontext(connection), Mailbox.here())

    def version(self) -> Hashable | None:
        def read(cursor: sqlite3.Cursor) -> Hashable | None:
            connection = cursor.connection
            if len(_rows(cursor, "PRAGMA database_list")) > 2:
                return None
            pragmas = ("data_version", "schema_version", "temp.schema_version")
            counters = [_rows(cursor, f"PRAGMA {pragma}")[0] for pragma in pragmas]
            return (id(connection), connection.in_transaction, connection.total_changes, *counters)

        return self._use(read)

    def schema(self) -> Schema:
        declared = self._use(self._read_schema)
        stored = [table for table in declared.tables.values() if not table.is_view]
        typed = self._use(
            lambda cursor: {t.name: self._labelled(cursor, self._typed(cursor, t)) for t in stored}
        )
        for view in declared.tables.keys() - typed.keys():
            # A view that is slow to give its first rows keeps the types that it declares.
            with suppress(_OverBudget):
                work = partial(self._typed, table=declared.tables[view])
                typed[view] = self._use(work, checks=CHECKS_FOR_A_VIEW)
                work = partial(self._labelled, table=typed[view])
                typed[view] = self._use(work, checks=CHECKS_FOR_A_VIEW)
        return replace(declared, tables={**declared.tables, **typed})

    def fetch(self, query: exp.Query) -> pa.Table:
        table = self._use(lambda cursor: rows_of(cursor.execute(self.sql(query))))
        return pa.table([_dated(values) for values in table.columns], names=table.column_names)

    def sample(self, table: Table, columns: Sequence[str], rows: int) -> pa.Table:
        return self._use(lambda cursor: rows_of(self._select(cursor, table, columns, rows)))

    def stored(self, table: Table, column: Column) -> exp.Expr | None:
        if column.sql_type == _MIXED:
            return exp.cast(exp.column(column.name, quoted=True), "TEXT")
        return None

    def misfits(self, column: Column) -> exp.Expr:
        templates = {
            "date": ":x IS NOT DATE(:x)",
            "datetime": "SUBSTR(:x, 1, 19) IS NOT DATETIME(:x) OR SUBSTR(:x, 20) GLOB '*[^.0-9]*'",
        }
        template = templates.get(column.kind, "TYPEOF(:x) IN ('text', 'blob')")
        return fill(template, "sqlite", x=exp.column(column.name, quoted=True))

    def read(self, column: Column, spelling: Spelling) -> exp.Expr:
        # The cast gives the column an affinity, so that it still equals '5' as well as 5.
        template = "NL2VIZ_READ(:x, :how)"
        if spelling.is_number:
            affinity = "INTEGER" if spelling.kind == "integer" else "REAL"
            template = f"CAST({template} AS {affinity})"
        how = exp.Literal.string(json.dumps(astuple(spelling)))
        return fill(template, "sqlite", x=exp.column(column.name, quoted=True), how=how)

    def _use(self, work: Callable[[sqlite3.Cursor], T], checks: float = math.inf) -> T:
        def run() -> T:
            with self._lock, self._borrow() as connection, _watched(connection, checks) as cursor:
                return work(cursor)

        try:
            return self._mailbox.call(run) if self._mailbox else run()
        except sqlite3.ProgrammingError as error:
            raise unusable_connection(error) from None

    def _select(
        self, cursor: sqlite3.Cursor, table: Table, columns: Sequence[str], rows: int
    ) -> sqlite3.Cursor:
        # The plus keeps SQLite from reading a column through its index, in sorted order.
        names = [exp.column(name, quoted=True).sql("sqlite") for name in columns]
        selected = ", ".join(f"+{name} AS {name}" for name in names)
        source = self.sql(table.reference())
        return cursor.execute(f"SELECT {selected} FROM {source} LIMIT ?", [rows])

    def _read_schema(self, cursor: sqlite3.Cursor) -> Schema:
        tables: dict[str, Table] = {}
        keys: list[ForeignKey] = []
        for _, schema, _ in _rows(cursor, "PRAGMA database_list"):
            outer = None if schema in ("main", "temp") else schema
            prefix = f"{outer}." if outer else ""
            quoted = exp.to_identifier(schema, quoted=True).sql("sqlite")
            for name, kind in _rows(cursor, _TABLES.format(schema=quoted)):
                try:
                    declared = _rows(cursor, _COLUMNS, name, schema)
                except sqlite3.OperationalError:
                    continue  # a view of a dropped table, or a table of a missing extension
                tables[prefix + name] = Table(
                    prefix + name,
                    tuple(Column(column, _declared_kind(t), t) for column, t, _ in declared),
                    tuple(row[0] for row in sorted(declared, key=lambda row: row[2]) if row[2]),
                    schema=outer,
                    is_view=kind == "view",
                )
                for _, group in groupby(_rows(cursor, _KEYS, name, schema), lambda row: row[0]):
                    _, targets, starts, ends = zip(*group, strict=True)
                    ends = tuple(filter(None, ends))
                    keys.append(ForeignKey(prefix + name, starts, prefix + targets[0], ends))
        return Schema(tables, keys)

    def _typed(self, cursor: sqlite3.Cursor, table: Table) -> Table:
        """The table with the kinds that its values have, whatever was declared."""
        try:
            peek = _rows(cursor, f"SELECT * FROM {self.sql(table.reference())} LIMIT ?", PEEK_ROWS)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
            return table

        def sample(place: int) -> list[Any]:
            if len(peek) < PEEK_ROWS:
                return [row[place] for row in peek]
            name = table.columns[place].name
            return [row[0] for row in self._select(cursor, table, [name], self.sample_rows)]

        columns = [
            _typed_column(column, [row[place] for row in peek], partial(sample, place))
            for place, column in enumerate(table.columns)
        ]
        return replace(table, columns=tuple(columns))

    def _labelled(self, cursor: sqlite3.Cursor, table: Table) -> Table:
        """The table with text for each column of numbers that later holds a label, such as XL."""
        names = [c.name for c in table.columns if c.spelling and c.spelling.native]
        if not names:
            return table
        # Any text is greater than any number.
        greatest = [exp.Max(this=exp.column(name, quoted=True)) for name in names]
        rows = first_rows(table, names, self.sample_rows).subquery("sampled")
        try:
            (found,) = _rows(cursor, self.sql(exp.select(*greatest).from_(rows)))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
                raise
            return table
        labelled = {
            name
            for name, value in zip(names, found, strict=True)
            if isinstance(value, str)
            and _holds_labels(self._select(cursor, table, [name], self.sample_rows).fetchall())
        }
        columns = (_as_text(c) if c.name in labelled else c for c in table.columns)
        return replace(table, columns=tuple(columns))


class SqliteFile(SqliteEngine):
    version_is_global = True

    def __init__(self, path: Path) -> None:
        self._path = path = path.resolve()
        connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, check_same_thread=False)
        # At exit, closing it would wait for a query that has not been stopped yet.
        weakref.finalize(self, connection.close).atexit = False
        super().__init__(lambda: nullcontext(connection), None)

    def version(self) -> Hashable | None:
        return file_version(self._path, Path(f"{self._path}-wal"))

    def is_sqlite(self) -> bool:
        try:
            self._use(lambda cursor: _rows(cursor, "PRAGMA schema_version"))
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                return False
            raise
        return True


@contextmanager
def _watched(connection: sqlite3.Connection, checks: float) -> Iterator[sqlite3.Cursor]:
    """A cursor that Stop, the time limit and a kernel interrupt all end.

    `interrupt()` would also break the user's open cursors, and leaves no room for Ctrl-C.
    """
    stop, made, factory = threading.Event(), count(), connection.text_factory
    with closing(connection.cursor()) as cursor:
        cursor.row_factory = None
        try:
            cursor.execute("SELECT nl2viz_read(NULL, NULL)").fetchall()
        except sqlite3.OperationalError:
            connection.create_function("nl2viz_read", 2, _read, deterministic=True)
        connection.set_progress_handler(
            lambda: stop.is_set() or next(made) > checks, STEPS_BETWEEN_CHECKS
        )
        if factory in (str, bytes):  # any other is the user's word on the encoding
            connection.text_factory = _DECODE
        try:
            with time_limited(stop.set):
                yield cursor
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                raise _OverBudget() if next(made) > checks else Stopped(tr("Stopped.")) from None
            raise
        finally:
            connection.set_progress_handler(None, 0)
            connection.text_factory = factory


def _rows(cursor: sqlite3.Cursor, sql: str, *params: object) -> list[Any]:
    return cursor.execute(sql, params).fetchall()


def _declared_kind(declared: str) -> Kind:
    return next((kind for word, kind in _DECLARED.items() if word in declared.lower()), "text")


def _typed_column(column: Column, first: list[Any], sample: Callable[[], list[Any]]) -> Column:
    held = {type(value) for value in first} - {type(None)}
    if bytes in held:
        return replace(column, kind="other")
    if column.kind == "boolean" and set(first) <= {0, 1, None}:
        return column
    if held <= {int, float} and (held or column.is_numeric):
        whole = float not in held and (column.kind != "float" or "," not in column.sql_type)
        spelling = Spelling("integer" if whole and held else "float", native=True)
        return replace(column, kind=spelling.kind, spelling=spelling)
    column = _as_text(column) if held & {int, float} else replace(column, kind="text")
    return with_spelling(column, first, lambda: text_array(sample()))


def _holds_labels(rows: Sequence[tuple[Any]]) -> bool:
    values = {value for (value,) in rows}
    texts = {value.strip() for value in values if isinstance(value, str)}
    words = [t for t in texts if t.lower() not in MISSING and not any(map(str.isdigit, t))]
    return are_labels(words, [str(value) for value in values if isinstance(value, int | float)])


def _as_text(column: Column) -> Column:
    return replace(column, kind="text", sql_type=_MIXED, spelling=None)


@cache
def _spelling(how: str) -> Spelling:
    kind, comma, formats, *others = json.loads(how)
    return Spelling(kind, comma, tuple(formats), *others)


@lru_cache(maxsize=4096)
def _read(value: object, how: str) -> int | float | str | None:
    if value is None:
        return None
    spelling = _spelling(how)
    if isinstance(value, int | float) and spelling.is_number:
        return value if spelling.kind == "float" or value % 1 == 0 else None
    read = spelling.read(value)
    return str(read) if isinstance(read, dt.date) else read


def _dated(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Dates come back as text."""
    if pa.types.is_null(values.type) or kind_of(values.type) != "text":
        return values
    first = values.drop_null()[0].as_py()
    if first[4:5] != "-" or not pc.all(pc.match_substring_regex(values, f"^{ISO_DATE}")).as_py():
        return values
    for kind in (pa.date32(), pa.timestamp("us")):
        try:
            return values.cast(kind)
        except pa.ArrowInvalid:
            continue
    return values
