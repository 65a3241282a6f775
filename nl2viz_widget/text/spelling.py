"""The forms of a word: how names split, and which endings do not matter."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from nl2viz_widget.text.tokens import tokenize
from nl2viz_widget.text.vocabulary import languages, lexicon, table

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_QUOTES = re.compile(r"[\"'`“”‘’「」『』]")
_LONGEST_PHRASE = 8

Words = tuple[str, ...]


@cache
def rules(name: str) -> list[Any]:
    return [rule for code in languages() for rule in table(code, "morphology").get(name, ())]


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    for ending, replacement in rules("plurals"):
        if word == ending != "s" or (word.endswith(ending) and len(word) > 3):
            return str(word.removesuffix(ending) + replacement) or word
    return word


@lru_cache(maxsize=50_000)
def root(word: str) -> str:
    """What "ship", "shipped" and "shipments" have in common."""
    word = singular(word)
    for ending in rules("derivations"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return root(word.removesuffix(ending))
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


@lru_cache(maxsize=50_000)
def split_name(name: str) -> Words:
    """The singular words of a name in snake_case, camelCase or any script."""
    return tuple(singular(token.text) for token in tokenize(spaced(name)) if token.kind != "mark")


def spaced(name: str) -> str:
    return _CAMEL_CASE.sub(" ", _QUOTES.sub(" ", name))


@cache
def phrases(kind: str) -> dict[Words, list[str]]:
    """The meanings of each phrase of one kind, by its singular words."""
    found: dict[Words, list[str]] = {}
    for phrase, entries in lexicon("question").phrases.items():
        for entry in entries:
            if entry.kind == kind:
                found.setdefault(tuple(map(singular, phrase)), []).append(entry.meaning)
    return found


def find(kind: str, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and meaning of each phrase of one kind among singular words."""
    known = phrases(kind)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1):
            for meaning in known.get(tuple(words[start:end]), ()):
                yield start, end, meaning


@lru_cache(maxsize=50_000)
def traits(name: str) -> frozenset[str]:
    """What the words of a name say about its column."""
    return frozenset(meaning for _, _, meaning in find("trait", split_name(name)))


def has_trait(word: str, trait: str) -> bool:
    return trait in phrases("trait").get((word,), ())


def near_spellings(word: str, known: Sequence[str], most_slips: int = 2) -> list[str]:
    """The known words of which this one may be a slip of the fingers."""
    if len(word) < 3 or not word.isascii():
        return []
    slips = most_slips if len(word) >= 9 else 1
    found = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips, limit=5)
    return [
        other
        for other, _, _ in found
        if other[0] == word[0]
        # Among short words, one other letter makes another word.
        and (sorted(other) == sorted(word) or len(word) > 5 or len(other) > max(len(word), 4))
    ]
