"""Try every kept turn on today's data. One that cannot apply is suspended, and stays kept."""

from collections.abc import Sequence
from typing import Any

from nl2viz_widget.charts import fit
from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.spec import Chosen
from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.conversation import replies
from nl2viz_widget.conversation.history import Entry, History
from nl2viz_widget.conversation.rebase import check_filters, rebased
from nl2viz_widget.core.choices import ToolCall, call
from nl2viz_widget.core.errors import NL2VizError, SourceError, Stopped
from nl2viz_widget.core.subject import S, Subject, V
from nl2viz_widget.core.text import speaking
from nl2viz_widget.text.vocabulary import table

# These say nothing about the turn during which they are raised.
FATAL = (Stopped, SourceError)


def take_calls(subject: Subject[S, V], old: S, calls: Sequence[ToolCall]) -> tuple[S, V, str]:
    """The next state, its drawing, and all that changed in words."""
    new, said = subject.apply(old, calls)
    view = subject.draw(new)
    data, styles = replies.data_change(subject, old, new), replies.dropped_styles(old, new, calls)
    return new, view, replies.joined(data, styles, said)


def replay(subject: Subject[S, V], history: History[S], start: S) -> tuple[History[S], V]:
    """The history as it stands today, and its drawing. Raises if a turn of the cell's own fails."""
    entries = [entry.but(obstacle="", replayed=None) for entry in history.entries]
    reached, view = _as_made(subject, history, start)
    state = entries[reached - 1].state if reached else start
    turn = history.turn_of(max(reached - 1, 0))
    # The state before the last turn that was not another's replacement.
    base = entries[turn - 1].state if turn else start
    for index in range(reached, history.position + 1):
        entry, before = entries[index], history.made_on(index)
        base = base if entry.exchange.replaces else state
        if entry.waiting:
            continue
        with speaking(table(entry.state.language, "replies")):
            if before is None:
                state, view = entry.state, subject.draw(entry.state)
                continue
            try:
                calls = _calls(subject, entry, before, base)
                speaker = base.but(language=entry.state.language)
                state, view, said = take_calls(subject, speaker, calls)
            except NL2VizError as error:
                if isinstance(error, FATAL) or index < history.opening:
                    raise
                entries[index] = entry.but(obstacle=str(error))
            else:
                # Its other readings follow from the state that it was made on, and from no other.
                readings = entry.exchange.readings if before == base else ()
                exchange = entry.exchange.but(calls=tuple(calls), reply=said, readings=readings)
                entries[index] = entry.but(replayed=(exchange, state))
    assert view is not None
    return history.but(entries=tuple(entries)), view


def _as_made(subject: Subject[S, V], history: History[S], start: S) -> tuple[int, V | None]:
    """How many entries stand as they were made, and the drawing of the last. Most often all do,
    and then one query is enough."""
    count, state, base = 0, start, start
    for entry in history.done:
        base = base if entry.exchange.replaces else state
        if entry.waiting or entry.before not in (None, base):
            break
        count, state = count + 1, entry.state
    if not count or history.entries[count - 1].fingerprint != subject.fingerprint(state):
        return 0, None
    try:
        with speaking(table(state.language, "replies")):
            view = subject.draw(state)
        _check_names(view)
    except FATAL:
        raise
    except NL2VizError:
        return 0, None
    return count, view


def _check_names(view: object) -> None:
    """A colour for a category that is gone would draw without a word."""
    if isinstance(view, ChartView) and (names := fit.new_names(Chosen(), view.state.chosen)):
        fit.check_names(names, view.names)


def _calls(subject: Subject[Any, Any], entry: Entry[Any], before: Any, now: Any) -> list[ToolCall]:
    """The turn's calls, with its query changed to follow from the state that it now meets."""
    exchange = entry.exchange
    if not (isinstance(subject, Chart) and exchange.queries):
        return list(exchange.calls)
    query, source = entry.state.query, subject.source
    # A new question resets the style, and owes nothing to the query before it.
    follows = before.query and now.query and exchange.calls[0].name != "reset_style"
    if follows and exchange.by == "model":
        check_filters(before.query, query, now.query, source.dialect)
    if before.query != now.query or entry.fingerprint != subject.fingerprint(entry.state):
        query = rebased(before.query if follows else None, query, now.query, source)
    return [call(c.name, query=query) if c.name == "set_query" else c for c in exchange.calls]
