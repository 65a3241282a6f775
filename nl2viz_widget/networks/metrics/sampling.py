"""The nodes that a metric starts from, in batches that report progress and can be stopped."""

from collections.abc import Iterator

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import progress
from nl2viz_widget.networks.graph import Array, Graph

FEWEST_SOURCES = 64


def affordable(graph: Graph, exact: float, sampled: float) -> int:
    """All, if that takes under `exact` visits of a node or edge; else what `sampled` buys."""
    visits = len(graph) + len(graph.sources)
    if len(graph) * visits <= exact:
        return len(graph)
    return min(len(graph), max(FEWEST_SOURCES, int(sampled / visits)))


def sample(nodes: int, count: int) -> Array:
    return np.sort(np.random.default_rng(0).permutation(nodes)[:count])


def batches(sources: Array, size: int) -> Iterator[Array]:
    for start in range(0, len(sources), max(size, 1)):
        if start:
            progress(tr("Following shortest paths: {share:.0%}", share=start / len(sources)))
        yield sources[start : start + max(size, 1)]
