"""Layouts of one connected piece that come from its distances or its spectrum."""

from typing import Any

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop, progress
from nl2viz_widget.networks.graph import Array

PIVOTS = 30


def hops_from(links: Any, start: int) -> Array:
    """Steps from one node to each of the others in a connected piece."""
    from scipy.sparse.csgraph import breadth_first_order

    _, parent = breadth_first_order(links, start)
    parent[start] = start
    hops = (parent != np.arange(len(parent))).astype(float)
    while (parent != start).any():
        hops, parent = hops + hops[parent], parent[parent]
    return np.asarray(hops)


def pivot_mds(links: Any) -> Array:
    """Brandes and Pich's quick scaling, from the distances to a few far-apart nodes."""
    rows = [hops_from(links, int(np.diff(links.indptr).argmax()))]
    nearest = rows[0]
    while len(rows) < PIVOTS and nearest.any():
        check_stop()
        rows.append(hops_from(links, int(nearest.argmax())))
        nearest = np.minimum(nearest, rows[-1])
    squares = np.square(rows)
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    spread, axes = np.linalg.eigh(squares @ squares.T)
    axes = _signed(axes[:, -2:]) / np.maximum(spread[-2:], 1e-9) ** 0.25
    return np.asarray((axes.T @ squares).T @ [1j, 1])


def kamada_kawai(links: Any, steps: int = 120) -> Array:
    """Kamada and Kawai's energy, lowered by stress majorisation."""
    from scipy.sparse.csgraph import shortest_path

    count = links.shape[0]
    inverse = 1 / (shortest_path(links, unweighted=True) + np.diag(np.full(count, np.inf)))
    weights = np.square(inverse)
    solver = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    start = pivot_mds(links)
    at = np.column_stack([start.real, start.imag]) / start.std()
    at += np.random.default_rng(0).normal(0, 0.01, at.shape)
    for step in range(steps):
        check_stop()
        if count > 500 and step % 10 == 9:
            progress(tr("Laying out: {share:.0%}", share=step / steps))
        pushes = inverse / np.maximum(_gaps(at), 1e-9)
        at = solver @ (pushes.sum(axis=1, keepdims=True) * at - pushes @ at)
    return np.asarray(at @ [1, 1j])


def _gaps(at: Array) -> Array:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(at, at))


def spectral(links: Any) -> Array:
    """The two smoothest non-constant eigenvectors of the Laplacian."""
    import warnings

    from scipy.sparse import diags_array
    from scipy.sparse.linalg import lobpcg

    degree = links.sum(axis=1)
    laplacian = diags_array(degree) - links
    if len(degree) <= 1000:
        return np.asarray(_signed(np.linalg.eigh(laplacian.toarray())[1][:, 1:3]) @ [1, 1j])

    def multiply(vectors: Array) -> Any:
        check_stop()
        return laplacian @ vectors

    start = pivot_mds(links)
    guess = np.column_stack([start.real, start.imag]) / start.std()
    guess += np.random.default_rng(0).normal(0, 1e-3, guess.shape)
    constant, scaling = np.ones((len(degree), 1)), diags_array(1 / degree)
    # It warns when it stops short of full precision, which no eye could tell.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        _, vectors = lobpcg(
            multiply, guess, M=scaling, Y=constant, tol=1e-6, maxiter=500, largest=False
        )
    return np.asarray(_signed(vectors) @ [1, 1j])


def _signed(vectors: Array) -> Array:
    """An eigenvector's sign is arbitrary. This settles it."""
    return np.asarray(vectors * np.where(np.cos(np.arange(len(vectors))) @ vectors < 0, -1, 1))
