"""What is meant in a series: its quantity, and a line for each thing that is named."""

from collections.abc import Sequence

from nl2viz_widget.query.kinds import is_additive
from nl2viz_widget.query.reading import Aggregate, ColumnRef, OneOf, Reading, Term, Window
from nl2viz_widget.query.walk import find
from nl2viz_widget.semantics.columns import Columns


def with_named_apart(reading: Reading, columns: Columns) -> Reading:
    """The price in Paris and Rome by month is a line for each city."""
    if len(reading.dimensions) != 1 or len(reading.measures) != 1 or reading.limit:
        return reading
    is_own = _is_series(columns.columns(reading.table), columns) if find(OneOf, reading) else False
    if not columns.is_time(reading.dimensions[0]) or (
        is_additive(reading.measures[0]) and not is_own
    ):
        return reading
    named = [
        test.term
        for test in reading.conditions
        if isinstance(test, OneOf)
        and isinstance(test.options, tuple)
        and columns.is_text(test.term)
    ]
    return reading.but(dimensions=(*reading.dimensions, *named)) if len(named) == 1 else reading


def with_value_measured(reading: Reading, columns: Columns) -> Reading:
    """In a series of one quantity, with a row for each thing and time, that quantity is meant."""
    own = columns.columns(reading.table)
    quantities = list(filter(columns.is_quantity, own))
    if len(quantities) != 1 or not _is_series(own, columns):
        return reading
    value = Aggregate(
        function="sum" if columns.is_additive(quantities[0]) else "mean", of=quantities[0]
    )

    def measured(term: Term) -> Term:
        if isinstance(term, Window):
            return term.but(of=measured(term.of))
        return value if isinstance(term, Aggregate) and not (term.of or term.only) else term

    return reading.but(
        measures=tuple(map(measured, reading.measures)),
        order=tuple(order.but(by=measured(order.by)) for order in reading.order),
    )


def _is_series(own: Sequence[ColumnRef], columns: Columns) -> bool:
    times = list(filter(columns.is_time, own))
    things = max((columns.distinct(ref) for ref in own if columns.is_text(ref)), default=1)
    if len(times) != 1:
        return False
    slots, rows = columns.distinct(times[0]) * things, columns.profile(times[0]).rows
    return slots / 2 < rows <= slots
