"""Replies and notes in the user's language."""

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


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items between commas, cut after `most` of them."""
    words = [str(item) for item in items]
    shown = tr(", ").join(words[:most])
    if len(words) <= most:
        return shown
    return tr("{items} and {count} more", items=shown, count=len(words) - most)
