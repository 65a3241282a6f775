"""What a message may be about: the likeliest tables, columns and stored values of a source."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np

from nl2viz_widget.language.link.linker import likely_tables
from nl2viz_widget.language.link.mentions import Entity, Filter, Mention, Thing, Value
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.read.likeness import LINKED, MEASURES, Likeness, strength
from nl2viz_widget.query.reading import ColumnRef, Compare, Constant, OneOf, Term
from nl2viz_widget.query.walk import find, tables_of
from nl2viz_widget.semantics.implied import implied_columns
from nl2viz_widget.text.vectors import Floats, name_words, phrase_vectors, word_spans

MOST_TABLES = 7
MOST_COLUMNS = 30
MOST_VALUES = 10
MOST_NAME_WORDS = 7
# Of a column with more values than a profile lists, only the commonest are compared by meaning.
COMMONEST_VALUES = 20
LEAST_VALUE_STRENGTH = 0.2


@dataclass(eq=False)
class Node:
    kind: str
    # What it stands for: a table's name, a term, a stored value, a literal or a part of the query.
    meaning: Any = None
    words: tuple[str, ...] = ()
    table: str | None = None
    # The terms of the columns that it is, belongs to or reads.
    columns: Sequence[Term] = ()
    # Its likeness to each word of the message.
    likeness: Floats = field(default_factory=lambda: np.zeros(0))
    # It comes from the chart, and not from the message.
    is_earlier: bool = False

    @cached_property
    def strength(self) -> float:
        return float(strength(self.likeness).max(initial=0))


@dataclass(frozen=True)
class Stored:
    column: ColumnRef
    value: str
    # Its other stored spellings.
    variants: tuple[str, ...] = field(default=(), compare=False)


class Candidates:
    """Picks the nodes of one message. Those whose meanings are `required` are never left out."""

    def __init__(
        self, question: Question, mentions: Sequence[Mention], required: Collection[Any] = ()
    ) -> None:
        self._schema, self._mentions, self._required = question.schema, mentions, required
        self._previous, tokens = question.previous, question.message.tokens
        self.spans = list(word_spans(tokens))
        self.words = ["".join(t.text for t in tokens[a:b]).casefold() for a, b in self.spans]
        self.likeness = Likeness([question.message.quote(*span) for span in self.spans])
        self._links: dict[Any, list[Mention]] = defaultdict(list)
        for mention in mentions:
            for meaning in _meanings(mention):
                self._links[meaning].append(mention)
        self._earlier = find(ColumnRef, self._previous) if self._previous else []
        self.tables, self.columns = self._tables_and_columns()
        self.values = self._values()

    def covering(self, mention: Mention) -> Floats:
        """Whether each word lies in the mention."""
        return np.array([a < mention.end and mention.start < b for a, b in self.spans])

    def blank(self) -> Floats:
        return np.zeros((len(self.words), len(MEASURES)), np.float32)

    def _compared(self, nodes: list[Node]) -> list[Node]:
        likeness = self.likeness.to([node.words[:MOST_NAME_WORDS] for node in nodes] or [()])
        for node, its in zip(nodes, likeness, strict=False):
            node.likeness = its
            for link in self._links.get(node.meaning, ()):
                linked = self.covering(link) * min(1.05 - link.cost, 1)
                its[:, LINKED] = np.maximum(its[:, LINKED], linked)
        return nodes

    def _tables_and_columns(self) -> tuple[list[Node], list[Node]]:
        current = [self._previous.table] if self._previous else []
        required = [meaning for meaning in self._required if isinstance(meaning, str)]
        names = dict.fromkeys([*required, *likely_tables(self._mentions, self._schema, current)])
        tables = self._compared([Node("TABLE", name, name_words(name), name) for name in names])
        offered = {node.meaning: node for node in (*self._taught(), *self._columns_of(names))}
        columns = self._compared(list(offered.values()))
        valued = {m.column: 1 - m.cost for m in self._mentions[::-1] if isinstance(m, Value)}
        scores = {
            node: max(node.strength, valued.get(node.meaning, 0))
            + (node.meaning in self._earlier)
            + 9 * (node.meaning in self._required)
            for node in (*tables, *columns)
        }
        fit: dict[str | None, float] = defaultdict(float)
        for node, score in scores.items():
            fit[node.table] += score**3
        tables = sorted(tables, key=lambda node: -fit[node.table])[:MOST_TABLES]
        place = {node.table: at for at, node in enumerate(tables)}

        def priority(node: Node) -> float:
            is_time = self._schema.is_temporal(node.meaning)
            is_key = self._schema.target(node.meaning) is not None
            return scores[node] + 0.3 * is_time - 0.1 * is_key - 0.04 * place[node.table]

        columns = [node for node in columns if node.table in place]
        kept = set(sorted(columns, key=priority, reverse=True)[:MOST_COLUMNS])
        return tables, [node for node in columns if node in kept]

    def _columns_of(self, tables: Collection[str]) -> Iterator[Node]:
        for table in tables:
            for ref in self._schema.columns(table):
                if self._schema.column(ref).kind != "other":
                    yield Node("COLUMN", ref, name_words(ref.column), table, [ref])
            for name, term in implied_columns(self._schema, table):
                words = ("revenue", "sales") if name == "revenue" else (name,)
                yield Node("COLUMN", term, words, table, [term])

    def _taught(self) -> Iterator[Node]:
        for mention in self._mentions:
            if isinstance(mention, Thing) and not isinstance(mention.term, ColumnRef):
                words = tuple(np.array(self.words)[self.covering(mention)].tolist())
                table = self._schema.paths.finest(tables_of(mention.term))
                yield Node("COLUMN", mention.term, words, table, [mention.term])

    def _values(self) -> list[Node]:
        named = {node.meaning: node.strength for node in self.columns}
        earlier = list(self._earlier_values())
        sure = [m for m in (*self._links, *self._required, *earlier) if isinstance(m, Stored)]
        values = [v for v in dict.fromkeys([*sure, *self._near_values()]) if v.column in named]
        nodes = [
            Node(
                "VALUE", v, name_words(v.value), v.column.table, [v.column], is_earlier=v in earlier
            )
            for v in values
        ]
        nodes += [
            Node("VALUE", m.condition, table=next(iter(tables_of(m.condition)), None))
            for m in self._mentions
            if isinstance(m, Filter)
        ]

        def score(node: Node) -> float:
            # A column's name may be all that is said of its value: "churned", "by default".
            is_few = node.columns and self._schema.distinct(node.columns[0]) <= 4
            hinted = 0.3 * named[node.columns[0]] if is_few else 0
            return node.strength + hinted + node.is_earlier + 9 * (node.meaning in self._required)

        scores = {node: score(node) for node in self._compared(nodes)}
        linked = sum(node.strength > 0.8 for node in nodes)
        kept = set(sorted(nodes, key=scores.__getitem__, reverse=True)[: MOST_VALUES + linked // 2])
        return [node for node in nodes if node in kept and scores[node] > LEAST_VALUE_STRENGTH]

    def _earlier_values(self) -> Iterator[Stored]:
        previous = [self._previous] if self._previous else []
        for test in (*find(Compare, *previous), *find(OneOf, *previous)):
            for column in find(ColumnRef, test)[:1]:
                values = [c.value for c in find(Constant, test) if isinstance(c.value, str)]
                yield from (Stored(column, value) for value in islice(values, MOST_VALUES))

    def _near_values(self) -> Iterator[Stored]:
        """All of a column's values if they are few, and otherwise the nearest in meaning."""
        for ref in (node.meaning for node in self.columns):
            if not (isinstance(ref, ColumnRef) and self._schema.is_text(ref)):
                continue
            profile = self._schema.profile(ref)
            listed = len(profile.values) if profile.distinct <= 250 else COMMONEST_VALUES
            values = tuple(v for v in profile.values[:listed] if isinstance(v, str) and len(v) < 60)
            if self._schema.yes(ref) or not values:
                continue
            if len(values) > 12:
                nearest = np.argsort(-self.likeness.roughly(_vectors(values)), kind="stable")[:4]
                values = tuple(values[at] for at in nearest)
            yield from (Stored(ref, value) for value in values)


@lru_cache(maxsize=256)
def _vectors(values: tuple[str, ...]) -> Floats:
    return phrase_vectors([name_words(value) for value in values])


def _meanings(mention: Mention) -> Sequence[Any]:
    match mention:
        case Entity():
            return [mention.table]
        case Thing():
            return [mention.term]
        case Value():
            return [Stored(mention.column, mention.stored[0], mention.stored[1:])]
        case Filter():
            return [mention.condition]
    return []
