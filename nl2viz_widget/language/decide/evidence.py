"""What speaks for and against each reading of a message, as named numbers."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np

from nl2viz_widget.language.decide.candidates import Candidate, Pool
from nl2viz_widget.language.decide.exactness import is_exact
from nl2viz_widget.language.decide.oddities import counts_unasked, oddities
from nl2viz_widget.language.read.likeness import strength
from nl2viz_widget.language.read.nodes import Node, Stored
from nl2viz_widget.query.reading import ColumnRef, Constant, Reading
from nl2viz_widget.query.walk import everywhere, find
from nl2viz_widget.text.vectors import Floats, rank
from nl2viz_widget.text.vocabulary import lexicon

# A word that is more like a name than this is taken to name it.
NAMES = 0.55
RESEMBLES = 0.33
# The commonest words carry no condition of their own.
COMMON_WORDS = 250


class Evidence:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._graph = pool, pool.graph
        self._named = pool.graph.of_kind("TABLE", "COLUMN", "VALUE")
        self._strengths = strength(np.stack([node.likeness for node in self._named]))
        self._uses: dict[int, Floats] = {}

    @cached_property
    def is_content_word(self) -> Floats:
        message = self._pool.question.message
        is_open = [
            not (message.is_closed(a, b) or message.is_grammar(a)) for a, b in self._graph.spans
        ]
        return np.array(is_open)

    @cached_property
    def _is_content(self) -> Floats:
        """Whether each word may name something, being neither grammar nor about the look."""
        return np.asarray(self.is_content_word & ~self._pool.asides)

    @cached_property
    def is_unlinked(self) -> Floats:
        return np.asarray(self._is_content & (self._strengths.max(0) < NAMES))

    @cached_property
    def _is_unknown(self) -> Floats:
        message, words = self._pool.question.message, self._graph.of_kind("WORD")
        return self._is_content & [
            not message.is_known(word.meaning[0])
            and message.tokens[word.meaning[0]].kind in ("word", "character", "quoted")
            and (rank(word.words[0]) or math.inf) > COMMON_WORDS
            for word in words
        ]

    @cached_property
    def _follows_by(self) -> Floats:
        """Whether each word stands where a grouping is named: "by store", "which store"."""
        message = self._pool.question.message
        return np.array(
            [
                any(message.ends_with(start, kind) for kind in ("by", "ask"))
                or (start > 1 and message.ends_with(start - 1, "top"))
                for start, _ in self._graph.spans
            ]
        )

    @cached_property
    def is_doubted(self) -> Floats:
        doubted = [doubt.mention for doubt in self._pool.parsed.doubts if doubt.mention]
        return np.array(
            [any(m.start < b and a < m.end for m in doubted) for a, b in self._graph.spans]
        )

    def _used(self, reading: Reading) -> Floats:
        """Whether the reading uses each table, column and value."""
        if id(reading) not in self._uses:
            meanings = _meanings_in(reading)
            self._uses[id(reading)] = np.array(
                [_is_among(n.meaning, meanings, reading) for n in self._named]
            )
        return self._uses[id(reading)]

    def accounted(self, candidate: Candidate) -> Floats:
        """For each word, its strength with the closest thing that the reading uses."""
        return np.asarray(self._strengths[self._used(candidate.reading)].max(0, initial=0))

    def passed_over(self, candidate: Candidate) -> Floats:
        """Whether each word is unknown, and like nothing that the reading uses."""
        return self._is_unknown & (self.accounted(candidate) < RESEMBLES)

    def drops_condition(self, candidate: Candidate) -> bool:
        """Whether an unknown word that follows "during", "only" or "without" is passed over."""
        message = self._pool.question.message
        opens = [match.end for match in lexicon("condition").matches(message.tokens)]
        is_inside = [any(0 <= start - end <= 1 for end in opens) for start, _ in self._graph.spans]
        is_lost = self._is_unknown & self.is_doubted & (self.accounted(candidate) < 0.45)
        return bool((is_lost & is_inside).any())

    def of(self, candidate: Candidate) -> dict[str, float]:
        return dict((*self._of_readers(candidate), *self._of_words(candidate)))

    def _of_readers(self, candidate: Candidate) -> Iterator[tuple[str, float]]:
        pool, chance = self._pool, candidate.probability
        shape = pool.outline(candidate)
        alike = sum(c.probability for c in pool.candidates if pool.outline(c) == shape)
        parsed = next((other for other in pool.candidates if other.sheet), None)
        grammar = "declined" if not parsed else "exact" if is_exact(pool.parsed) else "loose"
        yield "constant", 1
        yield "log probability", math.log(chance + 0.002)
        yield "log of the rest", math.log(max(1 - chance, 0) + 0.002)
        yield "log probability of its outline", math.log(alike + 0.002)
        yield "log refusal", math.log(sum(r.probability for r in pool.refusals.values()) + 0.002)
        yield f"grammar {grammar}, {'agrees' if candidate.sheet else 'differs'}", 1
        yield "grammar has its outline", bool(parsed and pool.outline(parsed) == shape)
        yield "follows", bool(pool.question.previous)
        yield "follows, by the grammar", bool(pool.question.previous and candidate.sheet)
        yield "several tables", len(pool.question.schema.keys) > 0
        yield from ((name, 1) for name in oddities(candidate.reading, pool.question.schema))
        yield "log words", math.log(len(self._graph.spans))

    def _of_words(self, candidate: Candidate) -> Iterator[tuple[str, float]]:
        accounted, added = self.accounted(candidate), self.added(candidate)
        for kind in ("COLUMN", "VALUE"):
            best = self._strengths[[n.kind == kind for n in self._named]].max(0, initial=0)
            missed = (best - accounted) * (best > NAMES) * self._is_content
            yield f"{kind.lower()} named but not used", float(missed.max(initial=0))
            said = [n.strength for n in added if n.kind == kind]
            yield f"{kind.lower()} used but not named", 1 - min(said, default=1)
        passed = self.passed_over(candidate)
        yield "words passed over", min(int(passed.sum()), 3)
        yield "share passed over", float(passed.sum() / max(self._is_content.sum(), 1))
        is_missed = self._is_content & (accounted < RESEMBLES)
        yield "grouping passed over", bool((is_missed & self._follows_by).any())
        yield "doubted word passed over", bool((is_missed & self.is_doubted).any())
        yield "least accounted", 1 - float(accounted[self._is_unknown].min(initial=1))
        if counts_unasked(candidate.reading, self._pool.question.message):
            yield "counts unasked", 1
            yield "counts in place of a word", bool(passed.any())
        words = [int(strength(node.likeness).argmax()) for node in added if node.kind != "TABLE"]
        yield "one word used twice", len(set(words)) < len(words)
        yield "literal not used", bool(self.unused_literals(candidate))

    def added(self, candidate: Candidate) -> list[Node]:
        """What the message must name: not the chart's own, a value's column or the date."""
        schema, previous = self._pool.question.schema, self._pool.question.previous
        is_used = self._used(candidate.reading)
        meanings = _meanings_in(candidate.reading)
        is_new = is_used & ~self._used(previous) if previous else is_used
        # A grouping uses all of its values, and an implied column its parts, unnamed.
        nodes = [
            node
            for node in compress(self._named, is_new)
            if not isinstance(node.meaning, Stored) or ("value", node.meaning.value) in meanings
        ]
        implied = {
            column
            for node in nodes
            if node.kind != "TABLE" and not isinstance(node.meaning, ColumnRef)
            for column in find(ColumnRef, *node.columns)
        }
        return [
            node
            for node in nodes
            if node.kind != "COLUMN"
            or not (node.meaning in implied or schema.is_time(node.meaning))
        ]

    def unused_literals(self, candidate: Candidate) -> list[Node]:
        """Numbers and dates that are in no clause, no name that is used, and no style."""
        if candidate.sheet:
            return []
        meanings = [tree.meaning for clause in candidate.clauses for tree in clause.walk()]
        literals = [n for n in self._graph.of_kind("NUMBER", "PERIOD") if not n.is_earlier]
        placed = (self.accounted(candidate) > RESEMBLES) | self._pool.asides
        for node in literals:
            if any(node.meaning is meaning for meaning in meanings):
                placed |= node.likeness.any(axis=1)
        tokens = self._pool.question.message.tokens
        is_digits = np.array([tokens[a].kind in ("number", "date") for a, _ in self._graph.spans])
        return [n for n in literals if (n.likeness.any(axis=1) & ~placed & is_digits).any()]


def _meanings_in(reading: Reading) -> set[object]:
    """Its terms, conditions and constants, and the names of its tables."""
    parts = list(everywhere(reading))
    tables = (
        getattr(part, name, None) for part in parts for name in ("table", "rows_of", "related")
    )
    values = (("value", part.value) for part in parts if isinstance(part, Constant))
    return {*parts[1:], *tables, *values}


def _is_among(meaning: object, meanings: set[object], reading: Reading) -> bool:
    if not isinstance(meaning, Stored):
        return meaning in meanings
    is_tested = ("value", meaning.value) in meanings and meaning.column in meanings
    return is_tested or meaning.column in reading.dimensions
