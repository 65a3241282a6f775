"""The committed turns, and where undo and redo have left us among them."""

from typing import Generic, Self

from nl2viz_widget.core.subject import S
from nl2viz_widget.core.turn import Exchange
from nl2viz_widget.core.values import Frozen

MOST_TURNS = 200


class Entry(Frozen, Generic[S]):
    exchange: Exchange
    state: S


class History(Frozen, Generic[S]):
    entries: tuple[Entry[S], ...]
    position: int = 0
    # How many entries the cell itself made. The rest are chat.
    opening: int = 1

    @classmethod
    def of(cls, state: S) -> "type[History[S]]":
        """The class for histories of this kind of state."""
        return cls[type(state)]  # type: ignore[index, no-any-return]

    @classmethod
    def starting(cls, exchange: Exchange, state: S) -> "History[S]":
        return cls.of(state).model_validate({"entries": [{"exchange": exchange, "state": state}]})

    @property
    def state(self) -> S:
        return self.entries[self.position].state

    @property
    def exchanges(self) -> list[Exchange]:
        """The turns in effect, oldest first."""
        done = (entry.exchange for entry in self.entries[: self.position + 1])
        return [exchange for exchange in done if exchange.message or exchange.calls]

    @property
    def chat(self) -> list[Exchange]:
        """The turns in effect that came after the cell's own."""
        return [entry.exchange for entry in self.entries[self.opening : self.position + 1]]

    def can_move(self, steps: int) -> bool:
        return 0 <= self.position + steps < len(self.entries)

    def moved(self, steps: int) -> Self:
        return self.but(position=self.position + steps)

    def then(self, exchange: Exchange, state: S) -> Self:
        """One turn further. Whatever was undone can no longer be redone."""
        entry = type(self.entries[0])(exchange=exchange, state=state)
        entries = (*self.entries[: self.position + 1], entry)
        forgotten = max(len(entries) - MOST_TURNS, 0)
        return self.but(
            entries=entries[forgotten:],
            position=len(entries) - forgotten - 1,
            opening=max(min(self.opening, self.position + 1) - forgotten, 1),
        )

    def before_code(self, after: int) -> int:
        """The position just before the next turn, past `after`, that code made."""
        later = range(after + 1, self.position + 1)
        return next((n - 1 for n in later if self.entries[n].exchange.from_code), self.position)
