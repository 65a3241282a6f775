"""A DuckDB connection runs nothing while rows of its last `execute` wait to be fetched."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection
from sqlglot import exp

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr

_NAME = "nl2viz_unfetched"
# Values of these types do not come back from Arrow as they went in.
_LOSSY = re.compile(r"\b(BIT|UHUGEINT|TIME WITH TIME ZONE|VARIANT)\b")


def can_set_aside(connection: DuckDBPyConnection) -> bool:
    types = [str(column[1]) for column in connection.description or ()]
    return bool(types) and not any(map(_LOSSY.search, types))


@contextmanager
def set_aside(connection: DuckDBPyConnection) -> Iterator[None]:
    """The connection is free inside. Afterwards the user's next fetch goes on where it left off."""
    description = connection.description
    rows = _rest(connection)
    try:
        connection.unregister(_NAME)
        yield
    finally:
        if rows.num_rows:
            _offer(connection, rows, description)


def _rest(connection: DuckDBPyConnection) -> pa.Table:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about the copy
        reader = connection.to_arrow_reader()
    if reader is None:
        return pa.table({})
    batches, count = [], 0
    with reader:
        for batch in reader:
            batches.append(batch)
            if (count := count + len(batch)) > settings.max_rows:
                raise SourceError(
                    tr(
                        "The connection had over {most:,} rows left to fetch, and they are lost. "
                        "Run that query again on connection.cursor().",
                        most=settings.max_rows,
                    )
                )
        # One batch is read by one thread, and so in order.
        return pa.Table.from_batches(batches, reader.schema).combine_chunks()


def _offer(connection: DuckDBPyConnection, rows: pa.Table, description: list[Any]) -> None:
    nl2viz_unfetched = rows.rename_columns([f"c{place}" for place in range(rows.num_columns)])
    values = (
        exp.Cast(this=exp.column(f"c{place}"), to=exp.var(str(kind))).as_(name, quoted=True)
        for place, (name, kind, *_) in enumerate(description)
    )
    sql = exp.select(*values).from_(_NAME).sql("duckdb")
    # DuckDB finds the variable by its name, which leaves no view behind, unless that is turned off.
    # Only binding it is safe to try: a failed `execute` would end an open transaction.
    try:
        connection.sql(sql).columns  # noqa: B018
    except duckdb.CatalogException:
        connection.register(_NAME, nl2viz_unfetched)
    connection.execute(sql)
