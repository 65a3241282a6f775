"""Readings that nobody means, and readings that few people do."""

import datetime as dt
from collections.abc import Iterator

from nl2viz_widget.language.link.message import Message
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Compare,
    Constant,
    Missing,
    OneOf,
    Reading,
    Term,
)
from nl2viz_widget.query.walk import find, is_aggregated, tables_of
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.text.spelling import split_name

MOST_BARS = 60


def is_impossible(reading: Reading, kind: str | None, columns: Columns) -> bool:
    """It cannot be drawn as the type that was named, or asks for the hour of whole days."""
    shown = len(reading.dimensions) + len(reading.measures)
    is_flat = kind == "heatmap" and len(reading.dimensions) == len(reading.measures) == 1
    hours = (cut.of for cut in find(Bucket, reading) if cut.grain in ("hour", "hour_of_day"))
    return (
        is_flat or (kind == "scatter" and shown == 1) or any(_is_daily(t, columns) for t in hours)
    )


def _is_daily(time: Term, columns: Columns) -> bool:
    if not isinstance(time, ColumnRef) or not columns.is_temporal(time):
        return False
    values = columns.profile(time).values
    return len(values) > 2 and all(
        isinstance(v, dt.datetime) and v.time() == dt.time() for v in values
    )


def oddities(reading: Reading, columns: Columns) -> Iterator[str]:
    aggregates = find(Aggregate, *reading.measures)
    summed = [a.of for a in aggregates if a.function == "sum" and isinstance(a.of, ColumnRef)]
    counted = [a.rows_of or reading.table for a in aggregates if a.of is None and not a.only]
    groups = reading.dimensions if aggregates else ()
    if not reading.measures:
        yield "no measure"
    if any(tables_of(term) == counted and columns.uniqueness(term) == 1 for term in groups):
        yield "counts ones"
    if any(not columns.is_additive(column) and not columns.yes(column) for column in summed):
        yield "sums what is no amount"
    if any(
        columns.is_quantity(term) and columns.distinct(term) > MOST_BARS
        for term in groups
        if isinstance(term, ColumnRef)
    ):
        yield "groups by a quantity"
    if not reading.dimensions and len(reading.measures) > 1 and is_aggregated(reading):
        yield "several bare numbers"
    if set(find(ColumnRef, *groups)) & set(find(ColumnRef, *aggregates)):
        yield "groups by its measure"
    listed = (test.term for test in reading.conditions if isinstance(test, OneOf))
    if any(
        isinstance(term, Bucket) and term.grain == "weekday" and term in groups for term in listed
    ):
        yield "groups by some weekdays"


def counts_unasked(reading: Reading, message: Message) -> bool:
    """Whether it counts rows, though the message neither asks for a count nor names the rows."""
    if not any(isinstance(term, Aggregate) and term.of is None for term in reading.measures):
        return False
    senses = [(kind, m) for its in message.senses.values() for kind, ms in its.items() for m in ms]
    is_asked = any("count" in meaning or kind == "noun" for kind, meaning in senses)
    return not is_asked and not set(split_name(reading.table)) & set(message.singulars)


def keeps_no_rows(reading: Reading, columns: Columns) -> bool:
    """Whether a column's profile shows that no row passes one of the conditions."""
    for test in reading.conditions:
        match test:
            case Missing(missing=ColumnRef() as column) if not columns.profile(column).nulls:
                return True
            case Compare(
                left=ColumnRef() as column, right=Constant(value=int() | float() as bound)
            ):
                profile = columns.profile(column)
                if columns.is_numeric(column) and profile.low is not None and profile.exact:
                    is_low, is_high = bound < profile.low, bound > profile.high
                    if {"<": is_low, ">": is_high, "=": is_low or is_high}.get(test.operator[0]):
                        return True
    return False
