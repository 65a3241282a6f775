"""A graph as arrays: our own copy, in which a node is its position in `ids`."""

import hashlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr

Array = NDArray[Any]

MOST_NODES = 200_000
MOST_EDGES = 2_000_000


def check_size(nodes: int = 0, edges: int = 0) -> None:
    if nodes > MOST_NODES or edges > MOST_EDGES:
        message = tr(
            "This network is too large to draw: the limit is {nodes:,} nodes and {edges:,} edges. "
            "Pass a part of it, such as its heaviest edges or a k-core.",
            nodes=MOST_NODES,
            edges=MOST_EDGES,
        )
        raise SourceError(message)


@dataclass(frozen=True, eq=False)
class Graph:
    ids: list[Hashable]
    sources: Array
    targets: Array
    # Attributes, one row for each node and for each edge.
    nodes: pd.DataFrame
    edges: pd.DataFrame
    directed: bool = False
    # Whether source and target mean something, so that the edges can be read as directed.
    oriented: bool = False
    # Given or stored, with y upwards. A node that has none holds NaN.
    positions: Array | None = None
    notes: tuple[str, ...] = field(default=())
    # The attributes whose names are stored values, and so are as private as the data.
    named_by_data: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.ids)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def noting(self, notes: Iterable[str]) -> Self:
        """With these notes before its own."""
        return self.but(notes=(*notes, *self.notes))

    @cached_property
    def degree(self) -> Array:
        return np.bincount(np.r_[self.sources, self.targets], minlength=len(self))

    @cached_property
    def has_parallels(self) -> bool:
        """Whether two edges join the same nodes, in either direction."""
        low, high = np.minimum(self.sources, self.targets), np.maximum(self.sources, self.targets)
        return not np.diff(np.sort(low.astype(np.int64) * len(self) + high)).all()

    def matrix(
        self, weights: Array | None = None, *, both_ways: bool = False, loops: bool = True
    ) -> Any:
        """The sparse adjacency matrix, in which parallel edges add up."""
        from scipy.sparse import csr_array

        rows, columns, values = self._arcs(weights, both_ways, loops)
        return csr_array((values, (rows, columns)), shape=(len(self), len(self)))

    def lengths(self, weights: Array | None = None, *, both_ways: bool = False) -> Any:
        """The sparse matrix of steps: no self-loops, and the shortest of parallel edges."""
        from scipy.sparse import csr_array

        rows, columns, values = self._arcs(weights, both_ways, loops=False)
        order = np.argsort(values, kind="stable") if weights is not None else slice(None)
        rows, columns, values = rows[order], columns[order], values[order]
        _, kept = np.unique(rows.astype(np.int64) * len(self) + columns, return_index=True)
        return csr_array((values[kept], (rows[kept], columns[kept])), shape=(len(self), len(self)))

    def _arcs(self, weights: Array | None, both_ways: bool, loops: bool) -> tuple[Array, ...]:
        values = np.ones(len(self.sources)) if weights is None else weights
        between = self.sources != self.targets
        forth = between | loops
        back = between & (both_ways or not self.directed)
        return (
            np.r_[self.sources[forth], self.targets[back]],
            np.r_[self.targets[forth], self.sources[back]],
            np.r_[values[forth], values[back]],
        )

    @cached_property
    def digest(self) -> str:
        """Of the structure, attributes and positions; the same in every process."""
        digest = hashlib.sha256(repr((self.ids, self.directed, self.oriented)).encode())
        for array in (self.sources, self.targets, self.positions):
            digest.update(b"|" if array is None else array.tobytes())
        for frame in (self.nodes, self.edges):
            digest.update(repr(list(frame.columns)).encode())
            for _, column in frame.items():
                if isinstance(column.dtype, np.dtype) and column.dtype != object:
                    digest.update(column.to_numpy().tobytes())
                else:
                    digest.update(repr([_settled(value) for value in column.tolist()]).encode())
        return digest.hexdigest()


def _settled(value: object) -> object:
    # A set's order differs between processes.
    return sorted(map(repr, value)) if type(value) in (set, frozenset) else value  # type: ignore[call-overload]
