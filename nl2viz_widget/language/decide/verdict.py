"""The readings of a message, surest first, and the one to draw."""

from dataclasses import replace

from nl2viz_widget.language.decide.account import Account
from nl2viz_widget.language.decide.candidates import Candidate, Pool
from nl2viz_widget.language.decide.confidence import confidences
from nl2viz_widget.language.decide.evidence import Evidence
from nl2viz_widget.language.decide.exactness import is_exact, oddities_of
from nl2viz_widget.language.decide.objections import objections
from nl2viz_widget.language.grammar.assumptions import assumptions, leans_on_names
from nl2viz_widget.query.describe import Wording
from nl2viz_widget.query.walk import is_aggregated
from nl2viz_widget.sources.samples import fold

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
        self.account = Account(pool, self._evidence)
        chances = confidences([self._evidence.of(candidate) for candidate in pool.candidates])
        # A reading that would be described in the message's own words is certain.
        if any(restated := [self._restates(candidate) for candidate in pool.candidates]):
            chances = [float(at == restated.index(True)) for at in range(len(restated))]
        weighed = (replace(c, confidence=p) for c, p in zip(pool.candidates, chances, strict=True))
        self.candidates = sorted(weighed, key=lambda candidate: -candidate.confidence)

    def _restates(self, candidate: Candidate) -> bool:
        source = self.pool.question.schema.source
        is_summary = is_aggregated(*candidate.reading.measures)
        described = Wording(candidate.reading, source).description() if is_summary else ""
        return fold(described) == fold(self.pool.question.message.text)

    @property
    def best(self) -> Candidate | None:
        """The reading to draw, if one is sure enough."""
        parsed = next((c for c in self.candidates if c.sheet), None)
        if parsed and self._prevails(parsed):
            return parsed
        if self.sureness < (SURE if self._is_tied else FAIRLY_SURE):
            return None
        best = self.candidates[0]
        if not self.rests_on_a_guess:
            return self._settled(best, parsed)
        if not parsed:
            return None
        if self.pool.outline(parsed) == self.pool.outline(best):
            return parsed
        # Without the guessed condition, it may be what the grammar read.
        rest = best.reading.but(conditions=parsed.reading.conditions)
        return parsed if self.pool.essence(rest) == self.pool.essence(parsed.reading) else None

    @property
    def rests_on_a_guess(self) -> bool:
        """Whether there is an objection to the surest reading."""
        return any(any(objections(c, self.pool, self._evidence)) for c in self.candidates[:1])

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
        # Each word of a long message was a chance for the grammar to fail.
        is_long = len(self.pool.graph.spans) >= LONG_MESSAGE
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
