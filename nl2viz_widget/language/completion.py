"""Complete the end of a message with a column, a value or a phrase."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from nl2viz_widget.language.link.message import Message
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.names import names_identifier
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.tokens import is_unspaced
from nl2viz_widget.text.vocabulary import languages, listed, table

MOST_COMPLETIONS = 8
MOST_WHEN_ASKED = 50
LONGEST_TYPED = 40
MOST_TABLES = 12
# Each column whose values are completed costs a profile.
MOST_PROFILED = 40
MOST_VALUES = 200

Kind = Literal["column", "value", "phrase"]


class Name(NamedTuple):
    text: str
    kind: Kind
    # The column of a value, or the table of a column.
    detail: str = ""


@dataclass(frozen=True)
class Completion:
    text: str
    kind: Kind
    detail: str
    # The end of the message, which `text` replaces.
    typed: str


def names_in(source: Source, drawn: Sequence[str]) -> list[Name]:
    """The columns and values of a few tables, starting with those that are drawn."""
    near = dict.fromkeys([*Columns(source).near(drawn), *source.tables])
    tables = [source.tables[name] for name in islice(near, MOST_TABLES)]
    columns = [(table.name, column) for table in tables for column in table.columns]
    columns.sort(key=lambda pair: names_identifier(pair[1].name))
    names = [Name(c.name, "column", table if len(tables) > 1 else "") for table, c in columns]
    texts = [(table, c.name) for table, c in columns if c.kind == "text" and not c.fault]
    for owner, column in texts[:MOST_PROFILED]:
        values = source.profile(owner, column).values[:MOST_VALUES]
        names += [Name(text, "value", column) for v in values if (text := str(v)).isprintable()]
    return names


def complete(
    text: str, names: Sequence[Name], subject: str, is_asked: bool = False
) -> list[Completion]:
    """Best first. `subject` is "chart" or "network". Unless `is_asked`, one letter is too few."""
    known = [(name, _plain(name.text)) for name in (*names, *_phrases(subject))]
    ends = [(end, _plain(end)) for end in _ends(text, 1 if is_asked else 2)]
    matches = [
        (name, end)
        for end, typed in ends
        for name, plain in known
        if plain.startswith(typed) and name.text != end.rstrip()
    ]
    # "price" is also how `unit_price` is looked for.
    matches += [
        (name, end)
        for end, typed in ends[-1:]
        for name, plain in known
        if name.kind != "phrase" and len(typed) > 2 and f" {typed}" in plain
    ]
    if not text[-1:].strip() and (_ends_with_by(text) or (is_asked and not matches)):
        matches[:0] = [(name, "") for name in names if name.kind == "column"]
    found: dict[str, Completion] = {}
    for name, end in matches:
        found.setdefault(name.text, Completion(*name, typed=end))
    return list(found.values())[: MOST_WHEN_ASKED if is_asked else MOST_COMPLETIONS]


def _plain(text: str) -> str:
    return text.replace("_", " ").casefold()


def _ends(text: str, least: int) -> Iterator[str]:
    """The ends of the text that start where a word does, longest first."""
    for at in range(max(len(text) - LONGEST_TYPED, 0), len(text)):
        first, before = text[at], text[at - 1 : at] if at else ""
        is_inside = not is_unspaced(before) and (before.isalnum() or before == "_")
        is_enough = not first.isspace() and len(text[at:].strip()) >= least
        if is_unspaced(first) or (is_enough and not is_inside):
            yield text[at:]


def _ends_with_by(text: str) -> bool:
    message = Message(text[-LONGEST_TYPED:])
    return message.ends_with(len(message.tokens), "by")


@cache
def _phrases(subject: str) -> list[Name]:
    lists = (table(language, "completions").get(subject, ()) for language in languages())
    return [Name(phrase, "phrase") for phrases in lists for phrase in listed(phrases)]
