"""Put a reading's rows in order, and keep the top few."""

from collections.abc import Sequence

from nl2viz_widget.language.grammar.comparisons import compare
from nl2viz_widget.language.grammar.measures import summarised
from nl2viz_widget.language.read.draft import Ranking
from nl2viz_widget.language.read.terms import require
from nl2viz_widget.query.reading import (
    Aggregate,
    ColumnRef,
    FullName,
    Nested,
    OneOf,
    Order,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.implied import full_name

# "Which is highest?" shows all the groups if they are this few, and otherwise the leaders.
MOST_RANKED = 25
LEADERS = 10


def ranked(reading: Reading, rankings: Sequence[Ranking], schema: Columns) -> Reading:
    tops = [ranking for ranking in rankings if not ranking.is_sort]
    sorts = [ranking for ranking in rankings if ranking.is_sort]
    for top in tops[-1:]:
        reading = _top(_labelled(reading, schema), top, schema)
    for sort in sorts[-1:]:
        order = _order(reading, sort, schema)
        if reading.limit and reading.order != (order,) and is_aggregated(reading):
            reading = _among_leaders(reading, reading.dimensions[0])
        if not reading.limit:
            reading = reading.but(order=(order,))
    return reading


def _labelled(reading: Reading, schema: Columns) -> Reading:
    """Ranked rows are shown by their names."""
    if reading.dimensions or is_aggregated(reading):
        return reading
    label = full_name(schema, reading.table) or schema.label(reading.table)
    return reading.but(dimensions=(label,))


def _top(reading: Reading, top: Ranking, schema: Columns) -> Reading:
    if not reading.dimensions:
        require(reading.by_kind)
        return reading.but(order=(Order(by=reading.measures[0], descending=top.descending),))
    order = _order(reading, top, schema)
    reading = reading.but(order=(order,))
    if top.share:
        return _top_share(reading, order, top.share)
    if top.within:
        rest = [term for term in reading.dimensions if term != top.within]
        require(rest or not is_aggregated(reading))
        dimensions = (top.within, *rest)
        return reading.but(dimensions=dimensions, limit=top.count or 1, limit_within=top.within)
    categories = [term for term in reading.dimensions if not schema.is_time(term)]
    leading = (categories or reading.dimensions)[0]
    is_few = is_aggregated(reading) and _is_few(leading, schema)
    reading = reading.but(limit=top.count or (None if is_few else LEADERS))
    if leading != reading.dimensions[0] and is_aggregated(reading):
        return _among_leaders(reading, leading)
    return reading


def _is_few(term: Term, schema: Columns) -> bool:
    if isinstance(term, ColumnRef):
        return schema.distinct(term) <= MOST_RANKED
    return not schema.is_temporal(term) and not isinstance(term, FullName)


def _order(reading: Reading, ranking: Ranking, schema: Columns) -> Order:
    shown = (*reading.measures, *reading.dimensions)
    require(shown)
    key = ranking.key or shown[0]
    if key not in shown and is_per_row(key):
        alike = [term for term in shown if find(ColumnRef, term) == find(ColumnRef, key)]
        is_total = is_aggregated(reading) and schema.is_quantity(key)
        key = alike[0] if alike else summarised(schema, key) if is_total else key
    require(is_per_row(key) or is_aggregated(*reading.measures) or not reading.measures)
    return Order(by=key, descending=ranking.descending)


def _among_leaders(reading: Reading, term: Term) -> Reading:
    """Rank one grouping alone, and keep all the rows of its leaders."""
    if not reading.limit or reading.limit_within:
        return reading if reading.limit else reading.but(order=())
    (order,) = reading.order
    while isinstance(order.by, Window):
        order = order.but(by=order.by.of)
    best = reading.but(dimensions=(term,), measures=(), order=(order,))
    among = OneOf(term=term, options=Nested(reading=best))
    return reading.but(conditions=(*reading.conditions, among), limit=None, order=())


def _top_share(reading: Reading, order: Order, share: float) -> Reading:
    """The rows or groups at or beyond a percentile."""
    require(not find(Window, order))
    fraction = round(1 - share, 9) if order.descending else share
    groups = (*reading.dimensions, *reading.hidden_dimensions) if is_aggregated(order) else ()
    edge = Reading(
        table=reading.table,
        measures=(Aggregate(function="percentile", of=order.by, fraction=fraction),),
        conditions=reading.conditions,
        hidden_dimensions=groups,
    )
    test = compare(order.by, ">=" if order.descending else "<=", Nested(reading=edge))
    return reading.but(conditions=(*reading.conditions, test))
