"""The worksheet of one parse: a row of mentions that the passes rewrite, and what they find."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, Thing, Word, table_of
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import ColumnRef, Condition, Reading, Term
from nl2viz_widget.query.walk import tables_of
from nl2viz_widget.text.spelling import traits
from nl2viz_widget.text.vocabulary import lexicon

Trouble = Literal[
    "unknown", "unplaced", "unsupported", "no value", "no time", "no measure", "not numeric",
    "unrelated", "too much", "nothing", "no groups", "no change", "unsure", "no referent",
    "conversion",
]  # fmt: skip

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


@dataclass(frozen=True)
class Doubt:
    """Why a reading cannot be trusted, and the words at fault."""

    trouble: Trouble
    mention: Mention | None = None
    column: ColumnRef | None = None


@dataclass
class Sorting:
    # A term, or a side of the chart. With none, the measure.
    key: Term | Literal["x", "y"] | None
    descending: bool | None
    limit: int | None = None


@dataclass
class Sheet:
    question: Question
    items: list[Mention]
    # The table that the question is about, where no word says so.
    home: str
    cost: float = 0.0
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)
    calls: list[ToolCall] = field(default_factory=list)
    # The type of chart that was named, or that the reading calls for.
    kind: str | None = None

    things: list[Thing] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    # Terms that a condition names: "regions with sales over 100" shows the sales.
    tested: list[Term] = field(default_factory=list)
    sorting: Sorting | None = None
    ranking: Sorting | None = None
    # Windows that wait for the measure: by name, a length or the period to look back over.
    windows: dict[str, int | str] = field(default_factory=dict)
    # What a follow-up takes away.
    removed: list[Mention] = field(default_factory=list)
    hidden: list[Term] = field(default_factory=list)
    via: list[str] = field(default_factory=list)
    # It is a whole question, or else it follows the chart, if there is one.
    stands_alone: bool = False
    follows: bool = False
    # It is a new question about the rows of the chart.
    refers: bool = False
    # The message is the reading's own grey line.
    is_restated: bool = False
    # The part of the cost that is for joining tables.
    joining: float = 0.0
    reading: Reading | None = None
    # Every mention that the message may hold, of which this parse uses some.
    offered: Sequence[Mention] = ()

    def __post_init__(self) -> None:
        self.schema, self.message = self.question.schema, self.question.message
        self.mentions: Sequence[Mention] = tuple(self.items)
        named = [table for item in self.items for table in _tables_in(item)]
        self.tables = list(dict.fromkeys(named or [self.home]))

    @property
    def chart_kind(self) -> str | None:
        """The type that was named, now or earlier in the same line of questions."""
        return self.kind or (self.question.kind if self.follows else None)

    @property
    def guessing(self) -> float:
        """The cost beyond that of links and joins, rounded so that equal sums compare equal."""
        return round(self.cost - self.joining - sum(m.cost for m in self.mentions), 4)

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

    def roles(self, things: Sequence[Thing]) -> set[str]:
        """The roles that these things and the named tables have been given."""
        roles: set[str] = {*(t.role for t in things), *(e.role for e in self.entities)}
        return roles - {""}

    def says_id(self, mention: Mention) -> bool:
        """The user asked for `customer_id` by that name, and not as "customers"."""
        return mention.end > 0 and "identifier" in traits(self.text(mention))

    def says_column(self, mention: Mention) -> bool:
        """The words name the column ("customer name"), and not just its subject ("customers")."""
        is_whole = mention.cost <= weights.NAME + weights.OMITS_UNIT + weights.JOINED
        return is_whole or "generic" in traits(self.text(mention))

    def is_said(self, mention: Mention, kind: str, meaning: str) -> bool:
        """Whether the lexicon's `grammar` section gives the mention's words this meaning."""
        words = tuple(self.message.singulars[mention.start : mention.end])
        return any(
            entry[:2] == (kind, meaning) for entry in lexicon("grammar").phrases.get(words, ())
        )

    def doubt(
        self, trouble: Trouble, mention: Mention | None = None, column: ColumnRef | None = None
    ) -> None:
        self.doubts.append(Doubt(trouble, mention, column))
        self.cost += weights.DOUBT


def _tables_in(mention: Mention) -> list[str]:
    if table := table_of(mention):
        return [table]
    return tables_of(mention.term)[::-1] if isinstance(mention, Thing) else []
