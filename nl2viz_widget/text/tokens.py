"""Split a message into tokens. Names, values and the lexicon's phrases are split the same way."""

import re
import unicodedata
from typing import Literal, NamedTuple, cast

TokenKind = Literal["quoted", "date", "number", "character", "word", "mark"]

# Chinese and Japanese have no spaces, so each character is a token and phrases span several.
_CJK = "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff"
_LETTER = rf"[^\W_{_CJK}]"
_UNSPACED = re.compile(f"[{_CJK}]")
_TOKEN = re.compile(
    rf"""(?P<quoted>"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|『[^』\n]*』|`[^`\n]*`
        |(?<!{_LETTER})['‘][^'’\n]*['’](?!{_LETTER}))
    |(?P<date>\d{{4}}[-/]\d\d?[-/]\d\d?(?!\d))
    |(?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?)
    |(?P<character>[{_CJK}])
    |(?P<word>\#[0-9a-fA-F]{{3,8}}\b|{_LETTER}+)
    |(?P<mark>[<>!=]=|<>|[^\s_])""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: TokenKind
    # Without case or width; for a quotation, what stands between the marks, as it was typed.
    text: str
    start: int
    end: int


def tokenize(message: str) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(message):
        kind = cast(TokenKind, match.lastgroup)
        text = match[0][1:-1] if kind == "quoted" else fold(match[0])
        tokens.append(Token(kind, text, *match.span()))
    return tokens


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> tuple[str, ...]:
    # Most phrases of the lexicon are plain words, and thousands are split before the first answer.
    if text.isascii() and text.replace(" ", "").isalpha():
        return tuple(text.lower().split())
    return tuple(token.text for token in tokenize(text))


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that puts no spaces between words."""
    return bool(_UNSPACED.fullmatch(character))
