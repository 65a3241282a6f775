"""Force-directed layouts of one connected piece. Positions are complex numbers here."""

from functools import cache
from typing import Any

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop, progress
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.layouts.distances import hops_from, pivot_mds

# Up to this many nodes, every pair repels exactly. Above it, they repel through a grid.
EXACT = 400
MOMENTUM = 0.8


def force(links: Any) -> Array:
    """Soft edges let the communities of a small world gather. Stiff ones open up other graphs."""
    count = links.shape[0]
    if links.nnz < 3 * count:
        return _settle(links, power=3.5 if links.nnz < 2.2 * count else 2.5)
    if count <= 150:
        return _settle(links, power=1)
    if hops_from(links, int(np.diff(links.indptr).argmax())).max() > 1.3 * np.log2(count):
        return _settle(links, power=2)
    return _settle(links, power=0.6 if count <= EXACT else 0)


def spring(links: Any) -> Array:
    return _settle(links, power=2)


def _settle(links: Any, power: float) -> Array:
    """Nodes repel, and edges pull with this power of their length.

    Power 0, with hubs repelling most, is Noack's LinLog. Power 2 is Fruchterman and Reingold's.
    """
    count, soft = links.shape[0], power <= 1
    tails, springs, degree = links.tocoo().row, links.astype(np.float32), links.sum(axis=1)
    # In a small graph, leaves need room for their labels.
    mass = degree + (degree.mean() / 2 if count <= EXACT else 1) if soft else np.ones(count)
    at = pivot_mds(links)
    at = at / at.std() + np.random.default_rng(0).normal(0, 0.3 / count**0.5, (count, 2)) @ [1, 1j]
    steps = 40 if count < 12 else 200 if count <= EXACT else 130
    velocity = np.zeros(count, complex)
    for step in range(steps):
        check_stop()
        if step % 10 == 9 and count > 10_000:
            progress(tr("Laying out: {share:.0%}", share=step / steps))
        at = ((at - at.mean()) / at.std()).astype(np.complex64)
        if not soft or step % 5 == 0:
            lengths = np.abs(at[tails] - at[links.indices]) + (0.05 if soft else 1e-4)
            springs.data = lengths ** np.float32(power - 1)
            tension = springs.sum(axis=1)
            stiffness = (
                tension * mass / degree if soft else power * tension + np.median(tension) / 4
            )
        pull = _times(springs, at) - tension * at
        # At rest, the work of the edges equals that of the repulsion. This strength keeps the size.
        strength = -2 * (at.conj() * pull).real.sum() / mass.sum() ** 2
        field = _exact_field(at, mass) if count <= EXACT else _grid_field(at, mass)
        move = (pull + strength * mass * field) / stiffness
        limit = (0.3 if soft else 0.05) * (1.02 - step / steps)
        velocity = MOMENTUM * velocity + move * (1 if step < 0.8 * steps else 0.3)
        velocity *= limit / np.maximum(np.abs(velocity), limit)
        at = at + velocity
    return np.asarray(at)


def _times(matrix: Any, at: Array) -> Array:
    pairs = at.view(np.float32).reshape(-1, 2)
    return np.asarray((matrix @ pairs).view(np.complex64).ravel())


def _exact_field(at: Array, mass: Array) -> Array:
    x, y = at.real.astype(np.float32), at.imag.astype(np.float32)
    nearness = 1 / (
        np.square(x[:, None] - x)
        + np.square(y[:, None] - y)
        + np.float32(at.var() * 0.02 / len(at))
    )
    np.fill_diagonal(nearness, 0)
    sums = nearness @ np.column_stack([mass, mass * x, mass * y]).astype(np.float32)
    return np.asarray(at * sums[:, 0] - sums[:, 1] - 1j * sums[:, 2])


def _grid_field(at: Array, mass: Array) -> Array:
    """Spread the masses on a grid, convolve with r/|r|², and read the field back."""
    from scipy import fft

    side = 128 if len(at) < 20_000 else 192
    x, y = at.real - at.real.min(), at.imag - at.imag.min()
    cell = max(x.max(), y.max()) / (side - 1.001)
    x, y = x / cell, y / cell
    column, row = x.astype(np.intp), y.astype(np.intp)
    right, up = (x - column).astype(np.float32), (y - row).astype(np.float32)
    corners = column * side + row + np.array([[0], [1], [side], [side + 1]])
    shares = np.stack([(1 - right) * (1 - up), (1 - right) * up, right * (1 - up), right * up])
    grid = np.bincount(corners.ravel(), (shares * mass).ravel(), side**2).astype(np.float32)
    waves = fft.fft2(grid.reshape(side, side), (2 * side, 2 * side)) * _kernel(side)
    field = fft.ifft(fft.ifft(waves, overwrite_x=True)[:, :side], axis=0)[:side].ravel()
    return np.asarray((field[corners] * shares).sum(axis=0) / cell)


@cache
def _kernel(side: int) -> Array:
    offsets = np.fft.fftfreq(2 * side, 0.5 / side)
    reach = offsets[:, None] + 1j * offsets
    return np.fft.fft2(reach / np.maximum(np.abs(reach) ** 2, 1)).astype(np.complex64)
