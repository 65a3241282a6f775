"""Tools for sizes, colours, labels and the rest of the look."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.tools import Change
from nl2viz_widget.networks import colors, scales
from nl2viz_widget.networks.metrics.catalog import title
from nl2viz_widget.networks.picks import describe
from nl2viz_widget.networks.state import Mapping, NetworkState, Paint, Rule, Visual
from nl2viz_widget.networks.tools.analysis import set_direction
from nl2viz_widget.networks.tools.focus import choose
from nl2viz_widget.networks.tools.toolbox import Node, findings, sentences, tools, using

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network

Sized = Literal["node_size", "node_border_width", "edge_width"]
Colored = Literal["node_color", "node_border_color", "edge_color"]


def _named(visual: Visual) -> str:
    return {
        "node_size": tr("Node size"),
        "node_color": tr("Node colour"),
        "node_border_color": tr("Border colour"),
        "node_border_width": tr("Border width"),
        "node_label": tr("The label"),
        "edge_width": tr("Edge width"),
        "edge_color": tr("Edge colour"),
    }[visual]


def _ruled(state: NetworkState, visual: Visual, rule: Rule) -> NetworkState:
    paints = tuple(paint for paint in state.paints if paint.visual != visual)
    return state.but(rules=state.rules | {visual: rule}, paints=paints)


@tools.tool
def apply_metric_to_visual(
    state: NetworkState,
    network: "Network",
    metric: str,
    visual: Visual,
    mapping: Mapping | None = None,
) -> Change[NetworkState]:
    """Make a visual follow a metric or an attribute. A missing metric is computed.

    With the mapping {"scale": "linear", "range": [8, 32]}, the lowest value gets 8 and the
    highest 32. For a colour, the range holds colours.
    """
    state, column = using(state, network, metric, "edge" if visual.startswith("edge") else "node")
    if column.of == "edge" and not visual.startswith("edge"):
        message = tr(
            "{name} belongs to edges. Use it for edge width or colour, or size nodes by "
            "weighted degree.",
            name=column.name,
        )
        raise ToolError(message)
    state = _ruled(state, visual, Rule(metric=column.name, mapping=mapping or Mapping()))
    done = tr("{visual} now shows {metric}.", visual=_named(visual), metric=title(column.name))
    if visual == "node_label":
        return Change(state.but(labels="auto") if state.labels == "none" else state, done)
    return Change(state, sentences(done, findings(network.measures(state), column)))


@tools.tool
def set_style(
    state: NetworkState,
    network: "Network",
    visual: Literal[Sized, Colored],
    value: float | str,
    nodes: list[Node] | None = None,
    metric: str | None = None,
    criteria: str | None = None,
) -> Change[NetworkState]:
    """Give a fixed colour (a CSS name or hex) or a size in pixels.

    It goes to everything, or only to the named `nodes`, or to those whose `metric` meets
    `criteria`.
    """
    fixed = f"#{colors.parse(value):06x}" if visual.endswith("color") else scales.pixels(value)
    names = {"visual": _named(visual), "value": value if isinstance(value, str) else f"{value:g}"}
    if nodes is None and metric is None and criteria is None:
        return Change(
            _ruled(state, visual, Rule(value=fixed)), tr("{visual} is now {value}.", **names)
        )
    state, pick = choose(state, network, nodes, metric, criteria)
    others = [paint for paint in state.paints if (paint.visual, paint.pick) != (visual, pick)]
    state = state.but(paints=(*others, Paint(visual=visual, value=fixed, pick=pick)))
    these = describe(network.measures(state), pick)
    return Change(state, tr("{visual} is now {value} for {these}.", these=these, **names))


@tools.tool
def resize(
    state: NetworkState,
    network: "Network",
    visual: Literal[Sized, "node_label"],
    factor: Annotated[float, Field(gt=0, le=20)],
) -> Change[NetworkState]:
    """Multiply all sizes, widths or letters by a factor, and keep what they show."""
    rule = state.rules.get(visual, Rule())
    rule = rule.but(factor=min(max(rule.factor * factor, 0.05), 20))
    said = tr("{visual} is multiplied by {factor:.2g}.", visual=_named(visual), factor=factor)
    return Change(state.but(rules=state.rules | {visual: rule}), said)


@tools.tool
def set_labels(
    state: NetworkState,
    network: "Network",
    show: Literal["auto", "all", "none"] = "all",
    nodes: list[Node] | None = None,
    metric: str | None = None,
    criteria: str | None = None,
) -> Change[NetworkState]:
    """Label the largest nodes ("auto"), all that there is room for, or none.

    Or label only the named `nodes`, or those whose `metric` meets `criteria`, such as "top 10".
    """
    if nodes is None and metric is None and criteria is None:
        said = (
            tr("Labels are off.")
            if show == "none"
            else tr("Labels are on. Zoom in to see more of them.")
        )
        return Change(state.but(labels=show), said)
    state, pick = choose(state, network, nodes, metric, criteria, invert=show == "none")
    these = describe(network.measures(state), pick)
    return Change(state.but(labels=pick), tr("Labelled {these}.", these=these))


@tools.tool
def set_display(
    state: NetworkState,
    network: "Network",
    title: Annotated[str, Field(max_length=300)] | None = None,
    legend: bool | None = None,
    arrows: bool | None = None,
) -> Change[NetworkState]:
    """Set the title, or show or hide the legend or the arrows."""
    if arrows and not network.measures(state).graph.directed:
        state = set_direction(state, network, directed=True).state
    changes = {"title": title, "legend": legend, "arrows": arrows}
    changes = {name: value for name, value in changes.items() if value is not None}
    return Change(state.but(**changes), tr("Done.") if changes else "")


@tools.tool
def reset(
    state: NetworkState,
    network: "Network",
    what: Literal["all", "style", "highlight", "filters", "layout", "labels", Visual] = "all",
) -> Change[NetworkState]:
    """Put everything, or one part, back as it was at first."""
    blank = network.blank().but(language=state.language)
    if what == "all":
        return Change(blank, tr("Back to the first drawing."))
    fields = {
        "style": ("rules", "paints", "highlight", "labels"),
        "highlight": ("highlight",),
        "filters": ("filters",),
        "layout": ("layout", "moved"),
        "labels": ("labels",),
    }
    if what in fields:
        state = state.but(**{field: getattr(blank, field) for field in fields[what]})
    else:
        rules = {visual: rule for visual, rule in state.rules.items() if visual != what}
        state = state.but(rules=rules, paints=tuple(p for p in state.paints if p.visual != what))
    said = {
        "highlight": tr("The highlight is cleared."),
        "filters": tr("All nodes and edges are shown."),
    }
    return Change(state, said.get(what, tr("That is back as it was at first.")))
