"""Frames and files, queried in this process by the locked DuckDB."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.sources.catalog import Column, Table, distinct_names
from nl2viz_widget.sources.engines import locked
from nl2viz_widget.sources.engines.engine import Engine, Fetch, Reads, Schema
from nl2viz_widget.sources.tables.table import LocalTable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class LocalEngine(Engine):
    dialect = "duckdb"
    sample_rows = 20_000

    def __init__(self, tables: Mapping[str, LocalTable]) -> None:
        self._tables = dict(zip(distinct_names(tables), tables.values(), strict=True))

    @cached_property
    def _database(self) -> "DuckDBPyConnection":
        files = [file for table in self._tables.values() for file in table.scanned_files]
        return locked.connect(readable=files) if files else locked.shared()

    def version(self) -> Hashable | None:
        versions = tuple(table.version() for table in self._tables.values())
        return None if None in versions else versions

    def schema(self) -> Schema:
        return Schema({name: table.describe(name) for name, table in self._tables.items()})

    def sample(self, table: Table, columns: Sequence[str], rows: int) -> pa.Table:
        return self._tables[table.name].sample(columns, rows)

    def stored(self, table: Table, column: Column) -> exp.Expr | None:
        return self._tables[table.name].stored(column)

    def fetch(self, query: exp.Query) -> pa.Table:
        return self.snapshot({})(query)

    def snapshot(self, reads: Reads) -> Fetch:
        held = {
            name: self._tables[name].hold([column.name for column in columns])
            for name, columns in reads.items()
        }

        def fetch(query: exp.Query) -> pa.Table:
            scans = {name: h.scan for name, h in held.items() if h.scan}
            if scans:
                query = query.copy()
                for node in query.find_all(exp.Table):
                    if scan := scans.get(node.meta.get("table", "")):
                        node.set("this", scan.copy())
            tables = {name: h.rows for name, h in held.items() if not h.scan}
            return locked.query_tables(self.sql(query), tables, self._database)

        return fetch
