"""Which filter left a query with no rows."""

from collections.abc import Iterator

from sqlglot import exp

from nl2viz_widget.charts.rows import Rows, parsed
from nl2viz_widget.core.errors import NL2VizError, QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.source import Source

MOST_FILTERS = 12


class EmptyResult(NL2VizError):
    """The query ran, and there is nothing to draw."""


def is_empty(rows: Rows) -> bool:
    """An aggregate over no rows gives one row of NULLs."""
    return len(rows.frame) <= 1 and bool(rows.frame.isna().to_numpy().all())


def explain_empty(query: Query, source: Source) -> EmptyResult:
    """Take every filter away, and put them back one by one until the rows are gone."""
    tree = parsed(query.sql, source.dialect)
    filters = [_shown(test, query, source) for test in _filters(tree)] if tree else []

    def has_rows(kept: range) -> bool:
        assert tree
        trial = tree.copy()
        for place, test in enumerate(_filters(trial)):
            if place not in kept:
                test.replace(exp.Literal.number(1).eq(1))
        text = trial.transform(_as_written).sql(source.dialect)
        first = source.run(text, query.params).head(2)
        return first.num_rows > 1 or any(c.null_count < len(c) for c in first.columns)

    try:
        if not filters or not has_rows(range(0)):
            return EmptyResult(
                tr("There is nothing to draw: the data is empty, or its tables share no rows.")
            )
        last = len(filters) - 1
        place = next((at for at in range(last) if not has_rows(range(at + 1))), last)
        alone = place == 0 or not has_rows(range(place, place + 1))
    except QueryError:
        return EmptyResult(tr("The query gave no rows. Loosen its filters."))
    if alone:
        return EmptyResult(
            tr("No rows pass the filter {filter}. Change or remove it.", filter=filters[place])
        )
    return EmptyResult(
        tr(
            "The filter {filter} removes the rows that pass {others}. Change or remove one.",
            filter=filters[place],
            others=" AND ".join(filters[:place]),
        )
    )


def _filters(tree: exp.Expr) -> list[exp.Expr]:
    """Row filters first, inner ones before outer ones. Conditions that join tables stay out."""
    clauses = [
        clause
        for kind in (exp.Where, exp.Having, exp.Qualify)
        for clause in reversed(list(tree.find_all(kind)))
        if not clause.find_ancestor(exp.Where, exp.Having, exp.Qualify, exp.Filter)
    ]
    tests = (test for clause in clauses for test in _conjuncts(clause.this))
    return [test for test in tests if not _joins(test)][:MOST_FILTERS]


def _conjuncts(test: exp.Expr) -> Iterator[exp.Expr]:
    return test.flatten() if isinstance(test, exp.And) else iter([test])


def _joins(test: exp.Expr) -> bool:
    sides = (test.this, test.expression)
    return isinstance(test, exp.EQ) and all(isinstance(side, exp.Column) for side in sides)


def _as_written(node: exp.Expr) -> exp.Expr:
    """A source takes `:name` in every dialect."""
    return exp.var(f":{node.name}") if isinstance(node, exp.Placeholder) else node


def _shown(test: exp.Expr, query: Query, source: Source) -> str:
    def plain(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Placeholder) and node.name in query.params:
            return exp.convert(query.params[node.name])
        return exp.column(exp.var(node.name)) if isinstance(node, exp.Column) else _as_written(node)

    return test.transform(plain).sql(source.dialect)[:300]
