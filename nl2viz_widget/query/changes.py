"""What differs between two queries, in words: the reply to a turn that changed the data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.normalize import normalize
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import Condition, Nested, OneOf, Reading
from nl2viz_widget.query.walk import is_aggregated
from nl2viz_widget.sources.source import Source


@dataclass(frozen=True)
class Outline:
    """The parts of a query, each in words."""

    shown: list[str]
    groups: list[str]
    filters: list[str]
    # Such as "top 3".
    limits: list[str]
    order: list[str]


def outline_of_reading(reading: Reading, source: Source) -> Outline:
    reading = normalize(reading, source)
    words = Wording(reading, source)
    dimensions = [words.term(term) for term in reading.dimensions]
    measures = [words.term(term) for term in reading.measures]
    groups = dimensions if is_aggregated(*reading.measures) else []
    rankings = [test for test in reading.conditions if _is_ranking(test)]
    limits, order = [words.brief(test) for test in rankings], reading.order
    if reading.limit is not None:
        limits.append(words.cut(order[0]) if order else tr("first {count}", count=reading.limit))
        order = tuple(each for each in order if each.by not in reading.measures[:1])
    return Outline(
        shown=measures if groups else dimensions + measures,
        groups=groups,
        filters=[words.condition(test) for test in reading.conditions if test not in rankings],
        limits=limits,
        order=[_order(words.term(each.by), each.descending) for each in order],
    )


def _is_ranking(test: Condition) -> bool:
    """A filter that keeps the top few of a series."""
    match test:
        case OneOf(options=Nested(reading=Reading(limit=int(), order=(_, *_)))):
            return True
    return False


def outline_of_sql(query: Query, dialect: str) -> Outline:
    """For SQL that comes with no reading. Filters count at any depth."""
    tree = sqlglot.parse_one(query.sql, read=dialect)
    selects = tree.selects if isinstance(tree, exp.Query) else []
    by_reference = {str(place): each for place, each in enumerate(selects, start=1)}
    by_reference |= {each.alias: each for each in selects if each.alias}

    def plain(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Placeholder) and node.name in query.params:
            return exp.convert(query.params[node.name])
        return exp.column(exp.var(node.name)) if isinstance(node, exp.Column) else node

    def words(node: exp.Expr) -> str:
        return node.unalias().transform(plain).sql(dialect, comments=False)

    def selected(node: exp.Expr) -> str:
        return words(by_reference.get(words(node), node))

    group, order, limit = (tree.args.get(name) for name in ("group", "order", "limit"))
    groups = [selected(key) for key in group.expressions] if group else []
    if group and group.args.get("all"):
        groups = [words(each) for each in selects if not each.find(exp.AggFunc)]
    keys = order.expressions if order else []
    count = limit and (limit.expression or limit.args.get("count"))
    return Outline(
        shown=[text for text in map(words, selects) if text not in groups],
        groups=groups,
        filters=[words(test) for test in filters_of(tree)],
        limits=[tr("first {count}", count=words(count))] if count else [],
        order=[
            _order(selected(key.this), bool(key.args.get("desc")))
            for key in keys
            if key.args.get("desc") or selected(key.this) not in groups
        ],
    )


def filters_of(tree: exp.Expr) -> Iterator[exp.Expr]:
    for clause in tree.find_all(exp.Where, exp.Having, exp.Qualify):
        if not clause.find_ancestor(exp.Where, exp.Having, exp.Filter):
            yield from clause.this.flatten() if isinstance(clause.this, exp.And) else [clause.this]


def differences(old: Outline, new: Outline) -> Iterator[str]:
    """A sentence for each part that differs. Whatever is dropped is named."""
    match _added_and_dropped(old.shown, new.shown):
        case "", "":
            pass
        case added, "":
            yield tr("Added {terms}.", terms=added)
        case "", dropped:
            yield tr("Removed {terms}.", terms=dropped)
        case added, dropped:
            yield tr("Showing {new} instead of {old}.", new=added, old=dropped)
    match _added_and_dropped(old.groups, new.groups):
        case "", "":
            pass
        case added, "":
            yield tr("Split by {terms}.", terms=added)
        case "", dropped:
            yield tr("Removed the split by {terms}.", terms=dropped)
        case added, dropped:
            yield tr("Grouped by {new} instead of {old}.", new=added, old=dropped)
    added, dropped = _added_and_dropped(old.filters, new.filters)
    if dropped:
        yield tr("Removed the filter {filters}.", filters=dropped)
    if added:
        yield tr("Added the filter {filters}.", filters=added)
    added, dropped = _added_and_dropped(old.limits, new.limits)
    if dropped:
        yield tr("Dropped “{limit}”.", limit=dropped)
    if added:
        yield tr("Kept the {limit}.", limit=added)
    if new.order and new.order != old.order:
        yield tr("Ordered by {terms}.", terms=listing(new.order))
    elif old.order and not new.order and not new.limits:
        yield tr("No longer ordered by {terms}.", terms=listing(old.order))


def _added_and_dropped(old: list[str], new: list[str]) -> tuple[str, str]:
    return _all(p for p in new if p not in old), _all(p for p in old if p not in new)


def _all(parts: Iterable[str]) -> str:
    return listing(dict.fromkeys(parts), most=20)


def _order(term: str, descending: bool) -> str:
    return tr("{term}, descending", term=term) if descending else term
