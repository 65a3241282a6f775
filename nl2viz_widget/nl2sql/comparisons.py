"""Find where a query compares a stored text column with a text that the model wrote."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from nl2viz_widget.sources.catalog import Column, Table

_FOLDING = (exp.Lower, exp.Upper, exp.Trim, exp.Collate)
_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)


class Comparison(NamedTuple):
    table: Table
    column: Column
    literal: exp.Literal
    # The two sides, with whatever folds their case or padding.
    operand: exp.Expr
    value: exp.Expr


def comparisons(tree: exp.Expr, tables: Mapping[str, Table]) -> Iterator[Comparison]:
    by_name = {name.casefold(): table for name, table in tables.items()}
    for scope in traverse_scope(tree):
        for operand, value in (pair for node in scope.walk() for pair in _pairs(node)):
            column, literal = _unwrapped(operand), _unwrapped(value)
            if isinstance(column, exp.Column) and isinstance(literal, exp.Literal):
                found = _origin(scope, column.table, column.name, by_name)
                if found and found[1].kind == "text" and literal.is_string and literal.name:
                    yield Comparison(*found, literal, operand, value)


def _pairs(node: exp.Expr) -> list[tuple[exp.Expr, exp.Expr]]:
    if isinstance(node, _EQUALITIES):
        return [(node.this, node.expression), (node.expression, node.this)]
    if isinstance(node, exp.In):
        return [(node.this, value) for value in node.expressions]
    if isinstance(node, exp.Case) and node.this:
        return [(node.this, branch.this) for branch in node.args["ifs"]]
    return []


def _unwrapped(node: exp.Expr) -> exp.Expr:
    while isinstance(node, (exp.Paren, *_FOLDING)):
        node = node.this
    return node


def _origin(
    scope: Scope | None, alias: str, name: str, tables: Mapping[str, Table]
) -> tuple[Table, Column] | None:
    """The stored column that a name stands for, through CTEs, subqueries and outer queries."""
    while scope:
        for its_alias, (_, source) in scope.selected_sources.items():
            if alias.casefold() not in ("", its_alias.casefold()):
                continue
            if isinstance(source, Scope):
                if _offers(source, name):
                    return _through(source, name, tables)
            elif isinstance(source, exp.Table) and (table := _table(source, tables)):
                for column in table.columns:
                    if column.name.casefold() == name.casefold():
                        return table, column
        scope = scope.parent if scope.is_subquery else None
    return None


def _table(node: exp.Table, tables: Mapping[str, Table]) -> Table | None:
    whole = ".".join(part.name for part in node.parts)
    return tables.get(whole.casefold()) or tables.get(node.name.casefold())


def _offers(scope: Scope, name: str) -> bool:
    select = scope.expression
    names = select.named_selects if isinstance(select, exp.Select) else []
    return bool({"*", name.casefold()} & {its.casefold() for its in names})


def _through(scope: Scope, name: str, tables: Mapping[str, Table]) -> tuple[Table, Column] | None:
    for output in scope.expression.expressions:
        if output.alias_or_name.casefold() == name.casefold():
            plain = output.unalias()
            is_copy = isinstance(plain, exp.Column)
            return _origin(scope, plain.table, plain.name, tables) if is_copy else None
    return _origin(scope, "", name, tables)
