"""A pandas frame as a table. Only the columns that a query reads are converted."""

import datetime as dt
from collections.abc import Hashable, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_object_dtype

from nl2viz_widget.sources.arrow import SQL_TYPES, array_of, column_of, text_array
from nl2viz_widget.sources.catalog import Column, Kind, Note, Table, distinct_names
from nl2viz_widget.sources.engines.engine import PEEK_ROWS, with_spelling
from nl2viz_widget.sources.names import MARK, named_by_data, quoting
from nl2viz_widget.sources.tables.table import (
    SPELLING_ROWS,
    Held,
    LocalTable,
    for_duckdb,
    in_utc,
    renamed,
    spread,
)

_DTYPE_KINDS: dict[str, Kind] = {
    "i": "integer", "u": "integer", "f": "float", "b": "boolean", "M": "datetime", "m": "duration",
}  # fmt: skip
_OWN_DTYPES = (np.dtype, pd.DatetimeTZDtype, pd.SparseDtype)
_SCALARS = (str, int, float, dt.date, dt.time, Enum, UUID, PurePath)


class PandasTable(LocalTable):
    def __init__(
        self, frame: "pd.DataFrame | pd.Series[Any]", notes: Sequence[Note] = (), key: str = ""
    ) -> None:
        """`key` is a stored value that may become the table's name."""
        self._data, self._notes, self._key = frame, tuple(notes), key
        self._placed: tuple[object, object, dict[str, int]] = None, None, {}

    def describe(self, name: str) -> Table:
        frame = self._frame()
        labels = _labels(frame)
        places = self._places(frame)
        dtypes = [*frame.dtypes, *[None] * (len(labels) - frame.shape[1])]
        columns, private = [], named_by_data(frame, labels[: frame.shape[1]])
        private |= quoting(labels[frame.shape[1] :], frame.attrs.get(MARK, ()))
        for (column, place), dtype in zip(places.items(), dtypes, strict=True):
            kind = _kind_by_dtype(dtype)
            found = (
                Column(column, kind, SQL_TYPES[kind])
                if kind
                else _describe(column, _series(frame, place))
            )
            if labels[place] in private:
                found = replace(found, named_by_data=True)
            columns.append(renamed(found, labels[place]))
        # The index comes first, as it is shown.
        shown = (*columns[frame.shape[1] :], *columns[: frame.shape[1]])
        is_key = bool(self._key) and name.startswith(self._key)
        return Table(name, shown, named_by_data=is_key, notes=self._notes)

    def size(self) -> int:
        return len(self._data)

    def sample(self, columns: Sequence[str], rows: int) -> pa.Table:
        frame = self._frame()
        picked = spread(len(frame), rows) if len(frame) > rows else slice(None)
        series = [_series(frame, self._places(frame)[name], picked) for name in columns]
        return pa.table([_to_arrow(values) for values in series], names=list(columns))

    def hold(self, columns: Sequence[str]) -> Held:
        frame = self._frame()
        series = [_series(frame, self._places(frame)[name]) for name in columns]
        if not _copies_on_write():
            # Arrow shares the memory of plain arrays. Objects are copied by the conversion.
            series = [values if is_object_dtype(values) else values.copy() for values in series]
        arrays = [_to_arrow(values) for values in series] or [pa.nulls(len(frame))]
        return Held(pa.table(arrays, names=list(columns) or ["row"]), owners=series)

    def instants(self, name: str) -> pa.Array:
        frame = self._frame()
        return in_utc(_raw_arrow(_series(frame, self._places(frame)[name]).copy()))

    def _places(self, frame: pd.DataFrame) -> dict[str, int]:
        """Where each column is now. pandas makes a new axis whenever one is added or dropped."""
        if self._placed[0] is not frame.columns or self._placed[1] != frame.index.names:
            names = distinct_names(_labels(frame))
            self._placed = frame.columns, frame.index.names, {n: i for i, n in enumerate(names)}
        return self._placed[2]

    def _frame(self) -> pd.DataFrame:
        if isinstance(self._data, pd.Series):
            return self._data.to_frame("value" if self._data.name is None else self._data.name)
        return self._data


def _copies_on_write() -> bool:
    return not pd.__version__.startswith("2.") or pd.get_option("mode.copy_on_write") is True


def label_text(label: Hashable) -> str:
    if isinstance(label, tuple):
        return "_".join(filter(None, map(label_text, label)))
    if isinstance(label, pd.Timestamp) and label == label.normalize():
        return str(label.date())
    return "" if label is None else str(label)


def _index_levels(frame: pd.DataFrame) -> dict[int, str]:
    """The levels that hold data, and not just row numbers or a copy of a column."""
    index, levels = frame.index, {}
    for level, name in enumerate(index.names):
        values = index.levels[level] if isinstance(index, pd.MultiIndex) else index
        if name is not None:
            twin = frame[name] if name in frame.columns else None
            if not (
                isinstance(twin, pd.Series) and index.get_level_values(level).equals(pd.Index(twin))
            ):
                levels[level] = label_text(name)
        elif isinstance(values, pd.DatetimeIndex | pd.PeriodIndex):
            levels[level] = "index" if "date" in frame.columns else "date"
        elif index.nlevels > 1:
            levels[level] = f"level_{level}"
        elif values.dtype.kind not in "iu" and len(values):
            levels[level] = "index"
    return levels


def _labels(frame: pd.DataFrame) -> list[str]:
    return [*map(label_text, frame.columns.tolist()), *_index_levels(frame).values()]


def _series(frame: pd.DataFrame, place: int, rows: Any = slice(None)) -> "pd.Series[Any]":
    if place < frame.shape[1]:
        # By label is quicker, which counts in a frame of thousands of columns.
        label = frame.columns[place]
        by_label = isinstance(label, str) and frame.columns.is_unique
        values = frame[label] if by_label else frame.iloc[:, place]
        return values if isinstance(rows, slice) else values.take(rows)
    level = list(_index_levels(frame))[place - frame.shape[1]]
    return pd.Series(frame.index[rows].get_level_values(level))


def _kind_by_dtype(dtype: Any) -> Kind | None:
    """The kind, where the dtype alone tells it."""
    if dtype is None or isinstance(dtype, pd.api.extensions.ExtensionDtype):
        return None
    return _DTYPE_KINDS.get(dtype.kind)


def _describe(name: str, values: "pd.Series[Any]") -> Column:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        categories = pd.Series(dtype.categories)
        if _is_ranked(dtype):
            order = tuple(_category_labels(categories).to_pylist())
            return Column(name, "text", SQL_TYPES["text"], order=order)
        return _describe(name, categories)
    first = values.array[:PEEK_ROWS].tolist()
    if is_object_dtype(dtype) and not any(isinstance(value, str) for value in first):
        column = _describe_objects(name, values)
    elif is_object_dtype(dtype) or isinstance(dtype, pd.StringDtype):
        column = Column(name, "text", SQL_TYPES["text"])
    elif dtype.kind in "cV" or not (
        isinstance(dtype, _OWN_DTYPES) or hasattr(values.array, "__arrow_array__")
    ):
        column = Column(name, "other")
    else:
        column = column_of(name, _raw_arrow(values.iloc[:1]).type)
    if column.kind != "text":
        return column
    first = [value for value in first if isinstance(value, _SCALARS)]
    return with_spelling(column, first, lambda: _text_sample(values))


def _text_sample(values: "pd.Series[Any]") -> pa.Array:
    if len(values) > SPELLING_ROWS:
        values = values.take(spread(len(values), SPELLING_ROWS))
    array = _to_arrow(values)
    return array if column_of("", array.type).kind == "text" else text_array(values)


def _describe_objects(name: str, values: "pd.Series[Any]") -> Column:
    """Every value counts here: one 2.5 or "n/a" at the end changes what the column is."""
    held = infer_dtype(values, skipna=True)
    if held == "string":
        return Column(name, "text", SQL_TYPES["text"])
    example = next((value for value in values if pd.isna(value) is not True), "")
    if held == "mixed" and not isinstance(example, _SCALARS):
        return Column(name, "other")
    if held in ("decimal", "floating", "boolean", "time", "timedelta"):
        values = pd.Series([example], dtype=object)
    return column_of(name, _raw_arrow(values).type)


def _is_ranked(dtype: pd.CategoricalDtype) -> bool:
    """Ordered, and not by the natural order of numbers or dates."""
    categories = dtype.categories
    natural = categories.dtype.kind in "iufMm" or isinstance(categories, pd.PeriodIndex)
    return bool(dtype.ordered and len(categories)) and not (
        natural and categories.is_monotonic_increasing
    )


def _category_labels(categories: "pd.Series[Any]") -> pa.Array:
    labels = [str(value) for value in categories]
    return pa.array(labels if len(set(labels)) == len(labels) else distinct_names(labels))


def _raw_arrow(values: "pd.Series[Any]") -> pa.Array:
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        categories = pd.Series(dtype.categories)
        labels = _category_labels(categories) if _is_ranked(dtype) else _raw_arrow(categories)
        if isinstance(labels, pa.ChunkedArray):
            labels = labels.combine_chunks()
        codes = values.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), labels)
    if isinstance(dtype, np.dtype) and not dtype.isnative:
        return _raw_arrow(values.astype(dtype.newbyteorder()))
    if isinstance(dtype, pd.SparseDtype):
        return _raw_arrow(pd.Series(np.asarray(values)))
    if isinstance(dtype, pd.PeriodDtype):
        return pa.array(values.dt.start_time)
    if isinstance(dtype, pd.IntervalDtype):
        return text_array(values)
    if is_object_dtype(dtype):
        held = infer_dtype(values.iloc[:PEEK_ROWS], skipna=True)
        if held in ("period", "interval") or (held == "datetime" and _mixes_zones(values)):
            return text_array(values)
        if held in ("date", "datetime") and _mixes_dates_and_times(values):
            # Arrow would cut every time of day if the first value is a plain date.
            values = values.map(_as_datetime)
        elif held == "string" and _shares_objects(values):
            return _by_identity(values)
    return array_of(values)


def _addresses(values: "pd.Series[Any]") -> npt.NDArray[np.intp]:
    """Where each object lies. Comparing these is far quicker than reading millions of strings."""
    return np.frombuffer(np.ascontiguousarray(values.to_numpy()).data, np.intp)


def _shares_objects(values: "pd.Series[Any]") -> bool:
    first = values.iloc[:SPELLING_ROWS]
    return len(values) > SPELLING_ROWS * 5 and len(pd.unique(_addresses(first))) < len(first) / 10


def _by_identity(values: "pd.Series[Any]") -> pa.DictionaryArray:
    codes, distinct = pd.factorize(_addresses(values))
    examples = np.empty(len(distinct), np.intp)
    examples[codes] = np.arange(len(codes))
    labels = text_array(values.to_numpy()[examples]).dictionary_encode()
    return pa.DictionaryArray.from_arrays(labels.indices.take(codes), labels.dictionary, safe=False)


def _mixes_zones(values: "pd.Series[Any]") -> bool:
    """Arrow would move them all to the first one's clock. As text, each keeps its own."""
    if not any(getattr(value, "tzinfo", None) for value in values.array[:PEEK_ROWS]):
        return False
    zones = {id(zone): zone for value in values.array if (zone := getattr(value, "tzinfo", None))}
    return len(set(map(str, zones.values()))) > 1


def _mixes_dates_and_times(values: "pd.Series[Any]") -> bool:
    held = set(map(type, values.to_numpy()))
    return dt.date in held and not held.isdisjoint((dt.datetime, pd.Timestamp))


def _as_datetime(value: object) -> object:
    return dt.datetime.combine(value, dt.time()) if type(value) is dt.date else value


def _to_arrow(values: "pd.Series[Any]") -> pa.Array:
    # The least value is missing if any is, and finding it is far quicker than marking each one.
    if values.dtype == "float64":
        numbers = values.to_numpy()
        return pa.array(numbers, from_pandas=bool(np.isnan(numbers.min(initial=0))))
    if values.dtype in ("datetime64[us]", "datetime64[ns]"):
        ticks = values.to_numpy().view(np.int64)
        if ticks.min(initial=0) != pd.NaT.value:
            return for_duckdb(pa.array(ticks).view(pa.from_numpy_dtype(values.dtype)))
    return for_duckdb(_raw_arrow(values))
