"""Whether a query still gives what it gave. Engines are free in the order of rows and of ties."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from nl2viz_widget.sources.arrow import UNCONVERTIBLE

_PICKING = ("first", "arg_", "any_value")


def is_random(query: exp.Query) -> bool:
    return bool(query.find(exp.Rand, exp.Randn, exp.Uuid, exp.TableSample, exp.CurrentTimestamp))


def is_among(some: pa.Table, rows: pa.Table) -> bool:
    """Whether `rows` holds each of these rows, and as often."""
    try:
        some = some.cast(rows.schema)
    except UNCONVERTIBLE:
        return False
    hashes = _hashes(pa.concat_tables([some, rows]))
    wanted, held = hashes[: len(some)], hashes[len(some) :]
    missing = wanted.value_counts().sub(held[held.isin(wanted)].value_counts(), fill_value=0)
    return not (missing > 0).any()


def is_same_reduction(query: exp.Query, before: pa.Table, now: pa.Table) -> bool:
    names = [name for name in before.column_names if _is_settled(name, query, len(before))]
    if len(before) != len(now):
        return False
    return not names or is_among(before.select(names), now.select(names))


def _hashes(rows: pa.Table) -> "pd.Series[int]":
    """Equal for equal rows of this one table."""
    hashes = pd.Series(0, range(len(rows)), "uint64")
    for values in (values for values in rows.columns if not pa.types.is_nested(values.type)):
        # The last digits of a sum depend on the order of its terms.
        rounded = values.cast(pa.float32()) if pa.types.is_floating(values.type) else values
        codes = pc.dictionary_encode(rounded.combine_chunks(), null_encoding="encode").indices
        hashes = pd.util.hash_pandas_object(hashes + codes.to_numpy().astype("uint64"), index=False)
    return hashes


def _is_settled(name: str, query: exp.Query, rows: int) -> bool:
    """Whether a column's values are the same however ties are broken."""
    limit = query.args.get("limit")
    if limit and limit.expression.name == str(rows):
        order = query.args.get("order")
        return order is not None and name in [key.this.name for key in order.expressions]
    if not any(map(_picks_a_row, query.walk())):
        return True
    keys = [key for group in query.find_all(exp.Group) for key in group.expressions]
    keys += [
        key for over in query.find_all(exp.Window) for key in over.args.get("partition_by") or ()
    ]
    values = (alias.this for alias in query.find_all(exp.Alias) if alias.alias == name)
    return name in [key.name for key in keys] or any(map(_is_of_all_rows, values))


def _picks_a_row(node: exp.Expr) -> bool:
    is_named = isinstance(node, exp.Anonymous) and node.name.lower().startswith(_PICKING)
    return is_named or isinstance(node, exp.RowNumber | exp.ArgMin | exp.ArgMax | exp.First)


def _is_of_all_rows(value: exp.Expr) -> bool:
    call = value.this if isinstance(value, exp.Window) else value
    is_plain = isinstance(call.this, exp.Column | exp.Star)
    return is_plain and isinstance(call, exp.Count | exp.Min | exp.Max)
