"""Answering a cell's own question while the cell waits, and what stays on show if that fails."""

import time
from typing import Any

from IPython.display import display

from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.base import ChatWidget

# A cell that takes longer shows its widget early, with the turn's progress in it.
PATIENCE_SECONDS = 0.4


def begin_magic(widget: ChatWidget[Any, Any], show: bool) -> None:
    """A question that fails leaves its widget: Steps tells what was sent, and the chat goes on."""
    job, patience = widget.begin(), time.monotonic() + PATIENCE_SECONDS
    early = False
    try:
        with widget.holding_cell():
            job.wait_until(lambda: time.monotonic() > patience)
            if early := show and not job.outcome.done():
                display(widget)
            job.result()
    except BaseException as error:
        job.stop()
        if not widget.has_turns:
            widget.withdraw()
            raise
        widget.cell_error = type(error).__name__
        if not early:
            display(widget)
        raise
    if show and not early:
        display(widget)


def begin_call(widget: ChatWidget[Any, Any]) -> None:
    """A failed call returns no widget, so one that asked a model is shown under the error."""
    try:
        widget.begin().result()
    except BaseException as error:
        if widget.has_asked_model and cells.request():
            _show_if_uncaught(widget, error)
        else:
            widget.close()
        raise


def _show_if_uncaught(widget: ChatWidget[Any, Any], error: BaseException) -> None:
    events = cells.shell().events

    def after_cell(result: Any) -> None:
        events.unregister("post_run_cell", after_cell)
        if result and result.error_in_exec is error:
            display(widget)
        else:
            widget.close()

    events.register("post_run_cell", after_cell)
