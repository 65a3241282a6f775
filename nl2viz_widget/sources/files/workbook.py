"""Excel and OpenDocument workbooks: a table for each sheet."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop
from nl2viz_widget.sources.codes import is_amount_name
from nl2viz_widget.sources.files.cells import UNSAVED
from nl2viz_widget.sources.files.grid import Grid, Merge, table_of_grid
from nl2viz_widget.sources.files.markup import Markup, read_markup
from nl2viz_widget.sources.tables.table import LocalTable

MOST_COVER_LINES = 10


def read_workbook(path: Path) -> dict[str, LocalTable]:
    tables: dict[str, LocalTable] = {}
    markup = read_markup(path)
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for about in book.sheets_metadata:
            check_stop()
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                grid = _grid(book, about.name, markup.get(about.name, Markup()))
                if grid:
                    tables[about.name] = table_of_grid(grid)
    if not tables:
        raise SourceError(tr("{name} is empty. Check that it is the right file.", name=path.name))
    return {name: table for name, table in tables.items() if not _is_cover(table)} or tables


def _is_cover(table: LocalTable) -> bool:
    """A sheet with no rows under its first, or with a few lines of prose and no header."""
    if not 0 < table.size() <= MOST_COVER_LINES:
        return not table.size()
    first, *others = table.describe("").columns
    return not others and first.named_by_data and " " in first.name


def _grid(book: CalamineWorkbook, name: str, markup: Markup) -> Grid | None:
    merges = markup.merges
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges is None)
    if merges is None:
        merges = [Merge(*first, r + 1, c + 1) for first, (r, c) in sheet.merged_cell_ranges]
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in values]
    if not any(cell.strip() for row in rows for cell in row):
        return None
    for (row, column), digits in markup.padded.items():
        if rows[row][column].isdecimal():
            rows[row][column] = rows[row][column].zfill(digits)
    _mark_unsaved(rows, markup.unsaved)
    merges = [m for m in merges if m.top < len(rows) and m.left < len(rows[0])]
    _fill_down(rows, merges)
    columns = [pa.array(cells, pa.string()) for cells in zip(*rows, strict=True)]
    return Grid(name, pa.table(columns, names=list(map(str, range(len(columns))))), merges=merges)


def _text(value: Any) -> str:
    """Cells go through text, so that a typed-in number and a real one are read alike."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    if isinstance(value, dt.datetime) and value.time() == dt.time():
        return str(value.date())
    if isinstance(value, dt.timedelta):
        return str(value.total_seconds())
    return value.value if isinstance(value, CellError) else str(value)


def _mark_unsaved(rows: list[list[str]], cells: Sequence[tuple[int, int]]) -> None:
    """To calamine these cells are empty, so they may lie outside its rows."""
    if not cells:
        return
    rows += [[] for _ in range(max(row for row, _ in cells) + 1 - len(rows))]
    width = max(len(rows[0]), *(column + 1 for _, column in cells))
    for its in rows:
        its += [""] * (width - len(its))
    for row, column in cells:
        rows[row][column] = UNSAVED


def _fill_down(rows: list[list[str]], merges: Sequence[Merge]) -> None:
    """A label that is merged over several rows belongs to each. An amount counts only once."""
    nested: set[tuple[int, int]] = set()
    first = min(next((at for at, cell in enumerate(row) if cell), len(row)) for row in rows)
    for merge in sorted(merges, key=lambda merge: merge.left):
        value = rows[merge.top][merge.left]
        # Numbers that label their rows, such as years, stand before all that is not merged.
        leads = merge.left == first or (merge.top + 1, merge.left - 1) in nested
        is_number = value.lstrip("-").replace(".", "", 1).isdecimal()
        if is_number and not (leads and _groups_rows(rows, merge, first)):
            continue
        for row in range(merge.top + 1, min(merge.bottom, len(rows))):
            # pandas gives an OpenDocument cell too long a span, which ends at the next label.
            if rows[row][merge.left] or not any(rows[row]):
                break
            rows[row][merge.left] = value
            if leads:
                nested.add((row, merge.left))


def _groups_rows(rows: Sequence[Sequence[str]], merge: Merge, first: int) -> bool:
    """Whether a merged number is a level of an index, and not an order's postage, say."""
    above = (rows[row][merge.left] for row in range(min(merge.top, 20)))
    return merge.left == first or not any(map(is_amount_name, above))
