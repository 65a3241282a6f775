"""What a conversation is about: a chart of some source, or a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, Protocol, TypeVar

from nl2viz_widget.core.choices import Choice, ToolCall
from nl2viz_widget.core.tools import Change, Toolbox
from nl2viz_widget.core.values import Frozen


class State(Frozen):
    """All that the user decided, and no data. It survives a round trip through JSON."""

    language: str = "en"


class View(Protocol):
    """A state drawn on the data."""

    @property
    def description(self) -> str:
        """One line on how the question was read, or on what the network holds."""

    @property
    def caption(self) -> str:
        """The main finding, computed from the data."""

    @property
    def notes(self) -> Sequence[str]:
        """What was assumed, cut, sampled or converted."""

    @property
    def suggestions(self) -> Sequence[Choice]:
        """Three or four things to say next."""

    def parts(self) -> dict[str, Any]:
        """What the browser draws: named JSON values, in which numpy arrays may stand."""


S = TypeVar("S", bound=State)
V = TypeVar("V", bound=View)


class Subject(ABC, Generic[S, V]):
    """Holds the data. Its methods may block, so turns run them through `work.blocking`."""

    tools: Toolbox[S]

    @abstractmethod
    def blank(self) -> S:
        """The state before the first turn."""

    @abstractmethod
    def draw(self, state: S) -> V:
        """A pure function of the state and the data."""

    @abstractmethod
    def fingerprint(self, state: S) -> str:
        """Changes when this state no longer fits: another schema, or another graph."""

    def apply(self, state: S, calls: Iterable[ToolCall]) -> Change[S]:
        return self.tools.apply(state, self, calls)

    def named_by_data(self) -> Iterable[str]:
        """The names of columns, tables or attributes that were made from stored values."""
        return ()

    def refresh(self) -> None:
        """Called before each turn, since the data may have changed."""

    def computed(self) -> dict[str, Any]:
        """Numeric arrays that were slow to make, for the store to keep."""
        return {}

    def restore(self, computed: dict[str, Any]) -> None:
        """Take back what `computed` gave under the same fingerprint."""

    def close(self) -> None:
        """Release what we opened, and nothing of the user's."""
