"""Refuse at once a join that compares every row with every other, and would run for hours."""

import math
from collections.abc import Callable

from sqlglot import exp

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.guard import table_read

MOST_PAIRS = 2_000_000_000

Size = Callable[[str], int]


def check_cross_joins(query: exp.Query, size: Size) -> None:
    crossed = list(filter(_is_cross_join, query.find_all(exp.Select)))
    steps: dict[str, int] = {}
    for step in query.find_all(exp.CTE) if crossed else ():
        steps[step.alias] = _rows(step.this, size, steps)
    for select in crossed:
        if (pairs := _pairs(select, size, steps)) > MOST_PAIRS:
            raise QueryError(
                tr(
                    "The query pairs every row with every other: {pairs:.0e} pairs or more. Join "
                    "the tables on a key.",
                    pairs=min(pairs, 1e300),
                )
            )


def _is_cross_join(select: exp.Select) -> bool:
    """Where any condition could let the engine skip pairs, the time limit is left to judge."""
    joins = select.args.get("joins")
    if not joins or any(join.args.get("using") or join.method for join in joins):
        return False
    clauses = filter(None, [select.args.get("where"), *(join.args.get("on") for join in joins)])
    ranges = 0
    for test in (test for clause in clauses for test in clause.find_all(exp.Predicate)):
        sides = [{c.table for c in side.find_all(exp.Column)} for side in test.iter_expressions()]
        tables = set[str]().union(*sides)
        if len(tables) == 1 or "" in tables:
            return False
        if isinstance(test, exp.EQ | exp.NullSafeEQ) and all(sides) and not sides[0] & sides[1]:
            return False
        ranges += isinstance(test, exp.LT | exp.LTE | exp.GT | exp.GTE | exp.Between)
        ranges += isinstance(test, exp.Between)
    return ranges < 2


def _pairs(select: exp.Select, size: Size, steps: dict[str, int]) -> int:
    read = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return math.prod(_rows(clause.this, size, steps) for clause in read if clause)


def _rows(relation: exp.Expr, size: Size, steps: dict[str, int]) -> int:
    """At least how many rows it has, or else 1."""
    relation = relation.unnest()
    if isinstance(relation, exp.Table):
        name = table_read(relation)
        return size(name) if name else steps.get(relation.name, 1)
    if not isinstance(relation, exp.Select) or relation.find(exp.AggFunc):
        return 1
    narrowed = any(
        map(relation.args.get, ("where", "group", "limit", "distinct", "qualify", "joins"))
    )
    return 1 if narrowed else _pairs(relation, size, steps)
