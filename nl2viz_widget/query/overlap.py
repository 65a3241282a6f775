"""Groups that overlap: a join can put one row in several, so that their sum is no total."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from nl2viz_widget.query.grouping import group, home_of
from nl2viz_widget.query.joins import Paths
from nl2viz_widget.query.reading import Aggregate, Condition, Reading, Related, Term, Window
from nl2viz_widget.query.scope import Scope, column, named
from nl2viz_widget.query.walk import find, is_per_row, tables_of


def partners(paths: Paths, home: str, keys: Sequence[Term]) -> list[Condition]:
    """What a row of `home` needs to be in any group, where it could be in several."""
    steps = paths.connect([home], tables_of(*keys))
    return [Related(related=step.table) for step in steps if step.fans_out]


def with_whole(scope: Scope, share: Window, reading: Reading) -> tuple[Scope, exp.Expr | None]:
    """The whole that a share is of, with each row counted once. None if it is the groups' sum."""
    context, aggregates = scope.context, find(Aggregate, share.of)
    homes = {home_of(aggregate, reading.table, context.paths) for aggregate in aggregates}
    within = share_within(reading)
    split = [key for key in (*reading.dimensions, *reading.hidden_dimensions) if key not in within]
    matched = [test for home in homes for test in partners(context.paths, home, split)]
    nested = any(a.of and not is_per_row(a.of) for a in aggregates) or find(Window, share.of)
    distinct = any(aggregate.function == "count_distinct" for aggregate in aggregates)
    if not (matched or distinct) or nested:
        return scope, None
    filters = [*filter(is_per_row, reading.conditions), *matched]
    totals = group(context, reading.table, within, aggregates, filters)
    name = context.names.fresh("whole")
    wholes = context.step(
        "wholes", totals.selecting(within).select(named(totals.number(share.of), name))
    )
    same = [
        exp.NullSafeEQ(this=scope.sql(key), expression=column(context.names[key], wholes.name))
        for key in within
    ]
    select = (
        scope.select.join(wholes, on=exp.and_(*same))
        if same
        else scope.select.join(wholes, join_type="cross")
    )
    return replace(scope, select=select), column(name, wholes.name)


def share_within(reading: Reading) -> Sequence[Term]:
    """With a series, the parts of each bar make the whole."""
    return [reading.limit_within] if reading.limit_within else reading.dimensions[:-1]
