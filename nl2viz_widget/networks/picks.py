"""Which nodes and edges a highlight or a filter means."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.criteria import RANKED, matches
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.measures import LENGTH_NAMES, Measures
from nl2viz_widget.networks.metrics.catalog import title
from nl2viz_widget.networks.metrics.communities import components
from nl2viz_widget.networks.state import Pick, Weight


class Picked(NamedTuple):
    """One truth value for each node and for each edge."""

    nodes: Array
    edges: Array


class Route(NamedTuple):
    nodes: list[int]
    edges: Array
    length: float
    weight: Weight | None


def visible(measures: Measures, filters: Iterable[Pick]) -> Picked:
    graph = measures.graph
    shown = Picked(np.ones(len(graph), bool), np.ones(len(graph.sources), bool))
    for pick in filters:
        nodes, edges = picked(measures, pick, shown)
        if pick.kind == "edges":
            shown = Picked(shown.nodes, edges)
        else:
            shown = Picked(nodes, edges if pick.kind == "path" else _between(graph, nodes, shown))
    return shown


def picked(measures: Measures, pick: Pick, shown: Picked) -> Picked:
    """What `pick` means among the nodes and edges that are shown."""
    graph = measures.graph
    if pick.kind == "edges":
        values = measures.values(measures.column(pick.metric, "edge"))
        edges = shown.edges & (matches(values, pick.criteria, shown.edges) ^ pick.invert)
        return Picked(_mask(graph, np.r_[graph.sources[edges], graph.targets[edges]]), edges)
    if pick.kind == "path":
        found = route(measures, pick, shown)
        return Picked(_mask(graph, found.nodes), found.edges)
    if pick.kind == "criteria":
        nodes = matches(measures.values(measures.column(pick.metric)), pick.criteria, shown.nodes)
    elif pick.kind == "largest":
        nodes = _largest_component(graph, shown)
    else:
        nodes = _within(graph, _mask(graph, pick.nodes), pick.hops * (pick.kind == "around"), shown)
    nodes = shown.nodes & (nodes ^ pick.invert)
    return Picked(nodes, _between(graph, nodes, shown))


def _mask(graph: Graph, nodes: "Iterable[int] | Array") -> Array:
    return np.bincount(np.fromiter(nodes, int), minlength=len(graph)) > 0


def _between(graph: Graph, nodes: Array, shown: Picked) -> Array:
    return np.asarray(shown.edges & nodes[graph.sources] & nodes[graph.targets])


def _only(graph: Graph, shown: Picked) -> Graph:
    return graph.but(sources=graph.sources[shown.edges], targets=graph.targets[shown.edges])


def _largest_component(graph: Graph, shown: Picked) -> Array:
    labels = components(_only(graph, shown))
    return np.asarray(labels == labels[shown.nodes].min(initial=len(graph)))


def _within(graph: Graph, nodes: Array, hops: int, shown: Picked) -> Array:
    for _ in range(hops):
        touched = shown.edges & (nodes[graph.sources] | nodes[graph.targets])
        nodes[graph.sources[touched]] = nodes[graph.targets[touched]] = True
    return nodes


def route(measures: Measures, pick: Pick, shown: Picked) -> Route:
    from scipy.sparse.csgraph import dijkstra

    graph, (start, end) = measures.graph, pick.nodes
    weight = (
        Weight(attribute=pick.metric, meaning="distance")
        if pick.metric
        else measures.weight(LENGTH_NAMES, "distance")
    )
    lengths = measures.weights(weight, "distance")
    lengths = np.ones(len(graph.sources)) if lengths is None else lengths
    steps = _only(graph, shown).lengths(lengths[shown.edges])
    distance, previous = dijkstra(steps, indices=start, return_predecessors=True)
    if np.isinf(distance[end]):
        raise ToolError(
            tr('No path follows the arrows between those nodes. Say "undirected" to ignore them.')
            if graph.directed
            else tr('No path joins those nodes. Say "colour by component" to see the pieces.')
        )
    nodes = [end]
    while nodes[-1] != start:
        nodes.append(int(previous[nodes[-1]]))
    on_path, edges = _mask(graph, nodes), np.zeros(len(graph.sources), bool)
    ends = (graph.sources, graph.targets)
    for tail, head in [ends] if graph.directed else [ends, ends[::-1]]:
        shortest = distance[tail] + lengths == distance[head]
        edges |= shown.edges & on_path[head] & (previous[head] == tail) & shortest
    return Route(nodes[::-1], edges, float(distance[end]), weight)


def describe(measures: Measures, pick: Pick) -> str:
    names = [measures.names.labels[node] for node in pick.nodes]
    if pick.kind == "path":
        text = tr("the shortest path from {start} to {end}", start=names[0], end=names[1])
    elif pick.kind == "around":
        text = tr("{nodes} and their neighbours", nodes=listing(names, 3))
        if pick.hops > 1:
            text = tr("within {hops} steps of {nodes}", hops=pick.hops, nodes=listing(names, 3))
    elif pick.kind == "nodes":
        text = listing(names, 3)
    elif pick.kind == "largest":
        text = tr("the largest component")
    elif ranked := RANKED.fullmatch(pick.criteria):
        parts = {"count": (ranked[2] or "5") + "%" * bool(ranked[3]), "metric": title(pick.metric)}
        top = ranked[1].lower() == "top"
        text = (
            tr("top {count} by {metric}", **parts)
            if top
            else tr("bottom {count} by {metric}", **parts)
        )
    else:
        text = f"{title(pick.metric)} {pick.criteria}"
    return tr("all but {these}", these=text) if pick.invert else text
