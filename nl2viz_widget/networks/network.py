"""The subject of a conversation about a graph."""

import hashlib

from nl2viz_widget.core.subject import Subject
from nl2viz_widget.networks import tools
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.layouts.arrange import arrange
from nl2viz_widget.networks.measures import Column, Measures
from nl2viz_widget.networks.names import Names
from nl2viz_widget.networks.picks import Picked, visible
from nl2viz_widget.networks.state import Layout, NetworkState
from nl2viz_widget.networks.view import NetworkView


class Network(Subject[NetworkState, NetworkView]):
    tools = tools.tools

    def __init__(self, graph: Graph) -> None:
        self.graph, self.names = graph, Names(graph)
        # The nodes picked in the browser.
        self.selection: tuple[int, ...] = ()
        self._kept: dict[str, Array] = {}
        self._readings = {
            graph.directed: graph,
            not graph.directed: graph.but(directed=not graph.directed),
        }

    def blank(self) -> NetworkState:
        return NetworkState(
            layout=Layout(name="force" if self.graph.positions is None else "given")
        )

    def draw(self, state: NetworkState) -> NetworkView:
        measures = self.measures(state)
        shown = visible(measures, state.filters)
        return NetworkView(measures, shown, self._positions(measures, shown))

    def fingerprint(self, state: NetworkState | None = None) -> str:
        return self.graph.digest

    def named_by_data(self) -> frozenset[str]:
        return self.graph.named_by_data

    def computed(self) -> dict[str, Array]:
        return dict(self._kept)

    def restore(self, computed: dict[str, Array]) -> None:
        self._kept |= {key: kept for key, kept in computed.items() if len(kept) == len(self.graph)}

    def columns(self, state: NetworkState | None = None) -> list[Column]:
        """The names and kinds of all attributes and metrics, with none of their values."""
        return self.measures(state or self.blank()).columns()

    def measures(self, state: NetworkState) -> Measures:
        graph = self.graph if state.directed is None else self._readings[state.directed]
        return Measures(graph, self.names, state, self._kept)

    def _positions(self, measures: Measures, shown: Picked) -> Array:
        layout = measures.state.layout
        among = visible(measures, layout.within)
        if (shown.nodes & ~among.nodes).any():
            among = visible(measures, ())
        if layout.name in ("given", "attributes"):
            return arrange(measures, layout, among)
        part = hashlib.sha256(among.nodes.tobytes() + among.edges.tobytes()).hexdigest()[:16]
        arrows = measures.graph.directed and layout.name == "hierarchical"
        key = f"layout {layout.name} {layout.x} {arrows} {part}"
        if key not in self._kept:
            self._kept[key] = arrange(measures, layout, among)
        return self._kept[key]
