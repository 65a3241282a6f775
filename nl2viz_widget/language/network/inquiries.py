"""Readers of clauses about the network itself: who stands out, what is near, what is hidden."""

from typing import Any, get_args

from nl2viz_widget.core.choices import ToolCall, call
from nl2viz_widget.language.network.clause import Clause
from nl2viz_widget.language.network.targets import FEW, MANY, condition, named_nodes, target
from nl2viz_widget.networks.measures import LENGTH_NAMES, Column
from nl2viz_widget.networks.metrics.catalog import METRICS
from nl2viz_widget.networks.tools.analysis import Other


def read_edge_meaning(clause: Clause) -> list[ToolCall]:
    """Whether edges have a direction, and what their weight stands for."""
    clause.take("part", "edge")
    if way := clause.take_one("topic", "directed", "undirected"):
        return [call("set_direction", directed=(way == "directed") != clause.negated())]
    names = [
        m.meaning for m in clause.all("column") if clause.column(m.meaning, "edge").of == "edge"
    ]
    weighing = clause.take("topic", "weighted", "unweighted")
    meaning = clause.take_one("topic", "strength", "distance")
    if weighing == ["unweighted"] or ((weighing or names == ["weight"]) and clause.negated()):
        clause.take("column", "weight")
        return [call("use_weight", attribute=None)]
    if not names or not (weighing or meaning or "weight" in names):
        return []
    # In "use distance as the weight", both words may be attributes.
    clause.take("column", names[0], "weight", *{"distance", "strength"} & {*names[1:]})
    name = names[0]
    is_length = name.lower() in LENGTH_NAMES or "distance" in names[1:]
    return [
        call(
            "use_weight",
            attribute=name,
            meaning=meaning or ("distance" if is_length else "strength"),
        )
    ]


def read_path(clause: Clause) -> list[ToolCall]:
    asked = any(
        [
            clause.take("topic", "path"),
            clause.has("verb", "ask") and clause.take("topic", "linked"),
            clause.has("link", "from", "after", "between")
            and (clause.take("part", "edge") or not clause.has("verb")),
        ]
    )
    starts = [clause.beside(m, 1) for m in clause.all("link", "from")]
    starts += [clause.beside(m, -1) for m in clause.all("link", "after")]
    nodes = named_nodes(clause)
    if not asked or len(nodes) != 2:
        return []
    ends = [m for m in clause.mentions if m in clause.taken and m.kind in ("node", "number")]
    if len(ends) == 2 and ends[1] in starts:
        nodes.reverse()
    weight = clause.take_one("column")
    if weight and clause.column(weight, "edge").of != "edge":
        return []
    clause.take("verb", "ask", "highlight", "compute", "count")
    clause.take("unit", "hops")
    clause.take("topic", "linked", "distance")
    more = {"weight": weight, "only": bool(clause.take("verb", "only"))}
    return [
        call(
            "shortest_path",
            source=nodes[0],
            target=nodes[1],
            **{k: v for k, v in more.items() if v},
        )
    ]


def read_neighbors(clause: Clause) -> list[ToolCall]:
    hops = 1
    for mention in clause.all("number"):
        if clause.beside(mention, 1)[2:4] == ("unit", "hops") or (
            clause.beside(mention, 1).meaning == "degree" and len(clause.left) > 2
        ):
            hops = int(clause.use(mention))
    friends = clause.all("column", "degree")
    near = [
        *clause.take("topic", "neighbors", "linked"),
        *clause.take("unit", "hops"),
        *clause.take("part", "edge"),
        *clause.take("column", "degree"),
    ]
    if not near or not (nodes := named_nodes(clause)):
        return []
    clause.take("verb", "ask", "highlight", "count")
    only = {"only": True} if clause.take("verb", "only") else {}
    # "Friends of friends".
    return [call("show_neighbors", nodes=nodes, hops=max(hops, len(friends)), **only)]


def read_focus(clause: Clause) -> list[ToolCall]:
    """Highlights and filters."""
    only, asking = bool(clause.take("verb", "only")), bool(clause.take("verb", "highlight", "ask"))
    if clause.take("topic", "largest"):
        return [call("largest_component", only=only or not asking)]
    these = target(clause, MANY if only or clause.has("verb", "hide") else FEW, numbers=True)
    if these is None and asking and (name := _lone_column(clause, "number")):
        these = {"metric": name, "criteria": FEW["top"]}
    if these is None:
        return []
    hide = clause.negated()
    clause.take("verb", "count", "compute")
    if "nodes" in these:
        if hide:
            return [] if asking else [call("hide_nodes", **these)]
        return [call("show_neighbors", **these, hops=0, only=only)]
    if not (only or hide):
        if _is_of_edges(clause, these):
            clause.take("part", "edge")
        return [call("highlight_nodes", **these)]

    conditions = [these]
    while not hide and not clause.has("joiner", "or") and (more := condition(clause)):
        conditions.append(more)
    return [_filter(clause, each, hide) for each in conditions]


def _is_of_edges(clause: Clause, these: dict[str, Any]) -> bool:
    return (
        clause.column(these["metric"], "edge" if clause.has("part", "edge") else "node").of
        == "edge"
    )


def _filter(clause: Clause, these: dict[str, Any], hide: bool) -> ToolCall:
    rest = {"criteria": these["criteria"]} | ({"hide": True} if hide else {})
    if _is_of_edges(clause, these):
        clause.take("part", "edge")
        return call("filter_edges", attribute=these["metric"], **rest)
    return call("filter_nodes", metric=these["metric"], **rest)


def _lone_column(clause: Clause, kind: str) -> str | None:
    names = [m.meaning for m in clause.all("column") if clause.column(m.meaning).kind == kind]
    return clause.take_one("column", *names) if names else None


def read_metrics(clause: Clause) -> list[ToolCall]:
    """A metric or attribute that is only named is computed if asked, and else shown."""
    computing = clause.take("verb", "compute", "count")
    clause.take("verb", "ask", "highlight")
    prefer = "edge" if clause.has("part", "edge") else "node"
    columns = [clause.column(name, prefer) for name in clause.take("column")]  # type: ignore[arg-type]
    calls = []
    for column in columns:
        if computing and column.name in METRICS:
            calls.append(_calculation(column.name))
        if not computing or column.kind == "category":
            calls.append(
                call("apply_metric_to_visual", metric=column.name, visual=_fitting(column))
            )
        if column.of == "edge":
            clause.take("part", "edge")
    shown = [each.arguments["visual"] for each in calls if "visual" in each.arguments]
    return calls if len(shown) == len(set(shown)) else []


def _calculation(name: str) -> ToolCall:
    if name in get_args(Other):
        return call("calculate_metric", name=name)
    return call("calculate_centrality", type=name.removesuffix("_centrality"))


def _fitting(column: Column) -> str:
    if column.kind == "category":
        return f"{column.of}_color"
    return "node_size" if column.of == "node" else "edge_width"


def read_lookup(clause: Clause) -> list[ToolCall]:
    """As in "what is the PageRank of Valjean?"."""
    clause.take("verb", "ask", "compute", "count")
    name, nodes = clause.take_one("column"), named_nodes(clause)
    if name is None or not nodes or clause.column(name).of != "node":
        return []
    return [call("look_up", nodes=nodes, metric=name)]
