"""The rows that a query starts from: one table, joined to what it needs, and filtered."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.query.conditions import all_hold
from nl2viz_widget.query.joins import Step, leading_to
from nl2viz_widget.query.reading import Aggregate, Condition, Quantiles, Reading, Term
from nl2viz_widget.query.scope import Context, Scope, column, numbered_range
from nl2viz_widget.query.walk import find, tables_of


def rows_of(
    context: Context,
    table: str,
    terms: Sequence[Term],
    filters: Sequence[Condition],
    tested: Sequence[Condition] = (),
) -> tuple[Scope, list[Step]]:
    """Rows with these terms, that pass the filters, and on which `tested` can be asked.

    Only a term can make a row repeat: a test on a table with many partners is left to EXISTS.
    """
    steps = context.paths.connect([table], tables_of(*terms, *filters, *tested))
    needed = leading_to(steps, tables_of(*terms))
    select, joined = exp.Select().from_(context.table(table)), {table: None}
    for step in steps:
        if step in needed or (step.start in joined and not step.fans_out):
            # A row whose key is missing or unknown stays, in the group that has no name.
            side = None if step.fans_out else "left"
            select = select.join(context.table(step.table), on=context.link(step), join_type=side)
            joined[step.table] = None
    fanning = [step for step in needed if step.fans_out]
    context.notes += [
        tr("Rows of {table} with no match in {other} are left out.", table=s.start, other=s.table)
        for s in fanning
    ]
    scope = Scope(context, select, tuple(joined))
    for term in find(Quantiles, *terms, *filters):
        scope = _with_quantiles(
            scope, term, [test for test in filters if not find(Quantiles, test)]
        )
    if filters:
        scope = replace(scope, select=scope.select.where(all_hold(filters, scope)))
    return scope, fanning


def _with_quantiles(scope: Scope, term: Quantiles, filters: Sequence[Condition]) -> Scope:
    """Join the one row that holds the edges between the groups."""
    context = scope.context
    percentiles = tuple(
        Aggregate(function="percentile", of=term.ranked, fraction=place / term.groups)
        for place in range(1, term.groups)
    )
    reading = Reading(table=scope.tables[0], measures=percentiles, conditions=tuple(filters))
    row = context.whole_subquery(reading)
    step = context.step("edges", row)
    edges = [column(name, step.name) for name in row.named_selects]
    known = {**scope.known, term: numbered_range(scope.number(term.ranked), edges, exp.LTE)}
    return replace(scope, select=scope.select.join(step, join_type="cross"), known=known)
