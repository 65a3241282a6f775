"""How much each word of a message is like each name, by meaning and by spelling."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from nl2viz_widget.text.spelling import root, singular
from nl2viz_widget.text.vectors import (
    HALF,
    Floats,
    name_words,
    phrase_vectors,
    rank,
    unit_halves,
    word_vectors,
)

MEASURES = (
    "linked", "whole", "part", "whole in English", "part in English", "pair",
    "same", "covered", "root", "spelling", "abbreviation", "best",
)  # fmt: skip
LINKED, BEST = MEASURES.index("linked"), MEASURES.index("best")
# So many words are too common to be shortened in a name.
COMMONEST = 100
# The measures by which a word says a name, and is not only like it.
SAID = [MEASURES.index(name) for name in ("linked", "covered", "root")]
_HALVES = (slice(None, HALF), slice(HALF, None))


class Likeness:
    def __init__(self, typed: Sequence[str]) -> None:
        """A word such as "D7" or "lifeExp" is as like a name as the likest of its parts."""
        parts = [name_words(word) or (word,) for word in typed]
        self.words = [part for its in parts for part in its]
        self._starts = np.cumsum([0, *map(len, parts[:-1])])
        self.vectors = word_vectors(self.words)
        self._pairs = unit_halves(self.vectors + np.roll(self.vectors, -1, axis=0))

    def roughly(self, vectors: Floats) -> Floats:
        """For each vector, its cosine with the nearest word or pair of words."""
        return np.asarray((vectors @ np.concatenate([self.vectors, self._pairs]).T).max(1) / 2)

    def to(self, names: Sequence[Sequence[str]]) -> Floats:
        """Names by words by `MEASURES`. "Linked" and "best" are left for the caller."""
        names = [name or ("",) for name in names]
        parts = [word for name in names for word in name]
        lengths = np.array([len(name) for name in names])
        starts = np.cumsum(lengths) - lengths

        def best(of_parts: Floats) -> Floats:
            return np.maximum.reduceat(of_parts, starts)

        wholes, pieces = phrase_vectors(names), word_vectors(parts)
        cosines = [
            measure
            for half in _HALVES
            for measure in (
                wholes[:, half] @ self.vectors[:, half].T,
                best(pieces[:, half] @ self.vectors[:, half].T),
            )
        ]
        pair = wholes @ self._pairs.T / 2
        same = _equal([singular(word) for word in parts], [singular(w) for w in self.words])
        rooted = _equal([root(word) for word in parts], [root(word) for word in self.words])
        spelling = self._spelling(parts)
        is_said = np.maximum(rooted, spelling > 0.8).max(axis=1)
        covered = np.add.reduceat(is_said, starts) / lengths
        joined = ["".join(name) for name in names]
        initials = ["".join(word[:1] for word in name) if len(name) > 1 else "" for name in names]
        blank, shortened = np.zeros_like(pair), self._shortened(joined)
        measures = [
            blank,
            *cosines,
            np.maximum(pair, np.roll(pair, 1, axis=1)),
            best(same),
            np.maximum(
                best(np.maximum(rooted, spelling > 0.8)) * covered[:, None], 0.8 * shortened
            ),
            best(rooted),
            np.maximum(best(spelling), self._spelling(joined)) ** 3,
            np.maximum.reduce(
                [best(self._abbreviation(parts)), _equal(initials, self.words), shortened]
            ),
            blank,
        ]
        stacked = np.stack(measures, axis=-1).clip(0, 1).astype(np.float32)
        return np.maximum.reduceat(stacked, self._starts, axis=1)

    def _shortened(self, names: Sequence[str]) -> Floats:
        """The pairs of words that a short name stands for: `hr`, home runs; `bwt`, birth weight."""
        found = np.zeros((len(names), len(self.words)), np.float32)
        is_telling = [w.isalpha() and (rank(w) or COMMONEST) >= COMMONEST for w in self.words]
        short = [(row, name) for row, name in enumerate(names) if 2 <= len(name) <= 4]
        for at, (first, second) in enumerate(pairwise(self.words)):
            for row, name in short if is_telling[at] and is_telling[at + 1] else ():
                is_inside = LCSseq.similarity(name[1:], second) == len(name) - 1
                if is_inside and name[:2] == first[0] + second[0] and name not in self.words:
                    found[row, at : at + 2] = 1
        return found

    def _spelling(self, texts: Sequence[str]) -> Floats:
        return process.cdist(texts, self.words, scorer=Indel.normalized_similarity)

    def _abbreviation(self, parts: Sequence[str]) -> Floats:
        """One is the other with letters left out, or lies inside it; longer is surer."""
        common = process.cdist(parts, self.words, scorer=LCSseq.similarity)
        shorter = np.minimum.outer(list(map(len, parts)), list(map(len, self.words)))
        starts_alike = _equal([word[:1] for word in parts], [word[:1] for word in self.words])
        is_unspaced = np.array([not word.isascii() for word in parts])[:, None]
        sureness = np.minimum((shorter - 1 + 2 * is_unspaced) / 3, 1)
        is_inside = (common == shorter) & (shorter > 0)
        return np.asarray(is_inside * sureness * np.maximum(starts_alike, 0.5 * (sureness == 1)))


def _equal(left: Sequence[str], right: Sequence[str]) -> Floats:
    return np.asarray(np.array(left)[:, None] == np.array(right), np.float32)


def strength(likeness: Floats) -> Floats:
    """One number for each name and word, from 0 to about 1."""
    linked, whole, part, english, english_part, pair, _, covered, rooted, spelling, short, _ = (
        np.moveaxis(likeness, -1, 0)
    )
    meaning = (np.maximum(whole + english, 2 * pair) + part + english_part) / 4
    lexical = np.maximum.reduce([covered, 0.6 * rooted, 0.9 * spelling, 0.4 * short])
    return np.asarray(0.5 * np.maximum(linked, lexical) + 0.5 * np.maximum(meaning, linked))
