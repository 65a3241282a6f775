"""Databases reached through SQLAlchemy: an engine, a connection or a URL.

Queries go to the driver's own connection, so that SQLAlchemy's record of the user's transaction
is not touched.
"""

import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, TypeVar

import pyarrow as pa
import sqlalchemy
from sqlglot import Dialect, exp

from nl2viz_widget.core.errors import NL2VizError, QueryError, SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import Mailbox, after_fork, interruptibly, on_stop
from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.engines.engine import Engine, Schema, rows_of, time_limited
from nl2viz_widget.sources.engines.listing import schema_of
from nl2viz_widget.sources.engines.servers import DIALECTS, Listing, server_of
from nl2viz_widget.sources.engines.sqlite import SqliteEngine
from nl2viz_widget.sources.errors import reason

T = TypeVar("T")
Bind = sqlalchemy.Engine | sqlalchemy.Connection

CONNECT_SECONDS = 10

_pooling: weakref.WeakSet[sqlalchemy.Engine] = weakref.WeakSet()


def _forget_connections() -> None:
    """Those that we left in a pool are the parent's: two processes cannot talk on one socket."""
    for engine in _pooling:
        engine.dispose(close=False)


after_fork(_forget_connections)


def engine_for(bind: Bind) -> Engine:
    if bind.dialect.name != "sqlite":
        return AlchemyEngine(bind)

    @contextmanager
    def borrow() -> Iterator[Any]:
        with _borrowed(bind) as (pooled, _):
            yield pooled.dbapi_connection

    return SqliteEngine(borrow, Mailbox.here())


def engine_at(url: str | sqlalchemy.URL) -> Engine:
    if isinstance(url, str) and url.startswith("postgres://"):
        url = url.replace("postgres", "postgresql", 1)
    try:
        url = sqlalchemy.make_url(url)
        if "@" in f"{url.host}{url.database}":
            raise ValueError  # the rest of a password, which the driver would quote as the host
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise SourceError(
            tr("The URL is malformed. Write driver://user:password@host/database, with @ as %40.")
        ) from None
    patient = url.get_backend_name() in ("postgresql", "mysql", "mariadb")
    if patient and "connect_timeout" not in url.query and "pg8000" not in url.drivername:
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS)})
    try:
        ours = sqlalchemy.create_engine(url)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        raise SourceError(
            tr(
                "There is no driver for {scheme}:// ({reason}). Install one, or name another, "
                "as in postgresql+psycopg:// or mysql+pymysql://.",
                scheme=url.drivername,
                reason=reason(error),
            )
        ) from None
    engine = engine_for(ours)
    weakref.finalize(engine, ours.dispose)
    return engine


@contextmanager
def _borrowed(bind: Bind) -> Iterator[tuple[Any, bool]]:
    """A pooled connection, and whether the user may have a transaction open on it."""
    if isinstance(bind, sqlalchemy.Connection) and not (bind.closed or bind.invalidated):
        yield bind.connection, bind.in_transaction()
    elif isinstance(bind.engine.pool, sqlalchemy.StaticPool):
        # Everyone shares this one, and handing it back would roll back their work.
        yield bind.engine.pool.connection, True
    else:
        with closing(bind.engine.raw_connection()) as pooled:
            yield pooled, False


class AlchemyEngine(Engine):
    def __init__(self, bind: Bind) -> None:
        name = DIALECTS.get(bind.dialect.name, bind.dialect.name)
        self.dialect = name if Dialect.get(name) else ""
        self._bind, self._server = bind, server_of(bind.engine)
        _pooling.add(bind.engine)
        self._mailbox = Mailbox.here() if isinstance(bind, sqlalchemy.Connection) else None
        self._cancel: Callable[[], object] = lambda: None
        self._listed: tuple[Listing, Schema] | None = None

    def version(self) -> Hashable | None:
        return self._use(self._server.version)

    def schema(self) -> Schema:
        listing = self._use(self._server.listing)
        if not self._listed or self._listed[0] != listing:
            self._listed = listing, schema_of(*listing)
        return self._listed[1]

    def instant(self, table: Table, column: Column) -> exp.Expr | None:
        # MySQL stores a TIMESTAMP in UTC, but computes with it on the session's clock.
        if self.dialect != "mysql" or not column.sql_type.startswith("timestamp"):
            return None
        template = "CAST('1970-01-01' AS DATETIME(6)) + INTERVAL (UNIX_TIMESTAMP(:x)) SECOND"
        return fill(template, "mysql", x=exp.column(column.name, quoted=True))

    def fetch(self, query: exp.Query) -> pa.Table:
        sql = self.sql(query)

        def run(driver: Any) -> pa.Table:
            with closing(driver.cursor()) as cursor:
                self._cancel = self._server.canceller(driver, cursor)
                try:
                    with time_limited(self._cancel):
                        cursor.execute(sql)
                        return rows_of(cursor)
                finally:
                    self._cancel = lambda: None

        return self._use(run)

    def _use(self, work: Callable[[Any], T]) -> T:
        if not self._mailbox:
            return self._read_only(work)
        # The user's thread waits meanwhile: a statement of theirs would be undone with ours.
        with on_stop(lambda: self._cancel()):
            return self._mailbox.call(lambda: interruptibly(lambda: self._read_only(work)))

    def _read_only(self, work: Callable[[Any], T]) -> T:
        # After a restart of the server, every connection that waited in the pool is dead.
        spares = 0 if self._mailbox else getattr(self._bind.engine.pool, "checkedin", int)()
        while True:
            pooled, begun = None, False
            with ExitStack() as stack:
                try:
                    pooled, in_transaction = stack.enter_context(_borrowed(self._bind))
                    with self._server.reading(pooled.dbapi_connection, in_transaction):
                        begun = True
                        return work(pooled.dbapi_connection)
                except NL2VizError:
                    raise
                except Exception as error:
                    lost = pooled is not None and self._is_lost(error, pooled)
                    if lost:
                        self._discard(pooled)
                    if begun or not lost or (spares := spares - 1) < 0:
                        raise self._failure(error, pooled is not None, lost) from None

    def _is_lost(self, error: Exception, pooled: Any) -> bool:
        return bool(self._bind.dialect.is_disconnect(error, pooled.dbapi_connection, None))  # type: ignore[arg-type]

    def _discard(self, pooled: Any) -> None:
        bind = self._bind
        theirs = isinstance(bind, sqlalchemy.Connection) and not (bind.closed or bind.invalidated)
        (bind if theirs else pooled).invalidate()  # type: ignore[union-attr]

    def _failure(self, error: Exception, connected: bool, lost: bool) -> NL2VizError:
        url = self._bind.engine.url
        why = reason(error, secrets=(url.password, *url.normalized_query.get("password", ())))
        if lost:
            return SourceError(tr("The connection to the database was lost. Ask again."))
        if connected:
            return QueryError(tr("The query failed: {reason}.", reason=why))
        return SourceError(
            tr(
                "The database cannot be reached: {reason}. Check the URL and the server.",
                reason=why,
            )
        )
