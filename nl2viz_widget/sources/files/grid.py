"""A sheet or a CSV file as people lay it out: titles, empty rows, padding, units and totals."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.sources.catalog import Note, distinct_names
from nl2viz_widget.sources.codes import is_size
from nl2viz_widget.sources.files.cells import (
    TOP_ROWS,
    UNSAVED,
    kind_of_cell,
    numbered_days,
    plainly_typed,
    uses_decimal_commas,
    usual_kind,
)
from nl2viz_widget.sources.files.header import Header, Row, find_header
from nl2viz_widget.sources.files.totals import total_rows
from nl2viz_widget.sources.spellings import PADDING
from nl2viz_widget.sources.tables.arrow_table import ArrowTable, Origin

MOST_REMARKS = 10
_REMARK = re.compile(r"#|\*|\w+:\s|\(?\d+ rows")
_UNIT = re.compile(r"\D{1,12}[23]?\W?|.{0,4}'?000s?\)?")


class Merge(NamedTuple):
    """Cells that are shown as one. The ends are past the last row and column."""

    top: int
    left: int
    bottom: int
    right: int


class Grid(NamedTuple):
    """`cells` is all text. A null is no cell at all, as past the end of a short line."""

    name: str
    cells: pa.Table
    # The number that an editor gives the first row.
    first_row: int = 1
    commas_likely: bool = False
    # None for a file that is no sheet.
    merges: Sequence[Merge] | None = None


def table_of_grid(grid: Grid) -> ArrowTable:
    body = Body(grid)
    names, typed, notes = body.rows.column_names, list(body.typed), list(body.notes)
    faults = {}
    for place, name in enumerate(names):
        if grid.merges is not None and (row := pc.index(body.rows[place], UNSAVED).as_py()) >= 0:
            faults[name] = partial(_unsaved, partial(body.where, name, row))
            typed[place] = pa.chunked_array([pa.nulls(body.rows.num_rows, pa.float64())])
        elif (days := numbered_days(name, typed[place])) is not None:
            typed[place] = days
            notes.append(partial(_numbered_days, name))
    origin = Origin(body.named_by_data, faults, body.where)
    return ArrowTable(pa.table(typed, names=body.labels), notes, body.comma, origin)


class Body:
    """The rows under a grid's header, without those that are no data."""

    def __init__(
        self,
        grid: Grid,
        header_of: Callable[[Sequence[Row]], Header] = find_header,
        is_record: Callable[[pa.Table, Row], bool] | None = None,
    ) -> None:
        """`is_record` vouches for a row that looks like units, a total or a remark."""
        self._name, self._is_sheet = grid.name, grid.merges is not None
        self.notes: list[Note] = []
        columns = _in_parallel(_trimmed, grid.cells.columns)
        places = [p for p, values in enumerate(columns) if values.null_count < len(values)]
        if not places:
            raise SourceError(
                tr("{name} is empty. Check that it is the right file.", name=grid.name)
            )
        top = _top_rows(columns, places, grid.merges or ())
        header = header_of(top)
        _check_widths(grid, columns, header)
        self._note_header(header, top)
        self.labels = [" ".join(name.split()) for name in header.names]
        names = distinct_names(self.labels)
        self.named_by_data = frozenset(names[p] for p in header.named_by_data if self.labels[p])
        self._places = dict(zip(names, places, strict=True))
        self._vouches = is_record
        # Still as text.
        self.rows: pa.Table = pa.table([columns[place] for place in places], names=names)[
            header.end :
        ]
        self._numbers = np.arange(self.rows.num_rows) + grid.first_row + header.end
        self._drop_fillers(top[header.start : header.end])
        self._drop_remarks()
        if header.end > header.start:
            self._drop_units()
        self.comma = uses_decimal_commas(self.rows, grid.commas_likely)
        self.typed = self._typed()
        self._drop_totals()

    def where(self, column: str, row: int) -> str:
        number = int(self._numbers[row])
        if not self._is_sheet:
            return tr("row {number} of {name}", number=number, name=self._name)
        cell = f"{_letters(self._places[column])}{number}"
        return tr("cell {cell} of {name}", cell=cell, name=self._name)

    def _note_header(self, header: Header, top: Sequence[Row]) -> None:
        if titles := sum(map(any, top[: header.start])):
            self.notes.append(partial(_skipped, self._name, titles))
        if header.end - header.start > 1:
            self.notes.append(partial(_levels, self._name, header.end - header.start))
        if header.guessed:
            self.notes.append(partial(_guessed, self._name))
        elif not any(header.names):
            self.notes.append(partial(_headless, self._name))

    def _typed(self) -> list[pa.ChunkedArray]:
        typing = partial(plainly_typed, comma=self.comma)
        return _in_parallel(typing, self.rows.column_names, self.rows.columns)

    def _row(self, place: int) -> Row:
        return [values[place].as_py() or "" for values in self.rows.columns]

    def _is_record(self, row: Row) -> bool:
        return bool(self._vouches and self._vouches(self.rows, row))

    def _drop(self, places: Sequence[int]) -> None:
        if len(places):
            kept = np.ones(self.rows.num_rows, bool)
            kept[places] = False
            self.rows, self._numbers = self.rows.filter(kept), self._numbers[kept]

    def _drop_fillers(self, header: Sequence[Row]) -> None:
        """Empty rows, and the header again, as in files that were joined end to end."""
        columns = self.rows.columns
        unwanted = reduce(pc.and_, [values.is_null() for values in columns])
        for row in filter(any, header):
            same = (pc.equal(v, cell) for v, cell in zip(columns, row, strict=True) if cell)
            if pc.any(first := next(same)).as_py():
                unwanted = pc.or_(unwanted, reduce(pc.and_, same, first).fill_null(False))
        self._drop(np.flatnonzero(unwanted.to_numpy()).tolist())

    def _drop_remarks(self) -> None:
        for _ in range(min(self.rows.num_rows - 1, MOST_REMARKS)):
            last = self._row(-1)
            first, *others = filter(None, last)
            if others or len(last) == 1 or not _REMARK.match(first) or self._is_record(last):
                break
            if pc.sum(pc.equal(self.rows[last.index(first)], first)).as_py() > 1:
                break
            self.notes.append(partial(_left_out, self._name, first[:40]))
            self.rows, self._numbers = self.rows[:-1], self._numbers[:-1]

    def _drop_units(self) -> None:
        """A first row of words such as "kg" over columns of numbers, and of nothing else."""
        if self.rows.num_rows < 3 or self._is_record(first := self._row(0)):
            return
        units = [
            (unit, values[1:TOP_ROWS].to_pylist())
            for unit, values in zip(first, self.rows.columns, strict=True)
            if kind_of_cell(unit)
        ]
        is_dashes = set("".join(first)) <= set("-–—")
        if (units or is_dashes) and all(
            kind_of_cell(unit) == "text"
            and _UNIT.fullmatch(unit)
            and not (unit in below or is_size(unit))
            and usual_kind(below) in ("number", "time")
            for unit, below in units
        ):
            self.notes.append(partial(_units, self._name))
            self.rows, self._numbers = self.rows[1:], self._numbers[1:]

    def _drop_totals(self) -> None:
        totals = total_rows(self.rows, self.typed, bool(self.comma))
        if self._vouches:
            totals = {
                at: label for at, label in totals.items() if not self._is_record(self._row(at))
            }
        if not totals:
            return
        (row, label), *others = totals.items()
        if label and not others and row == self.rows.num_rows - 1:
            self.notes.append(partial(_left_out, self._name, label[:40]))
        else:
            self.notes.append(partial(_totals, self._name, self._numbers[list(totals)].tolist()))
        self._drop(list(totals))
        self.typed = self._typed()


def _in_parallel(
    work: Callable[..., pa.ChunkedArray], *columns: Sequence[object]
) -> list[pa.ChunkedArray]:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, *columns))


def _trimmed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    values = pc.utf8_trim(values, PADDING + "\ufeff\u200b\x1a\0")
    empty = pc.equal(values, "")
    return pc.if_else(empty, None, values) if pc.any(empty).as_py() else values


def _top_rows(
    columns: Sequence[pa.ChunkedArray], places: Sequence[int], merges: Sequence[Merge]
) -> list[Row]:
    first = min(pc.index(columns[place].is_valid(), True).as_py() for place in places)
    cells = [values[: first + TOP_ROWS].to_pylist() for values in columns]
    for merge in merges:
        for row in range(merge.top, min(merge.bottom, len(cells[0]))):
            for column in cells[merge.left : merge.right]:
                column[row] = column[row] or cells[merge.left][merge.top]
    return [[cells[place][row] or "" for place in places] for row in range(len(cells[0]))]


def _check_widths(grid: Grid, columns: Sequence[pa.ChunkedArray], header: Header) -> None:
    """A cell beyond the header's means that the others in its row may have shifted."""
    head = grid.cells[header.start : max(header.end, header.start + 1)]
    for values, names in zip(columns, head.columns, strict=True):
        if names.null_count < len(names) or values.null_count == len(values):
            continue
        if (row := pc.index(values.is_valid(), True, start=header.end).as_py()) >= 0:
            breaks = (pc.sum(pc.count_substring(v[:row], "\n")).as_py() or 0 for v in columns)
            raise SourceError(
                tr(
                    "Line {line} of {name} has more cells than the header, up to {text!r}. "
                    "Put quotes around cells that hold the delimiter.",
                    line=grid.first_row + row + sum(breaks),
                    name=grid.name,
                    text=values[row].as_py()[:40],
                )
            )


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def _numbered_days(column: str) -> str:
    return tr("{column} holds numbers, read as dates.", column=column)


def _skipped(name: str, count: int) -> str:
    return tr("Rows above the header of {name} were skipped: {count}.", name=name, count=count)


def _levels(name: str, count: int) -> str:
    return tr("{count} rows of {name} were read as its header.", name=name, count=count)


def _headless(name: str) -> str:
    return tr("{name} has no header, so its columns are numbered.", name=name)


def _guessed(name: str) -> str:
    return tr("The first row of {name} was taken for its header.", name=name)


def _units(name: str) -> str:
    return tr("The row of units under the header of {name} was left out.", name=name)


def _left_out(name: str, text: str) -> str:
    return tr("The row {text!r} at the end of {name} was left out.", name=name, text=text)


def _totals(name: str, rows: Sequence[int]) -> str:
    return tr("Rows of totals in {name} were left out: {rows}.", name=name, rows=listing(rows))


def _unsaved(where: Note) -> str:
    return tr(
        "The formula in {place} has no saved value. Open the file in a spreadsheet program, "
        "recalculate it and save it.",
        place=where(),
    )
