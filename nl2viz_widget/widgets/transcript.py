"""The chat as the page shows it: each message, with what became of it."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from nl2viz_widget.conversation.history import History
from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.events import Done, Error, Event, Stage, TextDelta

MOST_LINES = 50


@dataclass
class Line:
    message: str
    # Set by the page, so that it can tell when a queued message has arrived.
    id: str = ""
    status: str = "running"
    reply: str = ""
    # What had been streamed when the turn failed.
    withdrawn: str = ""
    by: str = "built-in"
    # Whether a model may be given this message.
    typed: bool = True
    # The cell's text holds this message, so the chat need not repeat it.
    in_cell: bool = False
    choices: list[Choice] = field(default_factory=list)
    steps: list[Stage] = field(default_factory=list)
    requests: list[dict[str, Any]] = field(default_factory=list)

    def hear(self, event: Event) -> None:
        match event:
            case Stage(name):
                # A step's end, or its progress, replaces its beginning.
                others = [s for s in self.steps if s.name != name or s.seconds is not None]
                self.steps = [*others, event]
            case TextDelta(text):
                self.reply += text
            case Done(text):
                self.status, self.reply = "done", text
            case Error(error):
                self.status, self.withdrawn, self.reply = "error", self.reply, str(error)
                if isinstance(error, NeedsClarification):
                    self.status, self.choices = "question", error.choices

    def shown(self) -> dict[str, Any]:
        running = self.status == "running"
        return vars(self) | {
            "message": str(self.message),
            "choices": offers(self.choices),
            "steps": [vars(step) for step in self.steps if running or step.seconds is not None],
            "requests": len(self.requests),
        }


def offers(choices: list[Choice]) -> list[dict[str, str]]:
    return [{"text": str(choice), "label": str(choice.label)} for choice in choices]


def new_transcript() -> deque[Line]:
    return deque(maxlen=MOST_LINES)


def transcript_of(history: History[Any], lines: deque[Line]) -> deque[Line]:
    """Restored turns have no line yet. Those that just ran keep theirs, with their steps."""
    ran = {line.message: line for line in lines if line.status == "done"}
    transcript = new_transcript()
    for index, entry in enumerate(history.done):
        turn, _ = entry.today
        if entry.waiting or not (turn.message or turn.calls):
            continue
        line = Line(turn.message, "", "done", turn.reply, by=turn.by, typed=turn.typed)
        if index < history.opening:
            line = ran.get(turn.message, line)
            line.in_cell = not line.id
        if entry.obstacle:
            line.status, line.reply = "suspended", ""
        transcript.append(line)
    return transcript


def mark_suspended(lines: deque[Line], history: History[Any] | None) -> None:
    """A turn may be suspended, come back or be forgotten after its line was written."""
    entries = history.done if history else ()
    today = {entry.exchange.message: entry for entry in entries if entry.exchange.message}
    for line in list(lines):
        entry = today.get(line.message)
        if entry and entry.obstacle and line.status == "done":
            line.status, line.reply = "suspended", ""
        elif entry and entry.applies and line.status == "suspended":
            line.status, line.reply = "done", entry.today[0].reply
