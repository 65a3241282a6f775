"""From a cell's data and question to a network, and the instruction for its first turn."""

import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import speaking, tr
from nl2viz_widget.core.work import interruptibly
from nl2viz_widget.language.network.edges import asks_for_edges, read_edges, without_opening
from nl2viz_widget.networks.graph import Graph
from nl2viz_widget.networks.network import Network
from nl2viz_widget.networks.reading import opening, queries
from nl2viz_widget.networks.reading.tables import named_ends
from nl2viz_widget.sources.errors import as_source_errors
from nl2viz_widget.sources.opening import is_database, open_source
from nl2viz_widget.text.vocabulary import language_of, table


def open_network(
    data: Any,
    nodes: Any = None,
    pos: Any = None,
    question: str = "",
    sql: str | None = None,
    encoding: str | None = None,
) -> tuple[Network, str]:
    """`data` is a graph, a table of edges, or tables in which the question or `sql` finds edges."""
    with speaking(table(language_of(question), "replies")), as_source_errors():
        if opening.is_graph(data) and sql is not None:
            raise SourceError(tr("SQL finds edges in tables. This is a graph already."))
        if opening.is_graph(data):
            graph = opening.open_graph(data, nodes, encoding=encoding)
        elif (
            sql is None
            and not asks_for_edges(question)
            and (found := _as_listed(data, nodes, encoding)) is not None
        ):
            graph = found
        else:
            with closing(open_source(data, encoding=encoding)) as source:
                described, notes = opening.node_table(nodes, encoding)
                if sql is None:
                    query, question = interruptibly(read_edges, question, source)
                    graph = interruptibly(queries.from_query, source, query, described)
                else:
                    graph = interruptibly(queries.from_sql, source, sql, described)
                    question = without_opening(question)
            graph = graph.noting(notes)
        return Network(opening.placed_at(graph, pos)), question.strip()


def _as_listed(data: Any, nodes: Any, encoding: str | None) -> Graph | None:
    """One row for each edge, where `data` is a table of edges, perhaps with one of nodes."""
    if not isinstance(data, Mapping):
        is_table = opening.is_table(data) or not (
            is_database(data) or isinstance(data, str | os.PathLike)
        )
        return opening.open_graph(data, nodes, encoding=encoding) if is_table else None
    if len(data) not in (1, 2) or not all(
        opening.is_table(each) or opening.is_graph(each) for each in data.values()
    ):
        return None
    # Of two, the edges are those that are named as such, or else the first.
    edges, *rest = sorted(
        data.values(),
        key=lambda each: (
            not (
                opening.is_graph(each)
                or named_ends(map(str, getattr(each, "columns", ())), sure=True)
            )
        ),
    )
    return opening.open_graph(
        edges, next(iter(rest), None) if nodes is None else nodes, encoding=encoding
    )
