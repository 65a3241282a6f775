"""JSON and JSON Lines files."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.tables.pandas_table import PandasTable
from nl2viz_widget.sources.tables.records import frame_of_columns, frame_of_records
from nl2viz_widget.sources.tables.table import LocalTable

_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a]*")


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
    return {key: PandasTable(frame) for key, frame in frames.items()}


def _values(text: str) -> Iterator[Any]:
    decoder, place = json.JSONDecoder(), 0
    while (gap := _BETWEEN_VALUES.match(text, place)) and gap.end() < len(text):
        value, place = decoder.raw_decode(text, gap.end())
        yield value


def _frames(document: Any) -> dict[str, pd.DataFrame]:
    if not isinstance(document, dict):
        return {"": frame_of_records(document if isinstance(document, list) else [document])}
    if {"columns", "data"} <= document.keys():
        return {"": pd.DataFrame(document["data"], columns=document["columns"], dtype=object)}
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if tables := {k: rows for k, rows in lists.items() if rows and isinstance(rows[0], dict)}:
        return {key: frame_of_records(rows) for key, rows in tables.items()}
    if document and len(lists) == len(document):
        return {"": frame_of_columns(document)}
    if document and all(isinstance(value, dict) for value in document.values()):
        # pandas writes a dict for each column, keyed by row number. Others key each row by a name.
        if all(key.isdigit() for key in next(iter(document.values()))):
            return {"": pd.DataFrame(document, dtype=object).reset_index(drop=True)}
        if list(document) == [str(number) for number in range(len(document))]:
            return {"": frame_of_records(list(document.values()))}
        return {"": frame_of_records([{"key": key, **row} for key, row in document.items()])}
    return {"": frame_of_records([document])}
