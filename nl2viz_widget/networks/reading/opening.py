"""The one way in: any input, with optional node attributes and positions."""

import os
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Graph
from nl2viz_widget.networks.reading import files
from nl2viz_widget.networks.reading.attributes import given_positions
from nl2viz_widget.networks.reading.objects import from_networkx
from nl2viz_widget.networks.reading.tables import from_tables, with_nodes


def is_networkx(data: object) -> bool:
    return isinstance(data, getattr(sys.modules.get("networkx"), "Graph", ()))


def is_graph(data: object) -> bool:
    """Whether this is a whole graph, or the path of one, and not tables."""
    return is_networkx(data) or _is_file(data, files.GRAPHS)


def _is_file(data: object, suffixes: Any) -> bool:
    return isinstance(data, str | os.PathLike) and files.suffix(Path(data)) in suffixes


def as_table(data: Any) -> pd.DataFrame | None:
    """One table as a pandas frame, or None if `data` is something else."""
    if isinstance(data, pd.DataFrame):
        return data
    if _is_file(data, files.TABLES):
        return files.read_table(Path(data).expanduser())
    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        return pd.DataFrame(data)
    if isinstance(data, list) and all(
        isinstance(row, tuple | list) and 2 <= len(row) <= 3 for row in data
    ):
        names = ["source", "target", "weight"][: max(map(len, data), default=2)]
        return pd.DataFrame(data, columns=names, dtype=object)
    return data.to_pandas() if hasattr(data, "to_pandas") and not isinstance(data, type) else None


def open_graph(data: Any, nodes: Any = None, pos: Any = None) -> Graph:
    table = None if nodes is None else as_table(nodes)
    if nodes is not None and table is None:
        raise SourceError(tr("The nodes must be a table, not {kind}.", kind=type(nodes).__name__))
    if is_graph(data):
        graph = (
            from_networkx(data) if is_networkx(data) else files.read_graph(Path(data).expanduser())
        )
        graph = graph if table is None else with_nodes(graph, table)
    elif (edges := as_table(data)) is not None:
        graph = from_tables(edges, table)
    else:
        message = tr(
            "Cannot draw {kind} as a network. Pass a networkx graph, a table of edges, or the "
            "path of a GraphML, GEXF, GML, Pajek or CSV file.",
            kind=repr(Path(data).name)
            if isinstance(data, str | os.PathLike)
            else type(data).__name__,
        )
        raise SourceError(message)
    return placed_at(graph, pos)


def placed_at(graph: Graph, pos: Any) -> Graph:
    return graph if pos is None else graph.but(positions=given_positions(pos, graph.ids))
