"""The readings of a message, from the grammar and from the learned reader."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.language.decide.defaults import with_defaults
from nl2viz_widget.language.decide.exactness import is_usable
from nl2viz_widget.language.decide.oddities import is_impossible
from nl2viz_widget.language.decide.sameness import essence, outline
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Mention, Period, Style
from nl2viz_widget.language.link.row import Question
from nl2viz_widget.language.link.weights import SURE_STYLE
from nl2viz_widget.language.read.clauses import parts_in
from nl2viz_widget.language.read.compose import compose
from nl2viz_widget.language.read.decode import Decoder, Parse, on_one_thread
from nl2viz_widget.language.read.draft import Group, Part, edited, parts_of
from nl2viz_widget.language.read.graph import build_graph
from nl2viz_widget.language.read.syntax import CHARTS, REFUSALS, Tree
from nl2viz_widget.language.read.terms import Senseless, Terms, require
from nl2viz_widget.query.reading import Bin, Reading


@dataclass
class Candidate:
    reading: Reading
    kind: str | None
    # It changes the chart's query, and is no new question.
    follows: bool
    notes: Sequence[str] = ()
    # The learned reader's probability, and its likeliest clauses.
    probability: float = 0.0
    clauses: Sequence[Tree] = ()
    # The grammar's parse, if that gives this reading too.
    sheet: Sheet | None = None
    confidence: float = 0.0


@dataclass
class Refusal:
    probability: float = 0.0
    # The tokens of the word at fault.
    span: tuple[int, int] | None = None


@dataclass
class Pool:
    """`parsed` is the grammar's best parse, and `kind` the type of chart that the message names."""

    question: Question
    mentions: Sequence[Mention]
    parsed: Sheet
    kind: str | None = None
    refusals: dict[str, Refusal] = field(default_factory=lambda: defaultdict(Refusal))

    def __post_init__(self) -> None:
        previous = self.question.previous
        self._parts = parts_of(previous) if previous else []
        with on_one_thread():
            self.graph = build_graph(self.question, self.mentions, self._parts)
            decoder = Decoder(self.graph)
            parses = decoder.parses()
        plain = [m for m in self.parsed.mentions if isinstance(m, Style) and m.cost <= SURE_STYLE]
        is_styled = [any(m.start < b and a < m.end for m in plain) for a, b in self.graph.spans]
        # Whether each word is about the look, to either reader.
        self.asides = decoder.asides() | is_styled
        self._candidates: dict[Hashable, Candidate] = {}
        self._outlines: dict[int, Hashable] = {}
        for parse in parses:
            self._add(parse)
        if self.parsed.reading and is_usable(self.parsed):
            self._add_parsed(self.parsed, self.parsed.reading)
        self.candidates = list(self._candidates.values())

    def outline(self, candidate: Candidate) -> Hashable:
        if id(candidate.reading) not in self._outlines:
            self._outlines[id(candidate.reading)] = outline(candidate.reading, self.question.schema)
        return self._outlines[id(candidate.reading)]

    def essence(self, reading: Reading) -> Hashable:
        """A grain tells readings apart only if the message names one."""
        senses = self.question.message.senses.values()
        grains = {m for its in senses for m in (*its.get("grain", ()), *its.get("every", ()))}
        return essence(reading, self.question.schema, with_grain=bool(grains - {"auto"}))

    def _add(self, parse: Parse) -> None:
        last = parse.clauses[-1]
        if last.symbol in REFUSALS:
            refusal = self.refusals[last.symbol]
            refusal.probability += parse.probability
            refusal.span = refusal.span or next((word.meaning for word in last.children), None)
            return
        try:
            candidate = self._candidate(parse.clauses)
        except (Senseless, NL2VizError):
            return
        kept = self._candidates.setdefault(self.essence(candidate.reading), candidate)
        kept.probability += parse.probability

    def _add_parsed(self, sheet: Sheet, reading: Reading) -> None:
        reading = with_defaults(reading, self.question)
        key = self.essence(reading)
        learned = self._candidates.get(key) or Candidate(reading, None, False)
        self._candidates[key] = replace(
            learned, reading=reading, kind=sheet.kind, follows=sheet.follows, notes=(), sheet=sheet
        )

    def _candidate(self, clauses: Sequence[Tree]) -> Candidate:
        question, symbols = self.question, [clause.symbol for clause in clauses]
        follows = bool(question.previous) and "new" not in symbols
        home = question.previous.table if question.previous and follows else None
        sheet = Sheet(question, [], home or self.graph.of_kind("TABLE")[0].meaning)
        periods: list[Period] = [node.meaning for node in self.graph.of_kind("PERIOD")]
        terms = Terms(sheet, periods)
        parts: list[Part] = [part for c in clauses for part in parts_in(c, terms, sheet)]
        dropped = [clause.children[0].meaning for clause in clauses if clause.symbol == "drop"]
        parts = edited(self._parts if follows else (), dropped, parts)
        is_binned = any(isinstance(part, Group) and isinstance(part.term, Bin) for part in parts)
        named = None if is_binned and self.kind == "histogram" else self.kind
        named = named or next((symbol for symbol in symbols if symbol in CHARTS), None)
        reading, kind = compose(parts, named or (question.kind if follows else None), sheet)
        stacks = (each.arguments.get("stack") for each in self.parsed.calls)
        require("percent" not in stacks or len((*reading.dimensions, *reading.measures)) > 2)
        require(not is_impossible(reading, kind, sheet.schema))
        reading = with_defaults(reading, question)
        return Candidate(reading, kind, follows, sheet.notes, clauses=clauses)
