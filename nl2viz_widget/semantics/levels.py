"""A level, such as a population or a stock, adds up across things but not across time."""

from collections.abc import Sequence

from nl2viz_widget.core.text import tr
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Compare,
    Nested,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.implied import date_of_parts, spelled_time
from nl2viz_widget.text.spelling import traits


def query_for(reading: Reading, columns: Columns) -> Query:
    """The query keeps the reading as it was asked, so that a follow-up holds its levels anew."""
    held, notes = _with_levels_held(reading, columns)
    query = build_query(held, columns.source)
    return query.but(reading=reading, notes=(*notes, *query.notes))


def _with_levels_held(reading: Reading, columns: Columns) -> tuple[Reading, Sequence[str]]:
    """The reading with no level summed across time, and a note if that changed it."""
    sums = [
        total
        for total in find(Aggregate, *reading.measures, *reading.order)
        if total.function == "sum" and not total.only and is_level(total.of)
    ]
    level = sums[0].of if sums else None
    time = _snapshots(level, columns) if isinstance(level, ColumnRef) else None
    if not isinstance(level, ColumnRef) or time is None or _is_one_moment(reading, time, columns):
        return reading, ()
    if find(Bucket, *reading.dimensions) or any(map(columns.is_time, reading.dimensions)):
        return _averaged(reading, level, time)
    kept = tuple(test for test in reading.conditions if is_per_row(test) and not find(Nested, test))
    last = Reading(
        table=level.table, measures=(Aggregate(function="max", of=time),), conditions=kept
    )
    latest = Compare(left=time, operator="=", right=Nested(reading=last))
    note = tr("{column} is a level, so only its latest period is counted.", column=level.column)
    return reading.but(conditions=(*reading.conditions, latest)), (note,)


def is_level(term: Term | None) -> bool:
    its = traits(term.column) if isinstance(term, ColumnRef) else frozenset()
    return "level" in its and "flow" not in its


def _snapshots(level: ColumnRef, columns: Columns) -> Term | None:
    """The time at which the table takes stock: one that every thing has many rows of."""
    own = columns.columns(level.table)
    times: list[Term | None] = [date_of_parts(columns, level.table)]
    times += [ref for ref in columns.times([level.table]) if ref.table == level.table]
    times += [spelled_time(columns, ref) for ref in own if "moment" in traits(ref.column)]
    # Where each row is another thing, its date only says when that thing began.
    is_register = any(
        not columns.is_time(ref) and columns.is_text(ref) and columns.uniqueness(ref) > 0.9
        for ref in own
    ) or any(
        columns.uniqueness(key) == 1 and not columns.is_time(key)
        for key in columns.key(level.table)
    )
    time = next(filter(None, times), None)
    is_side = any(
        "side_time" in traits(ref.column) for ref in find(ColumnRef, *filter(None, [time]))
    )
    return None if is_register or is_side or (time and columns.distinct(time) < 2) else time


def _is_one_moment(reading: Reading, time: Term, columns: Columns) -> bool:
    """Each group holds one time, by its grouping or by a condition."""
    fixed = [
        test.left
        for test in reading.conditions
        if isinstance(test, Compare) and test.operator == "="
    ]
    fixed += [*reading.dimensions, *reading.hidden_dimensions]
    needed = set(find(ColumnRef, time))
    return time in fixed or needed <= set(fixed)


def _averaged(reading: Reading, level: ColumnRef, time: Term) -> tuple[Reading, Sequence[str]]:
    """For a period that holds several times, the mean of their totals."""

    def mean(term: Term) -> Term:
        if isinstance(term, Window):
            return term.but(of=mean(term.of))
        is_held = isinstance(term, Aggregate) and term.function == "sum" and is_level(term.of)
        return Aggregate(function="mean", of=term) if is_held else term

    measures = tuple(map(mean, reading.measures))
    if measures == reading.measures or any(map(is_aggregated, reading.conditions)):
        return reading, ()
    held = reading.but(
        measures=measures,
        order=tuple(order.but(by=mean(order.by)) for order in reading.order),
        hidden_dimensions=(*reading.hidden_dimensions, time),
    )
    note = tr(
        "{column} is a level, so its totals are averaged over each period.", column=level.column
    )
    return held, (note,)
