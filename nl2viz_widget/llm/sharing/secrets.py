"""Tell the user's own words from the data's, and keep the data's behind stand-ins."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
STAND_IN = re.compile(r"hidden_(?:value|name)_\d+")


def words_of(text: object) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", str(text)).casefold())


class Phrases:
    """`value in phrases` if its words stand in one of the texts, in order and side by side."""

    def __init__(self, texts: Iterable[object] = ()) -> None:
        self._text = "|".join(f" {' '.join(words_of(text))} " for text in texts)

    def __contains__(self, value: object) -> bool:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        words = words_of(value)
        return bool(words) and f" {' '.join(words)} " in self._text


class Secrets:
    """A model works with `hidden_value_1`, and the value is put back in whatever it writes."""

    def __init__(self, typed: Phrases, shares_values: bool) -> None:
        self.typed = typed
        self.shares_values = shares_values
        self.behind: dict[str, Any] = {}
        self._stand_ins: dict[tuple[str, Any], str] = {}

    def may_leave(self, value: object) -> bool:
        return self.shares_values or value in self.typed

    def hide(self, value: Any, kind: str = "value") -> str:
        new = f"hidden_{kind}_{len(self.behind) + 1}"
        stand_in = self._stand_ins.setdefault((kind, value), new)
        self.behind[stand_in] = value
        return stand_in

    def name(self, name: str, from_data: bool) -> str:
        """A column's name, unless it is really a value."""
        known = ("name", name) in self._stand_ins
        return (
            self.hide(name, "name") if known or (from_data and not self.may_leave(name)) else name
        )

    def quoted_in(self, text: str) -> bool:
        """Whether a name such as "Sales in Ohio" holds a value that has been hidden."""
        phrases = Phrases([text])
        return any(value in phrases for value in self.behind.values())

    def conceal(self, text: str) -> str:
        """Undo `reveal` in a text about what the model wrote."""
        for stand_in, value in self.behind.items():
            text = re.sub(rf"(?<!\w){re.escape(str(value))}(?!\w)", stand_in, text)
        return text

    def reveal(self, written: Any) -> Any:
        """JSON that a model wrote, with the values back in it."""
        if isinstance(written, dict):
            return {self.reveal(key): self.reveal(value) for key, value in written.items()}
        if isinstance(written, list):
            return [self.reveal(item) for item in written]
        if isinstance(written, str):
            return STAND_IN.sub(lambda found: str(self.behind.get(found[0], found[0])), written)
        return written
