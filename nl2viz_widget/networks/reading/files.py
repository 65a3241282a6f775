"""GraphML, GEXF, GML, Pajek and edge lists."""

import gzip
import io
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from nl2viz_widget.core.errors import NL2VizError, SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.criteria import is_number
from nl2viz_widget.networks.graph import MOST_EDGES, Graph, check_size
from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.reading.objects import from_networkx
from nl2viz_widget.networks.reading.pajek import read_pajek
from nl2viz_widget.networks.reading.tables import find_ends, named_ends

MOST_MEGABYTES = 100
TABLES = (".csv", ".tsv", ".txt", ".edges", ".edgelist")


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_graph(path: Path, encoding: str | None) -> Graph:
    return from_networkx(_read(path, GRAPHS[suffix(path)], encoding))


def read_table(path: Path, encoding: str | None, of_edges: bool) -> pd.DataFrame:
    return _read(path, partial(_table, of_edges=of_edges), encoding)  # type: ignore[no-any-return]


def _read(path: Path, reader: Callable[[Any], Any], encoding: str | None) -> Any:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = file.read(MOST_MEGABYTES * 2**20 + 1)
        if len(content) > MOST_MEGABYTES * 2**20:
            message = tr(
                "{file} is over the limit of {most} MB for a network. Pass a part of it.",
                file=path.name,
                most=MOST_MEGABYTES,
            )
            raise SourceError(message)
        with warnings.catch_warnings(action="ignore"):
            # XML names its own encoding.
            is_xml = suffix(path) in (".graphml", ".gexf")
            return reader(content if is_xml else content.decode(encoding or "utf-8-sig"))
    except NL2VizError:
        raise
    except UnicodeDecodeError:
        raise SourceError(
            tr(
                "{file} is in another encoding. Name its encoding, as in encoding='cp1252'.",
                file=path.name,
            )
        ) from None
    except Exception as error:  # networkx's readers raise nearly every kind
        message = tr(
            "Cannot read {file}: {cause}. Check the path and the format.",
            file=path.name,
            cause=str(error).strip()[:200] or type(error).__name__,
        )
        raise SourceError(message) from None


def _graphml(content: bytes) -> Any:
    import networkx as nx

    network = nx.read_graphml(io.BytesIO(content))
    for part, records in (("node", network.nodes), ("edge", network.edges)):
        if defaults := network.graph.get(f"{part}_default"):
            for record in records.values():
                record.update(defaults | record)
    return network


def _gexf(content: bytes) -> Any:
    """Versions differ little but in their namespaces, so each is read as 1.2."""
    import networkx as nx

    root = ElementTree.fromstring(content)
    for element in root.iter():
        space, _, name = element.tag.rpartition("}")
        element.tag = f"{{http://www.gexf.net/1.2draft{'/viz' * ('viz' in space)}}}{name}"
        if name == "position":
            element.attrib.setdefault("z", "0")
        elif name == "color" and (code := element.get("hex")):
            channels = map(str, bytes.fromhex(code.lstrip("#")))
            element.attrib.update(zip("rgb", channels, strict=False))
        elif name == "attribute" and element.get("type") in _GEXF_TYPES:
            element.set("type", _GEXF_TYPES[element.attrib["type"]])
        elif name == "attributes":
            element.attrib.setdefault("mode", "static")
    network = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)), version="1.2draft")
    defaults = network.graph.get("node_default", {})
    for record in network.nodes.values():
        record.update(defaults | record)
    for record in network.edges.values():
        record.pop("id", None)
    return network


_GEXF_TYPES = {
    "byte": "integer",
    "short": "integer",
    "biginteger": "long",
    "bigdecimal": "double",
    "char": "string",
    "date": "string",
}


def _gml(content: str) -> Any:
    import networkx as nx

    # Many files repeat an edge without declaring a multigraph.
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", content, count=1)
    network = nx.parse_gml(text, label=None)
    labels = nx.get_node_attributes(network, "label")
    if len(set(map(repr, labels.values()))) < len(network):
        return network
    for record in network.nodes.values():
        del record["label"]
    return nx.relabel_nodes(network, labels)


def _table(content: str, of_edges: bool) -> pd.DataFrame:
    """Edge lists often have no header, comments above it, or spaces between their columns."""
    comment = re.compile(r"[#%]([\s#%]|$)")
    lines = [line for line in content.splitlines() if line.strip() and not comment.match(line)]
    sample = [re.sub('"[^"]*"', "", line).strip() for line in lines[:50]]
    mark = max("\t;,|", key=lambda mark: sum(mark in line for line in sample))
    if sum(mark in line for line in sample) * 2 <= len(sample):
        mark = " "
    # A title above the table fills one cell.
    title = next((n for n, line in enumerate(sample) if mark in line.strip(mark)), 0)
    cells = pd.read_csv(
        io.StringIO("\n".join(lines[title:])),
        sep=mark.replace(" ", r"\s+"),
        header=None,
        dtype=str,
        na_filter=False,
        skipinitialspace=True,
        nrows=MOST_EDGES + 2,
    ).apply(lambda column: column.str.strip())
    check_size(edges=len(cells) - 1)
    cells = cells.where(cells != "").dropna(how="all").dropna(how="all", axis=1)
    # A row that names the ends is the header, even under another.
    tops = cells.head(3).fillna("").to_numpy().tolist()
    skipped = next(
        (
            n
            for n, row in enumerate(tops)
            if of_edges and {"source", "target"} <= {*map(plain, row)}
        ),
        0,
    )
    head, cells = tops[skipped], cells.iloc[skipped:]
    if of_edges and not _is_header(head, cells.iloc[1:]):
        head = ["source", "target", "weight", *(f"column {n + 1}" for n in range(3, len(head)))]
    else:
        cells = cells.iloc[1:]
    return _typed(
        cells.set_axis(head[: cells.shape[1]], axis=1), of_edges, decimal_comma=mark == ";"
    )


def _is_header(head: list[str], rows: pd.DataFrame) -> bool:
    if any(re.fullmatch(_NUMBER, cell) for cell in head):
        return False
    return bool(named_ends(head, sure=True)) or not rows.iloc[:, :2].isin(head[:2]).any(axis=None)


def _typed(cells: pd.DataFrame, of_edges: bool, decimal_comma: bool) -> pd.DataFrame:
    """Numbers where a whole column holds them. "007" is a name, and both ends have one type."""
    typed = cells.copy()
    for name in cells.columns:
        texts = cells[name].mask(cells[name].str.fullmatch(_NO_NUMBER, case=False, na=False))
        if decimal_comma and texts.str.contains(",", na=False).any():
            texts = texts.str.replace(r"[.\s\xa0](\d{3})", r"\1", regex=True).str.replace(",", ".")
        else:
            texts = texts.mask(
                texts.str.fullmatch(_THOUSANDS, na=False), texts.str.replace(",", "")
            )
        if texts.notna().any() and texts.dropna().str.fullmatch(_NUMBER).all():
            typed[name] = pd.to_numeric(texts)
    if of_edges:
        ends = list(find_ends(typed))
        lost = typed[ends].count().sum() < cells[ends].count().sum()
        if lost or not all(map(is_number, (typed[end] for end in ends))):
            typed[ends] = cells[ends]
    return typed


_NO_NUMBER = r"nan?|n/a|null|none|-|#[\w/]+[!?]?"
_THOUSANDS = r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?"
_NUMBER = r"[-+]?(?:(?:0|[1-9]\d{0,14})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"

GRAPHS: dict[str, Callable[[Any], Any]] = {
    ".graphml": _graphml,
    ".gexf": _gexf,
    ".gml": _gml,
    ".net": read_pajek,
    ".paj": read_pajek,
    ".pajek": read_pajek,
}
