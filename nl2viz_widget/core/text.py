"""Replies and notes in the user's language."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_replies: ContextVar[Mapping[str, str] | None] = ContextVar("replies", default=None)


class Phrase(str):
    """A filled template. The `template` itself holds none of the data."""

    template: str


def tr(template: str, /, **values: object) -> str:
    """Fill an English template, or its translation from the lexicon's `[replies]` table."""
    phrase = Phrase((_replies.get() or {}).get(template, template).format(**values))
    phrase.template = template
    return phrase


@contextmanager
def speaking(replies: Mapping[str, str]) -> Iterator[None]:
    token = _replies.set(replies)
    try:
        yield
    finally:
        _replies.reset(token)


def text_of(value: object) -> str:
    """Any value as text. Bytes that are not UTF-8 are escaped, so different values still differ."""
    if isinstance(value, bytes | bytearray | memoryview):
        return str(value, "utf-8", "backslashreplace")
    return str(value)


def bytes_of(text: str) -> bytes:
    """The bytes that `text_of` gave this text for."""
    return re.sub(rb"\\x([89a-f][0-9a-f])", lambda code: bytes([int(code[1], 16)]), text.encode())


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items between commas, cut after `most` of them."""
    words = [str(item) for item in items]
    shown = tr(", ").join(words[:most])
    if len(words) <= most:
        return shown
    return tr("{items} and {count} more", items=shown, count=len(words) - most)
