"""Files of edges and of nodes: what they need beyond the reader of CSV files."""

import re
from collections.abc import Sequence
from contextlib import closing
from functools import partial, reduce
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from nl2viz_widget.networks.criteria import is_number
from nl2viz_widget.networks.graph import check_size
from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.reading.tables import ID_NAMES, find_ends, named_ends
from nl2viz_widget.sources.engines.local import LocalEngine
from nl2viz_widget.sources.files.cells import TOP_ROWS, usual_kind
from nl2viz_widget.sources.files.delimited import (
    TOP_CHARACTERS,
    find_delimiter,
    read_grid,
    row_widths,
)
from nl2viz_widget.sources.files.grid import Body, Grid
from nl2viz_widget.sources.files.header import Header, Row, first_full_row, judge, one_row
from nl2viz_widget.sources.files.text import without_fence
from nl2viz_widget.sources.flaws import not_a_number
from nl2viz_widget.sources.names import marked
from nl2viz_widget.sources.sql_source import SqlSource
from nl2viz_widget.sources.tables.arrow_table import ArrowTable, describe_array

NotedTable = tuple[pd.DataFrame, list[str]]

_COMMENT = re.compile(r"[#%]([\s#%]|$)")
_SPACED_CELL = re.compile(r'"(?:[^"]|"")*"|[^ \t]+')
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
# A gap turns whole numbers into floats, which would round these.
_LONG_DIGITS = r"^[-+]?\d{16}"


def read_edges(name: str, content: str) -> NotedTable:
    grid = _grid(name, content)
    table = _Readings(Body(grid, partial(_header, grid), _is_edge))
    # Both ends have one type.
    ids = find_ends(table.typed)
    are_numbers = all(table.holds_ids_as_numbers(end) for end in ids)
    return table.noted(as_text=() if are_numbers else ids)


def read_nodes(name: str, content: str) -> NotedTable:
    table = _Readings(Body(_grid(name, content)))
    keys = [
        column
        for place, (column, texts) in enumerate(table.texts.items())
        if (place == 0 or plain(column) in ID_NAMES) and texts.is_unique
    ]
    return table.noted(
        as_text=[str(key) for key in keys if not table.holds_ids_as_numbers(str(key))]
    )


def _grid(name: str, content: str) -> Grid:
    """Comments count as empty lines, and runs of spaces may part the cells."""
    lines = ["" if _COMMENT.match(line) else line for line in without_fence(content).splitlines()]
    if '"' not in content:  # then each line is a row, and a huge file need not be parsed
        check_size(edges=sum(map(bool, lines)) - TOP_ROWS)
    text = "\n".join(lines)
    top = text[:TOP_CHARACTERS]
    widths = row_widths(top, delimiter := find_delimiter(top))
    if widths.count(1) * 2 < len(widths):
        return read_grid(name, text, delimiter)
    spaced = (" ".join(_SPACED_CELL.findall(line)) for line in lines)
    return read_grid(name, "\n".join(spaced), " ")


def _first_row(rows: Sequence[Row]) -> int:
    """Where the edges start: at the header, or else at the first edge, however few its cells."""
    full = first_full_row(rows)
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


def _header(grid: Grid, rows: Sequence[Row]) -> Header:
    """The usual names, if the first row is an edge."""
    start = _first_row(rows)
    head = rows[start]
    verdict = judge(head, rows[start + 1 :])
    if named_ends(head, sure=True):
        return one_row(rows, start, "names")
    if any(map(_NUMBER.fullmatch, head)) or verdict == "values" or _recurs(grid, start, head[:2]):
        names = ["source", "target", "weight", *(f"column {n + 1}" for n in range(3, len(head)))]
        return Header(start, start, names[: len(head)])
    return one_row(rows, start)


def _recurs(grid: Grid, row: int, nodes: Row) -> bool:
    """Whether one of them is also an end of an edge further down."""
    named = pa.array([node for node in nodes if node], pa.string())
    ends = (pc.utf8_trim_whitespace(values[row + 1 :]) for values in grid.cells.columns[:2])
    found = [pc.is_in(values, named) for values in ends]
    # Files that were joined end to end repeat both names at once.
    return bool(pc.any(reduce(pc.xor, found)).as_py())


def _is_edge(rows: pa.Table, row: Row) -> bool:
    """A node may be called "total". Among numbered ones, a fuller row may be units or totals."""
    names = rows.column_names
    ends = [*map(names.index, named_ends(names) or ())] or range(len(names))[:2]
    numbered = usual_kind(rows[ends[0]][:10].to_pylist()) == "number"
    return all(row[end] for end in ends) and not (numbered and sum(map(bool, row)) > 2)


class _Readings:
    """A table as text, and with numbers where a column holds them."""

    def __init__(self, table: Body) -> None:
        rows, self._named_by_data = table.rows, table.named_by_data
        check_size(edges=rows.num_rows)
        self.texts: pd.DataFrame = rows.to_pandas()
        self.typed = self.texts.copy()
        self._notes = [note() for note in table.notes]
        self._column_notes: dict[str, Sequence[str]] = {}
        for name, typed in zip(rows.column_names, table.typed, strict=True):
            if found := _numbers(name, rows[name], typed, table.comma):
                self.typed[name], self._column_notes[name] = found
            elif usual_kind(rows[name][:TOP_ROWS].to_pylist()) == "number":
                flaw = not_a_number(name, rows[name], partial(_where, table, name))
                self._column_notes[name] = [flaw] if flaw else []

    def holds_ids_as_numbers(self, column: str) -> bool:
        """No value may have been taken for a missing one, and no two for the same number."""
        typed, texts = self.typed[column], self.texts[column]
        kept = (typed.count(), typed.nunique()) == (texts.count(), texts.nunique())
        return kept and is_number(typed)

    def noted(self, as_text: Sequence[str]) -> NotedTable:
        notes = [n for name, its in self._column_notes.items() if name not in as_text for n in its]
        frame = self.typed.assign(**{n: self.texts[n] for n in as_text})
        return marked(frame, sorted(self._named_by_data)), [*self._notes, *notes]


def _where(table: Body, column: str, text: str) -> str:
    return table.where(column, pc.index(table.rows[column], text).as_py())


def _numbers(
    name: str, texts: pa.ChunkedArray, typed: pa.ChunkedArray, comma: bool | None
) -> tuple["pd.Series[Any]", Sequence[str]] | None:
    """The numbers that a chart would read in the column, and its notes on them."""
    if pc.any(pc.match_substring_regex(texts, _LONG_DIGITS)).as_py():
        return None
    if pa.types.is_integer(typed.type) or pa.types.is_floating(typed.type):
        return typed.to_pandas(), ()
    if not describe_array(name, texts, comma).is_numeric:
        return None
    table = ArrowTable(pa.table({name: texts}), comma=comma)
    with closing(SqlSource(LocalEngine({"cells": table}))) as source:
        result = source.run(exp.select("*").from_("cells").sql())
        return result.head(len(texts)).column(0).to_pandas(), result.notes
