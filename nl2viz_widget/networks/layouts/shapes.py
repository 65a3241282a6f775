"""Layouts with a set shape: circles, a spiral, layers and two sides."""

from typing import Any

import numpy as np

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.layouts.pieces import ASPECT
from nl2viz_widget.networks.metrics.communities import components, louvain


def circular(graph: Graph) -> Array:
    return np.asarray(np.exp(2j * np.pi * (0.25 - _neighbourly(graph) / len(graph))))


def shell(graph: Graph) -> Array:
    """Rings, with the best connected nodes innermost."""
    rings = int(np.clip(np.sqrt(len(graph)) / 2.5, 2, 12))
    ring = np.floor(np.sqrt(_rank(-graph.degree) / len(graph)) * rings).astype(int)
    return np.asarray((ring + 0.8) * np.exp(2j * np.pi * _spread(ring, _neighbourly(graph))))


def spiral(graph: Graph) -> Array:
    """Outwards from the best connected node, at even steps."""
    angle = np.sqrt((_rank(-graph.degree) + 1) * 2 * np.pi) * 1.2
    return np.asarray(angle * np.exp(1j * angle))


def random(graph: Graph) -> Array:
    return np.asarray(np.random.default_rng(0).random((len(graph), 2)) @ np.array([ASPECT, 1j]))


def hierarchical(graph: Graph) -> Array:
    """Layers from the top down. Without cycles, every arrow points downwards."""
    links = graph.lengths(both_ways=True)
    depth = _generations(graph) if graph.directed else None
    if depth is None:
        depth = _depths(graph, links)
    if links.nnz == 2 * (len(graph) - components(graph).max()):
        across = _over_leaves(links, depth)
        if across is not None:
            return np.asarray(across * ASPECT - 1j * depth / max(depth.max(), 2))
    return np.asarray(_untangled(graph, links, depth) * ASPECT - 1j * depth / max(depth.max(), 2))


def bipartite(graph: Graph, side: Array | None) -> Array:
    links = graph.lengths(both_ways=True)
    if side is None:
        side = _depths(graph, links) % 2
        if (side[graph.sources] == side[graph.targets]).any():
            message = tr(
                "This graph does not fall into two sides. Name an attribute with two values, or "
                "use the circular or hierarchical layout."
            )
            raise ToolError(message)
    return np.asarray(side * 0.9 - 1j * _untangled(graph, links, side))


def _rank(values: Array) -> Array:
    return np.argsort(np.argsort(values, kind="stable"))


def _neighbourly(graph: Graph) -> Array:
    """An order that keeps each community together, and a chain or ring in its own order."""
    from scipy.sparse.csgraph import depth_first_order

    groups, walk = louvain(graph, None), np.arange(len(graph), dtype=float)
    if graph.degree.max() <= 2:
        reached = depth_first_order(graph.lengths(both_ways=True), int(graph.degree.argmin()))[0]
        walk[reached], groups = np.arange(len(reached)) - len(graph), components(graph)
    return np.argsort(np.lexsort((walk, groups)))


def _spread(layer: Array, key: Array) -> Array:
    """Even places from 0 to 1 within each layer, in the order of `key`."""
    sizes = np.bincount(layer)
    place = np.argsort(np.lexsort((key, layer))) - (np.cumsum(sizes) - sizes)[layer]
    return np.asarray((place + 0.5) / sizes[layer])


def _untangled(graph: Graph, links: Any, layer: Array) -> Array:
    """Move each node towards its neighbours, odd and even layers in turn: fewer edges cross."""
    across, degree = _spread(layer, _neighbourly(graph)), np.maximum(links.sum(axis=1), 1)
    for sweep in range(12):
        across = _spread(layer, np.where(layer % 2 != sweep % 2, links @ across / degree, across))
    return across


def _depths(graph: Graph, links: Any) -> Array:
    """Steps from each piece's root: the middle of a tree, or else its best connected node."""
    from scipy.sparse.csgraph import dijkstra

    piece = components(graph)

    def from_highest(score: Array) -> Array:
        order = np.lexsort((-score, piece))
        roots = order[np.unique(piece[order], return_index=True)[1]]
        return np.asarray(dijkstra(links, indices=roots, min_only=True).astype(int))

    if links.nnz != 2 * (len(graph) - piece.max()):
        return from_highest(graph.degree)
    from_one_end = from_highest(from_highest(graph.degree))
    return from_highest(-np.maximum(from_one_end, from_highest(from_one_end)))


def _generations(graph: Graph) -> Array | None:
    """Each node one layer below the last node that points to it. None if there is a cycle."""
    steps = graph.lengths()
    waiting, depth = steps.sum(axis=0), np.zeros(len(graph), int)
    ready = np.flatnonzero(waiting == 0)
    while len(ready):
        level, heads = depth[ready[0]] + 1, steps[ready].indices
        np.subtract.at(waiting, heads, 1)
        ready = np.unique(heads[waiting[heads] == 0])
        depth[ready] = level
    return None if waiting.any() else depth


def _over_leaves(links: Any, depth: Array) -> Array | None:
    """In a forest, leaves stand evenly apart and each parent above the middle of its own."""
    arcs = links.tocoo()
    down = depth[arcs.row] < depth[arcs.col]
    if np.bincount(arcs.col[down]).max(initial=0) > 1:
        return None
    parents = np.full(len(depth), -1)
    parents[arcs.col[down]] = arcs.row[down]
    parent, order = parents.tolist(), np.argsort(depth, kind="stable").tolist()
    # The last place stands for a root above all roots.
    leaves, free, across = [0] * (len(depth) + 1), [0] * (len(depth) + 1), np.zeros(len(depth))
    for node in reversed(order):
        leaves[node] = leaves[node] or 1
        leaves[parent[node]] += leaves[node]
    for node in order:
        free[node] = free[parent[node]]
        free[parent[node]] += leaves[node]
        across[node] = free[node] + leaves[node] / 2
    return across / leaves[-1]
