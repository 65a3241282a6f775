"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.files.grid import TOP_ROWS, Grid, header_row, table_of_grid
from nl2viz_widget.sources.tables.arrow_table import ArrowTable

# On a tie the earlier wins: commas also stand inside numbers and sentences.
DELIMITERS = "\t;|,"
TOP_CHARACTERS = 1_000_000
_PREAMBLE = re.compile(r'(?:"?sep=(.)"?[^\n]*\n)?(?:\s*\n|#[ #][^\n]*\n)*')
# Under a header of one name, a comma between digits is a decimal mark.
_ONE_COLUMN = re.compile(r"[^,;\t|\n]+\n(-?[\d.]+(,\d+)?(\n+|\Z)){1,200}+(\Z|-?[\d.]+(,\d+)?\n)")


def read_delimited(name: str, text: str) -> ArrowTable:
    return table_of_grid(read_grid(name, text))


def read_grid(
    name: str,
    text: str,
    delimiter: str | None = None,
    find_header: Callable[[list[list[str]]], int] = header_row,
) -> Grid:
    preamble = _PREAMBLE.match(text)
    assert preamble
    start = preamble.end()
    top = text[start : start + TOP_CHARACTERS]
    delimiter = preamble[1] or delimiter or _delimiter(top)
    rows = _rows(top, delimiter)
    if not rows:
        raise SourceError(tr("{name} is empty. Check that it is the right file.", name=name))
    header = find_header([cells for cells, _ in rows])
    start += rows[header - 1][1] if header else 0
    width = max(len(cells) for cells, _ in rows[header:])
    cells = _cells(text[start:], delimiter, width, padded=f'{delimiter} "' in top)
    _check_widths(name, cells, rows[header][0], first_line=text.count("\n", 0, start) + 1)
    titles = sum(any(map(str.strip, cells)) for cells, _ in rows[:header])
    return Grid(name, cells, titles, commas_likely=delimiter == ";")


def _delimiter(top: str) -> str:
    if _ONE_COLUMN.match(top) and "," in top:
        return ";"
    return max(DELIMITERS, key=lambda mark: _regularity(_rows(top, mark)))


def _rows(top: str, delimiter: str) -> list[tuple[list[str], int]]:
    """The first rows, each with the place where it ends."""
    stream, rows = io.StringIO(top), []
    with suppress(csv.Error):  # a cell so long means that this is not the delimiter
        reader = csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True)
        for cells in islice(reader, TOP_ROWS):
            rows.append((cells, stream.tell()))
    return rows


def _regularity(rows: list[tuple[list[str], int]]) -> int:
    """How many rows this delimiter cuts into equally many cells as the header."""
    widths = Counter(len(cells) for cells, _ in rows if cells)
    first = next((len(cells) for cells, _ in rows if cells), 0)
    if widths and widths[1] * 2 > widths.total() and first == 1 and widths.total() > 12:
        return 0
    return max((count for width, count in widths.items() if width > 1), default=0)


def _cells(text: str, delimiter: str, width: int, padded: bool) -> pa.Table:
    names = [str(place) for place in range(width)]
    schema = pa.schema(dict.fromkeys(names, pa.string()))
    # Arrow is many times faster, but takes no short row, and no space before a quote. It also
    # lets a quote that is never closed swallow the rest of the file.
    if not padded and text.count('"') % 2 == 0:
        with suppress(pa.ArrowInvalid):
            return pyarrow.csv.read_csv(
                pa.py_buffer(text.encode()),
                pyarrow.csv.ReadOptions(column_names=names),
                pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=schema),
            )
    frame = pd.read_csv(
        io.StringIO(text), sep=delimiter, names=names, dtype=object, keep_default_na=False,
        skipinitialspace=True, skip_blank_lines=False,
    )  # fmt: skip
    return pa.Table.from_pandas(frame, schema, preserve_index=False)


def _check_widths(name: str, cells: pa.Table, header: list[str], first_line: int) -> None:
    """A cell beyond the header's means that the others in its row may have shifted."""
    for values in cells.columns[len(header) :]:
        for row, cell in enumerate(values.to_pylist()):
            if cell and cell.strip():
                raise SourceError(
                    tr(
                        "Line {line} of {name} has more cells than the header, up to {text!r}. "
                        "Put quotes around cells that hold the delimiter.",
                        line=first_line + row,
                        name=name,
                        text=cell[:40],
                    )
                )
