"""Flows from one category to the next."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from nl2viz_widget.charts.colors import colors_for
from nl2viz_widget.charts.labels import label
from nl2viz_widget.charts.option.figure import Figure, tip
from nl2viz_widget.charts.option.overlays import highlighted
from nl2viz_widget.charts.option.wholes import parts_of, shows_amounts
from nl2viz_widget.charts.selection import Pick, pick_of
from nl2viz_widget.core.text import tr

# A node is its label within its stage.
Node = tuple[int, str]


def draw_sankey(figure: Figure) -> None:
    rows, y = figure.rows, figure.rows[figure.spec.y[0]]
    frame, keys, total = parts_of(figure)
    columns = [[label(value, rows[key]) for value in frame[key]] for key in keys]
    stages = [0, 0] if _chains(columns) else range(len(keys))
    flows: dict[tuple[Node, Node], float] = {}
    picks: dict[Any, Pick] = {}
    for step in range(len(keys) - 1):
        pair = keys[step : step + 2]
        for at, value in enumerate(y.numbers(frame[y.name])):
            ends = tuple((stages[step + end], columns[step + end][at]) for end in (0, 1))
            flows[ends[0], ends[1]] = flows.get((ends[0], ends[1]), 0) + float(value)
            own = [pick_of(rows[key], frame[key].iloc[at]) for key in pair]
            picks |= {ends[1]: own[1], **picks, ends[0]: own[0], ends: {**own[0], **own[1]}}
    leaving, arriving = Counter[Node](), Counter[Node]()
    for (source, target), value in flows.items():
        leaving[source] += value  # type: ignore[assignment]
        arriving[target] += value  # type: ignore[assignment]
    sizes = leaving | arriving
    nodes = sorted({end for ends in flows for end in ends}, key=lambda n: (n[0], -sizes[n], n[1]))
    names = list(dict.fromkeys(name for _, name in nodes))
    figure.names += names
    lit = highlighted(
        figure, [name for _, name in nodes], np.array([sizes[n] for n in nodes], float)
    )
    look = figure.spec.but(highlight=tuple(nodes[at][1] for at in lit))
    colors = dict(zip(names, colors_for(look, names), strict=True))
    place = {mark: at for at, mark in enumerate([*nodes, *flows])}
    data = [
        {"id": f"node {at}", "name": name, "pick": at, "itemStyle": {"color": colors[name]}}
        for at, (_, name) in enumerate(nodes)
    ]
    links = [
        {"source": f"node {place[source]}", "target": f"node {place[target]}", "value": value}
        | {"pick": place[source, target], "name": f"{source[1]} → {target[1]}"}
        for (source, target), value in flows.items()
    ]
    figure.hints["labels"] = shows_amounts(figure.spec)
    ordered = [picks[mark] for mark in place]
    figure.add_series(
        {"type": "sankey", "name": y.label, "data": data, "links": links, "draggable": False}
        | {"nodeWidth": 14, "label": {"show": figure.spec.labels is not False, "formatter": "{b}"}}
        | {"lineStyle": {"color": "source", "opacity": 0.35}, "emphasis": {"focus": "adjacency"}}
        | {"hints": {"tips": [tip(0, y.label, figure.value_format(y))], "whole": total}},
        ordered.__getitem__,
    )
    (source, target), largest = max(flows.items(), key=lambda flow: flow[1])
    figure.caption = tr(
        "The largest flow is from {source} to {target}: {value}.",
        source=source[1],
        target=target[1],
        value=figure.text(largest, y),
    )
    figure.note_unused()


def _chains(columns: list[list[str]]) -> bool:
    """Whether the rows are links of one diagram, as when A leads to B and B to C, with no loop."""
    if len(columns) != 2 or not set(columns[0]) & set(columns[1]):
        return False
    graph = TopologicalSorter[str]()
    for source, target in zip(*columns, strict=True):
        graph.add(target, source)
    try:
        graph.prepare()
    except CycleError:
        return False
    return True
