"""What became of each word of a message: a style, another name, or nothing."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.language.decide.candidates import Candidate, Pool
from nl2viz_widget.language.decide.evidence import RESEMBLES, Evidence
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Style
from nl2viz_widget.language.read.likeness import SAID, strength
from nl2viz_widget.language.read.nodes import Stored
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.text.vectors import Floats


class Account:
    def __init__(self, pool: Pool, evidence: Evidence) -> None:
        self._pool, self._evidence = pool, evidence
        self._message, self._spans = pool.question.message, pool.graph.spans

    def styles(self) -> list[Style]:
        """The grammar's styles that are plain, or that the learned reader takes for looks too."""
        return [
            style
            for style in self._pool.parsed.mentions
            if isinstance(style, Style)
            and (
                style.cost <= weights.SURE_STYLE
                or (self._within([style]) & self._pool.asides).any()
            )
        ]

    def notes(self, candidate: Candidate) -> Iterator[str]:
        """Each word that was read as another, or not at all."""
        for words, name in self.loose_links(candidate):
            yield tr("Read “{words}” as {name}.", words=words, name=name)
        styled = self._within(self.styles())
        if passed := self._phrases(self._evidence.passed_over(candidate) & ~styled):
            yield tr("Passed over {words}.", words=listing(f"“{words}”" for words in passed))
        for words in self._phrases(self._pool.asides & ~styled, self._evidence.is_content_word):
            yield tr("I cannot change the look to “{words}”.", words=words)

    def loose_links(self, candidate: Candidate) -> Iterator[tuple[str, str]]:
        """The words that stand for a column or a value which they do not spell, and its name."""
        for node in self._evidence.added(candidate):
            strengths = strength(node.likeness) * ~self._pool.asides
            at, meaning = int(strengths.argmax()), node.meaning
            is_loose = node.likeness[:, SAID].max() < 0.85 and strengths[at] > RESEMBLES / 2
            if is_loose and isinstance(meaning, ColumnRef | Stored):
                name = meaning.column if isinstance(meaning, ColumnRef) else meaning.value
                yield self._message.quote(*self._spans[at]), name

    def blamed(self, refusal: str) -> str:
        """The word that a refusal points to, with its unknown neighbours."""
        span = self._pool.refusals[refusal].span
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
