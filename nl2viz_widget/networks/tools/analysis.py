"""Tools that compute metrics, and that say how edges are read."""

from typing import TYPE_CHECKING, Literal

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.tools import Change
from nl2viz_widget.networks.metrics.catalog import title
from nl2viz_widget.networks.state import NetworkState, Weight
from nl2viz_widget.networks.tools.toolbox import findings, sentences, tools, with_metric

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network

Centrality = Literal[
    "degree", "in_degree", "out_degree", "betweenness", "closeness", "eigenvector", "pagerank"
]
Other = Literal["community", "component", "clustering", "core_number", "weighted_degree"]


@tools.tool
def calculate_centrality(
    state: NetworkState, network: "Network", type: Centrality
) -> Change[NetworkState]:
    """Compute a centrality, and store it as the metric `<type>_centrality`."""
    return _calculate(state, network, f"{type}_centrality")


@tools.tool
def calculate_metric(state: NetworkState, network: "Network", name: Other) -> Change[NetworkState]:
    """Find communities or components, or compute another metric, and store it under its name."""
    return _calculate(state, network, name)


def _calculate(state: NetworkState, network: "Network", name: str) -> Change[NetworkState]:
    state = with_metric(state, network, name)
    measures = network.measures(state)
    done = tr("Computed {metric}.", metric=title(name))
    return Change(state, sentences(done, findings(measures, measures.column(name))))


@tools.tool
def use_weight(
    state: NetworkState,
    network: "Network",
    attribute: str | None,
    meaning: Literal["strength", "distance"] = "strength",
) -> Change[NetworkState]:
    """Weigh metrics and paths by an edge attribute, or by none with null.

    A high strength binds two nodes closely. A high distance keeps them apart.
    """
    if attribute is None:
        return Change(state.but(weight=Weight(attribute=None)), tr("Weights are now ignored."))
    measures = network.measures(state)
    weight = Weight(attribute=measures.check_weight(attribute), meaning=meaning)
    return Change(
        state.but(weight=weight), measures.explain_weight(weight, meaning, tr("metrics and paths"))
    )


@tools.tool
def set_direction(state: NetworkState, network: "Network", directed: bool) -> Change[NetworkState]:
    """Read the edges as directed or as undirected, in metrics, paths and the drawing."""
    if directed and not network.graph.oriented:
        raise ToolError(tr("These edges have no direction. Pass a directed graph instead."))
    said = tr("The edges are now directed.") if directed else tr("The edges are now undirected.")
    return Change(state.but(directed=directed, arrows=True), said)
