"""Failures of sources, and the wording of what engines report."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from nl2viz_widget.core.errors import NeedsClarification, NL2VizError, QueryError, SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.steps import as_written

LONGEST_REASON = 400


class AmbiguousDates(NeedsClarification):
    """A column's dates make sense both day first and month first."""

    def __init__(self, column: str, example: str) -> None:
        super().__init__(
            tr(
                "{column} holds dates such as {example}. Does the day or the month come first?",
                column=column,
                example=example,
            )
        )
        self.column, self.example = column, example


class TimeLimit(SourceError):
    """A query ran for longer than the settings allow."""


def reason(error: BaseException, secrets: Iterable[str | None] = ()) -> str:
    """The useful part of a library's message, without the echo of the SQL or a stack."""
    cause = getattr(error, "orig", None) or error
    # MySQL's drivers give a number and a sentence.
    numbered = len(cause.args) == 2 and isinstance(cause.args[0], int)
    text = as_written(str(cause.args[1] if numbered else cause))
    for secret in filter(None, secrets):
        text = text.replace(secret, "***")
    text = re.split(r"\n\s*(?:LINE \d+:|\[SQL:|JVM stacktrace|== SQL|at \w+\.)|SQLSTATE", text)[0]
    return " ".join(text.split())[:LONGEST_REASON].rstrip(".") or type(error).__name__


def unusable_connection(error: Exception) -> SourceError:
    return SourceError(
        tr(
            "The connection cannot be used: {reason}. Mend it, or pass a new one.",
            reason=reason(error),
        )
    )


@contextmanager
def as_query_errors() -> Iterator[None]:
    """Parsers, drivers and engines each raise their own exceptions. None may reach the user."""
    try:
        yield
    except NL2VizError:
        raise
    except RecursionError:
        raise QueryError(tr("The SQL is nested too deeply. Split it into WITH steps.")) from None
    except Exception as error:
        raise QueryError(tr("The query failed: {reason}.", reason=reason(error))) from None


@contextmanager
def as_source_errors(name: object = None, secrets: Iterable[str | None] = ()) -> Iterator[None]:
    try:
        yield
    except NL2VizError:
        raise
    except Exception as error:
        raise SourceError(
            tr(
                "{name} cannot be read: {reason}. Check it, and ask again.",
                name=name or tr("The data"),
                reason=reason(error, secrets),
            )
        ) from None
