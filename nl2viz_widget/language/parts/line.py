"""Find where a description spells each part of its reading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from nl2viz_widget.core.text import listing, speaking
from nl2viz_widget.language.parts.periods import filters_of
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.reading import (
    Aggregate,
    AllOf,
    Bucket,
    Nested,
    OneOf,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import is_per_row
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.vocabulary import languages, table

Kind = Literal["measure", "summary", "grouping", "period", "filter", "top"]
# The words that are round a column's name, such as "sum of" and "month of".
_AROUND: dict[Kind, Kind] = {"measure": "summary", "grouping": "period"}


@dataclass(frozen=True)
class Part:
    kind: Kind
    # The term or the condition that it spells. For a top N, the reading that has the limit.
    node: Any
    start: int
    text: str

    def shown(self) -> dict[str, Any]:
        return {"kind": self.kind, "start": self.start, "text": self.text}


def find_parts(description: str, reading: Reading, source: Source, language: str) -> list[Part]:
    """In the order of the line. A later turn may be in another language than the description."""
    wording, best = Wording(reading, source), list[Part]()
    for code in dict.fromkeys([language, *languages()]):
        with speaking(table(code, "replies")):
            sought = list(_sought(wording))
            found = _placed(sought, description)
            parts = [piece for part in found for piece in _split(part, wording)]
        best = max(best, parts, key=lambda parts: sum(len(part.text) for part in parts))
        if len(found) == len(sought):
            break
    return sorted(best, key=lambda part: part.start)


def unwrapped(term: Term) -> Term:
    return unwrapped(term.of) if isinstance(term, Window) else term


def _sought(wording: Wording) -> Iterator[Part]:
    reading = wording.reading
    for term in dict.fromkeys(map(unwrapped, reading.measures)):
        yield Part("measure", term, 0, wording.term(term))
    for term in reading.dimensions:
        yield Part("grouping", term, 0, wording.term(term))
    rankings = [reading]
    for test in filters_of(reading.conditions):
        match test:
            case OneOf(options=Nested(reading=Reading(limit=int()) as leaders)):
                rankings.append(leaders)
            case AllOf(all_of=ends):
                yield Part("filter", test, 0, listing(map(wording.condition, ends)))
            case _:
                yield Part("filter", test, 0, wording.condition(test))
    for ranked in rankings:
        if ranked.limit and ranked.order:
            yield Part("top", ranked, 0, Wording(ranked, wording.source).cut(ranked.order[0]))


def _placed(sought: list[Part], description: str) -> list[Part]:
    """The longest go first, since "region = West" holds "region"."""
    found, rest = [], description
    for part in sorted(sought, key=lambda part: -len(part.text)):
        if match := _search(part.text, rest):
            found.append(Part(part.kind, part.node, match.start(), part.text))
            rest = rest[: match.start()] + "\0" * len(part.text) + rest[match.end() :]
    return found


def _search(words: str, text: str) -> re.Match[str] | None:
    return re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text, re.ASCII) if words else None


def _split(part: Part, wording: Wording) -> list[Part]:
    """ "Sum of revenue" is a summary and a measure; "month of day" a period and a grouping."""
    node = part.node
    is_plain = isinstance(node, Aggregate) and not node.only and node.of and is_per_row(node.of)
    if part.kind not in _AROUND or not (is_plain or isinstance(node, Bucket)):
        return [part]
    if not (name := _search(wording.term(node.of), part.text)):
        return [part]
    before, after = part.text[: name.start()], part.text[name.end() :]
    around = max(before, after, key=len).strip()
    at = part.text.index(around, 0 if len(before) >= len(after) else name.end())
    return [
        Part(_AROUND[part.kind], node, part.start + at, around),
        Part(part.kind, node, part.start + name.start(), name[0]),
    ]
