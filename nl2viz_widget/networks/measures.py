"""A graph's attributes and metrics, as one state sees them."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.criteria import is_number, numbers
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.metrics.catalog import ALIASES, METRICS, title
from nl2viz_widget.networks.names import Names, plain
from nl2viz_widget.networks.state import NetworkState, Weight

Part = Literal["node", "edge"]
LENGTH_NAMES = ("distance", "length", "cost")


class Column(NamedTuple):
    """Something that nodes or edges can be styled or picked by. It holds no values."""

    name: str
    of: Part
    kind: Literal["number", "category", "time"]
    is_metric: bool = False


class Measures:
    def __init__(
        self, graph: Graph, names: Names, state: NetworkState, kept: dict[str, Array]
    ) -> None:
        self.graph, self.names, self.state, self._kept = graph, names, state, kept

    def columns(self) -> list[Column]:
        """Where names clash, the first is meant: what was computed, then what the data holds."""
        metrics = {
            name: Column(name, "node", "category" if metric.categorical else "number", True)
            for name, metric in METRICS.items()
        }
        return [
            *(metrics.pop(name) for name in self.state.metrics),
            *(Column(str(name), "node", _kind(its)) for name, its in self.graph.nodes.items()),
            *(Column(str(name), "edge", _kind(its)) for name, its in self.graph.edges.items()),
            *metrics.values(),
            Column("id", "node", "category"),
            Column("label", "node", "category"),
        ]

    def column(self, name: str, prefer: Part = "node") -> Column:
        columns = sorted(self.columns(), key=lambda column: column.of != prefer)
        meant = {plain(alias): metric for alias, metric in ALIASES.items()}.get(plain(name))
        found = [column for column in columns if column.name == name]
        found += [column for column in columns if plain(column.name) == plain(name)]
        found += [column for column in columns if column.name == meant]
        if not found:
            known = listing(dict.fromkeys(column.name for column in self.columns()), most=40)
            message = tr(
                "No attribute or metric {name!r}. Choose from: {known}.", name=name, known=known
            )
            raise ToolError(message)
        return found[0]

    def values(self, column: Column) -> "pd.Series[Any]":
        if column.is_metric:
            return pd.Series(self.metric(column.name), name=column.name)
        frame = self.graph.nodes if column.of == "node" else self.graph.edges
        if column.name in frame:
            return frame[column.name]
        own = self.graph.ids if column.name == "id" else self.names.labels
        return pd.Series(own, name=column.name, dtype=object)

    def metric(self, name: str) -> Array:
        weight = self._weight_for(name)
        key = f"metric {name} {self.graph.directed} {weight}"
        if key not in self._kept:
            metric = METRICS[name]
            weights = self.weights(weight, metric.weights)
            self._kept[key] = metric.compute(self.graph, weights) if self.graph else np.zeros(0)
        return self._kept[key]

    def frame(self) -> pd.DataFrame:
        """Attributes and computed metrics, by the graph's own ids."""
        hidden = {name: f"{name}_original" for name in self.state.metrics}
        metrics = {name: self.metric(name) for name in self.state.metrics}
        index = pd.Index(self.graph.ids, dtype=object, tupleize_cols=False)
        if {type(node) for node in self.graph.ids} in ({int}, {str}):
            index = index.infer_objects()
        return self.graph.nodes.rename(columns=hidden).assign(**metrics).set_axis(index).copy()

    def _weight_for(self, name: str) -> Weight | None:
        metric = METRICS[name]
        if metric.weights is None:
            return None
        return self.weight(("weight",) if metric.weighted_by_default else (), "strength")

    def weight(
        self, usual: tuple[str, ...], meaning: Literal["strength", "distance"]
    ) -> Weight | None:
        """The weight that the user chose, or else a fit attribute with one of the usual names."""
        if self.state.weight:
            return self.state.weight if self.state.weight.attribute else None
        for name, values in self.graph.edges.items():
            if plain(name) in usual and is_number(values) and not (numbers(values) < 0).any():
                return Weight(attribute=str(name), meaning=meaning)
        return None

    def check_weight(self, name: str) -> str:
        """The edge attribute that this name means, if it can serve as a weight."""
        column = self.column(name, "edge")
        if column[1:3] != ("edge", "number") or (numbers(self.values(column)) <= 0).any():
            message = tr(
                "{name} cannot be a weight. Choose an edge attribute whose numbers are all above "
                "zero.",
                name=column.name,
            )
            raise ToolError(message)
        return column.name

    def weights(self, weight: Weight | None, wanted: str | None) -> Array | None:
        """One number an edge, as strength or as distance. An edge with none counts as 1."""
        if weight is None or weight.attribute is None:
            return None
        values = np.nan_to_num(numbers(self.graph.edges[weight.attribute]), nan=1)
        return values if weight.meaning == wanted else 1 / values

    def explain_weight(self, weight: Weight | None, wanted: str | None, what: str) -> str:
        if weight is None:
            weighted = any(
                is_number(its) or plain(name) == "weight" for name, its in self.graph.edges.items()
            )
            return tr("For {what}, weights are not used.", what=what) if weighted and wanted else ""
        names = {"what": what, "weight": weight.attribute}
        return {
            ("strength", "strength"): tr("For {what}, {weight} is used as strength.", **names),
            ("distance", "distance"): tr("For {what}, {weight} is used as distance.", **names),
            ("strength", "distance"): tr(
                "For {what}, {weight} is used as strength: distance is 1/{weight}.", **names
            ),
            ("distance", "strength"): tr(
                "For {what}, {weight} is used as distance: strength is 1/{weight}.", **names
            ),
        }[weight.meaning, wanted or weight.meaning]

    def caveats(self, name: str) -> list[str]:
        """How a metric treated weights, and whether it is an estimate."""
        metric, weight = METRICS[name], self._weight_for(name)
        said = [self.explain_weight(weight, metric.weights, title(name))]
        count = metric.sources(self.graph, weight is not None) if metric.sources else None
        if count is not None and count < len(self.graph):
            said.append(
                tr(
                    "The {metric} is estimated from a sample of {count:,} of the {total:,} nodes.",
                    metric=title(name),
                    count=count,
                    total=len(self.graph),
                )
            )
        return [sentence for sentence in said if sentence]


def _kind(values: "pd.Series[Any]") -> Literal["number", "category", "time"]:
    return "number" if is_number(values) else "time" if values.dtype.kind in "Mm" else "category"
