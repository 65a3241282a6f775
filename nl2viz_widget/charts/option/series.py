"""Bars, lines and areas, alone or on two axes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts import captions
from nl2viz_widget.charts.colors import colors_for
from nl2viz_widget.charts.fill import with_empty_periods
from nl2viz_widget.charts.labels import label
from nl2viz_widget.charts.option import axes, overlays
from nl2viz_widget.charts.option.figure import Figure, Json, format_hint, tip
from nl2viz_widget.charts.option.gather import gather, is_discrete, with_missing_periods
from nl2viz_widget.charts.option.partial import is_partial, mark_partial_periods
from nl2viz_widget.charts.option.traces import Line, Trace, traces_of
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.categories import slots
from nl2viz_widget.charts.reduce.statistics import summary
from nl2viz_widget.charts.selection import pick_of
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr

# A line of up to this many points shows each of them.
MOST_DOTS = 40


def draw_series(figure: Figure) -> None:
    spec = figure.spec
    figure.rows = rows = with_empty_periods(figure.rows, spec)
    overlays.refuse_stacked_log(figure)
    discrete = is_discrete(rows, spec)
    frame = gather(figure, discrete)
    traces, titles = traces_of(
        figure, frame, [rows[name] for name in spec.y], spec.series, spec.y[0]
    )
    shared = discrete or spec.stack != "none"
    lines = _aligned(figure, frame, traces, discrete) if shared else _apart(figure, frame, traces)
    figure.caption = captions.of_series(figure, frame)
    drawn = [_add(figure, line, lines, discrete, len(titles)) for line in lines]
    _highlight(figure, lines, drawn, discrete)
    mark_partial_periods(figure, lines, drawn)
    _add_axes(figure, lines, drawn, titles, discrete)
    for line in lines if spec.stack == "none" else ():
        if not _on_second_axis(figure, line):
            alone = len(lines) == len(titles)
            whole = np.where(is_partial(figure, line), np.nan, line.heights)
            overlays.add_trend(figure, line.trace, line.x, whole, alone=alone)
    if spec.kind == "bar":
        figure.hints["labels"] = spec.labels
    figure.option["tooltip"] = {"trigger": "axis"}
    figure.note_unused()


def _aligned(
    figure: Figure, frame: pd.DataFrame, traces: list[Trace], discrete: bool
) -> list[Line]:
    """One table, with a row for each place along x and a column for each trace."""
    spec, x = figure.spec, figure.rows[figure.spec.x]
    places = slots(frame, spec)
    keys = frame[x.name].to_numpy()[np.unique(places, return_index=True)[1]]
    if discrete:
        keys, places = with_missing_periods(keys, places, x, spec)
    along = np.array(figure.labels(keys, x), object) if discrete else keys
    columns = []
    for trace in traces:
        known = frame[trace.measure.name].to_numpy()
        values = np.full(len(keys), np.nan, known.dtype)
        if spec.stack != "none" and spec.kind != "bar":
            values[:] = 0  # a layer that is absent adds nothing, while a null is a gap
        values[places[trace.rows]] = known[trace.rows]
        columns.append(values)
    heights = [values.astype(float) for values in columns]
    names = [t.name if spec.series else t.measure.name for t in traces]
    table = [(x.name, along), *zip(names, columns, strict=True)]
    if spec.stack == "percent":
        heights = _shares(traces, heights)
        table += [(f"{name} %", share) for name, share in zip(names, heights, strict=True)]
    at = figure.add_table(table)
    return [
        Line(trace, keys, along, heights[place], at, place + 1)
        for place, trace in enumerate(traces)
    ]


def _apart(figure: Figure, frame: pd.DataFrame, traces: list[Trace]) -> list[Line]:
    """Each trace has its own values of x. Measures of the same rows share a table."""
    x, lines = figure.spec.x or "", []
    tables: dict[bytes, list[Trace]] = {}
    for trace in traces:
        if "nv_measure" in frame:
            own = frame["nv_measure"].to_numpy()[trace.rows] == trace.measure.name
            trace = replace(trace, rows=trace.rows[own])
        tables.setdefault(trace.rows.tobytes(), []).append(trace)
    for sharing in tables.values():
        part = frame.take(sharing[0].rows)
        at = figure.add_table(
            [(name, part[name]) for name in (x, *(t.measure.name for t in sharing))]
        )
        keys = part[x].to_numpy()
        for place, trace in enumerate(sharing, 1):
            values = part[trace.measure.name].to_numpy()
            lines.append(Line(trace, keys, keys, values.astype(float), at, place))
    return lines


def _shares(traces: list[Trace], heights: list[Array]) -> list[Array]:
    if any((values < 0).any() for values in heights):
        raise ToolError(tr("Negative values have no share of a whole. Stack them without 100%."))
    totals: dict[int, Array] = {}
    for trace, values in zip(traces, heights, strict=True):
        totals[trace.panel] = totals.get(trace.panel, 0) + np.nan_to_num(values)
    with np.errstate(invalid="ignore"):
        return [values / totals[t.panel] for t, values in zip(traces, heights, strict=True)]


def _on_second_axis(figure: Figure, line: Line) -> bool:
    return figure.spec.kind == "combo" and line.trace.measure.name != figure.spec.y[0]


def _add(figure: Figure, line: Line, lines: list[Line], discrete: bool, panels: int) -> Json:
    spec, trace, x = figure.spec, line.trace, figure.rows[figure.spec.x]
    second = _on_second_axis(figure, line)
    is_bar = spec.kind in ("bar", "combo") and not second
    form = format_hint(trace.measure) if second else figure.value_format(trace.measure)
    tips, shown = [tip(line.dimension, trace.name, form)], line.dimension
    if spec.stack == "percent":
        shown += len(lines)
        tips.append(tip(shown, "", {"style": "percent"}))
    series: Json = {"type": "bar" if is_bar else "line", "name": trace.name, "color": trace.color}
    series |= axes.on_axes(figure, trace.panel, 0, shown, second=panels * second)
    series |= {"datasetIndex": line.table} if line.table else {}
    series |= {"stack": f"panel {trace.panel}"} if spec.stack != "none" else {}
    series["label"] = {"show": bool(spec.labels)}
    series["hints"] = {"heading": tip(0, "", None if discrete else format_hint(x)), "tips": tips}
    if is_bar:
        series |= {
            "barMinWidth": 1,
            "barMaxWidth": 120,
            "large": not discrete and spec.stack == "none",
        }
    else:
        series |= _line_style(figure, line, len(lines) // panels, series["hints"])
    return figure.add_series(series, lambda at: {**pick_of(x, line.keys[at]), **trace.pick})


def _line_style(figure: Figure, line: Line, together: int, hints: Json) -> Json:
    spec, count = figure.spec, len(line.x)
    known = np.pad(np.isfinite(line.heights), 1)
    # A point between two gaps has no line to show it.
    stranded = np.flatnonzero(known[1:-1] & ~known[:-2] & ~known[2:]).tolist()
    filled = spec.kind == "area" or spec.stack != "none"
    few = count <= MOST_DOTS and together <= 5 and not filled
    dots = (few or bool(spec.labels)) if spec.markers is None else spec.markers
    width = 1 if count > 1500 else 1.5 if count > 200 or together > 6 or filled else 2.25
    style: Json = {
        # ECharts puts a value only on a symbol.
        "showSymbol": bool(dots or stranded or spec.labels),
        "symbol": "circle",
        "symbolSize": 6 if count <= MOST_DOTS else 3,
        "lineStyle": {"width": width + line.trace.lit},
        "smooth": spec.smooth,
        "z": 3 + line.trace.lit,
    }
    if style["showSymbol"]:
        style["showAllSymbol"] = True
        hints |= {} if dots else {"dotted": stranded}
    if spec.smooth:
        style["smoothMonotone"] = "x"
    if filled:
        style["areaStyle"] = {
            "opacity": 0.75 if spec.stack != "none" else 0.3 if together < 3 else 0.15
        }
    return style


def _highlight(figure: Figure, lines: list[Line], drawn: list[Json], discrete: bool) -> None:
    spec, x = figure.spec, figure.rows[figure.spec.x]
    if discrete:
        figure.names += list(lines[0].x)
    alone = len({line.trace.name for line in lines}) == 1
    peaks = np.array([summary(line.heights, spec.highlight_extreme or "max") for line in lines])
    extreme = overlays.highlighted(figure, [], peaks)
    for place, (line, series) in enumerate(zip(lines, drawn, strict=True)):
        labels = list(line.x) if discrete else []
        if spec.highlight and not discrete:
            labels = [label(key, x) for key in line.keys]
            figure.names += labels
        contends = line.heights if place in extreme else np.array([])
        lit = overlays.highlighted(figure, labels, contends)
        if series["type"] == "bar" and alone and discrete:
            look = spec.but(highlight=tuple(labels[at] for at in lit))
            if len(spec.colors) < 2 and spec.palette == "default":
                look = look.but(colors=(line.trace.color,))
            colors = colors_for(look, labels, alike=True)
            if set(colors) != {line.trace.color}:
                series |= {"colorBy": "data", "color": colors}
        elif series["type"] == "bar" and discrete and lit:
            side = "yAxis" if spec.horizontal else "xAxis"
            if (
                all(other.trace.panel != line.trace.panel for other in lines[:place])
                or contends.size
            ):
                bands = [[{side: labels[at]}, {side: labels[at]}] for at in lit]
                shade = {"color": "#e69f00", "opacity": 0.2}
                series["markArea"] = {"silent": True, "itemStyle": shade, "data": bands}
        elif spec.stack == "none":
            texts = [figure.text(line.heights[at], line.trace.measure) for at in lit]
            overlays.mark_points(series, line.x[lit], line.heights[lit], texts)


def _add_axes(
    figure: Figure, lines: list[Line], drawn: list[Json], titles: list[str], discrete: bool
) -> None:
    spec, x, several = figure.spec, figure.rows[figure.spec.x], len(titles) > 1
    categories = list(zip(lines[0].keys, lines[0].x, strict=True)) if discrete else None
    x_marks, x_reach = overlays.reference_lines(figure, "x", x, categories=categories)
    if discrete:
        along = axes.category_axis(list(lines[0].x), x, spec.x_axis)
        along["boundaryGap"] = spec.kind != "area" or len(lines[0].x) == 1
        figure.spans["x"] = axes.category_span(x, list(lines[0].keys))
    else:
        keys = np.concatenate([line.keys for line in lines])
        if x.is_time:
            along = axes.time_axis(x, format_hint(x), spec.x_axis, keys, fixed=several)
        else:
            spread = np.append(keys.astype(float), x_reach)
            along = axes.value_axis(x.label, format_hint(x), spec.x_axis, spread, tight=True)
        figure.spans["x"] = axes.value_span(x)
    first = [line for line in lines if not _on_second_axis(figure, line)]
    second = [line for line in lines if _on_second_axis(figure, line)]
    # Panels of different measures each have their own scale. Otherwise they share one.
    own_scales = spec.small_multiples and len(spec.y) > 1
    across = []
    for panel in range(len(titles)):
        inside = [line for line in first if line.trace.panel == panel]
        scaled = inside if own_scales and inside else first
        axis, y_marks = _value_axis(figure, scaled, fixed=several and not own_scales)
        across.append(axis | {"name": ""} if own_scales and spec.y_axis.name is None else axis)
        host = next(at for at, line in enumerate(lines) if line.trace.panel == panel)
        overlays.mark_lines(drawn[host], [*y_marks, *x_marks])
    if second:
        name = listing(dict.fromkeys(line.trace.measure.label for line in second), most=3)
        form, values = format_hint(second[0].trace.measure), _reach(second, stacked=False)
        axis = axes.value_axis(name, form, spec.y2_axis, values, zero=True, fixed=several)
        across += [
            axis | {"position": "right", "alignTicks": not {"min", "max"} & axis.keys()}
        ] * len(titles)
    if not discrete or len(lines[0].x) > MOST_DOTS:
        figure.hints["zoom"] = ["y" if spec.horizontal else "x"]
    axes.add_panels(figure, titles, [along] * len(titles), across)


def _value_axis(figure: Figure, lines: list[Line], *, fixed: bool) -> tuple[Json, list[Json]]:
    spec, measure = figure.spec, lines[0].trace.measure
    measures = list(dict.fromkeys(line.trace.measure for line in lines))
    name = listing(m.label for m in measures) if len(measures) < 3 else ""
    form, values = figure.value_format(measure), _reach(lines, stacked=spec.stack != "none")
    of_drawn: Callable[[Any], float] | None = None
    if spec.stack != "none" or len(measures) > 1:
        totals = (
            np.nansum([line.heights for line in lines], axis=0) if spec.stack != "none" else values
        )
        of_drawn = lambda which: summary(totals, which)  # noqa: E731
    if spec.stack == "percent":
        name, form = tr("Share of {measure}", measure=name) if name else "", {"style": "percent"}
        measure = replace(measure, percent=True)
    marks, reach = overlays.reference_lines(figure, "y", measure, of_drawn)
    fixed, values = fixed or bool(reach.size), np.append(values, reach)
    zero = spec.kind != "line" or spec.stack != "none"
    axis = axes.value_axis(name, form, axes.of_values(spec), values, zero=zero, fixed=fixed)
    return axis, marks


def _reach(lines: list[Line], *, stacked: bool) -> Array:
    """Where the marks end. A stack grows up with what is positive and down with the rest."""
    if not stacked:
        return np.concatenate([line.heights for line in lines])
    panels = {line.trace.panel for line in lines}
    layers = [np.nan_to_num([li.heights for li in lines if li.trace.panel == p]) for p in panels]
    ends = [clip(layer, 0).sum(axis=0) for layer in layers for clip in (np.maximum, np.minimum)]
    return np.concatenate(ends)
