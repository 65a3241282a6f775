"""Messages that we offer and the user picks: clarifications and suggestions."""

from collections.abc import Iterable
from typing import Any, Self

from nl2viz_widget.core.values import Frozen


class ToolCall(Frozen):
    name: str
    arguments: dict[str, Any] = {}


def call(name: str, /, **arguments: Any) -> ToolCall:
    return ToolCall(name=name, arguments=arguments)


class Settled(Frozen):
    """What a word means in one table: a column, or a value of that column."""

    word: str
    table: str
    # All the table's columns, which tell it from another table of that name.
    columns: tuple[str, ...]
    column: str
    value: str | None = None


class Choice(str):
    """A whole message that can be asked as it stands.

    `label` is the short text of its button. With `calls`, picking it applies them and nothing is
    interpreted again. It may quote stored values, so no model sees it unless it is `shareable`.
    Picking it also gives a word of the question the meaning that it `settles`.
    """

    label: str
    calls: tuple[ToolCall, ...]
    shareable: bool
    settles: Settled | None

    def __new__(
        cls,
        text: str,
        label: str = "",
        calls: Iterable[ToolCall] = (),
        shareable: bool = False,
        settles: Settled | None = None,
    ) -> Self:
        choice = super().__new__(cls, text)
        choice.label, choice.calls, choice.shareable = label or text, tuple(calls), shareable
        choice.settles = settles
        return choice


class Alternative(Frozen):
    """One reading of a message, as the store keeps it."""

    text: str
    calls: tuple[ToolCall, ...]
    settles: Settled | None = None

    @property
    def choice(self) -> Choice:
        return Choice(self.text, calls=self.calls, settles=self.settles)
