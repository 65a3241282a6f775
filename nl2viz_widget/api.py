"""`nv.chart`, `nv.network` and `nv.show`."""

import sys
from typing import TYPE_CHECKING, Any

from nl2viz_widget.conversation.script import CellStart
from nl2viz_widget.core.errors import quiet_interrupt
from nl2viz_widget.sources.opening import is_frame
from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.beginning import begin_call
from nl2viz_widget.widgets.chart import ChartWidget
from nl2viz_widget.widgets.making import Ask, chart_widget, network_widget
from nl2viz_widget.widgets.source_code import Call

if TYPE_CHECKING:
    from nl2viz_widget.widgets.network import NetworkWidget


def chart(
    question: str = "",
    source: Any = None,
    *,
    sql: str | None = None,
    state: dict[str, Any] | None = None,
    key: str | None = None,
    fresh: bool = False,
    encoding: str | None = None,
) -> ChartWidget:
    """Ask a question, and get a chart that can be restyled by chat.

    `source` is a frame (the table `df`), a dict of them, a list of dicts, a path, a URL, a
    database, or an earlier chart; without one, the notebook's frames. `sql` is your own query.
    A `key` keeps the chat across kernels, and `fresh` ignores what was kept. `encoding` is that
    of a text file. `state` is the look of the chart, as `to_code` writes it.
    """
    code = Call(chart, sys._getframe(1)).code_of("source", source, "df")
    start = _cell_start("nl2chart", "" if source is None else code, encoding, state)
    ask = Ask(question, (), sql, key, fresh, encoding, code, start)
    with quiet_interrupt():
        begin_call(widget := chart_widget(ask, source, state))
    return widget


def network(
    graph: Any,
    question: str = "",
    pos: Any = None,
    *,
    nodes: Any = None,
    sql: str | None = None,
    state: dict[str, Any] | None = None,
    key: str | None = None,
    fresh: bool = False,
    encoding: str | None = None,
) -> "NetworkWidget":
    """Draw a network that can be restyled by chat.

    `graph` is a networkx graph, a frame of edges, a path, or tables in which the question or `sql`
    finds edges. `pos` maps nodes to positions, and `nodes` is a frame of their attributes.
    `state` is the look of the network, as `to_code` writes it; a question then only finds edges.
    """
    call = Call(network, sys._getframe(1))
    code = call.code_of("graph", graph, "df" if is_frame(graph) else "G")
    start = _cell_start("nl2graph", code, encoding, state, pos, nodes, sql)
    extras = {"pos": pos, "nodes": nodes}
    code += "".join(f", {n}={call.code_of(n, v, n)}" for n, v in extras.items() if v is not None)
    ask = Ask(question, (), sql, key, fresh, encoding, code, start)
    with quiet_interrupt():
        begin_call(widget := network_widget(ask, graph, nodes, pos, state))
    return widget


def show(chart_or_option: Any) -> Any:
    """Draw a pyecharts chart or an ECharts option, with nothing fetched from the network."""
    from nl2viz_widget.widgets.shown import ShownChart

    widget = ShownChart(chart_or_option)
    if cell := cells.current_cell():
        cell.keep(widget)
    return widget


def _cell_start(magic: str, code: str, encoding: str | None, *unsayable: object) -> CellStart:
    if any(argument is not None for argument in unsayable):
        return CellStart()
    words = [f"%%{magic}", code and f"{{{code}}}", encoding and f"--encoding {encoding}"]
    return CellStart(" ".join(filter(None, words)))
