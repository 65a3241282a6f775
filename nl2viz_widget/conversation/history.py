"""The committed turns, and where undo and redo have left us among them.

A turn is kept as it was made. What it gives on today's data is worked out at each run, and is
never stored, so a run on other data cannot spoil it.
"""

from collections.abc import Container, Sequence
from typing import Generic, Self

from pydantic import Field

from nl2viz_widget.core.subject import S
from nl2viz_widget.core.turn import Exchange
from nl2viz_widget.core.values import Frozen

MOST_TURNS = 200


class Entry(Frozen, Generic[S]):
    exchange: Exchange
    state: S
    # The state that it was made on, if that is not the state of the entry before it.
    before: S | None = None
    # The subject's fingerprint when it was made.
    fingerprint: str = ""

    # Code made it, and that code has not run again yet.
    waiting: bool = Field(default=False, exclude=True)
    # Why it is suspended: the error that it gives today.
    obstacle: str = Field(default="", exclude=True)
    # The turn and its state, if it had to be taken again on another state or on other data.
    replayed: tuple[Exchange, S] | None = Field(default=None, exclude=True)

    @property
    def applies(self) -> bool:
        return not (self.waiting or self.obstacle)

    @property
    def today(self) -> tuple[Exchange, S]:
        return self.replayed or (self.exchange, self.state)


class History(Frozen, Generic[S]):
    entries: tuple[Entry[S], ...]
    position: int = 0
    # How many entries the cell itself made. The rest are chat.
    opening: int = 1
    # A digest of the exact words that the cell asked.
    asked: str = ""
    # The first entry is not the cell's question, but holds every turn that is too old to undo.
    is_cut: bool = False

    @classmethod
    def of(cls, state: S) -> "type[History[S]]":
        """The class for histories of this kind of state."""
        return cls[type(state)]  # type: ignore[index, no-any-return]

    @classmethod
    def starting(cls, exchange: Exchange, state: S, start: S, fingerprint: str) -> "History[S]":
        entry = {"exchange": exchange, "state": state, "before": start, "fingerprint": fingerprint}
        return cls.of(state).model_validate({"entries": [entry]})

    @property
    def done(self) -> tuple[Entry[S], ...]:
        """The entries that are not undone."""
        return self.entries[: self.position + 1]

    @property
    def state(self) -> S:
        return next(entry for entry in reversed(self.done) if entry.applies).today[1]

    @property
    def turns(self) -> list[tuple[Exchange, S]]:
        """The turns in effect, oldest first, each with the state that it led to."""
        turns = {self.turn_of(n): e.today for n, e in enumerate(self.done) if e.applies}
        return [(turn, state) for turn, state in turns.values() if turn.message or turn.calls]

    @property
    def exchanges(self) -> list[Exchange]:
        return [exchange for exchange, _ in self.turns]

    @property
    def replaced_state(self) -> S | None:
        """The state that another reading of the last turn starts from. None before the first."""
        earlier = [e for e in self.entries[: self.turn_of(self.position)] if e.applies]
        return earlier[-1].today[1] if earlier else None

    @property
    def chat(self) -> list[Entry[S]]:
        """What was done in the page after the cell's own turns, suspended or not."""
        return [entry for entry in self.done[self.opening :] if not entry.exchange.from_code]

    @property
    def suspended(self) -> list[int]:
        return [index for index, entry in enumerate(self.done) if entry.obstacle]

    @property
    def waiting(self) -> list[int]:
        return [index for index, entry in enumerate(self.entries) if entry.waiting]

    def turn_of(self, index: int) -> int:
        """The entry whose message this one is a reading of: itself, unless it replaces another."""
        while index and self.entries[index].exchange.replaces:
            index -= 1
        return index

    def made_on(self, index: int) -> S | None:
        """None for a first entry whose past is forgotten."""
        return self.entries[index].before or (self.entries[index - 1].state if index else None)

    def next_to_move(self, steps: int) -> int | None:
        """The entry that undo (-1) or redo (1) would act on."""
        later = range(self.position + 1, len(self.entries))
        indexes = later if steps > 0 else range(self.position, 0, -1)
        return next((index for index in indexes if not self.entries[index].waiting), None)

    def can_move(self, steps: int) -> bool:
        return self.next_to_move(steps) is not None

    def moved(self, steps: int) -> Self:
        """A turn goes and comes with its other readings. The first turn goes back to its own."""
        index = self.next_to_move(steps)
        assert index is not None
        turn = self.turn_of(index)
        if steps < 0:
            return self.but(position=max(turn - 1, 0))
        return self.but(
            position=max(n for n in range(index, len(self.entries)) if self.turn_of(n) == turn)
        )

    def then(self, exchange: Exchange, state: S, fingerprint: str, made_on: S) -> Self:
        """One turn further. Whatever was undone can no longer be redone."""
        before = None if made_on == self.done[-1].state else made_on
        entry = type(self.entries[0])(
            exchange=exchange, state=state, before=before, fingerprint=fingerprint
        )
        history = self.followed_by([entry])
        forgotten = len(history.entries) - MOST_TURNS
        if forgotten <= 0:
            return history
        # The oldest entry that stays holds all that the forgotten ones did.
        oldest = history.but(position=forgotten).state
        history = history.without([*range(forgotten)])
        first, second, *rest = history.entries
        first = type(first)(exchange=first.exchange, state=oldest, fingerprint=first.fingerprint)
        if oldest != history.entries[0].state:
            second = second.but(before=history.made_on(1))
        return history.but(entries=(first, second, *rest), is_cut=True)

    def followed_by(self, entries: Sequence[Entry[S]]) -> Self:
        return self.but(
            entries=(*self.done, *entries),
            position=self.position + len(entries),
            opening=min(self.opening, self.position + 1),
        )

    def without(self, dropped: Container[int]) -> Self:
        kept = [index for index in range(len(self.entries)) if index not in dropped]

        def entry(index: int) -> Entry[S]:
            if index - 1 not in dropped:
                return self.entries[index]
            alone = self._detached(index)
            is_orphan = self.turn_of(index) in dropped
            orphan = alone.exchange.but(replaces=False, readings=())
            return alone.but(exchange=orphan) if is_orphan else alone

        return self.but(
            entries=tuple(map(entry, kept)),
            position=sum(index <= self.position for index in kept) - 1,
            opening=max(sum(index < self.opening for index in kept), 1),
        )

    def reopened(self, opening: "History[S]") -> Self:
        """The same chat, after another answer to the cell."""
        chat = [self._detached(index) for index in range(self.opening, len(self.entries))]
        return self.but(
            entries=(*opening.entries, *chat),
            position=max(self.position - self.opening + len(opening.entries), 0),
            opening=len(opening.entries),
            asked=opening.asked,
            is_cut=False,
        )

    def detached_chat(self) -> list[Entry[S]]:
        """The entries of `chat`, fit to follow another history."""
        indexes = range(self.opening, self.position + 1)
        return [self._detached(n) for n in indexes if not self.entries[n].exchange.from_code]

    def awaiting_code(self) -> Self:
        """With the turns that code made set aside, until that code runs again."""
        return self.but(
            entries=tuple(
                entry.but(waiting=entry.exchange.from_code and self.opening <= n <= self.position)
                for n, entry in enumerate(self.entries)
            )
        )

    def woken(self, index: int) -> Self:
        entries = list(self.entries)
        entries[index] = entries[index].but(waiting=False)
        return self.but(entries=tuple(entries))

    def unsettled(self) -> Self:
        """With the first turn settling no word."""
        first, *rest = self.entries
        return self.but(entries=(first.but(exchange=first.exchange.but(settles=None)), *rest))

    def _detached(self, index: int) -> Entry[S]:
        return self.entries[index].but(before=self.made_on(index))
