"""Tools that single out part of a network: highlights, filters, neighbourhoods and paths."""

import re
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.tools import Change
from nl2viz_widget.networks.measures import Part
from nl2viz_widget.networks.metrics.catalog import title
from nl2viz_widget.networks.names import show
from nl2viz_widget.networks.picks import describe, picked, route, visible
from nl2viz_widget.networks.state import NetworkState, Pick
from nl2viz_widget.networks.summary import leaders
from nl2viz_widget.networks.tools.toolbox import Node, caveats, sentences, tools, using

if TYPE_CHECKING:
    from nl2viz_widget.networks.network import Network

NAMED_IN_REPLY = 10


def choose(
    state: NetworkState,
    network: "Network",
    nodes: list[Node] | None = None,
    metric: str | None = None,
    criteria: str | None = None,
    invert: bool = False,
    prefer: Part = "node",
) -> tuple[NetworkState, Pick]:
    """The named nodes, or whatever meets the criteria."""
    if nodes is not None:
        return state, Pick(kind="nodes", nodes=tuple(map(network.names.find, nodes)), invert=invert)
    if criteria is None:
        raise ToolError(tr('Give criteria with the metric, such as "top 5".'))
    state, column = using(state, network, metric or "degree", prefer)
    criteria = criteria.strip()
    # No count of edges lies between 0 and 1, so such a limit is meant for the centrality.
    if (
        column.is_metric
        and f"{column.name}_centrality" in state.metrics
        and _FRACTION.search(criteria)
    ):
        state, column = using(state, network, f"{column.name}_centrality")
    pick = Pick(kind="criteria", metric=column.name, criteria=criteria, invert=invert)
    return state, pick if column.of == "node" else pick.but(kind="edges")


_FRACTION = re.compile(r"(?<!\d)0?\.\d*[1-9]\d*(?![\d%])")


def _focus(state: NetworkState, network: "Network", pick: Pick, only: bool) -> Change[NetworkState]:
    measures = network.measures(state)
    shown = visible(measures, state.filters)
    nodes, edges = picked(measures, pick, shown)
    these = describe(measures, pick)
    if not nodes.any():
        if only:
            raise ToolError(tr("That filter would leave nothing to draw. Try a wider one."))
        return Change(state.but(highlight=None), tr("Nothing matches {these}.", these=these))
    count = edges.sum() if pick.kind == "edges" else nodes.sum()
    if only:
        state = state.but(filters=(*state.filters, pick))
        if state.highlight and not _still_fits(state, network):
            state = state.but(highlight=None)
        done = tr(
            "Showing {these}: {count:,} of {total:,}.",
            these=these,
            count=count,
            total=len(edges if pick.kind == "edges" else nodes),
        )
    else:
        state = state.but(highlight=pick)
        done = tr("Highlighted {these} ({count:,}).", these=these, count=count)
    if pick.kind in ("edges", "path", "largest", "nodes"):
        return Change(state, done)
    column = measures.column(pick.metric or "degree")
    if pick.kind == "criteria" and column.kind != "category":
        lowest = pick.criteria.lower().startswith(("bottom", "<")) != pick.invert
        names = leaders(measures, column, nodes, NAMED_IN_REPLY, lowest)
        names += "…" * bool(count > NAMED_IN_REPLY)
    else:
        order = np.argsort(-measures.graph.degree, kind="stable")
        others = (node for node in order[nodes[order]].tolist() if node not in pick.nodes)
        names = listing((network.names.labels[node] for node in others), NAMED_IN_REPLY)
    named = tr("They are: {nodes}.", nodes=names) if names else ""
    return Change(state, sentences(done, named, *caveats(measures, column)))


def _still_fits(state: NetworkState, network: "Network") -> bool:
    """A filter may cut a highlighted path, or hide all that was highlighted."""
    measures = network.measures(state)
    try:
        return bool(
            state.highlight
            and picked(measures, state.highlight, visible(measures, state.filters)).nodes.any()
        )
    except ToolError:
        return False


@tools.tool
def highlight_nodes(
    state: NetworkState, network: "Network", metric: str, criteria: str
) -> Change[NetworkState]:
    """Highlight the nodes whose metric or attribute meets the criteria, and fade the rest.

    Criteria: "top 5", "bottom 10%", "> 0.3", "> average", "between 2 and 4", "= Europe",
    "= a | b", "!= a" or "contains a". With an attribute of edges, it highlights edges.
    """
    state, pick = choose(state, network, metric=metric, criteria=criteria)
    return _focus(state, network, pick, only=False)


@tools.tool
def filter_nodes(
    state: NetworkState, network: "Network", metric: str, criteria: str, hide: bool = False
) -> Change[NetworkState]:
    """Show only the nodes that meet the criteria, or with `hide` all others. Filters add up."""
    return _filter(state, network, metric, criteria, hide, "node")


@tools.tool
def filter_edges(
    state: NetworkState, network: "Network", attribute: str, criteria: str, hide: bool = False
) -> Change[NetworkState]:
    """Show only the edges whose attribute meets the criteria, or with `hide` all others."""
    return _filter(state, network, attribute, criteria, hide, "edge")


def _filter(
    state: NetworkState, network: "Network", name: str, criteria: str, hide: bool, part: Part
) -> Change[NetworkState]:
    state, pick = choose(state, network, None, name, criteria, hide, part)
    # A new limit or value for the same thing replaces the last, so that a filter can be widened.
    kept = tuple(old for old in state.filters if _role(old) != _role(pick))
    return _focus(state.but(filters=kept), network, pick, only=True)


def _role(pick: Pick) -> object:
    side = re.match(r"[<>]|top|bottom|", pick.criteria)[0]  # type: ignore[index]
    adds_up = not side and (pick.invert or pick.criteria.startswith("!"))
    return pick if adds_up else (pick.kind, pick.metric, side, pick.invert)


@tools.tool
def largest_component(
    state: NetworkState, network: "Network", only: bool = True
) -> Change[NetworkState]:
    """Show only the largest connected component, or else highlight it."""
    return _focus(state, network, Pick(kind="largest"), only)


@tools.tool
def show_neighbors(
    state: NetworkState,
    network: "Network",
    nodes: list[Node],
    hops: Annotated[int, Field(ge=0, le=50)] = 1,
    only: bool = False,
) -> Change[NetworkState]:
    """Highlight nodes with all that lie within `hops` steps of them; 0 gives the nodes alone.

    With `only`, the rest is hidden.
    """
    found = tuple(map(network.names.find, nodes))
    pick = Pick(kind="around" if hops else "nodes", nodes=found, hops=hops)
    return _focus(state, network, pick, only)


@tools.tool
def hide_nodes(state: NetworkState, network: "Network", nodes: list[Node]) -> Change[NetworkState]:
    """Hide the named nodes."""
    return _focus(state, network, choose(state, network, nodes, invert=True)[1], only=True)


@tools.tool
def shortest_path(
    state: NetworkState,
    network: "Network",
    source: Node,
    target: Node,
    weight: str | None = None,
    only: bool = False,
) -> Change[NetworkState]:
    """Highlight the shortest path between two nodes. With `only`, the rest is hidden.

    `weight` names an edge attribute that holds distances.
    """
    measures = network.measures(state)
    ends = network.names.find(source), network.names.find(target)
    pick = Pick(kind="path", nodes=ends, metric=measures.check_weight(weight) if weight else "")
    found = route(measures, pick, visible(measures, state.filters))
    names = [network.names.labels[node] for node in found.nodes]
    way = " → ".join(names if len(names) <= 30 else [*names[:15], "…", *names[-14:]])
    said = sentences(
        tr("Shortest path: {path}. Steps: {steps}.", path=way, steps=len(names) - 1),
        tr("Length: {length}.", length=show(found.length)) if found.weight else "",
        measures.explain_weight(found.weight, "distance", tr("the path")),
    )
    return Change(_focus(state, network, pick, only).state, said)


@tools.tool
def look_up(
    state: NetworkState, network: "Network", nodes: list[Node], metric: str
) -> Change[NetworkState]:
    """Highlight the named nodes, and tell their value of a metric or attribute."""
    state, column = using(state, network, metric)
    if column.of != "node":
        raise ToolError(tr("{name} belongs to edges. Ask for a node's own.", name=column.name))
    measures, pick = network.measures(state), choose(state, network, nodes)[1]
    values = measures.values(column)
    found = (f"{network.names.labels[node]} ({show(values.iloc[node])})" for node in pick.nodes)
    said = sentences(f"{title(column.name)}: {listing(found)}.", *caveats(measures, column))
    return Change(_focus(state, network, pick, only=False).state, said)
