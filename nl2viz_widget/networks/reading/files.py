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

from nl2viz_widget.core.errors import NL2VizError, SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Graph
from nl2viz_widget.networks.reading.delimited import NotedTable, read_edges, read_nodes
from nl2viz_widget.networks.reading.objects import from_networkx
from nl2viz_widget.networks.reading.pajek import read_pajek

MOST_MEGABYTES = 100
TABLES = (".csv", ".tsv", ".txt", ".edges", ".edgelist")


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_graph(path: Path, encoding: str | None) -> Graph:
    return from_networkx(_read(path, GRAPHS[suffix(path)], encoding))


def read_table(path: Path, encoding: str | None, of_edges: bool) -> NotedTable:
    reader = partial(read_edges if of_edges else read_nodes, path.name)
    return _read(path, reader, encoding)  # type: ignore[no-any-return]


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


GRAPHS: dict[str, Callable[[Any], Any]] = {
    ".graphml": _graphml,
    ".gexf": _gexf,
    ".gml": _gml,
    ".net": read_pajek,
    ".paj": read_pajek,
    ".pajek": read_pajek,
}
