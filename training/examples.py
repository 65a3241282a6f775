"""Turn each labelled line into a graph, and the symbols that the network should write for it."""

import datetime as dt
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.linker import link
from nl2viz_widget.language.link.mentions import Number, Period, Text
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.read.clauses import parts_in
from nl2viz_widget.language.read.compose import compose
from nl2viz_widget.language.read.draft import Part
from nl2viz_widget.language.read.graph import Graph, build_graph
from nl2viz_widget.language.read.likeness import strength
from nl2viz_widget.language.read.literals import identity, literals_of
from nl2viz_widget.language.read.network import step_symbols
from nl2viz_widget.language.read.nodes import Node, Stored
from nl2viz_widget.language.read.syntax import CHARTS, KEYWORDS, KINDS, SLOTS, SYNTAX, Tree
from nl2viz_widget.language.read.terms import Senseless, Terms
from nl2viz_widget.query.reading import ColumnRef, Reading
from nl2viz_widget.text.vectors import Floats, rank
from training.corpus import Described, Line
from training.labels import BadLabel, Labels, atoms_of

NOW = dt.datetime(2025, 6, 15)
IGNORED = -100
# The share of first questions that are asked again of a source that lacks what they name.
LACKING = 0.12
_REFUSAL = re.compile(r"(none|cannot|looks)(?:\((.*)\))?")
_ASIDE = re.compile(r"\[\[(.*?)\]\]")
_ORDER = ("chart", "y", "by", "per", "where", "top", "sort", "calc")


@dataclass
class Chart:
    """What a dialogue has drawn so far."""

    atoms: dict[tuple[str, str], list[Part]] = field(default_factory=dict)
    reading: Reading | None = None
    kind: str | None = None

    @property
    def parts(self) -> list[Part]:
        return list(dict.fromkeys(part for its in self.atoms.values() for part in its))


@dataclass
class Labelled:
    line: Line
    question: Question
    before: Chart
    after: Chart
    clauses: list[Tree]


@dataclass
class Example:
    kinds: Floats
    features: list[list[str]]
    words: list[tuple[str, ...]]
    likeness: Floats
    relations: Floats
    # For each step: the three input symbols, the slot, and the keyword or node to write.
    steps: Floats
    asides: Floats


def labelled_lines(source: Described, faults: Counter[str]) -> Iterator[Labelled]:
    """The lines whose labels hold. After one that does not, the rest of its dialogue is lost."""
    schema = Schema(source)  # type: ignore[arg-type]
    chart: Chart | None = Chart()
    for line in source.lines:
        chart = chart if line.follows else Chart()
        if chart is None:
            continue
        try:
            labelled = _labelled(line, schema, chart)
        except (BadLabel, Senseless, NL2VizError) as error:
            faults[f"{type(error).__name__} {error}: {line.question} => {line.label}"] += 1
            chart = None
        else:
            chart = labelled.after
            yield labelled


def _labelled(line: Line, schema: Schema, chart: Chart) -> Labelled:
    message = Message(_ASIDE.sub(r"\1", line.question))
    question = Question(message, schema, NOW, chart.reading, chart.kind)
    if refusal := _REFUSAL.fullmatch(line.label):
        blamed = () if refusal[1] == "looks" else (Tree("WORD", meaning=refusal[2]),)
        return Labelled(line, question, chart, chart, [Tree(refusal[1], blamed)])
    home = list(schema.tables)[-1]
    literals = literals_of(question, home)
    labels, sheet = Labels(question, literals, line.label), Sheet(question, [], home)
    terms = Terms(sheet, [literal for literal in literals if isinstance(literal, Period)])
    after, added = Chart(), []
    for atom in sorted(atoms_of(line.label), key=lambda atom: _ORDER.index(_known(atom[0]))):
        if atom in chart.atoms:
            after.atoms[atom] = chart.atoms[atom]
            continue
        added.append(labels.clause(*atom))
        if atom[0] != "chart":
            after.atoms[atom] = parts_in(added[-1], terms, sheet)
    dropped = [part for part in chart.parts if part not in after.parts]
    edits = [Tree("drop", (Tree("PART", meaning=part),)) for part in dropped]
    if chart.parts and not chart.atoms.keys() & after.atoms.keys():
        edits, chart = [Tree("new")], replace(chart, kind=None)
    named = next((tree.symbol for tree in added if tree.symbol in CHARTS), chart.kind)
    after.reading, after.kind = compose(after.parts, named, sheet)
    return Labelled(line, question, chart, after, [*edits, *added, Tree("end")])


def _known(keyword: str) -> str:
    if keyword not in _ORDER:
        raise BadLabel(f"clause {keyword}")
    return keyword


def graph_of(labelled: Labelled, required: Sequence[Any] = ()) -> Graph:
    question = labelled.question
    current = [question.previous.table] if question.previous else []
    mentions = link(question.message, question.schema, (), {}, current)
    return build_graph(question, mentions, labelled.before.parts, required)


def examples_of(
    source: Described, chance: random.Random, faults: Counter[str]
) -> Iterator[Example]:
    for labelled in labelled_lines(source, faults):
        trees = [tree for clause in labelled.clauses for tree in clause.walk()]
        required = [t.meaning for t in trees if t.symbol in ("TABLE", "COLUMN", "VALUE")]
        required += [meaning.column for meaning in required if isinstance(meaning, Stored)]
        graph = graph_of(labelled, required)
        try:
            yield _example(labelled, graph)
        except BadLabel as error:
            faults[f"BadLabel {error}: {labelled.line.question} => {labelled.line.label}"] += 1
        if not labelled.line.follows and chance.random() < LACKING:
            yield from _lacking(labelled, graph, required, source, chance)


def _lacking(
    labelled: Labelled, graph: Graph, used: Sequence[Any], source: Described, chance: random.Random
) -> Iterator[Example]:
    """The question on a source without a column or value that it plainly names."""
    named = [
        node
        for node in graph.nodes
        if isinstance(node.meaning, ColumnRef | Stored)
        and node.meaning in used
        and node.strength > 0.7
    ]
    if not named:
        return
    node = chance.choice(named)
    word = int(strength(node.likeness).argmax())
    if isinstance(node.meaning, Stored):
        lesser = source.without_value(node.table, node.meaning.column.column, node.meaning.value)
    elif any(node.meaning.column in (*key.columns, *key.target_columns) for key in source.keys):
        return
    else:
        lesser = source.without_column(node.table, node.meaning.column)
    refusal = Tree("none", (Tree("WORD", meaning=graph.nodes[1 + word].words[0]),))
    question = replace(labelled.question, schema=Schema(lesser))  # type: ignore[arg-type]
    labelled = replace(labelled, question=question, clauses=[refusal])
    graph = graph_of(labelled)
    # Another column may stand in for the lost one.
    if strength(graph.likeness)[:, word].max() < 0.52:
        yield _example(labelled, graph)


def _example(labelled: Labelled, graph: Graph) -> Example:
    steps, last = [], "START"

    def write(tree: Tree, slot: str, parent: str) -> None:
        nonlocal last
        symbol, target = _target(tree, graph, labelled.question.message)
        if symbol not in SYNTAX[slot] or len(tree.children) != len(SYNTAX[slot][symbol]):
            raise BadLabel(f"{symbol} as {slot}")
        steps.append((*step_symbols(last, slot, parent), SLOTS.index(slot), target))
        last = symbol
        for child, its in zip(tree.children, SYNTAX[slot][symbol], strict=True):
            write(child, its, symbol)

    for clause in labelled.clauses:
        write(clause, "clause", "START")
    return Example(
        np.array([KINDS.index(node.kind) for node in graph.nodes], np.int8),
        [list(map(sys.intern, its)) for its in graph.features],
        [node.words for node in graph.nodes],
        (graph.likeness * 255).astype(np.uint8),
        graph.relations,
        np.array(steps, np.int16),
        _asides(labelled, graph),
    )


def _target(tree: Tree, graph: Graph, message: Message) -> tuple[str, int]:
    if tree.symbol not in KINDS:
        return tree.symbol, KEYWORDS.index(tree.symbol)
    if tree.symbol == "WORD":
        words = _words_in(tree.meaning or "", graph, message)
        rarest = max(words, key=lambda at: rank(graph.nodes[at].words[0]) or 10**6, default=None)
        return "WORD", IGNORED if rarest is None else len(KEYWORDS) + rarest
    for at, node in sorted(enumerate(graph.nodes), key=lambda pair: pair[1].kind == "WORD"):
        if _is_meant(node, tree):
            return node.kind, len(KEYWORDS) + at
    raise BadLabel(f"no node for {tree.symbol}")


def _is_meant(node: Node, tree: Tree) -> bool:
    mine, its = tree.meaning, node.meaning
    if isinstance(mine, Text):
        said = its.text if isinstance(its, Text) else node.words[0] if node.kind == "WORD" else ""
        return said.casefold() == mine.text.casefold()
    if node.kind != tree.symbol:
        return False
    if isinstance(mine, Number):
        return bool(mine.value == its.value)
    return bool(identity(mine) == identity(its) if isinstance(mine, Period) else mine == its)


def _words_in(phrase: str, graph: Graph, message: Message) -> list[int]:
    start, tokens = message.text.find(phrase), message.tokens
    return [
        1 + at
        for at, (first, end) in enumerate(graph.spans)
        if 0 <= start < tokens[end - 1].end and tokens[first].start < start + len(phrase)
    ]


def _asides(labelled: Labelled, graph: Graph) -> Floats:
    asides = np.zeros(len(graph.nodes), np.int8)
    for phrase in _ASIDE.findall(labelled.line.question):
        asides[_words_in(phrase, graph, labelled.question.message)] = 1
    return asides
