"""Force-directed layouts of one connected piece. Positions are complex numbers here."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.core.work import check_stop, progress
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.layouts.distances import pivot_mds

# Up to this many nodes, every pair repels exactly. Above it, they repel through a grid.
EXACT = 400
MOMENTUM = 0.8


def force_atlas(links: Any) -> Array:
    """ForceAtlas2: edges pull in proportion to their length, and hubs repel most."""
    degree = links.sum(axis=1)
    links = links.astype(np.float32)

    def pull(at: Array) -> tuple[Array, Array]:
        return _times(links, at) - degree * at, degree + 1

    return _settle(links, degree + 1, pull)


def spring(links: Any) -> Array:
    """Fruchterman and Reingold: edges pull with the square of their length."""
    tails, springs = links.tocoo().row, links.astype(np.float32)

    def pull(at: Array) -> tuple[Array, Array]:
        springs.data = (links.data * np.abs(at[tails] - at[links.indices])).astype(np.float32)
        tension = springs.sum(axis=1)
        return _times(springs, at) - tension * at, 2 * tension + tension.mean() / 4

    return _settle(links, np.ones(links.shape[0]), pull, power=3)


def _times(matrix: Any, at: Array) -> Array:
    pairs = at.astype(np.complex64).view(np.float32).reshape(-1, 2)
    return np.asarray((matrix @ pairs).view(np.complex64).ravel())


def _settle(
    links: Any, mass: Array, pull: Callable[[Array], tuple[Array, Array]], power: int = 2
) -> Array:
    count, total = len(mass), mass.sum()
    at = pivot_mds(links)
    at = at / at.std() + np.random.default_rng(0).normal(0, 0.3 / count**0.5, (count, 2)) @ [1, 1j]
    # At rest, the work of the edges equals that of the repulsion. So this strength keeps the size.
    strength = -2 * np.vdot(at, pull(at)[0]).real / total**2
    steps = 60 if count < 12 else 250 if count <= EXACT else 130
    velocity = np.zeros(count, complex)
    for step in range(steps):
        check_stop()
        if step % 10 == 9 and count > 10_000:
            progress(tr("Laying out: {share:.0%}", share=step / steps))
        force, stiffness = pull(at)
        field = _exact_field(at, mass) if count <= EXACT else _grid_field(at, mass)
        move = (force + strength * mass * field) / stiffness
        limit = at.std() * 0.05 * (1.02 - step / steps)
        velocity = MOMENTUM * velocity + move * (1 if step < 0.8 * steps else 0.3)
        velocity *= limit / np.maximum(np.abs(velocity), limit)
        at = at + velocity
    return np.asarray(at)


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
