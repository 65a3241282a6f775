"""The readings of a message, surest first, with what the user should be told of the best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.language.decide.candidates import Candidate, Pool
from nl2viz_widget.language.decide.confidence import confidences
from nl2viz_widget.language.decide.evidence import RESEMBLES, Evidence
from nl2viz_widget.language.decide.exactness import is_exact, oddities_of
from nl2viz_widget.language.decide.objections import objections
from nl2viz_widget.language.grammar.assumptions import assumptions, leans_on_names
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Style
from nl2viz_widget.language.read.likeness import SAID, strength
from nl2viz_widget.language.read.nodes import Stored
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.query.walk import is_aggregated
from nl2viz_widget.sources.samples import fold
from nl2viz_widget.text.vectors import Floats

# From this confidence a reading is drawn, and from the second no others are offered.
FAIRLY_SURE = 0.6
SURE = 0.95
# Past this, the learned reader prevails over the grammar, unless that is exact.
OVERRULES = 0.8
# The same columns, summed for averaged or by week for by month, are often what was meant too.
NEAR_MATCH = 0.6
# A reading that both readers put first is drawn from this confidence.
AGREED = 0.25
# In words.
LONG_MESSAGE = 14


class Verdict:
    def __init__(self, pool: Pool, is_tied: bool = False) -> None:
        """`is_tied` if the grammar has two parses that are equally good."""
        self._is_tied = is_tied
        self.pool, self._evidence = pool, Evidence(pool)
        self._message, self._spans = pool.question.message, pool.graph.spans
        chances = confidences([self._evidence.of(candidate) for candidate in pool.candidates])
        # A reading that would be described in the message's own words is certain.
        if any(restated := [self._restates(candidate) for candidate in pool.candidates]):
            chances = [float(at == restated.index(True)) for at in range(len(restated))]
        weighed = (replace(c, confidence=p) for c, p in zip(pool.candidates, chances, strict=True))
        self.candidates = sorted(weighed, key=lambda candidate: -candidate.confidence)

    def _restates(self, candidate: Candidate) -> bool:
        source = self.pool.question.schema.source
        is_named = is_aggregated(*candidate.reading.measures)
        described = Wording(candidate.reading, source).description() if is_named else ""
        return fold(described) == fold(self._message.text)

    @property
    def best(self) -> Candidate | None:
        """The reading to draw, if one is sure enough."""
        parsed = next((c for c in self.candidates if c.sheet), None)
        if parsed and self._prevails(parsed):
            return parsed
        if self.sureness < (SURE if self._is_tied else FAIRLY_SURE):
            return None
        best = self.candidates[0]
        if not any(objections(best, self.pool, self._evidence)):
            return self._settled(best, parsed)
        if not parsed:
            return None
        if self.pool.outline(parsed) == self.pool.outline(best):
            return parsed
        # Without the guessed condition, it may be what the grammar read.
        rest = best.reading.but(conditions=parsed.reading.conditions)
        return parsed if self.pool.essence(rest) == self.pool.essence(parsed.reading) else None

    def _prevails(self, parsed: Candidate) -> bool:
        """Whether the grammar's reading is drawn, whatever the learned reader prefers."""
        sheet, top = self.pool.parsed, self.candidates[0]
        refusal = self.pool.refusals["none"].probability if "none" in self.pool.refusals else 0
        if self._is_tied or refusal > OVERRULES:
            return False
        if is_exact(sheet):
            return not oddities_of(sheet) - {"no measure"} or parsed is top
        if (
            parsed is top
            and parsed.confidence > AGREED
            and not self._evidence.passed_over(top).any()
        ):
            return True
        # Top rows that have no names are shown whole.
        if parsed.kind == "table" and parsed.reading.limit and not is_aggregated(top.reading):
            return parsed.reading.order == top.reading.order
        # On one table, each word of a long message was a chance for the grammar to fail.
        is_long = len(self._spans) >= LONG_MESSAGE and len(sheet.tables) == 1
        return is_long and (parsed is top or top.confidence < OVERRULES)

    def _settled(self, best: Candidate, parsed: Candidate | None) -> Candidate:
        """On the same columns, the grammar's summary stands where the lexicon vouches for it."""
        if not parsed or self.pool.outline(parsed) != self.pool.outline(best):
            return best
        sheet = self.pool.parsed
        is_guess = assumptions(sheet) or leans_on_names(sheet) or oddities_of(sheet)
        return (
            best
            if is_guess or is_aggregated(best.reading) != is_aggregated(parsed.reading)
            else parsed
        )

    @property
    def sureness(self) -> float:
        """The best reading's confidence, with part of that of the readings that nearly match it."""
        if not self.candidates:
            return 0.0
        best, *others = self.candidates
        alike = [c for c in others if self.pool.outline(c) == self.pool.outline(best)]
        return best.confidence + NEAR_MATCH * sum(other.confidence for other in alike)

    def styles(self) -> list[Style]:
        """The grammar's styles that are plain, or that the learned reader takes for looks too."""
        return [
            style
            for style in self.pool.parsed.mentions
            if isinstance(style, Style)
            and (
                style.cost <= weights.SURE_STYLE or (self._within([style]) & self.pool.asides).any()
            )
        ]

    def notes(self, candidate: Candidate) -> Iterator[str]:
        """Each word that was read as another, or not at all."""
        for words, name in self.loose_links(candidate):
            yield tr("Read “{words}” as {name}.", words=words, name=name)
        styled = self._within(self.styles())
        if passed := self._phrases(self._evidence.passed_over(candidate) & ~styled):
            yield tr("Passed over {words}.", words=listing(f"“{words}”" for words in passed))
        for words in self._phrases(self.pool.asides & ~styled, self._evidence.is_content_word):
            yield tr("I cannot change the look to “{words}”.", words=words)

    def loose_links(self, candidate: Candidate) -> Iterator[tuple[str, str]]:
        """The words that stand for a column or a value which they do not spell, and its name."""
        for node in self._evidence.added(candidate):
            strengths = strength(node.likeness) * ~self.pool.asides
            at, meaning = int(strengths.argmax()), node.meaning
            is_loose = node.likeness[:, SAID].max() < 0.85 and strengths[at] > RESEMBLES / 2
            if is_loose and isinstance(meaning, ColumnRef | Stored):
                name = meaning.column if isinstance(meaning, ColumnRef) else meaning.value
                yield self._message.quote(*self._spans[at]), name

    def blamed(self, refusal: str) -> str:
        """The word that a refusal points to, with its unknown neighbours."""
        span = self.pool.refusals[refusal].span
        at = self._spans.index(span) if span else 0
        is_blamed = self._evidence.is_unlinked | (np.arange(len(self._spans)) == at)
        return self._phrases(is_blamed, np.arange(len(self._spans)) == at)[0]

    def _within(self, styles: Sequence[Style]) -> Floats:
        return np.array([any(s.start < b and a < s.end for s in styles) for a, b in self._spans])

    def _phrases(self, marked: Floats, telling: Floats | None = None) -> list[str]:
        """Each run of marked words, as typed, if it holds a telling one."""
        runs = (list(run) for on, run in groupby(range(len(marked)), marked.__getitem__) if on)
        return [
            self._message.quote(self._spans[run[0]][0], self._spans[run[-1]][1])
            for run in runs
            if telling is None or telling[run].any()
        ]
