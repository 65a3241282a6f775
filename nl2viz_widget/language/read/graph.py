"""A message and what it may be about, as nodes with the relation of each to each."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nl2viz_widget.language.link.mentions import Mention, Number, Period
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.read import features
from nl2viz_widget.language.read.draft import Filter, Group, Measure, Part, Ranking
from nl2viz_widget.language.read.likeness import BEST, LINKED, strength
from nl2viz_widget.language.read.literals import literals_of
from nl2viz_widget.language.read.nodes import Candidates, Node
from nl2viz_widget.language.read.syntax import KINDS
from nl2viz_widget.query.reading import ColumnRef, Constant
from nl2viz_widget.query.walk import find
from nl2viz_widget.semantics.implied import spelled_time
from nl2viz_widget.text.vectors import Floats, phrase_vectors

FARTHEST_WORD = 6
# How two nodes may be tied, apart from what kinds they are.
TIES = ("none", "table", "column", "key", "in range", "out of range", "self")
RELATIONS = len(KINDS) ** 2 * len(TIES) + 2 * FARTHEST_WORD + 1


@dataclass
class Graph:
    # The start, then the words, then all that they may be about.
    nodes: list[Node]
    # The tokens of each word.
    spans: list[tuple[int, int]]
    features: list[list[str]]
    vectors: Floats
    # The nodes after the words, by words, by measures of likeness.
    likeness: Floats
    relations: Floats

    def of_kind(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds]


def build_graph(
    question: Question,
    mentions: Sequence[Mention],
    parts: Sequence[Part] = (),
    required: Collection[Any] = (),
) -> Graph:
    """`parts` are those of the chart that the message is said to."""
    schema, found = question.schema, Candidates(question, mentions, required)
    words = [
        Node("WORD", span, (word,)) for span, word in zip(found.spans, found.words, strict=True)
    ]
    others = [*found.tables, *found.columns, *found.values, *_literals(question, found, parts)]
    others += [_part(part, [*found.columns, *found.values], found) for part in parts]
    likeness = np.stack([node.likeness for node in others])
    strengths = strength(likeness)
    likeness[..., BEST] = strengths * (1 - 4 * (strengths.max(axis=0) - strengths)).clip(0)
    nodes = [Node("START"), *words, *others]
    described = [
        [f"follows:{bool(parts)}", f"chart:{question.kind}", f"length:{len(words).bit_length()}"],
        *features.of_words(question.message, found.spans, found.words),
        *(list(_features(node, others, schema)) for node in others),
    ]
    return Graph(
        nodes,
        found.spans,
        [
            list(dict.fromkeys([node.kind, *its]))
            for node, its in zip(nodes, described, strict=True)
        ],
        phrase_vectors([node.words for node in nodes]),
        likeness,
        _relations(nodes, len(words), schema),
    )


def _literals(question: Question, found: Candidates, parts: Sequence[Part]) -> Iterator[Node]:
    said = literals_of(question, found.tables[0].meaning)
    for literal in said:
        likeness = found.blank()
        likeness[:, LINKED] = found.covering(literal)
        yield Node(type(literal).__name__.upper(), literal, likeness=likeness)
    earlier: list[object] = [part.count for part in parts if isinstance(part, Ranking)]
    tests = [part.condition for part in parts if isinstance(part, Filter)]
    earlier += [constant.value for constant in find(Constant, *tests)][:4]
    known = [literal.value for literal in said if isinstance(literal, Number)]
    for value in dict.fromkeys(earlier):
        if isinstance(value, int | float) and not isinstance(value, bool) and value not in known:
            yield Node("NUMBER", Number(0, 0, value), likeness=found.blank(), is_earlier=True)


def _part(part: Part, nodes: Sequence[Node], found: Candidates) -> Node:
    """A part is as like a word as its columns and values are."""
    read: Any = part.condition if isinstance(part, Filter) else None
    read = part.term if isinstance(part, Measure | Group) else read
    columns = [read, *find(ColumnRef, read)] if read else []
    own = [n for n in nodes if n.kind == "COLUMN" or n.is_earlier]
    own = [node for node in own if any(column in columns for column in node.columns)]
    likeness = np.max([found.blank(), *(node.likeness for node in own)], axis=0)
    return Node("PART", part, own[0].words if own else (), None, columns, likeness)


def _features(node: Node, others: Sequence[Node], schema: Schema) -> Iterator[str]:
    alike = [other for other in others if other.kind == node.kind]
    if node.is_earlier:
        yield "earlier"
    match node.kind:
        case "TABLE":
            yield from features.of_table(schema, node.meaning)
        case "COLUMN":
            yield from features.of_column(schema, node.meaning)
            if node.meaning in schema.times([node.table or ""])[:1]:
                yield "is:main time"
        case "VALUE":
            yield f"among:{min(schema.distinct(node.columns[0]), 4) if node.columns else 2}"
        case "PART":
            yield from features.of_part(node.meaning)
            same = [other for other in alike if type(other.meaning) is type(node.meaning)]
            yield f"place:{min(same.index(node), 2)} of {min(len(same), 3)}"
        case _:
            yield from features.of_literal(node.meaning)


def _relations(nodes: Sequence[Node], words: int, schema: Schema) -> Floats:
    kinds = np.array([KINDS.index(node.kind) for node in nodes])
    ties = np.zeros((len(nodes), len(nodes)), int)
    tables = np.array([node.table or "" for node in nodes])
    ties[(tables[:, None] == tables) & (tables != "")] = TIES.index("table")
    for key in schema.keys:
        joined = (tables[:, None] == key.table) & (tables == key.target)
        ties[joined] = TIES.index("key")
    readers: dict[Any, list[int]] = {}
    for at, node in enumerate(nodes):
        for column in node.columns:
            readers.setdefault(column, []).append(at)
    for places in readers.values():
        if len(places) > 1:
            ties[np.ix_(places, places)] = TIES.index("column")
    columns = [at for at, node in enumerate(nodes) if node.kind == "COLUMN"]
    for at in (at for at, node in enumerate(nodes) if node.kind in ("NUMBER", "PERIOD")):
        for other in columns:
            fit = _fit(nodes[at].meaning, nodes[other].meaning, schema)
            ties[at, other] = ties[other, at] = TIES.index(fit)
    np.fill_diagonal(ties, TIES.index("self"))
    relations = (kinds[:, None] * len(KINDS) + kinds) * len(TIES) + ties
    offsets = np.subtract.outer(range(words), range(words)).clip(-FARTHEST_WORD, FARTHEST_WORD)
    relations[1 : 1 + words, 1 : 1 + words] = RELATIONS - 1 - FARTHEST_WORD + offsets
    return np.asarray(relations, np.int16)


def _fit(literal: Number | Period, term: Any, schema: Schema) -> str:
    """Whether a literal lies among a column's values."""
    is_stored = isinstance(term, ColumnRef)
    is_time = schema.is_temporal(term) or (is_stored and spelled_time(schema, term))
    if isinstance(literal, Period):
        return "in range" if is_time else "none"
    if is_time:
        return "in range" if 1700 <= literal.value <= 2100 else "none"
    if not is_stored or not schema.is_numeric(term) or schema.profile(term).low is None:
        return "none"
    profile = schema.profile(term)
    return "in range" if profile.low <= literal.value <= profile.high else "out of range"
