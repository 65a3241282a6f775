"""Find everything that each span of a message may mention. The spans overlap."""

import datetime as dt
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from nl2viz_widget.language.question import weights
from nl2viz_widget.language.question.mentions import (
    Entity,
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
from nl2viz_widget.language.question.spelling import traits
from nl2viz_widget.language.question.taught import taught
from nl2viz_widget.language.question.values import near_values, stored_values
from nl2viz_widget.query.reading import Constant

# Each table searched for values costs a sample, which on a server is a query.
MOST_TABLES_SEARCHED = 12
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:]+)?")
_UNBROKEN = re.compile(r"[\w/@.#:-]*[\w/]", re.ASCII)
_PERCENTILE = re.compile(r"p([1-9][0-9]?)")
_YEAR_AND_MONTH = re.compile(r"(\d{4})[-/](\d\d?)")


def link(
    message: Message,
    schema: Schema,
    styles: Iterable[Style],
    glossary: Mapping[str, str],
    current: Sequence[str],
) -> list[Mention]:
    """`current` holds the tables of the chart that is being refined."""
    names = schema.names.link(message)
    tables_at = {(m.start, m.end): m.cost for m in names[::-1] if isinstance(m, Entity)}
    exact = {m.start for m in names if isinstance(m, Thing) and m.cost < weights.WORD}
    mentions: list[Mention] = [
        *(_in_place(_as_measure(name, names, message), message, tables_at) for name in names),
        *taught(message, glossary, schema),
        *_words(message, exact),
        *_literals(message),
        *_sought(message),
        *(part for style in styles for part in _trimmed(style, message, exact)),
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
    mentions += _light_nouns(message, names)
    alone = {mention.start for mention in mentions if mention.end - mention.start == 1}
    return mentions + [
        Unknown(at, at + 1, cost=weights.UNKNOWN) for at in everywhere if at not in alone or at in unsure
    ]


def _trimmed(style: Style, message: Message, names: Collection[int]) -> Iterator[Style]:
    """In "by type as a pie", the style does not start until after the column."""
    if "named" in message.senses.get((style.start, style.start + 1), {}).get("link", ()):
        # "The film titled X", if the data holds an X.
        style = replace(style, cost=style.cost + weights.IDLE_WORD)
    is_grouping = message.ends_with(style.start, "by")
    if is_grouping and style.start in names and style.end - style.start > 1:
        yield replace(style, start=style.start + 1)
        style = replace(style, cost=style.cost + weights.WRONG_OWNER)
    yield style


def _words(message: Message, names: Collection[int]) -> Iterator[Word]:
    for (start, end), senses in message.senses.items():
        if senses.keys() <= {"filler", "cue", "verb", "noun", "side"}:
            filler = weights.FILLER if end - start == 1 else weights.FILLER_PHRASE
            cost = filler if senses.keys() & {"filler", "cue"} else weights.OPEN_WORD
        else:
            cost = weights.WORD if message.is_closed(start, end) else weights.FILLER
        # "Amount of" counts, but not where a column is called "amount".
        if "aggregate" in senses and start in names and "total" not in message.singulars[start:end]:
            cost += weights.GUESS
        yield Word(start, end, senses=senses, cost=cost)
    for at, token in enumerate(message.tokens):
        if token.kind == "mark" and not message.kinds(at, at + 1):
            yield Word(at, at + 1, senses={"filler": ("any",)}, cost=weights.FILLER)
        if rank := _PERCENTILE.fullmatch(token.text):
            senses = {"aggregate": (f"percentile {rank[1]}",)}
            yield Word(at, at + 1, senses=senses, cost=weights.WORD)
        for spelling in message.respellings(at):
            if senses := senses_of(spelling):
                yield Word(at, at + 1, senses=senses, cost=weights.OPEN_WORD + weights.GAP / 2)


def _light_nouns(message: Message, names: Iterable[Mention]) -> Iterator[Word]:
    """Beside a name, "type" or "name" may add nothing to it, whatever columns are so called."""
    sure = [name for name in names if name.cost < weights.LOOSE]
    for (start, end), senses in message.senses.items():
        if "light" in senses.get("noun", ()):
            follows = any(name.end == start for name in sure)
            is_of = "of" in message.senses.get((end, end + 1), {}).get("link", ())
            if follows or (is_of and any(1 <= name.start - end <= 3 for name in sure)):
                yield Word(start, end, senses=senses, cost=weights.FILLER)


def _literals(message: Message) -> Iterator[Mention]:
    for at, token in enumerate(message.tokens):
        if token.kind == "quoted" and _MOMENT.fullmatch(token.text):
            with suppress(ValueError, OverflowError):
                moment = dt.datetime.fromisoformat(token.text)
                step = dt.timedelta(seconds=1) if ":" in token.text else dt.timedelta(1)
                yield _period(at, at + 1, moment, moment + step)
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


def _sought(message: Message) -> Iterator[Text]:
    """After "contains" or "starts with", text needs no quotation marks: /api/v2, A or S."""
    tokens = message.tokens
    for (_, start), senses in list(message.senses.items()):
        if {"contains", "starts", "ends"} & set(senses.get("compare", ())) and not senses.keys() & {"cue", "filler"}:
            while start < len(tokens) and (found := _UNBROKEN.match(message.text, tokens[start].start)):
                end = sum(token.start < found.end() for token in tokens)
                is_word = message.is_grammar(start) and end == start + 1 and not message.is_capitalised(start)
                if not is_word and not any(s == start and "compare" in its for (s, _), its in message.senses.items()):
                    yield Text(start, end, found[0], cost=weights.JOINED)
                if "or" not in message.senses.get((end, end + 1), {}).get("link", ()):
                    break
                start = end + 1


def _period(start: int, end: int, since: dt.date, until: dt.date) -> Period:
    return Period(start, end, Constant(value=since), Constant(value=until), cost=weights.WORD)


def _as_measure(name: Mention, names: Iterable[Mention], message: Message) -> Mention:
    """Of a table `sales` with a column of sales, the column is meant, unless they are counted."""
    if not isinstance(name, Entity) or message.ends_with(name.start, "aggregate", "count"):
        return name
    is_money = "money" in traits(name.table)
    for other in names:
        column = getattr(other.term, "column", "") if isinstance(other, Thing) else ""
        is_own = (other.start, other.end, table_of(other)) == (name.start, name.end, name.table)
        if is_own and traits(column) & {"additive", "intensive"} and (is_money or other.cost < weights.WORD):
            return replace(name, cost=other.cost + weights.GUESS)
    return name


def _in_place(name: Mention, message: Message, tables: Mapping[tuple[int, int], float]) -> Mention:
    """A name is less likely where a verb should stand, and a key where its table is named."""
    is_key = isinstance(name, Thing) and "identifier" in traits(getattr(name.term, "column", ""))
    if is_key and tables.get((name.start, name.end), math.inf) < name.cost + weights.OMITS_MODIFIER:
        if "identifier" not in traits(message.quote(name.start, name.end)):
            name = replace(name, cost=name.cost + weights.IDLE_WORD)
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
