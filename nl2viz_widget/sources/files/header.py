"""Which of a table's first rows are titles, which are its header, and whether it has one."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from nl2viz_widget.sources.codes import is_amount_name, is_placeholder, is_size
from nl2viz_widget.sources.files.cells import YEAR, kind_of_cell, usual_kind
from nl2viz_widget.sources.names import are_usual, is_usual
from nl2viz_widget.sources.spellings import MISSING

# An empty cell is "", and one that is merged across columns stands in each of them.
Row = Sequence[str]
Verdict = Literal["names", "values", "unknown"]

MOST_LEVELS = 4
ROWS_JUDGED = 50


class Header(NamedTuple):
    # The rows above `start` are titles, and those from `end` on are data.
    start: int
    end: int
    names: Sequence[str]
    # The places of the names that are values, or may be.
    named_by_data: Sequence[int] = ()
    # Nothing shows that the row is a header and not data.
    guessed: bool = False


def find_header(rows: Sequence[Row]) -> Header:
    start = first_full_row(rows)
    return _pandas_levels(rows, start) or _grouped(rows, start) or one_row(rows, start)


def first_full_row(rows: Sequence[Row]) -> int:
    """The first row that is about as full as the table below it."""
    filled = [[cell for cell in row if cell] for row in rows]
    widths = Counter(len(cells) for cells in filled if cells)
    several = [width for width in widths if width > 1]
    usual = max(several or widths, key=lambda width: (widths[width], width), default=0)
    for number, cells in enumerate(filled):
        if _is_over_an_index(rows, number):
            return number
        if len(cells) < max(min(usual, 2), 1):
            continue
        if usual > 1 and _is_merged_title(cells) and not _has_numbers(filled[number + 1 :]):
            continue
        # A header may lack a name, as over an index. "Date: | today" above a gap is no header.
        set_apart = not any(filled[number + 1 : number + 2]) or cells[0].endswith(":")
        if len(cells) >= usual or (len(cells) >= usual * 0.6 and not set_apart):
            return number
    return 0


def one_row(rows: Sequence[Row], start: int, verdict: Verdict | None = None) -> Header:
    names = rows[start]
    match verdict or judge(names, rows[start + 1 :]):
        case "names" if verdict or not _may_be_data(names, rows[start + 1 :]):
            return Header(start, start + 1, names)
        case "values":
            return Header(start, start, [""] * len(names))
    return Header(start, start + 1, names, range(len(names)), guessed=True)


def judge(first: Row, below: Sequence[Row]) -> Verdict:
    """What the first row holds. A name is unlike the cells under it, and a value is like them."""
    # Files that were joined end to end repeat their header.
    others = [row for row in below[:ROWS_JUDGED] if row != first]
    unlike, alike, years = 0, 0, 0
    for place, cell in enumerate(first):
        cells = [row[place] for row in others if row[place]]
        own, usual = kind_of_cell(cell), usual_kind(cells)
        if own and usual != "text":
            is_year = YEAR.fullmatch(cell) and not all(map(YEAR.fullmatch, cells))
            unlike += own != usual
            years += own == usual and bool(is_year)
            alike += own == usual and not is_year
    words = [cell for cell in first if kind_of_cell(cell) == "text"]
    numbers = [cell for cell in first if kind_of_cell(cell) == "number"]
    is_named = are_usual(words)
    if unlike and (not alike or is_named):
        return "names"
    if alike:
        counts = _counts_columns(numbers, len(first), is_named or bool(unlike) or not first[0])
        return "unknown" if counts or unlike >= alike else "values"
    recurs = any(
        cell in words and cell == row[at] for row in below for at, cell in enumerate(first)
    )
    recurs |= any(_is_patterned(cell, [row[at] for row in others]) for at, cell in enumerate(first))
    if is_named and (not recurs or first in below or len(words) > 2):
        return "names"
    is_data = recurs or (years == 1 and words) or (numbers and not years and others)
    return "values" if is_data else "unknown"


def _may_be_data(first: Row, below: Sequence[Row]) -> bool:
    """Whether a row that is more likely a header could be a record, with a word for a number."""
    others = [row for row in below if row != first]
    signs = []
    for place, cell in enumerate(first):
        cells = [row[place] for row in others if row[place]]
        if not cell or not cells:
            continue
        if _is_stand_in(cell) or (kind_of_cell(cell) != "number" and _is_like(cell, cells, first)):
            signs.append(cell)
    rest = [cell for cell in first if cell and cell not in signs]
    # Many usual names outweigh one odd one.
    return bool(signs) and not (are_usual(rest) and len(rest) > 2 * len(signs))


def _is_stand_in(cell: str) -> bool:
    """Whether it may stand where a number would, as "pending", "XL" and "about 12" do."""
    if re.fullmatch(r"(?i)[xslm]|no\.? .*", cell):  # as often a name, like "No. of rooms"
        return False
    is_rough = re.fullmatch(r"(?i)(about|approx\.?|ca\.?|over|under|[<>~≤≥]=?) ?\d[\d.,]*", cell)
    return cell.lower() in MISSING or is_placeholder(cell) or is_size(cell) or bool(is_rough)


def _is_like(cell: str, below: Sequence[str], row: Row) -> bool:
    """Whether it is among them, or is written as most are, in a way that few names are."""
    if cell.casefold() in map(str.casefold, below) or _is_patterned(cell, below):
        return True
    shape = _shape(cell)
    # A header's names are capitalized alike, so "Ann" stands out only beside "on leave".
    plain = ("a", "A") if any(map(str.islower, row)) else ("a", "A", "Aa")
    is_telling = not is_usual(cell) and shape not in plain
    return is_telling and list(map(_shape, below)).count(shape) * 2 >= len(below)


def _shape(text: str) -> str:
    """Each run of capitals, other letters or digits as one sign: `Aa Aa` for Ann Lee."""
    kinds = (
        "0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
    )
    return "".join(kind for kind, _ in groupby(kinds))


def _is_patterned(cell: str, below: Sequence[str]) -> bool:
    """Whether it is built as all those below it are, as addresses and phone numbers are."""
    shapes = {re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "0", text)) for text in (cell, *below)}
    return (
        bool(below and re.search(r"@|\d{3}", cell) and not YEAR.search(cell)) and len(shapes) == 1
    )


def _counts_columns(numbers: Sequence[str], width: int, likely: bool) -> bool:
    """Whether numbers such as 1, 2, 3 or 10, 20, 50 may be the names of their columns."""
    if len(numbers) < 2 or not all(map(str.isdecimal, numbers)):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(numbers)}
    return (likely and min(steps) > 0) or (
        steps == {1} and (numbers[0] == "0" or 3 < len(numbers) < width)
    )


def _is_merged_title(cells: Row) -> bool:
    return len(set(cells)) == 1 and kind_of_cell(cells[0]) == "text"


def _has_numbers(rows: Sequence[Row]) -> bool:
    """Whether the first of these rows that holds anything holds a number, other than a year."""
    cells = next(filter(any, rows), ())
    return any(kind_of_cell(cell) == "number" and not YEAR.fullmatch(cell) for cell in cells)


def _is_over_an_index(rows: Sequence[Row], number: int) -> bool:
    corner, *names = rows[number]
    return not corner and all(names) and _heads(rows, number) and _has_numbers(rows[number + 1 :])


def _heads(rows: Sequence[Row], number: int, first_column: int = 0) -> bool:
    """Whether the row has words or years wherever the rows below it have numbers."""
    below = rows[number + 1 :][:ROWS_JUDGED]
    over_numbers = [
        (cell, cells)
        for place, cell in enumerate(rows[number])
        if place >= first_column and cell
        for cells in [[row[place] for row in below if row[place]]]
        if usual_kind(cells) == "number"
    ]
    return bool(over_numbers) and all(
        kind_of_cell(cell) in ("text", "time")
        or (YEAR.fullmatch(cell) and not all(map(YEAR.fullmatch, cells[MOST_LEVELS:] or cells)))
        for cell, cells in over_numbers
    )


def _pandas_levels(rows: Sequence[Row], full: int) -> Header | None:
    """pandas writes a row for each level of its columns, then one with only the index's names."""
    for last in range(full + 1, min(full + MOST_LEVELS + 1, len(rows) - 1)):
        index = [cell for cell in rows[last] if cell] or [""]
        depth, start = len(index), last
        if list(rows[last][:depth]) != index or depth == len(rows[last]):
            continue
        while start and _is_level(rows[start - 1], depth):
            start -= 1
        if last - start < 2 or start > full:
            continue
        top = rows[start]
        is_grouped = any(a == b for a, b in pairwise(top[depth:]))
        if is_grouped or all(_heads(rows, n, depth) for n in range(start + 1, last)):
            names = _joined([row[depth:] for row in rows[start:last]])
            # A level with a name of its own is a pivot's, and holds values.
            pivoted = any(row[depth - 1] for row in rows[start:last])
            return Header(start, last + 1, [*index, *names], range(depth, len(top) * pivoted))
    return None


def _is_level(row: Row, depth: int) -> bool:
    is_title = bool(row[0]) and _is_merged_title(row)
    return bool(row[depth]) and not any(row[: depth - 1]) and not is_title and all(row[depth:-1])


def _grouped(rows: Sequence[Row], full: int) -> Header | None:
    """A header of several rows, in which a name stands over a group of those below it."""
    start, end = full, full + 1
    while start and end - start < MOST_LEVELS and _groups(rows, start - 1):
        start -= 1
    while end < len(rows) - 1 and end - start < MOST_LEVELS and _groups(rows, end - 1):
        end += 1
    if end - start == 1:
        return None
    levels = [list(row) for row in rows[start:end]]
    for upper, lower in pairwise(levels):
        # Saved as CSV, a merged cell leaves its text in the first column alone.
        for place in range(1, len(upper)):
            if not upper[place] and lower[place] and lower[place - 1] not in ("", upper[place - 1]):
                upper[place] = upper[place - 1]
    names = _joined(levels[-1:] if len(levels) == 2 and _stands_alone(*levels) else levels)
    return Header(start, end, names, () if _heads(rows, end - 1) else range(len(names)))


def _stands_alone(upper: Row, lower: Row) -> bool:
    """Whether the lower row names every column well, and the upper only sorts them into kinds."""
    if not all(upper) or not all(lower) or len({*lower}) < len(lower) or {*upper} & {*lower}:
        return False
    has_periods = any(kind_of_cell(name) != "text" or re.search(r"\d", name) for name in upper)
    under_amounts = [
        name for above, name in zip(upper, lower, strict=True) if is_amount_name(above)
    ]
    # "Sales" over "Q1" and "Q2" is needed, and "Values" over "age" is not.
    return not has_periods and (not under_amounts or any(map(is_usual, under_amounts)))


def _groups(rows: Sequence[Row], number: int) -> bool:
    """Whether a cell of this row spans several of the next, which is a header too."""
    upper, lower = rows[number], rows[number + 1]
    is_title = (upper[0] and len({*upper} - {""}) == 1) or upper[0].endswith(":")
    # Under a first name that spans nothing stands the first row's label.
    is_over_data = all((*upper[:2], lower[0])) and upper[0] not in (*upper[1:2], lower[0])
    if is_title or is_over_data or _has_numbers([upper]):
        return False
    beside = {
        "merged" if upper[at + 1] else "gap"
        for at in range(len(upper) - 1)
        if upper[at] and upper[at + 1] in ("", upper[at])
        if lower[at] and lower[at + 1] not in ("", lower[at])
    }
    reaches_down = any(a and below in ("", a) for a, below in zip(upper, lower, strict=True))
    if _heads(rows, number + 1):
        return "merged" in beside or bool(beside and (reaches_down or not all(upper[:2])))
    return "merged" in beside and reaches_down and not any(map(str.isdecimal, lower))


def _joined(levels: Sequence[Row]) -> list[str]:
    return ["_".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]
