"""Tools for the axes, and the lines that are laid along them."""

from __future__ import annotations

import datetime as dt
import math
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, FiniteFloat

from nl2viz_widget.charts.colors import css_color
from nl2viz_widget.charts.spec import (
    Axis,
    NumberFormat,
    NumberStyle,
    ReferenceLine,
    Statistic,
    Trend,
)
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.tools.toolbox import Changed, Text, given, tools
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.tools import Change

if TYPE_CHECKING:
    from nl2viz_widget.charts.chart import Chart

MOST_REFERENCE_LINES = 20


@tools.tool
def set_axis(
    state: ChartState,
    chart: Chart,
    axis: Literal["value", "x", "y", "y2"] = "value",
    name: Text | None = None,
    scale: Literal["linear", "log"] | None = None,
    min: FiniteFloat | Text | None = None,
    max: FiniteFloat | Text | None = None,
) -> Changed:
    """Name an axis ("" for no name), or set its scale or range. Omitted arguments stay.

    `x` is the horizontal axis as drawn, `y` the vertical, `value` whichever shows the measure,
    and `y2` the second axis of a combo. `min` and `max` are numbers, ISO dates, or "auto".
    """
    key = f"{_data_axis(state, chart, axis)}_axis"
    limits = {end: _place(value) for end, value in given(min=min, max=max).items()}
    new: Axis = getattr(state.chosen, key).but(**given(name=name, scale=scale), **limits)
    if type(new.min) is type(new.max) and new.min is not None and new.min >= new.max:  # type: ignore[operator]
        raise ToolError(tr("An axis must start below its end. Give a smaller minimum."))
    said = [
        name is not None and tr("Named the axis."),
        scale and (tr("Using a log scale.") if scale == "log" else tr("Using a linear scale.")),
        limits and tr("Set the axis range."),
    ]
    return Change(state.choosing(**{key: new}), " ".join(str(s) for s in said if s))


@tools.tool
def set_number_format(
    state: ChartState,
    chart: Chart,
    style: NumberStyle | None = None,
    decimals: Annotated[int, Field(ge=0, le=12)] | None = None,
    prefix: Text | None = None,
    suffix: Text | None = None,
) -> Changed:
    """Format the values: `short` is 1.2M, `full` 1,200,000, and `percent` shows 0.25 as 25%.

    A currency or unit is a `prefix` or `suffix`. Omitted arguments stay; `auto` starts afresh.
    """
    old = NumberFormat() if style == "auto" else state.chosen.number_format
    new = old.but(**given(style=style, decimals=decimals, prefix=prefix, suffix=suffix))
    return Change(state.choosing(number_format=new), tr("Changed the number format."))


@tools.tool
def set_trend(
    state: ChartState,
    chart: Chart,
    trend: Trend = "linear",
    window: Annotated[int, Field(ge=2, le=10_000)] | None = None,
    color: Text | None = None,
) -> Changed:
    """Lay a least-squares line, or a moving average of `window` points, over each series."""
    said = tr("Removed the trend line.") if trend == "none" else tr("Added a trend line.")
    ink = color and css_color(color)
    return Change(state.choosing(trend=trend, trend_window=window, trend_color=ink), said)


@tools.tool
def add_reference_line(
    state: ChartState,
    chart: Chart,
    at: FiniteFloat | Statistic | Text,
    label: Text = "",
    axis: Literal["value", "x", "y"] = "value",
    color: Text | None = None,
) -> Changed:
    """Draw a line at a number, at an ISO date, or at the mean, median, min or max of the values.

    `axis` is the one that `at` lies on, as in `set_axis`.
    """
    place = at if at in ("mean", "median", "min", "max") else _place(at)
    is_date = isinstance(place, str) and place[0].isdigit()
    binned = axis == "value" and state.query and chart.spec_of(state).kind == "histogram"
    on = "x" if is_date or binned else _data_axis(state, chart, axis)
    lines = [line for line in state.chosen.reference_lines if (line.at, line.axis) != (place, on)]
    if place is None or len(lines) >= MOST_REFERENCE_LINES:
        message = tr("A chart takes {count} lines at numbers or dates.", count=MOST_REFERENCE_LINES)
        raise ToolError(message)
    look = {"label": label, "color": color and css_color(color)}
    line = ReferenceLine.model_validate({"at": place, "axis": on, **look})
    return Change(state.choosing(reference_lines=(*lines, line)), tr("Added a reference line."))


@tools.tool
def clear_reference_lines(state: ChartState, chart: Chart) -> Changed:
    """Remove every reference line."""
    return Change(state.choosing(reference_lines=()), tr("Removed the reference lines."))


def _data_axis(state: ChartState, chart: Chart, axis: str) -> str:
    """Choices follow their data, so that a log scale survives "make it horizontal"."""
    if axis in ("x", "y") and state.query and chart.spec_of(state).horizontal:
        return "y" if axis == "x" else "x"
    return "y" if axis == "value" else axis


def _place(given: float | str) -> float | str | None:
    """A place on an axis: a number, an ISO date, or None for "auto"."""
    if given == "auto":
        return None
    with suppress(ValueError):
        if math.isfinite(number := float(given)):
            return number
    with suppress(ValueError):
        return dt.datetime.fromisoformat(str(given)).replace(tzinfo=None).isoformat()
    raise ToolError(tr("{text!r} is neither a number nor a date such as 2025-03-31.", text=given))
