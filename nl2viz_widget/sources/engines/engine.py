"""What a place that runs SQL must offer. Everything else is built once, on top of this."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from sqlglot import ErrorLevel, exp

from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import RESEND_STOP_SECONDS, check_stop, on_stop
from nl2viz_widget.sources.arrow import SQL_TYPES, counts_of, kind_of, plain, table_of
from nl2viz_widget.sources.catalog import Column, ForeignKey, Table
from nl2viz_widget.sources.dialects.reading import in_utc, read_in_duckdb
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.errors import TimeLimit
from nl2viz_widget.sources.guard import point_at
from nl2viz_widget.sources.spellings import Spelling, is_plainly_text, spelling_of

Fetch = Callable[[exp.Query], pa.Table]
# The columns that a query reads, by table.
Reads = Mapping[str, Sequence[Column]]

BATCH_ROWS = 50_000
ROWS_COUNTED = 100_000
# So many values show that most text columns are only text.
PEEK_ROWS = 30
# A file written this recently may be written again within one tick of its clock.
SETTLING_SECONDS = 0.05


@dataclass(frozen=True)
class Schema:
    tables: Mapping[str, Table]
    keys: Sequence[ForeignKey] = ()


class Engine(ABC):
    """It releases what it opened when the last source that uses it lets go."""

    dialect: str
    sample_rows = 10_000
    # The version names the data too, so that what one source learns can serve the next.
    version_is_global = False

    def version(self) -> Hashable | None:
        """A value that changes whenever the data may have. `None` where that cannot be known."""
        return None

    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def fetch(self, query: exp.Query) -> pa.Table:
        """Run a checked query, within the time limit and until Stop."""

    def snapshot(self, reads: Reads, instants: Reads) -> Fetch:
        """A way to query these columns; as they are now, where the engine can keep them so.

        `instants` are those among them whose `instant` is read too.
        """
        return self.fetch

    def is_unchanged(self, reads: Reads, version: Hashable | None) -> bool:
        """Whether a snapshot that was taken at this version is known to give the same rows."""
        return version is not None and version == self.version()

    def size(self, table: Table) -> int:
        """The number of rows, counted no further than is cheap."""
        rows = first_rows(table, [table.columns[0].name], ROWS_COUNTED).subquery("counted")
        counted = self.fetch(exp.select(exp.Count(this=exp.Star())).from_(rows))
        return int(counted.column(0)[0].as_py())

    def sample(self, table: Table, columns: Sequence[str], rows: int) -> pa.Table:
        """Up to `rows` rows, as they are stored."""
        return self.fetch(first_rows(table, columns, rows))

    def where(self, table: Table, column: str, value: str) -> str | None:
        """The place of a cell that holds this text, if the table is a file of rows or cells."""
        return None

    def stored(self, table: Table, column: Column) -> exp.Expr | None:
        """What to select in place of a column that needs adapting, other than by its spelling."""
        if column.kind != "duration":
            return None
        return fill("EXTRACT(EPOCH FROM :x)", x=exp.column(column.name, quoted=True))

    def instant(self, table: Table, column: Column) -> exp.Expr | None:
        """A zoned time in UTC. `None` for other columns, and where the engine needs no help."""
        if column.spelling and column.spelling.offsets:
            return self.read(column, replace(column.spelling, utc=True))
        if column.zone and self.dialect == "duckdb":
            return in_utc(exp.column(column.name, quoted=True))
        return None

    def misfits(self, column: Column) -> exp.Expr:
        """Picks the rows whose value has to be read by the column's spelling."""
        return exp.column(column.name, quoted=True).is_(exp.null()).not_()

    def read(self, column: Column, spelling: Spelling) -> exp.Expr:
        return read_in_duckdb(exp.column(column.name, quoted=True), spelling)

    def sql(self, query: exp.Expr) -> str:
        return query.sql(self.dialect, comments=False, unsupported_level=ErrorLevel.IGNORE)


def first_rows(table: Table, columns: Sequence[str], rows: int) -> exp.Select:
    names = [exp.column(name, quoted=True) for name in columns]
    query = exp.Select(expressions=names).from_(point_at(table.reference(), table), copy=False)
    return query.limit(exp.convert(rows), copy=False)


def with_spelling(
    column: Column, first: Sequence[Any], sample: Callable[[], Any], comma: bool | None = False
) -> Column:
    """A text column as the numbers or dates that it holds, judged by its first values and more."""
    if is_plainly_text(str(value) for value in first if value is not None):
        return column
    values = plain(sample())
    if kind_of(values.type) != "text":
        return column
    if not (spelling := spelling_of(column.name, counts_of(values), comma)):
        return column
    sql_type = SQL_TYPES[spelling.kind]
    return replace(column, kind=spelling.kind, sql_type=sql_type, spelling=spelling)


def rows_of(cursor: Any) -> pa.Table:
    """All that a DB-API cursor holds."""
    names = [str(entry[0]) for entry in cursor.description]
    return table_of(names, iter(lambda: list(cursor.fetchmany(BATCH_ROWS)), []))


def file_version(*paths: Path) -> Hashable | None:
    stats = [(path, path.stat()) for path in paths if path.exists()]
    if any(abs(time.time() - stat.st_mtime) < SETTLING_SECONDS for _, stat in stats):
        return None
    return tuple((p, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for p, s in stats)


@contextmanager
def time_limited(interrupt: Callable[[], object]) -> Iterator[None]:
    """Call `interrupt` on Stop, or once the time limit has passed, and say which it was."""
    seconds, ended, late = settings.query_timeout, threading.Event(), threading.Event()

    def watch() -> None:
        wait = min(seconds, threading.TIMEOUT_MAX)
        while not ended.wait(wait):
            late.set()
            with suppress(Exception):  # the query may have ended meanwhile
                interrupt()
            wait = RESEND_STOP_SECONDS

    if seconds:
        threading.Thread(target=watch, name="nl2viz-time-limit", daemon=True).start()
    try:
        with on_stop(interrupt):
            yield
    except Exception:
        check_stop()
        if late.is_set():
            raise TimeLimit(
                tr(
                    "The query was stopped after {seconds:g} seconds. Narrow it, or raise the "
                    "limit with nv.configure(query_timeout=...).",
                    seconds=seconds,
                )
            ) from None
        raise
    finally:
        ended.set()
