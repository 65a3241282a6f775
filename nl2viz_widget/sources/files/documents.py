"""JSON and JSON Lines files."""

import ast
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.catalog import Note, distinct_names
from nl2viz_widget.sources.files.cells import TOP_ROWS, YEAR, kind_of_cell
from nl2viz_widget.sources.names import MARK, are_usual, is_usual, marked
from nl2viz_widget.sources.tables.pandas_table import PandasTable, label_text
from nl2viz_widget.sources.tables.records import frame_of_columns, frame_of_records
from nl2viz_widget.sources.tables.table import LocalTable

_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a]*")
_TIME_NAME = re.compile(r"(?i:(^|[^a-z])(date|datetime|time|timestamp|day|at|modified))$|[a-z]At$")
_MILLISECONDS_A_DAY = 86_400_000
# 1973 to 2096, as pandas writes times.
_MILLISECONDS = range(10**11, 4 * 10**12)


def read_json(name: str, text: str) -> dict[str, LocalTable]:
    """One document and one document a line are both a run of values."""
    try:
        values = list(_values(text))
    except json.JSONDecodeError as error:
        raise SourceError(
            tr(
                "{name} is not valid JSON on line {line}: {reason}. Correct it there.",
                name=name,
                line=error.lineno,
                reason=error.msg,
            )
        ) from None
    frames = _frames(values[0] if len(values) == 1 else values)
    # Lists of the same fields are one table's rows, under keys that are values.
    fields = [set(frame.columns) for frame in frames.values()]
    are_names = len(fields) > 1 and not any(a <= b for a, b in permutations(fields[:TOP_ROWS], 2))
    return {
        key: _table(frame, "" if are_names or is_usual(key) else key)
        for key, frame in frames.items()
    }


def _values(text: str) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(), 0
    while (gap := _BETWEEN_VALUES.match(text, place)) and gap.end() < len(text):
        value, place = decoder.raw_decode(text, gap.end())
        yield value


def _table(frame: pd.DataFrame, key: str) -> PandasTable:
    notes: list[Note] = []
    for place, (name, values) in enumerate(list(frame.items())):
        if _are_times(str(name), values):
            frame.isetitem(place, pd.to_datetime(values.astype("Int64"), unit="ms").array)
            notes.append(partial(_counted_times, str(name)))
    return PandasTable(frame, notes, key)


def _are_times(name: str, values: "pd.Series[Any]") -> bool:
    """pandas writes a time as milliseconds since 1970."""
    known = values.dropna()
    if known.empty or type(known.iloc[:1].tolist()[0]) is not int:
        return False
    numbers = known.tolist()
    if not any(
        abs(number) in _MILLISECONDS for number in numbers[:TOP_ROWS] if type(number) is int
    ):
        return False
    if not all(type(number) is int and abs(number) < _MILLISECONDS.stop for number in numbers):
        return False
    return bool(_TIME_NAME.search(name)) or not any(n % _MILLISECONDS_A_DAY for n in numbers)


def _frames(document: Any) -> dict[str, pd.DataFrame]:
    if not isinstance(document, dict):
        return {"": frame_of_records(document if isinstance(document, list) else [document])}
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):
        names = [label_text(tuple(n) if isinstance(n, list) else n) for n in document["columns"]]
        frame = pd.DataFrame(document["data"], columns=names, dtype=object)
        return {"": _with_index(frame, document.get("index", ()), "index")}
    if isinstance(schema := document.get("schema"), dict) and "pandas_version" in schema:
        return {"": _of_table_orient(document.get("data") or [], schema.get("primaryKey") or ())}
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if tables := {k: rows for k, rows in lists.items() if rows and isinstance(rows[0], dict)}:
        return {key: frame_of_records(rows) for key, rows in tables.items()}
    inner = [value for value in document.values() if isinstance(value, dict)]
    if len(inner) == 1 and any(
        isinstance(v, list) and dict in map(type, v[:1]) for v in inner[0].values()
    ):
        return _frames(inner[0])  # as an API wraps its rows
    if document and len(lists) == len(document):
        are_names = _differ_in_type(lists.values()) or are_usual(document)
        return {"": marked(frame_of_columns(document), () if are_names else document)}
    if document and all(isinstance(value, dict) and value for value in document.values()):
        return {"": _of_two_keys(document)}
    kinds = set(map(_json_type, document.values())) - {None}
    if len(document) > 1 and kinds == {"number"} and not are_usual(document):  # a Series
        frame = pd.DataFrame({"value": list(document.values())}, dtype=object)
        return {"": _with_index(frame, list(map(_label, document)), "index")}
    return {"": frame_of_records([document])}


def _of_table_orient(rows: list[Any], index: Sequence[str]) -> pd.DataFrame:
    """pandas writes the index as fields, and calls one with no name `index` or `level_0`."""
    frame = frame_of_records(rows)
    unnamed = [key for key in index if key in frame and re.fullmatch(r"index|level_\d+", key)]
    if unnamed == ["index"] and _counts_rows(frame["index"].tolist()):
        return frame.drop(columns="index")
    for key in unnamed:
        others = [str(name) for name in frame.columns if name != key]
        frame = frame.rename(columns={key: _level_name(key, frame[key], others)})
    return frame


def _of_two_keys(document: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
    """pandas writes an object for each column, keyed by its index. Others write one a row."""
    outer = list(document)
    inner = list(dict.fromkeys(key for part in document.values() for key in part))
    are_rows, is_sure = _outer_keys_name_rows(document, inner)
    if are_rows:
        frame = frame_of_records(list(document.values()))
        frame = marked(frame, frame.attrs.get(MARK, ()) if is_sure else frame.columns)
        return _with_index(frame, list(map(_label, outer)), "key")
    names = [label_text(_label(key)) if key.startswith("(") else key for key in outer]
    cells = [[part.get(key) for key in inner] for part in document.values()]
    frame = pd.DataFrame(dict(zip(distinct_names(names), cells, strict=True)), dtype=object)
    frame = marked(frame, () if is_sure else frame.columns)
    return _with_index(frame, list(map(_label, inner)), "index")


def _outer_keys_name_rows(
    document: Mapping[str, Mapping[str, Any]], inner: Sequence[str]
) -> tuple[bool, bool]:
    """The answer, and whether it is sure enough to take the other keys for names."""
    outer, parts = list(document), list(islice(document.values(), TOP_ROWS))
    within = [list(islice(part.values(), TOP_ROWS)) for part in parts]
    across = [[part.get(key) for part in parts] for key in inner[:TOP_ROWS]]
    # A column holds one type, its name is no number, and pandas gives every column every key.
    sure = _differ_in_type(across) - _differ_in_type(within) or (
        _counts_rows(outer) - _counts_rows(inner)
    )
    likely = (
        _differ_in_type(across, type) - _differ_in_type(within, type)
        or are_usual(inner) - are_usual(outer)
        or _are_labels(outer) - _are_labels(inner)
        or any(len(part) < len(inner) or dict in map(type, part.values()) for part in parts)
    )
    are_rows = (sure or likely) > 0
    return are_rows, bool(sure) or are_usual(inner if are_rows else outer)


def _json_type(value: object) -> str | None:
    if isinstance(value, str):
        return "time" if kind_of_cell(value) == "time" else "text"
    if value is None:
        return None
    return "number" if type(value) in (int, float) else type(value).__name__


def _differ_in_type(
    groups: Iterable[Iterable[Any]], type_of: Callable[[Any], object] = _json_type
) -> bool:
    """Whether each group holds one type, and not all the same."""
    kinds = [{type_of(v) for v in islice(group, TOP_ROWS) if v is not None} for group in groups]
    return all(len(its) < 2 for its in kinds) and len(set().union(*kinds)) > 1


def _counts_rows(keys: Sequence[Any]) -> bool:
    return all(str(key) == str(number) for number, key in enumerate(keys))


def _are_labels(keys: Collection[str]) -> bool:
    return all(kind_of_cell(key) in ("number", "time") for key in keys)


def _label(key: str) -> Any:
    """A key as what pandas made it from: a number, or the tuple of a MultiIndex."""
    if re.fullmatch(r"-?(0|[1-9]\d{0,17})|\(.{1,500}, .{1,500}\)", key):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(key)
    return key


def _with_index(frame: pd.DataFrame, labels: Sequence[Any], name: str) -> pd.DataFrame:
    """The frame, with its rows' labels as its first columns unless they only count the rows."""
    if _counts_rows(labels):
        return frame
    if all(isinstance(label, tuple | list) for label in labels):
        levels = pd.DataFrame(list(labels), dtype=object).add_prefix("level_")
    else:
        levels = pd.DataFrame({name: labels}, dtype=object)
    for level, values in reversed(list(levels.items())):
        frame.insert(0, _level_name(str(level), values, map(str, frame.columns)), values)
    return frame


def _level_name(name: str, labels: "pd.Series[Any]", taken: Iterable[str]) -> str:
    if all(YEAR.fullmatch(str(label)) for label in labels):
        name = "year"
    elif _are_times("date", labels) or all(kind_of_cell(str(v)) == "time" for v in labels):
        name = "date"
    return distinct_names([*taken, name])[-1]


def _counted_times(column: str) -> str:
    return tr("{column} holds numbers, read as dates.", column=column)
