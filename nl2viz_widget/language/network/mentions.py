"""Find what a message mentions, and choose the mentions that cover it best."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from nl2viz_widget.networks.colors import color_names
from nl2viz_widget.text.numbers import number_at
from nl2viz_widget.text.spelling import singular
from nl2viz_widget.text.tiling import tile
from nl2viz_widget.text.tokens import Token
from nl2viz_widget.text.vocabulary import lexicon

# Of two mentions of the same words, the one with the higher rank is meant.
GUESSED, DATA, BORROWED, INFLECTED, SPELLED, COLUMN, CERTAIN = range(7)
_LONGEST_PHRASE = 8


class Mention(NamedTuple):
    """Tokens `start` up to `end`. `kind` is a kind of the lexicon, or else one of these:

    column (its name), node (row numbers), value (pairs of a column and a stored value),
    number, color, text (a quotation) and unknown.
    """

    start: int
    end: int
    kind: str
    meaning: Any
    rank: int = SPELLED


@cache
def phrases() -> dict[tuple[str, ...], tuple[str, str, int]]:
    """The network's own words, with the colours and numbers that charts know."""
    known: dict[tuple[str, ...], tuple[str, str, int]] = {
        (name,): ("color", name, BORROWED) for name in color_names()
    }
    for phrase, entries in lexicon("style").phrases.items():
        for entry in entries:
            if entry.kind in ("color", "number"):
                known[phrase] = entry.kind, entry.meaning, BORROWED
    for phrase, (entry, *_) in lexicon("network").phrases.items():
        known[phrase] = entry.kind, entry.meaning, SPELLED
        if len(phrase) > 1:
            known.setdefault(tuple(map(singular, phrase)), known[phrase])
    return known


def in_lexicon(tokens: Sequence[Token]) -> Iterator[Mention]:
    known = phrases()
    texts = ["" if token.kind == "quoted" else token.text for token in tokens]
    singulars = [singular(text) for text in texts]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(tokens)) + 1):
            if found := known.get(tuple(texts[start:end])):
                kind, meaning, rank = found
                yield Mention(
                    start, end, kind, float(meaning) if kind == "number" else meaning, rank
                )
            elif found := known.get(tuple(singulars[start:end])):
                yield Mention(start, end, *found[:2], INFLECTED)
        # Two colour words may be one name: "light blue".
        if (pair := "".join(texts[start : start + 2])) != texts[start] and pair in color_names():
            yield Mention(start, start + 2, "color", pair)


def literals(tokens: Sequence[Token]) -> Iterator[Mention]:
    for at, token in enumerate(tokens):
        if token.kind == "quoted":
            yield Mention(at, at + 1, "text", token.text, GUESSED)
        elif token.kind == "date":
            yield Mention(at, at + 1, "date", token.text)
        elif token.text.startswith("#") and token.kind == "word":
            yield Mention(at, at + 1, "color", token.text)
        elif token.kind == "number":
            start, end, value = number_at(tokens, at)
            yield Mention(start, end, "number", value)


def cover(tokens: Sequence[Token], candidates: Iterable[Mention]) -> list[Mention]:
    """Mentions from end to end: the fewest unknown tokens, then the fewest and surest mentions."""
    ending: list[list[Mention]] = [
        [Mention(at, at + 1, "unknown", token.text)] for at, token in enumerate(tokens)
    ]
    for mention in candidates:
        ending[mention.end - 1].append(mention)
    return tile(0, len(tokens), lambda end: ending[end - 1], _cost)


def _cost(mention: Mention) -> float:
    return 100 if mention.kind == "unknown" else 1 - mention.rank / 100


def unknown_runs(mentions: Sequence[Mention]) -> list[tuple[int, int]]:
    """The token ranges that nothing explains."""
    runs: list[tuple[int, int]] = []
    for mention in mentions:
        if mention.kind == "unknown":
            start = runs.pop()[0] if runs and runs[-1][1] == mention.start else mention.start
            runs.append((start, mention.end))
    return runs
