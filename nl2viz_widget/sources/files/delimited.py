"""CSV and TSV files."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.files.cells import TOP_ROWS
from nl2viz_widget.sources.files.grid import Grid, table_of_grid
from nl2viz_widget.sources.tables.arrow_table import ArrowTable

# On a tie the earlier wins: commas also stand inside numbers and sentences.
DELIMITERS = "\t;|,"
TOP_CHARACTERS = 1_000_000
# Arrow's work is shared out in blocks, and no row may be longer than one.
BLOCK_BYTES = 1 << 22
_PREAMBLE = re.compile(r'(?:"?sep=(.)"?[^\n]*\n)?(?:\s*\n|#[ #][^\n]*\n)*')
# Under a header of one name, a comma between digits is a decimal mark.
_ONE_COLUMN = re.compile(r"[^,;\t|\n]+\n(-?[\d.]+(,\d+)?(\n+|\Z)){1,200}+(\Z|-?[\d.]+(,\d+)?\n)")


def read_delimited(name: str, text: str) -> ArrowTable:
    return table_of_grid(read_grid(name, text))


def read_grid(name: str, text: str, delimiter: str | None = None) -> Grid:
    preamble = _PREAMBLE.match(text)
    assert preamble
    text, first_row = text[preamble.end() :], preamble[0].count("\n") + 1
    top = text[:TOP_CHARACTERS]
    is_one_column = _ONE_COLUMN.match(top) and "," in top
    delimiter = preamble[1] or delimiter or (";" if is_one_column else find_delimiter(top))
    if not (widths := row_widths(top, delimiter)):
        raise SourceError(tr("{name} is empty. Check that it is the right file.", name=name))
    _check_quotes(name, text, delimiter, first_row)
    if f'{delimiter} "' in top or '  "' in top:  # Arrow sees a quote only at a cell's very start
        text = _quoted(delimiter).sub(r"\1", text)
    cells = _cells(text, delimiter, Counter(widths).most_common(1)[0][0], max(widths))
    return Grid(name, cells, first_row, commas_likely=delimiter == ";")


def find_delimiter(top: str) -> str:
    return max(DELIMITERS, key=lambda mark: _regularity(row_widths(top, mark)))


def row_widths(top: str, delimiter: str) -> list[int]:
    """How many cells each of the first rows has, apart from empty lines."""
    bare = _quoted(delimiter).sub("x", top) if '"' in top else top
    lines = bare.split("\n", TOP_ROWS)[:TOP_ROWS]
    return [line.count(delimiter) + 1 for line in lines if line.strip()]


def _quoted(delimiter: str) -> re.Pattern[str]:
    """A cell in quotes, and the spaces before it."""
    mark = re.escape(delimiter)
    return re.compile(rf'(?<![^{mark}\n]) *+("(?:[^"]++|"")*+")(?= *(?![^{mark}\n]))')


def _regularity(widths: list[int]) -> int:
    """How many rows a delimiter cuts into equally many cells."""
    counts = Counter(widths)
    if len(widths) > 12 and widths[0] == 1 and counts[1] * 2 > len(widths):
        return 0
    return max((count for width, count in counts.items() if width > 1), default=0)


def _check_quotes(name: str, text: str, delimiter: str, first_row: int) -> None:
    """A quote that is never closed would swallow the rest of the file."""
    if '"' not in text or text.count('"') % 2 == 0:
        return
    bare = _quoted(delimiter).sub(lambda cell: "\n" * cell[0].count("\n"), text)
    if opened := re.search(rf'(?<![^{re.escape(delimiter)}\n]) *"', bare):
        raise SourceError(
            tr(
                "Line {line} of {name} opens a quote that is never closed. Close or remove it.",
                line=first_row + bare.count("\n", 0, opened.start()),
                name=name,
            )
        )


def _cells(text: str, delimiter: str, usual: int, widest: int) -> pa.Table:
    """Every row in its place. Past the end of a short one, the cells are null."""
    rows, ragged = _parse(text, delimiter, usual, in_parallel=True)
    if not ragged:
        return rows
    # Arrow sets aside each row of another width, and tells its place only when on one thread.
    rows, ragged = _parse(text, delimiter, usual)
    by_width = defaultdict(list)
    for row in ragged:
        by_width[row.actual_columns].append(row)
    parts = [
        _parse("".join(f"{row.text}\n" for row in its), delimiter, width)[0]
        for width, its in by_width.items()
    ]
    places = [row.number - 1 for its in by_width.values() for row in its]
    others = np.delete(np.arange(rows.num_rows + len(places)), places)
    whole = pa.concat_tables([rows, *(_cut(p, widest) for p in parts)], promote_options="default")
    return whole.take(np.argsort(np.r_[others, places]))


def _cut(rows: pa.Table, width: int) -> pa.Table:
    """One long row must not widen them all, so its further cells become one."""
    if rows.num_columns <= width + 1:
        return rows
    rest = pc.binary_join_element_wise(*rows.columns[width:], " ")
    return rows.select(range(width)).append_column(str(width), rest)


def _parse(
    text: str, delimiter: str, width: int, in_parallel: bool = False
) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
    """The rows that have this many cells, as text, and the others."""
    names, others = [str(place) for place in range(width)], []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others.append(row)
        return "skip"

    rows = pyarrow.csv.read_csv(
        pa.py_buffer((text if text.endswith("\n") else f"{text}\n").encode()),
        pyarrow.csv.ReadOptions(
            column_names=names, use_threads=in_parallel, block_size=BLOCK_BYTES
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values='"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return rows, others
