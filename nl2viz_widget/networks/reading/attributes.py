"""Attributes as tidy columns, and the positions that may stand among them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import text_of, tr
from nl2viz_widget.networks.graph import Array

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def from_records(records: Sequence[Mapping[Any, Any]]) -> pd.DataFrame:
    names = dict.fromkeys(name for record in filter(None, records) for name in record)
    columns = {
        str(name): pd.Series([record.get(name) for record in records], dtype=object)
        for name in names
    }
    return tidy(pd.DataFrame(columns, index=pd.RangeIndex(len(records))))


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with text for names, and with numbers and times in columns of their own type."""
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1).reset_index(drop=True)
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise SourceError(tr("Two columns are called {name!r}. Rename one.", name=name))
    frame = frame.infer_objects().copy()
    for name in frame.columns:
        column = frame[name]
        kind = pd.api.types.infer_dtype(column) if column.dtype == object else ""
        if kind in _NUMBERS:
            frame[name] = pd.to_numeric(column, errors="coerce")
        elif kind == "date":
            frame[name] = pd.to_datetime(column, errors="coerce")
        elif column.dtype.kind in "OS" and not isinstance(column.dtype, pd.StringDtype):
            frame[name] = _decoded(column)
    return frame


def _decoded(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Bytes as text. pandas would take them for UTF-8, and fail on any that are not."""
    if not any(issubclass(kind, bytes) for kind in set(map(type, column))):
        return column
    return pd.Series([text_of(v) if isinstance(v, bytes) else v for v in column])


def stored_positions(nodes: pd.DataFrame) -> Array | None:
    """From the attributes `x` and `y`, or `pos`, if most nodes have them."""
    columns = {str(name).lower(): column for name, column in nodes.items()}
    if "x" in columns and "y" in columns:
        pair = [pd.to_numeric(columns[axis], errors="coerce") for axis in "xy"]
        at = np.column_stack([axis.to_numpy(float, na_value=np.nan) for axis in pair])
    elif (points := columns.get("pos", columns.get("position"))) is not None:
        at = np.array([_point(point) for point in points]).reshape(-1, 2)
    else:
        return None
    known = np.isfinite(at).all(axis=1)
    # Some programs write zeros for positions that were never set.
    if known.sum() * 2 <= len(at) or (len(at) > 1 and not np.ptp(at[known], axis=0).any()):
        return None
    return np.where(known[:, None], at, np.nan)


def given_positions(pos: Any, ids: list[Hashable]) -> Array:
    """`pos` maps ids to points, or holds one point for each node in the graph's order."""
    if isinstance(pos, pd.DataFrame):
        pos = dict(zip(pos.index, pos.to_numpy(), strict=True))
    if isinstance(pos, Mapping):
        pos = [pos.get(node) for node in ids]
    points = pos if isinstance(pos, list | tuple | np.ndarray) else []
    try:
        at = np.array(points, float).reshape(len(ids), -1)[:, [0, 1]]
    except (ValueError, TypeError, IndexError):
        at = np.array([_point(point) for point in points]).reshape(-1, 2)
    known = np.isfinite(at).all(axis=1)
    if len(at) != len(ids) or (ids and not known.any()):
        raise SourceError(tr("`pos` fits no node. Give a mapping from node ids to (x, y)."))
    return np.where(known[:, None], at, np.nan)


def _point(point: Any) -> tuple[float, float]:
    try:
        x, y, *_ = point.rstrip("!").split(",") if isinstance(point, str) else point
        return float(x), float(y)
    except (ValueError, TypeError):
        return np.nan, np.nan
