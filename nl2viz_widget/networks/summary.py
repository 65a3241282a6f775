"""What is said about a network: what it holds, what stands out, and what to try next."""

import numpy as np

from nl2viz_widget.core.choices import Choice, call
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.criteria import ranking
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.layouts.arrange import placed
from nl2viz_widget.networks.measures import Column, Measures
from nl2viz_widget.networks.names import plain, show
from nl2viz_widget.networks.picks import Picked, describe

LONGITUDES = ("longitude", "lon", "lng", "long", "经度", "経度")
LATITUDES = ("latitude", "lat", "纬度", "緯度")


def description(measures: Measures, shown: Picked) -> str:
    graph, state = measures.graph, measures.state
    parts = [
        tr("{nodes:,} nodes, {edges:,} edges", nodes=shown.nodes.sum(), edges=shown.edges.sum()),
        *([tr("directed")] if graph.directed else []),
        *(describe(measures, pick) for pick in state.filters),
    ]
    return listing(parts)


def caption(measures: Measures, shown: Picked) -> str:
    """The three best connected nodes, less any that only tie with the rest."""
    degree = np.sort(measures.graph.degree[shown.nodes])[-4:]
    standing_out = int((degree > degree.min(initial=2**31)).sum())
    if not standing_out:
        return ""
    column = Column("degree", "node", "number", is_metric=True)
    return tr(
        "Best connected: {nodes}.", nodes=leaders(measures, column, shown.nodes, standing_out)
    )


def leaders(
    measures: Measures, column: Column, among: Array, most: int = 5, lowest: bool = False
) -> str:
    """The nodes that are highest in a column, each with its value."""
    values = measures.values(column)
    rows = ranking(values, among, lowest)[:most]
    return listing(
        (f"{measures.names.labels[row]} ({show(values.iloc[row])})" for row in rows), most
    )


def notes(measures: Measures) -> list[str]:
    state = measures.state
    said = [*measures.graph.notes]
    for metric in state.metrics:
        said += measures.caveats(metric)
    if state.filters and state.metrics:
        said.append(tr("Metrics are those of the whole network, hidden nodes included."))
    known = placed(measures, state.layout)
    if known is not None and (lacking := np.isnan(known).any(axis=1).sum()):
        said.append(
            tr(
                "{count:,} nodes have no position, and stand by their neighbours or below.",
                count=lacking,
            )
        )
    return said


def coordinates(measures: Measures) -> tuple[str, str] | None:
    """The attributes that hold longitude and latitude."""
    names = {plain(name): str(name) for name in measures.graph.nodes.columns}
    found = [[names[key] for key in keys if key in names] for keys in (LONGITUDES, LATITUDES)]
    return (found[0][0], found[1][0]) if all(found) else None


def suggestions(measures: Measures) -> list[Choice]:
    state, offers = measures.state, []

    def offer(text: str, tool: str, **arguments: object) -> None:
        offers.append(Choice(text, calls=[call(tool, **arguments)], shareable=True))

    if not len(measures.graph.sources):
        return []
    mapping = "apply_metric_to_visual"
    if state.filters:
        offer(tr("Show everything"), "reset", what="filters")
    if state.highlight:
        offer(tr("Clear the highlight"), "reset", what="highlight")
    if "node_color" not in state.rules:
        offer(tr("Colour by community"), mapping, metric="community", visual="node_color")
    if coordinates(measures) and state.layout.name != "attributes":
        offer(tr("Lay it out as a map"), "change_layout", name="geographic")
    if not state.highlight:
        offer(tr("Who are the brokers?"), "highlight_nodes", metric="betweenness", criteria="top 5")
    if "edge_width" not in state.rules and (
        weight := measures.weight(("weight", "count"), "strength")
    ):
        offer(
            tr("Edge width by {name}", name=weight.attribute),
            mapping,
            metric=weight.attribute,
            visual="edge_width",
        )
    if "node_size" not in state.rules:
        offer(tr("Size by PageRank"), mapping, metric="pagerank", visual="node_size")
    if state.layout.name == "force":
        offer(tr("Circular layout"), "change_layout", name="circular")
    else:
        offer(tr("Force layout"), "change_layout", name="force")
    offer(tr("Start over"), "reset")
    return offers[:4]


def stage_words() -> dict[str, str]:
    """The text of the browser's controls."""
    return {
        "search": tr("Find a node"),
        "none": tr("No node matches"),
        "zoomIn": tr("Zoom in"),
        "zoomOut": tr("Zoom out"),
        "fit": tr("Fit to view"),
        "lasso": tr("Lasso selection"),
        "neighbours": tr("neighbours"),
        "selected": tr("selected"),
        "empty": tr("This network has no nodes."),
        "wheel": tr("Click the network, or hold Ctrl, to zoom with the wheel"),
        "keys": tr(
            "Arrow keys pan, + and - zoom, 0 fits, N and P go from node to node, and Enter selects."
        ),
    }
