"""Like columns as one measure by kind: a row for each, where there was a column."""

from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.query.describe import Wording, capital
from nl2viz_widget.query.kinds import column_of, is_additive
from nl2viz_widget.query.query import Field
from nl2viz_widget.query.reading import ColumnRef, Reading
from nl2viz_widget.query.scope import Context, column, named
from nl2viz_widget.query.selects import select_for
from nl2viz_widget.query.walk import find


def kinds_as_rows(reading: Reading, context: Context) -> tuple[exp.Select, list[Field]]:
    """The SELECT and the fields of a reading that has only measures."""
    wording = Wording(reading, context.source, plain=True)
    totals = context.step("totals", select_for(reading.but(order=()), context))
    kind, value = context.names.fresh("kind"), context.names.fresh("value")
    rows = []
    for term in reading.measures:
        refs = find(ColumnRef, term)
        is_private = any(column_of(ref, context.source).named_by_data for ref in refs)
        name = context.constant(wording.label(getattr(term, "of", None) or term), is_private)
        number = exp.cast(column(context.names[term]), "DOUBLE")
        rows.append(exp.select(named(name, kind), named(number, value)).from_(totals.copy()))
    kinds = context.step("kinds", exp.union(*rows, distinct=False))
    select = exp.select(column(kind), column(value)).from_(kinds)
    for order in reading.order:
        select = select.order_by(
            exp.Ordered(this=column(value), desc=order.descending or None, nulls_first=False)
        )
    additive = all(map(is_additive, reading.measures))
    label = capital(tr("total") if additive else tr("value"))
    return select, [
        Field(name=kind, role="dimension", label=capital(tr("kind"))),
        Field(name=value, role="measure", label=label, additive=additive),
    ]
