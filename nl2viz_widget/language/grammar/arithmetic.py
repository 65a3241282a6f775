"""Sums, differences, products and ratios of columns."""

from typing import Any

from nl2viz_widget.language.grammar.measures import counted, summarised
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import (
    Entity,
    Number,
    Thing,
)
from nl2viz_widget.query.reading import Arithmetic, Constant, Term
from nl2viz_widget.query.walk import is_per_row


def read_arithmetic(sheet: Sheet) -> None:
    """Runs before and after the aggregates are read, for columns and then for aggregates."""
    for operators in ("*/", "+-"):
        at = 1
        while at < len(sheet.items):
            operator: Any = sheet[at].meaning("operator")
            if sheet.is_word(at, "operator") and operator in operators:
                at -= _combine(sheet, at - 1, at + 1, operator)
            at += 1
    for at in range(len(sheet.items) - 1, -1, -1):
        if sheet.is_word(at, "combine"):
            operator = sheet[at].meaning("combine")
            end = sheet.skip(at - 1, -1, "link:owner")
            for left in (at + 1, end - 2):
                if sheet.is_word(left + 1, "link:to", "link:and", "versus", "by:weak"):
                    word = sheet[at]
                    if _combine(sheet, left, left + 2, operator):
                        sheet.items.remove(word)
                        break


def _combine(sheet: Sheet, left: int, right: int, operator: Any) -> bool:
    terms = [_operand(sheet, at) for at in (left, right)]
    if sheet.is_word(left + 1, "by:each"):
        terms[1] = _unit(sheet, terms[0], right)
    if terms[0] is None or terms[1] is None or isinstance(terms[0], Constant):
        return False
    schema = sheet.schema
    one: Term = terms[0]
    other: Term = terms[1]
    if operator == "..":
        operator, one, other = "-", other, one
    are_dates = operator == "-" and schema.is_temporal(one) and schema.is_temporal(other)
    if not are_dates and not (schema.is_numeric(one) and schema.is_numeric(other)):
        return False
    if is_per_row(one) != is_per_row(other) and not isinstance(other, Constant):
        one, other = summarised(schema, one), summarised(schema, other)
    term = Arithmetic(operator=operator, left=one, right=other)
    sheet.put(left, right, Thing(*sheet.span(left, right), term))
    return True


def _unit(sheet: Sheet, amount: Term | None, at: int) -> Term | None:
    """The divisor of "cost per click" and "revenue per order by month". Mostly, "per" groups."""
    schema, term = sheet.schema, sheet.term(at)
    if amount is None or not schema.is_additive(amount) or not schema.is_quantity(amount):
        return None
    if term is not None and schema.is_quantity(term):
        return term if schema.is_additive(term) else None
    is_unit = isinstance(sheet[at], Entity) or (term is not None and schema.is_identifier(term))
    is_grouped = any(item.has("by:group") for item in sheet.items)
    return counted(sheet, sheet[at]).term if is_unit and is_grouped else None


def _operand(sheet: Sheet, at: int) -> Term | None:
    item = sheet[at]
    return Constant(value=item.value) if isinstance(item, Number) else sheet.term(at)
