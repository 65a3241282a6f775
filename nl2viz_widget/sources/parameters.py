"""A chart keeps picked values apart from its SQL, and shows the user SQL that runs as it stands."""

from collections.abc import Mapping

from sqlglot import exp

from nl2viz_widget.core.values import Scalar
from nl2viz_widget.sources.binding import literal
from nl2viz_widget.sources.dialects.template import put
from nl2viz_widget.sources.dialects.translate import readable
from nl2viz_widget.sources.guard import parse

_CONSTANTS = (exp.Literal, exp.Boolean, exp.Neg, exp.Cast)


def with_values(sql: str, params: Mapping[str, Scalar], dialect: str) -> str:
    """The SQL with these parameters written out."""
    if not params:
        return sql
    query = parse(sql, dialect)
    for hole in list(query.find_all(exp.Placeholder)):
        if hole.name in params:
            value = literal(params[hole.name], dialect)
            if isinstance(hole.parent, exp.Predicate):  # there a minus needs no parentheses
                hole.replace(value)
            else:
                put(hole, value)
    return readable(query, dialect)


def with_parameters(
    sql: str, params: Mapping[str, Scalar], dialect: str
) -> tuple[str, dict[str, Scalar]]:
    """Undo `with_values` where the SQL still compares with them, and give those that it uses."""
    if not params:
        return sql, {}
    query, is_changed = parse(sql, dialect), False
    names = {literal(value, dialect).sql(dialect): name for name, value in params.items()}
    for node in list(query.find_all(*_CONSTANTS)):
        if _is_compared(node) and (name := names.get(node.sql(dialect))):
            node.replace(exp.Placeholder(this=name))
            is_changed = True
    used = {hole.name for hole in query.find_all(exp.Placeholder)}
    kept = {name: value for name, value in params.items() if name in used}
    return readable(query, dialect) if is_changed else sql, kept


def _is_compared(node: exp.Expr) -> bool:
    """Perhaps through a cast or a call of one argument, as times are in SQLite."""
    place = node.parent
    if place is None or isinstance(place, exp.Predicate):
        return place is not None and not isinstance(place, exp.Is)
    is_alone = sum(not isinstance(part, exp.DataType) for part in place.iter_expressions()) == 1
    return is_alone and isinstance(place, exp.Paren | exp.Func) and _is_compared(place)
