"""Closeness, from the distances towards each node, scaled by the share of nodes that reach it."""

from typing import Any

import numpy as np

from nl2viz_widget.core.work import check_stop
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.metrics.sampling import affordable, batches, sample

BATCH = 512
# Past this many steps from end to end, one search at a time is quicker than all at once.
DEEPEST = 150


def sources(graph: Graph, weighted: bool) -> int:
    return affordable(graph, 2e8, 5e7) if weighted else affordable(graph, 2e9, 5e8)


def compute(graph: Graph, weights: Array | None) -> Array:
    steps = graph.lengths(weights)
    inward = steps.T.tocsr()
    starts = sample(len(graph), sources(graph, weights is not None))
    sums, shallow = np.zeros((2, len(graph))), weights is None
    for batch in batches(starts, BATCH):
        found = _flood(inward, batch) if shallow else None
        shallow = found is not None
        sums += _search(steps, batch) if found is None else found
    reached, distance = sums
    others = len(starts) - np.isin(np.arange(len(graph)), starts)
    return np.divide(reached**2, distance * others, out=np.zeros(len(graph)), where=distance > 0)


def _flood(inward: Any, batch: Array) -> Array | None:
    """Breadth-first search from a whole batch at once, with one bit for each source."""
    bits = np.arange(len(batch), dtype=np.uint64)
    seen = np.zeros((BATCH // 64, inward.shape[0]), np.uint64)
    seen[bits // 64, batch] = np.uint64(1) << bits % 64
    entered = np.flatnonzero(np.diff(inward.indptr))
    front, sums = seen.copy(), np.zeros((2, inward.shape[0]))
    for depth in range(1, DEEPEST):
        check_stop()
        for word in front:
            arrived = np.bitwise_or.reduceat(word[inward.indices], inward.indptr[entered])
            word[entered] = arrived
        front &= ~seen
        if not front.any():
            return sums
        seen |= front
        sums += np.outer([1, depth], np.bitwise_count(front).sum(axis=0))
    return None


def _search(steps: Any, batch: Array) -> Array:
    from scipy.sparse.csgraph import dijkstra

    sums = np.zeros((2, steps.shape[0]))
    for few in np.array_split(batch, -(-len(batch) // 16)):
        check_stop()
        distances = dijkstra(steps, indices=few)
        distances[np.isinf(distances)] = 0
        sums += [(distances > 0).sum(axis=0), distances.sum(axis=0)]
    return sums
