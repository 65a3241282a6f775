"""Betweenness: exact where that takes seconds, else estimated from a seeded sample of sources."""

import itertools
import os
import subprocess
import sys
import tempfile
from typing import Any

import numpy as np

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import progress
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.metrics import native
from nl2viz_widget.networks.metrics.sampling import affordable, batches, sample

# Nodes times arcs that native code gets through before anyone could press Stop.
BRIEF = 1e7
BATCH_ENTRIES = 1_000_000


def sources(graph: Graph, weighted: bool) -> int:
    return affordable(graph, 1.6e8 if weighted else 7e8, 5e7)


def compute(graph: Graph, weights: Array | None) -> Array:
    nodes, steps = len(graph), graph.lengths(weights)
    count = sources(graph, weights is not None)
    if weights is None and count == nodes:
        message = np.r_[nodes, np.column_stack(steps.nonzero()).ravel()].astype(np.int32).tobytes()
        shares = (native.path_shares if nodes * steps.nnz < BRIEF else _in_subprocess)(message)
    else:
        size = BATCH_ENTRIES // (nodes + steps.nnz)
        parts = (_dependencies(steps, batch) for batch in batches(sample(nodes, count), size))
        shares = sum(parts, np.zeros(nodes)) * nodes / count
    # Threads add in any order. Noise in the last digits would break ties at random.
    return np.asarray(np.round(shares, 6) / max((nodes - 1) * (nodes - 2), 1))


def _in_subprocess(message: bytes) -> Array:
    command = [sys.executable, "-P", native.__file__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as answer:
        given.write(message)
        given.seek(0)
        with subprocess.Popen(command, stdin=given, stdout=answer, env=environment) as process:
            try:
                for tick in itertools.count():
                    progress(tr("Following shortest paths: {seconds} s", seconds=tick // 5))
                    try:
                        process.wait(0.2)
                        break
                    except subprocess.TimeoutExpired:
                        continue
            finally:
                process.kill()
        if process.returncode:
            raise ToolError(tr("Betweenness could not be computed. Try PageRank or degree."))
        answer.seek(0)
        return np.frombuffer(answer.read())


def _dependencies(steps: Any, batch: Array) -> Array:
    """Brandes' two sweeps for a batch of sources, as two triangular systems.

    With nodes in order of distance, the edges on shortest paths form a triangular matrix T.
    Path counts solve (I - T) paths = source, and dependencies come from its transpose.
    """
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.csgraph import dijkstra
    from scipy.sparse.linalg import spsolve_triangular

    distance, arcs = dijkstra(steps, indices=batch), steps.tocoo()
    distance[np.isinf(distance)] = np.nan
    size, rows = distance.size, np.arange(len(batch))
    place = np.empty(distance.shape, np.int32)
    place[rows[:, None], np.argsort(distance)] = np.arange(size).reshape(distance.shape)
    before, after = distance[:, arcs.row], distance[:, arcs.col]
    row, arc = np.nonzero((before + arcs.data == after) & (before < after))
    ends = place[row, arcs.col[arc]], place[row, arcs.row[arc]]
    system = eye_array(size, format="csc") - csc_array((np.ones(len(arc)), ends), (size, size))
    start = np.zeros(size)
    start[place[rows, batch]] = 1
    paths = spsolve_triangular(system, start, unit_diagonal=True)
    each = np.divide(1, paths, out=np.zeros(size), where=paths > 0)
    onward = spsolve_triangular(system.T, each, lower=False, unit_diagonal=True)
    return np.asarray(((onward - each) * paths * (1 - start))[place].sum(axis=0))
