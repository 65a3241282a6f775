"""Axes, and the panels that they are repeated in."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.labels import label
from nl2viz_widget.charts.option.figure import Figure, Json, Span, one_or_all, plain_value
from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.partial import FREQUENCIES
from nl2viz_widget.charts.reduce.sql import sql
from nl2viz_widget.charts.selection import Pick, Range, pick_of
from nl2viz_widget.charts.spec import Axis, ChartSpec
from nl2viz_widget.charts.variables import Variable
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr


def category_axis(labels: Sequence[str], variable: Variable | None, chosen: Axis) -> Json:
    name = chosen.name if chosen.name is not None else variable.label if variable else ""
    hints = {"ordinal": bool(variable and variable.ordinal), "named": chosen.name is not None}
    return {"type": "category", "data": list(labels), **_name(name), "hints": hints}


def value_axis(
    name: str,
    form: Json,
    chosen: Axis,
    values: Array,
    *,
    zero: bool = False,
    tight: bool = False,
    fixed: bool = False,
) -> Json:
    """An axis over `values`. If `fixed`, it reaches them all, even those its panel lacks."""
    axis: Json = {"type": "value", **_name(name if chosen.name is None else chosen.name)}
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    if chosen.scale == "log" and (positive := known[known > 0]).size:
        # A bar that ended on the axis would have no length.
        bottom = math.floor(math.log10(positive.min()) - (1e-9 if zero else 0))
        top = max(math.ceil(math.log10(positive.max())), bottom + 1)
        axis |= {"type": "log", "min": 10.0**bottom, "max": 10.0**top, "startValue": 10.0**bottom}
    elif tight and high > low:
        axis |= {"min": low, "max": high}
    else:
        zero = zero or 0 <= low < 0.15 * high
        axis["scale"] = not zero
        if fixed:
            axis |= {"dataMin": low, "dataMax": high}
    whole = known.size and (known == np.round(known)).all() and form.get("style") != "percent"
    if whole and axis["type"] == "value":
        axis["minInterval"] = 1
    ends = {end: getattr(chosen, end) for end in ("min", "max")}
    floor = 0 if axis["type"] == "log" else -math.inf
    given = {end: at for end, at in ends.items() if isinstance(at, float) and at > floor}
    hints = {"format": form, "tight": tight and not given, "size": max(-low, high)}
    hints["cuts"] = given.get("min", low) > low or given.get("max", high) < high - abs(high) * 1e-9
    return {key: plain_value(value) for key, value in (axis | given).items()} | {"hints": hints}


def of_values(spec: ChartSpec) -> Axis:
    """The user's choices for the value axis. Shares of a whole end at 100%."""
    is_open = spec.stack == "percent" and spec.y_axis.max is None
    return spec.y_axis.but(max=1.0) if is_open else spec.y_axis


def time_axis(variable: Variable, form: Json, chosen: Axis, times: Array, *, fixed: bool) -> Json:
    name = f"{variable.label} ({variable.zone})" if variable.zone else variable.label
    axis: Json = {"type": "time", **_name(name if chosen.name is None else chosen.name)}
    known = times[~np.isnat(times)]
    if fixed and known.size and known.min() < known.max():
        axis |= {"min": moment(known.min()), "max": moment(known.max())}
    ends = {end: getattr(chosen, end) for end in ("min", "max")}
    given = {end: moment(at) for end, at in ends.items() if at is not None}
    return axis | given | {"hints": {"format": form}}


def moment(at: Any) -> str:
    """A time as ECharts reads it. A number stands for the start of that year."""
    if isinstance(at, float):
        return f"{int(np.clip(at, 1000, 9999))}-01-01T00:00:00"
    return str(pd.Timestamp(at).isoformat())


def add_panels(figure: Figure, titles: list[str], xs: list[Json], ys: list[Json]) -> None:
    """`xs` hold the categories and `ys` the values. An axis past the panels is a second one."""
    if figure.spec.horizontal:
        xs, ys = ys, [x | {"inverse": x["type"] == "category"} for x in xs]
        figure.spans = {"x" if side == "y" else "y": span for side, span in figure.spans.items()}
    count = len(titles)
    across = min(count, 2 if count == 4 else 3)
    down = math.ceil(count / across)
    grids = [
        {
            "left": f"{7 + 92 * (at % across) / across:g}%",
            "top": f"{20 + 78 * (at // across) / down:g}%",
            "width": f"{92 / across - 7:g}%",
            "height": f"{78 / down - 12:g}%",
        }
        for at in range(count)
    ]
    figure.option["grid"] = one_or_all(grids)
    for key, axes in (("xAxis", xs), ("yAxis", ys)):
        as_usual = figure.spec.grid or axes[0]["type"] == "category"
        lines = {} if as_usual else {"splitLine": {"show": False}}
        placed = [axis | lines | {"gridIndex": at % count} for at, axis in enumerate(axes)]
        figure.option[key] = one_or_all(placed)
    if count > 1:
        figure.option["title"] = [
            {"text": title, "left": grid["left"], "top": f"{float(grid['top'][:-1]) - 6:g}%"}
            | {"textStyle": {"fontSize": 12}}
            for title, grid in zip(titles, grids, strict=True)
        ]


def on_axes(figure: Figure, panel: int, x: int, y: Any, *, second: int = 0) -> Json:
    """Put a series in a panel, with these dimensions of its dataset along and across."""
    along, across = ("y", "x") if figure.spec.horizontal else ("x", "y")
    axes = {f"{along}AxisIndex": panel, f"{across}AxisIndex": panel + second}
    return {key: at for key, at in axes.items() if at} | {"encode": {along: x, across: y}}


def category_span(variable: Variable, values: Sequence[Any]) -> Span:
    def between(low: float, high: float) -> Pick:
        inside = values[max(round(low), 0) : max(round(high) + 1, 0)]
        return pick_of(variable, *inside) if len(inside) else {variable.name: ()}

    return between


def value_span(variable: Variable) -> Span:
    def between(low: float, high: float) -> Pick:
        ends: Any = _times_between(variable, low, high) if variable.is_time else (low, high)
        return {variable.name: Range(*ends)}

    return between


def _times_between(variable: Variable, low: float, high: float) -> tuple[Any, Any]:
    """A period is drawn at its start, so one that starts before `low` is outside."""
    first, last = pd.to_datetime([low, high], unit="ms")
    if frequency := FREQUENCIES.get(variable.grain or ""):
        before = (first - pd.Timedelta(1, "us")).to_period(frequency)
        return (before + 1).start_time, last.to_period(frequency).start_time
    return first, last


def loggable(figure: Figure, frame: pd.DataFrame, name: str, chosen: Axis) -> pd.DataFrame:
    """On a log scale, values of zero or less become gaps, and a note names them."""
    rows, x = figure.rows, figure.spec.x
    if chosen.scale != "log" or not rows[name].is_number:
        return frame
    values = rows[name].numbers(frame[name])
    lost = values <= 0
    count = int(lost.sum())
    if not rows.whole:
        count = int(rows.one(sql("count(CASE WHEN :v <= 0 THEN 1 END)", v=rows.finite(name)))[0])
    if not count:
        return frame
    if not (values > 0).any() and not figure.window:
        message = tr("A log scale needs values above zero, and {column} has none.", column=name)
        raise ToolError(f"{message} {tr('Keep the linear scale.')}")
    which = f"{count:,}"
    if x and x != name and count == lost.sum() and figure.spec.kind != "scatter":
        which += f" ({listing(dict.fromkeys(label(v, rows[x]) for v in frame[x][lost]), most=5)})"
    figure.notes.append(
        tr("A log scale cannot show zero or negative values. Not drawn: {which}.", which=which)
    )
    return frame.assign(**{name: frame[name].mask(lost)})


def _name(name: str) -> Json:
    return {"name": name, "nameLocation": "middle", "nameGap": 28}
