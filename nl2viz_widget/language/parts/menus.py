"""The menus of a measure, a summary, a grouping, a period and a top N."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.grains import fitting_grain
from nl2viz_widget.language.grammar.measures import COUNT, summarised
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.parts.filters import filter_menu, whole_number
from nl2viz_widget.language.parts.line import Part, unwrapped
from nl2viz_widget.language.parts.menu import Menu
from nl2viz_widget.language.parts.periods import filters_of
from nl2viz_widget.query.describe import Wording, unit_name
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Grain,
    Nested,
    OneOf,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, replaced, tables_of

# Each column that is considered costs a profile.
MOST_COLUMNS = 100
TOPS = (3, 5, 10, 20, 50)


def menu_of(part: Part, reading: Reading, schema: Schema) -> Menu:
    makers: dict[str, Callable[[Any, Reading, Schema], Menu]] = {
        "measure": _measures,
        "summary": _summaries,
        "grouping": _groupings,
        "period": _periods,
        "filter": filter_menu,
        "top": _tops,
    }
    listed = reading.but(conditions=tuple(filters_of(reading.conditions)))
    return makers[part.kind](part.node, listed, schema)


def _swapped(reading: Reading, old: Term, new: Term) -> Reading:
    """The order and a top N follow the term. A filter stays on what it was on."""
    swap = {old: new}
    conditions = tuple(
        test.but(
            term=replaced(test.term, swap),
            options=Nested(reading=_swapped(test.options.reading, old, new)),
        )
        if isinstance(test, OneOf)
        and isinstance(test.options, Nested)
        and test.options.reading.limit
        else test
        for test in reading.conditions
    )
    # A column that is grouped by may be measured too.
    fields = ["order", "limit_within", "dimensions" if old in reading.dimensions else "measures"]
    return reading.but(
        conditions=conditions, **{name: replaced(getattr(reading, name), swap) for name in fields}
    )


def _name(term: Term, reading: Reading, schema: Schema) -> str:
    return Wording(reading, schema.source).term(term)


def _home(term: Term, reading: Reading) -> str:
    return next(iter(tables_of(term)), getattr(term, "rows_of", None) or reading.table)


def _measures(old: Term, reading: Reading, schema: Schema) -> Menu:
    menu, table = Menu(tr("Measure")), _home(old, reading)
    own = old.of if isinstance(old, Aggregate) and old.of and not old.only else old
    others = [term for term in map(unwrapped, reading.measures) if term != old]
    quantities = filter(schema.is_quantity, schema.columns(table)[:MOST_COLUMNS])
    terms: dict[Term, Term] = {column: _measured(column, old, schema) for column in quantities}
    if not is_per_row(old):
        count = old if own == COUNT else COUNT.but(rows_of=table)
        terms[count] = count
    for shown, new in terms.items():
        if new not in others and shown not in reading.dimensions:
            menu.add(_name(shown, reading, schema), _swapped(reading, old, new), shown == own)
    if others and not any(old == unwrapped(order.by) for order in reading.order):
        kept = tuple(term for term in reading.measures if unwrapped(term) != old)
        menu.actions[tr("Remove")] = reading.but(
            measures=kept, by_kind=reading.by_kind and len(kept) > 1
        )
    return menu


def _measured(column: Term, old: Term, schema: Schema) -> Term:
    """A summary that was asked for stays. The usual one becomes the new column's usual one."""
    if is_per_row(old):
        return column
    if isinstance(old, Aggregate) and old.of and not is_per_row(old.of):
        return old.but(of=_measured(column, old.of, schema))
    if isinstance(old, Aggregate) and old.of and schema.is_quantity(old.of):
        is_usual = old == summarised(schema, old.of) and old.function == "sum"
        if not is_usual:
            return old.but(of=column)
    return summarised(schema, column)


def _summaries(old: Aggregate, reading: Reading, schema: Schema) -> Menu:
    assert old.of
    names: dict[str, str] = {}
    if schema.is_numeric(old.of) and not schema.is_identifier(old.of):
        names |= {"sum": tr("sum"), "mean": tr("average"), "median": tr("median")}
        names |= {"stddev": tr("standard deviation")}
    if names or schema.is_temporal(old.of):
        names |= {"min": tr("minimum"), "max": tr("maximum")}
    names |= {"count": tr("count"), "count_distinct": tr("distinct count")}
    if any(window.window == "share" for window in find(Window, reading)):
        names = {name: names[name] for name in names if name in ("sum", "count", old.function)}
    menu = Menu(tr("Summary"))
    for function, name in names.items():
        new = old.but(function=function, fraction=None)
        if new == old or new not in reading.measures:
            menu.add(name, _swapped(reading, old, new), new == old)
    return menu


def _groupings(old: Term, reading: Reading, schema: Schema) -> Menu:
    menu, own = Menu(tr("Group by")), old.of if isinstance(old, Bucket) else old
    others = tuple(term for term in reading.dimensions if term != old)
    bare = _without_keys(reading, old)
    for column in dict.fromkeys([own, *islice(_groupable(reading, schema), MOST_COLUMNS)]):
        new = old if column == own else _grouped(column, old, reading, schema)
        if new in others or column in find(ColumnRef, *reading.measures):
            continue
        changed = _swapped(bare, old, new)
        if schema.names_rows(new) and is_aggregated(reading) and not bare.hidden_dimensions:
            changed = changed.but(hidden_dimensions=schema.key(_home(new, reading)))
        label = _name(column, changed, schema)
        label = f"{_home(column, reading)}.{label}" if label in menu.options else label
        menu.add(label, reading if new == old else changed, new == old)
    is_needed = any([old == reading.limit_within, find(Nested, reading), find(Window, reading)])
    if others and not is_needed:
        order = tuple(order for order in reading.order if order.by != old)
        menu.actions[tr("Remove")] = bare.but(dimensions=others, order=order)
    return menu


def _without_keys(reading: Reading, group: Term) -> Reading:
    """Without the hidden keys and the named tables that came with a grouping."""
    others = tables_of(*(term for term in reading.dimensions if term != group))
    gone = set(tables_of(group)) - set(others)
    is_folded = any(a.of and not is_per_row(a.of) for a in find(Aggregate, *reading.measures))
    keys = [key for key in reading.hidden_dimensions if is_folded or not gone & {*tables_of(key)}]
    via = tuple(table for table in reading.via if table not in gone)
    return reading.but(hidden_dimensions=tuple(keys), via=via)


def _groupable(reading: Reading, schema: Schema) -> Iterator[ColumnRef]:
    """The labels and times of the measured rows, and of the tables that those point to."""
    home = _home(reading.measures[0], reading) if reading.measures else reading.table
    # Growth, or a running total, goes along a time.
    needs_time = len(reading.dimensions) == 1 and _runs_along(reading)
    for table in dict.fromkeys(schema.near(schema.near([home]))):
        if table == home or (schema.joins([home, table]) and not schema.fans_out(home, table)):
            for column in schema.columns(table)[:MOST_COLUMNS]:
                if schema.is_time(column) or (not needs_time and _is_label(column, schema)):
                    yield column


def _runs_along(reading: Reading) -> bool:
    return any(window.window != "share" for window in find(Window, reading))


def _is_label(column: ColumnRef, schema: Schema) -> bool:
    is_few = schema.yes(column) or schema.is_discrete(column)
    return bool(schema.is_text(column) or is_few) and not schema.target(column)


def _grouped(column: Term, old: Term, reading: Reading, schema: Schema) -> Term:
    is_cut = schema.is_temporal(column) and is_aggregated(reading)
    if not (isinstance(column, ColumnRef) and is_cut):
        return column
    is_kept = isinstance(old, Bucket) and "hour" not in old.grain
    return old.but(of=column) if is_kept else Bucket(of=column, grain=fitting_grain(schema, column))


def _has_hours(time: Term, schema: Schema) -> bool:
    """A frame's dates are times at midnight."""
    if kind_of(time, schema.source) != "datetime" or not isinstance(time, ColumnRef):
        return kind_of(time, schema.source) == "datetime"
    profile = schema.profile(time)
    return any(getattr(value, "hour", 0) for value in (profile.low, profile.high, *profile.values))


def _periods(old: Bucket, reading: Reading, schema: Schema) -> Menu:
    line: tuple[Grain, ...] = ("year", "quarter", "month", "week", "day", "hour")
    names = {grain: unit_name(grain) for grain in line}
    if not _runs_along(reading):
        names["month_of_year"] = tr("month of the year")
        names |= {grain: unit_name(grain) for grain in ("weekday", "hour_of_day")}
    has_hours = _has_hours(old.of, schema)
    menu = Menu(tr("Period"))
    for grain, name in names.items():
        new = old.but(grain=grain)
        if new == old or (new not in reading.dimensions and (has_hours or "hour" not in grain)):
            menu.add(name, _swapped(reading, old, new), new == old)
    return menu


def _tops(ranked: Reading, reading: Reading, schema: Schema) -> Menu:
    """`ranked` is the reading itself, or the one in its filter that finds the leaders."""
    tests = [test for test in reading.conditions if Nested(reading=ranked) in find(Nested, test)]

    def having(**changes: object) -> Reading:
        if not tests:
            return reading.but(**changes)
        return reading.but(conditions=replaced(reading.conditions, {ranked: ranked.but(**changes)}))

    def label(changed: Reading) -> str:
        return Wording(changed.but(limit_within=None), schema.source).cut(changed.order[0])

    menu = Menu(tr("How many"), hint=tr("Type a whole number."))
    menu.read = lambda text: having(limit=whole_number(text))
    for count in sorted({*TOPS, ranked.limit or 1}):
        menu.add(label(ranked.but(limit=count)), having(limit=count), count == ranked.limit)
    first, *rest = ranked.order
    order = (first.but(descending=not first.descending), *rest)
    menu.add(label(ranked.but(order=order)), having(order=order), False)
    kept = tuple(test for test in reading.conditions if test not in tests)
    whole = reading.but(conditions=kept) if tests else having(limit=None, limit_within=None)
    menu.actions[tr("Show all")] = whole
    return menu
