"""All that the user decided about a network. Nodes are held as their positions in the graph."""

from typing import Literal

from pydantic import Field

from nl2viz_widget.core.subject import State
from nl2viz_widget.core.values import Frozen

Visual = Literal[
    "node_size",
    "node_color",
    "node_border_color",
    "node_border_width",
    "node_label",
    "edge_width",
    "edge_color",
]
Scale = Literal["linear", "log", "sqrt", "rank", "categorical"]
LayoutName = Literal[
    "force",
    "spring",
    "circular",
    "shell",
    "spiral",
    "spectral",
    "kamada_kawai",
    "hierarchical",
    "bipartite",
    "random",
    "attributes",
    "given",
]


class Mapping(Frozen):
    """How values become sizes or colours. What is left out is chosen to fit the values."""

    scale: Scale | None = None
    range: tuple[float, ...] | tuple[str, ...] | None = Field(
        default=None, description="Pixels or colours, from the lowest value to the highest."
    )
    palette: str | None = None
    reverse: bool = False


class Rule(Frozen):
    """One visual follows a metric, or has a fixed value, or else is as it was at first."""

    metric: str | None = None
    mapping: Mapping = Mapping()
    value: float | str | None = None
    # Multiplies sizes and widths.
    factor: float = 1


class Pick(Frozen):
    """Some nodes and edges."""

    kind: Literal["criteria", "edges", "around", "path", "nodes", "largest"]
    metric: str = ""
    criteria: str = ""
    nodes: tuple[int, ...] = ()
    hops: int = 1
    invert: bool = False


class Paint(Frozen):
    """A fixed value for some nodes or edges, laid over the visual's rule."""

    visual: Visual
    value: float | str
    pick: Pick


class Weight(Frozen):
    attribute: str | None
    meaning: Literal["strength", "distance"] = "strength"


class Layout(Frozen):
    name: LayoutName = "force"
    x: str | None = None
    y: str | None = None
    # The filters in force when it was chosen: only the nodes that pass them are laid out.
    within: tuple[Pick, ...] = ()


class NetworkState(State):
    layout: Layout = Layout()
    # Where nodes were dragged to.
    moved: tuple[tuple[int, float, float], ...] = ()
    metrics: tuple[str, ...] = ()
    rules: dict[Visual, Rule] = {}
    paints: tuple[Paint, ...] = ()
    highlight: Pick | None = None
    filters: tuple[Pick, ...] = ()
    labels: Literal["auto", "all", "none"] | Pick = "auto"
    # None: each metric treats weights as networkx does by default.
    weight: Weight | None = None
    # None: as the graph was given.
    directed: bool | None = None
    arrows: bool = True
    legend: bool = True
    title: str = ""
