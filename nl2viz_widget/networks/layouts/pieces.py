"""Lay out each connected piece by itself, and pack the pieces side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import progress
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.layouts.distances import kamada_kawai
from nl2viz_widget.networks.metrics.communities import by_size

# The stage is wider than it is high.
ASPECT = 1.6
# Past so many pieces of different shapes, each is too small on the stage to be worth more time.
CAREFUL_PIECES = 100


def piecewise(links: Any, arrange: Callable[[Any], Array]) -> Array:
    from scipy.sparse.csgraph import connected_components

    labels = by_size(connected_components(links, directed=False)[1])
    order = np.argsort(labels, kind="stable")
    ends = np.cumsum(np.bincount(labels))
    ordered = links[order][:, order] if len(ends) > 2 else links
    shapes: dict[bytes, Array] = {}
    pieces = []
    for start, end in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True):
        if end - start < 3:
            pieces.append(np.arange(end - start) + 0j)
            continue
        rows = ordered.indptr[start : end + 1]
        # Small pieces are many, and mostly alike.
        shape = (rows - rows[0]).tobytes() + (ordered.indices[rows[0] : rows[-1]] - start).tobytes()
        if shape not in shapes:
            if len(shapes) % 20 == 19:
                progress(tr("Laying out: {share:.0%}", share=start / len(labels)))
            hasty = len(shapes) >= CAREFUL_PIECES and end - start <= 200
            method = partial(kamada_kawai, steps=15) if hasty else arrange
            shapes[shape] = _level(method(ordered[start:end, start:end]))
        pieces.append(shapes[shape])
    return np.concatenate(_pack(pieces))[np.argsort(order)]


def _level(at: Array) -> Array:
    """With its long axis level, and about one unit of area a node."""
    at = at - at.mean()
    squares = np.mean(at**2)
    if abs(squares) < 0.02 * at.var():
        # A round or square piece has no long axis. Its corners go to the corners.
        at = at * np.exp(-0.25j * np.angle(-np.mean(at**4)))
    else:
        at = at * np.exp(-0.5j * np.angle(squares))
        # A little stretching makes better use of the stage.
        shape = np.ptp(at.imag) * ASPECT / np.ptp(at.real)
        at = at.real * np.clip(shape, 0.75, 1.3) + 1j * at.imag
    at = at - complex(at.real.min(), at.imag.min())
    width, height = at.real.max(), max(at.imag.max(), at.real.max() / 4)
    return np.asarray(at * np.sqrt(len(at) / (width * height)))


def _pack(pieces: list[Array]) -> list[Array]:
    """In columns from left to right, largest first. Small pieces share a row of a column."""
    gap = 1 + 0.03 * np.sqrt(len(pieces[0]))
    boxes = np.array([(at.real.max(), at.imag.max()) for at in pieces]) + gap
    height = max(boxes[:, 1].max(), np.sqrt(boxes.prod(axis=1).sum() / ASPECT) * 1.1)
    left = right = x = top = bottom = 0.0
    placed = []
    for at, (wide, high) in zip(pieces, boxes.tolist(), strict=True):
        if x + wide > right + 1e-9 or top + high > height + 1e-9:
            x, top = left, bottom
        if top + high > height + 1e-9:
            left = x = right
            top = bottom = 0
        placed.append(at + complex(x, -top - high))
        x, right, bottom = x + wide, max(right, x + wide), max(bottom, top + high)
    return placed


def part(at: Array, gaps: Array) -> Array:
    """Push apart discs that overlap. `gaps` are diameters, as shares of the whole height."""
    from scipy.spatial import KDTree

    radii = gaps / 2 * max(np.ptp(at.imag), np.ptp(at.real) / ASPECT)
    for _ in range(60):
        pairs = KDTree(np.column_stack([at.real, at.imag])).query_pairs(
            2 * radii.max(), output_type="ndarray"
        )
        one, other = pairs.T
        between = at[one] - at[other]
        overlap = radii[one] + radii[other] - np.abs(between)
        if overlap.max(initial=0) < 0.05 * radii.min():
            break
        push = np.maximum(overlap, 0) * np.exp(1j * np.angle(between)) * 0.4
        at = at.copy()
        np.add.at(at, one, push)
        np.subtract.at(at, other, push)
    return at
