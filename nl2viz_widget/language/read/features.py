"""What the network is told about each node, as names of features."""

import math
from collections.abc import Iterator
from typing import Any

from nl2viz_widget.core.values import Frozen
from nl2viz_widget.language.link.mentions import Number, Period
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.read.draft import Calculation, Filter, Group, Measure, Part, Ranking
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import ColumnRef, Term
from nl2viz_widget.query.walk import children, is_per_row
from nl2viz_widget.semantics.implied import spelled_time
from nl2viz_widget.sources.catalog import Profile
from nl2viz_widget.text.spelling import find, singular, split_name, traits
from nl2viz_widget.text.vectors import rank
from nl2viz_widget.text.vocabulary import lexicon

# For these kinds of phrase, only the kind matters.
_COARSE = {"number", "scale", "month", "months", "weekday", "moment", "color", "palette", "clock"}


def of_words(message: Message, spans: list[tuple[int, int]], words: list[str]) -> list[list[str]]:
    senses: list[set[str]] = [set() for _ in message.tokens]
    phrases = [
        (*span, kind, meaning)
        for span, its in message.senses.items()
        for kind, meanings in its.items()
        for meaning in meanings
    ]
    phrases += [match[:4] for match in lexicon("style").matches(message.tokens)]
    for start, end, kind, meaning in phrases:
        for at in range(start, end):
            senses[at].add(f"sense:{kind}" if kind in _COARSE else f"sense:{kind}:{meaning}")
    return [
        [
            *_of_word(message, start, word),
            f"from start:{min(place, 4)}",
            f"from end:{min(len(words) - place, 4)}",
            *sorted(set.intersection(*senses[start:end])),
        ]
        for place, ((start, end), word) in enumerate(zip(spans, words, strict=True))
    ]


def _of_word(message: Message, at: int, word: str) -> Iterator[str]:
    kind, row = message.tokens[at].kind, rank(word)
    yield f"token:{kind}"
    if kind not in ("number", "date", "quoted"):
        yield f"word:{word}"
        yield f"rarity:{'unknown' if row is None else _size(row) if word.isascii() else ''}"
    if kind == "word" and len(word) > 4:
        yield f"ending:{word[-2:]}"
    if message.is_capitalised(at):
        yield "capital"
    if singular(word) != word:
        yield "plural"


def of_table(schema: Schema, table: str) -> Iterator[str]:
    yield f"tables:{min(len(schema.tables), 3)}"
    yield f"points:{min(sum(key.table == table for key in schema.keys), 3)}"
    yield f"pointed to:{min(sum(key.target == table for key in schema.keys), 2)}"
    yield from (f"trait:{trait}" for trait in sorted(traits(table)))


def of_column(schema: Schema, term: Term) -> Iterator[str]:
    if not isinstance(term, ColumnRef):
        yield from (f"type:{kind_of(term, schema.source)}", f"implied:{type(term).__name__}")
        return
    time = spelled_time(schema, term)
    kind = kind_of(time or term, schema.source)
    if kind in ("float", "duration"):
        kind = "integer" if _is_whole(schema.profile(term)) else "float"
    yield f"type:{kind}"
    tests = {
        "id": schema.is_identifier(term), "year": schema.is_year(term),
        "time": schema.is_time(term), "flag": schema.yes(term), "key": schema.target(term),
        "clock": time and time.spelling == "clock",
        "first": schema.tables[term.table].columns[0].name == term.column,
        "last": schema.tables[term.table].columns[-1].name == term.column,
    }  # fmt: skip
    yield from (f"is:{name}" for name, holds in tests.items() if holds)
    yield from (f"trait:{trait}" for trait in sorted(traits(term.column)) if trait[0] != "=")
    words = split_name(term.column)
    yield from (f"means:{meaning}" for _, _, meaning in find("synonym", words))
    if not time:
        yield from _of_values(schema, term, kind)


def _of_values(schema: Schema, ref: ColumnRef, kind: str) -> Iterator[str]:
    profile = schema.profile(ref)
    if kind in ("text", "integer"):
        yield f"distinct:{profile.distinct if profile.distinct < 4 else _size(profile.distinct)}"
        yield f"unique:{schema.uniqueness(ref) > 0.9}"
    if kind in ("date", "datetime"):
        days = schema.span(ref).days + 1
        yield f"years:{_size(1 + days // 365)}"
        yield f"rows a day:{min(_size(2 * profile.rows / days), 7)}"
    elif kind in ("integer", "float") and profile.low is not None:
        yield f"high:{_size(abs(profile.high) ** 0.5)}"
        yield f"low:{'negative' if profile.low < 0 else profile.low == 0}"


def _is_whole(profile: Profile) -> bool:
    """One blank makes a column of whole numbers floats."""
    is_listed = len(profile.values) >= min(profile.distinct, 20)
    return is_listed and all(isinstance(v, float) and v.is_integer() for v in profile.values)


def _size(number: float) -> int:
    return 4 + int(math.log(min(max(number, 1), 1e5), 3.5))


def of_literal(literal: Any) -> Iterator[str]:
    if isinstance(literal, Number):
        value = literal.value
        is_year = isinstance(value, int) and 1700 <= value <= 2100
        yield f"number:{'year' if is_year else value if value in (0, 1) else _size(abs(value))}"
        yield f"unit:{literal.unit}"
    elif isinstance(literal, Period):
        yield f"period:{literal.cycle or type(literal.since).__name__}"


def of_part(part: Part) -> Iterator[str]:
    yield f"part:{type(part).__name__}"
    match part:
        case Measure():
            yield from _of_term(part.term)
            yield f"rows:{is_per_row(part.term)}"
        case Group():
            yield from _of_term(part.term)
            yield f"hidden:{part.is_hidden}"
        case Filter():
            yield from _of_term(part.condition)
        case Ranking():
            yield from (f"descending:{part.descending}", f"cut:{bool(part.count or part.share)}")
        case Calculation():
            yield f"window:{part.window}"


def _of_term(node: Frozen) -> Iterator[str]:
    details = (getattr(node, name, "") for name in ("function", "grain", "operator"))
    yield f"term:{type(node).__name__}:{''.join(details)}"
    for child in children(node):
        yield from _of_term(child)
