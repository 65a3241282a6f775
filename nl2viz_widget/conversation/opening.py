"""How a conversation begins: from the store if it can, else by asking what the cell asks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic

from sqlglot import exp

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.rows import parsed
from nl2viz_widget.conversation.alternatives import last_alternatives
from nl2viz_widget.conversation.conversation import Conversation
from nl2viz_widget.conversation.editing import parts_of_line
from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.conversation.record import Claim, Record
from nl2viz_widget.conversation.replay import FATAL
from nl2viz_widget.conversation.store import Store, digest
from nl2viz_widget.core.errors import NL2VizError, StoreError
from nl2viz_widget.core.events import Event
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.subject import S, V
from nl2viz_widget.core.work import blocking

Take = Callable[[Request], Callable[[Event], None]]


@dataclass
class Opening(Generic[S, V]):
    conversation: Conversation[S, V]
    # The cell's question and follow-ups that are not answered yet.
    requests: list[Request]
    # None keeps nothing.
    claim: Claim | None = None
    fresh: bool = False
    # Whether turns that code made come back at once, or only when the code runs again.
    restores_code: bool = True
    # The cell names no source, so the same question may now find another frame.
    finds_source: bool = False
    _record: Record[S, V] | None = None
    _kept: History[S] | None = None
    _asked: str = field(init=False)

    def __post_init__(self) -> None:
        self._asked = digest([(request.message, request.plan) for request in self.requests])

    async def begin(self, listener: Take) -> None:
        """`listener` gives the receiver of each request's events."""
        await blocking(self._load)
        kept = self._kept
        is_outdated = bool(kept and await blocking(self._is_outdated, kept))
        if kept and not is_outdated and await self._restore(kept):
            return
        try:
            await self.ask(listener)
        except NL2VizError as error:
            # New columns may make the question ambiguous, and the kept answer still holds.
            is_same = kept and kept.asked in ("", self._asked) and not isinstance(error, FATAL)
            if not (kept and is_same and is_outdated and await self._restore(kept)):
                raise

    async def ask(self, listener: Take) -> None:
        """Answer the requests. One that fails stays first, for the user's choice to replace."""
        conversation = self.conversation
        while self.requests:
            await conversation.take(self.requests[0], listener(self.requests[0]))
            del self.requests[0]
        assert conversation.history
        opening = conversation.history
        conversation.history = opening = opening.but(
            opening=len(opening.entries), asked=self._asked
        )
        if (kept := self._kept) and self._record and self._reads_other_tables(kept, opening):
            if kept.chat and await self._restore(kept):
                return
            self._record.disown()
        elif kept and len(kept.entries) > kept.opening:
            await self._resume(kept.reopened(opening))
        await self._keep(save=True)

    def _load(self) -> None:
        if not self.claim or settings.store == ":memory:":
            return
        try:
            self._record = Record(Store(settings.store), self.claim, self.conversation.subject)
            self._kept = None if self.fresh else self._record.load()
        except StoreError as error:
            self._record = None
            self.conversation.notices.append(str(error))

    def _is_outdated(self, kept: History[S]) -> bool:
        """Whether the cell's words might now be read in another way."""
        subject, start = self.conversation.subject, self.conversation.start
        entries, old_start = kept.entries[: kept.opening], kept.made_on(0) or start
        if kept.is_cut:
            return False
        if kept.asked not in ("", self._asked):
            return True
        if getattr(old_start, "query", None) != getattr(start, "query", None):
            return any(entry.exchange.queries for entry in entries)
        if any(entry.exchange.by == "model" for entry in entries):
            return False  # its answer stands for as long as it draws
        return entries[-1].fingerprint != subject.fingerprint(entries[-1].state)

    def _reads_other_tables(self, kept: History[S], opening: History[S]) -> bool:
        chart = self.conversation.subject
        if not (self.finds_source and isinstance(chart, Chart)):
            return False
        old, new = (_tables(history, chart.source.dialect) for history in (kept, opening))
        return old.isdisjoint(new)

    async def _restore(self, kept: History[S]) -> bool:
        try:
            await self._resume(kept.but(asked=self._asked))
        except FATAL:
            raise
        except NL2VizError:  # the cell's own turns do not suit today's data
            return False
        self.requests = []
        await self._keep(save=not kept.asked)
        return True

    async def _resume(self, history: History[S]) -> None:
        conversation = self.conversation
        history = history if self.restores_code else history.awaiting_code()
        history, view = await conversation.replayed(history)
        conversation.parts = await blocking(parts_of_line, conversation.subject, history.state)
        conversation.history, conversation.view = history, view
        conversation.is_ahead_of_code = self.restores_code
        conversation.alternatives = last_alternatives(history)

    async def _keep(self, save: bool) -> None:
        """From here on, each turn is stored."""
        conversation, record = self.conversation, self._record

        def keep() -> None:
            assert record and conversation.history
            conversation.record = record
            with suppress(StoreError), conversation.storing():  # the chart still draws
                record.settle()
                if not (self.fresh or conversation.history.chat):
                    conversation.earlier = record.earlier()
                if save:
                    record.save(conversation.history)

        if record:
            await blocking(keep)


def _tables(history: History[Any], dialect: str) -> set[str]:
    """Those that the cell's own query names, whether or not they still exist."""
    tree = parsed(history.entries[history.opening - 1].state.query.sql, dialect)
    if tree is None:
        return set()
    steps = {step.alias for step in tree.find_all(exp.CTE)}
    return {table.name for table in tree.find_all(exp.Table)} - steps
