"""A layout by name, for a whole graph or for the part that a filter leaves."""

from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.criteria import numbers
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.layouts import distances, forces, pieces, shapes
from nl2viz_widget.networks.measures import Measures
from nl2viz_widget.networks.picks import Picked
from nl2viz_widget.networks.state import Layout
from nl2viz_widget.networks.styles import usual_size

MOST_FOR_KAMADA_KAWAI = 2000
# Up to this many nodes, there is room to draw every one clear of the others.
UNCROWDED = 1500
STAGE_HEIGHT = 500


def placed(measures: Measures, layout: Layout) -> Array | None:
    """The positions that the data itself gives, with NaN where it gives none."""
    if layout.name == "given":
        if measures.graph.positions is None:
            raise ToolError(tr("This network came with no positions. Use the force layout."))
        return measures.graph.positions
    if layout.name != "attributes":
        return None
    at = np.column_stack([numbers(_node_values(measures, name)) for name in (layout.x, layout.y)])
    if len(at) and np.isnan(at).any(axis=1).all():
        raise ToolError(
            tr("No node has both {x} and {y}. Choose other attributes.", x=layout.x, y=layout.y)
        )
    return at


def arrange(measures: Measures, layout: Layout, among: Picked) -> Array:
    whole = measures.graph
    if (known := placed(measures, layout)) is not None:
        return _completed(whole, known)
    at = np.zeros(len(whole), complex)
    if among.nodes.sum() > 1:
        index = np.cumsum(among.nodes) - 1
        graph = whole.but(
            ids=list(range(among.nodes.sum())),
            sources=index[whole.sources[among.edges]],
            targets=index[whole.targets[among.edges]],
        )
        if layout.name == "bipartite":
            side = _sides(measures, layout.x)
            found = shapes.bipartite(graph, None if side is None else side[among.nodes])
        elif layout.name in ("force", "spring", "spectral", "kamada_kawai"):
            found = _by_links(graph, layout.name)
        else:
            found = getattr(shapes, layout.name)(graph)
        found = (
            found
            - complex(found.real.min() + found.real.max(), found.imag.min() + found.imag.max()) / 2
        )
        at[among.nodes] = found / max(found.real.max(), found.imag.max())
    return np.column_stack([at.real, at.imag])


def _by_links(graph: Graph, name: str) -> Array:
    if name == "kamada_kawai" and len(graph) > MOST_FOR_KAMADA_KAWAI:
        message = tr(
            "The kamada_kawai layout is too slow for {count:,} nodes: its limit is {most:,}. "
            "Use the force or spring layout, or filter the network first.",
            count=len(graph),
            most=MOST_FOR_KAMADA_KAWAI,
        )
        raise ToolError(message)
    method = {
        "force": forces.force,
        "spring": forces.spring,
        "spectral": distances.spectral,
        "kamada_kawai": distances.kamada_kawai,
    }[name]
    at = pieces.piecewise(graph.lengths(both_ways=True), method)
    if len(graph) > UNCROWDED or name == "spectral":
        return at
    # Room for the largest size that "size by degree" gives.
    heft = np.sqrt(graph.degree / max(graph.degree.max(), 1))
    return pieces.part(at, (usual_size(len(graph)) * (1 + 1.8 * heft) + 2) / STAGE_HEIGHT)


def _node_values(measures: Measures, name: str | None) -> "pd.Series[Any]":
    if name is None or (column := measures.column(name)).of != "node":
        raise ToolError(tr("This layout needs node attributes, such as longitude and latitude."))
    return measures.values(column)


def _sides(measures: Measures, name: str | None) -> Array | None:
    if name is None and "bipartite" not in measures.graph.nodes:
        return None
    side, values = pd.factorize(_node_values(measures, name or "bipartite").astype(str), sort=True)
    if len(values) == 2 and side.min() == 0:
        return side
    if name is None:
        return None
    raise ToolError(
        tr("{name} does not have exactly two values. Choose another attribute.", name=name)
    )


def _completed(graph: Graph, known: Array) -> Array:
    """A node with no position goes beside its neighbours, or else in a row underneath."""
    lacking: Array = np.isnan(known.sum(axis=1))
    if not lacking.any():
        return known
    at, links = np.where(lacking[:, None], 0, known), graph.lengths(both_ways=True)
    low, span = at[~lacking].min(axis=0), np.ptp(at[~lacking], axis=0).max() or 1
    turn = np.random.default_rng(0).uniform(0, 2 * np.pi, len(at))
    aside = 0.04 * span * np.column_stack([np.cos(turn), np.sin(turn)])
    for _ in range(20):
        anchors = links @ ~lacking
        near = lacking & (anchors > 0)
        at[near] = (links @ at)[near] / anchors[near, None] + aside[near]
        lacking &= ~near
    row, column = np.divmod(np.arange(lacking.sum()), 40 + int(lacking.sum() ** 0.5))
    at[lacking] = low + np.column_stack([column, -row - 2]) * span / (40 + lacking.sum() ** 0.5)
    return at
