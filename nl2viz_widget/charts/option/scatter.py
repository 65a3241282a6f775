"""Scatter plots and bubbles."""

from typing import Any

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts import captions
from nl2viz_widget.charts.choose import MOST_PANELS, MOST_SERIES
from nl2viz_widget.charts.colors import MUTED, ramp
from nl2viz_widget.charts.labels import label, number_text
from nl2viz_widget.charts.option import axes, overlays
from nl2viz_widget.charts.option.figure import Figure, Json, format_hint, plain_value, tip
from nl2viz_widget.charts.option.gather import KEPT_SERIES, note_reduced
from nl2viz_widget.charts.option.traces import Trace, groups_of, traces_of
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.categories import (
    MOST_IN_ORDER,
    cut_note,
    fold_groups,
    largest_groups,
)
from nl2viz_widget.charts.reduce.points import WEIGHT, scatter_points
from nl2viz_widget.charts.reduce.sql import sql
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.selection import pick_of
from nl2viz_widget.charts.spec import Axis
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr

# From this many points, ECharts draws them in one go, without hover.
LARGE = 3000
MOST_NAMED_POINTS = 30
LARGEST_BUBBLE = 40


def draw_scatter(figure: Figure) -> None:
    spec, rows = figure.spec, figure.rows
    x, y = rows[spec.x], rows[spec.y[0]]
    series_name, shade = _colouring(figure)
    used = (spec.x, spec.y[0], spec.size, spec.series, spec.facet)
    title = next((v for v in rows.dimensions if v.name not in used and rows.whole), None)
    frame = _points(figure, series_name)
    traces, titles = traces_of(figure, _grouped(figure, frame, series_name), [y], series_name)
    several = len(titles) > 1
    along, x_axis, x_marks = _axis(figure, frame, "x", x, spec.x_axis, several)
    across, y_axis, y_marks = _axis(figure, frame, "y", y, spec.y_axis, several)
    columns = [(x, along), (y, across)]
    columns += [(v, frame[v.name].to_numpy()) for v in (spec.size and rows[spec.size], shade) if v]
    if title:
        columns.append((title, np.array([label(v, title) for v in frame[title.name]], object)))
        figure.names += list(columns[-1][1])
    heights = y.numbers(frame[y.name]) if y.is_number else np.full(len(frame), np.nan)
    lit = overlays.highlighted(figure, list(columns[-1][1]) if title else [], heights)
    hosts: dict[int, Json] = {}
    for trace in traces:
        series = _add(figure, frame, trace, columns, title)
        hosts.setdefault(trace.panel, series)
        own = [at for at in lit if at in trace.rows]
        names = [columns[-1][1][at] if title else figure.text(heights[at], y) for at in own]
        overlays.mark_points(series, along[own], across[own], names)
    for series in hosts.values():
        overlays.mark_lines(series, [*x_marks, *y_marks])
    _add_scales(figure, frame, shade)
    for trace in traces if y.is_number else ():
        alone = len(traces) == len(titles)
        overlays.add_trend(figure, trace, along[trace.rows], across[trace.rows], alone=alone)
    figure.hints["zoom"] = ["x", "y"]
    axes.add_panels(figure, titles, [x_axis] * len(titles), [y_axis] * len(titles))
    figure.caption = captions.of_points(figure, x, y)
    figure.note_unused(title.name if title else None)


def _colouring(figure: Figure) -> tuple[str | None, Variable | None]:
    """The column whose groups get colours, or else the one that a colour scale shows."""
    name, rows = figure.spec.series, figure.rows
    if not name:
        return None, None
    if rows[name].is_number and rows.distinct(rows[name]) > MOST_PANELS:
        return None, rows[name]
    most = MOST_PANELS if figure.spec.small_multiples else MOST_SERIES
    if rows.whole or largest_groups(rows, name, None, [], most=most, keep=most) is rows:
        return name, None
    figure.notes.append(tr("{column} has too many values to colour.", column=rows[name].label))
    return None, None


def _grouped(figure: Figure, frame: pd.DataFrame, name: str | None) -> pd.DataFrame:
    """Every point is drawn. Those of the smaller groups share a grey."""
    most = MOST_PANELS if figure.spec.small_multiples else MOST_SERIES
    if not name or (total := frame[name].nunique(dropna=False)) <= most:
        return frame
    figure.notes.append(cut_note(figure.rows, name, KEPT_SERIES, total, folded=True))
    return pd.concat(fold_groups(frame, name, np.ones(len(frame)), KEPT_SERIES)).sort_index()


def _reduced(figure: Figure, rows: Rows, series: str | None) -> pd.DataFrame:
    """The whole plot, and whatever is in view in more detail."""
    spec = figure.spec
    keys = [name for name in (series, spec.facet) if name]
    frame = scatter_points(rows, spec, keys, {})
    count = f"{rows.count:,}"
    note_reduced(figure, tr("Of {count} rows, those that overlap are drawn as one.", count=count))
    if not figure.window:
        return frame
    inside = np.ones(len(frame), bool)
    for name, (low, high) in figure.window.items():
        values = rows[name].numbers(frame[name])
        inside &= (values >= low) & (values <= high)
    return pd.concat([frame[~inside], scatter_points(rows, spec, keys, figure.window)])


def _points(figure: Figure, series: str | None) -> pd.DataFrame:
    spec, rows, notes = figure.spec, figure.rows, figure.notes
    pair = [spec.x or "", spec.y[0]]
    limits = [(name, MOST_IN_ORDER) for name in pair if not rows[name].is_continuous]
    for name, most in [(spec.facet, MOST_PANELS), *limits]:
        rows = largest_groups(rows, name, None, notes, most=most, keep=most)
    scaled = [name for name in dict.fromkeys(pair) if rows[name].is_continuous]
    if rows.whole:
        frame = figure.finite(rows.frame, scaled)
        missing = int(frame[scaled].isna().any(axis=1).sum())
    else:
        frame, missing = _reduced(figure, rows, series), 0
        if any(rows.extent(name).known < rows.count for name in scaled):
            known = exp.and_(*map(rows.is_finite, scaled))
            missing = rows.count - int(rows.one(sql("count(*)"), where=known)[0])
    if missing:
        notes.append(tr("Rows that lack a value are not drawn: {count}.", count=f"{missing:,}"))
    for name, chosen in zip(pair, (spec.x_axis, spec.y_axis), strict=True):
        frame = axes.loggable(figure, frame, name, chosen)
    frame = frame.dropna(subset=scaled)
    if frame.empty:
        raise ToolError(
            tr("No row has both {x} and {y}. Ask for other columns.", x=pair[0], y=pair[1])
        )
    if spec.size:  # small bubbles go on top of large ones
        frame = figure.finite(frame, [spec.size]).sort_values(spec.size, ascending=False)
    return frame.reset_index(drop=True)


def _axis(
    figure: Figure, frame: pd.DataFrame, side: str, variable: Variable, chosen: Axis, fixed: bool
) -> tuple[Array, Json, list[Json]]:
    """The values as they are drawn, their axis, and the reference lines that cross it."""
    if not variable.is_continuous:
        groups = groups_of(figure, frame, variable.name)
        values = np.empty(len(frame), object)
        for group in groups:
            values[group.rows] = group.name
        figure.spans[side] = axes.category_span(variable, [group.value for group in groups])
        return values, axes.category_axis([group.name for group in groups], variable, chosen), []
    values = frame[variable.name].to_numpy()
    form = figure.value_format(variable) if side == "y" else format_hint(variable)
    marks, reach = overlays.reference_lines(figure, side, variable)
    figure.spans[side] = axes.value_span(variable)
    if variable.is_time:
        return values, axes.time_axis(variable, form, chosen, values, fixed=fixed), marks
    spread = np.append(values.astype(float), reach)
    fixed = fixed or bool(reach.size)
    return values, axes.value_axis(variable.label, form, chosen, spread, fixed=fixed), marks


def _add(
    figure: Figure,
    frame: pd.DataFrame,
    trace: Trace,
    columns: list[tuple[Variable, Array]],
    title: Variable | None,
) -> Json:
    spec, count = figure.spec, len(frame)
    table: list[tuple[str, Any]] = [(v.name, values[trace.rows]) for v, values in columns]
    tips = [
        tip(at, v.label, figure.value_format(v) if at == 1 else format_hint(v))
        for at, (v, _) in enumerate(columns)
        if v is not title
    ]
    hints: Json = {"tips": tips} | ({"heading": tip(len(columns) - 1, "")} if title else {})
    hints["grouped"] = trace.name != trace.measure.label
    if WEIGHT in frame:
        hints["weight"] = len(table)
        table.append((tr("Rows"), frame[WEIGHT].to_numpy(float)[trace.rows]))
    size, opacity = (10, 0.85) if count <= 100 else (7, 0.7) if count <= 1000 else (5, 0.55)
    named = title is not None and count <= MOST_NAMED_POINTS
    series: Json = {"type": "scatter", "name": trace.name, "color": trace.color}
    series |= {"datasetIndex": figure.add_table(table), **axes.on_axes(figure, trace.panel, 0, 1)}
    series["encode"]["label"] = len(columns) - 1 if title else 1
    series |= {
        "symbolSize": size if count < LARGE else 3.5,
        "itemStyle": {"opacity": 0.6 if spec.size else opacity},
        "label": {"show": named if spec.labels is None else spec.labels, "position": "top"},
        "labelLayout": {"hideOverlap": True},
        "large": count >= LARGE and len(columns) - bool(title) == 2,
        "largeThreshold": 1,
        "progressive": 0,
        "z": 2 + trace.lit - (trace.color == MUTED) / 2,
        "hints": hints,
    }
    keys = [
        (v, frame[v.name].to_numpy()[trace.rows])
        for v in (title, *(v for v, _ in columns[:2]))
        if v
    ]
    return figure.add_series(
        series,
        lambda at: {**trace.pick, **{v.name: pick_of(v, values[at])[v.name] for v, values in keys}},
    )


def _add_scales(figure: Figure, frame: pd.DataFrame, shade: Variable | None) -> None:
    spec, scales = figure.spec, []
    common = {"type": "continuous", "seriesIndex": list(range(len(figure.series)))}
    if spec.size:
        size = figure.rows[spec.size]
        values = size.numbers(frame[size.name])
        largest = float(np.nanmax(values, initial=0)) or 1.0
        sizes = {"symbolSize": [4, LARGEST_BUBBLE if len(frame) <= 100 else LARGEST_BUBBLE * 0.55]}
        scale = {"show": False, "dimension": 2, "min": 0, "max": largest, "inRange": sizes}
        scales.append(common | scale | {"hints": {"area": True}})
        text = number_text(largest, size)
        figure.notes.append(
            tr("A bubble's area shows {size}, up to {most}.", size=size.label, most=text)
        )
        if unsized := int((~(values >= 0)).sum()):
            note = tr("Missing or negative sizes are drawn as dots: {count}.", count=unsized)
            figure.notes.append(note)
    if shade:
        values = shade.numbers(frame[shade.name])
        known = values[np.isfinite(values)]
        look = spec if spec.colors or spec.palette != "default" else spec.but(palette="viridis")
        scale = color_scale(shade.label, format_hint(shade), known, ramp(look))
        scales.append(
            common | scale | {"dimension": 2 + bool(spec.size), "show": spec.legend != "none"}
        )
    if scales:
        figure.option["visualMap"] = scales


def color_scale(name: str, form: Json, values: Array, colors: list[str]) -> Json:
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    return {
        "type": "continuous",
        "min": plain_value(low if high > low else min(0.0, low)),
        "max": plain_value(high if high > low else max(high, 1.0)),
        "inRange": {"color": colors},
        "orient": "horizontal",
        "right": 10,
        "top": 30,
        "hints": {"name": name, "format": form},
    }
