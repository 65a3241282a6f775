"""What an interpreter is given, and what it gives back."""

import datetime as dt
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, Literal

from nl2viz_widget.core.choices import Alternative, Choice, Settled, ToolCall
from nl2viz_widget.core.events import Event, Stage
from nl2viz_widget.core.subject import S
from nl2viz_widget.core.values import Frozen


class Exchange(Frozen):
    """A committed turn. `reply` and `calls` may quote the data; so may a message not `typed`."""

    message: str
    reply: str = ""
    calls: tuple[ToolCall, ...] = ()
    by: Literal["built-in", "model", "call"] = "built-in"
    typed: bool = True
    # Made by `say` or `call`, so running the notebook again will make it again.
    from_code: bool = False
    # The likely readings of the message, best first, if it has several.
    readings: tuple[Alternative, ...] = ()
    # It is another reading of the turn before it, and takes that turn's place.
    replaces: bool = False
    settles: Settled | None = None

    @property
    def alternatives(self) -> list[Choice]:
        """The readings that are not the one that was drawn."""
        others = self.readings if self.replaces else self.readings[1:]
        return [each.choice for each in others if not (self.replaces and each.text == self.message)]

    @property
    def queries(self) -> bool:
        return any(call.name in ("set_query", "run_sql") for call in self.calls)


@dataclass(frozen=True)
class Plan:
    """What a message asks for: tool calls, a move through history, or only an answer in words."""

    calls: Sequence[ToolCall] = ()
    text: str = ""
    move: Literal["undo", "redo"] | None = None
    # Other likely readings of the message, best first.
    alternatives: Sequence[Choice] = ()


@dataclass
class Step:
    """What a running step can add to its `Stage` event."""

    tokens: int = 0
    detail: str = ""


@dataclass
class Turn(Generic[S]):
    message: str
    state: S
    history: Sequence[Exchange] = ()
    emit: Callable[[Event], None] = lambda event: None
    # The exact body of each request sent to a model, for the user to open.
    requests: list[dict[str, Any]] = field(default_factory=list)
    now: dt.datetime = field(default_factory=dt.datetime.now)
    # The words that earlier answers settled, in any source.
    words: Sequence[Settled] = ()

    @contextmanager
    def step(self, name: str) -> Iterator[Step]:
        step, started = Step(), time.perf_counter()
        self.emit(Stage(name))
        try:
            yield step
        finally:
            self.emit(Stage(name, time.perf_counter() - started, step.tokens, step.detail))
