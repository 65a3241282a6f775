"""What the text in a file's cells stands for."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from nl2viz_widget.sources.codes import OUTLINE, are_outline_numbers
from nl2viz_widget.sources.spellings import (
    ISO_DATE,
    MISSING,
    NARROWED,
    is_like_date,
    number_pattern,
)

CellKind = Literal["number", "time", "boolean", "text"]

# The rows from which a file's layout is judged.
TOP_ROWS = 200
# Stands in a cell whose formula has no saved value.
UNSAVED = "\ufffc"
NUMBER = re.compile(f"{number_pattern(False)}|{number_pattern(True)}")
YEAR = re.compile(r"(19|20)\d\d")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?")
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


@lru_cache(maxsize=4096)
def kind_of_cell(cell: str | None) -> CellKind | None:
    """None for one that is empty, or says that its value is missing."""
    if not cell or cell.lower() in MISSING:
        return None
    if cell == UNSAVED or NUMBER.fullmatch(cell.translate(NARROWED)):
        return "number"
    if _CLOCK.fullmatch(cell) or is_like_date(cell):
        return "time"
    return "boolean" if cell.lower() in ("true", "false") else "text"


def usual_kind(cells: Iterable[str | None]) -> CellKind:
    kinds = Counter(filter(None, map(kind_of_cell, cells)))
    return next((kind for kind, count in kinds.items() if count * 2 > kinds.total()), "text")


def uses_decimal_commas(rows: pa.Table, likely: bool) -> bool | None:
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


def plainly_typed(name: str, values: pa.ChunkedArray, comma: bool | None) -> pa.ChunkedArray:
    for pattern, kind in _PLAIN.items():
        is_float = pa.types.is_floating(kind)
        if (is_float and comma is not False) or not _all_match(values, pattern):
            continue
        if is_float and _holds_codes(name, values):
            break
        with suppress(pa.ArrowInvalid):
            return values.cast(kind)
    return values


def numbered_days(name: str, values: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Dates that were saved as numbers: 20240105, or a spreadsheet's count of days."""
    if not (pa.types.is_integer(values.type) and _DATE_NAME.search(name)):
        return None
    low, high = pc.min_max(values).as_py().values()
    if low in _SHEET_DAYS and high in _SHEET_DAYS:
        return pc.subtract(values, _SHEET_EPOCH).cast(pa.int32()).cast(pa.date32())
    text = pc.replace_substring_regex(values.cast(pa.string()), r"^(\d{4})(\d\d)", r"\1-\2-")
    with suppress(pa.ArrowInvalid):
        return text.cast(pa.date32())
    return None


def _holds_codes(name: str, values: pa.ChunkedArray) -> bool:
    return _all_match(values, OUTLINE) and are_outline_numbers(
        name, pc.unique(values).drop_null().to_pylist()
    )


def _all_match(values: pa.ChunkedArray, pattern: str) -> bool:
    # Most columns are ruled out by their first rows, unless those are empty.
    first = pc.all(pc.match_substring_regex(values[:TOP_ROWS], f"^({pattern})$")).as_py()
    return first is not False and bool(
        pc.all(pc.match_substring_regex(values, f"^({pattern})$")).as_py()
    )
