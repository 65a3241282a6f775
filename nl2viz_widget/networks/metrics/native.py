"""Exact betweenness by rustworkx. It cannot be interrupted, so long runs use this as a script.

The script reads the number of nodes and the pairs of ends as int32, and writes float64.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def path_shares(message: bytes) -> NDArray[Any]:
    """For each node, the shortest paths through it, summed over ordered pairs of other nodes."""
    import rustworkx

    numbers = np.frombuffer(message, np.int32).tolist()
    graph: Any = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(numbers[0]))
    graph.add_edges_from_no_data(list(zip(numbers[1::2], numbers[2::2], strict=True)))
    shares = rustworkx.betweenness_centrality(graph, normalized=False, parallel_threshold=500)
    return np.array([shares[node] for node in range(numbers[0])])


if __name__ == "__main__":
    sys.stdout.buffer.write(path_shares(sys.stdin.buffer.read()).tobytes())
