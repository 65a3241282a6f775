"""The one way in: any input, with optional node attributes and positions."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Graph
from nl2viz_widget.networks.reading import files
from nl2viz_widget.networks.reading.attributes import from_records, given_positions
from nl2viz_widget.networks.reading.delimited import NotedTable
from nl2viz_widget.networks.reading.objects import from_networkx
from nl2viz_widget.networks.reading.recognize import is_networkx
from nl2viz_widget.networks.reading.tables import from_tables, with_nodes
from nl2viz_widget.networks.reading.variants import merge_variants


def is_graph(data: object) -> bool:
    """Whether this is a whole graph, or the path of one, and not tables."""
    return is_networkx(data) or _is_file(data, files.GRAPHS)


def _is_file(data: object, suffixes: Any) -> bool:
    return isinstance(data, str | os.PathLike) and files.suffix(Path(data)) in suffixes


def is_table(data: object) -> bool:
    if isinstance(data, list):
        pairs = (isinstance(row, tuple | list) and 2 <= len(row) <= 3 for row in data)
        return all(pairs) or all(isinstance(row, dict) for row in data)
    return (
        isinstance(data, pd.DataFrame)
        or _is_file(data, files.TABLES)
        or hasattr(type(data), "to_pandas")
    )


def _as_table(data: Any, encoding: str | None, of_edges: bool) -> NotedTable:
    if isinstance(data, str | os.PathLike):
        return files.read_table(Path(data).expanduser(), encoding, of_edges)
    return _as_frame(data), []


def _as_frame(data: Any) -> pd.DataFrame:
    if not isinstance(data, list):
        return data if isinstance(data, pd.DataFrame) else pd.DataFrame(data.to_pandas())
    if data and isinstance(data[0], dict):
        return pd.DataFrame(data)
    ends = pd.DataFrame([row[:2] for row in data], columns=["source", "target"], dtype=object)
    # As networkx lists them: the third item is a weight, or a dict of attributes.
    extras: list[Any] = [row[2] if len(row) > 2 else {} for row in data]
    records = [its if isinstance(its, dict) else {"weight": its} for its in extras]
    clashes = {end: f"{end}_attribute" for end in ends.columns}
    return ends.join(from_records(records).rename(columns=clashes))


def node_table(nodes: Any, encoding: str | None) -> tuple[pd.DataFrame | None, list[str]]:
    """The table, if there is one, and the notes on how it was read."""
    if nodes is not None and not is_table(nodes):
        raise SourceError(tr("The nodes must be a table, not {kind}.", kind=type(nodes).__name__))
    return (None, []) if nodes is None else _as_table(nodes, encoding, of_edges=False)


def open_graph(data: Any, nodes: Any = None, pos: Any = None, encoding: str | None = None) -> Graph:
    table, notes = node_table(nodes, encoding)
    if is_graph(data):
        graph = (
            from_networkx(data)
            if is_networkx(data)
            else files.read_graph(Path(data).expanduser(), encoding)
        )
        graph = graph if table is None else with_nodes(graph, table)
    elif is_table(data):
        edges, edge_notes = _as_table(data, encoding, of_edges=True)
        if _is_file(data, files.TABLES) and (nodes is None or _is_file(nodes, files.TABLES)):
            edge_notes += merge_variants(edges, table)
        graph = from_tables(edges, table).noting(edge_notes)
    else:
        message = tr(
            "Cannot draw {kind} as a network. Pass a networkx graph, a table of edges, or the "
            "path of a GraphML, GEXF, GML, Pajek or CSV file.",
            kind=repr(Path(data).name)
            if isinstance(data, str | os.PathLike)
            else type(data).__name__,
        )
        raise SourceError(message)
    return placed_at(graph.noting(notes), pos)


def placed_at(graph: Graph, pos: Any) -> Graph:
    return graph if pos is None else graph.but(positions=given_positions(pos, graph.ids))
