"""What every step of one turn works with."""

from typing import Any

from nl2viz_widget.core.turn import Turn
from nl2viz_widget.llm.client import Message, Model
from nl2viz_widget.llm.prompts import Filling, render
from nl2viz_widget.llm.sharing import Shared
from nl2viz_widget.llm.sharing.policy import Policy
from nl2viz_widget.sources.glossary import Glossary


class Inquiry:
    def __init__(self, turn: Turn[Any], glossary: Glossary) -> None:
        self.turn, self.glossary = turn, glossary
        self.model = Model(turn.requests)
        self.policy = Policy(turn, glossary)
        # What the prompts may draw on. Steps add what they find out.
        self.facts: dict[str, Filling] = {
            "message": self.policy.message,
            "history": self.policy.history(),
            "today": self.policy.today,
        }

    def prompt(self, template: str, **more: Filling) -> Shared:
        return render(template, self.turn.state.language, **self.facts | more)

    def opening(self, system: str, user: str, **more: Filling) -> list[Message]:
        return [
            Message("system", self.prompt(system, **more)),
            Message("user", self.prompt(user, **more)),
        ]
