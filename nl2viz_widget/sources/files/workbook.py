"""Excel workbooks: a table for each sheet."""

import datetime as dt
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.files.grid import TOP_ROWS, Grid, header_row, table_of_grid
from nl2viz_widget.sources.tables.table import LocalTable


def read_workbook(path: Path) -> dict[str, LocalTable]:
    import openpyxl

    tables: dict[str, LocalTable] = {}
    with path.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some writers record a wrong size
            rows = [[_text(cell) for cell in row] for row in sheet.iter_rows()]
            if any(cell.strip() for row in rows for cell in row):
                header = header_row(rows[:TOP_ROWS])
                columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows[header:])]
                cells = pa.table(columns, names=[str(place) for place in range(len(columns))])
                titles = sum(map(any, rows[:header]))
                tables[sheet.title] = table_of_grid(Grid(sheet.title, cells, titles))
    if not tables:
        raise SourceError(tr("{name} is empty. Check that it is the right file.", name=path.name))
    # A sheet with no rows under its first is a cover, and no table.
    return {name: table for name, table in tables.items() if table.size()} or tables


def _text(cell: Any) -> str:
    """Cells go through text, so that a typed-in number and a real one are read alike."""
    value = cell.value
    if isinstance(value, dt.datetime) and value.time() == dt.time():
        return str(value.date())
    if isinstance(value, dt.timedelta):
        return str(value.total_seconds())
    # A postcode is often a number that is shown with leading zeros.
    if type(value) is int and re.fullmatch("000+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)
