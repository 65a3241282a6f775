"""Find what a number, or another term, is compared with."""

from collections.abc import Collection

from nl2viz_widget.language.grammar.clauses import SEARCHES, Clause, only_groups, take_left
from nl2viz_widget.language.grammar.comparisons import (
    number_test,
)
from nl2viz_widget.language.grammar.measures import COUNT, counted, is_tally
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Filter,
    Mention,
    Number,
    Thing,
)
from nl2viz_widget.query.reading import (
    Aggregate,
    ColumnRef,
    Compare,
    Condition,
    Nested,
    Reading,
    Term,
)
from nl2viz_widget.query.walk import is_per_row, tables_of


def of_numbers(sheet: Sheet, clause: Clause) -> Condition | None:
    numbers = [item for item in clause.operands if isinstance(item, Number)]
    subject = _numeric_subject(sheet, clause, numbers[-1]) if numbers else None
    if subject is None:
        return None
    if sheet.schema.is_measure(subject) and clause.compares:
        sheet.tested.append(subject)
    return number_test(sheet.schema, subject, clause.operator, numbers, clause.ranged)


def _numeric_subject(sheet: Sheet, clause: Clause, number: Number) -> Term | None:
    """The noun after the number, the term before it, or what its unit or the question implies."""
    schema = sheet.schema
    before = sheet.term(clause.first - 1)
    left = (
        before
        if before and schema.is_numeric(before) and _is_subject(sheet, clause, before)
        else None
    )
    if number.unit == "count":
        return COUNT
    if number.unit == "code" and not left:
        return _holder(sheet, range(int(number.value) - 99, int(number.value) + 1))
    if right := _subject_after(sheet, clause, left):
        clause.last += 1
        return right
    concept = (
        clause.about if clause.about not in ("", "date") else number.unit.replace("percent", "")
    )
    if left and _takes_number(sheet, clause, left, concept):
        take_left(sheet, clause)
        return left
    if concept and (column := schema.about(concept, sheet.tables)):
        if before == column:
            take_left(sheet, clause)
        if concept != "money" or all(map(is_tally, _measures(sheet))):
            return column
    return _short_year(sheet, clause, number) or _unsaid_subject(sheet, clause, number)


def _subject_after(sheet: Sheet, clause: Clause, left: Term | None) -> Term | None:
    """The "seats" of "over 100 seats", or the count of "with more than 3 orders"."""
    schema, right = sheet.schema, sheet[clause.last + 1]
    is_stated = clause.is_linked_by("link:is") or sheet.is_word(
        clause.first - 2, "link:with", "link:has"
    )
    if left and (is_stated or (not clause.links and schema.is_identifier(left))):
        return None
    if isinstance(right, Thing) and not right.role and _is_stored_number(sheet, right.term):
        return right.term
    is_noun = isinstance(right, Thing | Entity) or sheet.is_word(clause.last + 1, "noun:row")
    is_had = sheet.is_word(clause.first - 1, "link:with") or clause.is_linked_by("link:has")
    return (
        counted(sheet, right).term
        if is_noun and (is_had or (clause.compares and not left))
        else None
    )


def _is_stored_number(sheet: Sheet, term: Term) -> bool:
    return (
        sheet.schema.is_numeric(term) and is_per_row(term) and not sheet.schema.is_identifier(term)
    )


def _takes_number(sheet: Sheet, clause: Clause, left: Term, concept: str) -> bool:
    """Whether the term before the clause is compared, and not a column that a word implies."""
    is_implied = clause.about == concept != "" or concept == "age"
    is_axis = sheet.is_word(clause.first - 2, "by") and sheet.schema.is_time(left)
    return not is_implied and not is_axis and (clause.compares or is_per_row(left))


def _unsaid_subject(sheet: Sheet, clause: Clause, number: Number) -> Term | None:
    """The column that holds the code, the last subject, the measure, or else the age."""
    before, previous = sheet[clause.first - 1], sheet.question.previous
    if not clause.compares:
        return _holder(sheet, [number.value]) if number.value >= 100 else None
    if sheet.tested and (
        isinstance(before, Filter) or sheet.is_word(clause.first - 1, "link:and", "link:or")
    ):
        return sheet.tested[-1]
    sheet.cost += weights.GUESS
    measures = _measures(sheet)
    if measures and not is_tally(measures[0]):
        return measures[0]
    if not measures and previous and previous.measures:
        return previous.measures[0]
    # "Passengers over 60".
    is_person = isinstance(before, Entity | Thing) or before.has("noun")
    return sheet.schema.about("age", sheet.tables) if is_person and number.value < 120 else None


def _short_year(sheet: Sheet, clause: Clause, number: Number) -> ColumnRef | None:
    """The column of two-digit years that holds the number of "in 23" or "since 23"."""
    if number.unit or not (clause.about == "date" or clause.is_linked_by("link:in", "link:from")):
        return None
    years = filter(sheet.schema.is_year, sheet.schema.times(sheet.tables))
    return next((year for year in years if number.value in sheet.schema.profile(year).values), None)


def _is_subject(sheet: Sheet, clause: Clause, term: Term) -> bool:
    """No id is tested in "customers over 60", and no count in "number of orders over 100"."""
    if only_groups(sheet, clause):
        return False
    if sheet.schema.is_identifier(term):
        return sheet.says_column(sheet[clause.first - 1]) or not (clause.ranged or clause.links)
    if is_tally(term):
        is_relative = sheet.is_word(clause.last + 1, "link:owner")
        return (
            is_relative
            or clause.is_linked_by("link:is")
            or sheet.is_word(clause.first - 2, "link:with", "link:has")
        )
    return True


def _measures(sheet: Sheet) -> list[Term]:
    shown = (item for at, item in enumerate(sheet.items) if not _is_grouping(sheet, at))
    terms = (item.term for item in shown if isinstance(item, Thing))
    return [term for term in terms if sheet.schema.is_measure(term)]


def _is_grouping(sheet: Sheet, at: int) -> bool:
    term = sheet.term(at)
    return term is not None and sheet.is_word(at - 1, "by") and sheet.schema.is_discrete(term)


def _holder(sheet: Sheet, codes: Collection[float]) -> ColumnRef | None:
    """The one column of codes that holds a bare number: "404 responses"."""
    schema = sheet.schema
    columns = [ref for ref in schema.columns(sheet.tables[0])[:50] if schema.is_discrete(ref)]
    holders = [ref for ref in columns if any(v in codes for v in schema.profile(ref).values)]
    return holders[0] if len(holders) == 1 else None


def against_term(sheet: Sheet, clause: Clause, operand: Mention) -> Condition | None:
    """Compare with another term: "above the average", "revenue greater than cost"."""
    schema = sheet.schema
    other = operand.term if isinstance(operand, Thing) else None
    subject = sheet.term(clause.first - 1)
    if clause.about not in ("", "date") and subject != schema.about(clause.about, sheet.tables):
        subject = schema.about(clause.about, sheet.tables)
    elif (
        subject is not None
        and (schema.is_measure(subject) or schema.is_temporal(subject))
        and not _is_count(subject, other)
    ):
        if not isinstance(other, Aggregate) or other.of == subject or not is_per_row(subject):
            take_left(sheet, clause)
    else:
        subject = other.of if isinstance(other, Aggregate) else next(iter(_measures(sheet)), None)
        if subject is None and sheet.question.previous:
            subject = next(iter(sheet.question.previous.measures), None)
    if subject is None or clause.operator in ("", *SEARCHES):
        return None
    if other is None:
        if operand.meaning("aggregate").startswith("percentile"):
            return None
        other = Aggregate.model_validate({"function": operand.meaning("aggregate"), "of": subject})
    is_keyed = other == subject or schema.is_identifier(other) != schema.is_identifier(subject)
    if is_keyed and is_per_row(other):
        sheet.doubt("unplaced", operand)
    if schema.is_numeric(subject) != schema.is_numeric(other):
        return None
    if isinstance(other, Aggregate) and other.of:
        table = (tables_of(other) or sheet.tables)[0]
        other = Nested(reading=Reading(table=table, measures=(other,)))
    if schema.is_measure(subject):
        sheet.tested.append(subject)
    return Compare.model_validate({"left": subject, "operator": clause.operator, "right": other})


def _is_count(subject: Term, other: Term | None) -> bool:
    """In "the number of staff with above average pay", the count is not what is compared."""
    return is_tally(subject) and isinstance(other, Aggregate)
