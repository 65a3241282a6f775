"""The word whose meaning a reading settles, where it plainly settles one."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from nl2viz_widget.core.choices import Settled
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, Number, Thing, Unknown, Value
from nl2viz_widget.query.reading import Bucket, ColumnRef, Compare, Condition, Constant, Reading
from nl2viz_widget.query.walk import find, tables_of

LONGEST_WORD = 30
# A link that costs less than this has every word of the name.
_SPELLED = weights.NAME + weights.OMITS_GENERIC

# A column, or one value of it.
Meaning = tuple[ColumnRef, str | None]


def settled(
    sheet: Sheet, reading: Reading, follows: bool, loose: Iterable[tuple[str, str]] = ()
) -> Settled | None:
    """One column or value of the reading is not named, and one word names nothing else in it.

    A reading that `follows` need not name what the chart has. `loose` holds the words that
    resemble a name in the reading, each with that name.
    """
    previous = sheet.question.previous if follows else None
    used = set(_meanings(reading))
    links = [(mention, meaning) for mention in sheet.offered for meaning in _linked(mention)]
    known = {meaning for mention, meaning in links if _is_spelled(mention)}
    known |= {*(_meanings(previous) if previous else ()), *_implied(sheet, reading)}
    if len(unnamed := used - known) != 1:
        return None
    ((column, value),) = unnamed
    if value is None and _is_tested_unasked(column, reading, sheet):
        return None
    phrases = _free_phrases(sheet, used - unnamed)
    if len(phrases) > 1:
        alike = {sheet.text(mention) for mention, meaning in links if meaning in unnamed}
        alike |= {words for words, name in loose if name == (value or column.column)}
        phrases = [phrase for phrase in phrases if phrase in alike]
    if len(phrases) != 1 or len(phrases[0]) > LONGEST_WORD:
        return None
    columns = tuple(sheet.schema.tables[column.table].column)
    return Settled(
        word=phrases[0], table=column.table, columns=columns, column=column.column, value=value
    )


def _meanings(reading: Reading) -> Iterator[Meaning]:
    rest: list[Condition] = []
    for test in reading.conditions:
        match test:
            case Compare(left=ColumnRef() as column, operator="=", right=Constant(value=str(text))):
                yield column, text
            case _:
                rest.append(test)
    shown = (*reading.dimensions, *reading.measures, *reading.order)
    yield from ((column, None) for column in find(ColumnRef, *shown, *rest))


def _linked(mention: Mention) -> list[Meaning]:
    if isinstance(mention, Value):
        return [(mention.column, text) for text in mention.stored]
    term = mention.term if isinstance(mention, Thing) else None
    return [(column, None) for column in find(ColumnRef, term)] if term else []


def _is_spelled(mention: Mention) -> bool:
    return mention.cost < _SPELLED


def _implied(sheet: Sheet, reading: Reading) -> Iterator[Meaning]:
    """What needs no word: the date of a period, a value's column, and a named table's label."""
    schema = sheet.schema
    times = [*find(Bucket, reading), *filter(schema.is_time, find(ColumnRef, *reading.conditions))]
    yield from ((column, None) for column in find(ColumnRef, *times))
    for mention in filter(_is_spelled, sheet.offered):
        if isinstance(mention, Value):
            yield mention.column, None
        elif isinstance(mention, Entity) and mention.table in tables_of(reading):
            yield schema.label(mention.table), None


def _is_tested_unasked(column: ColumnRef, reading: Reading, sheet: Sheet) -> bool:
    """ "Died" may be `survived = 0`, and then it is not the column `survived`."""
    tests = [*reading.conditions, *find(Compare, *reading.measures, *reading.dimensions)]
    has_number = any(isinstance(mention, Number) for mention in sheet.offered)
    is_compared = has_number and sheet.schema.is_quantity(column)
    return column in find(ColumnRef, *tests) and not is_compared


def _free_phrases(sheet: Sheet, used: set[Meaning]) -> list[str]:
    """Each run of words that are no grammar, spell no name, and stand for nothing else in use."""

    def is_taken(mention: Mention) -> bool:
        if isinstance(mention, Thing | Value | Entity):
            return _is_spelled(mention) or not used.isdisjoint(_linked(mention))
        return not isinstance(mention, Unknown) and mention.cost < weights.OPEN_WORD

    taken = {at for m in sheet.offered if is_taken(m) for at in range(m.start, m.end)}
    places = groupby(range(len(sheet.message.tokens)), taken.__contains__)
    runs = (list(run) for is_used, run in places if not is_used)
    return [sheet.message.quote(run[0], run[-1] + 1) for run in runs]
