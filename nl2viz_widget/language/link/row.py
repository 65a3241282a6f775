"""A row of mentions that covers a message, for passes to rewrite in place."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.link.mentions import Mention, Thing, Word, table_of
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import Reading, Term
from nl2viz_widget.query.walk import tables_of

_EDGE = Word(0, 0, senses={"stop": ("sentence",)})


@dataclass(frozen=True)
class Question:
    """What every parse of one message shares."""

    message: Message
    schema: Schema
    now: dt.datetime
    # The reading and the chosen type of the chart that the message is said to.
    previous: Reading | None = None
    kind: str | None = None


@dataclass
class Row:
    question: Question
    items: list[Mention]
    # The table that the question is about, where no word says so.
    home: str
    notes: list[str] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)
    calls: list[ToolCall] = field(default_factory=list)
    # The type of chart that was named, or that the reading calls for.
    kind: str | None = None

    def __post_init__(self) -> None:
        self.schema, self.message = self.question.schema, self.question.message
        self.mentions: Sequence[Mention] = tuple(self.items)
        named = [table for item in self.items for table in _tables_in(item)]
        self.tables = list(dict.fromkeys(named or [self.home]))

    def __getitem__(self, at: int) -> Mention:
        """Past either end stands a full stop."""
        return self.items[at] if 0 <= at < len(self.items) else _EDGE

    def skip(self, at: int, step: int, *senses: str) -> int:
        """The first place from `at` on, going by `step`, that is no word with one of the senses."""
        while 0 <= at < len(self.items) and self.is_word(at, *senses):
            at += step
        return at

    def is_word(self, at: int, *senses: str) -> bool:
        return isinstance(self[at], Word) and self[at].has(*senses)

    def term(self, at: int) -> Term | None:
        item = self[at]
        return item.term if isinstance(item, Thing) else None

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The tokens under some items, which may have been moved."""
        items = self.items[first : last + 1]
        return min(item.start for item in items), max(item.end for item in items)

    def put(self, first: int, last: int, *mentions: Mention) -> None:
        self.items[first : last + 1] = mentions

    def text(self, mention: Mention) -> str:
        return self.message.quote(mention.start, mention.end)

    def is_plural(self, mention: Mention) -> bool:
        words = range(mention.start, mention.end)
        return any(self.message.singulars[at] != self.message.tokens[at].text for at in words)


def drop_filler(row: Row) -> None:
    """Remove the words that only fill or cue, and keep their cues."""
    kept = []
    for item in row.items:
        if isinstance(item, Word):
            row.cues.update(item.senses.get("cue", ()))
            if item.has("filler", "cue") and item.senses.keys() <= {"filler", "cue", "verb"}:
                continue
        kept.append(item)
    row.items = kept


def _tables_in(mention: Mention) -> list[str]:
    if table := table_of(mention):
        return [table]
    return tables_of(mention.term)[::-1] if isinstance(mention, Thing) else []
