"""A kept change of query, made again on another query or on other data. No words are read."""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

import sqlglot
from sqlglot import exp

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.values import Frozen
from nl2viz_widget.language import refine
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.changes import filters_of
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import Aggregate, ColumnRef, Not, Reading
from nl2viz_widget.query.walk import find, replaced
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.levels import query_for
from nl2viz_widget.sources.source import Source

N = TypeVar("N")


def rebased(before: Query | None, after: Query, now: Query | None, source: Source) -> Query:
    """What `now` becomes under the change that led from `before` to `after`."""
    if after.reading is None:
        return after
    if before and before.reading and now and now.reading and not after.base:
        was, name = before.reading.table, now.reading.table
        if was not in source.tables:  # a frame's table has its variable's name
            before, after = _renamed(before, was, name), _renamed(after, was, name)
    assert after.reading
    table = table_of(after, source)
    reading, old, current = after.reading, *(_reading(q, after, table) for q in (before, now))
    if old and current and old != current:
        reading = _merged(old, reading, current)
    check_columns(reading, table)
    query = query_for(reading, Columns(table))
    own_notes = [note for note in after.notes if not before or note not in before.notes]
    query = query.but(notes=tuple(dict.fromkeys([*own_notes, *query.notes])))
    return refine.on_top_of(after.base, query, table) if after.base else query


def table_of(query: Query, source: Source) -> Source:
    """The source that the query's reading is of."""
    return refine.as_table(query.base, source) if query.base else source


def check_columns(reading: Reading, source: Source) -> None:
    if reading.table not in source.tables:
        raise QueryError(tr("The data has no table {name}.", name=reading.table))
    for ref in _columns(reading):
        if ref.table not in source.tables or ref.column not in source.tables[ref.table].column:
            raise QueryError(tr("The data has no column {name}.", name=ref.column))


def check_filters(before: Query, after: Query, now: Query, dialect: str) -> None:
    """SQL cannot be merged, so it must neither bring back a filter that is gone, nor drop one."""
    old, new, current = (_filtered_values(query, dialect) for query in (before, after, now))
    if (old - current) & new or current - old - new:
        raise QueryError(tr("The model wrote it for a chart with other filters."))


def _filtered_values(query: Query, dialect: str) -> set[str]:
    tests = filters_of(sqlglot.parse_one(query.sql, read=dialect))
    nodes = (node for test in tests for node in test.find_all(exp.Literal, exp.Placeholder))
    return {str(query.params.get(node.name, node.name)) for node in nodes}


def _reading(query: Query | None, like: Query, table: Source) -> Reading | None:
    """The query as a reading of the same table as `like`, if it is one."""
    if query and query == like.base:
        return refine.whole(Schema(table))
    if query and query.reading and like.reading and query.base == like.base:
        return query.reading if query.reading.table == like.reading.table else None
    return None


def _merged(before: Reading, after: Reading, now: Reading) -> Reading:
    """Field by field: what the turn left alone stays as it is now."""
    # "Top 3" ranks by the measure that is drawn now, whichever was drawn then.
    successors = {
        then: today
        for olds, news in ((before.dimensions, now.dimensions), (before.measures, now.measures))
        if len(olds) == len(news)
        for then, today in zip(olds, news, strict=True)
        if then not in news
    }
    before, after = (
        replaced(reading.but(conditions=()), successors).but(conditions=reading.conditions)
        for reading in (before, after)
    )
    # A filter on a column takes the place of one that the user could not see at the time.
    added = [t for t in after.conditions if t not in before.conditions and not isinstance(t, Not)]
    subjects = [_subjects(test) for test in added]
    seen = [t for t in now.conditions if t in before.conditions or _subjects(t) not in subjects]
    now = now.but(conditions=tuple(seen))
    fields = {
        name: _merged_field(getattr(before, name), value, getattr(now, name))
        for name, value in after
    }
    if after.order != before.order:  # two orders do not add up
        fields["order"] = after.order
    return now.but(**fields)


def _merged_field(before: Any, after: Any, now: Any) -> Any:
    if after == before:
        return now
    if now == before or not isinstance(after, tuple):
        return after
    kept = [part for part in after if part in now or part not in before]
    return (*kept, *(part for part in now if part not in before and part not in after))


def _subjects(test: Frozen) -> set[Frozen]:
    return {*find(Aggregate, test), *find(ColumnRef, test, outside=(Aggregate,))}


def _renamed(node: N, table: str, name: str) -> N:
    if isinstance(node, tuple):
        return cast(N, tuple(_renamed(part, table, name) for part in node))
    if not isinstance(node, Frozen):
        return node
    fields = {field: _renamed(value, table, name) for field, value in node}
    named = {field: name for field in ("table", "rows_of") if fields.get(field) == table}
    return node.but(**fields | named)


def _columns(node: object) -> Iterator[ColumnRef]:
    """Unlike `find`, this looks into nested readings."""
    if isinstance(node, ColumnRef):
        yield node
    elif isinstance(node, Frozen | tuple):
        for part in node if isinstance(node, tuple) else vars(node).values():
            yield from _columns(part)
