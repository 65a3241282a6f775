"""Readers of clauses about the look: sizes, colours, labels, the layout, and resets."""

from typing import Any

from nl2viz_widget.core.choices import ToolCall, call
from nl2viz_widget.language.network.clause import Clause
from nl2viz_widget.language.network.targets import FEW, Trend, target, trend
from nl2viz_widget.networks.names import plain
from nl2viz_widget.networks.styles import usual_size
from nl2viz_widget.networks.summary import LATITUDES

CHANNEL_OF = {
    "bigger": "size",
    "smaller": "size",
    "thicker": "width",
    "thinner": "width",
    "darker": "color",
    "lighter": "color",
}
LESSENING = ("smaller", "thinner", "lighter")
STEP = 1.5
GREYS = {"darker": "#555b63", "lighter": "#d5d9de"}


def read_reset(clause: Clause) -> list[ToolCall]:
    if undone := clause.take_one("undo"):
        clause.take("part")
        return [call("reset", what=undone)]
    if not (clause.take("verb", "reset") or clause.negated()):
        everything = clause.has("topic", "all") and not clause.has("channel")
        clause.take("part", "edge")
        return [call("reset", what="filters")] if everything else []
    undoing = any(m[2:4] == ("verb", "reset") for m in clause.mentions)
    parts = [*clause.take("channel", "highlight", "filters", "style")]
    parts += ["highlight"] * bool(
        clause.take("verb", "highlight") or clause.take("topic", "path", "selection")
    )
    parts += ["filters"] * bool(clause.take("verb", "only"))
    if clause.take("channel", "border") and not clause.has("channel", "color", "width"):
        if not undoing:
            return [call("set_style", visual="node_border_width", value=0)]
        parts += ["node_border_color", "node_border_width"]
    parts += _visuals(clause, clause.take("channel", "size", "color", "width"))
    if undoing:
        parts += clause.take("channel", "layout")
        parts += ["labels", "node_label"] * bool(clause.take("channel", "label"))
        # "Restore all nodes" is about filters.
        parts = parts or ["filters" if clause.take("part") else "all"]
    return [call("reset", what=part) for part in parts]


def read_switches(clause: Clause) -> list[ToolCall]:
    if clause.take("channel", "title"):
        text = "" if clause.negated() or clause.take("verb", "reset") else clause.take_one("text")
        return [] if text is None else [call("set_display", title=text)]
    on = not clause.negated()
    if (
        [m.meaning for m in clause.left] == ["edge"]
        and not clause.has("part", "node")
        and clause.take("part")
    ):
        return [
            call("reset", what="edge_width")
            if on
            else call("set_style", visual="edge_width", value=0)
        ]
    calls = [
        call("set_display", **{name: on}) for name in clause.take("channel", "legend", "arrows")
    ]
    if not (clause.has("topic", "them") and clause.context.them) and clause.take(
        "channel", "label"
    ):
        calls.append(call("set_labels", show="all" if on else "none"))
    return calls


def read_labels(clause: Clause) -> list[ToolCall]:
    if not clause.take("channel", "label"):
        return []
    if fewer := clause.has("amount") and len(clause.left) == 1 and not clause.has("part"):
        fewer = clause.take("amount") == ["low"]
        return [call("set_labels", show="auto" if fewer else "all")]
    if clause.has("change") and not clause.has("column"):
        clause.take("channel", "size")
        factor = _factor(clause, clause.take("change", "bigger", "smaller"))
        return (
            [call("resize", visual="node_label", factor=round(factor**0.5, 2))]
            if factor and factor > 0
            else []
        )
    clause.take("verb", "only")
    if these := target(clause, numbers=True):
        return [call("set_labels", show="none" if clause.negated() else "all", **these)]
    if name := clause.take_one("column"):
        return [call("apply_metric_to_visual", metric=name, visual="node_label")]
    return []


def read_layout(clause: Clause) -> list[ToolCall]:
    asked, name = clause.take("channel", "layout"), clause.take_one("layout")
    columns = clause.take("column")
    if len(columns) == 2 and (asked or name == "geographic") and name in (None, "geographic"):
        name = ", ".join(sorted(columns, key=lambda column: plain(column) in LATITUDES))
    elif len(columns) == 1 and name == "bipartite":
        name = f"bipartite, {columns[0]}"
    elif columns == ["bipartite"] and asked and not name:
        name = "bipartite"
    elif columns or not name:
        return []
    return [call("change_layout", name=name)]


def read_style(clause: Clause) -> list[ToolCall]:
    changes, paints = clause.take("change"), clause.take("color")
    channels = [*clause.take("channel", "size", "color", "width"), *map(CHANNEL_OF.get, changes)]
    channels += ["color"] * bool(paints or clause.has("palette"))
    channels += ["size"] * (clause.has("times") and not channels)
    is_border = bool(clause.take("channel", "border"))
    if paints:
        clause.take("verb", "highlight", "ask")
    # With one colour, "the hubs" are a few nodes to paint. Otherwise they are one end of a scale.
    painting = len(paints) == 1 and (clause.has("role") or not clause.has("link", "by"))
    ranging = not (paints or changes) and clause.has("link", "between", "from", "after")
    these = None if ranging else target(clause, FEW if painting else None)
    spoken = None if these else trend(clause)
    if (
        not (these or spoken)
        and clause.has("topic", "it")
        and clause.has("link", "by")
        and clause.context.it
    ):
        spoken = Trend(clause.column(clause.context.it))
    column = (
        spoken.column if spoken else these and "metric" in these and clause.column(these["metric"])
    )
    if is_border and not channels:
        channels = ["color" if spoken and spoken.column.kind == "category" else "width"]
    visuals = _visuals(
        clause, list(dict.fromkeys(channels)), bool(column and column.of == "edge"), bool(these)
    )
    if spoken:
        clause.take("verb", "count", "compute")
        return _mappings(clause, visuals, spoken, changes, paints)
    if not these and (
        clause.has("scale")
        or clause.has("palette")
        or clause.has("topic", "reverse")
        or len(clause.all("number")) == 2
        or len(paints) == 2
    ):
        return _remappings(clause, visuals, paints)
    calls = [_fixed(clause, visual, these, changes, paints) for visual in visuals]
    return [each for each in calls if each] if all(calls) else []


def _visuals(
    clause: Clause, channels: list[Any], of_edges: bool = False, picked: bool = False
) -> list[str]:
    """The visuals that these channels are, on the parts that the clause names."""
    is_border = any(m[2:4] == ("channel", "border") for m in clause.mentions)
    nodes, edges = clause.has("part", "node"), bool(channels and clause.take("part", "edge"))
    visuals = []
    for channel in channels:
        aspect = "color" if channel == "color" else "width"
        if is_border:
            visuals.append(f"node_border_{aspect}")
            continue
        on_edges = edges or (
            not nodes and (channel == "width" or (of_edges and channel == "color"))
        )
        # "The edges of node 5" are not node 5.
        if not on_edges or (nodes and not picked):
            visuals.append("node_color" if channel == "color" else "node_size")
        visuals += [f"edge_{aspect}"] * on_edges
    return list(dict.fromkeys(visuals))


def _mapping(clause: Clause, visual: str, paints: list[str]) -> dict[str, Any]:
    mapping = {"scale": clause.take_one("scale")}
    if visual.endswith("color"):
        mapping["palette"] = clause.take_one("palette")
        mapping["range"] = ["#e3e6ea", *paints] if len(paints) == 1 else paints
    elif len(clause.all("number")) == 2:
        mapping["range"] = [clause.use(mention) for mention in clause.all("number")]
        clause.take("amount")
    return {key: value for key, value in mapping.items() if value}


def _mappings(
    clause: Clause, visuals: list[str], spoken: Trend, changes: list[str], paints: list[str]
) -> list[ToolCall]:
    reverse = bool(clause.take("topic", "reverse")) ^ (spoken.end == "bottom")
    reverse ^= bool(changes) and changes[0] in LESSENING
    # Of two colours, the first goes with the end that is named first.
    reverse ^= len(paints) == 2 and bool(spoken.end)
    calls = []
    for visual in visuals:
        name, is_color = spoken.column.name, visual.endswith("color")
        if is_color and len(paints) == 1 and len(visuals) > 1:
            few = {"metric": name, "criteria": FEW[spoken.end]} if spoken.end else {}
            calls.append(call("set_style", visual=visual, value=paints[0], **few))
            continue
        if name == "weight" and spoken.column.of == "edge" and visual.startswith("node"):
            name = "weighted_degree"
        mapping = _mapping(clause, visual, paints) | ({"reverse": True} if reverse else {})
        more = {"mapping": mapping} if mapping else {}
        calls.append(call("apply_metric_to_visual", metric=name, visual=visual, **more))
    return calls


def _remappings(clause: Clause, visuals: list[str], paints: list[str]) -> list[ToolCall]:
    """Another scale, range or palette for what is mapped already."""
    rules = {visual: rule for visual, rule in clause.measures.state.rules.items() if rule.metric}
    # "Log scale" names no visual, though "scale" alone would.
    visual = visuals[0] if len(visuals) == 1 else next(reversed(rules), "node_size")
    rule = rules.get(visual)  # type: ignore[call-overload]
    if len(visuals) > 1 or (rule is None and visual != "node_size"):
        return []
    mapping = rule.mapping.model_dump(exclude_defaults=True) if rule else {}
    if clause.has("palette"):
        mapping.pop("range", None)
    mapping |= _mapping(clause, visual, paints)
    if clause.take("topic", "reverse"):
        mapping["reverse"] = not mapping.get("reverse")
    metric = rule.metric if rule else "degree"
    return [call("apply_metric_to_visual", metric=metric, visual=visual, mapping=mapping)]


def _fixed(
    clause: Clause, visual: str, these: dict[str, Any] | None, changes: list[str], paints: list[str]
) -> ToolCall | None:
    usual = usual_size(len(clause.measures.graph)) if visual == "node_size" else 1.5
    same = clause.take("topic", "same")
    value: str | float | None
    if visual.endswith("color"):
        greys = [GREYS[change] for change in changes if change in GREYS and visual != "node_color"]
        if len(paints) > 1 or (paints and {*changes} & {*GREYS}):
            return None
        value = next(iter(paints or greys), None)
        if value is None and same:
            return call("reset", what=visual)
    elif factor := _factor(clause, changes):
        if not these:
            return call("resize", visual=visual, factor=factor)
        value = round(usual * factor * (2.5 if factor > 1 else 1), 1)
    else:
        numbers = clause.all("number")
        bordered = visual == "node_border_width"
        value = clause.use(numbers[0]) if numbers else round(usual, 1) if same or bordered else None
    return None if value is None else call("set_style", visual=visual, value=value, **these or {})


def _factor(clause: Clause, changes: list[str]) -> float | None:
    """By how much sizes are multiplied, unless a size is given outright."""
    sizing = [change for change in changes if change not in GREYS]
    less = any(change in LESSENING for change in sizing)
    if named := clause.take_one("times"):
        return 1 / float(named) if less and float(named) > 1 else float(named)
    if not (numbers := clause.all("number")):
        return (1 / STEP if less else STEP) if sizing else None
    unit = clause.take_one("unit", "times", "percent")
    if unit is None or (amount := float(clause.use(numbers[0]))) <= 0:
        return None
    if unit == "times":
        return 1 / amount if less and amount > 1 else amount
    return (1 - amount / 100 if less else 1 + amount / 100) if sizing else amount / 100
