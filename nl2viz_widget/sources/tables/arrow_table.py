"""Polars frames, Arrow tables and loaded files."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.sources.arrow import column_of
from nl2viz_widget.sources.catalog import Column, Note, Table, distinct_names
from nl2viz_widget.sources.engines.engine import PEEK_ROWS, with_spelling
from nl2viz_widget.sources.names import MARK, quoting
from nl2viz_widget.sources.tables.table import (
    SPELLING_ROWS,
    Held,
    LocalTable,
    for_duckdb,
    in_utc,
    renamed,
    spread,
)


class Origin(NamedTuple):
    """What the reader of a file knows of its columns, by their names."""

    named_by_data: Collection[str] = ()
    faults: Mapping[str, Note] = {}
    # The place in the file of a column's value in some row.
    where: Callable[[str, int], str] | None = None


class ArrowTable(LocalTable):
    def __init__(
        self,
        rows: pa.Table,
        notes: Sequence[Note] = (),
        comma: bool | None = False,
        origin: Origin | None = None,
    ) -> None:
        """`comma` tells whether decimal commas are to be expected; `None` if it is unknown."""
        self.rows, self.notes, self.comma = rows, tuple(notes), comma
        self._origin = origin or Origin()

    def version(self) -> int | None:
        return 0

    def describe(self, name: str) -> Table:
        labels = self.rows.column_names
        names = distinct_names(labels)
        self._places = {name: place for place, name in enumerate(names)}
        private = {*self._origin.named_by_data, *named_by_data(self.rows.schema)}
        described = (
            replace(
                describe_array(name, values, self.comma),
                named_by_data=name in private or label in private,
                fault=self._origin.faults.get(name),
            )
            for name, label, values in zip(names, labels, self.rows.columns, strict=True)
        )
        return Table(name, tuple(map(renamed, described, labels)), notes=self.notes)

    def size(self) -> int:
        return int(self.rows.num_rows)

    def sample(self, columns: Sequence[str], rows: int) -> pa.Table:
        return pa.table(
            [for_duckdb(_thinned(self._column(c), rows)) for c in columns], list(columns)
        )

    def hold(self, columns: Sequence[str]) -> Held:
        arrays = [for_duckdb(self._column(name)) for name in columns] or [pa.nulls(self.size())]
        return Held(pa.table(arrays, names=list(columns) or ["row"]))

    def instants(self, name: str) -> pa.Array:
        return in_utc(self._column(name))

    def where(self, column: str, value: str) -> str | None:
        place = self._origin.where
        return place and place(column, pc.index(self._column(column), value).as_py())

    def _column(self, name: str) -> pa.ChunkedArray:
        return self.rows.column(self._places[name])


class PolarsTable(ArrowTable):
    """A Polars frame can change in place, so its columns are taken anew each time."""

    def __init__(self, frame: Any) -> None:
        super().__init__(None)
        self._frame = frame.to_frame(frame.name or "value") if hasattr(frame, "name") else frame

    def version(self) -> None:
        return None

    def describe(self, name: str) -> Table:
        if hasattr(self._frame, "collect"):
            self._frame = self._frame.collect()
        self.rows = pa.table(self._frame)
        return super().describe(name)

    def size(self) -> int:
        return len(self._frame)

    def _column(self, name: str) -> pa.ChunkedArray:
        return pa.table(self._frame[:, [self._places[name]]]).column(0)


def named_by_data(schema: pa.Schema) -> set[str]:
    """The names that were values in the pandas frame which this table was made from."""
    about = schema.pandas_metadata or {}
    if any(axis.get("name") is not None for axis in about.get("column_indexes", ())):
        return set(schema.names).difference(map(str, about.get("index_columns", ())))
    attrs = about.get("attributes") or json.loads(
        (schema.metadata or {}).get(b"PANDAS_ATTRS", "{}")
    )
    return quoting(schema.names, attrs.get(MARK, ()))


def describe_array(name: str, values: pa.ChunkedArray, comma: bool | None = False) -> Column:
    column = column_of(name, values.type)
    if column.kind != "text":
        return column
    if pa.types.is_dictionary(values.type) and values.type.ordered and values.num_chunks:
        labels = (label for chunk in values.chunks for label in chunk.dictionary.to_pylist())
        return replace(column, order=tuple(dict.fromkeys(labels)))
    first = values[:PEEK_ROWS].to_pylist()
    return with_spelling(column, first, lambda: _thinned(values, SPELLING_ROWS), comma)


def _thinned(values: pa.ChunkedArray, rows: int) -> pa.ChunkedArray:
    if len(values) <= rows:
        return values
    # `take` would join all the chunks first, and has no kernel for some types.
    runs = 50
    length = -(-rows // runs)
    starts = spread(len(values) // length, runs) * length
    starts[-1] = len(values) - length
    return pa.chunked_array([c for s in starts for c in values[s : s + length].chunks], values.type)
