"""One parse: a row of mentions that the passes rewrite, and the parts of the reading they find."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, Thing
from nl2viz_widget.language.link.row import Row
from nl2viz_widget.query.reading import ColumnRef, Condition, Reading, Term
from nl2viz_widget.text.spelling import traits
from nl2viz_widget.text.vocabulary import lexicon

Trouble = Literal[
    "unknown", "unplaced", "unsupported", "no value", "no time", "no measure", "not numeric",
    "unrelated", "too much", "nothing", "no groups", "no change", "unsure", "no referent",
    "conversion",
]  # fmt: skip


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
class Sheet(Row):
    cost: float = 0.0
    doubts: list[Doubt] = field(default_factory=list)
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

    @property
    def chart_kind(self) -> str | None:
        """The type that was named, now or earlier in the same line of questions."""
        return self.kind or (self.question.kind if self.follows else None)

    @property
    def relates(self) -> bool:
        """Whether a word such as "versus" or "correlation" sets things against each other."""
        return bool(self.cues & {"versus", "relation"})

    @property
    def guessing(self) -> float:
        """The cost beyond that of links and joins, rounded so that equal sums compare equal."""
        return round(self.cost - self.joining - sum(m.cost for m in self.mentions), 4)

    def is_measure(self, at: int) -> bool:
        term = self.term(at)
        return term is not None and self.schema.is_measure(term)

    def is_amount(self, at: int) -> bool:
        """Whether the item is a measure with too many values to group by."""
        term = self.term(at)
        return term is not None and self.is_measure(at) and not self.schema.is_discrete(term)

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
