"""CSV that no spreadsheet runs, and strict JSON."""

import re
from json import dumps
from typing import Any

import numpy as np
import pandas as pd

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def csv(frame: pd.DataFrame) -> bytes:
    columns = {
        place: column if column.dtype.kind in "biufM" else _inert_column(column)
        for place, (_, column) in enumerate(frame.items())
    }
    header = [_inert(name) for name in frame.columns]
    text = pd.DataFrame(columns).to_csv(index=False, header=header, lineterminator="\r\n")
    # Without the mark at its start, Excel reads UTF-8 as the local encoding.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def _inert_column(column: "pd.Series[Any]") -> "pd.Series[Any]":
    cells = [None if gone else _inert(v) for v, gone in zip(column, column.isna(), strict=True)]
    return pd.Series(cells, column.index, object)


def _inert(value: object) -> str:
    """An apostrophe keeps a spreadsheet from reading the cell as a formula."""
    text = str(value.tolist() if isinstance(value, np.ndarray) else value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def json(value: Any) -> bytes:
    text = dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)
    return text.encode(errors="backslashreplace")


def _plain(value: object) -> object:
    """A node's id may be any object."""
    return value.item() if isinstance(value, np.number | np.bool_) else str(value)
