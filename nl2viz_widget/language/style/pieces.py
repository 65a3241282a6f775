"""Cut a message into pieces: phrases of the lexicon, colours, numbers, and unknown words."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import webcolors
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nl2viz_widget.text.numbers import number_at
from nl2viz_widget.text.tiling import tile
from nl2viz_widget.text.tokens import Token
from nl2viz_widget.text.vocabulary import lexicon

# Shorter words are too often one slip away from another real word.
SHORTEST_MISSPELT = 6
LONGEST_COLOR_NAME = 3
# One unknown word costs more than any number of known pieces.
_UNKNOWN = 10_000
_SPELT_OUT = ("kind", "setting", "stack", "orientation", "scale", "direction", "order", "palette")
_HEX = re.compile(r"#(?:[0-9a-f]{3}){1,2}")


@dataclass(eq=False)
class Piece:
    """Tokens `start` up to `end`, with all that they may mean, as kind and meaning."""

    start: int
    end: int
    # As it stands in the message, and the spaces after it.
    typed: str
    gap: str
    meanings: set[tuple[str, str]] = field(default_factory=set)
    # Read through a misspelling, or taken for a name that nothing confirms.
    guessed: bool = False

    def means(self, kind: str, *meanings: str) -> bool:
        return any(k == kind and (not meanings or m in meanings) for k, m in self.meanings)

    @property
    def number(self) -> float:
        """An int if it is whole, as a count must be."""
        value = float(self["number"])
        return int(value) if value.is_integer() else value

    def __getitem__(self, kind: str) -> str:
        return min(meaning for its_kind, meaning in self.meanings if its_kind == kind)


def is_glue(piece: Piece) -> bool:
    return piece.means("glue") or piece.means("joint") or piece.means("text", "opens", "closes")


def joined(run: Sequence[Piece], guessed: bool = False) -> Piece:
    """Neighbours as one piece, with no meaning yet."""
    typed = "".join(piece.typed + piece.gap for piece in run[:-1]) + run[-1].typed
    return Piece(run[0].start, run[-1].end, typed, run[-1].gap, guessed=guessed)


def cut(message: str, tokens: Sequence[Token], data_words: Collection[str]) -> list[Piece]:
    """The cut that leaves the fewest words unknown, then has the fewest pieces.

    Of equal cuts, the later phrase is the longer: "trend | line chart".
    """
    gaps = [message[a.end : b.start] for a, b in pairwise(tokens)] + [""]
    singles = [Piece(n, n + 1, message[t.start : t.end], gaps[n]) for n, t in enumerate(tokens)]
    respelt = [_respelt(token, data_words) for token in tokens]
    ending: list[dict[int, Piece]] = [{piece.start: piece} for piece in singles]
    for start, end, kind, meaning in _phrases(respelt):
        piece = ending[end - 1].setdefault(start, joined(singles[start:end]))
        piece.meanings.add((kind, meaning))
        piece.guessed = respelt[start:end] != list(tokens[start:end])

    def reaching(end: int) -> list[Piece]:
        return [piece for _, piece in sorted(ending[end - 1].items())]

    return _with_shades(tile(0, len(tokens), reaching, lambda p: 1 if p.meanings else _UNKNOWN))


def _phrases(tokens: Sequence[Token]) -> Iterator[tuple[int, int, str, str]]:
    for match in lexicon("style").matches(tokens):
        yield match.start, match.end, match.kind, match.meaning
    for at, token in enumerate(tokens):
        if token.kind == "quoted":
            yield at, at + 1, "quoted", token.text
        elif token.kind == "date":
            parts = re.split("[-/]", token.text)
            yield at, at + 1, "date", "-".join(part.zfill(2) for part in parts)
        elif token.kind == "number":
            yield from _numbers(tokens, at)
        elif _HEX.fullmatch(token.text):
            yield at, at + 1, "color", token.text
        for end in range(at + 1, min(at + LONGEST_COLOR_NAME, len(tokens)) + 1):
            if (name := "".join(part.text for part in tokens[at:end])) in _css_names():
                yield at, end, "color", name


def _numbers(tokens: Sequence[Token], at: int) -> Iterator[tuple[int, int, str, str]]:
    """The number at this token, with the percent sign after it."""
    start, end, value = number_at(tokens, at)
    if end < len(tokens) and tokens[end].text == "%":
        end += 1
        yield start, end, "unit", "%"
    yield start, end, "number", repr(value)


def _with_shades(pieces: Sequence[Piece]) -> list[Piece]:
    """A shade and a colour are one colour, such as dark green, in any language."""
    result: list[Piece] = []
    for piece in pieces:
        shaded = result and result[-1].means("shade") and piece.means("color")
        if shaded and (name := result[-1]["shade"] + piece["color"]) in _css_names():
            piece = joined([result.pop(), piece])
            piece.meanings.add(("color", name))
        result.append(piece)
    return result


def _respelt(token: Token, data_words: Collection[str]) -> Token:
    word, (known, targets) = token.text, _vocabulary()
    if token.kind != "word" or len(word) < SHORTEST_MISSPELT or word in known or word in data_words:
        return token
    slips = 1 if len(word) < 9 else 2
    near = process.extractOne(word, targets, scorer=OSA.distance, score_cutoff=slips)
    return token._replace(text=near[0]) if near and near[0][0] == word[0] else token


@cache
def _vocabulary() -> tuple[set[str], list[str]]:
    phrases = lexicon("style").phrases
    targets = {
        word
        for phrase, entries in phrases.items()
        if all(entry.kind != "everyday" and entry.meaning != "help" for entry in entries)
        and any(entry.kind in _SPELT_OUT for entry in entries)
        for word in phrase
        if len(word) >= SHORTEST_MISSPELT
    }
    return {word for phrase in phrases for word in phrase} | _css_names(), sorted(targets)


@cache
def _css_names() -> set[str]:
    return set(webcolors.names())
