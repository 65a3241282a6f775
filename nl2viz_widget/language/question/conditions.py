"""Find each condition's operands, operator and subject, and turn it into a filter."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from nl2viz_widget.language.question import weights
from nl2viz_widget.language.question.grains import time_column
from nl2viz_widget.language.question.mentions import (
    Entity,
    Filter,
    Mention,
    Number,
    Period,
    Text,
    Thing,
    Unknown,
    Value,
    Word,
)
from nl2viz_widget.language.question.numbers import is_year, year_period
from nl2viz_widget.language.question.sheet import Sheet
from nl2viz_widget.language.question.terms import COUNT, counted
from nl2viz_widget.language.question.comparisons import number_test, period_test, text_test, value_test
from nl2viz_widget.query.reading import (
    Aggregate,
    ColumnRef,
    Compare,
    Condition,
    Nested,
    Not,
    Reading,
    Related,
    Term,
)
from nl2viz_widget.query.walk import is_per_row, tables_of

_BEFORE_OPERAND = (
    "compare", "not", "verb", "link:is", "link:in", "link:of", "link:from", "link:between",
    "link:named", "link:has", "link:does", "link:to",
)  # fmt: skip
_BETWEEN_OPERANDS = ("link:and", "link:or", "link:to", "stop:comma", "versus")
_SEARCHES = ("contains", "starts", "ends")
_COPULAS = ("link:is", "link:named", "link:between", "compare")


@dataclass
class Clause:
    """The items from `first` to `last` state one condition."""

    first: int
    last: int
    operands: list[Mention]
    operator: str = ""
    # The kind of column that the operator is about: "older than".
    about: str = ""
    ranged: bool = False
    contrasted: bool = False
    either: bool = False
    negated: bool = False
    # The words between the subject and the operands.
    links: list[Mention] = field(default_factory=list)

    def is_linked_by(self, *senses: str) -> bool:
        return any(link.has(*senses) for link in self.links)


def read_conditions(sheet: Sheet) -> None:
    at = 0
    while at < len(sheet.items):
        if _is_operand(sheet, at):
            clause = _gather(sheet, at)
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
    is_term = isinstance(item, Thing) or sheet.is_word(at, "aggregate")
    return is_term and not sheet[at - 1].has("by", "cue", "filler", "link")


def _gather(sheet: Sheet, at: int) -> Clause:
    clause = Clause(at, at, [sheet[at]])
    while sheet.is_word(clause.first - 1, *_BEFORE_OPERAND):
        word = sheet[clause.first - 1]
        if word.has("link:to") and not word.has("compare") and clause.links:
            break
        clause.first -= 1
        clause.links.append(word)
        clause.negated ^= word.has("not")
        if word.has("compare") and not clause.operator:
            clause.operator, _, clause.about = word.meaning("compare").partition(" ")
        if word.has("not") and word.has("not:remove"):
            break
    while True:
        after = sheet.skip(clause.last + 1, 1, *_BETWEEN_OPERANDS)
        joiners = sheet.items[clause.last + 1 : after]
        after = sheet.skip(after, 1, "link:in", "link:from")
        if not joiners or not _are_alike(sheet, clause, after):
            return clause
        is_range = any(word.has("link:to") for word in joiners) or clause.is_linked_by("link:between")
        clause.ranged = is_range and len(clause.operands) == 1
        clause.contrasted |= any(word.has("versus") for word in joiners)
        clause.either |= any(word.has("link:or") for word in joiners)
        clause.operands.append(sheet[after])
        clause.last = after


def _are_alike(sheet: Sheet, clause: Clause, at: int) -> bool:
    one, other = clause.operands[0], sheet[at]
    if isinstance(one, Value) and isinstance(other, Value):
        return one.column == other.column
    if isinstance(one, Value | Text | Unknown):
        return isinstance(other, Value | Text | Unknown) and clause.operator in _SEARCHES
    if isinstance(one, Period) or isinstance(other, Period):
        return all(isinstance(item, Period) or is_year(item) for item in (one, other))
    is_compared = clause.operator not in ("", "=")
    return isinstance(one, Number) and isinstance(other, Number) and not is_compared


def _condition(sheet: Sheet, clause: Clause) -> Condition | None:
    operand = clause.operands[0]
    is_quoted = sheet.message.tokens[operand.start].kind == "quoted"
    if is_quoted and not clause.operator and clause.is_linked_by("link:has") and sheet.is_word(clause.first - 2, "link:with"):
        clause.operator = "contains"
    if clause.operator in _SEARCHES and (search := _search(sheet, clause)):
        return search
    if isinstance(operand, Value):
        return _of_values(sheet, clause, operand.column)
    if isinstance(operand, Text | Unknown):
        subject = sheet.term(clause.first - 1)
        if isinstance(subject, ColumnRef) and sheet.schema.is_text(subject):
            sheet.doubt("no value", operand, subject)
        return None
    if isinstance(operand, Thing | Word):
        return _against_term(sheet, clause, operand)
    if all(isinstance(item, Period) or is_year(item) for item in clause.operands):
        if _is_about_time(sheet, clause):
            return _of_periods(sheet, clause)
    return _of_numbers(sheet, clause)


def _take_left(sheet: Sheet, clause: Clause) -> None:
    """The subject is used up, unless it is also shown: "sales by region, without Asia"."""
    at = clause.first - 1
    thing = sheet[at]
    is_shown = sheet.is_word(at - 1, "by") or (isinstance(thing, Thing) and thing.role)
    is_stated = not clause.links or clause.ranged or clause.is_linked_by(*_COPULAS, "link:of")
    if not is_shown and (is_stated or sheet.is_word(at - 1, "link:with", "link:has")):
        clause.first = at


def _search(sheet: Sheet, clause: Clause) -> Condition | None:
    subject = sheet.term(clause.first - 1)
    operand = clause.operands[0]
    within = sheet.term(clause.last + 2) if sheet.is_word(clause.last + 1, "link:in") else None
    if within is not None and sheet.schema.is_text(within):
        # "With the word X in the title".
        subject, clause.last = within, clause.last + 2
    elif isinstance(subject, Aggregate) and subject.of and isinstance(tally := sheet[clause.first - 1], Thing):
        # "How many messages mention X".
        subject, sheet.items[clause.first - 1] = subject.of, replace(tally, term=COUNT)
    elif subject is not None and sheet.schema.is_text(subject):
        _take_left(sheet, clause)
    elif isinstance(operand, Value):
        return None
    else:
        left = sheet[sheet.skip(clause.first - 1, -1, "link:that", "link:with")]
        subject = left.term if isinstance(left, Thing) else None
        if isinstance(left, Entity):
            subject = sheet.schema.label(left.table)
    if subject is None or not sheet.schema.is_text(subject):
        return None
    texts = [item.text if isinstance(item, Text) else sheet.text(item).strip("\"'“”") for item in clause.operands]
    return text_test(subject, clause.operator, texts)


def _of_values(sheet: Sheet, clause: Clause, column: ColumnRef) -> Condition | None:
    schema = sheet.schema
    left, right = sheet.term(clause.first - 1), sheet[clause.last + 1]
    if clause.operator not in ("", "=", "!=", *_SEARCHES) and not clause.is_linked_by("by"):
        if not schema.column(column).order:
            return None
    is_named = True
    if left == column:
        _take_left(sheet, clause)
    elif isinstance(right, Thing) and right.term == column and not right.role:
        clause.last += 1
    else:
        is_named = isinstance(right, Entity) and right.table == column.table
        if isinstance(left, ColumnRef) and schema.is_text(left) and clause.is_linked_by(*_COPULAS):
            sheet.doubt("no value", clause.operands[0], left)
    if not is_named:
        sheet.cost += weights.GAP + weights.KEY_AS_DIMENSION * bool(schema.target(column))
    if len(clause.operands) > 1 and not clause.negated and not clause.either:
        _offer_as_dimension(sheet, clause, column)
    values = [item for item in clause.operands if isinstance(item, Value)]
    return value_test(schema, column, clause.operator, values)


def _offer_as_dimension(sheet: Sheet, clause: Clause, term: Term) -> None:
    """ "Europe vs Asia" is drawn apart; "in Europe and Asia" is, if nothing else is."""
    is_contrast = clause.contrasted or "compare" in sheet.cues or sheet.is_word(clause.first - 1, "by")
    span = sheet.span(clause.first, clause.last)
    sheet.things.append(Thing(*span, term, "series" if is_contrast else "listed"))


def _is_about_time(sheet: Sheet, clause: Clause) -> bool:
    if any(isinstance(item, Period) for item in clause.operands) or clause.about == "date":
        return True
    left, right = sheet.term(clause.first - 1), sheet[clause.last + 1]
    is_stated = clause.is_linked_by("link:is", "compare") or not clause.links
    if left is not None and sheet.schema.is_numeric(left) and is_per_row(left) and not sheet.schema.is_time(left):
        is_marked = sheet.is_word(clause.first - 2, "link:with", "link:has")
        if (is_stated and clause.links) or (is_marked and not clause.is_linked_by("link:in")):
            return False
        if clause.ranged or is_stated:
            return bool(sheet.schema.times(sheet.tables)) and not sheet.schema.is_identifier(left)
    return not (clause.operator and isinstance(right, Thing | Entity))


def _of_periods(sheet: Sheet, clause: Clause) -> Condition | None:
    schema = sheet.schema
    left = sheet.term(clause.first - 1)
    column: ColumnRef | None
    if isinstance(left, ColumnRef) and schema.is_time(left):
        column = left
        if not sheet.is_word(clause.first - 2, "by"):
            clause.first -= 1
    else:
        column = time_column(sheet, clause.first)
    periods = [item if isinstance(item, Period) else year_period(item) for item in clause.operands if isinstance(item, Period | Number)]
    found = period_test(sheet, column, clause.operator, periods, clause.ranged) if column else None
    if found is None:
        sheet.doubt("no time", Word(*sheet.span(clause.first, clause.last)))
        sheet.put(clause.first, clause.last)
        return None
    test, cut = found
    if cut and not clause.negated and not clause.ranged and len(periods) > 1:
        _offer_as_dimension(sheet, clause, cut)
    return test


def _of_numbers(sheet: Sheet, clause: Clause) -> Condition | None:
    numbers = [item for item in clause.operands if isinstance(item, Number)]
    subject = _numeric_subject(sheet, clause, numbers[-1]) if numbers else None
    if subject is None:
        return None
    if sheet.schema.is_measure(subject) and (clause.operator or clause.ranged):
        sheet.tested.append(subject)
    return number_test(sheet.schema, subject, clause.operator, numbers, clause.ranged)


def _numeric_subject(sheet: Sheet, clause: Clause, number: Number) -> Term | None:
    schema = sheet.schema
    left, right = sheet.term(clause.first - 1), sheet[clause.last + 1]
    is_compared = bool(clause.operator or clause.ranged)
    if number.unit == "count":
        return COUNT
    fits_left = left is not None and schema.is_numeric(left) and _is_subject(sheet, clause, left)
    if number.unit == "code" and not fits_left:
        return _holder(sheet, range(int(number.value) - 99, int(number.value) + 1))
    is_stated = clause.is_linked_by("link:is") or sheet.is_word(clause.first - 2, "link:with", "link:has")
    if not (fits_left and (is_stated or not clause.links and schema.is_identifier(left or right))):  # type: ignore[arg-type]
        if isinstance(right, Thing) and schema.is_numeric(right.term) and not right.role:
            if is_per_row(right.term) and not schema.is_identifier(right.term):
                clause.last += 1
                return right.term
        is_noun = isinstance(right, Thing | Entity) or sheet.is_word(clause.last + 1, "noun:row")
        is_had = sheet.is_word(clause.first - 1, "link:with") or clause.is_linked_by("link:has")
        if is_noun and (is_had or (is_compared and not fits_left)):
            clause.last += 1
            return counted(sheet, right).term
    concept = number.unit if number.unit != "percent" else ""
    concept = clause.about if clause.about not in ("", "date") else concept
    is_shown = sheet.is_word(clause.first - 2, "by")
    if left is not None and fits_left and not (clause.about == concept != "" or concept == "age"):
        if not (is_shown and schema.is_time(left)) and (is_compared or is_per_row(left)):
            _take_left(sheet, clause)
            return left
    if concept and (column := schema.about(concept, sheet.tables)):
        if left == column:
            _take_left(sheet, clause)
        if concept != "money" or all(map(_is_tally, _measures(sheet))):
            return column
    if not is_compared:
        return _holder(sheet, [number.value]) if number.value >= 100 else None
    if isinstance(sheet[clause.first - 1], Filter) or sheet.is_word(clause.first - 1, "link:and", "link:or"):
        if sheet.tested:
            return sheet.tested[-1]
    sheet.cost += weights.GUESS
    measures = _measures(sheet)
    if not measures and sheet.question.previous:
        measures = list(sheet.question.previous.measures)
    if measures and not (_is_tally(measures[0]) and _measures(sheet)):
        return measures[0]
    # "Passengers over 60".
    is_person = isinstance(sheet[clause.first - 1], Entity | Thing) or sheet[clause.first - 1].has("noun")
    return schema.about("age", sheet.tables) if is_person and number.value < 120 else None


def _is_subject(sheet: Sheet, clause: Clause, term: Term) -> bool:
    """No id is tested in "customers over 60", and no count in "number of orders over 100"."""
    if sheet.schema.is_identifier(term):
        return sheet.says_column(sheet[clause.first - 1]) or not (clause.ranged or clause.links)
    if _is_tally(term):
        return clause.is_linked_by("link:is") or sheet.is_word(clause.first - 2, "link:with", "link:has")
    return True


def _measures(sheet: Sheet) -> list[Term]:
    terms = (item.term for item in sheet.items if isinstance(item, Thing))
    return [term for term in terms if sheet.schema.is_measure(term)]


def _holder(sheet: Sheet, codes: Collection[float]) -> ColumnRef | None:
    """The one column of codes that holds a bare number: "404 responses"."""
    schema = sheet.schema
    columns = [ref for ref in schema.columns(sheet.tables[0])[:50] if schema.is_discrete(ref)]
    holders = [ref for ref in columns if any(v in codes for v in schema.profile(ref).values)]
    return holders[0] if len(holders) == 1 else None


def _against_term(sheet: Sheet, clause: Clause, operand: Mention) -> Condition | None:
    """ "Above the average", "revenue greater than cost"."""
    schema = sheet.schema
    other = operand.term if isinstance(operand, Thing) else None
    subject = sheet.term(clause.first - 1)
    if clause.about not in ("", "date") and subject != schema.about(clause.about, sheet.tables):
        subject = schema.about(clause.about, sheet.tables)
    elif subject is not None and (schema.is_measure(subject) or schema.is_temporal(subject)) and not _is_count(subject, other):
        if not isinstance(other, Aggregate) or other.of == subject or not is_per_row(subject):
            _take_left(sheet, clause)
    else:
        subject = other.of if isinstance(other, Aggregate) else next(iter(_measures(sheet)), None)
        if subject is None and sheet.question.previous:
            subject = next(iter(sheet.question.previous.measures), None)
    if subject is None or clause.operator in ("", *_SEARCHES):
        return None
    if other is None:
        other = Aggregate.model_validate({"function": operand.meaning("aggregate"), "of": subject})
    if schema.is_numeric(subject) != schema.is_numeric(other):
        return None
    if isinstance(other, Aggregate) and other.of:
        table = (tables_of(other) or sheet.tables)[0]
        other = Nested(reading=Reading(table=table, measures=(other,)))
    if schema.is_measure(subject):
        sheet.tested.append(subject)
    return Compare.model_validate({"left": subject, "operator": clause.operator, "right": other})


def _negate(sheet: Sheet, condition: Condition, clause: Clause) -> Condition:
    """Those who do not have a dog have no dog, which is more than having another pet."""
    tables = tables_of(condition)
    if tables and sheet.schema.fans_out(sheet.tables[0], tables[0]):
        if clause.is_linked_by("link:has", "verb", "link:does"):
            return Not(negated=Related(related=tables[0], where=(condition,)))
    if clause.is_linked_by("not:remove"):
        sheet.removed.append(Filter(0, 0, condition))
    return Not(negated=condition)


def _is_count(subject: Term, other: Term | None) -> bool:
    """In "the number of staff with above average pay", the count is not what is compared."""
    return _is_tally(subject) and isinstance(other, Aggregate)


def _is_tally(term: Term | None) -> bool:
    return isinstance(term, Aggregate) and "count" in term.function
