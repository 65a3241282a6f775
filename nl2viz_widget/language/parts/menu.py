"""What one part of the grey line can be changed to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.query.reading import Reading


@dataclass
class Menu:
    title: str
    # The reading that each label leads to.
    options: dict[str, Reading] = field(default_factory=dict)
    # The labels that hold now.
    checked: set[str] = field(default_factory=set)
    # Options that stand apart from the rest, such as removing the part.
    actions: dict[str, Reading] = field(default_factory=dict)
    # Reads a value that is typed, and says what to type.
    read: Callable[[str], Reading] | None = None
    hint: str = ""

    def add(self, label: str, reading: Reading, is_checked: bool) -> None:
        if label not in self.options:
            self.options[label] = reading
            self.checked |= {label} if is_checked else set()

    def reading_for(self, label: str) -> Reading:
        if reading := self.actions.get(label) or self.options.get(label):
            return reading
        try:
            if self.read:
                return self.read(label.strip())
        except ValueError:
            pass
        message = tr("“{text}” does not fit here. {hint}", text=label[:80], hint=self.hint)
        raise NL2VizError(message.strip())

    def shown(self) -> dict[str, Any]:
        options = [{"label": label, "checked": label in self.checked} for label in self.options]
        actions = list(self.actions)
        return {"title": self.title, "options": options, "actions": actions, "hint": self.hint}
