"""What a span of the message may stand for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.language.link import weights
from nl2viz_widget.query.reading import ColumnRef, Condition, Grain, Term

# What a thing is for. In "the age of customers", the customers are only `context`.
Role = Literal[
    "", "context", "listed", "weak", "group", "each", "ranked", "series", "facet", "size", "x", "y",
]  # fmt: skip


@dataclass(eq=False)
class Mention:
    """Tokens `start` up to `end`. Mentions are shared between readings, so none is changed."""

    start: int
    end: int
    cost: float = field(default=0.0, kw_only=True)
    # The lexicon's meanings for these words, by kind.
    senses: Mapping[str, tuple[str, ...]] = field(default_factory=dict, kw_only=True)
    # The words are not the name that they were linked to, so the user is told.
    loose: bool = field(default=False, kw_only=True)

    def has(self, *senses: str) -> bool:
        """Whether it has any of these senses, each a `kind` or a `kind:meaning`."""
        if not self.senses:
            return False
        for sense in senses:
            kind, _, meaning = sense.partition(":")
            if kind in self.senses and (not meaning or meaning in self.senses[kind]):
                return True
        return False

    def meaning(self, kind: str) -> str:
        return self.senses.get(kind, ("",))[0]


class Word(Mention):
    """A phrase of the lexicon."""


class Unknown(Mention):
    """Words that link to nothing."""


@dataclass(eq=False)
class Thing(Mention):
    """A column, or a term built on columns."""

    term: Term
    role: Role = ""
    # "Number of floors": a count that the column already holds.
    tallied: bool = False


@dataclass(eq=False)
class Entity(Mention):
    table: str
    role: Role = ""


@dataclass(eq=False)
class Value(Mention):
    """The stored spellings that the words stand for."""

    column: ColumnRef
    stored: tuple[str, ...]


@dataclass(eq=False)
class Number(Mention):
    value: int | float
    # The kind of column that its unit points to.
    unit: str = ""


@dataclass(eq=False)
class Text(Mention):
    """A quotation."""

    text: str


@dataclass(eq=False)
class Period(Mention):
    """From `since` up to but not including `until`, or else some `places` on a cycle."""

    since: Term | None = None
    until: Term | None = None
    cycle: Grain | None = None
    places: tuple[int, ...] = ()


@dataclass(eq=False)
class Filter(Mention):
    condition: Condition


@dataclass(eq=False)
class Style(Mention):
    calls: tuple[ToolCall, ...]

    @classmethod
    def of(cls, start: int, end: int, calls: tuple[ToolCall, ...], sure: bool) -> "Style":
        return cls(start, end, calls, cost=weights.SURE_STYLE if sure else weights.UNSURE_STYLE)


def table_of(mention: Mention) -> str | None:
    match mention:
        case Entity(table=table) | Thing(term=ColumnRef(table=table)):
            return table
        case Value(column=column):
            return column.table
    return None
