"""Eigenvector centrality and PageRank."""

from typing import Any

import numpy as np

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop
from nl2viz_widget.networks.graph import Array, Graph

DAMPING = 0.85
POWER_STEPS = 2000


def pagerank(graph: Graph, weights: Array | None) -> Array:
    links = graph.matrix(weights)
    given = links.sum(axis=1)
    share = np.divide(1, given, out=np.zeros(len(graph)), where=given > 0)
    inward, rank = links.T.tocsr(), np.full(len(graph), 1 / len(graph))
    for _ in range(POWER_STEPS):
        check_stop()
        passed = DAMPING * (inward @ (rank * share))
        rank, before = passed + (1 - passed.sum()) / len(graph), rank
        if np.abs(rank - before).sum() < 1e-11:
            break
    return rank


def eigenvector(graph: Graph, weights: Array | None) -> Array:
    """networkx's power iteration, which also suits a graph in pieces, run to a finer tolerance."""
    inward = graph.matrix(weights).T.tocsr()
    inward.data /= inward.data.max(initial=0) or 1
    vector = np.full(len(graph), len(graph) ** -0.5)
    for _ in range(POWER_STEPS):
        check_stop()
        vector, before = vector + inward @ vector, vector
        vector /= np.sqrt(np.square(vector).sum())
        if np.abs(vector - before).max() < 1e-11:
            return np.asarray(vector)
    if not graph.directed:
        return _leading_eigenvector(inward, vector)
    if np.abs(vector - before).sum() < len(graph) * 1e-6:
        return vector
    raise _unsettled()


def _leading_eigenvector(matrix: Any, start: Array) -> Array:
    """For meshes and chains, on which the power iteration crawls."""
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    def multiply(vector: Array) -> Any:
        check_stop()
        return matrix @ vector

    operator = LinearOperator(matrix.shape, multiply, dtype=float)
    try:
        return np.asarray(
            np.abs(eigsh(operator, 1, which="LA", v0=start, tol=1e-9, maxiter=1000)[1][:, 0])
        )
    except ArpackError:
        raise _unsettled() from None


def _unsettled() -> ToolError:
    return ToolError(tr("Eigenvector centrality does not settle on this graph. Use PageRank."))
