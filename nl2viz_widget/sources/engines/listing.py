"""A server's catalog, from the rows of two queries: one for columns and one for keys."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from nl2viz_widget.sources.catalog import Column, ForeignKey, Kind, Table
from nl2viz_widget.sources.engines.engine import Schema

_KINDS: dict[str, Kind] = {
    r".*\]$|(array|struct|map|union|list)\b": "other",
    r"bool|tinyint\(1\)": "boolean",
    "interval": "duration",
    r"u?(tiny|small|medium|big|huge)?int(eger|\d+)?\b|(big|small)?serial|year": "integer",
    "double|float|real|dec|numeric|number": "float",
    "timestamp|datetime": "datetime",
    "date$": "date",
    "time": "time",
    r"n?(var)?char|(tiny|medium|long|ci|n)?text|string|enum|uuid|name$|clob": "text",
}
_ZONED_TYPES = ("with time zone", "tz", "tz_ns")


@lru_cache(maxsize=1024)
def kind_of_type(sql_type: str) -> Kind:
    return next(
        (k for pattern, k in _KINDS.items() if re.match(pattern, sql_type.lower())), "other"
    )


def schema_of(
    columns: Iterable[Sequence[Any]], keys: Iterable[Sequence[Any]], zone: str | None
) -> Schema:
    """A schema is `None` in these rows where the table's name alone finds it.

    `columns`: schema, table, is it a view, its comment, column, type, comment.
    `keys`: schema, table, key, column, then a foreign key's target: schema, table, column.
    """
    parts = defaultdict(list)
    for schema, table, key, column, target_schema, target, end in keys:
        parts[_name(schema, table), key, target and _name(target_schema, target)].append(
            (column, end)
        )
    primary, foreign = {}, []
    for (table, _, target), pairs in parts.items():
        starts, ends = zip(*pairs, strict=True)
        if target:
            foreign.append(ForeignKey(table, starts, target, ends))
        else:
            primary[table] = starts
    listed = defaultdict(list)
    for *table, column, sql_type, comment in columns:
        listed[tuple(table)].append(_column(column, sql_type, comment or "", zone))
    tables = {}
    for (schema, table, is_view, comment), its in listed.items():
        name = _name(schema, table)
        tables[name] = Table(
            name, tuple(its), primary.get(name, ()), schema, comment or "", bool(is_view)
        )
    return Schema(tables, foreign)


def _name(schema: str | None, table: str) -> str:
    return f"{schema}.{table}" if schema else table


@lru_cache(maxsize=4096)
def _column(name: str, sql_type: str, comment: str, zone: str | None) -> Column:
    kind, lowered = kind_of_type(sql_type), sql_type.lower()
    labels = re.findall("'((?:[^']|'')*)'", sql_type) if lowered.startswith("enum") else []
    order = tuple(label.replace("''", "'") for label in labels)
    zoned = kind == "datetime" and lowered.endswith(_ZONED_TYPES) and "ntz" not in lowered
    # A list of labels is data, and a type's name may be shown to a model.
    shown = "ENUM" if labels else "DOUBLE" if kind == "duration" else sql_type
    return Column(name, kind, shown, comment, order, zone if zoned else None)
