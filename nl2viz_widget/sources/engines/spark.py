"""Spark: the SQL runs on the cluster, and only its result comes back."""

import re
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow as pa
from pyspark.errors import AnalysisException
from sqlglot import exp

from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.engines.engine import Engine, Schema, time_limited
from nl2viz_widget.sources.engines.listing import schema_of
from nl2viz_widget.sources.guard import with_tables


class SparkEngine(Engine):
    dialect = "spark"

    def __init__(self, session: Any, frames: Mapping[str, Any]) -> None:
        """With no frames, the tables are those of the session's catalog."""
        self._session, self._frames = session, frames

    def schema(self) -> Schema:
        columns = [
            (*table, field.name, _type_name(field), field.metadata.get("comment"))
            for table, frame in self._tables()
            for field in frame.schema
        ]
        return schema_of(columns, (), self._zone())

    def stored(self, table: Table, column: Column) -> exp.Expr | None:
        # Spark has NaN where pandas means a missing value.
        if column.sql_type in ("double", "float"):
            value = exp.column(column.name, quoted=True)
            return exp.Anonymous(this="NANVL", expressions=[value, exp.null()])
        if column.kind == "duration":
            return exp.cast(exp.column(column.name, quoted=True), "DECIMAL(24, 6)")
        return None

    def fetch(self, query: exp.Query) -> pa.Table:
        tag = f"nl2viz_{uuid.uuid4().hex}"
        marks = {name: f"{tag}_{number}" for number, name in enumerate(self._frames)}
        sql = self.sql(with_tables(query, {n: exp.to_identifier(m) for n, m in marks.items()}))
        # Spark would put its settings and environment in place of ${...}, even inside a string.
        sql = sql.replace("${", "$\\{")
        # Spark uncaches a frame when it drops the view made of it, so the view is of another.
        frames = {mark: self._frames[name].where("true") for name, mark in marks.items()}
        if frames:
            sql = re.sub(rf"{tag}_\d+", r"{\g<0>}", sql.replace("{", "{{").replace("}", "}}"))
        with self._cancellable(tag):
            rows = self._session.sql(sql, **frames).toArrow()
        return pa.table([self._zoned(values) for values in rows.columns], rows.column_names)

    @contextmanager
    def _cancellable(self, tag: str) -> Iterator[None]:
        """A classic session's own tags can be cancelled only from the thread that set them."""
        if ".connect." in type(self._session).__module__:
            session = self._session
            add, cancel, remove = session.addTag, session.interruptTag, session.removeTag
        else:
            context = self._session.sparkContext
            add, cancel, remove = context.addJobTag, context.cancelJobsWithTag, context.removeJobTag
        add(tag)
        try:
            with time_limited(lambda: cancel(tag)):
                yield
        finally:
            remove(tag)

    def _tables(self) -> list[tuple[tuple[Any, ...], Any]]:
        if self._frames:
            return [((None, name, False, ""), frame) for name, frame in self._frames.items()]
        catalog, found = self._session.catalog, {}
        current = catalog.currentDatabase()
        for database in catalog.listDatabases():
            quoted = exp.to_identifier(database.name, quoted=True).sql("spark")
            for table in catalog.listTables(quoted):
                schema = None if table.isTemporary or database.name == current else database.name
                name = exp.table_(table.name, db=schema, quoted=True).sql("spark")
                about = schema, table.name, table.tableType == "VIEW", table.description
                with suppress(AnalysisException):  # a view of a table that is gone
                    found[name] = about, self._session.table(name)
        return list(found.values())

    def _zone(self) -> str:
        return str(self._session.conf.get("spark.sql.session.timeZone"))

    def _zoned(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        """Arrow gets times in UTC, while Spark cuts them into days in the session's zone."""
        if getattr(values.type, "tz", None):
            zone = re.sub("^(GMT|UTC)(?=[-+])", "", self._zone())
            return values.cast(pa.timestamp(values.type.unit, zone))
        return values


def _type_name(field: Any) -> str:
    name = str(field.dataType.simpleString())
    return "timestamp with time zone" if name == "timestamp" else name
