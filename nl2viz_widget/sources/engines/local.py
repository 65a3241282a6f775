"""Frames and files, queried in this process by the locked DuckDB."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.catalog import Column, Table, distinct_names
from nl2viz_widget.sources.engines import locked
from nl2viz_widget.sources.engines.engine import Engine, Fetch, Reads, Schema
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.guard import with_tables
from nl2viz_widget.sources.instants import instant_name
from nl2viz_widget.sources.tables.table import Input, LocalTable


class LocalEngine(Engine):
    dialect = "duckdb"
    sample_rows = 20_000

    def __init__(self, inputs: Mapping[str, Input]) -> None:
        """An input under the empty name gives its tables their own names."""
        self._inputs = inputs
        self._loaded: dict[str, tuple[Hashable | None, Mapping[str, LocalTable]]] = {}
        self._tables: dict[str, LocalTable] = {}

    def version(self) -> Hashable | None:
        versions = tuple(one.version() for one in self._inputs.values())
        return None if None in versions else versions

    def schema(self) -> Schema:
        found = [pair for name in self._inputs for pair in self._load(name)]
        names = distinct_names(name for name, _ in found)
        self._tables = {name: table for name, (_, table) in zip(names, found, strict=True)}
        tables, failures, in_memory = {}, [], set(self._inputs.values())
        for name, table in self._tables.items():
            try:
                tables[name] = replace(_described(name, table), is_file=table not in in_memory)
            except SourceError as failure:
                failures.append(failure)
        # Among all the frames of a notebook, an odd one must not spoil the others.
        if failures and not tables:
            raise failures[0]
        return Schema(tables)

    def size(self, table: Table) -> int:
        return self._tables[table.name].size()

    def sample(self, table: Table, columns: Sequence[str], rows: int) -> pa.Table:
        return self._tables[table.name].sample(columns, rows)

    def where(self, table: Table, column: str, value: str) -> str | None:
        return self._tables[table.name].where(column, value)

    def stored(self, table: Table, column: Column) -> exp.Expr | None:
        return self._tables[table.name].stored(column.name)

    def instant(self, table: Table, column: Column) -> exp.Expr | None:
        if column.zone and not self._tables[table.name].scanned_files:
            return exp.column(instant_name(column.name), quoted=True)
        return super().instant(table, column)

    def fetch(self, query: exp.Query) -> pa.Table:
        return self.snapshot({}, {})(query)

    def snapshot(self, reads: Reads, instants: Reads) -> Fetch:
        held = {
            name: self._tables[name].hold([column.name for column in columns])
            for name, columns in reads.items()
        }
        for name, columns in instants.items():
            for column in columns:
                if column.zone and not held[name].scan:
                    values = self._tables[name].instants(column.name)
                    rows = held[name].rows.append_column(instant_name(column.name), values)
                    held[name] = replace(held[name], rows=rows)
        files = tuple(file for name in sorted(reads) for file in self._tables[name].scanned_files)

        def fetch(query: exp.Query) -> pa.Table:
            scans = {name: one.scan for name, one in held.items() if one.scan}
            tables = {name: one.rows for name, one in held.items() if not one.scan}
            return locked.query_tables(self.sql(with_tables(query, scans)), tables, files)

        return fetch

    def is_unchanged(self, reads: Reads, version: Hashable | None) -> bool:
        is_held = all(
            name in self._tables and not self._tables[name].scanned_files for name in reads
        )
        return is_held or super().is_unchanged(reads, version)

    def _load(self, name: str) -> list[tuple[str, LocalTable]]:
        version = self._inputs[name].version()
        if version is None or self._loaded.get(name, (None,))[0] != version:
            self._loaded[name] = version, self._inputs[name].tables()
        tables = self._loaded[name][1]
        return [(name or own if len(tables) == 1 else own, t) for own, t in tables.items()]


def _described(name: str, table: LocalTable) -> Table:
    with as_source_errors(name):
        described = table.describe(name)
    if not described.columns:
        raise SourceError(tr("{name} has no columns. Pass a table that holds data.", name=name))
    return described
