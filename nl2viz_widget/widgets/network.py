"""The network widget."""

from collections.abc import Sequence
from typing import Any, cast

import pandas as pd

from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.core.choices import call
from nl2viz_widget.core.turn import Plan
from nl2viz_widget.language.completion import Name
from nl2viz_widget.language.network.opening import open_network
from nl2viz_widget.networks.network import Network
from nl2viz_widget.networks.state import NetworkState
from nl2viz_widget.networks.view import NetworkView
from nl2viz_widget.widgets.base import ChatWidget

__all__ = ["NetworkWidget", "open_network"]

MOST_COMPLETED_NAMES = 2000


class NetworkWidget(ChatWidget[NetworkState, NetworkView]):
    entry = "network"
    endings = (*ChatWidget.endings, ".graphml", ".gexf")

    @property
    def nodes(self) -> pd.DataFrame:
        """Attributes and computed metrics, indexed by the graph's own node ids."""
        return self.view.nodes

    def render_data(self) -> dict[str, list[dict[str, Any]]]:
        """The nodes and edges that are drawn, with their positions and styles."""
        return self.view.render_data()

    @property
    def _network(self) -> Network:
        return cast(Network, self.conversation.subject)

    def _table(self, view: NetworkView) -> pd.DataFrame:
        return view.nodes.reset_index(names="node", allow_duplicates=True)

    def _on_select(self, nodes: Sequence[int] = ()) -> None:
        self._network.selection = tuple(sorted(nodes))
        frame = self.nodes.iloc[sorted(nodes)]
        self._home.post(lambda: setattr(self, "selection", frame))

    def _on_move(self, places: list[tuple[int, float, float]]) -> None:
        name, locate = self._network.names.reference, self.view.locate
        moves = [(name(node), *locate(x, y)) for node, x, y in places]
        self._start(Request(plan=Plan([call("move_nodes", places=moves)])))

    def _on_describe(self, node: int) -> list[list[str]]:
        return self.view.describe(node)

    def _names(self) -> list[Name]:
        network = self._network
        hubs = (-network.graph.degree).argsort(kind="stable")[:MOST_COMPLETED_NAMES]
        columns = [Name(column.name, "column") for column in network.columns()]
        return [*columns, *(Name(network.names.labels[node], "value") for node in hubs)]
