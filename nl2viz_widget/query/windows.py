"""Measures seen against other rows: shares, running totals, moving averages and growth."""

import math
from collections.abc import Sequence

from sqlglot import exp

from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import tr
from nl2viz_widget.query import dates
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.overlap import share_within
from nl2viz_widget.query.reading import Bucket, ColumnRef, Order, Reading, Term, Window
from nl2viz_widget.query.scope import Scope, ratio
from nl2viz_widget.query.walk import is_aggregated
from nl2viz_widget.sources.source import Source

YEARS = range(1000, 3000)


def window_sql(
    term: Window, reading: Reading, scope: Scope, whole: exp.Expr | None = None
) -> exp.Expr:
    """A share is of `whole`, or else of the sum of its groups."""
    value, dimensions = scope.number(term.of), reading.dimensions
    if term.window == "share":
        return ratio(value, whole or over(exp.Sum(this=value.copy()), scope, share_within(reading)))

    if not dimensions and is_aggregated(term):
        raise NeedsClarification(tr("Over which periods? Add one, such as “by month”."))
    series = (*dimensions[1:], *(reading.hidden_dimensions if dimensions[1:] else ()))
    along = [Order(by=first) for first in dimensions[:1]] or [
        k for k in reading.order if k.by != term
    ]
    if term.window == "running_total":
        frame = _frame("ROWS", "UNBOUNDED", 0)
        return over(exp.Sum(this=value), scope, series, sort_keys(along, scope), frame)

    # Periods are counted on the calendar where there is one, as some may have no row.
    calendar = _calendar(dimensions[0], scope) if is_aggregated(term) else None
    kind, step = ("RANGE", calendar[1]) if calendar else ("ROWS", 1)
    order = (
        [exp.Ordered(this=calendar[0], nulls_first=True)] if calendar else sort_keys(along, scope)
    )
    if term.window == "moving_average":
        note = tr("The first points of the moving average cover fewer periods than the rest.")
        scope.context.notes.append(note)
        frame = _frame(kind, (term.periods - 1) * step, 0)
        return over(exp.Avg(this=value), scope, series, order, frame)

    back = term.periods * step
    before = over(exp.Max(this=value.copy()), scope, series, order, _frame(kind, back, back))
    change = value - before
    # Against the size of the earlier value, so that a loss that shrinks is growth.
    result = change if term.window == "change" else ratio(change, exp.Abs(this=before))
    if not dimensions:
        return result
    return exp.case().when(exp.not_(scope.sql(dimensions[0]).is_(exp.null())), result)


def over(
    function: exp.Expr,
    scope: Scope,
    within: Sequence[Term],
    order: Sequence[exp.Expr] = (),
    frame: exp.WindowSpec | None = None,
) -> exp.Expr:
    return exp.Window(
        this=function,
        partition_by=[scope.sql(term) for term in within],
        order=exp.Order(expressions=list(order)) if order else None,
        spec=frame,
    )


def sort_keys(order: Sequence[Order], scope: Scope) -> list[exp.Ordered]:
    """Missing values come last, whichever the direction."""
    return [
        exp.Ordered(this=scope.sql(key.by), desc=key.descending or None, nulls_first=False)
        for key in order
    ]


def years_apart(term: Term, source: Source) -> int | None:
    """How far apart neighbours are, in a column of numbers that may be years."""
    if not isinstance(term, ColumnRef) or kind_of(term, source) != "integer":
        return None
    profile = source.profile(term.table, term.column)
    if profile.low not in YEARS or profile.high not in YEARS:
        return None
    # A census may come every fifth year.
    gaps = [year - profile.low for year in profile.values if year is not None]
    return (math.gcd(*gaps) or 1) if len(gaps) > 2 else 1


def _calendar(dimension: Term, scope: Scope) -> tuple[exp.Expr, int] | None:
    if isinstance(dimension, Bucket):
        return dates.period_number(scope.sql(dimension), dimension.grain)
    apart = years_apart(dimension, scope.context.source)
    return (scope.sql(dimension), apart) if apart else None


def _frame(kind: str, start: int | str, end: int) -> exp.WindowSpec:
    """From `start` to `end` places before this row."""
    return exp.WindowSpec(
        kind=kind,
        start=start if isinstance(start, str) else exp.Literal.number(start),
        start_side="PRECEDING",
        end=exp.Literal.number(end) if end else "CURRENT ROW",
        end_side="PRECEDING" if end else None,
    )
