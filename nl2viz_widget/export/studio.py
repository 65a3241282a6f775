"""The link to the process that draws pictures.

resvg holds the interpreter's lock while it works, and neither it nor a script can be stopped from
outside. In a process of their own they block nothing, and can be ended at any time.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import after_fork, check_stop, on_stop

MOST_SECONDS = 120
IDLE_SECONDS = 120


class Studio:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._timer: threading.Timer | None = None

    def ask(self, job: str, *arguments: Any) -> Any:
        """The result of one of the functions in painter.py."""
        with self._lock:
            try:
                failure, result = self._exchange(job, arguments)
            except (OSError, EOFError, pickle.UnpicklingError):
                self.close()
                check_stop()
                failure = tr("it ended early, or took over {count} seconds", count=MOST_SECONDS)
            except BaseException:  # after an interrupt, the next job would get this one's answer
                self.close()
                raise
        if failure:
            message = tr(
                "Cannot draw the picture: {cause}. Save it as .html instead.", cause=failure
            )
            raise NL2VizError(message)
        return result

    def _exchange(self, job: str, arguments: tuple[Any, ...]) -> Any:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = _start()
        process = self._process
        assert process.stdin and process.stdout
        with on_stop(process.kill):
            self._after(MOST_SECONDS, process.kill)
            pickle.dump((job, arguments), process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        self._after(IDLE_SECONDS, self._rest)
        return answer

    def _after(self, seconds: float, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, action)
        self._timer.daemon = True
        self._timer.start()

    def _rest(self) -> None:
        with self._lock:
            self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # leaving it closes the pipes, and waits
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "nl2viz_widget.export.painter"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
    )


studio = Studio()
atexit.register(studio.close)
after_fork(lambda: Studio.__init__(studio))  # a fork must not talk over its parent
