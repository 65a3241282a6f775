"""Numbers, dates and text that mean themselves."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress

from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Mention,
    Number,
    Period,
    Text,
)
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.query.reading import Constant
from nl2viz_widget.text.numbers import digits

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:]+)?")
_UNBROKEN = re.compile(r"[\w/@.#:-]*[\w/]", re.ASCII)
_YEAR_AND_MONTH = re.compile(r"(\d{4})[-/](\d\d?)")


def literals(message: Message) -> Iterator[Mention]:
    for at, token in enumerate(message.tokens):
        if token.kind == "quoted" and _MOMENT.fullmatch(token.text):
            with suppress(ValueError, OverflowError):
                moment = dt.datetime.fromisoformat(token.text)
                step = dt.timedelta(seconds=1) if ":" in token.text else dt.timedelta(1)
                yield _period(at, at + 1, moment, moment + step)
        if token.kind == "quoted":
            yield Text(at, at + 1, token.text, cost=weights.FILLER)
        elif token.kind == "number" and len(token.text) < 20:
            with suppress(ValueError):
                yield Number(at, at + 1, digits(token), cost=weights.WORD)
            if month := _YEAR_AND_MONTH.fullmatch(
                message.quote(at, min(at + 3, len(message.tokens)))
            ):
                with suppress(ValueError, OverflowError):
                    first = dt.date(int(month[1]), int(month[2]), 1)
                    yield _period(at, at + 3, first, (first + dt.timedelta(31)).replace(day=1))
        elif token.kind == "date":
            with suppress(ValueError, OverflowError):
                day = dt.date(*map(int, re.split("[-/]", token.text)))
                yield _period(at, at + 1, day, day + dt.timedelta(1))


def sought(message: Message) -> Iterator[Text]:
    """After "contains" or "starts with", text needs no quotation marks: /api/v2, A or S."""
    tokens = message.tokens
    for (_, start), senses in list(message.senses.items()):
        if {"contains", "starts", "ends"} & set(senses.get("compare", ())) and not senses.keys() & {
            "cue",
            "filler",
        }:
            while start < len(tokens) and (
                found := _UNBROKEN.match(message.text, tokens[start].start)
            ):
                end = sum(token.start < found.end() for token in tokens)
                is_word = (
                    message.is_grammar(start)
                    and end == start + 1
                    and not message.is_capitalised(start)
                )
                if not is_word and not any(
                    s == start and "compare" in its for (s, _), its in message.senses.items()
                ):
                    yield Text(start, end, found[0], cost=weights.JOINED)
                if "or" not in message.senses.get((end, end + 1), {}).get("link", ()):
                    break
                start = end + 1


def _period(start: int, end: int, since: dt.date, until: dt.date) -> Period:
    return Period(start, end, Constant(value=since), Constant(value=until), cost=weights.WORD)
