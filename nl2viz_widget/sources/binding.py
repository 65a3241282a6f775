"""From a checked query to the one that runs: parameters put in, and columns read as their kind."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlglot import exp

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.values import Scalar
from nl2viz_widget.core.work import now
from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.dialects.template import fill, put
from nl2viz_widget.sources.engines.engine import Reads
from nl2viz_widget.sources.guard import table_read
from nl2viz_widget.sources.instants import NOW

_TIMESTAMP_TYPES = {"mysql": "DATETIME(6)"}
_CLAUSES = (exp.Select, exp.Group, exp.Window, exp.Distinct, exp.Mul, exp.Div, exp.Add, exp.Sub)
_ORDERINGS = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)


def columns_read(query: exp.Query, tables: Mapping[str, Table]) -> Reads:
    """Every column that the query may read. One too many costs only time."""
    names = {identifier.name.lower() for identifier in query.find_all(exp.Identifier)}
    takes_all = any(map(_takes_all_columns, query.walk()))
    values = {column.name.lower() for column in query.find_all(exp.Column)}
    reads: dict[str, list[Column]] = {}
    for node in query.find_all(exp.Table):
        if name := table_read(node):
            columns = tables[name].columns
            # A table's name can stand for its whole row, and its alias can rename by position.
            row = node.alias.lower() in values - {column.name.lower() for column in columns}
            whole = takes_all or row or node.alias_column_names or reads.get(name) == list(columns)
            reads[name] = [column for column in columns if whole or column.name.lower() in names]
    return reads


def _takes_all_columns(node: exp.Expr) -> bool:
    if isinstance(node, exp.Star):
        return not isinstance(node.parent, exp.Count)
    if isinstance(node, exp.Join):
        return node.method == "NATURAL"
    return isinstance(node, exp.Columns | exp.Pivot | exp.PositionalColumn)


def check_quoted_names(query: exp.Query, read: Sequence[Column]) -> None:
    """SQLite takes a quoted name that is no column for text. Only a value may be meant so."""
    named = (i for i in query.find_all(exp.Identifier) if not isinstance(i.parent, exp.Column))
    known = {column.name.lower() for column in read} | {name.name.lower() for name in named}
    for column in query.find_all(exp.Column):
        if column.this.args.get("quoted") and not column.table:
            is_value = column.arg_key != "this" and not isinstance(column.parent, _CLAUSES)
            if column.name.lower() not in known and not is_value:
                raise QueryError(tr("The query failed: no such column: {name}.", name=column.name))


def put_parameters(
    query: exp.Query, params: Mapping[str, Scalar], dialect: str, zone: str | None = None
) -> None:
    """Parameters become literals of the tree, so that no driver's own syntax is needed."""
    for hole in list(query.find_all(exp.Placeholder)):
        if hole.name in params:
            put(hole, literal(params[hole.name], dialect))
        elif hole.name == "now":
            put(hole, literal(_now_in(zone), dialect))
        elif hole.name == NOW:
            put(hole, literal(now().astimezone(dt.UTC), dialect))
        else:
            raise QueryError(
                tr("The SQL has a parameter :{name} with no value. Write it out.", name=hole.name)
            )


def _now_in(zone: str | None) -> dt.datetime:
    if not zone:
        return now()
    try:
        clock: dt.tzinfo | None = ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError):
        clock = dt.datetime.strptime(zone.removeprefix("UTC"), "%z").tzinfo
    return now().astimezone(clock)


def literal(value: Scalar, dialect: str) -> exp.Expr:
    if isinstance(value, dt.date):
        timed = isinstance(value, dt.datetime)
        text = exp.Literal.string(value.replace(tzinfo=None) if timed else value)  # type: ignore[call-arg]
        kind = _TIMESTAMP_TYPES.get(dialect, "TIMESTAMP") if timed else "DATE"
        return text if dialect == "sqlite" else exp.cast(text, kind, dialect=dialect)
    if isinstance(value, float) and math.isinf(value):
        return exp.convert(math.copysign(1.7976931348623157e308, value))
    return exp.convert(value)


def enum_of(value: exp.Expr, column: Column) -> exp.Expr:
    """DuckDB sorts and compares an ENUM by the order of its labels."""
    labels = [exp.Literal.string(label) for label in column.order]
    return exp.Cast(this=value, to=exp.DataType(this=exp.DType.ENUM, expressions=labels))


def compare_by_rank(query: exp.Query, column: Column) -> None:
    """Beside plain text, an ENUM would be compared as text."""
    for test in query.find_all(*_ORDERINGS):
        operands = list(test.iter_expressions())
        if any(
            isinstance(o, exp.Column) and o.name.lower() == column.name.lower() for o in operands
        ):
            for operand in operands:
                if operand.is_string:
                    operand.replace(enum_of(operand.copy(), column))


def take_years_of_plain_times(query: exp.Query, read: Sequence[Column]) -> None:
    """DuckDB 2.0 finds no row for `year(t) = 2024` if `t` is stored in other than microseconds."""
    times = {column.name.lower() for column in read if column.kind == "datetime"}
    for column in list(query.find_all(exp.Column)) if times else ():
        call = column.parent
        if column.name.lower() in times and isinstance(call, exp.Func):
            part = next(call.iter_expressions()).name.lower()
            by_part = isinstance(call, exp.Extract | exp.Anonymous) and part in ("year", "years")
            if by_part or isinstance(call, exp.Year):
                column.replace(exp.cast(column, "TIMESTAMP"))


def mix_durations_with_times(query: exp.Query, read: Sequence[Column]) -> None:
    """A duration is read as seconds, yet SQL may set it beside an interval or add it to a time."""
    kinds = {column.name.lower(): column.kind for column in read}
    for column in list(query.find_all(exp.Column)) if "duration" in kinds.values() else ():
        if kinds.get(column.name.lower()) != "duration":
            continue
        measure = column.parent if isinstance(column.parent, exp.AggFunc) else column
        if isinstance(measure.parent, exp.Binary | exp.Between):
            beside = list(measure.parent.iter_expressions())
            times = [o for o in beside if kinds.get(o.name.lower()) in ("date", "datetime")]
            if times or any(isinstance(other, exp.Interval) for other in beside):
                put(measure, fill(":x * INTERVAL '1 second'", x=measure))


def read_through(node: exp.Table, view: exp.Query) -> None:
    """Put a subquery in a table's place, under the table's alias."""
    kept = {key: node.args.get(key) for key in ("alias", "joins", "pivots", "sample", "laterals")}
    node.replace(exp.Subquery(this=view, **kept))
