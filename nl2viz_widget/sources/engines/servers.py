"""What differs between database servers: catalogs, read-only transactions and cancelling."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import sqlalchemy
from sqlalchemy.engine.reflection import ObjectKind

Rows = list[Sequence[Any]]
Listing = tuple[Rows, Rows, str | None]

# SQLAlchemy's names, where sqlglot has another.
DIALECTS = {
    "postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "awsathena": "athena",
    "clickhousedb": "clickhouse", "cockroachdb": "postgres",
}  # fmt: skip


def rows(driver: Any, sql: str) -> Rows:
    with closing(driver.cursor()) as cursor:
        cursor.execute(sql)
        found = cursor.fetchall() if cursor.description else ()
        return [tuple(row.values() if isinstance(row, dict) else row) for row in found]


class Server:
    """Any database that SQLAlchemy reaches. `driver` is a DB-API connection."""

    def __init__(self, engine: sqlalchemy.Engine) -> None:
        self._engine = engine

    @contextmanager
    def reading(self, driver: Any, in_transaction: bool) -> Iterator[None]:
        """Nothing done inside lasts, and an open transaction is left as it was."""
        try:
            yield
        finally:
            if not in_transaction:
                driver.rollback()

    def canceller(self, driver: Any, cursor: Any) -> Callable[[], object]:
        cancel: Callable[[], object] = getattr(cursor, "cancel", None) or getattr(
            driver, "cancel", lambda: None
        )
        return cancel

    def version(self, driver: Any) -> Hashable | None:
        return None

    def listing(self, driver: Any) -> Listing:
        """The default schema, by reflection."""
        inspector = sqlalchemy.inspect(self._engine)
        views = set(inspector.get_view_names())
        columns: Rows = [
            (None, table, table in views, "", c["name"], _type_name(c["type"]), c.get("comment"))
            for (_, table), its in inspector.get_multi_columns(kind=ObjectKind.ANY).items()
            for c in its
        ]
        keys: Rows = [
            (None, table, None, column, None, None, None)
            for (_, table), key in inspector.get_multi_pk_constraint().items()
            for column in key["constrained_columns"]
        ]
        keys += [
            (None, table, number, start, key["referred_schema"], key["referred_table"], end)
            for (_, table), its in inspector.get_multi_foreign_keys().items()
            for number, key in enumerate(its)
            for start, end in zip(key["constrained_columns"], key["referred_columns"], strict=True)
        ]
        return columns, keys, None


def _type_name(sql_type: sqlalchemy.types.TypeEngine[Any]) -> str:
    return str(getattr(sql_type, "__visit_name__", ""))


@contextmanager
def _undone(driver: Any, in_transaction: bool, begin: Sequence[str]) -> Iterator[None]:
    if in_transaction:
        rows(driver, "SAVEPOINT nl2viz")
    try:
        for statement in begin:
            rows(driver, statement)
        yield
    finally:
        if in_transaction:
            rows(driver, "ROLLBACK TO SAVEPOINT nl2viz")
            rows(driver, "RELEASE SAVEPOINT nl2viz")
        else:
            rows(driver, "ROLLBACK")
            driver.rollback()


class Postgres(Server):
    _COLUMNS = """
        SELECT CASE WHEN NOT pg_table_is_visible(c.oid) THEN n.nspname END, c.relname,
            c.relkind IN ('v', 'm'), about_table.description, a.attname,
            CASE WHEN t.typtype = 'e' THEN (
                    SELECT 'enum(' || coalesce(string_agg(
                        '''' || replace(enumlabel, '''', '''''') || '''', ',' ORDER BY enumsortorder
                    ), '') || ')' FROM pg_enum WHERE enumtypid = t.oid)
                WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod)
                ELSE format_type(a.atttypid, a.atttypmod) END,
            about.description
        FROM pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace
        JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        JOIN pg_type t ON t.oid = a.atttypid
        LEFT JOIN pg_description about_table ON about_table.objoid = c.oid
            AND about_table.objsubid = 0 AND about_table.classoid = 'pg_class'::regclass
        LEFT JOIN pg_description about ON about.objoid = c.oid
            AND about.objsubid = a.attnum AND about.classoid = 'pg_class'::regclass
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND c.relispopulated
            AND n.nspname NOT IN ('pg_catalog', 'information_schema')
            AND NOT pg_is_other_temp_schema(n.oid) AND has_schema_privilege(n.oid, 'USAGE')
            AND has_column_privilege(c.oid, a.attnum, 'SELECT')
        ORDER BY c.oid, a.attnum"""
    _KEYS = """
        SELECT CASE WHEN NOT pg_table_is_visible(c.oid) THEN n.nspname END,
            c.relname, k.oid,
            (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = part.own),
            CASE WHEN NOT pg_table_is_visible(f.oid) THEN fn.nspname END,
            f.relname,
            (SELECT attname FROM pg_attribute WHERE attrelid = f.oid AND attnum = part.other)
        FROM pg_constraint k
        JOIN pg_class c ON c.oid = k.conrelid
        JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_class f ON f.oid = k.confrelid
        LEFT JOIN pg_namespace fn ON fn.oid = f.relnamespace
        CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS part(own, other, place)
        WHERE k.contype IN ('p', 'f') ORDER BY k.oid, part.place"""
    # Every committed write changes the snapshot. A transaction's own writes give it an id.
    _STATE = """SELECT txid_current_if_assigned(), txid_current_snapshot()::text,
        current_schemas(true)::text, current_setting('TimeZone'), current_user"""

    @contextmanager
    def reading(self, driver: Any, in_transaction: bool) -> Iterator[None]:
        if (
            status := getattr(getattr(driver, "info", None), "transaction_status", None)
        ) is not None:
            in_transaction = status != 0
        begin = ["BEGIN"] if driver.autocommit and not in_transaction else []
        # The guard wrote the SQL on the assumption that a backslash is an ordinary character.
        begin += ["SET TRANSACTION READ ONLY", "SET LOCAL standard_conforming_strings = on"]
        with _undone(driver, in_transaction, begin):
            yield

    def version(self, driver: Any) -> Hashable | None:
        writing, *state = rows(driver, self._STATE)[0]
        return None if writing else tuple(state)

    def listing(self, driver: Any) -> Listing:
        rows(driver, "SET LOCAL jit = off")
        zone = rows(driver, "SHOW TimeZone")[0][0]
        return rows(driver, self._COLUMNS), rows(driver, self._KEYS), zone


class MySql(Server):
    # With a current database, the others on the server belong to other applications.
    _OURS = """(table_schema = DATABASE() OR DATABASE() IS NULL AND table_schema
        NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema'))"""
    _SCHEMA = "NULLIF(table_schema, COALESCE(DATABASE(), ''))"
    _TABLES = f"""SELECT {_SCHEMA}, table_name, table_type = 'VIEW',
        IF(table_type = 'VIEW', '', table_comment) FROM information_schema.tables
        WHERE {_OURS} AND table_type <> 'SEQUENCE'"""
    _COLUMNS = f"""SELECT {_SCHEMA}, table_name, column_name, column_type, column_comment
        FROM information_schema.columns WHERE {_OURS} ORDER BY table_name, ordinal_position"""
    _KEYS = f"""SELECT {_SCHEMA}, table_name, constraint_name, column_name,
        NULLIF(referenced_table_schema, COALESCE(DATABASE(), '')), referenced_table_name,
        referenced_column_name FROM information_schema.key_column_usage
        WHERE {_OURS} AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)
        ORDER BY ordinal_position"""

    @contextmanager
    def reading(self, driver: Any, in_transaction: bool) -> Iterator[None]:
        # Starting a transaction would commit an open one, which cannot be made read-only.
        if hasattr(driver, "server_status"):
            rows(driver, "DO 0")  # its reply carries the status
            in_transaction = bool(driver.server_status & 1)
        begin = [] if in_transaction else ["START TRANSACTION READ ONLY"]
        with _undone(driver, in_transaction, begin):
            yield

    def canceller(self, driver: Any, cursor: Any) -> Callable[[], object]:
        session = int(rows(driver, "SELECT CONNECTION_ID()")[0][0])

        def kill() -> None:
            # A pool of its own, since the user's may have no connection to spare.
            pool = self._engine.pool.recreate()
            with closing(pool.connect()) as other:
                rows(other, f"KILL QUERY {session}")
            pool.dispose()

        return kill

    def listing(self, driver: Any) -> Listing:
        tables = {row[:2]: row for row in rows(driver, self._TABLES)}
        listed = rows(driver, self._COLUMNS)
        columns: Rows = [(*tables[row[:2]], *row[2:]) for row in listed if row[:2] in tables]
        return columns, rows(driver, self._KEYS), None


def server_of(engine: sqlalchemy.Engine) -> Server:
    known = {"postgresql": Postgres, "mysql": MySql, "mariadb": MySql}
    return known.get(engine.dialect.name, Server)(engine)
