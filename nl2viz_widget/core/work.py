"""Where work runs: one asyncio loop on a worker thread, with blocking calls off that loop."""

import asyncio
import atexit
import contextvars
import datetime as dt
import os
import queue
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any, Generic, TypeVar

from nl2viz_widget.core.errors import Stopped, quiet_interrupt
from nl2viz_widget.core.text import tr

T = TypeVar("T")

# A stop can arrive just before the engine has anything to interrupt, so it is repeated.
RESEND_STOP_SECONDS = 0.05
# At exit, work that heeds no stop is left behind after this long.
EXIT_SECONDS = 2


class _StopSignal:
    def __init__(self) -> None:
        self.stopped = False
        self.interrupts: list[Callable[[], object]] = []

    def send(self) -> None:
        self.stopped = True
        for interrupt in list(self.interrupts):
            with suppress(Exception):  # the work may have ended meanwhile
                interrupt()


# All that is running now.
_jobs: set["Job[Any]"] = set()
_signals: set[_StopSignal] = set()

_signal: contextvars.ContextVar[_StopSignal | None] = contextvars.ContextVar("stop", default=None)

# Both are set for the length of a turn.
turn_time: contextvars.ContextVar[dt.datetime | None] = contextvars.ContextVar("now", default=None)
on_progress: contextvars.ContextVar[Callable[[str], None] | None] = contextvars.ContextVar(
    "progress", default=None
)


def now() -> dt.datetime:
    """The value of `:now` in SQL: fixed once per turn."""
    return turn_time.get() or dt.datetime.now()


def check_stop() -> None:
    """Long loops call this between rounds."""
    if (signal := _signal.get()) and signal.stopped:
        raise Stopped(tr("Stopped."))


def progress(text: str) -> None:
    """Tell the user how long work is going. It is also a place where the work can stop."""
    check_stop()
    if listener := on_progress.get():
        listener(text)


@contextmanager
def on_stop(interrupt: Callable[[], object]) -> Iterator[None]:
    """While inside, Stop calls `interrupt` from another thread, perhaps more than once."""
    check_stop()
    signal = _signal.get() or _StopSignal()
    signal.interrupts.append(interrupt)
    try:
        yield
    finally:
        signal.interrupts.remove(interrupt)


async def blocking(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Run `function` on a thread. If cancelled, stop it and wait until it has really ended."""
    signal, context = _StopSignal(), contextvars.copy_context()
    context.run(_signal.set, signal)
    running = _on_thread(partial(context.run, function, *args, **kwargs), signal)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        signal.stopped = True
        while not running.done():
            with suppress(asyncio.CancelledError):
                await asyncio.shield(_on_thread(signal.send, _StopSignal()))
                await asyncio.wait([running], timeout=RESEND_STOP_SECONDS)
        if not running.cancelled():
            running.exception()  # whatever it raised was caused by the stop
        raise


def _on_thread(function: Callable[[], T], signal: _StopSignal) -> "asyncio.Future[T]":
    """Python would wait for an executor's threads before it let `_stop_everything` run."""
    outcome: Future[T] = Future()

    def run() -> None:
        _signals.add(signal)
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            _signals.discard(signal)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=run, name="nl2viz-work", daemon=True).start()
    return asyncio.wrap_future(outcome)


@cache
def _worker_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="nl2viz", daemon=True).start()
    return loop


class Mailbox:
    """Calls that must run on one particular thread, such as those of a sqlite3 connection.

    The thread runs them while it waits for a job, or else when its own event loop is idle.
    """

    _local = threading.local()

    def __init__(self) -> None:
        self._thread = threading.current_thread()
        self._calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._loop: asyncio.AbstractEventLoop | None = None

    @classmethod
    def here(cls) -> "Mailbox":
        """The calling thread's mailbox."""
        mailbox: Mailbox = vars(cls._local).setdefault("mailbox", cls())
        with suppress(RuntimeError):
            mailbox._loop = asyncio.get_running_loop()
        return mailbox

    def call(self, function: Callable[[], T]) -> T:
        """Run `function` on the mailbox's thread, and wait for its result."""
        # A thread that has ended, or was left behind by a fork, would never answer.
        if threading.current_thread() is self._thread or not self._thread.is_alive():
            return function()
        outcome: Future[T] = Future()
        context = contextvars.copy_context()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(context.run(function))
                except Exception as error:
                    outcome.set_exception(error)
                except KeyboardInterrupt:
                    outcome.set_exception(Stopped(tr("Stopped.")))
                    raise

        self.post(run)
        with on_stop(outcome.cancel):
            return outcome.result()

    def post(self, function: Callable[[], None]) -> None:
        """Have the mailbox's thread run `function` soon."""
        self._calls.put(function)
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.serve_until, lambda: True)

    def wake(self) -> None:
        self._calls.put(lambda: None)

    def serve_until(self, finished: Callable[[], bool]) -> None:
        while not (finished() and self._calls.empty()):
            with suppress(queue.Empty):  # Windows delivers Ctrl-C only between waits
                self._calls.get(timeout=0.2)()


class Job(Generic[T]):
    """A coroutine on the worker loop. It counts as done only when it has wholly unwound."""

    def __init__(self, coroutine: Coroutine[Any, Any, T]) -> None:
        self.outcome: Future[T] = Future()
        self._loop = _worker_loop()
        self._task: asyncio.Task[T] | None = None
        with self._stopped_by_interrupt():
            _jobs.add(self)
            self._loop.call_soon_threadsafe(self._start, coroutine)

    def _start(self, coroutine: Coroutine[Any, Any, T]) -> None:
        self._task = self._loop.create_task(coroutine)
        self._task.add_done_callback(self._finish)

    def _finish(self, task: "asyncio.Task[T]") -> None:
        _jobs.discard(self)
        if error := Stopped(tr("Stopped.")) if task.cancelled() else task.exception():
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(task.result())

    def stop(self) -> None:
        # One pass later, so that the coroutine has begun and can clean up after itself.
        self._loop.call_soon_threadsafe(lambda: self._loop.call_soon(self._cancel))

    def _cancel(self) -> None:
        if self._task:
            self._task.cancel()
        else:  # an interrupt came before it could start
            _jobs.discard(self)
            self.outcome.set_exception(Stopped(tr("Stopped.")))

    @quiet_interrupt()
    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Block until `ready` or done. A kernel interrupt stops the job, and is raised after."""
        with self._stopped_by_interrupt():
            self._serve_until(ready)

    def _serve_until(self, ready: Callable[[], bool]) -> None:
        mailbox = Mailbox.here()
        self.outcome.add_done_callback(lambda _: mailbox.wake())
        mailbox.serve_until(lambda: self.outcome.done() or ready())

    @contextmanager
    def _stopped_by_interrupt(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.stop()
            self._serve_until(lambda: False)
            raise

    def result(self) -> T:
        self.wait_until(lambda: False)
        return self.outcome.result()


def interruptibly(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Call a blocking function from a cell, so that a kernel interrupt stops it."""
    return Job(blocking(function, *args, **kwargs)).result()


def after_fork(reset: Callable[[], object]) -> None:
    """Call `reset` in each forked child, which has its parent's memory and none of its threads."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def _stop_everything() -> None:
    """A query would go on in its server, and a thread that is inside an engine can crash Python."""
    deadline = time.monotonic() + EXIT_SECONDS
    for job in list(_jobs):
        job.stop()
    while (_jobs or _signals) and time.monotonic() < deadline:
        for signal in list(_signals):
            signal.send()
        time.sleep(RESEND_STOP_SECONDS)


def _forget_everything() -> None:
    _worker_loop.cache_clear()
    _jobs.clear()
    _signals.clear()


atexit.register(_stop_everything)
after_fork(_forget_everything)
