"""Metrics that look only near a node: degrees, clustering and core number."""

from collections.abc import Callable

import numpy as np

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop
from nl2viz_widget.networks.graph import Array, Graph

# Bounds the memory of one sparse product.
PRODUCT_ENTRIES = 5_000_000


def degree(graph: Graph, _: Array | None = None) -> Array:
    return graph.degree


def in_degree(graph: Graph, _: Array | None = None) -> Array:
    return _count_ends(graph, graph.targets)


def out_degree(graph: Graph, _: Array | None = None) -> Array:
    return _count_ends(graph, graph.sources)


def _count_ends(graph: Graph, ends: Array) -> Array:
    if not graph.oriented:
        raise ToolError(tr("These edges have no direction. Use degree instead."))
    return np.bincount(ends, minlength=len(graph))


def weighted_degree(graph: Graph, weights: Array | None) -> Array:
    both = None if weights is None else np.tile(weights, 2)
    return np.bincount(np.r_[graph.sources, graph.targets], both, len(graph))


def normalised(count: Callable[[Graph], Array]) -> Callable[[Graph, Array | None], Array]:
    return lambda graph, _: (
        count(graph) / (len(graph) - 1) if len(graph) > 1 else np.ones(len(graph))
    )


def clustering(graph: Graph, _: Array | None = None) -> Array:
    """Fagiolo's coefficient, which is the usual one on an undirected graph."""
    steps = graph.lengths()
    either = (steps + steps.T).tocsr()
    total = either.sum(axis=1)
    possible = 2 * (total * (total - 1) - 2 * steps.multiply(steps.T).sum(axis=1))
    # With edges pointing to the end of higher degree, a hub's neighbours are never paired up.
    rank = np.argsort(np.argsort(total))
    rising = either.tocoo(copy=True)
    rising.data[rank[rising.row] > rank[rising.col]] = 0
    rising = rising.tocsr()
    rising.eliminate_zeros()
    batch = np.cumsum((either != 0) @ np.diff(rising.indptr)) // PRODUCT_ENTRIES
    closed = np.zeros(len(graph))
    for rows in np.split(np.arange(len(graph)), np.flatnonzero(np.diff(batch)) + 1):
        check_stop()
        closed[rows] = 2 * (either[rows] @ rising).multiply(either[rows]).sum(axis=1)
    return np.asarray(closed / np.maximum(possible, 1))


def core_number(graph: Graph, _: Array | None = None) -> Array:
    """Peels the graph from the outside. Self-loops and parallel edges do not count."""
    steps = graph.lengths()
    links = (steps + steps.T).tocsr() if graph.directed else steps
    left, core = links.sum(axis=1), np.zeros(len(graph), int)
    while np.isfinite(left).any():
        level = left.min()
        peeled = np.flatnonzero(left <= level)
        while len(peeled):
            check_stop()
            core[peeled], left[peeled] = level, np.inf
            lost = links[peeled]
            np.subtract.at(left, lost.indices, lost.data)
            peeled = np.unique(lost.indices[left[lost.indices] <= level])
    return core
