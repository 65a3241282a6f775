"""Files of edges and of nodes: what they need beyond the reader of CSV files."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from nl2viz_widget.networks.criteria import is_number
from nl2viz_widget.networks.graph import check_size
from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.reading.tables import ID_NAMES, find_ends, named_ends
from nl2viz_widget.sources.catalog import distinct_names
from nl2viz_widget.sources.engines.local import LocalEngine
from nl2viz_widget.sources.files.delimited import read_grid
from nl2viz_widget.sources.files.formats import without_fence
from nl2viz_widget.sources.files.grid import (
    TOP_ROWS,
    filled_columns,
    header_row,
    plainly_typed,
    text_of_grid,
)
from nl2viz_widget.sources.sql_source import SqlSource
from nl2viz_widget.sources.tables.arrow_table import ArrowTable, describe_array

NotedTable = tuple[pd.DataFrame, list[str]]

_COMMENT = re.compile(r"[#%]([\s#%]|$)")
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
# A gap turns whole numbers into floats, which would round these.
_LONG_DIGITS = r"^[-+]?\d{16}"


def read_edges(name: str, content: str) -> NotedTable:
    grid = read_grid(name, *_without_comments(content), find_header=_first_row)
    columns = _headed(filled_columns(grid))
    header = [values[0].as_py() or "" for values in columns]
    ends = [*map(header.index, named_ends(header) or ())] or range(len(header))[:2]
    numbered = all(map(_NUMBER.fullmatch, columns[ends[0]][2:-1][:3].drop_null().to_pylist()))
    grid = grid._replace(cells=pa.table(columns, names=header))
    table = _Readings(text_of_grid(grid, partial(_is_edge, ends, numbered)))
    # Both ends have one type.
    ids = find_ends(table.typed)
    are_numbers = all(is_number(table.typed[end]) and table.keeps_ids(end) for end in ids)
    return table.noted(as_text=() if are_numbers else ids)


def read_nodes(name: str, content: str) -> NotedTable:
    table = _Readings(text_of_grid(read_grid(name, *_without_comments(content))))
    keys = [
        column
        for place, (column, texts) in enumerate(table.texts.items())
        if (place == 0 or plain(column) in ID_NAMES) and texts.is_unique
    ]
    return table.noted(as_text=[str(key) for key in keys if not table.keeps_ids(str(key))])


def _without_comments(content: str) -> tuple[str, str]:
    """The text, each line in its place, and its delimiter, which may be a run of spaces."""
    lines = ["" if _COMMENT.match(line) else line for line in without_fence(content).splitlines()]
    filled = [line for line in lines if line.strip()]
    if '"' not in content:  # then each line is a row, and a huge file need not be parsed
        check_size(edges=len(filled) - TOP_ROWS)
    sample = [re.sub('"[^"]*"', "", line).strip() for line in filled[:50]]
    counts = {mark: sum(mark in line for line in sample) for mark in "\t;,|"}
    mark = max(counts, key=counts.__getitem__)
    if counts[mark] * 2 > len(sample):
        return "\n".join(lines), mark
    return "\n".join(map(str.strip, lines)).replace("\t", " "), " "


def _first_row(rows: list[list[str]]) -> int:
    """Where the edges start: at the header, or else at the first edge, however few its cells."""
    full = header_row(rows)
    for number, row in enumerate(rows[: full + 3]):
        # A row that names the ends is the header, even under another.
        if {"source", "target"} <= {*map(plain, row)}:
            return number
    nodes = {cell for row in rows[full:] for cell in row[:2]}
    edges = (
        number
        for number, row in enumerate(rows[:full])
        if len(row) > 1 and all(row[:2]) and nodes.intersection(row[:2])
    )
    return next(edges, full)


def _headed(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """The columns, under the usual names if the first row is an edge."""
    head = [values[0].as_py() or "" for values in columns]
    pair = pa.array(head[:2])
    recurs = any(pc.any(pc.is_in(values[1:], pair)).as_py() for values in columns[:2])
    if not any(map(_NUMBER.fullmatch, head)) and (named_ends(head, sure=True) or not recurs):
        return columns
    names = ["source", "target", "weight", *(f"column {n + 1}" for n in range(3, len(head)))]
    return [
        pa.chunked_array([[name], *values.chunks], values.type)
        for name, values in zip(names, columns, strict=False)
    ]


def _is_edge(ends: Sequence[int], numbered: bool, row: Sequence[str | None]) -> bool:
    """A node may be called "total". Among numbered ones, a fuller row may be units or totals."""
    return all(row[end] for end in ends) and not (numbered and sum(map(bool, row)) > 2)


class _Readings:
    """A table as text, and with numbers where a column holds them."""

    def __init__(self, table: ArrowTable) -> None:
        check_size(edges=table.size())
        rows = table.rows.rename_columns(distinct_names(table.rows.column_names))
        self.texts: pd.DataFrame = rows.to_pandas()
        self.typed = self.texts.copy()
        self._notes = [note() for note in table.notes]
        self._column_notes: dict[str, Sequence[str]] = {}
        for name in rows.column_names:
            if found := _numbers(name, rows[name], table.comma):
                self.typed[name], self._column_notes[name] = found

    def keeps_ids(self, column: str) -> bool:
        """Whether no value was taken for a missing one, and no two for the same number."""
        typed, texts = self.typed[column], self.texts[column]
        return (typed.count(), typed.nunique()) == (texts.count(), texts.nunique())

    def noted(self, as_text: Sequence[str]) -> NotedTable:
        notes = [n for name, its in self._column_notes.items() if name not in as_text for n in its]
        return self.typed.assign(**{n: self.texts[n] for n in as_text}), [*self._notes, *notes]


def _numbers(
    name: str, texts: pa.ChunkedArray, comma: bool | None
) -> tuple["pd.Series[Any]", Sequence[str]] | None:
    """The numbers that a chart would read in the column, and its notes on them."""
    if pc.any(pc.match_substring_regex(texts, _LONG_DIGITS)).as_py():
        return None
    typed = plainly_typed(texts, comma)
    if pa.types.is_integer(typed.type) or pa.types.is_floating(typed.type):
        return typed.to_pandas(), ()
    if not describe_array(name, texts, comma).is_numeric:
        return None
    table = ArrowTable(pa.table({name: texts}), comma=comma)
    with closing(SqlSource(LocalEngine({"cells": table}))) as source:
        result = source.run(exp.select("*").from_("cells").sql())
        return result.head(len(texts)).column(0).to_pandas(), result.notes
