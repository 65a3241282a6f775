"""The turn: interpret, apply, draw, commit. A turn that fails changes nothing."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic

from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.interpreters import Author, Request, check_message, interpret
from nl2viz_widget.conversation.record import Record
from nl2viz_widget.core import work
from nl2viz_widget.core.choices import Choice, call
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError, Stopped, StoreError
from nl2viz_widget.core.events import Done, Error, Event, Stage, Update
from nl2viz_widget.core.subject import S, Subject, V
from nl2viz_widget.core.text import speaking, tr
from nl2viz_widget.core.turn import Exchange, Plan, Turn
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
    # After a restore: the history as it was stored, and how far the notebook's code has come.
    replay: tuple[History[S], int] | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def state(self) -> S:
        return self.history.state if self.history else self.start

    async def take(self, request: Request, emit: Callable[[Event], None]) -> Reply:
        """Run one turn. Its last event is `done` or `error`."""
        try:
            async with self.lock:
                check_message(request.message)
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

    @contextmanager
    def _turn(self, request: Request, emit: Callable[[Event], None]) -> Iterator[Turn[S]]:
        history = self._base(request)
        state = history.state if history else self.start
        if request.typed and not request.plan:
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
        if history and request.ask_model:
            last = history.entries[history.position].exchange
            if (last.message, last.by) == (request.message, "built-in"):
                return history.moved(-1) if history.can_move(-1) else None
        return history

    async def _run(self, request: Request, turn: Turn[S]) -> str:
        await work.blocking(self.subject.refresh)
        if replayed := self._replayed(request):
            history, text = replayed
            view = await self.show(history, turn.emit, save=False)
            return text or view.caption
        self.author = "built-in"
        plan, self.author = await interpret(request, turn, self.subject)
        if plan.move:
            return await self._move(-1 if plan.move == "undo" else 1, turn)
        if not plan.calls and not request.plan:
            if self.view is not None:
                return plan.text
            if not self.history and self.start == self.subject.blank():
                raise NeedsClarification(plan.text)  # there is no chart for it to stand under
        with turn.step("draw"):
            state, view, said = await work.blocking(self._draw, turn, plan)
        exchange = Exchange(
            message=str(turn.message),
            # Without the caption, which quotes the rows and so is never stored.
            reply=_joined(plan.text, said),
            calls=tuple(plan.calls),
            by=self.author,
            typed=request.typed,
            from_code=request.from_code,
        )
        base = self._base(request)
        history = base.then(exchange, state) if base else History.starting(exchange, state)
        await self._commit(history, view, turn.emit, save=True)
        return _joined(exchange.reply, view.caption if exchange.queries or not said else "")

    def _draw(self, turn: Turn[S], plan: Plan) -> tuple[S, V, str]:
        try:
            state, said = self.subject.apply(turn.state, plan.calls)
            return state, self.subject.draw(state), said
        except NeedsClarification as asked:
            choices = [_on_top_of(turn.message, plan, choice) for choice in _choices_of(asked)]
            raise NeedsClarification(str(asked), choices) from None

    async def _move(self, steps: int, turn: Turn[S]) -> str:
        if not (self.history and self.history.can_move(steps)):
            text = tr("Nothing to undo.") if steps < 0 else tr("Nothing to redo.")
            if self.view is None:
                raise NL2VizError(text)
            return text
        await self.show(self.history.moved(steps), turn.emit, save=True)
        return tr("Undone.") if steps < 0 else tr("Redone.")

    def _replayed(self, request: Request) -> tuple[History[S], str] | None:
        """Code that says again what it said in an earlier run gets that turn, not a second one."""
        if not (self.replay and request.from_code):
            return None
        stored, reached = self.replay
        index = stored.before_code(reached) + 1
        if index > stored.position:
            return None
        exchange = stored.entries[index].exchange
        asked = request.message, _as_json(request.plan)
        if asked != (exchange.message, _as_json(request.plan and Plan(exchange.calls))):
            return None
        self.replay = stored, index
        return stored.but(position=stored.before_code(index)), exchange.reply

    async def show(self, history: History[S], emit: Callable[[Event], None], save: bool) -> V:
        """Draw and commit a history that exists already."""
        with speaking(table(history.state.language, "replies")):
            view = await work.blocking(self.subject.draw, history.state)
        await self._commit(history, view, emit, save)
        return view

    async def _commit(
        self, history: History[S], view: V, emit: Callable[[Event], None], save: bool
    ) -> None:
        def commit() -> None:
            if save:
                self.save(history)
                self.replay = None
            self.history, self.view = history, view

        try:
            await work.blocking(commit)
        except asyncio.CancelledError:
            if self.view is not view:  # otherwise the stop came too late
                raise
        emit(Update(view))

    def save(self, history: History[S]) -> None:
        """After one failure the store is left alone, so that the next turn works."""
        try:
            if self.record:
                self.record.save(history)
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


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _as_json(plan: Plan | None) -> Any:
    return plan and (plan.move, [c.model_dump_json(fallback=str) for c in plan.calls])
