"""Tools that place nodes."""

import re
from typing import TYPE_CHECKING, get_args

from pydantic import FiniteFloat

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.tools import Change
from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.state import Layout, LayoutName, NetworkState
from nl2viz_widget.networks.summary import coordinates
from nl2viz_widget.networks.tools.toolbox import Node, tools, using

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network

NAMES = {plain(name): name for name in get_args(LayoutName) if name != "attributes"}


@tools.tool
def change_layout(state: NetworkState, network: "Network", name: str) -> Change[NetworkState]:
    """Lay the network out anew.

    `name` is force, spring, circular, shell, spiral, spectral, kamada_kawai, hierarchical,
    bipartite, random, given (the positions it came with) or geographic. Or it is two node
    attributes for x and y, as in "longitude, latitude", or "bipartite, <attribute>".
    """
    first, *rest = re.split(r"\s*,\s*|\s+and\s+", name.strip(), maxsplit=1)
    if plain(name) in ("geographic", "geo", "map"):
        if not (found := coordinates(network.measures(state))):
            raise ToolError(
                tr("The nodes have no longitude and latitude. Name two other attributes.")
            )
        first, *rest = found
    if rest and first == "bipartite":
        state, side = using(state, network, rest[0])
        layout = Layout(name="bipartite", x=side.name, within=state.filters)
    elif rest:
        state, x = using(state, network, first)
        state, y = using(state, network, rest[0])
        layout = Layout(name="attributes", x=x.name, y=y.name)
    elif plain(name) in NAMES:
        layout = Layout(name=NAMES[plain(name)], within=state.filters)
    else:
        message = tr(
            'No layout {name!r}. Choose from: {known}. Or name two attributes, as in "x, y".',
            name=name,
            known=listing([*NAMES.values(), "geographic"], most=20),
        )
        raise ToolError(message)
    if layout.name == "attributes":
        said = tr("Nodes now stand at {x} and {y}.", x=layout.x, y=layout.y)
    else:
        said = tr("The layout is now {name}.", name=layout.name)
    return Change(state.but(layout=layout, moved=()), said)


@tools.private_tool
def move_nodes(
    state: NetworkState, network: "Network", places: list[tuple[Node, FiniteFloat, FiniteFloat]]
) -> Change[NetworkState]:
    """Put nodes at x and y, as a drag does. A node that the graph has lost is passed over."""
    moved = {node: (x, y) for node, x, y in state.moved}
    for node, x, y in places:
        if (index := network.names.exactly(node)) is not None:
            moved[index] = x, y
    return Change(state.but(moved=tuple((node, x, y) for node, (x, y) in moved.items())))
