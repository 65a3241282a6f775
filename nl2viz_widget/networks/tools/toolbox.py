"""The toolbox, and what its tools share."""

from typing import TYPE_CHECKING, Any

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.tools import Toolbox
from nl2viz_widget.networks.measures import Column, Measures, Part
from nl2viz_widget.networks.metrics.catalog import METRICS, title
from nl2viz_widget.networks.picks import visible
from nl2viz_widget.networks.state import NetworkState
from nl2viz_widget.networks.summary import leaders

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network

tools: Toolbox[NetworkState] = Toolbox()

# A node's id or name. JSON makes a list of a tuple.
Node = str | int | float | tuple[Any, ...]


def using(
    state: NetworkState, network: "Network", name: str, prefer: Part = "node"
) -> tuple[NetworkState, Column]:
    """The column that a name means. A metric joins the state, and so the table of nodes."""
    column = network.measures(state).column(name, prefer)
    return (with_metric(state, network, column.name) if column.is_metric else state), column


def with_metric(state: NetworkState, network: "Network", name: str) -> NetworkState:
    network.measures(state).metric(name)
    twin = f"{name}_centrality"
    names = (name, twin) if twin in METRICS and twin not in network.graph.nodes else (name,)
    return state.but(metrics=tuple(dict.fromkeys((*state.metrics, *names))))


def findings(measures: Measures, column: Column) -> str:
    """The top nodes in a column, or how many groups it makes, and how it was computed."""
    shown = visible(measures, measures.state.filters).nodes
    if column.of == "edge" or not shown.any():
        return ""
    if column.kind != "category":
        top = leaders(measures, column, shown)
        found = tr("Highest {name}: {nodes}.", name=title(column.name), nodes=top) if top else ""
    else:
        sizes = measures.values(column)[shown].dropna().astype(str).value_counts()
        found = tr(
            "Groups: {count:,}. The largest has {size:,} nodes.",
            count=len(sizes),
            size=max(sizes, default=0),
        )
    return sentences(found, *caveats(measures, column))


def caveats(measures: Measures, column: Column) -> list[str]:
    return measures.caveats(column.name) if column.is_metric else []


def sentences(*said: str) -> str:
    return " ".join(filter(None, said))
