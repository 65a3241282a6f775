"""A table of edges, and perhaps a table of nodes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.graph import Array, Graph, check_size
from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.reading.attributes import stored_positions, tidy
from nl2viz_widget.sources.catalog import name_words
from nl2viz_widget.sources.names import named_by_data

# Words that tell the two ends of an edge apart. The surest pair comes first.
ENDS = (
    ("source src", "target tgt trg dst dest destination sink"),
    ("from", "to"),
    ("origin orig departure dep", "destination dest arrival arr"),
    ("sender", "receiver recipient"),
    (
        "caller follower citing parent payer exporter",
        "callee followee followed cited child payee importer",
    ),
    ("起点 始点 源 来源 出发地 出発地 发件人 送信者", "终点 終点 目标 目的地 到着地 收件人 受信者"),
    ("start", "end"),
    ("1 a u", "2 b v"),
)
_NAMED_ENDS = 6
ID_NAMES = ("id", "node", "nodeid", "key", "name")


def named_ends(columns: Iterable[str], sure: bool = False) -> tuple[str, str] | None:
    """Two columns whose names differ as `from_id` and `to_id` do."""
    split = {name: name_words(name) for name in columns}
    for tails, heads in ENDS[: _NAMED_ENDS if sure else None]:
        pairs = [
            (len(rest), "id" not in rest, tail, head)
            for tail, tail_words in split.items()
            for head, head_words in split.items()
            if (rest := [word for word in tail_words if word not in tails.split()]) != tail_words
            and rest == [word for word in head_words if word not in heads.split()] != head_words
            and not {"date", "time", "year", "lat", "lon", "delay", "at"} & set(rest)
        ]
        if pairs:
            return min(pairs, key=lambda pair: pair[:2])[2:]
    return None


def from_tables(
    edges: pd.DataFrame,
    nodes: pd.DataFrame | None = None,
    ends: tuple[str, str] | None = None,
    directed: bool | None = None,
) -> Graph:
    check_size(0 if nodes is None else len(nodes), len(edges))
    private = _named_by_data(edges) | _named_by_data(nodes)
    edges, notes = edges.rename(columns=str), []
    if ends is None:
        ends = find_ends(edges)
        if tuple(map(plain, ends)) != ("source", "target"):
            notes.append(tr("Edges run from {source} to {target}.", source=ends[0], target=ends[1]))
    attributes = tidy(edges).drop(columns=list(ends))
    whole = edges[list(ends)].notna().all(axis=1).to_numpy()
    if not whole.all():
        notes.append(tr("{count:,} rows lack an end, and make no edge.", count=(~whole).sum()))
    pairs = np.column_stack([_ids(edges[end]) for end in ends])
    table = _keyed(nodes, pairs) if nodes is not None else pd.DataFrame()
    try:
        codes, ids = pd.factorize(np.concatenate([_ids(table.index.to_series()), pairs.ravel()]))
    except TypeError:
        raise SourceError(tr("Node ids must be single values, such as names or numbers.")) from None
    check_size(len(ids))
    sources, targets = codes[len(table) :].reshape(-1, 2)[whole].T.astype(np.int32, order="C")
    if nodes is not None and len(ids) > len(table):
        notes.append(tr("{count:,} nodes are not in the node table.", count=len(ids) - len(table)))
    attributes = attributes[whole].reset_index(drop=True)
    if directed is None:
        directed, note = _direction(attributes, sources, targets)
        notes += filter(None, [note])
    described = tidy(table).reindex(range(len(ids)))
    return Graph(
        ids.tolist(),
        sources,
        targets,
        described,
        attributes,
        directed,
        True,
        stored_positions(described),
        tuple(notes),
        private,
    )


def _named_by_data(table: pd.DataFrame | None) -> frozenset[str]:
    return frozenset(() if table is None else named_by_data(table, list(map(str, table.columns))))


def find_ends(edges: pd.DataFrame) -> tuple[str, str]:
    usable = [
        str(name)
        for name, column in edges.items()
        if column.dtype.kind not in "Mmb"
        and not (column.dtype.kind == "f" and (column.dropna() % 1).any())
    ]
    if ends := named_ends(usable):
        return ends
    texts = [name for name in usable if edges[name].dtype.kind not in "iuf"]
    if len(usable) >= 2 and usable[:2] == list(edges.columns[:2]):
        return (texts[0], texts[1]) if len(texts) == 2 else (usable[0], usable[1])
    if len(texts) == 2:
        return texts[0], texts[1]
    message = tr(
        "Cannot tell which columns hold the ends of the edges among: {columns}. "
        "Name them source and target.",
        columns=listing(edges.columns),
    )
    raise SourceError(message)


def _ids(column: "pd.Series[Any]") -> Array:
    # One gap turns a column of whole numbers into floats.
    if (
        column.dtype.kind == "f"
        and not (column.dropna() % 1 != 0).any()
        and column.abs().max() < 2**63
    ):
        column = column.astype("Int64")
    return np.where(column.isna(), np.array(None), column.to_numpy(object))


def _keyed(nodes: pd.DataFrame, pairs: Array) -> pd.DataFrame:
    """The node table, indexed by whichever column holds most of the edges' ids."""
    used = set(map(repr, pairs[:20_000].ravel()))
    keys = sorted(nodes.columns, key=lambda name: plain(name) not in ID_NAMES)
    tables = [nodes.set_index(key) for key in keys if nodes.columns.is_unique]
    tables.insert(len(tables) if nodes.index.equals(pd.RangeIndex(len(nodes))) else 0, nodes)
    found = [len(used.intersection(map(repr, _ids(table.index.to_series())))) for table in tables]
    # Row numbers match whole-number ids by chance, so a column called `id` needs only to fit.
    named = bool(found[0]) and plain(tables[0].index.name) in ID_NAMES[:3]
    table = tables[0 if named else int(np.argmax(found))]
    if used and len(nodes) and not max(found):
        raise SourceError(
            tr("No column of the node table holds the edges' ids. Check that their types agree.")
        )
    if table.index.has_duplicates or table.index.to_series().isna().any():
        message = tr(
            "The node table repeats or lacks an id in {column}. Keep one row for each node.",
            column=table.index.name or "index",
        )
        raise SourceError(message)
    return table


def _direction(attributes: pd.DataFrame, sources: Array, targets: Array) -> tuple[bool, str]:
    for name, column in attributes.items():
        # As Gephi writes it.
        if plain(name) == "type" and (kinds := set(column.astype(str).str.lower())) <= {
            "directed",
            "undirected",
        }:
            return "directed" in kinds, ""
    tails, heads = (ends[sources != targets].astype(np.int64) for ends in (sources, targets))
    if np.isin(tails << 32 | heads, heads << 32 | tails).any():
        return True, tr("Some pairs are listed both ways, so the edges are read as directed.")
    return False, ""


def with_nodes(graph: Graph, nodes: pd.DataFrame) -> Graph:
    """The graph with a table's columns as further attributes of its nodes."""
    table = _keyed(nodes, np.fromiter(graph.ids, object))
    row = {node: position for position, node in enumerate(_ids(table.index.to_series()))}
    added = tidy(table).reindex([row.get(node, -1) for node in graph.ids]).reset_index(drop=True)
    merged = graph.nodes.assign(**{str(name): column for name, column in added.items()})
    private = graph.named_by_data | _named_by_data(nodes)
    return graph.but(nodes=merged, positions=stored_positions(merged), named_by_data=private)
