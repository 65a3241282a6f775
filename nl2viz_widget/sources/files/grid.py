"""A sheet or a CSV file as people lay it out: titles, empty rows, padding and a row of totals."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.catalog import Note
from nl2viz_widget.sources.spellings import ISO_DATE, MISSING, PADDING, number_pattern
from nl2viz_widget.sources.tables.arrow_table import ArrowTable

RowTest = Callable[[Sequence[str | None]], bool]

# The rows in which the header is looked for.
TOP_ROWS = 200
_NUMBER = re.compile(f"{number_pattern(False)}|{number_pattern(True)}")
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|合计|总计|合計|総計):?", re.IGNORECASE)
_DATE_NAME = re.compile(r"(?i:(^|[^a-z])(date|datum))$|[a-z]Date$|日付|日期")
# 1954 to 2064, and the first day of 1970, as a spreadsheet counts them.
_SHEET_DAYS, _SHEET_EPOCH = range(20_000, 60_000), 25_569
# Text that any reader takes for these types, and that needs no note.
_PLAIN = {
    r"-?(0|[1-9]\d{0,17})": pa.int64(),
    r"-?(0|[1-9]\d{0,14}|(0|[1-9]\d*)?\.\d+|\d+\.0*)([eE][-+]\d+)?|-?inf": pa.float64(),
    "(?i)true|false": pa.bool_(),
    ISO_DATE: pa.date32(),
    rf"{ISO_DATE}([T ]\d\d:\d\d(:\d\d(\.\d{{1,6}})?)?)?": pa.timestamp("us"),
}


class Grid(NamedTuple):
    """`cells` is all text, and starts with the header, below `skipped` rows of titles."""

    name: str
    cells: pa.Table
    skipped: int
    commas_likely: bool = False


def header_row(rows: Sequence[Sequence[str | None]]) -> int:
    """The first row that is about as full as the table below it. Those above are titles."""
    filled = [[cell for cell in row if cell and cell.strip(PADDING)] for row in rows]
    widths = Counter(len(cells) for cells in filled if cells)
    several = [width for width in widths if width > 1]
    usual = max(several or widths, key=lambda width: (widths[width], width), default=0)
    candidates = [n for n, cells in enumerate(filled) if len(cells) >= max(min(usual, 2), 1)]
    for number in candidates:
        size = len(filled[number])
        # A header may lack a name, as over an index. "Date: | today" above a gap is no header.
        set_apart = not any(filled[number + 1 : number + 2]) or filled[number][0].endswith(":")
        if size >= usual or (size >= usual * 0.6 and not set_apart):
            return number
    return 0


def table_of_grid(grid: Grid) -> ArrowTable:
    text = text_of_grid(grid)
    header, notes = text.rows.column_names, list(text.notes)
    typed = [plainly_typed(values, text.comma) for values in text.rows.columns]
    for place, column in enumerate(header):
        if _DATE_NAME.search(column) and (days := _days(typed[place])) is not None:
            typed[place] = days
            notes.append(partial(_numbered_days, column))
    return ArrowTable(pa.table(typed, names=header), notes, text.comma)


def text_of_grid(grid: Grid, is_record: RowTest = lambda _: False) -> ArrowTable:
    """The rows under their header, still as text. `is_record` vouches for one that looks odd."""
    name, columns = grid.name, filled_columns(grid)
    header = [" ".join((values[0].as_py() or "").split()) for values in columns]
    notes: list[Note] = [partial(_skipped, name, grid.skipped)] if grid.skipped else []
    if _is_data(header):
        header = [""] * len(header)
        notes.append(partial(_headless, name))
    rows = _without_clutter(pa.table(columns, names=header), name, notes, is_record)
    return ArrowTable(rows, notes, _uses_decimal_commas(rows, grid.commas_likely))


def filled_columns(grid: Grid) -> list[pa.ChunkedArray]:
    """The columns that hold anything, without padding."""
    columns = [_trimmed(values) for values in grid.cells.columns]
    if filled := [values for values in columns if values.null_count < len(values)]:
        return filled
    raise SourceError(tr("{name} is empty. Check that it is the right file.", name=grid.name))


def _trimmed(values: pa.ChunkedArray) -> pa.ChunkedArray:
    values = pc.utf8_trim(values, PADDING + "\ufeff\u200b\x1a")
    empty = pc.equal(values, "")
    return pc.if_else(empty, None, values) if pc.any(empty).as_py() else values


def _is_data(header: Sequence[str]) -> bool:
    """Years can be the names of columns. Other numbers mean that there is no header."""
    numbers = [cell for cell in header if _NUMBER.fullmatch(cell) or re.fullmatch(ISO_DATE, cell)]
    if all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers):
        return False
    counted = numbers == [str(n) for n in range(len(numbers))] and len(numbers) > 1
    return not counted and (len(numbers) == len(header) or any("." in cell for cell in numbers))


def _without_clutter(rows: pa.Table, name: str, notes: list[Note], is_record: RowTest) -> pa.Table:
    has_header = any(rows.column_names)
    kept = reduce(pc.or_, [values.is_valid() for values in rows.columns])
    if has_header:
        # Files that were joined end to end repeat their header.
        same = [pc.equal(v, v[0]).fill_null(False) for v in rows.columns if v[0].is_valid]
        kept = pc.and_not(kept, reduce(pc.and_, same))
    rows = rows.slice(1) if pc.all(kept[1:]).as_py() and has_header else rows.filter(kept)
    for _ in range(min(rows.num_rows - 1, 10)):
        last = _row(rows, -1)
        first, *others = [cell for cell in last if cell]
        is_total = _TOTAL.fullmatch(first) and all(map(_NUMBER.fullmatch, others))
        is_remark = not others and len(last) > 1 and re.match(r"#|\*|\w+:\s|\(?\d+ rows", first)
        repeated = pc.sum(pc.equal(rows.column(last.index(first)), first)).as_py() > 1
        if repeated or is_record(last) or not (is_total or is_remark):
            break
        notes.append(partial(_left_out, name, first[:40]))
        rows = rows.slice(0, rows.num_rows - 1)
    if has_header and _holds_units(rows) and not is_record(_row(rows, 0)):
        notes.append(partial(_units, name))
        rows = rows.slice(1)
    return rows


def _row(rows: pa.Table, place: int) -> list[str | None]:
    return [values[place].as_py() for values in rows.columns]


def _holds_units(rows: pa.Table) -> bool:
    """Whether the first row has only words, such as "kg", and only over columns of numbers."""
    columns = [values.to_pylist() for values in rows[:TOP_ROWS].columns]
    labelled = [cells for cells in columns if len(cells) > 3 and cells[0]]
    return bool(labelled) and all(
        re.fullmatch(r"\D{1,12}[23]?\W?", unit)
        and unit.lower() not in MISSING
        and any(below)
        and all(map(_NUMBER.fullmatch, filter(None, below)))
        for unit, *below in labelled
    )


def _uses_decimal_commas(rows: pa.Table, likely: bool) -> bool | None:
    """1.234 and 1,234 fit both ways. Other numbers in the file may tell which is meant."""
    point, comma = (re.compile(number_pattern(mark)).fullmatch for mark in (False, True))
    shown = set()
    for values in rows.slice(0, TOP_ROWS).columns:
        fits = {(bool(point(t)), bool(comma(t))) for t in values.drop_null().to_pylist()}
        if (False, False) not in fits:
            shown |= {by_comma for by_point, by_comma in fits if by_point != by_comma}
    if len(shown) == 1:
        return shown.pop()
    return None if likely else False


def plainly_typed(values: pa.ChunkedArray, comma: bool | None) -> pa.ChunkedArray:
    for pattern, kind in _PLAIN.items():
        if pa.types.is_floating(kind) and comma is not False:
            continue
        # Most columns are ruled out by their first rows.
        parts = (values[:TOP_ROWS], values)
        if all(pc.all(pc.match_substring_regex(p, f"^({pattern})$")).as_py() for p in parts):
            with suppress(pa.ArrowInvalid):
                return values.cast(kind)
    return values


def _days(values: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Dates that were saved as numbers: 20240105, or a spreadsheet's count of days."""
    if not pa.types.is_integer(values.type):
        return None
    low, high = pc.min_max(values).as_py().values()
    if low in _SHEET_DAYS and high in _SHEET_DAYS:
        return pc.subtract(values, _SHEET_EPOCH).cast(pa.int32()).cast(pa.date32())
    text = pc.replace_substring_regex(values.cast(pa.string()), r"^(\d{4})(\d\d)", r"\1-\2-")
    with suppress(pa.ArrowInvalid):
        return text.cast(pa.date32())
    return None


def _numbered_days(column: str) -> str:
    return tr("{column} holds numbers, read as dates.", column=column)


def _skipped(name: str, count: int) -> str:
    return tr("Rows above the header of {name} were skipped: {count}.", name=name, count=count)


def _headless(name: str) -> str:
    return tr("{name} has no header, so its columns are numbered.", name=name)


def _units(name: str) -> str:
    return tr("The row of units under the header of {name} was left out.", name=name)


def _left_out(name: str, text: str) -> str:
    return tr("The row {text!r} at the end of {name} was left out.", name=name, text=text)
