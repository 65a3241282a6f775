"""A fixed vector for each word, close to those of words with a like meaning in any language.

A vector has two halves, one from a multilingual model and one from an English one, and
`training/vectors.py` builds the table. An unknown word is the sum of the known words inside it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from nl2viz_widget.text.spelling import spaced
from nl2viz_widget.text.tokens import Token, is_unspaced, tokenize

Floats = np.ndarray[Any, Any]

VECTORS = Path(__file__).with_name("vectors.npy")
WORDS = Path(__file__).with_name("words.txt")
HALF = 96
LONGEST_WORD = 24
_DIGITS_OR_LETTERS = re.compile(r"\d+|\D+")


@cache
def _rows() -> dict[str, int]:
    return {word: row for row, word in enumerate(WORDS.read_text(encoding="utf-8").split("\n"))}


@cache
def _table() -> Floats:
    return np.asarray(np.load(VECTORS, mmap_mode="r"))


def rank(word: str) -> int | None:
    """The word's place in the table, where the commonest English words come first."""
    return _rows().get(word)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))


def unit_halves(vectors: Floats) -> Floats:
    return unit(vectors.reshape(*vectors.shape[:-1], 2, HALF)).reshape(vectors.shape)


def word_vectors(words: Sequence[str]) -> Floats:
    return phrase_vectors([(word,) for word in words])


def phrase_vectors(phrases: Sequence[Sequence[str]]) -> Floats:
    """One row for each phrase: the sum of its words, or zeros if none is known."""
    rows = [[row for word in phrase for row in _rows_in(word)] for phrase in phrases]
    counts = np.array([len(its) for its in rows], int)
    found = unit_halves(_table()[[row for its in rows for row in its]].astype(np.float32))
    sums = np.zeros((len(rows), 2 * HALF), np.float32)
    if len(found):
        sums[counts > 0] = np.add.reduceat(found, (np.cumsum(counts) - counts)[counts > 0])
    return unit_halves(sums)


def similarity(left: Floats, right: Floats) -> Floats:
    """The cosine of each left vector with each right one."""
    return np.asarray(left @ right.T / 2)


@lru_cache(maxsize=50_000)
def _rows_in(word: str) -> tuple[int, ...]:
    if word in _rows():
        return (_rows()[word],)
    pieces = _pieces(word[: 2 * LONGEST_WORD])
    return tuple(_rows()[p] for p in pieces if p in _rows() and (len(p) > 2 or not p.isascii()))


def _pieces(text: str) -> list[str]:
    """The fewest and commonest known words that spell the text."""
    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(text) + 1):
        options = [(best[-1][0] + 3, [*best[-1][1], text[end - 1]])]
        for start in range(max(end - LONGEST_WORD, 0), end):
            if (row := rank(text[start:end])) is not None:
                options.append((best[start][0] + 1 + row / 1e6, [*best[start][1], text[start:end]]))
        best.append(min(options))
    return best[-1][1]


def word_spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The tokens of each word. In Chinese and Japanese a word spans several."""
    at = 0
    for is_character, run in groupby(tokens, lambda t: len(t.text) == 1 and is_unspaced(t.text)):
        texts = [token.text for token in run]
        for length in map(len, _pieces("".join(texts))) if is_character else [1] * len(texts):
            yield at, at + length
            at += length


@lru_cache(maxsize=50_000)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a name or a stored value, as they are spelled."""
    tokens = [token for token in tokenize(spaced(name)) if token.kind != "mark"]
    words = ("".join(token.text for token in tokens[a:b]) for a, b in word_spans(tokens))
    return tuple(part for word in words for part in _DIGITS_OR_LETTERS.findall(word))
