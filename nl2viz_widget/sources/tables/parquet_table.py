"""Parquet files, which DuckDB scans where they lie."""

import glob
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import exp

from nl2viz_widget.sources.arrow import UNITS_A_SECOND, column_of
from nl2viz_widget.sources.catalog import Column, Note, Table
from nl2viz_widget.sources.dialects.reading import icu_zone, in_utc
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.engines import locked
from nl2viz_widget.sources.engines.engine import PEEK_ROWS, with_spelling
from nl2viz_widget.sources.tables.arrow_table import describe_array, named_by_data
from nl2viz_widget.sources.tables.table import SPELLING_ROWS, Held, LocalTable


class ParquetTable(LocalTable):
    def __init__(self, paths: Sequence[Path], notes: Sequence[Note] = (), hive: bool = False):
        self.paths, self._notes = paths, tuple(notes)
        self.schema: pa.Schema = pq.read_schema(paths[0])
        patterns = [glob.escape(str(path)) for path in paths]
        self.scanned_files = [*map(str, paths), *patterns]
        self._scan = exp.Anonymous(
            this="READ_PARQUET",
            expressions=[
                exp.convert(patterns),
                exp.var("union_by_name").eq(len(paths) > 1),
                exp.var("hive_partitioning").eq(hive),
            ],
        )

    def describe(self, name: str) -> Table:
        first = self._select([exp.Star()], PEEK_ROWS)
        # DuckDB does not know the types that only the file's Arrow schema records.
        self._types = dict(zip(first.column_names, self.schema.types, strict=False))
        private = named_by_data(self.schema)
        columns = [
            replace(self._describe(name, values), named_by_data=name in private)
            for name, values in zip(first.column_names, first.columns, strict=True)
            if not (name.startswith("__index_level_") and pa.types.is_integer(values.type))
        ]
        return Table(name, tuple(columns), notes=self._notes)

    def size(self) -> int:
        return sum(pq.read_metadata(path).num_rows for path in self.paths)

    def sample(self, columns: Sequence[str], rows: int) -> pa.Table:
        values = [self.stored(name) or exp.column(name, quoted=True) for name in columns]
        return self._select(values, rows)

    def hold(self, columns: Sequence[str]) -> Held:
        return Held(scan=self._scan)

    def stored(self, name: str) -> exp.Expr | None:
        kind, value = self._types.get(name, pa.null()), exp.column(name, quoted=True)
        if pa.types.is_duration(kind):
            return fill(":x / :ticks", x=value, ticks=UNITS_A_SECOND[kind.unit])
        if pa.types.is_floating(kind):
            return fill("IF(ISNAN(:x), NULL, CAST(:x AS DOUBLE))", x=value)
        if pa.types.is_integer(kind) and kind.bit_width < 64:
            return exp.cast(value, "BIGINT")
        if pa.types.is_timestamp(kind) and kind.tz:
            if kind.tz == "UTC":
                return in_utc(value)
            return fill("TIMEZONE(:zone, :x)", x=value, zone=icu_zone(kind.tz))
        return None

    def _describe(self, name: str, first: pa.ChunkedArray) -> Column:
        kind = self._types.get(name, first.type)
        if pa.types.is_dictionary(kind) and kind.ordered:
            with pq.ParquetFile(self.paths[0]) as file:
                batch = next(file.iter_batches(PEEK_ROWS, columns=[name]), None)
            if batch:
                return describe_array(name, pa.chunked_array([batch.column(0)]))
        column = column_of(name, kind)
        if column.kind != "text":
            return column
        return with_spelling(
            column, first.to_pylist(), lambda: self.sample([name], SPELLING_ROWS).column(0)
        )

    def _select(self, values: Sequence[exp.Expr], rows: int) -> pa.Table:
        query = exp.select(*values).from_(exp.Table(this=self._scan.copy())).limit(rows)
        return locked.query_tables(query.sql("duckdb"), {}, self.scanned_files)
