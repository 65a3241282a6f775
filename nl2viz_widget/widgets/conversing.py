"""A widget that holds a conversation: its Python API, and how turns reach the page."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Generic, TypeVar

import pandas as pd
from traitlets import Bool, Dict, Instance

from nl2viz_widget.conversation.alternatives import awaited_alternatives
from nl2viz_widget.conversation.conversation import Conversation, Reply
from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.conversation.opening import Opening
from nl2viz_widget.conversation.script import CellStart
from nl2viz_widget.core.choices import Choice, ToolCall
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.events import Done, Error, Event, Preview, Stage, Update
from nl2viz_widget.core.subject import S, V
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Plan
from nl2viz_widget.core.work import Job, Mailbox, interruptibly
from nl2viz_widget.widgets.keeping import Keeper
from nl2viz_widget.widgets.link import LinkedWidget
from nl2viz_widget.widgets.source_code import SourceCode
from nl2viz_widget.widgets.transcript import (
    Line,
    mark_suspended,
    new_transcript,
    offers,
    transcript_of,
)

T = TypeVar("T")

# A step that ends sooner than this is not worth a message to the page.
STEP_NOTICE_SECONDS = 0.08


class ConversingWidget(LinkedWidget, Generic[S, V]):
    selection = Instance(pd.DataFrame, args=(), help="The rows that are picked in the page.")

    _chat = Dict().tag(sync=True)
    _holds_cell = Bool().tag(sync=True)

    def __init__(self, opening: Opening[S, V], cell_start: CellStart, source_code: str) -> None:
        """The last two are for writing the widget as a cell, and as code."""
        self._opening: Opening[S, V] | None = opening
        self._source = SourceCode(source_code)
        self._keeper = Keeper(cell_start, self._source)
        self._transcript = new_transcript()
        self._jobs: set[Job[Any]] = set()
        self._preview: V | None = None
        self._packed: tuple[V | None, dict[str, Any]] = None, {}
        self._home = Mailbox.here()
        # Called on the notebook's thread once the cell's own requests are answered.
        self.on_ready: Callable[[], None] = lambda: None
        # The name of the error that the cell ended with, if its question failed.
        self.cell_error = ""
        super().__init__()

    @property
    def opening(self) -> Opening[S, V]:
        if self._opening is None:
            raise NL2VizError(tr("This widget is closed. Run its cell again."))
        return self._opening

    @property
    def conversation(self) -> Conversation[S, V]:
        return self.opening.conversation

    @property
    def view(self) -> V:
        """The committed state, drawn."""
        if self.conversation.view is None:
            raise NL2VizError(tr("Nothing is drawn yet. Answer the question under the cell."))
        return self.conversation.view

    @property
    def is_drawn(self) -> bool:
        return bool(self._opening and self._opening.conversation.view)

    @property
    def _seen(self) -> V:
        """What the page shows: a model's preview, if there is one."""
        return self._preview or self.view

    @property
    def has_turns(self) -> bool:
        return bool(self._transcript)

    @property
    def has_asked_model(self) -> bool:
        return any(line.requests for line in list(self._transcript))

    @property
    def source_code(self) -> str:
        return self._source.now()

    @property
    def notes(self) -> list[str]:
        """What was assumed, cut, sampled or converted."""
        return [str(note) for note in (*self.view.notes, *self.conversation.notes)]

    @property
    def alternatives(self) -> list[Choice]:
        """Other likely readings of the last message, best first. Each can be passed to `say`."""
        conversation = self.conversation
        history, is_ahead = conversation.history, conversation.is_ahead_of_code
        awaited = history and awaited_alternatives(history.awaiting_code() if is_ahead else history)
        return list(awaited or conversation.alternatives)

    def say(self, message: str) -> Reply:
        """Take one turn, as if `message` were typed in the chat."""
        return self._await(Request(self._offered(message), from_code=True))

    def stream(self, message: str) -> Iterator[Event]:
        """The same turn as `say`, as its events. A failure is the last event, and is not raised."""
        events: deque[Event] = deque()
        home = Mailbox.here()

        def listen(event: Event) -> None:
            events.append(event)
            home.wake()

        job = self._start(Request(self._offered(message), from_code=True), listen=listen)

        def heard() -> Iterator[Event]:
            while not job.outcome.done() or events:
                with self.holding_cell():
                    job.wait_until(lambda: bool(events))
                while events:
                    yield events.popleft()

        return heard()

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Apply one tool, with no words to read."""
        return self._apply(Plan([ToolCall(name=str(tool), arguments=arguments)]))

    def undo(self) -> Reply:
        """Go back one turn."""
        return self._apply(Plan(move="undo"))

    def redo(self) -> Reply:
        """Take again the turn that was undone."""
        return self._apply(Plan(move="redo"))

    def stop(self) -> None:
        """Stop the running turn, and those that wait for it."""
        for job in list(self._jobs):
            job.stop()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file, whose ending chooses the format."""
        from nl2viz_widget.export.files import save

        interruptibly(save, self.view, path, self.conversation.suspensions)

    def to_code(self) -> str:
        """Python that draws the same, with no model and no store."""
        from nl2viz_widget.export.code import to_code

        return to_code(self.view, self.source_code)

    def close(self) -> None:
        """Leave the page, and let go of the data."""
        jobs = list(self._jobs)
        super().close()
        for job in jobs:
            job.wait_until(lambda: False)
        if self._opening:
            self._opening.conversation.subject.close()
        self._opening, self._preview = None, None
        self._transcript.clear()

    def disconnect(self) -> None:
        self.stop()
        super().disconnect()
        self._packed = None, {}
        self.set_traits({f"_part_{name}": None for name in self._parts})

    def __repr__(self) -> str:
        about = self.view.description if self.is_drawn else "nothing drawn"
        return f"<{type(self).__name__}: {about}>"

    def withdraw(self) -> None:
        """Take back the output of a widget that was shown early, and then failed."""
        if self.comm is not None:
            self._picture.cancel()
            self._output.update({"text/plain": ""}, raw=True)
        self.close()

    def begin(self) -> Job[None]:
        """Restore the conversation, or answer the cell's requests."""
        return self._job(self._open(self.opening.begin(self._listener)))

    async def _open(self, opening: Coroutine[Any, Any, None]) -> None:
        await opening
        if history := self.conversation.history:
            self._transcript = transcript_of(history, self._transcript)
        self._publish()
        if self.cell_error:
            self._picture.mend(self.cell_error)
        self._home.post(self.on_ready)
        self._home.post(self._follow)

    def _apply(self, plan: Plan) -> Reply:
        return self._await(Request(plan=plan, from_code=True))

    def _await(self, request: Request) -> Reply:
        with self.holding_cell():
            return self._start(request).result()

    @contextmanager
    def holding_cell(self) -> Iterator[None]:
        """While a cell waits, the kernel reads no message, so the page's Stop must interrupt it."""
        with self._publishing:
            self._holds_cell = threading.current_thread() is threading.main_thread()
        try:
            yield
        finally:
            with self._publishing:
                self._holds_cell = False

    def _start(
        self, request: Request, line_id: str = "", listen: Callable[[Event], None] | None = None
    ) -> Job[Reply]:
        """Begin a turn on the worker thread, and return at once."""
        conversation, hear = self.conversation, self._listener(request, line_id)

        def emit(event: Event) -> None:
            hear(event)
            if listen:
                listen(event)

        return self._job(conversation.take(request, emit))

    def _job(self, coroutine: Coroutine[Any, Any, T]) -> Job[T]:
        job = Job(coroutine)
        self._jobs.add(job)
        job.outcome.add_done_callback(lambda _: self._jobs.discard(job))
        return job

    def _offered(self, message: str) -> str:
        """The choice that has this text, if one is on offer: it may carry its own calls."""
        choices = self._transcript[-1].choices if self._transcript else []
        suggestions = self.view.suggestions if self.is_drawn and self.comm else []
        offered = (*choices, *self.alternatives, *suggestions)
        return next((choice for choice in offered if choice == message), message)

    def _listener(self, request: Request, line_id: str = "") -> Callable[[Event], None]:
        words = request.message if isinstance(request.message, str) else ""
        line = Line(words[:2000], line_id, typed=request.typed)
        self._transcript.append(line)
        return partial(self._hear, line)

    def _hear(self, line: Line, event: Event) -> None:
        line.hear(event)
        match event:
            case Stage():
                if turn := self.conversation.turn:
                    line.requests = turn.requests
                with suppress(RuntimeError):  # progress comes from a thread with no loop
                    loop = asyncio.get_running_loop()
                    loop.call_later(STEP_NOTICE_SECONDS, self._publish_if_running, line)
                    return
            case Preview(view):
                self._preview = view
            case Update():
                self._preview = None
                mark_suspended(self._transcript, self.conversation.history)
                self._home.post(self._committed)
                return  # `done` follows at once
            case Done() | Error():
                if self._preview:  # the committed view is back
                    self._home.post(self._committed)
                self._preview, line.by = None, self.conversation.author
        self._publish()

    def _publish_if_running(self, line: Line) -> None:
        if line.status == "running":
            self._publish()

    def _committed(self) -> None:
        """Runs on the notebook's thread after each commit, so observers may use the widget."""
        self._follow()

    def _follow(self) -> None:
        if self.is_drawn:
            self._picture.follow(self.view, self.conversation.suspensions)

    def _page_state(self) -> dict[str, Any]:
        traits: dict[str, Any] = {"_chat": {"lines": [n.shown() for n in list(self._transcript)]}}
        view = self._preview or (self.view if self.is_drawn else None)
        if view is None:
            return traits | {"_about": {}, "_parts": []}
        if self._packed[0] is not view:
            self._packed = view, self._part_traits(view.parts())
        return traits | self._packed[1] | {"_about": self._describe(view)}

    def _describe(self, view: V) -> dict[str, Any]:
        history = self.conversation.history
        return {
            "description": view.description,
            "parts": [] if self._preview else [part.shown() for part in self.conversation.parts],
            "alternatives": offers(list(self.conversation.alternatives)),
            "caption": view.caption,
            "notes": [*view.notes, *self.conversation.notes],
            "suggestions": offers(list(view.suggestions)),
            "offers": offers(list(self.conversation.offers)),
            "unchecked": view is self._preview,
            "canUndo": self.conversation.can_undo,
            "canRedo": bool(history and history.can_move(1)),
            "picture": self._picture.selector,
            "pictureId": self._picture.token,
        }
