"""Histograms and box plots."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts import captions
from nl2viz_widget.charts.choose import MOST_PANELS, MOST_SERIES
from nl2viz_widget.charts.colors import colors_for
from nl2viz_widget.charts.labels import label, range_text
from nl2viz_widget.charts.option import axes, overlays
from nl2viz_widget.charts.option.figure import Figure, Json, format_hint, tip
from nl2viz_widget.charts.option.traces import Trace, groups_of, traces_of
from nl2viz_widget.charts.order import Array, drawn_order
from nl2viz_widget.charts.reduce.bins import NUDGE, Bins, bin_counts, bins_for
from nl2viz_widget.charts.reduce.boxes import boxes
from nl2viz_widget.charts.reduce.categories import largest_groups
from nl2viz_widget.charts.reduce.sql import sql
from nl2viz_widget.charts.reshape import count_variable
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.selection import Pick, Range, pick_of
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr

MOST_BOXES = 60
_BOX = ("nv_low", "nv_q1", "nv_median", "nv_q3", "nv_high")


def draw_histogram(figure: Figure) -> None:
    spec, rows = figure.spec, figure.rows
    overlays.refuse_stacked_log(figure)
    most_series = MOST_PANELS if spec.small_multiples else MOST_SERIES
    for name, most in ((spec.facet, MOST_PANELS), (spec.series, most_series)):
        rows = largest_groups(rows, name, None, figure.notes, most=most, keep=most)
    binned = [rows[name] for name in dict.fromkeys((spec.x, *spec.y))]
    keys = [name for name in (spec.series, spec.facet) if name]
    if len(binned) == 1 and figure.window:  # the bins divide the range that the user gave
        value, (low, high) = rows.number(binned[0].name), figure.window[binned[0].name]
        in_range = sql(":v BETWEEN :low AND :high", v=value, low=low, high=high)
        rows = rows.within(rows.select(sql("*")).where(in_range))
        outside = f"{figure.rows.count - rows.count:,}"
        figure.notes.append(tr("Rows outside the range are not counted: {count}.", count=outside))
    choices: Any = {"count": spec.bins, "width": spec.bin_width}
    log = spec.x_axis.scale == "log"
    bins = {v: bins_for(rows, v.name, **choices, log=log and v.is_number) for v in binned}
    counts = [bin_counts(rows, v.name, bins[v], keys).assign(nv_of=v.name) for v in binned]
    frame = pd.concat(counts, ignore_index=True)
    traces, titles = traces_of(figure, frame, binned, spec.series)
    heights = [_heights(frame, trace, bins[trace.measure]) for trace in traces]
    panels = [[at for at, t in enumerate(traces) if t.panel == p] for p in range(len(titles))]
    totals = [np.sum([heights[at] for at in inside], axis=0) for inside in panels]
    percent = spec.stack == "percent"
    count = replace(count_variable(rows), percent=percent)
    reach = (
        np.array([0.0, 1.0])
        if percent
        else np.concatenate(heights if spec.stack == "none" else totals)
    )
    y_marks, y_reach = overlays.reference_lines(figure, "y", count)
    xs, ys = [], []
    for inside, total in zip(panels, totals, strict=True):
        variable = traces[inside[0]].measure
        for at in inside:
            shown = heights[at] / np.maximum(total, 1) if percent else heights[at]
            _add_bins(figure, traces[at], bins[variable], count, shown, alone=len(inside) == 1)
        x_marks, x_reach = overlays.reference_lines(figure, "x", variable)
        overlays.mark_lines(figure.series[-1], [*x_marks, *y_marks])
        xs.append(_bin_axis(figure, variable, bins[variable], x_reach, named=len(binned) == 1))
        spread = np.append(reach if len(binned) == 1 else total, y_reach)
        name = tr("Share") if percent else count.label
        chosen, fixed = axes.of_values(spec), len(titles) > 1 or bool(y_marks)
        ys.append(axes.value_axis(name, format_hint(count), chosen, spread, zero=True, fixed=fixed))
    for variable, of in bins.items():
        _note_left_out(figure, variable, of.left_out, log=of.log)
    if len(binned) == 1:
        figure.spans["x"] = axes.value_span(binned[0])
    axes.add_panels(figure, titles, xs, ys)
    figure.option["tooltip"] = {"trigger": "axis"}
    first = bins[binned[0]]
    overall = np.sum(
        [h for h, t in zip(heights, traces, strict=True) if t.measure is binned[0]], axis=0
    )
    names = _bin_names(figure, binned[0], first)
    figure.caption = captions.of_bins(figure, binned[0], first, names, overall)
    figure.note_unused()


def _heights(frame: pd.DataFrame, trace: Trace, bins: Bins) -> Array:
    own = frame.take(trace.rows)
    own = own[own["nv_of"] == trace.measure.name]
    return np.bincount(own["nv_bin"], own["nv_count"].to_numpy(float), bins.count)


def _tidy(variable: Variable, numbers: Array) -> Array:
    """From the engine's numbers back to tidy values."""
    if not variable.is_time:
        return numbers
    return np.round(numbers * 1e6).astype("datetime64[us]")


def _one_integer_each(variable: Variable, bins: Bins) -> bool:
    return variable.kind == "integer" and bins.width == 1 and not bins.log and bins.start % 1 == 0


def _bin_names(figure: Figure, variable: Variable, bins: Bins) -> list[str]:
    edges = _tidy(variable, bins.at(np.arange(bins.count + 1)))
    if variable.is_time:
        texts = [label(edge, replace(variable, grain="day")) for edge in edges]
    else:
        texts = [figure.text(edge, variable) for edge in edges]
        if len(set(texts)) < len(texts):
            texts = [label(edge, variable) for edge in edges]
    if _one_integer_each(variable, bins):
        return texts[:-1]
    return [range_text(low, high) for low, high in pairwise(texts)]


def _add_bins(
    figure: Figure, trace: Trace, bins: Bins, count: Variable, heights: Array, *, alone: bool
) -> None:
    spec, variable = figure.spec, trace.measure
    places = np.arange(bins.count + 1)
    edges = pd.Series(_tidy(variable, bins.at(places))).tolist()
    middles = _tidy(
        variable, bins.at(places[:-1] + (0 if _one_integer_each(variable, bins) else 0.5))
    )
    shown = np.where(heights > 0, heights, np.nan) if spec.y_axis.scale == "log" else heights
    names = _bin_names(figure, variable, bins)
    table = figure.add_table([(variable.name, middles), (count.name, shown), ("bin", names)])
    tips = [tip(1, trace.name if spec.series else count.label, format_hint(count))]
    series: Json = {"type": "bar", "name": trace.name, "color": trace.color, "datasetIndex": table}
    series |= axes.on_axes(figure, trace.panel, 0, 1)
    series |= {"barCategoryGap": "4%", "label": {"show": bool(spec.labels)}}
    series["hints"] = {"heading": tip(2, ""), "tips": tips}
    if spec.stack != "none":
        series["stack"] = f"panel {trace.panel}"
    elif not alone:
        series |= {"barGap": "-100%", "itemStyle": {"opacity": 0.6}}
    if alone and (lit := overlays.highlighted(figure, [], heights)):
        look = spec.but(highlight=(names[lit[0]],), colors=(trace.color,), palette="default")
        series |= {"colorBy": "data", "color": colors_for(look, names, alike=True)}
        series["encode"]["itemName"] = 2

    def pick(at: int) -> Pick:
        # The same nudge as in the counts, so that a bin picks the rows that it shows.
        low, high, last = edges[at], edges[at + 1], at == bins.count - 1
        if not variable.is_time:
            slack = (high - low) * NUDGE
            low, high = low - slack, high + (slack if last else -slack)
        return {**trace.pick, variable.name: Range(low, high, closed=last)}

    figure.add_series(series, pick)


def _bin_axis(figure: Figure, variable: Variable, bins: Bins, reach: Array, *, named: bool) -> Json:
    chosen, form = figure.spec.x_axis, figure.value_format(variable)
    shift = 0.5 if _one_integer_each(variable, bins) else 0
    ends = _tidy(variable, bins.at(np.array([0, bins.count]) - shift))
    if variable.is_time:
        return axes.time_axis(variable, form, chosen, ends, fixed=True) | {"containShape": False}
    name = variable.label if named else ""
    axis = axes.value_axis(name, form, chosen, np.append(ends, reach), tight=True)
    return (
        axis | {"containShape": False} | ({"minInterval": 1} if variable.kind == "integer" else {})
    )


def _note_left_out(figure: Figure, variable: Variable, count: int, *, log: bool = False) -> None:
    told = {"column": variable.label, "count": f"{count:,}"}
    if count and log:
        figure.notes.append(tr("Rows with no {column} above zero are not drawn: {count}.", **told))
    elif count:
        figure.notes.append(tr("Rows with no {column} are not drawn: {count}.", **told))


def draw_box(figure: Figure) -> None:
    spec, rows, notes = figure.spec, figure.rows, figure.notes
    for name, most in (
        (spec.facet, MOST_PANELS),
        (spec.x, min(spec.top or MOST_BOXES, MOST_BOXES)),
    ):
        rows = largest_groups(rows, name, None, notes, most=most, keep=most)
    measures = [rows[name] for name in spec.y]
    keys = [name for name in (spec.x, spec.facet) if name]
    parts = [boxes(rows, m.name, keys).assign(nv_of=m.name) for m in measures]
    for measure, part in zip(measures, parts, strict=True):
        if part.empty:
            raise ToolError(
                tr("{column} has no values to draw. Ask for another.", column=measure.name)
            )
        _note_left_out(figure, measure, rows.count - int(part["nv_count"].sum()))
    frame = pd.concat(parts, ignore_index=True)
    if spec.y_axis.scale == "log" and frame["nv_min"].min() <= 0:
        raise ToolError(
            tr("A log scale cannot show a box that reaches zero. Keep the linear scale.")
        )
    names, values = _box_names(figure, rows, frame, parts[0])
    figure.names += names
    groups = [measures] if not spec.small_multiples else [[measure] for measure in measures]
    titles: list[str] = []
    xs, ys = [], []
    for facet in groups_of(figure, frame, spec.facet):
        for group in groups:
            scaled = frame[frame["nv_of"].isin([measure.name for measure in group])]
            shown = names if spec.x or len(groups) == 1 else [group[0].label]
            inside = scaled[facet.rows[scaled.index]].sort_values("nv_place")
            marks, reach = overlays.reference_lines(figure, "y", group[0])
            overlays.mark_lines(
                _add_boxes(figure, inside, group[0], len(titles), facet.pick), marks
            )
            apart = group[0].label if len(groups) > 1 and spec.x else ""
            titles.append(" ".join(filter(None, (facet.name, apart))))
            figure.panels.append(facet.pick)
            xs.append(axes.category_axis(shown, rows[spec.x] if spec.x else None, spec.x_axis))
            spread = np.concatenate([scaled["nv_min"], scaled["nv_max"], reach]).astype(float)
            name = group[0].label if len(measures) == 1 else ""
            form = figure.value_format(group[0])
            ys.append(axes.value_axis(name, form, spec.y_axis, spread, fixed=True))
    if spec.x:
        figure.spans["x"] = axes.category_span(rows[spec.x], values)
    if len(measures) == 1:
        figure.spans["y"] = axes.value_span(measures[0])
    axes.add_panels(figure, titles, xs, ys)
    figure.caption = captions.of_boxes(figure, measures[0], frame[frame["nv_of"] == spec.y[0]])
    notes.append(tr("Whiskers reach the last value within 1.5 times the box's length."))
    figure.note_unused()


def _box_names(
    figure: Figure, rows: Rows, frame: pd.DataFrame, first: pd.DataFrame
) -> tuple[list[str], list[Any]]:
    """The labels along the axis, and their values. Each box gets `nv_name` and `nv_place`."""
    spec, x = figure.spec, figure.spec.x
    if x:
        by_median = spec.but(y=("nv_median",), facet=None)
        medians = first.groupby(x, dropna=False, sort=False)["nv_median"].transform("median")
        candidates = [rows.frame] if spec.sort.by == "query" else []
        candidates += [first.assign(nv_median=medians), frame]
        every = pd.concat([part.filter([x, "nv_median"]).drop_duplicates(x) for part in candidates])
        every = every.drop_duplicates(x)
        ordered = every[x].take(drawn_order(every, rows.variables, by_median))
        drawn = {label(value, rows[x]) for value in frame[x]}
        values = [value for value in ordered if label(value, rows[x]) in drawn]
        names = figure.labels(values, rows[x])
        place = {label(value, rows[x]): at for at, value in enumerate(values)}
        frame["nv_place"] = [place[label(value, rows[x])] for value in frame[x]]
    else:
        values, names = [], [rows[name].label for name in spec.y]
        frame["nv_place"] = frame["nv_of"].map(spec.y.index)
    frame["nv_name"] = [names[at] for at in frame["nv_place"]]
    return names, values


def _add_boxes(
    figure: Figure, frame: pd.DataFrame, measure: Variable, panel: int, pick: Pick
) -> Json:
    spec, form = figure.spec, figure.value_format(measure)
    x = figure.rows[spec.x] if spec.x else None
    names = list(frame["nv_name"])
    words = [
        tr("Lower whisker"),
        tr("First quartile"),
        tr("Median"),
        tr("Third quartile"),
        tr("Upper whisker"),
    ]
    stats = [(word, frame[key].to_numpy(float)) for word, key in zip(words, _BOX, strict=True)]
    sizes = [
        (tr("Rows"), frame["nv_count"].to_numpy(float)),
        (tr("Outliers"), frame["nv_outliers"].to_numpy(float)),
    ]
    table = figure.add_table([(x.name if x else "", names), *stats, *sizes])
    tips = [tip(at, words[at - 1], form) for at in range(5, 0, -1)]
    tips += [tip(at, name, {}) for at, (name, _) in enumerate(sizes, 6)]
    lit = overlays.highlighted(figure, names, frame["nv_median"].to_numpy(float))
    look = spec.but(highlight=tuple(names[at] for at in lit))
    colors = colors_for(look, names, alike=True) or colors_for(spec, [""])
    keys = [pick_of(x, value) for value in frame[x.name]] if x else [{}] * len(frame)
    series = figure.add_series(
        {"type": "boxplot", "name": measure.label, "datasetIndex": table}
        | axes.on_axes(figure, panel, 0, [1, 2, 3, 4, 5])
        | {"layout": "vertical" if spec.horizontal else "horizontal", "boxWidth": [4, 64]}
        | ({"colorBy": "data", "color": colors} if len(set(colors)) > 1 else {"color": colors[0]})
        | {"itemStyle": {"borderWidth": 1.5}, "hints": {"heading": tip(0, ""), "tips": tips}},
        lambda at: {**pick, **keys[at]},
    )
    overlays.hint_partial(series, figure.rows.is_partial(frame))
    if spec.labels:
        medians, along = frame["nv_median"].to_numpy(float), np.array(names, object)
        right, up = (medians, along) if spec.horizontal else (along, medians)
        texts = [figure.text(median, measure) for median in medians]
        overlays.mark_points(series, right, up, texts, {"symbolSize": 0.1})
    owners = np.repeat(np.arange(len(frame)), frame["nv_points"].map(len).to_numpy(int))
    if owners.size:
        points = np.concatenate(list(frame["nv_points"]))
        of = list(frame["nv_of"])
        table = figure.add_table([("", [names[at] for at in owners]), (measure.name, points)])
        figure.add_series(
            {"type": "scatter", "name": tr("Outliers"), "datasetIndex": table, "symbolSize": 5}
            | axes.on_axes(figure, panel, 0, 1)
            | {"color": colors[0] if len(set(colors)) == 1 else overlays.INK, "progressive": 0}
            | {"itemStyle": {"opacity": 0.55}}
            | {"hints": {"heading": tip(0, ""), "tips": [tip(1, measure.label, form)]}},
            lambda at: {**pick, **keys[owners[at]], of[owners[at]]: (float(points[at]),)},
        )
    return series
