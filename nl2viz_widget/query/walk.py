"""Look inside terms and conditions. A nested reading is closed: nothing in it is seen."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from nl2viz_widget.core.values import Frozen
from nl2viz_widget.query.reading import Aggregate, ColumnRef, Nested, Related, Window

N = TypeVar("N")


def children(node: Frozen) -> Iterator[Frozen]:
    if not isinstance(node, Nested):
        for value in vars(node).values():
            parts = value if isinstance(value, tuple) else (value,)
            yield from (part for part in parts if isinstance(part, Frozen))


def find(kind: type[N], *nodes: Frozen, outside: tuple[type, ...] = ()) -> list[N]:
    """The outermost nodes of a kind, once each, that no node of the kinds `outside` holds."""
    found: list[N] = []
    for node in nodes:
        if isinstance(node, kind):
            found.append(node)
        elif not isinstance(node, outside):
            found += find(kind, *children(node), outside=outside)
    return list(dict.fromkeys(found))


def tables_of(*nodes: Frozen) -> list[str]:
    """The tables whose columns are read, apart from those that a `Related` brings itself."""
    return list(dict.fromkeys(ref.table for ref in find(ColumnRef, *nodes, outside=(Related,))))


def is_aggregated(*nodes: Frozen) -> bool:
    return bool(find(Aggregate, *nodes, outside=(Related,)))


def is_per_row(node: Frozen) -> bool:
    return not is_aggregated(node) and not find(Window, node)


def replaced(node: Any, successors: Mapping[Any, Any]) -> Any:
    """The node with each of these parts swapped for its successor, in nested readings too."""
    if isinstance(node, tuple):
        return tuple(replaced(part, successors) for part in node)
    if not isinstance(node, Frozen):
        return node
    if node in successors:
        return successors[node]
    return node.but(**{name: replaced(value, successors) for name, value in node})


def everywhere(node: Frozen) -> Iterator[Frozen]:
    """The node and all that is in it, nested readings too."""
    yield node
    for child in (node.reading,) if isinstance(node, Nested) else children(node):
        yield from everywhere(child)
