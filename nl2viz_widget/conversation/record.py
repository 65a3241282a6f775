"""One conversation's row in the store."""

import datetime as dt
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Generic

from pydantic import ValidationError

from nl2viz_widget.conversation.history import Entry, History
from nl2viz_widget.conversation.store import Place, Row, Store, Stored
from nl2viz_widget.core.errors import StoreError
from nl2viz_widget.core.subject import S, Subject, V
from nl2viz_widget.core.text import tr

MOST_OFFERS = 3


@dataclass
class Claim:
    """Which of the rows with a recipe is a conversation's own. Under a key, there is one."""

    place: Place
    # The recipe as version 1 of the store made it.
    first_recipe: str

    def own(self, rows: list[Row]) -> Row | None:
        """The row that is this conversation's beyond doubt."""
        return next(iter(rows), None)

    def doubtful(self, rows: list[Row]) -> list[Row]:
        """Of rows that are not surely its own, those that may be."""
        return []

    def take(self, row: str, known: Place | None) -> Place:
        """Make a row its own. Gives the place to store, if the row was `known` by another."""
        return self.place


@dataclass(frozen=True)
class Earlier(Generic[S]):
    """A kept chat that is offered, and never applied unasked."""

    row: Row
    entries: list[Entry[S]]

    def offer(self) -> str:
        when = f"{dt.datetime.fromtimestamp(self.row.updated):%Y-%m-%d %H:%M:%S}"
        about = tr(", ").join(filter(None, [PurePath(self.row.place.notebook).name, when]))
        return tr("Apply the earlier chat ({about})", about=about)


class Record(Generic[S, V]):
    def __init__(self, store: Store, claim: Claim, subject: Subject[S, V]) -> None:
        self._store, self._claim, self._subject = store, claim, subject
        self._rows = store.rows(claim.place.recipe, claim.first_recipe)
        self._own = claim.own(self._rows)
        self._id = self._own.id if self._own else uuid.uuid4().hex
        self._place = claim.place

    def load(self) -> History[S] | None:
        """The conversation's own history."""
        return self._history(self._own) if self._own else None

    def settle(self) -> None:
        """Take the row, and have it say where the conversation is held now."""
        self._place = self._claim.take(self._id, self._own.place if self._own else None)
        if self._own and self._own.place != self._place:
            self._store.move(self._id, self._place)

    def disown(self) -> None:
        """Leave the row as it is, to be offered, and start another."""
        self._own, self._id = None, uuid.uuid4().hex

    def earlier(self) -> list[Earlier[S]]:
        """A chat that went on after this conversation had a row of its own is another's."""
        own = self._own
        older = [
            row for row in self._rows if row.turns and not (own and row.updated >= own.updated)
        ]
        chats = []
        for row in self._claim.doubtful(older)[:MOST_OFFERS]:
            with suppress(StoreError):  # its own chart reports the damage
                chats.append(Earlier(row, self._history(row).detached_chat()))
        return [chat for chat in chats if chat.entries]

    def save(self, history: History[S]) -> None:
        # A caller's arguments may hold what JSON cannot, such as numpy's numbers.
        text = history.model_dump_json(fallback=lambda it: getattr(it, "tolist", it.__str__)())
        stored = Stored(self._subject.fingerprint(history.state), text, len(history.chat))
        self._store.save(self._id, self._place, stored, self._subject.computed())

    def _history(self, row: Row) -> History[S]:
        stored = self._store.load(row.id)
        try:
            history = History.of(self._subject.blank()).model_validate_json(stored.history)
        except ValidationError:
            raise self._store.unusable(tr("this chart's row is damaged")) from None
        fits = stored.fingerprint == self._subject.fingerprint(history.state)
        if fits and row is self._own:
            self._subject.restore(self._store.arrays(stored.fingerprint))
        if not fits or history.entries[0].fingerprint:
            return history
        # Version 1 kept one fingerprint for all the turns.
        entries = (e.but(fingerprint=self._subject.fingerprint(e.state)) for e in history.entries)
        return history.but(entries=tuple(entries))
