"""Aggregates, each over the rows of its own table, so that no join makes a row count twice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from nl2viz_widget.query.conditions import all_hold
from nl2viz_widget.query.joins import Paths, Step
from nl2viz_widget.query.reading import Aggregate, Condition, Term
from nl2viz_widget.query.rows import rows_of
from nl2viz_widget.query.scope import Context, Scope, column, identifier, named, reading_from
from nl2viz_widget.query.walk import tables_of

_FUNCTIONS = {
    "count": exp.Count,
    "sum": exp.Sum,
    "mean": exp.Avg,
    "min": exp.Min,
    "max": exp.Max,
    "median": exp.Median,
    "stddev": exp.StddevSamp,
}
_UNMOVED_BY_REPEATS = ("min", "max", "count_distinct")


def home_of(aggregate: Aggregate, default: str, paths: Paths) -> str:
    """The table that has one row for each value that is aggregated."""
    tables = tables_of(aggregate.of) if aggregate.of else []
    return aggregate.rows_of or (paths.finest(tables) if tables else default)


def group(
    context: Context,
    table: str,
    keys: Sequence[Term],
    aggregates: Sequence[Aggregate],
    filters: Sequence[Condition],
    every_row_of: str | None = None,
) -> Scope:
    """One row for each value of the keys. `every_row_of` a table adds its groups that are empty."""
    homes = defaultdict(list)
    for aggregate in aggregates:
        homes[home_of(aggregate, table, context.paths)].append(aggregate)
    parts = [_group_one(context, home, keys, its, filters) for home, its in homes.items()]
    if every_row_of and every_row_of not in homes:
        own = [test for test in filters if not homes.keys() & tables_of(test)]
        parts.append(rows_of(context, every_row_of, keys, own)[0])
    return parts[0] if len(parts) == 1 else side_by_side(parts, keys, aggregates)


def regroup(scope: Scope, keys: Sequence[Term], aggregates: Sequence[Aggregate]) -> Scope:
    """Group the rows of a scope as they are."""
    return _grouped(scope, keys, {a: _apply(a, _input(a, scope)) for a in aggregates})


def _grouped(scope: Scope, keys: Sequence[Term], values: Mapping[Aggregate, exp.Expr]) -> Scope:
    known = {key: scope.sql(key) for key in keys}
    select = scope.select.group_by(*map(scope.sql, keys)) if keys else scope.select
    return Scope(scope.context, select, known={**known, **dict(values.items())})


def _group_one(
    context: Context,
    table: str,
    keys: Sequence[Term],
    aggregates: Sequence[Aggregate],
    filters: Sequence[Condition],
) -> Scope:
    inputs = [a.of for a in aggregates if a.of]
    tested = [a.only for a in aggregates if a.only]
    scope, fanning = rows_of(context, table, [*keys, *inputs], filters, tested)
    if not fanning or all(a.function in _UNMOVED_BY_REPEATS for a in aggregates):
        return regroup(scope, keys, aggregates)

    # The joins repeat rows, so each is first taken once for each group that it falls in.
    scope, identity = _identified(scope, fanning)
    values = {a: _input(a, scope) for a in aggregates}
    names = {a: context.names.fresh("value") for a, value in values.items() if value}
    once = scope.selecting(keys).distinct()
    once = once.select(*(named(part, context.names.fresh("row_key")) for part in identity))
    once = once.select(*(named(value, names[a]) for a, value in values.items() if value))
    scope = reading_from(context, f"{context.alias(table)}_once", once, keys)
    return _grouped(
        scope, keys, {a: _apply(a, column(names[a]) if a in names else None) for a in values}
    )


def _identified(scope: Scope, fanning: Sequence[Step]) -> tuple[Scope, list[exp.Expr]]:
    """Columns that tell the first table's rows apart. If it has no key, they get numbers."""
    context, table = scope.context, scope.tables[0]
    alias = context.alias(table)
    pointed_to = (step.key.target_columns for step in fanning if step.start == table)
    if key := context.source.tables[table].primary_key or next(pointed_to, ()):
        return scope, [column(name, alias) for name in key]
    number = named(exp.Window(this=exp.RowNumber()), "nl2viz_row")
    numbered = exp.select("*", number).from_(context.table(table)).subquery(identifier(alias))
    return replace(scope, select=scope.select.from_(numbered)), [column("nl2viz_row", alias)]


def _input(aggregate: Aggregate, scope: Scope) -> exp.Expr | None:
    value = scope.number(aggregate.of) if aggregate.of else None
    if not aggregate.only:
        return value
    case = exp.case().when(all_hold([aggregate.only], scope), value or exp.Literal.number(1))
    return case.else_(exp.Literal.number(0)) if aggregate.function == "sum" else case


def _apply(aggregate: Aggregate, value: exp.Expr | None) -> exp.Expr:
    if value is None:
        return exp.Count(this=exp.Star())
    if aggregate.function == "count_distinct":
        return exp.Count(this=exp.Distinct(expressions=[value]))
    if aggregate.function == "percentile":
        fraction = 0.5 if aggregate.fraction is None else aggregate.fraction
        return exp.PercentileCont(this=value, expression=exp.Literal.number(fraction))
    return _FUNCTIONS[aggregate.function](this=value)


def side_by_side(
    parts: Sequence[Scope], keys: Sequence[Term], aggregates: Sequence[Aggregate]
) -> Scope:
    """Stack the parts and fold them by key: a full join that every engine has, nulls included."""
    context = parts[0].context
    # PostgreSQL takes a column that starts with two bare NULLs for text.
    gap = exp.cast(exp.null(), "DOUBLE") if len(parts) > 2 else exp.null()
    selects = [
        part.selecting(keys).select(
            *(named(part.known.get(a, gap).copy(), context.names[a]) for a in aggregates)
        )
        for part in parts
    ]
    stacked = exp.union(*selects, distinct=False)
    scope = reading_from(context, "parts", stacked, [*keys, *aggregates])
    values: dict[Aggregate, exp.Expr] = {}
    for aggregate in aggregates:
        values[aggregate] = exp.Max(this=scope.sql(aggregate))
        if aggregate.function in ("count", "count_distinct"):
            values[aggregate] = exp.Coalesce(this=values[aggregate], expressions=[exp.convert(0)])
    return _grouped(scope, keys, values)
