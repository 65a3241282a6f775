"""The size, colour and label of every node and edge under one state."""

from typing import Any, get_args

import numpy as np
import pandas as pd

from nl2viz_widget.core.text import tr
from nl2viz_widget.networks import colors, scales
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.measures import Column, Measures
from nl2viz_widget.networks.metrics.catalog import title
from nl2viz_widget.networks.names import show
from nl2viz_widget.networks.picks import Picked, describe, picked
from nl2viz_widget.networks.scales import Legend
from nl2viz_widget.networks.state import Mapping, Rule, Scale, Visual

# All but the labels are arrays of numbers.
DRAWN: tuple[Visual, ...] = tuple(name for name in get_args(Visual) if name != "node_label")


def usual_size(nodes: int) -> float:
    """The diameter in pixels at which this many nodes neither crowd nor vanish."""
    return float(np.clip(56 / max(nodes, 1) ** 0.37, 1.5, 16))


def first_sizes(graph: Graph) -> Mapping:
    """Until told otherwise, a node's size follows its degree, gently."""
    size = usual_size(len(graph))
    spread = np.sqrt(graph.degree.max(initial=1) / max(graph.degree.min(initial=1), 1))
    return Mapping(scale="sqrt", range=(size, size * float(min(spread**0.6, 3))))


class Styles:
    def __init__(self, measures: Measures, shown: Picked, lit: Picked | None) -> None:
        self._measures, self._graph, self._state = measures, measures.graph, measures.state
        self._shown, self._lit = shown, lit
        self.legends: list[Legend] = []
        self.notes: list[str] = []
        self.arrays = {visual: self._array(visual) for visual in DRAWN}

    @property
    def labels(self) -> list[str]:
        rule = self._state.rules.get("node_label")
        if rule is None or rule.metric is None:
            return self._measures.names.labels
        return [show(value) for value in self._measures.values(self._measures.column(rule.metric))]

    def _array(self, visual: Visual) -> Array:
        rule = self._state.rules.get(visual, Rule())
        is_color, on_edges = visual.endswith("color"), visual.startswith("edge")
        values = np.empty(len(self._shown[on_edges]), np.uint32 if is_color else float)
        if rule.metric is not None:
            column = self._measures.column(rule.metric, "edge" if on_edges else "node")
            values[:] = self._encode(visual, rule, column)
        elif rule.value is not None:
            values[:] = colors.parse(rule.value) if is_color else float(rule.value) * rule.factor
        else:
            values[:] = self._unstyled(visual, rule)
        if self._lit and rule.metric is None:
            self._light_up(visual, values, self._lit[on_edges], fixed=rule.value is not None)
        for paint in (paint for paint in self._state.paints if paint.visual == visual):
            value = colors.parse(paint.value) if is_color else float(paint.value)
            values[picked(self._measures, paint.pick, self._shown)[on_edges]] = value
            item = describe(self._measures, paint.pick), paint.value
            self.legends.append(Legend(visual, "", "categories" if is_color else "sizes", [item]))
        return values

    def _unstyled(self, visual: Visual, rule: Rule) -> Array | float:
        size, rules = usual_size(len(self._graph)), self._state.rules
        if visual == "node_size":
            if not self._graph or np.ptp(self._graph.degree) == 0:
                return size * 1.25 * rule.factor
            column = Column("degree", "node", "number", is_metric=True)
            return self._encode(visual, rule.but(mapping=first_sizes(self._graph)), column)
        if visual == "node_color":
            return self._stored_colors()
        if visual == "node_border_color":
            return colors.INK if "node_border_width" in rules else colors.PAPER
        if visual == "node_border_width":
            seen = "node_border_color" in rules or rule.factor != 1
            return rule.factor * (min(size / 4, 2.5) if seen else float(size > 4))
        return colors.EDGE if visual == "edge_color" else rule.factor * (1 if size > 4 else 0.7)

    def _stored_colors(self) -> Array | int:
        """A few stored colours mark groups. Many are a scale whose legend is lost."""
        stored = self._graph.nodes.get("color")
        if stored is None or stored.astype(str).nunique() > scales.LEGEND_CATEGORIES:
            return colors.NODE
        codes, names = scales.categories(stored)
        named = colors.named(names)
        return colors.NODE if named is None else np.r_[named, colors.NODE][codes]

    def _light_up(self, visual: Visual, values: Array, lit: Array, fixed: bool) -> None:
        assert self._state.highlight
        traced = self._state.highlight.kind in ("path", "edges")
        if visual == "node_border_width":
            values[lit] = np.maximum(values[lit], 2 if lit.sum() <= 200 else 0.5)
        elif visual == "edge_width" and traced:
            values[lit] = np.maximum(values[lit], 3 if lit.sum() <= 200 else 1)
        elif visual == "node_border_color" and not fixed:
            values[lit] = colors.INK
        elif not fixed and (visual == "node_color" or (visual == "edge_color" and traced)):
            values[lit] = colors.HIGHLIGHT

    def _encode(self, visual: Visual, rule: Rule, column: Column) -> Array:
        values, name = self._measures.values(column), title(column.name)
        scale = scales.choose_scale(values, column, visual, rule.mapping)
        absent = (
            values.isna() | values.isin([np.inf, -np.inf])
            if column.kind == "number"
            else values.isna()
        )
        if missing := int(absent.sum()):
            self.notes.append(
                tr(
                    "{count:,} of {total:,} have no {name}, and are drawn grey or smallest.",
                    count=missing,
                    total=len(values),
                    name=name,
                )
            )
        if scale == "log" and column.kind == "number" and (values <= 0).any():
            self.notes.append(
                tr("The log scale of {name} is shifted to take in zero and below.", name=name)
            )
        if visual.startswith("edge") and column.of == "node":
            tail, head = (
                values.iloc[ends].reset_index(drop=True)
                for ends in (self._graph.sources, self._graph.targets)
            )
            if scale == "categorical":
                return self._shared_by_ends(visual, rule, column)
            values = tail + (head - tail) / 2
            self.notes.append(tr("Each edge takes the mean {name} of its two ends.", name=name))
        return self._scaled(visual, rule, values, scale, name)

    def _shared_by_ends(self, visual: Visual, rule: Rule, column: Column) -> Array:
        """An edge inside a group looks like the group. One between groups stays plain."""
        values = self._measures.values(column)
        by_node = self._scaled(visual, rule, values, "categorical", title(column.name))
        tail, head = by_node[self._graph.sources], by_node[self._graph.targets]
        return np.where(tail == head, tail, self._unstyled(visual, rule))

    def _scaled(
        self, visual: Visual, rule: Rule, values: "pd.Series[Any]", scale: Scale, name: str
    ) -> Array:
        if visual.endswith("color"):
            encoded = scales.to_colors(values, scale, rule.mapping)
        else:
            size = usual_size(len(self._graph))
            usual = (size * 0.75, size * 2.6 + 6) if visual == "node_size" else (0.5, 2 + size / 3)
            encoded = scales.to_pixels(values, scale, rule.mapping, usual, rule.factor)
        if scale in ("log", "rank"):
            name = (
                tr("{name} (log scale)", name=name)
                if scale == "log"
                else tr("{name} (by rank)", name=name)
            )
        self.legends.append(Legend(visual, name, *encoded[1:]))
        return encoded.values
