"""The turn: interpret, apply, draw, commit. A turn that fails changes nothing."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic

from nl2viz_widget.conversation import replies, words
from nl2viz_widget.conversation.alternatives import last_alternatives, readings_of
from nl2viz_widget.conversation.editing import parts_of_line
from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.interpreters import (
    Author,
    Request,
    check_message,
    interpret,
    screened,
)
from nl2viz_widget.conversation.record import Earlier, Record
from nl2viz_widget.conversation.replay import replay, take_calls
from nl2viz_widget.core import work
from nl2viz_widget.core.choices import Choice, call
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError, Stopped, StoreError
from nl2viz_widget.core.events import Done, Error, Event, Stage, Update
from nl2viz_widget.core.subject import S, Subject, V
from nl2viz_widget.core.text import speaking, tr
from nl2viz_widget.core.turn import Exchange, Plan, Turn
from nl2viz_widget.language.parts.line import Part
from nl2viz_widget.sources.errors import AmbiguousDates
from nl2viz_widget.text.vocabulary import language_of, table


@dataclass(frozen=True)
class Reply:
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass
class Conversation(Generic[S, V]):
    subject: Subject[S, V]
    # The state that the first turn starts from.
    start: S
    history: History[S] | None = None
    view: V | None = None
    record: Record[S, V] | None = None
    # Notes about the conversation itself, such as that it is not being kept.
    notices: list[str] = field(default_factory=list)
    # The turn that is running or ran last, and who read its message.
    turn: Turn[S] | None = None
    author: Author = "built-in"
    # The turns that code made are in effect, though that code has not run again yet.
    is_ahead_of_code: bool = False
    # Kept chats that may or may not be this one's.
    earlier: list[Earlier[S]] = field(default_factory=list)
    # Other likely readings of the last message, best first.
    alternatives: Sequence[Choice] = ()
    # The stretches of the view's description that can be changed.
    parts: Sequence[Part] = ()
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def state(self) -> S:
        return self.history.state if self.history else self.start

    @property
    def can_undo(self) -> bool:
        history = self.history
        return bool(history and (history.can_move(-1) or history.entries[0].exchange.settles))

    @property
    def suspensions(self) -> list[str]:
        """A note on each turn that is suspended."""
        entries = self.history.done if self.history else ()
        with speaking(table(self.state.language, "replies")):
            return [replies.suspension(entry) for entry in entries if entry.obstacle]

    @property
    def notes(self) -> list[str]:
        notes = [*self.notices, *self.suspensions]
        if self.earlier and self.history and not self.history.chat:
            with speaking(table(self.state.language, "replies")):
                notes.append(tr("An earlier chat may belong to this chart. It is not applied."))
        return notes

    @property
    def offers(self) -> dict[Choice, History[S]]:
        """The buttons that go with those notes, and the history that each leads to."""
        if not (history := self.history):
            return {}
        with speaking(table(history.state.language, "replies")):
            offers = {}
            if history.suspended:
                text = tr("Forget the suspended turns")
                offers[Choice(text)] = history.without(history.suspended)
            for chat in [] if history.chat else self.earlier:
                offers.setdefault(Choice(chat.offer()), history.followed_by(chat.entries))
        return offers

    async def take(self, request: Request, emit: Callable[[Event], None]) -> Reply:
        """Run one turn. Its last event is `done` or `error`."""
        try:
            async with self.lock:
                check_message(request.message)
                request = await screened(self._as_pick(request), self.subject, self.turn)
                with self._turn(request, emit) as turn:
                    text = await self._run(request, turn)
        except asyncio.CancelledError:
            emit(Error(Stopped(tr("Stopped."))))
            raise
        except Exception as error:
            emit(Error(error if isinstance(error, NL2VizError) else NL2VizError(repr(error))))
            raise
        emit(Done(text))
        return Reply(text)

    def _as_pick(self, request: Request) -> Request:
        """An alternative replaces the last turn. After any other message, none is on offer."""
        picked = next((each for each in self.alternatives if each == request.message), None)
        if picked and not request.ask_model:
            return replace(request, message=picked, replaces=True)
        self.alternatives = ()
        return request

    def _state_before(self, request: Request) -> S:
        history = self._base(request)
        if history and request.replaces:
            return history.replaced_state or self.start
        return history.state if history else self.start

    @contextmanager
    def _turn(self, request: Request, emit: Callable[[Event], None]) -> Iterator[Turn[S]]:
        history, state = self._base(request), self._state_before(request)
        if request.replaces:
            state = state.but(language=self.state.language)
        elif (request.typed or not history) and not request.plan:
            state = state.but(language=language_of(request.message, state.language))
        exchanges = history.exchanges if history else []
        self.turn = turn = Turn(request.message, state, exchanges, emit)
        work.turn_time.set(turn.now)
        work.on_progress.set(lambda text: emit(Stage("working", detail=text)))
        with speaking(table(state.language, "replies")):
            yield turn

    def _base(self, request: Request) -> History[S] | None:
        """The history that a request builds on. Asking the model instead replaces a turn."""
        history = self.history
        if history and request.replaces:
            # Turns that wait for their code would stand between a pick and the turn it replaces.
            return history.but(position=history.next_to_move(-1) or 0)
        if history and request.ask_model:
            last = history.entries[history.next_to_move(-1) or 0].exchange
            if (last.message, last.by) == (request.message, "built-in"):
                return history.moved(-1) if history.can_move(-1) else None
        return history

    async def _run(self, request: Request, turn: Turn[S]) -> str:
        await work.blocking(self.subject.refresh)
        self.author = "call"
        if offered := self.offers.get(Choice(request.message)):
            return await self._accept(offered, turn)
        if text := await self._said_again(request, turn):
            return text
        self.author = "built-in"
        if not (request.plan or self.notices):  # a store that has failed is left alone
            turn.words = await work.blocking(words.remembered)
        plan, self.author = await interpret(request, turn, self.subject)
        if plan.move:
            return await self._move(-1 if plan.move == "undo" else 1, request, turn)
        if not plan.calls and not request.plan:
            if self.view is not None:
                return plan.text
            if not self.history and self.start == self.subject.blank():
                raise NeedsClarification(plan.text)  # there is no chart for it to stand under
        with turn.step("draw"):
            state, view, said = await work.blocking(self._draw, turn, plan)
            fingerprint = await work.blocking(self.subject.fingerprint, state)
        if request.replaces:  # the reply tells how it differs from the reading that was drawn
            said = await work.blocking(replies.data_change, self.subject, self.state, state)
        earlier = self.history.exchanges[-1:] if self.history and request.replaces else []
        exchange = Exchange(
            message=str(turn.message),
            # Without the caption, which quotes the rows and so is never stored.
            reply=replies.joined(plan.text, said),
            calls=tuple(plan.calls),
            by=self.author,
            typed=request.typed,
            from_code=request.from_code,
            readings=earlier[0].readings if earlier else readings_of(plan, view),
            replaces=request.replaces,
            settles=request.message.settles if isinstance(request.message, Choice) else None,
        )
        if base := self._base(request):
            # The code has changed, so the turns that it has yet to repeat are no longer its own.
            base = base.without(base.waiting) if request.from_code else base
            history = base.then(exchange, state, fingerprint, self._state_before(request))
        else:
            history = History.starting(exchange, state, self.start, fingerprint)
            history = history.but(asked=self.history.asked if self.history else "")
        await self._commit(history, view, turn.emit, save=True, others=exchange.alternatives)
        caption = view.caption if exchange.queries or not said else ""
        return replies.joined(exchange.reply, await words.follow(earlier, [exchange]), caption)

    def _draw(self, turn: Turn[S], plan: Plan) -> tuple[S, V, str]:
        try:
            return take_calls(self.subject, turn.state, plan.calls)
        except NeedsClarification as asked:
            choices = [_on_top_of(turn.message, plan, choice) for choice in _choices_of(asked)]
            raise NeedsClarification(str(asked), choices) from None

    async def _move(self, steps: int, request: Request, turn: Turn[S]) -> str:
        if not (self.history and (index := self.history.next_to_move(steps))):
            text = tr("Nothing to undo.") if steps < 0 else tr("Nothing to redo.")
            if self.view is None:
                raise NL2VizError(text)
            if steps < 0 and self.history and self.can_undo:
                # The cell's own question stays, but the word that its answer settled can go.
                first = self.history.entries[0].exchange
                await self._commit(self.history.unsettled(), self.view, turn.emit, save=True)
                return await words.follow([first], []) or text
            return text
        exchange, earlier = self.history.entries[index].exchange, self.history.exchanges
        named = self.history.entries[self.history.turn_of(index) or index].exchange
        # Code moves again at each run, and must not eat its way through the chat.
        save = not request.from_code or exchange.from_code or index < self.history.opening
        history, view = await self.replayed(self.history.moved(steps))
        change = await work.blocking(replies.data_change, self.subject, self.state, history.state)
        await self._commit(history, view, turn.emit, save)
        learned = await words.follow(earlier, history.exchanges)
        return replies.joined(replies.move(steps, named), change, learned)

    async def _accept(self, offered: History[S], turn: Turn[S]) -> str:
        assert self.history
        suspended = [self.history.entries[index] for index in self.history.suspended]
        is_forgetting = offered.position < self.history.position
        history, view = await self.replayed(offered)
        await self._commit(history, view, turn.emit, save=True)
        if is_forgetting:
            return tr("Forgot {turns}.", turns=replies.all_quoted(suspended))
        if applied := [entry for entry in history.chat if entry.applies]:
            return tr("Applied {turns}.", turns=replies.all_quoted(applied))
        return tr("None of its turns can apply now.")

    async def _said_again(self, request: Request, turn: Turn[S]) -> str:
        """Code that says again what it said in an earlier run gets that turn, not a second one."""
        if not (self.history and request.from_code):
            return ""
        kept = self.history.awaiting_code() if self.is_ahead_of_code else self.history
        index = next((index for index in kept.waiting if index <= kept.position), None)
        if index is None or not _repeats(request, kept.entries[index].exchange):
            return ""
        history, view = await self.replayed(kept.woken(index))
        if not history.entries[index].applies:  # it is asked anew, and fails as a new turn would
            return ""
        await self._commit(history, view, turn.emit, save=False, others=last_alternatives(history))
        self.author = history.entries[index].exchange.by
        later = [entry for entry in history.done[index + 1 :] if entry.applies]
        # Only the last turn's reply is sure to be true of what is drawn.
        last = history.exchanges[-1]
        text = later and tr("The chat went on with {turns}.", turns=replies.all_quoted(later))
        caption = view.caption if last.queries or not last.reply else ""
        return replies.joined(text or "", last.reply, caption) or view.description

    async def replayed(self, history: History[S]) -> tuple[History[S], V]:
        return await work.blocking(replay, self.subject, history, self.start)

    async def _commit(
        self,
        history: History[S],
        view: V,
        emit: Callable[[Event], None],
        save: bool,
        others: Sequence[Choice] = (),
    ) -> None:
        def commit() -> None:
            parts = parts_of_line(self.subject, history.state)
            if save and self.record:
                with self.storing():
                    self.record.save(history)
            self.parts, self.alternatives = parts, others
            self.history, self.view, self.is_ahead_of_code = history, view, False

        try:
            await work.blocking(commit)
        except asyncio.CancelledError:
            if self.view is not view:  # otherwise the stop came too late
                raise
        emit(Update(view))

    @contextmanager
    def storing(self) -> Iterator[None]:
        """After one failure the store is left alone, so that the next turn works."""
        try:
            yield
        except StoreError as error:
            self.record = None
            self.notices.append(str(error))
            raise


def _choices_of(asked: NeedsClarification) -> list[Choice]:
    if not isinstance(asked, AmbiguousDates):
        return asked.choices
    orders = {tr("day first"): True, tr("month first"): False}
    return [Choice(text, calls=[call("read_dates", day_first=it)]) for text, it in orders.items()]


def _on_top_of(message: str, plan: Plan, choice: Choice) -> Choice:
    """A choice that mends a plan does the rest of the plan too."""
    if not choice.calls:
        return choice
    text = f"{message} ({choice})" if message else choice
    return Choice(text, choice.label, [*plan.calls, *choice.calls])


def _repeats(request: Request, exchange: Exchange) -> bool:
    calls = request.plan and Plan(exchange.calls)
    return (request.message, _as_json(request.plan)) == (exchange.message, _as_json(calls))


def _as_json(plan: Plan | None) -> Any:
    return plan and (plan.move, [c.model_dump_json(fallback=str) for c in plan.calls])
