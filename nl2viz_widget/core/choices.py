"""Messages that we offer and the user picks: clarifications and suggestions."""

from collections.abc import Iterable
from typing import Any, Self

from nl2viz_widget.core.values import Frozen


class ToolCall(Frozen):
    name: str
    arguments: dict[str, Any] = {}


def call(name: str, /, **arguments: Any) -> ToolCall:
    return ToolCall(name=name, arguments=arguments)


class Choice(str):
    """A whole message that can be asked as it stands.

    `label` is the short text of its button. With `calls`, picking it applies them and nothing is
    interpreted again. It may quote stored values, so no model sees it unless it is `shareable`.
    """

    label: str
    calls: tuple[ToolCall, ...]
    shareable: bool

    def __new__(
        cls, text: str, label: str = "", calls: Iterable[ToolCall] = (), shareable: bool = False
    ) -> Self:
        choice = super().__new__(cls, text)
        choice.label, choice.calls, choice.shareable = label or text, tuple(calls), shareable
        return choice
