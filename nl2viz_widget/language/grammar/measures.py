"""What a noun comes to in a group, when no aggregate is named."""

from dataclasses import replace

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Mention,
    Thing,
)
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import Aggregate, Arithmetic, ColumnRef, Term
from nl2viz_widget.query.walk import find, is_per_row
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.text.spelling import has_trait, phrases, split_name, traits

COUNT = Aggregate(function="count")


def summarised(schema: Columns, term: Term) -> Term:
    """What a quantity comes to in a group, when no aggregate is named."""
    if not is_per_row(term):
        return term
    if (
        isinstance(term, Arithmetic)
        and term.operator == "/"
        and schema.is_additive(term.left)
        and schema.is_additive(term.right)
    ):
        return term.but(left=summarised(schema, term.left), right=summarised(schema, term.right))
    return Aggregate(function="sum" if schema.is_additive(term) else "mean", of=term)


def counted(sheet: Sheet, item: Mention, distinct: bool = False) -> Thing:
    """The number of whatever a noun names."""
    schema = sheet.schema
    if isinstance(item, Entity):
        return Thing(item.start, item.end, COUNT.but(rows_of=item.table))
    if not isinstance(item, Thing):
        return Thing(item.start, item.end, COUNT)
    if not is_per_row(item.term):
        return item
    if schema.is_quantity(item.term) and not distinct:
        return replace(item, tallied=True)
    if isinstance(item.term, ColumnRef) and not distinct:
        # "The number of mailshots", in a table of mailshots.
        if set(split_name(sheet.text(item))) <= set(split_name(item.term.table)):
            return replace(item, term=COUNT.but(rows_of=item.term.table))
        if (
            (yes := schema.yes(item.term))
            and yes.value is not True
            and schema.is_numeric(item.term)
        ):
            return replace(item, term=Aggregate(function="sum", of=item.term))
        is_unique = schema.is_identifier(item.term) and schema.uniqueness(item.term) == 1
        if is_unique and schema.profile(item.term).exact and not schema.profile(item.term).nulls:
            return replace(item, term=COUNT.but(rows_of=item.term.table))
    return replace(
        item, term=Aggregate(function="count_distinct", of=item.term), tallied=not distinct
    )


def is_tally(term: Term | None) -> bool:
    return isinstance(term, Aggregate) and "count" in term.function


def is_nested(*terms: Term) -> bool:
    """Whether an aggregate is taken of another: the mean of daily totals."""
    return any(outer.of and not is_per_row(outer.of) for outer in find(Aggregate, *terms))


def tally_column(schema: Schema, table: str) -> ColumnRef | None:
    """The column of whole numbers that is called just "count", "cnt" or "n"."""
    for column in schema.tables[table].columns:
        meanings = phrases("synonym").get(split_name(column.name), ())
        if "count" in meanings and "quantity" not in meanings and column.kind == "integer":
            ref = ColumnRef(table=table, column=column.name)
            # A column "No" or "number" mostly numbers the rows.
            if not has_trait(column.name.casefold(), "serial") and schema.is_quantity(ref):
                return ref
    return None


def traffic(sheet: Sheet) -> Term:
    """What "busiest" measures: the rows, or their sum where each row is already a count."""
    schema, table = sheet.schema, sheet.tables[0]
    if tally := tally_column(schema, table):
        return Aggregate(function="sum", of=tally)
    columns = schema.columns(table)
    counts = [
        ref
        for ref in columns
        if schema.column(ref).kind == "integer"
        and "money" not in traits(ref.column)
        and schema.is_additive(ref)
    ]
    counts = list(filter(schema.is_quantity, counts))
    if not counts or len(sheet.tables) > 1 or any(map(schema.is_identifier, columns)):
        return COUNT
    sheet.cost += weights.GUESS
    return Aggregate(function="sum", of=counts[0]) if len(counts) == 1 else COUNT


def is_unwanted(term: Term) -> bool:
    """Whether less of it is better, as of a delay, a loss or an error."""
    return any("unwanted" in traits(ref.column) for ref in find(ColumnRef, term))


def counts_rows(term: Term) -> bool:
    return isinstance(term, Aggregate) and term.of is None
