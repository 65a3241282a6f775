"""The menu of a filter: other values for it, or none of it."""

import datetime as dt
import math
from collections.abc import Callable
from typing import Any

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.comparisons import one_of
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.parts.menu import Menu
from nl2viz_widget.language.parts.periods import ends_of, filters_of, period_between
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.reading import (
    Ago,
    AllOf,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    Not,
    OneOf,
    Order,
    Reading,
    Term,
)
from nl2viz_widget.query.walk import replaced, tables_of

MOST_VALUES = 200
MOST_COUNTED = 100_000
_COUNTS = {"hour": (6, 12, 24, 48), "day": (7, 14, 30, 90), "month": (1, 3, 6, 12)}

Having = Callable[[Condition], Reading]


def filter_menu(test: Condition, reading: Reading, schema: Schema) -> Menu:
    inner = test.negated if isinstance(test, Not) else test

    def having(new: Condition) -> Reading:
        whole = Not(negated=new) if isinstance(test, Not) else new
        # The filter of a top N's own ranking is the same one, and changes with it.
        return reading.but(conditions=replaced(reading.conditions, {test: whole}))

    menu = Menu(tr("Filter"))
    match inner:
        case AllOf(all_of=(Compare() as low, Compare() as high)) if inner is test:
            _periods(menu, low, high, reading, schema)
        case OneOf(options=tuple() as kept):
            _toggles(menu, inner.term, kept, having, schema)
        case Compare(right=Ago() as ago) if ago.count:
            _moments(menu, inner, ago, having, Wording(reading, schema.source))
        case Compare(right=Constant() as value):
            _values(menu, inner, value, having, schema)
    menu.actions[tr("Remove")] = _without(reading, test)
    return menu


def _without(reading: Reading, test: Condition) -> Reading:
    nested = {
        inner: _without(inner, test)
        for other in reading.conditions
        if (inner := getattr(getattr(other, "options", None), "reading", None))
    }
    kept = (replaced(other, nested) for other in filters_of(reading.conditions) if other != test)
    return reading.but(conditions=tuple(kept))


def _toggles(
    menu: Menu, term: Term, kept: tuple[Constant, ...], having: Having, schema: Schema
) -> None:
    """Of several values, a click takes one away or adds one."""
    for value in (*kept, *_stored(term, schema)):
        others = [other for other in kept if other.value != value.value]
        is_kept = len(others) < len(kept)
        if values := others if is_kept else [*kept, value]:
            menu.add(_label(term, value, schema), having(one_of(term, values)), is_kept)
    if isinstance(term, ColumnRef):
        menu.hint = _hint(kept[0])
        menu.read = lambda text: having(one_of(term, [*kept, _typed(text, term, kept[0], schema)]))


def _values(menu: Menu, test: Compare, old: Constant, having: Having, schema: Schema) -> None:
    term, is_exact = test.left, test.operator in ("=", "!=")
    stored = _stored(term, schema) if is_exact or isinstance(term, Bucket) else []
    is_listed = not stored or any(each.value == old.value for each in stored)
    for value in stored if is_listed else [old, *stored]:
        label = _label(term, value, schema)
        menu.add(label, having(test.but(right=value)), value.value == old.value)
    if not isinstance(term, Bucket) and not isinstance(old.value, bool):
        column = term if is_exact else None
        menu.hint = _hint(old)
        menu.read = lambda text: having(test.but(right=_typed(text, column, old, schema)))


def _periods(menu: Menu, low: Compare, high: Compare, reading: Reading, schema: Schema) -> None:
    """Another month for a month, or another quarter for a quarter."""
    period = period_between(low, high)
    assert period
    for value in _stored(period, schema):
        start: Any = value.value
        since, until = ends_of(start, period.grain, low, high)
        conditions = replaced(reading.conditions, {low: since, high: until})
        menu.add(_label(period, value, schema), reading.but(conditions=conditions), since == low)


def _moments(menu: Menu, test: Compare, old: Ago, having: Having, wording: Wording) -> None:
    for count in sorted({old.count, *_COUNTS.get(old.unit, (1, 2, 4, 8))}):
        new = old.but(count=count)
        menu.add(wording.term(new), having(test.but(right=new)), new == old)
    menu.hint = tr("Type a whole number.")
    menu.read = lambda text: having(test.but(right=old.but(count=whole_number(text))))


def _stored(term: Term, schema: Schema) -> list[Constant]:
    """The values that the data has. A column's were not typed, so no model may see them."""
    if isinstance(term, ColumnRef) and not schema.is_temporal(term):
        values = schema.profile(term).values[:MOST_VALUES]
        plain = [value for value in values if isinstance(value, str | int | float)]
        order = {name: place for place, name in enumerate(schema.column(term).order)}
        plain.sort(key=lambda it: (order.get(it, 0), it.casefold()) if isinstance(it, str) else it)
        return [Constant(value=value, private=isinstance(value, str)) for value in plain]
    if not isinstance(term, Bucket):
        return []
    latest = (Order(by=term, descending=True),)
    periods = Reading(table=tables_of(term)[0], dimensions=(term,), distinct=True, order=latest)
    query = build_query(periods, schema.source)
    found = schema.source.run(query.sql, query.params).head(MOST_VALUES).column(0).to_pylist()
    return [Constant(value=_period(value, term)) for value in found[::-1] if value is not None]


def _period(start: Any, term: Bucket) -> Any:
    """A period as a filter has it."""
    if not isinstance(start, dt.date):
        return int(start)
    if term.grain == "year":
        return start.year
    return start.date() if isinstance(start, dt.datetime) and term.grain != "hour" else start


def _label(term: Term, value: Constant, schema: Schema) -> str:
    wording = Wording(Reading(table=next(iter(schema.tables))), schema.source)
    if isinstance(term, Bucket):
        return wording.brief(Compare(left=term, operator="=", right=value))
    return wording.term(value)


def _hint(like: Constant) -> str:
    if isinstance(like.value, dt.date):
        return tr("Type a date, as 2025-03-31.")
    return tr("Type a value.") if isinstance(like.value, str) else tr("Type a number.")


def _typed(text: str, column: Term | None, like: Constant, schema: Schema) -> Constant:
    """A value of the same type. Text that `column` must equal is given its stored spelling."""
    if isinstance(like.value, dt.date):
        moment = dt.datetime.fromisoformat(text)
        return Constant(value=moment if isinstance(like.value, dt.datetime) else moment.date())
    if not isinstance(like.value, str):
        if not math.isfinite(number := float(text)):
            raise ValueError(text)
        return Constant(value=int(number) if number.is_integer() else number)
    if isinstance(column, ColumnRef):
        found = schema.source.find_values([text], [column.table])
        text = next((each.value for each in found if each.column == column.column), text)
    return Constant(value=text, private=True)


def whole_number(text: str) -> int:
    if not 0 < (number := int(text)) <= MOST_COUNTED:
        raise ValueError(text)
    return number
