"""The lexicon: every word that the interpreter knows, read from `lexicon/<language>/*.toml`.

A line `mean = ["average", "avg"]` under `[question.aggregate]` gives two phrases the meaning
`mean`, of the kind `aggregate`, in the section `question`. How a language's tables are spread
over files does not matter, and a long list may be one string with commas between its phrases.
`[replies]` maps our English templates to the language.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nl2viz_widget.text.tokens import Token, words

FOLDER = Path(__file__).parents[1] / "language" / "lexicon"


class Entry(NamedTuple):
    kind: str
    meaning: str
    language: str


class Match(NamedTuple):
    """Tokens `start` up to `end` spell a phrase of the lexicon."""

    start: int
    end: int
    kind: str
    meaning: str
    language: str


class Lexicon:
    """One section's phrases in all languages at once, since people mix them."""

    def __init__(self, section: str) -> None:
        self.phrases: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for language in languages():
            for file in _files(language):
                for kind, meanings in file.get(section, {}).items():
                    for meaning, phrases in meanings.items():
                        for phrase in listed(phrases):
                            self.phrases[words(phrase)].append(Entry(kind, meaning, language))
        self._longest = max(map(len, self.phrases), default=0)

    def matches(self, tokens: Sequence[Token]) -> Iterator[Match]:
        """Every phrase among the tokens, overlapping ones too. Quotations hold none."""
        texts = ["" if token.kind == "quoted" else token.text for token in tokens]
        for start in range(len(texts)):
            for end in range(start + 1, min(start + self._longest, len(texts)) + 1):
                for entry in self.phrases.get(tuple(texts[start:end]), ()):
                    yield Match(start, end, *entry)


def listed(phrases: str | Sequence[str]) -> Sequence[str]:
    return [p.strip() for p in phrases.split(",")] if isinstance(phrases, str) else phrases


@cache
def lexicon(section: str) -> Lexicon:
    return Lexicon(section)


@cache
def languages() -> list[str]:
    return sorted(folder.name for folder in FOLDER.iterdir() if folder.is_dir())


@cache
def _files(language: str) -> list[dict[str, Any]]:
    paths = sorted((FOLDER / language).glob("*.toml"))
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


@cache
def table(language: str, name: str) -> Mapping[str, Any]:
    """One top-level table of a language, such as `replies`."""
    return {key: value for file in _files(language) for key, value in file.get(name, {}).items()}


def language_of(message: str, default: str = "en") -> str:
    """The language whose `script` pattern the message shows; the most telling script wins."""
    traits = {code: table(code, "language") for code in languages()}
    shown = [code for code, its in traits.items() if its and re.search(its["script"], message)]
    return max(shown, key=lambda code: traits[code]["rank"], default=default)
