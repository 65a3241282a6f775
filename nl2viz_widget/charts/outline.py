"""What a query does, in the terms of a reading, whoever wrote its SQL."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.calendar import grain_of
from nl2viz_widget.charts.variables import Variable, WhenEmpty
from nl2viz_widget.query.calendar import ZERO_WHEN_EMPTY
from nl2viz_widget.query.kinds import is_temporal
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import (
    Aggregate,
    Arithmetic,
    Bucket,
    ColumnRef,
    Constant,
    Grain,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import is_aggregated, is_per_row
from nl2viz_widget.sources.source import Source

_UNKNOWN = Constant(value=None)


@dataclass(frozen=True)
class Outline:
    # By the name of a column of the result, as far as it is known.
    terms: Mapping[str, Term] = field(default_factory=dict)
    # The table, joins and filters of the rows. None if the terms are not of the source's tables.
    rows: Reading | None = None
    # The dimension that a limit, an order by value and a running total are along.
    first: str | None = None
    # Only some of the groups are kept.
    limited: bool = False
    # The rows come in the order of a measure.
    ranked: bool = False

    def when_empty(self, name: str, x: str) -> WhenEmpty | None:
        """A measure's value where a group has no rows. None if the rows are not groups."""
        found = _when_empty(self.terms.get(name, _UNKNOWN))
        cut = self.limited and (x == self.first or found == "carried")
        return "gap" if found and (cut or (found == "carried" and x != self.first)) else found


def _when_empty(term: Term) -> WhenEmpty | None:
    match term:
        case Window(window="running_total"):
            return "carried"
        case Window(window="share"):
            return _when_empty(term.of)
        case Aggregate() if term.function in ZERO_WHEN_EMPTY:
            return "zero"
        case Arithmetic(operator="+" | "-") if (
            _when_empty(term.left) == _when_empty(term.right) == "zero"
        ):
            return "zero"
    return "gap" if is_aggregated(term) else None


def of_reading(query: Query, reading: Reading) -> Outline:
    shown = dict.fromkeys((*reading.dimensions, *reading.measures))
    filters = tuple(filter(is_per_row, reading.conditions))
    rows = Reading(table=reading.table, conditions=filters, via=reading.via)
    return Outline(
        terms=dict(zip((field.name for field in query.fields), shown, strict=False)),
        rows=None if query.base else rows,
        first=query.fields[0].name if query.fields else None,
        limited=reading.limit is not None or filters != reading.conditions,
        ranked=any(key.by not in reading.dimensions for key in reading.order[:1]),
    )


def of_sql(
    tree: exp.Expr, variables: Mapping[str, Variable], frame: pd.DataFrame, source: Source
) -> Outline:
    """Only the outermost SELECT is read, and not its filters."""
    limited = any(map(tree.args.get, ("limit", "having", "qualify")))
    if not isinstance(tree, exp.Select) or tree.is_star or len(tree.selects) != len(variables):
        return Outline(limited=limited)
    outputs = dict(zip(variables, tree.selects, strict=True))
    dimensions = [name for name, variable in variables.items() if not variable.is_measure]
    terms = {
        name: _dimension(output.unalias(), grain_of(variables[name], frame[name]), source)
        if name in dimensions
        else _measure(output.unalias(), tree, len(dimensions), source)
        for name, output in outputs.items()
    }
    return Outline(
        terms=terms,
        rows=Reading(table=""),
        first=next((name for name in dimensions if variables[name].periodic), None),
        limited=limited,
        ranked=_is_ranked(tree, [variable.is_measure for variable in variables.values()]),
    )


def _dimension(value: exp.Expr, grain: Grain | None, source: Source) -> Term:
    columns = {_column(column, source) for column in value.find_all(exp.Column)}
    if len(columns) != 1 or not isinstance(ref := columns.pop(), ColumnRef):
        return _UNKNOWN
    if isinstance(value, exp.Column):
        return ref
    return Bucket(of=ref, grain=grain) if grain and is_temporal(ref, source) else _UNKNOWN


def _measure(value: exp.Expr, select: exp.Select, dimensions: int, source: Source) -> Term:
    while isinstance(value, exp.Round | exp.Cast | exp.Coalesce | exp.Paren):
        value = value.this
    if isinstance(value, exp.Window) and _runs(value, dimensions):
        return Window(window="running_total", of=_UNKNOWN)
    if not (select.args.get("group") and value.find(exp.AggFunc)):
        return _UNKNOWN
    if not isinstance(value, exp.Sum | exp.Count):
        return Aggregate(function="mean", of=_UNKNOWN)
    distinct = isinstance(value.this, exp.Distinct)
    of = _column(value.this.expressions[0] if distinct else value.this, source)
    if isinstance(value, exp.Sum):
        return Aggregate(function="sum", of=of)
    return Aggregate(function="count_distinct" if distinct else "count", of=of)


def _runs(window: exp.Window, dimensions: int) -> bool:
    """Whether it adds up each series from its start."""
    order, frame = window.args.get("order"), window.args.get("spec")
    return bool(
        isinstance(window.this, exp.Sum | exp.Count)
        and order
        and not order.expressions[0].args.get("desc")
        and len(window.args.get("partition_by") or ()) == dimensions - 1
        and (not frame or frame.text("start").upper() == "UNBOUNDED")
    )


def _column(value: exp.Expr | None, source: Source) -> Term:
    """The source's column, if that is what the value is."""
    if not isinstance(value, exp.Column) or not (select := value.parent_select):
        return _UNKNOWN
    read = (node for node in select.find_all(exp.Table) if node.parent_select is select)
    named = {
        ".".join(part.name for part in node.parts).casefold()
        for node in read
        if value.table.casefold() in ("", node.alias_or_name.casefold())
    }
    found = (
        ColumnRef(table=name, column=column)
        for name in source.tables
        if name.casefold() in named
        for column in source.tables[name].column
        if column.casefold() == value.name.casefold()
    )
    return next(found, _UNKNOWN)


def _is_ranked(select: exp.Select, are_measures: list[bool]) -> bool:
    if not (order := select.args.get("order")):
        return False
    key = order.expressions[0].this
    return bool(key.find(exp.AggFunc)) or any(
        is_measure and key.name.casefold() in (str(place), output.alias_or_name.casefold())
        for place, (output, is_measure) in enumerate(
            zip(select.selects, are_measures, strict=True), 1
        )
    )
