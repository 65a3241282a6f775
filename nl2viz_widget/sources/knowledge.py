"""What has been learnt about one version of the data: its catalog, samples and conversions."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pyarrow as pa

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.catalog import Column, ForeignKey, Table
from nl2viz_widget.sources.conversions import Conversion
from nl2viz_widget.sources.engines.engine import Engine, Schema
from nl2viz_widget.sources.keys import declared_keys
from nl2viz_widget.sources.samples import Sample

# One round trip samples this many neighbouring columns.
COLUMNS_A_SAMPLE = 16
FILES_REMEMBERED = 8


class Knowledge:
    def __init__(self, schema: Schema) -> None:
        if not schema.tables:
            raise SourceError(tr("The database has no tables. Check that it is the right one."))
        self.declared = declared_keys(schema.keys, schema.tables)
        self.tables = _keys_as_stored(schema.tables, self.declared)
        self.keys: Sequence[ForeignKey] | None = None
        self.conversions: dict[tuple[str, str], list[Conversion]] = {}
        self.label_counts: dict[tuple[str, str], Mapping[str, int]] = {}
        # A key's commonest value and its count, or nothing if it is unique.
        self.repeats: dict[tuple[str, str], list[Any]] = {}
        self._samples: dict[tuple[str, str], Sample] = {}
        self._sampled_with: dict[str, dict[str, list[Column]]] = {}

    def sample(
        self,
        table: Table,
        name: str,
        fetch: Callable[[Table, Sequence[str], int], pa.Table],
        rows: int,
    ) -> Sample:
        if (table.name, name) not in self._samples:
            block = self._blocks(table)[name]
            stored = fetch(table, [c.name for c in block], rows + 1)
            for one, values in zip(block, stored.columns, strict=True):
                self._samples[table.name, one.name] = Sample(one, values, len(values) <= rows)
        return self._samples[table.name, name]

    def _blocks(self, table: Table) -> Mapping[str, Sequence[Column]]:
        if table.name not in self._sampled_with:
            filling: dict[Hashable, list[Column]] = {}
            blocks = self._sampled_with[table.name] = {}
            for column in table.columns:
                block = filling.setdefault(_group(column), [])
                block.append(column)
                blocks[column.name] = block
                if len(block) == COLUMNS_A_SAMPLE:
                    del filling[_group(column)]
        return self._sampled_with[table.name]


def _group(column: Column) -> Hashable:
    """Text is sampled for every question, other kinds seldom, and blobs only when asked for."""
    return column.name if column.kind == "other" else column.kind == "text"


def _keys_as_stored(tables: Mapping[str, Table], keys: Sequence[ForeignKey]) -> dict[str, Table]:
    """A join on converted text could use no index, and a key's digits are no quantity."""
    joined = {(key.table, name) for key in keys for name in key.columns}
    joined |= {(key.target, name) for key in keys for name in key.target_columns}

    def as_stored(table: Table, column: Column) -> Column:
        if not (column.spelling and column.is_numeric):
            return column
        if (table.name, column.name) not in joined:
            return column
        if column.spelling.native:
            return replace(column, spelling=None)
        return replace(column, kind="text", sql_type="TEXT", spelling=None)

    touched = {name for name, _ in joined}
    return {
        name: replace(table, columns=tuple(as_stored(table, c) for c in table.columns))
        if name in touched
        else table
        for name, table in tables.items()
    }


@lru_cache(maxsize=FILES_REMEMBERED)
def _shelf(version: Hashable) -> list[Knowledge]:
    return []


def knowledge_of(engine: Engine, version: Hashable | None) -> Knowledge:
    shelf = _shelf(version) if version is not None and engine.version_is_global else []
    if not shelf:
        shelf.append(Knowledge(engine.schema()))
    return shelf[0]
