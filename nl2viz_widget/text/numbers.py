"""The numbers that tokens spell: "1,200", "-0.5", ".5", "$2k", "1e-3", "3万"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nl2viz_widget.text.tokens import Token
from nl2viz_widget.text.vocabulary import lexicon

LARGEST = 1e15
_EXPONENT = re.compile(r"e[-+]?\d\d?")
_CURRENCIES = ("$", "€", "£", "¥")


class Spelled(NamedTuple):
    """Tokens `start` up to `end`."""

    start: int
    end: int
    value: float


def digits(token: Token) -> int | float:
    """The value of a token of the kind `number`: an int unless it has a decimal point."""
    text = token.text.replace(",", "")
    return float(text) if "." in text or len(text) >= 20 else int(text)


def is_minus(tokens: Sequence[Token], at: int) -> bool:
    """Whether the token is the sign of what follows. In "0-100" and "x-1" it is not."""
    return _leads(tokens, at, "-", "−")


def number_at(tokens: Sequence[Token], at: int) -> Spelled:
    """The number at a token of digits, with its point, currency, sign, and exponent or scale."""
    value, start = float(digits(tokens[at])), at
    if _leads(tokens, at - 1, ".") and tokens[at].text.isdigit():
        value, start = float(f".{tokens[at].text}"), at - 1
    if start and tokens[start - 1].text in _CURRENCIES:
        start -= 1
    if is_minus(tokens, start - 1):
        value, start = -value, start - 1
    factor, end = _factor(tokens, at + 1)
    return Spelled(start, end, max(min(value * factor, LARGEST), -LARGEST))


def _factor(tokens: Sequence[Token], at: int) -> tuple[float, int]:
    """The exponent or the word of scale that starts here, and where it ends."""
    for end in (at + 3, at + 1) if at < len(tokens) and _touches(tokens, at - 1) else ():
        if _EXPONENT.fullmatch(text := "".join(token.text for token in tokens[at:end])):
            return float(f"1{text}"), min(end, len(tokens))
    scales = [
        (float(match.meaning), at + match.end)
        for match in lexicon("question").matches(tokens[at : at + 2])
        if match.kind == "scale" and not match.start and match.meaning != "1"
    ]
    # In "top 5 B nodes", the letter is a name.
    is_apart = scales and not _touches(tokens, at - 1) and tokens[at].text in ("b", "m")
    return scales[-1] if scales and not is_apart else (1.0, at)


def _leads(tokens: Sequence[Token], at: int, *marks: str) -> bool:
    """Whether it is one of these marks, and belongs to the next token and not to the last."""
    if not _touches(tokens, at) or tokens[at].text not in marks:
        return False
    before = tokens[at - 1]
    is_open = before.kind in ("character", "mark") and before.text not in ("%", ".")
    return is_open or not _touches(tokens, at - 1)


def _touches(tokens: Sequence[Token], at: int) -> bool:
    """Whether no space stands between this token and the next."""
    return 0 <= at < len(tokens) - 1 and tokens[at].end == tokens[at + 1].start
