"""Find each condition's operands, operator and subject, and turn it into a filter."""

from dataclasses import replace

from nl2viz_widget.language.grammar.clauses import (
    COPULAS,
    SEARCHES,
    Clause,
    gather,
    only_groups,
    take_left,
)
from nl2viz_widget.language.grammar.comparisons import period_test, text_test, value_test
from nl2viz_widget.language.grammar.grains import Time, time_column
from nl2viz_widget.language.grammar.measures import COUNT
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.grammar.subjects import against_term, of_numbers
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Filter,
    Number,
    Period,
    Text,
    Thing,
    Unknown,
    Value,
    Word,
)
from nl2viz_widget.language.link.numbers import is_year, year_period
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Condition,
    Not,
    Related,
    SpelledTime,
    Term,
)
from nl2viz_widget.query.walk import is_per_row, tables_of


def read_conditions(sheet: Sheet) -> None:
    at = 0
    while at < len(sheet.items):
        if _is_operand(sheet, at):
            clause = gather(sheet, at)
            condition = _condition(sheet, clause)
            if condition is not None:
                span = sheet.span(clause.first, clause.last)
                whole = _negate(sheet, condition, clause) if clause.negated else condition
                sheet.put(clause.first, clause.last, Filter(*span, whole))
                at = clause.first
        at += 1


def _is_operand(sheet: Sheet, at: int) -> bool:
    item = sheet[at]
    if isinstance(item, Value | Number | Period | Text):
        return True
    if not sheet.is_word(at - 1, "compare", "link:is", "link:named"):
        return False
    if isinstance(item, Unknown):
        return not sheet.is_word(at - 1, "link:is") or sheet.term(at - 2) is not None
    if sheet.is_word(at - 2, "axis"):
        return False
    is_term = isinstance(item, Thing) or sheet.is_word(at, "aggregate")
    return is_term and not sheet[at - 1].has("by", "cue", "filler", "link")


def _condition(sheet: Sheet, clause: Clause) -> Condition | None:
    operand = clause.operands[0]
    is_quoted = sheet.message.tokens[operand.start].kind == "quoted"
    if (
        is_quoted
        and not clause.operator
        and clause.is_linked_by("link:has")
        and sheet.is_word(clause.first - 2, "link:with")
    ):
        clause.operator = "contains"
    if clause.operator in SEARCHES and (search := _search(sheet, clause)):
        return search
    if isinstance(operand, Value):
        return _of_values(sheet, clause, operand.column)
    if isinstance(operand, Text | Unknown):
        subject = sheet.term(clause.first - 1)
        if isinstance(subject, ColumnRef) and sheet.schema.is_text(subject):
            sheet.doubt("no value", operand, subject)
        return None
    if isinstance(operand, Thing | Word):
        return against_term(sheet, clause, operand)
    if all(
        isinstance(item, Period) or is_year(item) for item in clause.operands
    ) and _is_about_time(sheet, clause):
        return _of_periods(sheet, clause)
    return of_numbers(sheet, clause)


def _search(sheet: Sheet, clause: Clause) -> Condition | None:
    subject = sheet.term(clause.first - 1)
    operand = clause.operands[0]
    within = sheet.term(clause.last + 2) if sheet.is_word(clause.last + 1, "link:in") else None
    if within is not None and sheet.schema.is_text(within):
        # "With the word X in the title".
        subject, clause.last = within, clause.last + 2
    elif (
        isinstance(subject, Aggregate)
        and subject.of
        and isinstance(tally := sheet[clause.first - 1], Thing)
    ):
        # "How many messages mention X".
        subject, sheet.items[clause.first - 1] = subject.of, replace(tally, term=COUNT)
    elif subject is not None and sheet.schema.is_text(subject):
        take_left(sheet, clause)
    elif isinstance(operand, Value):
        return None
    else:
        left = sheet[sheet.skip(clause.first - 1, -1, "link:that", "link:with")]
        subject = left.term if isinstance(left, Thing) else None
        if isinstance(left, Entity):
            subject = sheet.schema.label(left.table)
    if subject is None or not sheet.schema.is_text(subject):
        return None
    texts = [
        item.text if isinstance(item, Text) else sheet.text(item).strip("\"'“”")
        for item in clause.operands
    ]
    return text_test(subject, clause.operator, texts)


def _of_values(sheet: Sheet, clause: Clause, column: ColumnRef) -> Condition | None:
    schema = sheet.schema
    left, right = sheet.term(clause.first - 1), sheet[clause.last + 1]
    if (
        clause.operator not in ("", "=", "!=", *SEARCHES)
        and not clause.is_linked_by("by")
        and not schema.column(column).order
    ):
        return None
    is_named = True
    if left == column:
        take_left(sheet, clause)
    elif isinstance(right, Thing) and right.term == column and not right.role:
        clause.last += 1
    else:
        is_named = isinstance(right, Entity) and right.table == column.table
        if isinstance(left, ColumnRef) and schema.is_text(left) and clause.is_linked_by(*COPULAS):
            sheet.doubt("no value", clause.operands[0], left)
    if not is_named:
        sheet.cost += weights.GAP + weights.KEY_AS_DIMENSION * bool(schema.target(column))
    if len(clause.operands) > 1 and not clause.negated and not clause.either:
        _offer_as_dimension(sheet, clause, column)
    values = [item for item in clause.operands if isinstance(item, Value)]
    return value_test(schema, column, clause.operator, values)


def _offer_as_dimension(sheet: Sheet, clause: Clause, term: Term) -> None:
    """Values are drawn apart in "Europe vs Asia", and in "Europe and Asia" if nothing else is."""
    is_contrast = (
        clause.contrasted or "compare" in sheet.cues or sheet.is_word(clause.first - 1, "by")
    )
    span = sheet.span(clause.first, clause.last)
    sheet.things.append(Thing(*span, term, "series" if is_contrast else "listed"))


def _is_about_time(sheet: Sheet, clause: Clause) -> bool:
    if any(isinstance(item, Period) for item in clause.operands) or clause.about == "date":
        return True
    left, right = sheet.term(clause.first - 1), sheet[clause.last + 1]
    is_stated = clause.is_linked_by("link:is", "compare") or not clause.links
    if left is not None and _is_plain_number(sheet.schema, left) and not only_groups(sheet, clause):
        is_marked = sheet.is_word(clause.first - 2, "link:with", "link:has")
        if (is_stated and clause.links) or (
            is_marked and not clause.is_linked_by("link:in", "link:from")
        ):
            return False
        if clause.ranged or is_stated:
            return bool(sheet.schema.times(sheet.tables)) and not sheet.schema.is_identifier(left)
    return not (clause.operator and isinstance(right, Thing | Entity))


def _is_plain_number(schema: Schema, term: Term) -> bool:
    return schema.is_numeric(term) and is_per_row(term) and not schema.is_time(term)


def _of_periods(sheet: Sheet, clause: Clause) -> Condition | None:
    schema = sheet.schema
    left = sheet.term(clause.first - 1)
    is_hourly = getattr(clause.operands[0], "cycle", None) == "hour_of_day"
    is_cut = isinstance(left, Bucket) and clause.is_linked_by("link:is", "compare:=", "compare:!=")
    left = left.of if is_cut and isinstance(left, Bucket) else left
    column: Time | None
    if isinstance(left, ColumnRef | SpelledTime) and schema.is_time(left):
        column = left
        if not sheet.is_word(clause.first - 2, "by"):
            clause.first -= 1
    else:
        column = time_column(sheet, clause.first, is_hourly)
    periods = [
        item if isinstance(item, Period) else year_period(item)
        for item in clause.operands
        if isinstance(item, Period | Number)
    ]
    found = period_test(sheet, column, clause.operator, periods, clause.ranged) if column else None
    if found is None:
        sheet.doubt("no time", Word(*sheet.span(clause.first, clause.last)))
        sheet.put(clause.first, clause.last)
        return None
    if periods[0].cycle == "weekday" and clause.about == "date":
        # "Since Monday" and "weeks starting on Sunday" are no tests of the weekday.
        sheet.doubt("unplaced", Word(*sheet.span(clause.first, clause.last)))
    test, cut = found
    if cut and not clause.negated and not clause.ranged and len(periods) > 1:
        _offer_as_dimension(sheet, clause, cut)
    return test


def _negate(sheet: Sheet, condition: Condition, clause: Clause) -> Condition:
    """Those who do not have a dog have no dog, which is more than having another pet."""
    tables = tables_of(condition)
    if (
        tables
        and sheet.schema.fans_out(sheet.tables[0], tables[0])
        and clause.is_linked_by("link:has", "verb", "link:does")
    ):
        return Not(negated=Related(related=tables[0], where=(condition,)))
    if clause.is_linked_by("not:remove"):
        sheet.removed.append(Filter(0, 0, condition))
    return Not(negated=condition)
