"""Arrow is the common form of rows, whichever engine or frame they come from."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Number
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from nl2viz_widget.core.text import text_of
from nl2viz_widget.sources.catalog import Column, Kind, distinct_names

UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)
UNITS_A_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_SECONDS_A_DAY = 86_400
_KINDS: dict[Kind, tuple[Any, ...]] = {
    "integer": (types.is_integer,),
    "float": (types.is_floating, types.is_decimal),
    "text": (types.is_string, types.is_large_string, types.is_string_view, types.is_null),
    "boolean": (types.is_boolean,),
    "date": (types.is_date,),
    "datetime": (types.is_timestamp,),
    "time": (types.is_time,),
    "duration": (types.is_duration, types.is_interval),
}
SQL_TYPES: dict[Kind, str] = {
    "integer": "BIGINT", "float": "DOUBLE", "text": "VARCHAR", "boolean": "BOOLEAN",
    "date": "DATE", "datetime": "TIMESTAMP", "time": "TIME", "duration": "DOUBLE", "other": "",
}  # fmt: skip


def kind_of(arrow_type: pa.DataType) -> Kind:
    if types.is_dictionary(arrow_type):
        return kind_of(arrow_type.value_type)
    return next((k for k, tests in _KINDS.items() if any(t(arrow_type) for t in tests)), "other")


def column_of(name: str, arrow_type: pa.DataType) -> Column:
    kind = kind_of(arrow_type)
    sql_type = "BLOB" if "binary" in str(arrow_type).partition("<")[0] else SQL_TYPES[kind]
    return Column(name, kind, sql_type, zone=getattr(arrow_type, "tz", None))


def array_of(values: Any) -> pa.Array:
    """Python values as one array. Mixed numbers become floats, and other mixtures text."""
    with suppress(*UNCONVERTIBLE):
        array = pa.array(values, from_pandas=True)
        # Arrow makes bytes of all the text in a column that has some bytes.
        is_mixed = types.is_binary(array.type) and any(isinstance(v, str) for v in values)
        return text_array(values) if is_mixed else array
    if all(isinstance(value, Number | None) for value in values):
        with suppress(*UNCONVERTIBLE):
            return pa.array(
                [value and float(value) for value in values], pa.float64(), from_pandas=True
            )
    return text_array(values)


def text_array(values: Iterable[Any]) -> pa.Array:
    texts = [v if type(v) is str else None if pd.isna(v) is True else text_of(v) for v in values]
    with suppress(UnicodeError):
        return pa.array(texts, pa.string())
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())


def table_of(names: Sequence[str], batches: Iterable[Sequence[Any]]) -> pa.Table:
    """Batches of a driver's rows as one table."""
    chunks = []
    for rows in batches:
        # Some drivers are set up to give each row as a dict.
        cells = [row.values() for row in rows] if isinstance(rows[0], dict) else rows
        chunks.append([array_of(values) for values in zip(*cells, strict=True)])
    columns = [joined([chunk[i] for chunk in chunks]) for i in range(len(names))]
    return pa.table(columns, names=list(names))


def joined(chunks: Sequence[pa.Array]) -> pa.ChunkedArray:
    """Arrays end to end, in a type that holds them all."""
    if len(chunks) < 2:
        return pa.chunked_array(chunks or [pa.nulls(0)])
    with suppress(*UNCONVERTIBLE):
        parts = [pa.table([chunk], names=["value"]) for chunk in chunks]
        return pa.concat_tables(parts, promote_options="permissive").column(0)
    return pa.chunked_array([text_array(chunk.to_pylist()) for chunk in chunks])


def on_one_scale(values: Any) -> Any:
    """Zoned times as their own clock shows them, and durations as seconds."""
    kind = values.type
    if types.is_timestamp(kind) and kind.tz:
        return pc.local_timestamp(values)
    if types.is_duration(kind):
        ticks = values.cast(pa.int64()).cast(pa.float64(), safe=False)
        return pc.divide(ticks, UNITS_A_SECOND[kind.unit])
    if types.is_interval(kind):
        seconds = [
            span and (span.months * 30 + span.days) * _SECONDS_A_DAY + span.nanoseconds / 1e9
            for span in values.to_pylist()
        ]
        return pa.array(seconds, pa.float64())
    return values


def _decoded(values: Any) -> Any:
    kind = values.type
    if types.is_string_view(kind.value_type):
        values = values.cast(pa.dictionary(kind.index_type, pa.string()))
    return values.cast(values.type.value_type)


def plain(values: Any) -> Any:
    """The few types that callers handle: no dictionaries, decimals, zones or durations."""
    if types.is_dictionary(values.type):
        values = _decoded(values)
    if types.is_decimal(values.type):
        if values.type.scale == 0:
            with suppress(pa.ArrowInvalid):
                return values.cast(pa.int64())
        # The direct cast is not correctly rounded.
        return values.cast(pa.string()).cast(pa.float64())
    if types.is_string_view(values.type) or types.is_null(values.type):
        return values.cast(pa.string())
    if isinstance(values.type, pa.BaseExtensionType):
        return text_array(values.to_pylist())
    return on_one_scale(values)


def plain_table(table: pa.Table) -> pa.Table:
    return pa.table([plain(v) for v in table.columns], names=distinct_names(table.column_names))


def counts_of(values: Any) -> dict[Any, int]:
    """How often each value occurs, apart from nulls."""
    counted = pc.value_counts(values.drop_null())
    return dict(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True))
