"""Put a turn that was made by a click into words that a cell can hold."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.words import remembered
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.subject import Subject
from nl2viz_widget.core.turn import Exchange, Turn
from nl2viz_widget.language import charts

_DATA_TOOLS = ("set_query", "run_sql", "read_dates", "merge_labels")


def reworded(history: History[Any], subject: Subject[Any, Any], start: Any) -> list[Exchange]:
    """The turns in effect, each query that was picked as its grey line if that draws the same."""
    if settings.model or not isinstance(subject, Chart):  # a model would be the one to read it
        return history.exchanges
    exchanges: list[Exchange] = []
    styles: list[ToolCall] = []
    before = start
    for exchange, state in history.turns:
        for call in exchange.calls:
            if call.name not in _DATA_TOOLS:
                styles = [] if call.name == "reset_style" else [*styles, call]
        is_picked = exchange.by == "call" and exchange.queries
        exchanges += (is_picked and _in_words(subject, before, state, styles)) or [exchange]
        before = state
    return exchanges


def _in_words(
    chart: Chart, before: ChartState, after: ChartState, styles: Sequence[ToolCall]
) -> list[Exchange]:
    """The grey line is a new question, so the styles that it resets may have to follow it."""
    # A value that was picked and not typed must not become words, which a model may later read.
    if not (after.query and after.query.reading) or after.query.params:
        return []
    words = Exchange(message=after.query.description)
    with suppress(NL2VizError):
        calls = charts.interpret(Turn(words.message, before, words=remembered()), chart).calls
        state = chart.apply(before, calls).state
        if _drawn(state) == _drawn(after):
            return [words]
        if _drawn(chart.apply(state, styles).state) == _drawn(after):
            return [words, Exchange(message="", calls=tuple(styles), by="call")]
    return []


def _drawn(state: ChartState) -> ChartState:
    """Less what only tells how the query was come by."""
    if not (query := state.query):
        return state
    return state.but(query=query.but(notes=(), reading=None))
