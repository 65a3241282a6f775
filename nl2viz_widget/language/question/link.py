"""Find everything that each span of a message may mention. The spans overlap."""

import datetime as dt
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from nl2viz_widget.language.question import weights
from nl2viz_widget.language.question.mentions import (
    Mention,
    Number,
    Period,
    Style,
    Text,
    Thing,
    Unknown,
    Word,
    table_of,
)
from nl2viz_widget.language.question.message import Message, senses_of
from nl2viz_widget.language.question.schema import Schema
from nl2viz_widget.language.question.taught import taught
from nl2viz_widget.language.question.values import near_values, stored_values
from nl2viz_widget.query.reading import Constant

# Each table searched for values costs a sample, which on a server is a query.
MOST_TABLES_SEARCHED = 12
_YEAR_AND_MONTH = re.compile(r"(\d{4})[-/](\d\d?)")


def link(
    message: Message,
    schema: Schema,
    styles: Iterable[Style],
    glossary: Mapping[str, str],
    current: Sequence[str],
) -> list[Mention]:
    """`current` holds the tables of the chart that is being refined."""
    mentions: list[Mention] = [
        *(_in_place(name, message) for name in schema.names.link(message)),
        *taught(message, glossary, schema),
        *_words(message),
        *_literals(message),
        *styles,
    ]
    tables = _likely_tables(mentions, schema, current)
    everywhere = range(len(message.tokens))
    doubtful = {at for at in everywhere if _may_be_value(message, at)}
    mentions += stored_values(message, schema, tables, doubtful, scan=False)
    if unknown := _unexplained(mentions, message, weights.OPEN_WORD + weights.GAP):
        mentions += stored_values(message, schema, tables, unknown, scan=True)
    if unknown := _unexplained(mentions, message, weights.LOOSE + weights.WORD + weights.GAP):
        mentions += near_values(message, schema, tables, unknown)
    # A sure link is never passed over as noise.
    unsure = _unexplained(mentions, message, weights.TYPO)
    mentions = [m for m in mentions if m.cost != weights.OPEN_WORD or m.start in unsure]
    alone = {mention.start for mention in mentions if mention.end - mention.start == 1}
    return mentions + [
        Unknown(at, at + 1, cost=weights.UNKNOWN) for at in everywhere if at not in alone or at in unsure
    ]


def _words(message: Message) -> Iterator[Word]:
    for (start, end), senses in message.senses.items():
        if senses.keys() <= {"filler", "cue", "verb", "noun", "side"}:
            cost = weights.FILLER if senses.keys() & {"filler", "cue"} else weights.OPEN_WORD
        else:
            cost = weights.WORD if message.is_closed(start, end) else weights.FILLER
        yield Word(start, end, senses=senses, cost=cost)
    for at, token in enumerate(message.tokens):
        if token.kind == "mark" and not message.kinds(at, at + 1):
            yield Word(at, at + 1, senses={"filler": ("any",)}, cost=weights.FILLER)
        for spelling in message.respellings(at):
            if senses := senses_of(spelling):
                yield Word(at, at + 1, senses=senses, cost=weights.OPEN_WORD + weights.GAP / 2)


def _literals(message: Message) -> Iterator[Mention]:
    for at, token in enumerate(message.tokens):
        if token.kind == "quoted":
            yield Text(at, at + 1, token.text, cost=weights.FILLER)
        elif token.kind == "number" and len(token.text) < 20:
            digits = token.text.replace(",", "")
            with suppress(ValueError):
                value = float(digits) if "." in digits else int(digits)
                yield Number(at, at + 1, value, cost=weights.WORD)
            if month := _YEAR_AND_MONTH.fullmatch(message.quote(at, min(at + 3, len(message.tokens)))):
                with suppress(ValueError, OverflowError):
                    first = dt.date(int(month[1]), int(month[2]), 1)
                    yield _period(at, at + 3, first, (first + dt.timedelta(31)).replace(day=1))
        elif token.kind == "date":
            with suppress(ValueError, OverflowError):
                day = dt.date(*map(int, re.split("[-/]", token.text)))
                yield _period(at, at + 1, day, day + dt.timedelta(1))


def _period(start: int, end: int, since: dt.date, until: dt.date) -> Period:
    return Period(start, end, Constant(value=since), Constant(value=until), cost=weights.WORD)


def _in_place(name: Mention, message: Message) -> Mention:
    """A name keeps the senses of its words, and is less likely where a verb should stand."""
    senses = message.senses.get((name.start, name.end))
    if not senses:
        return name
    is_command = senses.keys() & {"filler", "sort"} and message.opens_command(name.start)
    extra = weights.IDLE_WORD if is_command and name.end - name.start == 1 else 0.0
    if isinstance(name, Thing) and "grain" in senses:
        return replace(name, cost=name.cost + extra, senses={"grain": senses["grain"]})
    return replace(name, cost=name.cost + extra)


def _may_be_value(message: Message, at: int) -> bool:
    if message.tokens[at].kind == "mark":
        return False
    return not message.is_grammar(at) or message.is_capitalised(at) or message.follows_name(at)


def _unexplained(mentions: Iterable[Mention], message: Message, cost: float) -> set[int]:
    """The tokens that no mention explains for less than this."""
    known = {
        at
        for mention in mentions
        if mention.cost < cost and not isinstance(mention, Text)
        for at in range(mention.start, mention.end)
    }
    return set(range(len(message.tokens))) - known


def _likely_tables(mentions: Iterable[Mention], schema: Schema, current: Sequence[str]) -> list[str]:
    fit: dict[str, float] = defaultdict(float, dict.fromkeys(current, math.inf))
    for mention in mentions:
        if table := table_of(mention):
            fit[table] += weights.UNKNOWN - mention.cost
    named = sorted(fit, key=lambda table: (-fit[table], schema.place[table]))
    if len(schema.tables) <= MOST_TABLES_SEARCHED or not named:
        return list(dict.fromkeys([*named, *islice(schema.tables, MOST_TABLES_SEARCHED)]))
    return list(dict.fromkeys(schema.near(named[:3])))[:MOST_TABLES_SEARCHED]
