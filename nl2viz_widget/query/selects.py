"""The SELECT for a reading, step by step: rows, groups, windows, the top few, and the order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from sqlglot import exp

from nl2viz_widget.query.calendar import holds_years, period_of, with_empty_periods
from nl2viz_widget.query.classes import class_names
from nl2viz_widget.query.conditions import ORDERINGS, all_hold
from nl2viz_widget.query.grouping import group, home_of, regroup
from nl2viz_widget.query.joins import Paths
from nl2viz_widget.query.names import Names
from nl2viz_widget.query.normalize import normalize
from nl2viz_widget.query.overlap import with_whole
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    Order,
    Quantiles,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.rows import rows_of
from nl2viz_widget.query.scope import Context, Scope, column, named
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, tables_of
from nl2viz_widget.query.windows import over, sort_keys, window_sql
from nl2viz_widget.sources.source import Source

# How an aggregate of small groups becomes that of the larger group, where it can.
_FOLDS: dict[str, Literal["sum", "min", "max"]] = {
    "count": "sum",
    "sum": "sum",
    "min": "min",
    "max": "max",
}


def select_for(reading: Reading, context: Context, for_display: bool = True) -> exp.Select:
    """For display, weekdays and months get their names, and groups a settled order."""
    shown = (*reading.dimensions, *reading.measures)
    grouped = is_aggregated(reading)
    within = (reading.limit_within,) if reading.limit_within else ()
    keys = [
        t for t in dict.fromkeys((*shown, *reading.hidden_dimensions, *within)) if is_per_row(t)
    ]
    order = [_sortable(key, keys, reading, context) if grouped else key for key in reading.order]
    filters = [test for test in reading.conditions if is_per_row(test)]
    later = [test for test in reading.conditions if test not in filters]
    kept = [*shown, *keys, *(key.by for key in order)]
    reading = reading.but(order=tuple(order))

    if grouped:
        scope = _groups(reading, context, keys, filters)
    else:
        read: list[Term] = [*find(ColumnRef, *kept, *later), *find(Quantiles, *kept)]
        table = context.paths.finest(tables_of(*kept) or [reading.table])
        scope = rows_of(context, table, read, filters)[0]
    if windows := find(Window, reading):
        scope = _with_windows(scope, windows, reading, keys)
    if later and (windows or not keys):
        scope = scope.then("measured", scope.known)
        scope = replace(scope, select=scope.select.where(all_hold(later, scope)))
    elif later:
        scope = replace(scope, select=scope.select.having(all_hold(later, scope)))

    limit = reading.limit
    ties = [Order(by=key) for key in keys] if grouped or windows or reading.distinct else []
    leaders: list[exp.Ordered] = []
    if limit is not None and within:
        scope = _top_within(scope.then("candidates", kept), within, [*order, *ties], limit)
        order, limit = [*(Order(by=term) for term in within), *order], None
    elif _limits_first_dimension(reading):
        scope, leaders = _top_of_first(scope.then("candidates", kept), reading, filters)
        order, limit = [], None
    if for_display or limit is not None:
        timeline = [Order(by=term) for term in shown[:1] if isinstance(term, Bucket)]
        order += ties or timeline
    return _finish(scope, reading, leaders, order, limit, for_display)


def nested_select(reading: Reading, outer: Context) -> exp.Select:
    """The one column of a nested reading: its first."""
    select = whole_select(reading, outer)
    if len(select.selects) == 1:
        return select
    return exp.select(column(select.named_selects[0])).from_(outer.step("nested", select))


def whole_select(reading: Reading, outer: Context) -> exp.Select:
    reading = normalize(reading, outer.source)
    return select_for(reading, context_within(reading, outer), for_display=False)


def context_within(reading: Reading, outer: Context) -> Context:
    return replace(outer, paths=Paths(outer.source, reading.via), names=Names(reading))


def _sortable(key: Order, keys: Sequence[Term], reading: Reading, context: Context) -> Order:
    """Groups that are sorted by a column outside them go by its first value in that order."""
    if key.by in keys or not is_per_row(key.by):
        return key
    home = home_of(_innermost(reading)[0], reading.table, context.paths)
    extreme = Aggregate(function="max" if key.descending else "min", of=key.by, rows_of=home)
    return key.but(by=extreme)


def _innermost(reading: Reading) -> list[Aggregate]:
    aggregates = find(Aggregate, reading)
    inner = (find(Aggregate, a.of) if a.of else [] for a in aggregates)
    return list(
        dict.fromkeys(x for a, its in zip(aggregates, inner, strict=True) for x in its or [a])
    )


def _groups(
    reading: Reading, context: Context, keys: list[Term], filters: Sequence[Condition]
) -> Scope:
    aggregates, inner = find(Aggregate, reading), _innermost(reading)
    described = tables_of(*keys)
    everyone = context.paths.finest(described) if described and _admits_zero(reading) else None
    period = _counted_period(reading, keys, context.source, folded=inner != aggregates)
    scope = group(context, reading.table, keys, inner, filters, everyone)
    if period:
        scope = with_empty_periods(scope, period, keys, inner, filters)
    if inner == aggregates:
        return scope
    # "The average number of orders per customer": the hidden dimensions are folded away.
    scope = scope.then("per_group", scope.known)
    keys[:] = reading.dimensions
    single = [a for a in aggregates if a in inner and a.function in _FOLDS and a not in keys]
    plain = {a: Aggregate(function=_FOLDS[a.function], of=a) for a in single}
    scope = regroup(scope, keys, [*plain.values(), *(a for a in aggregates if a not in inner)])
    return replace(scope, known={**scope.known, **{a: scope.known[b] for a, b in plain.items()}})


def _counted_period(
    reading: Reading, keys: list[Term], source: Source, *, folded: bool
) -> Bucket | ColumnRef | None:
    """The key whose empty periods count: those averaged over, or those that a window looks back on.

    A column of days that is averaged over is replaced among the keys by its periods.
    """
    if folded:
        for at, key in enumerate(keys):
            if key not in reading.dimensions and (period := period_of(key, source)):
                keys[at] = period
                return period
        return None
    first = reading.dimensions[:1]
    along = [*find(Bucket, *first), *(term for term in first if holds_years(term, source))]
    looks_back = any(
        window.window in ("moving_average", "growth", "change") for window in find(Window, reading)
    )
    return period_of(along[0], source) if looks_back and along and along[0] in keys else None


def _admits_zero(reading: Reading) -> bool:
    """Whether a group with no rows at all would pass: "customers with fewer than 2 orders"."""
    for test in reading.conditions:
        match test:
            case Compare(
                left=Aggregate(function="count" | "count_distinct"),
                right=Constant(value=int() | float() as bound),
                operator="<" | "<=" | "=" as sign,
            ) if ORDERINGS[sign](0, bound) if sign in ORDERINGS else bound == 0:
                return True
    return False


def _with_windows(
    scope: Scope, windows: Sequence[Window], reading: Reading, keys: Sequence[Term]
) -> Scope:
    if inner := find(Window, *(window.of for window in windows)):
        scope = _with_windows(scope, inner, reading, keys)
    if scope.tables and not scope.known:
        read = find(ColumnRef, *reading.dimensions, *reading.measures, *reading.order, *windows)
        tested = find(ColumnRef, *(test for test in reading.conditions if not is_per_row(test)))
        scope = replace(scope, known={t: scope.sql(t) for t in (*keys, *read, *tested)})
    else:
        scope = scope.then("totals", scope.known)
    computed: dict[Term, exp.Expr] = {}
    for window in windows:
        whole = None
        if window.window == "share":
            scope, whole = with_whole(scope, window, reading)
        computed[window] = window_sql(window, reading, scope, whole)
    return replace(scope, known={**scope.known, **computed})


def _top_within(scope: Scope, within: Sequence[Term], order: Sequence[Order], limit: int) -> Scope:
    name = scope.context.names.fresh("place")
    order = [key for key in order if key.by not in within]
    place = named(over(exp.RowNumber(), scope, within, sort_keys(order, scope)), name)
    scope = replace(scope, select=scope.select.select(place)).then("ranked", scope.known)
    return replace(scope, select=scope.select.where(column(name) <= limit))


def _limits_first_dimension(reading: Reading) -> bool:
    """ "The top 5 cities, split by year" keeps five cities, and not five of the pieces."""
    by_first = all(
        key.by == reading.dimensions[0] or not is_per_row(key.by)
        for key in reading.order
        if reading.dimensions
    )
    return (
        reading.limit is not None
        and len(reading.dimensions) > 1
        and is_aggregated(*reading.measures)
        and by_first
        and all(window.window == "share" for window in find(Window, *reading.order))
    )


def _top_of_first(
    scope: Scope, reading: Reading, filters: Sequence[Condition]
) -> tuple[Scope, list[exp.Ordered]]:
    context, first = scope.context, reading.dimensions[0]
    same_table = (t for t in reading.hidden_dimensions if tables_of(t) == tables_of(first))
    keys = (first, *same_table)
    order = [key.but(by=key.by.of) if isinstance(key.by, Window) else key for key in reading.order]
    measures = [key.by for key in order if key.by != first] or find(Aggregate, *reading.measures)[
        :1
    ]
    overall = Reading(
        table=reading.table,
        dimensions=keys[:1],
        measures=(*measures, *keys[1:]),
        conditions=tuple(filters),
        order=tuple(order),
        limit=reading.limit,
    )
    top = context.step("leaders", select_for(overall, context, for_display=False))
    same = (
        exp.NullSafeEQ(this=scope.sql(key), expression=column(context.names[key], top.name))
        for key in keys
    )
    theirs = {term: column(context.names[term], top.name) for term in (*keys, *measures)}
    ranking = sort_keys(
        [k for k in order if k.by != first or k.descending], replace(scope, known=theirs)
    )
    return replace(scope, select=scope.select.join(top, on=exp.and_(*same))), ranking


def _finish(
    scope: Scope,
    reading: Reading,
    leaders: Sequence[exp.Ordered],
    order: Sequence[Order],
    limit: int | None,
    for_display: bool,
) -> exp.Select:
    shown, names = (*reading.dimensions, *reading.measures), scope.context.names
    first = {key.by: key for key in reversed(order)}
    order = [key for key in dict.fromkeys(order) if first[key.by] == key]
    if reading.distinct:
        order = [key for key in order if key.by in shown or key in reading.order]
        hidden = [key for key in order if key.by not in shown]
        if hidden or any(isinstance(term, Bucket) for term in shown):
            # SELECT DISTINCT cannot be sorted by what it does not show.
            extremes = {
                k: Aggregate(function="max" if k.descending else "min", of=k.by) for k in hidden
            }
            scope = scope.then("listed", (*shown, *(key.by for key in hidden)))
            scope = regroup(scope, shown, list(extremes.values()))
            order = [key.but(by=extremes.get(key, key.by)) for key in order]
        else:
            scope = replace(scope, select=scope.select.distinct())

    labels = {term: label for term in shown if for_display and (label := _label(term, scope))}
    values = {term: named(labels.get(term) or scope.sql(term), names[term]) for term in shown}
    select = scope.select.select(*values.values())
    outputs = {t: column(names[t]) for t in shown if values[t].alias and t not in labels}
    if keys := [*leaders, *sort_keys(order, replace(scope, known={**scope.known, **outputs}))]:
        select = select.order_by(*keys)
    return select if limit is None else select.limit(limit)


def _label(term: Term, scope: Scope) -> exp.Expr | None:
    context = scope.context
    if not (names := class_names(term, context.source)):
        return None
    is_private = any(constant.private for constant in find(Constant, term))
    case = exp.case(scope.sql(term))
    for number, name in enumerate(names, 1):
        case = case.when(exp.convert(number), context.constant(name, is_private))
    return case
