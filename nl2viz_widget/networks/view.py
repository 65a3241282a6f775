"""A state drawn on its graph."""

import zlib
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks import colors, summary
from nl2viz_widget.networks.criteria import is_number
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.measures import Measures
from nl2viz_widget.networks.metrics.catalog import title
from nl2viz_widget.networks.names import plain, show
from nl2viz_widget.networks.picks import Picked, describe, picked
from nl2viz_widget.networks.scales import Legend
from nl2viz_widget.networks.state import Pick, Rule, Visual
from nl2viz_widget.networks.styles import Styles

HIDDEN, FADED, PLAIN, LIT = range(4)
# Up to this many values travel with the drawing. Beyond it, a tooltip asks the kernel.
MOST_CELLS = 100_000
MOST_EDGE_LABELS = 2000
# Past this many edges, parallel ones are drawn on top of each other.
MOST_CURVED = 30_000
TOOLTIP_ROWS = 12


class NetworkView:
    def __init__(self, measures: Measures, shown: Picked, laid_out: Array) -> None:
        self.measures, self.graph, self.state = measures, measures.graph, measures.state
        self.shown = shown
        self.lit = picked(measures, self.state.highlight, shown) if self.state.highlight else None
        styles = Styles(measures, shown, self.lit)
        self.arrays, self.labels = styles.arrays, styles.labels
        # Whose label may be drawn. The browser shows those that there is room for.
        self.labelled = np.full(len(self.graph), self.state.labels != "none")
        if isinstance(self.state.labels, Pick):
            self.labelled = picked(measures, self.state.labels, shown).nodes
        self.legends = [*styles.legends, *self._highlight_legend()] if self.state.legend else []
        self.positions = laid_out.copy()
        for node, x, y in self.state.moved:
            self.positions[node] = x, y
        self._origin, self._unit = self._frame(laid_out)
        self._frame_id = zlib.crc32(laid_out.tobytes())
        self.description = summary.description(measures, shown)
        self.caption = summary.caption(measures, shown)
        self.notes = [*summary.notes(measures), *dict.fromkeys(styles.notes)]
        self.suggestions: list[Choice] = summary.suggestions(measures)
        self._words = summary.stage_words()
        self._metric_titles = [title(name) for name in self.state.metrics]

    @property
    def nodes(self) -> pd.DataFrame:
        return self.measures.frame()

    @cached_property
    def _edge_labels(self) -> list[str]:
        texts = self.graph.edges.get("label", ())
        return [show(text) for text in texts] if len(texts) <= MOST_EDGE_LABELS else []

    def render_data(self) -> dict[str, list[dict[str, Any]]]:
        """What is drawn, on a white page, in the graph's order. Sizes are diameters in pixels."""
        style = {visual: self._listed(visual) for visual in self.arrays}
        ids, points, labelled = self.graph.ids, self.positions.tolist(), self.labelled.tolist()
        sources, targets = self.graph.sources.tolist(), self.graph.targets.tolist()
        edge_labels = self._edge_labels or [""] * len(sources)
        nodes = [
            {
                "id": ids[node],
                "label": self.labels[node] if labelled[node] else "",
                "position": {"x": points[node][0], "y": points[node][1]},
                "style": {
                    "size": style["node_size"][node],
                    "color": style["node_color"][node],
                    "borderColor": style["node_border_color"][node],
                    "borderWidth": style["node_border_width"][node],
                },
            }
            for node in np.flatnonzero(self.shown.nodes).tolist()
        ]
        edges = [
            {
                "id": f"e{edge}",
                "source": ids[sources[edge]],
                "target": ids[targets[edge]],
                "label": edge_labels[edge],
                "style": {"color": style["edge_color"][edge], "width": style["edge_width"][edge]},
            }
            for edge in np.flatnonzero(self.shown.edges).tolist()
        ]
        return {"nodes": nodes, "edges": edges}

    def _listed(self, visual: Visual) -> list[Any]:
        values = self.arrays[visual]
        if not visual.endswith("color"):
            return values.tolist()  # type: ignore[no-any-return]
        if self.lit:
            values = np.where(self.lit[visual == "edge_color"], values, colors.faded(values))
        return colors.to_hex(values)

    def parts(self) -> dict[str, Any]:
        """An array whose values are all the same is sent as one value."""
        graph, state = self.graph, self.state
        index = np.uint16 if len(graph) < 2**16 else np.uint32
        lit = self.lit or (None, None)
        return {
            "links": {
                "count": len(graph),
                "curved": len(graph.sources) <= MOST_CURVED and graph.has_parallels,
                "sources": graph.sources.astype(index),
                "targets": graph.targets.astype(index),
            },
            "positions": ((self.positions - self._origin) / self._unit).astype(np.float32),
            **{visual: _compact(values) for visual, values in self.arrays.items()},
            "node_marks": _compact(_marks(self.shown.nodes, lit[0])),
            "edge_marks": _compact(_marks(self.shown.edges, lit[1])),
            "labels": self.labels,
            "edge_labels": self._edge_labels,
            "labelled": _compact(self.labelled),
            "attributes": self._attributes(),
            "metrics": [
                [name, self.measures.metric(metric).astype(np.float32)]
                for name, metric in zip(self._metric_titles, state.metrics, strict=True)
                if len(graph) * len(state.metrics) <= MOST_CELLS
            ],
            "legends": [legend._asdict() for legend in self.legends],
            "scene": {
                "frame": self._frame_id,
                "title": state.title,
                "letters": min(max(state.rules.get("node_label", Rule()).factor, 0.6), 3),
                "arrows": graph.directed and state.arrows,
                "labels": state.labels if isinstance(state.labels, str) else "all",
                "description": self.description,
                "partial": len(graph) * max(len(state.metrics), graph.nodes.shape[1]) > MOST_CELLS,
            },
            "words": self._words,
        }

    def _attributes(self) -> list[list[Any]]:
        if self.graph.nodes.size > MOST_CELLS:
            return []
        return [
            [
                name,
                column.to_numpy(float, na_value=np.nan)
                if is_number(column)
                else [show(value)[:200] for value in column.tolist()],
            ]
            for name, column in self._described.items()
        ]

    @property
    def _described(self) -> pd.DataFrame:
        said = {self.measures.names.attribute, "x", "y", "pos"}
        frame = self.graph.nodes
        return frame[[name for name in frame.columns if name not in said][:TOOLTIP_ROWS]]

    def describe(self, node: int) -> list[list[str]]:
        """A tooltip's rows."""
        metrics = zip(self._metric_titles, self.state.metrics, strict=True)
        return [
            *([str(name), show(its.iloc[node])[:200]] for name, its in self._described.items()),
            *([name, show(self.measures.metric(metric)[node])] for name, metric in metrics),
        ]

    def locate(self, x: float, y: float) -> tuple[float, float]:
        """A point of the browser's drawing in the layout's own units."""
        at = np.array([x, y]) * self._unit + self._origin
        return float(at[0]), float(at[1])

    def _frame(self, at: Array) -> tuple[Array, Array]:
        """The middle of the layout and its units, so that the browser gets numbers near 1."""
        if not len(at):
            return np.zeros(2), np.ones(2)
        layout, low, high = self.state.layout, at.min(axis=0), at.max(axis=0)
        middle, span = low / 2 + high / 2, high / 2 - low / 2
        unit = np.full(2, span.max() or 1)
        if plain(layout.y) in summary.LATITUDES:
            # Away from the equator, a degree of longitude is shorter than one of latitude.
            unit[0] /= max(np.cos(np.radians(np.median(at[:, 1]))), 0.3)
        elif layout.name == "attributes" and (plain(layout.x), plain(layout.y)) != ("x", "y"):
            unit = np.where(span > 0, span / [1.6, 1], 1)
        return middle, unit

    def _highlight_legend(self) -> list[Legend]:
        if not self.state.highlight:
            return []
        color = colors.to_hex(np.array([colors.HIGHLIGHT]))[0]
        rule = self.state.rules.get("node_color")
        visual: Visual = "node_border_color" if rule else "node_color"
        item = describe(self.measures, self.state.highlight), "#22262b" if rule else color
        return [Legend(visual, tr("highlighted"), "categories", [item])]


def _marks(shown: Array, lit: Array | None) -> Array:
    return np.where(shown, PLAIN if lit is None else np.where(lit, LIT, FADED), HIDDEN).astype(
        np.uint8
    )


def _compact(values: Array) -> Array:
    values = values[:1] if (values == values[:1]).all() else values
    return values.astype(np.float32) if values.dtype.kind == "f" else values
