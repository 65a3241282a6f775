"""The change in a measure between the first and the last of some periods."""

from collections.abc import Sequence
from typing import Any

from nl2viz_widget.language.grammar.comparisons import compare
from nl2viz_widget.language.read.draft import Measure
from nl2viz_widget.language.read.terms import require
from nl2viz_widget.query.reading import (
    Aggregate,
    AllOf,
    AnyOf,
    Arithmetic,
    Bucket,
    ColumnRef,
    Condition,
    Nested,
    OneOf,
    Reading,
    SpelledTime,
    Term,
)
from nl2viz_widget.query.walk import find, is_per_row, tables_of
from nl2viz_widget.semantics.columns import Columns

# Dates that span more than this are compared by year, and others by month.
DAYS_FOR_YEARS = 700


def term_of(measure: Measure, conditions: Sequence[Condition], schema: Columns) -> Term:
    if measure.along is None:
        return measure.term
    first, last = (_at(measure.term, end) for end in _ends(measure.along, conditions, schema))
    change = Arithmetic(operator="-", left=last, right=first)
    return Arithmetic(operator="/", left=change, right=first) if measure.in_percent else change


def _ends(time: Term, conditions: Sequence[Condition], schema: Columns) -> Sequence[Condition]:
    """The two periods that a condition names, or else the first and the last in the rows."""
    for test in conditions:
        if set(find(ColumnRef, test)) <= set(find(ColumnRef, time)):
            if isinstance(test, AnyOf):
                return test.any_of[0], test.any_of[-1]
            if isinstance(test, OneOf) and isinstance(test.options, tuple):
                values: list[Any] = [option.value for option in test.options]
                return [compare(test.term, "=", end) for end in (min(values), max(values))]
    if isinstance(time, ColumnRef | SpelledTime) and schema.is_temporal(time):
        is_long = not isinstance(time, ColumnRef) or schema.span(time).days > DAYS_FOR_YEARS
        time = Bucket(of=time, grain="year" if is_long else "month")
    rows = Reading(table=tables_of(time)[0], conditions=tuple(filter(is_per_row, conditions)))
    ends = (Aggregate(function="min", of=time), Aggregate(function="max", of=time))
    return [compare(time, "=", Nested(reading=rows.but(measures=(end,)))) for end in ends]


def _at(term: Term, period: Condition) -> Term:
    if isinstance(term, Arithmetic):
        return term.but(left=_at(term.left, period), right=_at(term.right, period))
    if isinstance(term, Aggregate):
        require(term.of is None or is_per_row(term.of))
        return term.but(only=AllOf(all_of=(term.only, period)) if term.only else period)
    return term
