"""Groups of nodes, numbered from 1 by falling size. Direction plays no part."""

from typing import Any

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop, progress
from nl2viz_widget.networks.graph import Array, Graph

MOST_SWEEPS = 40
# Each sweep moves the nodes in this many turns, so that neighbours seldom move at once.
TURNS = 12
# A graph up to this many arcs is split several times, and the best split is kept.
SMALL = 4000


def components(graph: Graph, _: Array | None = None) -> Array:
    from scipy.sparse.csgraph import connected_components

    return by_size(connected_components(graph.matrix(), directed=False)[1])


def by_size(labels: Array) -> Array:
    _, first, groups, sizes = np.unique(labels, True, True, True)
    return np.argsort(np.lexsort((first, -sizes)))[groups] + 1


def louvain(graph: Graph, weights: Array | None) -> Array:
    """The Louvain method, moving many nodes at a time."""
    from scipy.sparse.csgraph import connected_components

    links = graph.but(directed=True).matrix(weights)
    links = (links + links.T).tocsr()
    if not links.sum():
        return by_size(np.arange(len(graph)))
    links /= links.sum()
    seeds = range(6 if links.nnz <= SMALL else 1)
    splits = (_split(links, np.random.default_rng(seed)) for seed in seeds)
    best = max(splits, key=lambda labels: _modularity(_merge(links, labels)))
    # The method can leave a group in pieces, and parting them always raises the modularity.
    inside = links.tocoo()
    inside.data[best[inside.row] != best[inside.col]] = 0
    inside.eliminate_zeros()
    return by_size(connected_components(inside, directed=False)[1])


def _split(links: Any, random: np.random.Generator) -> Array:
    labels = _move(links, np.arange(links.shape[0]), random)
    if labels.max() + 1 == len(labels):
        return labels
    progress(tr("Finding communities: {count:,} so far", count=labels.max() + 1))
    # Once the groups are merged, some nodes are better off in another one.
    return _move(links, _split(_merge(links, labels), random)[labels], random)


def _merge(links: Any, labels: Array) -> Any:
    from scipy.sparse import csr_array

    arcs, size = links.tocoo(), labels.max() + 1
    return csr_array((arcs.data, (labels[arcs.row], labels[arcs.col])), shape=(size, size))


def _modularity(merged: Any) -> float:
    return float(merged.trace() - np.square(merged.sum(axis=1)).sum())


def _move(links: Any, labels: Array, random: np.random.Generator) -> Array:
    """Move nodes to the neighbouring group that raises the modularity most, until few want to."""
    from scipy.sparse import csr_array

    size, strength, loop = len(labels), links.sum(axis=1), links.diagonal()
    waiting = np.flatnonzero(strength)
    for _ in range(MOST_SWEEPS):
        check_stop()
        stirred = np.zeros(size, bool)
        for nodes in np.array_split(random.permutation(waiting), min(TURNS, len(waiting))):
            own, near, mass = labels[nodes], links[nodes], strength[nodes]
            total = np.bincount(labels, strength, size)
            ties = csr_array((near.data, labels[near.indices], near.indptr), near.shape, copy=True)
            ties.sum_duplicates()
            row = np.repeat(np.arange(len(nodes)), np.diff(ties.indptr))
            home = ties.indices == own[row]
            stay = np.bincount(row[home], ties.data[home], len(nodes)) - loop[nodes]
            stay = stay - mass * (total[own] - mass)
            gain = np.where(home, 0, ties.data - mass[row] * total[ties.indices] - stay[row])
            gain *= 1 + 1e-6 * random.random(len(gain))
            best = (gain == np.maximum.reduceat(gain, ties.indptr[:-1])[row]) & (gain > 1e-14)
            labels[nodes[row[best]]] = ties.indices[best]
            stirred[
                near.indices[
                    np.repeat(
                        np.bincount(row[best], minlength=len(nodes)) > 0, np.diff(near.indptr)
                    )
                ]
            ] = True
        waiting = np.flatnonzero(stirred)
        if not len(waiting):
            break
    return np.unique(labels, return_inverse=True)[1]
