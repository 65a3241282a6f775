"""Refuse at once a join without a condition that would run until the time limit."""

import math
from collections.abc import Callable

from sqlglot import exp

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.guard import table_read

MOST_PAIRS = 5_000_000_000


def check_cross_joins(query: exp.Query, size: Callable[[str], int | None]) -> None:
    for select in query.find_all(exp.Select):
        joins, start = select.args.get("joins"), select.args.get("from_")
        if not (joins and start) or _is_matched(select, joins):
            continue
        tables = [start.this, *(join.this for join in joins)]
        names = [table_read(table) for table in tables if isinstance(table, exp.Table)]
        if (pairs := math.prod(size(name) or 1 for name in names if name)) > MOST_PAIRS:
            raise QueryError(
                tr(
                    "The query pairs every row with every other, {pairs:.0e} in all. Join the "
                    "tables on a key.",
                    pairs=float(min(pairs, 10**300)),
                )
            )


def _is_matched(select: exp.Select, joins: list[exp.Join]) -> bool:
    """Whether anything may narrow the rows. If so, the time limit is left to judge."""
    tests = [select.args.get("where"), *(join.args.get("on") for join in joins)]
    keyed = any(join.args.get("using") or join.method for join in joins)
    return keyed or any(test.find(exp.Column) for test in tests if test)
