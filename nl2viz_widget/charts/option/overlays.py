"""What is laid over the marks: reference lines, trends and highlights."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.colors import is_highlighted
from nl2viz_widget.charts.labels import label, number_text
from nl2viz_widget.charts.option.axes import moment, on_axes
from nl2viz_widget.charts.option.figure import Figure, Json, plain
from nl2viz_widget.charts.option.traces import Trace
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.points import line_points
from nl2viz_widget.charts.reduce.sql import column, named, ordered, over
from nl2viz_widget.charts.reduce.statistics import fit_of, fits, statistic
from nl2viz_widget.charts.spec import ReferenceLine, Statistic
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr

INK = "#4b5563"


def reference_lines(
    figure: Figure,
    side: str,
    variable: Variable,
    measure: Callable[[Statistic], float] | None = None,
    categories: Sequence[tuple[Any, str]] | None = None,
) -> tuple[list[Json], Array]:
    """The lines that cross one axis, and the numbers that the axis must reach to show them.

    `measure` gives a statistic of what is drawn, where that is not the variable's own.
    """
    key = "xAxis" if (side == "x") != figure.spec.horizontal else "yAxis"
    names = {"mean": tr("Mean"), "median": tr("Median"), "min": tr("Min"), "max": tr("Max")}
    chosen = figure.spec.number_format if side == "y" else None
    marks, reach = [], []
    for line in figure.spec.reference_lines:
        at: Any = line.at
        is_statistic = at in names
        if ("x" if is_statistic and figure.spec.kind == "histogram" else line.axis) != side:
            continue
        if categories is not None:
            at = text = _category_at(line, variable, categories)
        elif variable.is_time and not is_statistic:
            at = moment(at)
            text = label(pd.Timestamp(at), variable)
        elif variable.is_number and (is_statistic or isinstance(at, float)):
            value = at
            if is_statistic:
                value = measure(at) if measure else statistic(figure.rows, variable.name, at)
            text = f"{names.get(at, '')} {number_text(value, variable, chosen)}".strip()
            at = value if np.isfinite(value) else None
            reach.append(value)
        else:
            at = None
        if at is None:
            figure.notes.append(tr("The line at {place} has no place on this axis.", place=line.at))
        else:
            look = {"lineStyle": {"color": line.color}} if line.color else {}
            marks.append({key: at, "name": line.label or text, **look})
    return marks, np.array(reach, float)


def mark_lines(series: Json, marks: list[Json]) -> None:
    if marks:
        series["markLine"] = {
            "silent": True,
            "symbol": "none",
            "precision": 20,
            "lineStyle": {"color": INK, "type": "dashed", "width": 1.25},
            "label": {"formatter": "{b}", "position": "insideEndTop"},
            "data": marks,
        }


def highlighted(figure: Figure, labels: Sequence[str], values: Array) -> list[int]:
    """The places of the marks that are highlighted by name, or as the largest or smallest."""
    spec = figure.spec
    places = [at for at, text in enumerate(labels) if spec.highlight and is_highlighted(spec, text)]
    if spec.highlight_extreme and np.isfinite(values).any():
        places.append(int(getattr(np, f"nanarg{spec.highlight_extreme}")(values)))
    return places


def mark_points(
    series: Json, x: Array, y: Array, names: Sequence[str], look: Json | None = None
) -> None:
    points = zip(plain(x), plain(y), names, strict=True)
    data = [
        {"coord": [a, b], "name": name, **(look or {})}
        for a, b, name in points
        if None not in (a, b)
    ]
    if data:
        series["markPoint"] = {
            "silent": True,
            "symbol": "circle",
            "symbolSize": 11,
            "itemStyle": {"color": "#d55e00"},
            "label": {"formatter": "{b}", "position": "top"},
            "data": [*series.get("markPoint", {}).get("data", ()), *data],
        }


def hint_partial(series: Json, partial: Array) -> None:
    """Tell the browser which rows cover only a part of their period, for it to draw them dashed."""
    if partial.any():
        series["hints"]["partial"] = {"at": np.flatnonzero(partial).tolist(), "word": tr("partial")}


def add_trend(figure: Figure, trace: Trace, x: Array, y: Array, *, alone: bool) -> None:
    """`x` holds tidy values, or the labels of categories that are evenly spaced."""
    spec, rows = figure.spec, figure.rows
    if spec.trend == "none":
        return
    variable, discrete = rows[spec.x], x.dtype.kind == "O" and isinstance(x[0], str)
    if discrete and not variable.ordinal:
        return
    along = np.arange(len(x), dtype=float) if discrete else variable.numbers(pd.Series(x))
    order = np.argsort(along, kind="stable")[: np.isfinite(along).sum()]
    x, y, along = x[order], y.astype(float)[order], along[order]
    if len(x) < 2:
        return
    exact = rows.whole or discrete
    where = [rows.is_in(name, values) for name, values in trace.pick.items() if not exact]
    if spec.trend == "linear":
        pair = (variable.name, trace.measure.name)
        fit = (
            fit_of(along, y)
            if exact
            else fits(rows, [pair], exp.and_(*where) if where else None)[0]
        )
        # Many points, as a straight line bends on a log scale.
        some = np.unique(np.linspace(0, len(x) - 1, len(x) if discrete else 60).astype(int))
        x, y = x[some], fit.at(along[some])
        note = tr("The trend is a least-squares line.")
    else:
        window = spec.trend_window or max(3, round((len(x) if exact else rows.count) / 20))
        if exact:
            y = pd.Series(y).rolling(window, min_periods=1).mean().to_numpy()
        else:
            x, y = _moving_average(figure, trace, where, window)
        note = tr("The trend is the mean of the last {count} points.", count=f"{window:,}")
    if spec.y_axis.scale == "log":
        y = np.where(y > 0, y, np.nan)
    figure.notes.append(note)
    table = figure.add_table([(variable.name, x), (tr("Trend"), y)])
    color = spec.trend_color or (INK if alone else trace.color)
    dashes = "dashed" if spec.trend == "linear" else "solid"
    figure.add_series(
        {"type": "line", "name": trace.name, "datasetIndex": table}
        | on_axes(figure, trace.panel, 0, 1)
        | {"color": color, "lineStyle": {"width": 2, "type": dashes}, "z": 4}
        | {"showSymbol": False, "silent": True, "tooltip": {"show": False}}
    )


def refuse_stacked_log(figure: Figure) -> None:
    if figure.spec.stack != "none" and figure.spec.y_axis.scale == "log":
        raise ToolError(
            tr("A log scale would distort stacked parts. Unstack them, or keep it linear.")
        )


def _moving_average(
    figure: Figure, trace: Trace, where: list[exp.Expr], window: int
) -> tuple[Array, Array]:
    rows, x, y = figure.rows, figure.spec.x or "", trace.measure.name
    mean = over(exp.Avg(this=rows.finite(y)), [], ordered(column(x)))
    reach = exp.convert(window - 1)
    mean.set(
        "spec", exp.WindowSpec(kind="ROWS", start=reach, start_side="PRECEDING", end="CURRENT ROW")
    )
    means = rows.select(column(x), named(mean, "nv_mean")).where(rows.is_finite(x), *where)
    smoothed = rows.within(means, [rows[x], Variable("nv_mean", "", "float")])
    alone = figure.spec.but(series=None, facet=None)
    points = line_points(smoothed, alone, "nv_mean", {}).sort_values(x)
    return points[x].to_numpy(), points["nv_mean"].to_numpy()


def _category_at(
    line: ReferenceLine, variable: Variable, categories: Sequence[tuple[Any, str]]
) -> str | None:
    """The category that holds a date, or that equals a number."""
    if variable.is_time and line.at not in ("mean", "median", "min", "max"):
        at = pd.Timestamp(moment(line.at))
        before = [(start, text) for start, text in categories if pd.Timestamp(start) <= at]
        return max(before)[1] if before else None
    return next((text for value, text in categories if value == line.at), None)
