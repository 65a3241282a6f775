"""Charts in which an area is a share: pies, funnels and treemaps."""

from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts import captions, wording
from nl2viz_widget.charts.colors import MUTED, colors_for
from nl2viz_widget.charts.encoding import Unsuitable
from nl2viz_widget.charts.labels import Rest, distinct_labels, label
from nl2viz_widget.charts.option import overlays
from nl2viz_widget.charts.option.figure import Figure, Json, plain_value, tip
from nl2viz_widget.charts.order import Array, drawn_order
from nl2viz_widget.charts.reduce.categories import top_categories
from nl2viz_widget.charts.reduce.sql import sql
from nl2viz_widget.charts.reduce.statistics import statistic
from nl2viz_widget.charts.selection import Pick, pick_of
from nl2viz_widget.charts.spec import ChartSpec, NumberFormat
from nl2viz_widget.core.text import listing, tr

# How many marks can be told apart, and how many are kept when there are more.
LIMITS = {"pie": (16, 9), "funnel": (20, 12), "treemap": (400, 200), "sankey": (300, 150)}


def parts_of(figure: Figure) -> tuple[pd.DataFrame, list[str], float]:
    """The largest rows in drawn order, the columns that name them, and the sum of all rows."""
    spec, rows = figure.spec, figure.rows
    y, keys = spec.y[0], [name for name in (spec.x, spec.series, spec.facet) if name]
    if statistic(rows, y, "min") < 0:
        below = rows.frame[rows[y].numbers(rows.frame[y]) < 0]
        names = listing((label(value, rows[keys[0]]) for value in below[keys[0]]), most=4)
        reason = tr("Negative values have no share of a whole: {names}.", names=names or y)
        raise Unsuitable(reason, "bar")
    if spec.kind != "funnel" and (shared := [k for k in keys if k in rows.overlap.dimensions]):
        raise Unsuitable(wording.overlap(rows[shared[0]].label), "bar")
    most, keep = (spec.top, spec.top) if spec.top else LIMITS[spec.kind]
    if rows.whole:
        frame = figure.finite(rows.frame, [y])
        total = float(np.nansum(rows[y].numbers(frame[y])))
    else:
        each_row = spec.but(series=None, facet=None, top=most + 1, y=(y, *keys[1:]))
        each_row = each_row.but(sort=spec.sort.but(by="value", descending=True))
        frame = figure.finite(top_categories(rows, each_row, [], most=most, keep=most), [y])
        total = rows.one(sql("sum(:v)", v=rows.finite(y)))[0]
    if not total > 0:
        raise Unsuitable(tr("The values add up to nothing, so they have no shares."), "bar")
    if missing := int(frame[y].isna().sum()):
        figure.notes.append(
            tr("Rows with no {column} are not drawn: {count}.", column=y, count=missing)
        )
    frame = frame.dropna(subset=[y])
    frame = frame.take(drawn_order(frame, rows.variables, spec))
    if len(frame) <= most:
        return frame, keys, total
    largest = np.sort(np.argsort(-rows[y].numbers(frame[y]), kind="stable")[:keep])
    shown = {"shown": f"{keep:,}", "total": f"{rows.count - missing:,}"}
    if spec.kind in ("funnel", "sankey"):
        figure.notes.append(tr("Only the top {shown} of {total} categories are drawn.", **shown))
        return frame.take(largest), keys, total
    figure.notes.append(
        tr("The top {shown} of {total} categories are drawn, and the rest as one.", **shown)
    )
    kept, others = frame.take(largest), frame[keys[0]].drop(frame.index[largest])
    rest = Rest(rows.count - missing - keep, tuple(others) if rows.whole and len(keys) == 1 else ())
    last = pd.DataFrame([{**dict.fromkeys(keys, rest), y: total - kept[y].astype(float).sum()}])
    return pd.concat([kept.astype(dict.fromkeys(keys, object)), last]), keys, total


def shows_amounts(spec: ChartSpec) -> bool:
    """A pie or a sankey diagram adds them to its labels once the user asks about them."""
    return spec.number_format != NumberFormat() if spec.labels is None else spec.labels


def draw_slices(figure: Figure) -> None:
    """A pie or a funnel."""
    spec, rows = figure.spec, figure.rows
    y = rows[spec.y[0]]
    frame, keys, total = parts_of(figure)
    paths = list(frame[keys].itertuples(index=False, name=None))
    names = distinct_labels([_name(figure, keys, path) for path in paths])
    values = y.numbers(frame[y.name])
    figure.add_table([(keys[0], names), (y.name, frame[y.name])])
    figure.option["color"] = _colors(figure, names, paths, values, alike=spec.kind == "funnel")
    figure.option["legend"] = {"data": names, "show": spec.legend != "auto" or spec.labels is False}
    form = figure.value_format(y)
    series: Json = {"type": spec.kind, "name": y.label, "encode": {"itemName": 0, "value": 1}}
    series["hints"] = {"heading": tip(0, ""), "tips": [tip(1, y.label, form)]}
    series["label"] = {"show": spec.labels is not False}
    if spec.kind == "pie":
        series["radius"] = ["38%", "64%"] if spec.ring else "64%"
        series["label"]["formatter"] = "{b}: {d}%"
        series["hints"] |= {"whole": total}
        figure.hints["labels"] = shows_amounts(spec)
        if spec.ring and (y.additive or not y.label) and not y.percent and not rows.limited:
            series["hints"]["centre"] = [figure.text(total, y), tr("Total")]
        figure.caption = captions.of_shares(figure, y, names, values, total, _is_rest(paths))
    else:
        series |= {"sort": "none", "gap": 3, "min": 0, "max": plain_value(float(values.max()))}
        series["hints"] |= {"whole": float(values[0])}
        figure.caption = captions.of_funnel(figure, y, names, values)
    overlays.hint_partial(series, rows.is_partial(frame))
    figure.add_series(series, lambda at: _pick(figure, keys, paths[at]))
    figure.note_unused()


def draw_treemap(figure: Figure) -> None:
    y = figure.rows[figure.spec.y[0]]
    frame, keys, total = parts_of(figure)
    values = y.numbers(frame[y.name])
    nodes: dict[tuple[str, ...], Json] = {(): {}}
    paths: list[tuple[Any, ...]] = []
    for path, value in zip(frame[keys].itertuples(index=False, name=None), values, strict=True):
        names = tuple(label(part, figure.rows[key]) for part, key in zip(path, keys, strict=True))
        for depth in range(1, 2 if isinstance(path[0], Rest) else len(keys) + 1):
            if names[:depth] not in nodes:
                nodes[names[:depth]] = {"name": names[depth - 1], "value": 0.0, "pick": len(paths)}
                nodes[names[: depth - 1]].setdefault("children", []).append(nodes[names[:depth]])
                paths.append(path[:depth])
            nodes[names[:depth]]["value"] += float(value)
    top: list[Json] = nodes[()]["children"]
    names_on_top, sizes = [node["name"] for node in top], np.array([node["value"] for node in top])
    top_paths = [paths[node["pick"]] for node in top]
    alike = len(keys) == 1 and len(top) > 10
    for node, color in zip(
        top, _colors(figure, names_on_top, top_paths, sizes, alike=alike), strict=True
    ):
        node["itemStyle"] = {"color": color}
    figure.add_series(
        {"type": "treemap", "name": y.label, "data": top, "roam": False, "nodeClick": False}
        | {"breadcrumb": {"show": False}, "label": {"show": figure.spec.labels is not False}}
        | {"itemStyle": {"gapWidth": 1}, "upperLabel": {"show": False}, "visibleMin": 0}
        | {"hints": {"tips": [tip(0, y.label, figure.value_format(y))], "whole": total}},
        lambda at: _pick(figure, keys, paths[at]),
    )
    figure.caption = captions.of_shares(figure, y, names_on_top, sizes, total, _is_rest(top_paths))
    figure.note_unused()


def _is_rest(paths: list[tuple[Any, ...]]) -> Array:
    return np.array([isinstance(path[0], Rest) for path in paths])


def _name(figure: Figure, keys: list[str], path: tuple[Any, ...]) -> str:
    parts = path[:1] if isinstance(path[0], Rest) else path
    return " / ".join(label(part, figure.rows[key]) for part, key in zip(parts, keys, strict=False))


def _pick(figure: Figure, keys: list[str], path: tuple[Any, ...]) -> Pick:
    picks = (pick_of(figure.rows[key], part) for part, key in zip(path, keys, strict=False))
    return {name: wanted for pick in picks for name, wanted in pick.items()}


def _colors(
    figure: Figure, names: list[str], paths: list[tuple[Any, ...]], values: Array, *, alike: bool
) -> list[str]:
    figure.names += names
    rest = _is_rest(paths)
    lit = overlays.highlighted(figure, names, np.where(rest, np.nan, values))
    colors = colors_for(
        figure.spec.but(highlight=tuple(names[at] for at in lit)), names, alike=alike
    )
    return [MUTED if folded else color for color, folded in zip(colors, rest, strict=True)]
