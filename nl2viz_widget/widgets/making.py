"""From what a cell or a call asks to a widget that is ready to begin."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.conversation.conversation import Conversation
from nl2viz_widget.conversation.history import History
from nl2viz_widget.conversation.interpreters import Request, check_message
from nl2viz_widget.conversation.opening import Opening
from nl2viz_widget.conversation.record import Claim
from nl2viz_widget.conversation.script import CellStart, read_line
from nl2viz_widget.conversation.store import Place, digest, gist
from nl2viz_widget.conversation.words import remembered
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.subject import State
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Exchange, Plan, Turn
from nl2viz_widget.core.work import interruptibly
from nl2viz_widget.language.charts import is_follow_up
from nl2viz_widget.sources.opening import is_database, open_source
from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.base import ChatWidget
from nl2viz_widget.widgets.callsite import source_name
from nl2viz_widget.widgets.chart import ChartWidget
from nl2viz_widget.widgets.notebook import notebook_data
from nl2viz_widget.widgets.source_code import source_code

if TYPE_CHECKING:
    from nl2viz_widget.widgets.network import NetworkWidget

W = TypeVar("W", bound=ChatWidget[Any, Any])


@dataclass(frozen=True)
class Ask:
    question: str
    follow_ups: Sequence[str] = ()
    sql: str | None = None
    key: str | None = None
    fresh: bool = False
    encoding: str | None = None
    # Python that gives the source, and the start of a cell that names it.
    source_code: str = ""
    cell_start: CellStart = field(default_factory=CellStart)
    by_magic: bool = False

    def __post_init__(self) -> None:
        check_message(self.question)
        if not isinstance(self.sql, str | None):
            raise NL2VizError(tr("Give the SQL as text."))


def chart_widget(ask: Ask, data: Any, state: object = None) -> ChartWidget:
    """With no `data`, the notebook's frames, or the previous chart if the question builds on it."""
    cell = cells.current_cell()
    origin = _origin(ask, data, cell)
    earlier = _previous_chart(cell) if data is None else data
    if isinstance(earlier, ChartWidget) and earlier.reopen and _builds_on(earlier, ask):
        reopen, start = earlier.reopen, earlier.conversation.state
        origin = earlier.origin + (origin if data is not None else "")
        ask = replace(ask, source_code=earlier.source_code)
    else:
        tables = as_tables(notebook_data() if data is None else data)
        reopen, start = partial(open_source, tables, encoding=ask.encoding), None
        if data is None:
            ask = replace(ask, source_code=source_code(tables))
    if state is not None:
        from nl2viz_widget.export.code import chart_state

        start, ask = chart_state(state, ask.sql), replace(ask, sql=None)
    chart = Chart(reopen())
    if ask.sql is not None:
        first = Request(ask.question, sql=ask.sql)
    elif state is not None and not ask.question:
        first = Request(plan=Plan())
    else:
        first = read_line(ask.question, chart.tools)
    conversation = Conversation(chart, start or chart.blank())
    claim = _claim("chart", ask, conversation.start, state is not None, cell, origin)
    widget = _make(ChartWidget, conversation, first, ask, cell, claim)
    widget.reopen, widget.origin, widget.opening.finds_source = reopen, origin, data is None
    return widget


def network_widget(
    ask: Ask, data: Any, nodes: Any = None, pos: Any = None, state: object = None
) -> "NetworkWidget":
    from nl2viz_widget.widgets.network import NetworkWidget, open_network

    cell = cells.current_cell()
    origin = _origin(ask, data, cell)
    network, instruction = open_network(
        as_tables(data), nodes, pos, ask.question, ask.sql, ask.encoding
    )
    code = ask.source_code or source_code(data, "G")
    if ask.sql is not None:
        code += f", sql={ask.sql!r}"
    elif instruction != ask.question.strip():  # its first words chose the edges
        code += f", question={ask.question!r}"
    ask = replace(ask, source_code=code)
    conversation = Conversation(network, network.blank())
    if state is not None:
        from nl2viz_widget.export.code import network_state

        conversation.start, instruction = network_state(state, network.graph.ids), ""
    if instruction:  # so that it can be undone
        start = conversation.start
        blank = Exchange(message="")
        conversation.history = History.starting(blank, start, start, network.fingerprint())
    first = read_line(instruction, network.tools) if instruction else Request(plan=Plan())
    if instruction != ask.question.strip():
        ask = replace(ask, cell_start=CellStart(ask.cell_start.line, ask.question, instruction))
    claim = _claim("network", ask, conversation.start, state is not None, cell, origin)
    return _make(NetworkWidget, conversation, first, ask, cell, claim)


def _origin(ask: Ask, data: Any, cell: cells.Cell | None) -> str:
    named = ask.source_code if ask.by_magic else None
    return source_name(data, ask.question, named) if cell else ""


def _claim(
    entry: str, ask: Ask, start: State, is_given: bool, cell: cells.Cell | None, origin: str
) -> Claim | None:
    """A start that is not given in the call, such as the chart above, is no part of the recipe."""
    state = start.model_dump_json(exclude_defaults=True)
    words = [gist(line) for line in (ask.question, *ask.follow_ups)]
    recipe = digest(entry, ask.key, words, ask.sql, is_given and state)
    first_recipe = digest(entry, ask.key, ask.question, ask.follow_ups, ask.sql, state)
    if ask.key is not None:
        return Claim(Place(recipe, cell="key"), first_recipe)
    return cell.claim(recipe, first_recipe, origin, ask.question) if cell else None


def _make(
    kind: type[W],
    conversation: Conversation[Any, Any],
    first: Request,
    ask: Ask,
    cell: cells.Cell | None,
    claim: Claim | None,
) -> W:
    requests = [first, *(read_line(line, conversation.subject.tools) for line in ask.follow_ups)]
    opening = Opening(conversation, requests, claim, ask.fresh, restores_code=ask.key is not None)
    encoding = f", encoding={ask.encoding!r}" if ask.encoding else ""
    widget = kind(opening, ask.cell_start, ask.source_code.removesuffix(encoding) + encoding)
    if cell:
        cell.keep(widget)
    return widget


def _previous_chart(cell: cells.Cell | None) -> ChartWidget | None:
    earlier = cell.earlier_widgets() if cell else []
    return next((w for w in earlier if isinstance(w, ChartWidget) and w.is_drawn), None)


def _builds_on(chart: ChartWidget, ask: Ask) -> bool:
    if ask.sql is not None:
        return False
    turn = Turn(ask.question, chart.view.state, words=remembered())
    return interruptibly(is_follow_up, turn, chart.conversation.subject)


def as_tables(data: Any) -> Any:
    """An earlier chart stands for its rows, and a lone named database for itself."""
    if isinstance(data, ChartWidget):
        return data.data
    if not isinstance(data, dict):
        return data
    if len(data) == 1 and is_database(only := next(iter(data.values()))):
        return only
    return {name: as_tables(value) for name, value in data.items()}
