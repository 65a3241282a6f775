"""What nodes are called, and which node a name means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import pandas as pd

from nl2viz_widget.core.errors import NeedsClarification, ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Graph

LABEL_ATTRIBUTES = ("label", "name", "title", "名称", "名字", "姓名", "名前", "氏名")


def plain(name: object) -> str:
    """Without case, width, accents, spaces or punctuation: how names are compared."""
    text = str(name)
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"[\W_]+", "", text.casefold()) or text.strip()


def show(value: Any) -> str:
    """A value as short text. A missing one is empty."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e15:
            return str(int(value))
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.3g}"
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return str(value)


def label_attribute(nodes: pd.DataFrame) -> str | None:
    """The attribute that names the nodes, if one tells most of them apart."""
    columns = {plain(name): name for name in nodes.columns}
    keys = [*map(plain, LABEL_ATTRIBUTES), *(key for key in columns if key.endswith("name"))]
    for name in (columns[key] for key in keys if key in columns):
        values = nodes[name].dropna().astype(str)
        if values.nunique() > len(values) / 2:
            return name
    return None


class Names:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    @cached_property
    def attribute(self) -> str | None:
        return label_attribute(self._graph.nodes)

    @cached_property
    def labels(self) -> list[str]:
        ids = [str(node) for node in self._graph.ids]
        if self.attribute is None:
            return ids
        given = self._graph.nodes[self.attribute].tolist()
        return [show(label) or node for label, node in zip(given, ids, strict=True)]

    @cached_property
    def _by_id(self) -> dict[Hashable, int]:
        return {node: index for index, node in enumerate(self._graph.ids)}

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        """Plain labels, then ids, then other text that is unique to a node, such as a code."""
        texts = self._graph.nodes.select_dtypes(["string", "object"]).astype(str)
        unique = [column.dropna() for _, column in texts.items() if column.dropna().is_unique]
        found: dict[str, list[int]] = {}
        own: list[Iterable[tuple[Any, Any]]] = [
            enumerate(self.labels),
            enumerate(self._graph.ids if self.attribute else ()),
        ]
        for names in [*own, *(column.items() for column in unique)]:
            layer = defaultdict(list)
            for index, name in names:
                layer[plain(name)].append(index)
            found = layer | found
        return dict(found)

    def reference(self, index: int) -> str | int:
        """A JSON value by which `find` gets this node again, in a changed graph too."""
        node = self._graph.ids[index]
        return node if isinstance(node, str | int) else repr(node)

    def distinctly(self, index: int) -> str:
        """Words for this node alone: its label if no other has it, and else its id."""
        label = self.labels[index]
        return f'"{label if self.labels.count(label) == 1 else self.reference(index)}"'

    @cached_property
    def _by_reference(self) -> dict[str | int, int]:
        return {self.reference(index): index for index in range(len(self._graph))}

    def exactly(self, node: Any) -> int | None:
        key = _hashable(node)
        return self._by_id[key] if key in self._by_id else self._by_reference.get(key)

    def find(self, node: Any) -> int:
        """The node with this id, or else this name. An error quotes only what was passed."""
        if (index := self.exactly(node)) is not None:
            return index
        found = self.by_name.get(plain(node), [])
        found = [index for index in found if self.labels[index] == str(node)] or found
        if len(found) > 1:
            message = tr("Several nodes are called {name!r}. Give the id of one.", name=node)
            raise NeedsClarification(message)
        if not found:
            raise ToolError(
                tr("No node is called {name!r}. Check it with the search box.", name=node)
            )
        return found[0]


def _hashable(node: Any) -> Any:
    # JSON turns a tuple into a list.
    if isinstance(node, list | tuple):
        return tuple(map(_hashable, node))
    return node if isinstance(node, Hashable) else repr(node)
