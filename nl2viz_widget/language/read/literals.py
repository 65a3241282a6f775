"""Every number, period and quotation in a message. The reader picks among those that overlap."""

import datetime as dt
import re
from collections.abc import Iterator

from nl2viz_widget.language.link.literals import literals, sought
from nl2viz_widget.language.link.mentions import Mention, Number, Period, Text, Word
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.numbers import read_numbers, read_periods
from nl2viz_widget.language.link.row import Question, Row, drop_filler
from nl2viz_widget.query.reading import Constant
from nl2viz_widget.text.vocabulary import lexicon

Literal = Number | Period | Text
# "p95", "top10".
_NUMBERED = re.compile(r"(?:p|top|bottom)([0-9]{1,3})")
_OF_LITERALS = {"month", "months", "weekday", "moment", "recent", "scale", "number", "clock"}


def literals_of(question: Question, home: str) -> list[Literal]:
    message = question.message
    spelled = list(literals(message))
    row = Row(question, _tiled(message, spelled), home)
    drop_filler(row)
    read_numbers(row)
    numbers = [item for item in row.items if isinstance(item, Number)]
    read_periods(row)
    found: dict[object, Literal] = {}
    for item in (*row.items, *numbers, *spelled, *sought(message), *_in_words(message)):
        if isinstance(item, Literal):
            found.setdefault(identity(item), item)
    return [*found.values(), *_decades(message, spelled)]


def identity(literal: Literal) -> object:
    if isinstance(literal, Period):
        return literal.since, literal.until, literal.cycle, literal.places
    return (literal.start, literal.value) if isinstance(literal, Number) else literal.text


def _tiled(message: Message, spelled: list[Mention]) -> list[Mention]:
    """The longest literal or phrase at each place; the words of literals come before others."""
    words = [Word(start, end, senses=senses) for (start, end), senses in message.senses.items()]
    items: list[Mention] = []
    at = 0
    while at < len(message.tokens):
        here = [item for item in (*spelled, *words) if item.start == at]
        fitting = [i for i in here if not isinstance(i, Word) or i.senses.keys() & _OF_LITERALS]
        items.append(max(fitting or here, key=lambda item: item.end, default=Word(at, at + 1)))
        at = items[-1].end
    return items


def _in_words(message: Message) -> Iterator[Literal]:
    for (start, end), senses in message.senses.items():
        yield from (Number(start, end, int(value)) for value in senses.get("number", ()))
    for at, token in enumerate(message.tokens):
        if numbered := _NUMBERED.fullmatch(token.text):
            yield Number(at, at + 1, int(numbered[1]))
    for start, end, kind, meaning, _ in lexicon("literal").matches(message.tokens):
        if kind == "number":
            yield Number(start, end, int(meaning))
        else:
            places = tuple(map(int, meaning.split()))
            yield Period(start, end, cycle="month_of_year", places=places)


def _decades(message: Message, spelled: list[Mention]) -> Iterator[Period]:
    """ "The 1990s", and "the 90s"."""
    for number in spelled:
        if isinstance(number, Number) and "range" in message.kinds(number.end, number.end + 1):
            year = int(number.value)
            year += 0 if year > 99 else 1900 if year > 20 else 2000
            if year % 10 == 0 and 1000 < year < 3000:
                since, until = (Constant(value=dt.date(y, 1, 1)) for y in (year, year + 10))
                yield Period(number.start, number.end + 1, since, until)
