"""Expected failures. Each message names the cause and the next step."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.text import tr


class NL2VizError(Exception):
    """Any failure that the user can act on."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).splitlines()


class NeedsClarification(NL2VizError):
    """The message has no single reading. Each of `choices` can be asked in its place."""

    def __init__(self, message: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choices = [c if isinstance(c, Choice) else Choice(c) for c in choices]

    def _render_traceback_(self) -> list[str]:
        return [*super()._render_traceback_(), *(f"  • {choice}" for choice in self.choices)]


class SourceError(NL2VizError):
    """The data cannot be opened, read or reached."""


class QueryError(NL2VizError):
    """The SQL does not parse, or the engine rejects it."""


class UnsafeQuery(QueryError):
    """The SQL is not one read-only query over the source's own tables."""


class ToolError(NL2VizError):
    """A tool call is unknown, malformed, or cannot apply to this state."""


class ModelError(NL2VizError):
    """The model cannot be reached, or gave no usable answer."""


class StoreError(NL2VizError):
    """The store cannot be read or written."""


class Stopped(NL2VizError):
    """The user stopped the turn."""


@contextmanager
def quiet_interrupt() -> Iterator[None]:
    """An interrupt stays a KeyboardInterrupt, but IPython shows one word for its traceback."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["_render_traceback_"] = lambda: [tr("Stopped.")]
        raise
