"""How a conversation begins: from the store if it can, else by asking what the cell asks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic

from nl2viz_widget.conversation.conversation import Conversation
from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.conversation.record import Record
from nl2viz_widget.conversation.store import Place, Store
from nl2viz_widget.core.errors import NL2VizError, SourceError, Stopped, StoreError
from nl2viz_widget.core.events import Event
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.subject import S, V
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.turn import Exchange, Plan
from nl2viz_widget.core.work import blocking

Take = Callable[[Request], Callable[[Event], None]]


@dataclass
class Opening(Generic[S, V]):
    conversation: Conversation[S, V]
    # The cell's question and follow-ups that are not answered yet.
    requests: list[Request]
    # None keeps nothing.
    place: Place | None = None
    fresh: bool = False
    # Whether turns that code made come back at once, or only when the code runs again.
    restores_code: bool = True
    _record: Record[S, V] | None = None
    _outdated: History[S] | None = None

    async def begin(self, listener: Take) -> None:
        """`listener` gives the receiver of each request's events."""
        if self.place and settings.store != ":memory:":
            self._record = Record(Store(settings.store), self.place, self.conversation.subject)
        if not self.fresh and await self._restore():
            self.requests = []
            self.conversation.record = self._record
        else:
            await self.ask(listener)

    async def ask(self, listener: Take) -> None:
        """Answer the requests. One that fails stays first, for the user's choice to replace."""
        conversation = self.conversation
        while self.requests:
            await conversation.take(self.requests[0], listener(self.requests[0]))
            del self.requests[0]
        assert conversation.history
        conversation.history = conversation.history.but(opening=len(conversation.history.entries))
        if self._outdated:
            await self._carry_over(self._outdated.chat)
        conversation.record = self._record
        with suppress(StoreError):  # it has left a notice, and the chart still draws
            await blocking(conversation.save, conversation.history)

    async def _restore(self) -> bool:
        try:
            found = await blocking(self._record.load) if self._record else None
        except StoreError as error:
            self._record = None
            self.conversation.notices.append(str(error))
            return False
        if not found:
            return False
        stored, fits = found
        self._outdated = stored
        if not fits:
            return False
        position = stored.position if self.restores_code else stored.before_code(0)
        try:
            await self.conversation.show(stored.but(position=position), _ignore, save=False)
        except (Stopped, SourceError):
            raise
        except NL2VizError:  # today's data does not suit it, as when its filter matches nothing
            return False
        self.conversation.replay = stored, 0
        return True

    async def _carry_over(self, chat: list[Exchange]) -> None:
        """Apply the old chat's restyles to the new answer. Its queries were for other data."""
        wanted = [turn for turn in chat if self.restores_code or not turn.from_code]
        lost = [
            f"“{turn.message or turn.calls[0].name}”"
            for turn in wanted
            if turn.queries or not await self._apply_again(turn)
        ]
        if lost:
            note = tr("The data changed, so these no longer apply: {turns}.", turns=listing(lost))
            self.conversation.notices.append(note)

    async def _apply_again(self, exchange: Exchange) -> bool:
        conversation, before = self.conversation, self.conversation.history
        assert before
        try:
            await conversation.take(Request(plan=Plan(exchange.calls)), _ignore)
        except Stopped:
            raise
        except NL2VizError:
            return False
        conversation.history = before.then(exchange, conversation.state)
        return True


def _ignore(event: Event) -> None:
    pass
