"""The drawn nodes and edges for other programs, with their attributes, metrics and styles."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.export.markup import escaped, legal, tag
from nl2viz_widget.networks.view import NetworkView

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_TYPES = {"boolean": "boolean", "integer": "long", "floating": "double"}

Json = dict[str, Any]


def node_table(view: NetworkView) -> pd.DataFrame:
    nodes = view.nodes[view.shown.nodes]
    return _beside(pd.DataFrame({"id": nodes.index}), nodes)


def graphml(view: NetworkView) -> bytes:
    nodes, edges = _drawn(view)
    styles = [
        {"label": n["label"], **n["position"], **n["style"], **_channels(n["style"]["color"])}
        for n in nodes
    ]
    node_frame = _beside(pd.DataFrame(styles), view.nodes[view.shown.nodes])
    edge_styles = pd.DataFrame([edge["style"] for edge in edges])
    edge_frame = _beside(edge_styles, view.graph.edges[view.shown.edges])
    keys = [
        tag("key", id=f"{part[0]}{place}", for_=part, **{"attr.name": name, "attr.type": kind})
        for part, frame in (("node", node_frame), ("edge", edge_frame))
        for place, name, kind in _declared(frame)
    ]
    items = [
        tag("node", data, id=node["id"])
        for node, data in zip(nodes, _cells(node_frame, '<data key="n{}">{}</data>'), strict=True)
    ] + [
        tag("edge", data, id=edge["id"], source=edge["source"], target=edge["target"])
        for edge, data in zip(edges, _cells(edge_frame, '<data key="e{}">{}</data>'), strict=True)
    ]
    graph = tag("graph", _lines(items), edgedefault=_direction(view))
    root = tag("graphml", _lines([*keys, graph]), xmlns="http://graphml.graphdrawing.org/xmlns")
    return (DECLARATION + root).encode()


def gexf(view: NetworkView) -> bytes:
    nodes, edges = _drawn(view)
    # GEXF has no place for borders among its own styles.
    borders = pd.DataFrame([n["style"] for n in nodes], columns=["borderColor", "borderWidth"])
    node_frame = _beside(borders, view.nodes[view.shown.nodes])
    edge_frame = view.graph.edges[view.shown.edges]
    weights = [None] * len(edges)
    if "weight" in edge_frame and edge_frame["weight"].dtype.kind in "iuf":
        weights = _texts(edge_frame["weight"])  # type: ignore[assignment]
        edge_frame = edge_frame.drop(columns="weight")
    declared = [
        tag(
            "attributes",
            _lines(
                [tag("attribute", id=at, title=name, type=t) for at, name, t in _declared(frame)]
            ),
            class_=part,
            mode="static",
        )
        for part, frame in (("node", node_frame), ("edge", edge_frame))
    ]
    cell = '<attvalue for="{}" value="{}"/>'
    node_items = map(_gexf_node, nodes, _cells(node_frame, cell))
    edge_items = map(_gexf_edge, edges, _cells(edge_frame, cell), weights)
    parts = [*declared, tag("nodes", _lines([*node_items])), tag("edges", _lines([*edge_items]))]
    space = "http://www.gexf.net/1.2draft"
    graph = tag("graph", _lines(parts), defaultedgetype=_direction(view), mode="static")
    root = tag("gexf", graph, xmlns=space, **{"xmlns:viz": f"{space}/viz"}, version="1.2")
    return (DECLARATION + root).encode()


def _gexf_node(node: Json, values: str) -> str:
    content = [
        values and tag("attvalues", values),
        tag("viz:color", **_channels(node["style"]["color"])),
        tag("viz:position", **node["position"], z=0.0),
        tag("viz:size", value=node["style"]["size"]),
    ]
    return tag("node", "".join(content), id=node["id"], label=node["label"])


def _gexf_edge(edge: Json, values: str, weight: str | None) -> str:
    content = [
        values and tag("attvalues", values),
        tag("viz:color", **_channels(edge["style"]["color"])),
        tag("viz:thickness", value=edge["style"]["width"]),
    ]
    named = {key: edge[key] for key in ("id", "source", "target")}
    return tag("edge", "".join(content), **named, label=edge["label"] or None, weight=weight)


def _drawn(view: NetworkView) -> tuple[list[Json], list[Json]]:
    """`render_data`, with every label, and with ids that are still distinct as text."""
    data, ids = view.render_data(), [legal(str(node)) for node in view.graph.ids]
    counts = Counter(ids)
    ids = [text if counts[text] == 1 else f"{text} #{at}" for at, text in enumerate(ids)]
    for node, at in zip(data["nodes"], np.flatnonzero(view.shown.nodes).tolist(), strict=True):
        node |= {"id": ids[at], "label": view.labels[at]}
    ends = (ends[view.shown.edges].tolist() for ends in (view.graph.sources, view.graph.targets))
    for edge, source, target in zip(data["edges"], *ends, strict=True):
        edge |= {"source": ids[source], "target": ids[target]}
    return data["nodes"], data["edges"]


def _beside(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """An attribute that has the name of one of ours, and other values, is kept under another."""
    columns = dict(ours.items())
    for name, column in theirs.reset_index(drop=True).items():
        while name in columns and _texts(columns[name]) != _texts(column):
            name = f"{name}_original"
        columns[name] = column
    return pd.DataFrame(columns, index=pd.RangeIndex(len(theirs)))


def _declared(frame: pd.DataFrame) -> Iterator[tuple[int, object, str]]:
    for place, (name, column) in enumerate(frame.items()):
        yield place, name, _type(column)


def _type(column: "pd.Series[Any]") -> str:
    return _TYPES.get(pd.api.types.infer_dtype(column), "string")


def _texts(column: "pd.Series[Any]") -> list[str | None]:
    written = (lambda value: str(value).lower()) if _type(column) == "boolean" else str
    return [None if gone else written(v) for v, gone in zip(column, column.isna(), strict=True)]


def _cells(frame: pd.DataFrame, template: str) -> list[str]:
    """For each row, the markup of the values that it has."""
    columns = [
        ["" if text is None else template.format(place, escaped(text)) for text in _texts(column)]
        for place, (_, column) in enumerate(frame.items())
    ]
    return ["".join(row) for row in zip([""] * len(frame), *columns, strict=True)]


def _channels(color: str) -> dict[str, int]:
    return dict(zip("rgb", bytes.fromhex(color[1:]), strict=True))


def _direction(view: NetworkView) -> str:
    return "directed" if view.graph.directed else "undirected"


def _lines(elements: list[str]) -> str:
    return "\n".join(["", *elements, ""])
