"""Find what a message mentions, and choose the mentions that cover it best."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from nl2viz_widget.networks.colors import color_names
from nl2viz_widget.text.spelling import singular
from nl2viz_widget.text.tokens import Token
from nl2viz_widget.text.vocabulary import lexicon

# Of two mentions of the same words, the one with the higher rank is meant.
GUESSED, DATA, BORROWED, INFLECTED, SPELLED, COLUMN, CERTAIN = range(7)
_LONGEST_PHRASE = 8
_SIGN = re.compile(r"(?<![A-Za-z\d.%])-?\.?$")
_NUMBER = re.compile(r"-?(\d{1,3}(,\d{3})+(?!\d)|\d+|(?=\.\d))(\.\d+)?([eE][-+]?\d+)?")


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


def literals(message: str, tokens: Sequence[Token]) -> Iterator[Mention]:
    for at, token in enumerate(tokens):
        if token.kind == "quoted":
            yield Mention(at, at + 1, "text", token.text, GUESSED)
        elif token.kind == "date":
            yield Mention(at, at + 1, "date", token.text)
        elif token.text.startswith("#") and token.kind == "word":
            yield Mention(at, at + 1, "color", token.text)
        elif token.kind == "number":
            # The tokens of "-0.5", ".5" and "1e-3" are one number.
            lead = _SIGN.search(message, max(token.start - 2, 0), token.start)
            first = lead.start() if lead else token.start
            if whole := _NUMBER.match(message, first):
                inside = [n for n, t in enumerate(tokens) if first <= t.start < whole.end()]
                value = float(whole[0].replace(",", ""))
                yield Mention(inside[0], inside[-1] + 1, "number", max(min(value, 1e15), -1e15))


def cover(tokens: Sequence[Token], candidates: Iterable[Mention]) -> list[Mention]:
    """Mentions from end to end: the fewest unknown tokens, then the fewest and surest mentions."""
    ending: list[list[Mention]] = [
        [Mention(at, at + 1, "unknown", token.text)] for at, token in enumerate(tokens)
    ]
    for mention in candidates:
        ending[mention.end - 1].append(mention)
    costs, last = [0.0], []
    for options in ending:
        priced = [
            (costs[m.start] + (100 if m.kind == "unknown" else 1 - m.rank / 100), place)
            for place, m in enumerate(options)
        ]
        cost, place = min(priced)
        costs.append(cost)
        last.append(options[place])
    chosen, end = [], len(tokens)
    while end:
        chosen.append(last[end - 1])
        end = chosen[-1].start
    return chosen[::-1]


def unknown_runs(mentions: Sequence[Mention]) -> list[tuple[int, int]]:
    """The token ranges that nothing explains."""
    runs: list[tuple[int, int]] = []
    for mention in mentions:
        if mention.kind == "unknown":
            start = runs.pop()[0] if runs and runs[-1][1] == mention.start else mention.start
            runs.append((start, mention.end))
    return runs
