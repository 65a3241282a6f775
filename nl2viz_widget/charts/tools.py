"""Everything that can be done to a chart. Each docstring is read by models and by people."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.colors import css_color
from nl2viz_widget.charts.option.merge import merged
from nl2viz_widget.charts.reduce.bins import MOST_BINS
from nl2viz_widget.charts.spec import (
    Axis,
    ChartType,
    Chosen,
    Legend,
    NumberFormat,
    NumberStyle,
    Palette,
    ReferenceLine,
    Sort,
    Stack,
    Statistic,
    Theme,
    Trend,
)
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.tools import Change, Toolbox
from nl2viz_widget.core.values import Scalar
from nl2viz_widget.query.query import Query

if TYPE_CHECKING:
    from nl2viz_widget.charts.chart import Chart

MOST_CATEGORIES = 2000
MOST_REFERENCE_LINES = 20

Text = Annotated[str, Field(max_length=500)]
Texts = Annotated[list[Text], Field(max_length=100)]
Changed = Change[ChartState]

tools: Toolbox[ChartState] = Toolbox()


@tools.private_tool
def set_query(state: ChartState, chart: Chart, query: Query) -> Changed:
    """Draw another query. Choices that name columns it no longer has are dropped."""
    return Change(state.but(query=query))


@tools.private_tool
def run_sql(
    state: ChartState, chart: Chart, sql: str, params: dict[str, Scalar] | None = None
) -> Changed:
    """Draw the result of one read-only SQL query. `:name` in it is a value from `params`."""
    return Change(state.but(query=Query(sql=sql, params=params or {})))


@tools.private_tool
def read_dates(state: ChartState, chart: Chart, day_first: bool) -> Changed:
    """Say whether a date such as 03/04/2025 has its day first."""
    chart.source.read_dates(day_first)
    said = tr("Dates are read day first.") if day_first else tr("Dates are read month first.")
    return Change(state.but(day_first=day_first), said)


@tools.private_tool
def set_option(state: ChartState, chart: Chart, option: dict[str, Any]) -> Changed:
    """Merge raw ECharts JSON over the chart's option. An empty one removes what was merged."""
    try:
        plain = json.loads(json.dumps(option, allow_nan=False))
        option = merged(state.option, plain) if plain else {}
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolError(tr("The option must be plain JSON: {error}.", error=error)) from None
    return Change(state.but(option=option), tr("Merged the ECharts option."))


@tools.tool
def set_kind(state: ChartState, chart: Chart, kind: ChartType | Literal["auto"]) -> Changed:
    """Change the type of chart. `auto` picks the one that suits the result.

    `histogram`, `box` and `correlation` summarise raw rows. `combo` draws the first measure as
    bars and the others as lines on a second axis. `sankey` needs two or more categories.
    """
    if kind == "auto":
        return Change(state.choosing(type=None), tr("Picked the chart type that fits."))
    if kind != state.chosen.type and kind in ("line", "scatter", "bubble"):
        state = state.choosing(stack=None, horizontal=None)
    return Change(state.choosing(type=kind), tr("Drew {chart}.", chart=wording.a_chart(kind)))


@tools.tool
def set_columns(
    state: ChartState,
    chart: Chart,
    x: Text | None = None,
    y: Texts | None = None,
    series: Text | None = None,
    size: Text | None = None,
    facet: Text | None = None,
) -> Changed:
    """Say which columns of the query's result go where. Omitted ones stay; "" removes one.

    `x` is the categories, the time or the binned column, and `y` the measures. `series` splits
    by colour, `size` sizes bubbles, and `facet` gives each of its values a panel.
    """
    named = {"x": x, "series": series, "size": size, "facet": facet}
    choices: dict[str, Any] = {
        role: name and chart.column(state, name) for role, name in named.items() if name is not None
    }
    if y is not None:
        choices["y"] = tuple(dict.fromkeys(chart.column(state, name) for name in y)) or None
    return Change(state.choosing(**choices), tr("Rearranged the columns."))


@tools.tool
def set_layout(
    state: ChartState,
    chart: Chart,
    stack: Stack | None = None,
    horizontal: bool | None = None,
    small_multiples: bool | None = None,
    smooth: bool | None = None,
) -> Changed:
    """Arrange the marks. Omitted arguments stay as they are.

    `stack` is `none` for side by side, or `percent` for stacks that fill 100%. `small_multiples`
    gives each series its own panel. `smooth` curves the lines.
    """
    given = _given(
        stack=stack, horizontal=horizontal, small_multiples=small_multiples, smooth=smooth
    )
    said = " ".join(wording.layout(name, value) for name, value in given.items())
    return Change(state.choosing(**given), said)


@tools.tool
def swap_axes(state: ChartState, chart: Chart) -> Changed:
    """Exchange the horizontal and the vertical axis."""
    spec = chart.spec_of(state)
    if spec.kind == "scatter" and spec.x and spec.y:
        axes = {"x_axis": spec.y_axis, "y_axis": spec.x_axis}
        state = state.choosing(x=spec.y[0], y=(spec.x,), **axes)
    elif spec.kind == "heatmap" and spec.series:
        state = state.choosing(x=spec.series, series=spec.x)
    else:
        state = state.choosing(horizontal=not spec.horizontal)
    return Change(state, tr("Swapped the axes."))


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
    limits = {end: wording.limit(value) for end, value in _given(min=min, max=max).items()}
    new: Axis = getattr(state.chosen, key).but(**_given(name=name, scale=scale), **limits)
    if type(new.min) is type(new.max) and new.min is not None and new.min >= new.max:  # type: ignore[operator]
        raise ToolError(tr("An axis must start below its end. Give a smaller minimum."))
    said = [
        name is not None and tr("Named the axis."),
        scale and (tr("Using a log scale.") if scale == "log" else tr("Using a linear scale.")),
        limits and tr("Set the axis range."),
    ]
    return Change(state.choosing(**{key: new}), " ".join(str(s) for s in said if s))


@tools.tool
def set_title(state: ChartState, chart: Chart, title: Text | None) -> Changed:
    """Set the title. "" removes it, and null brings back the automatic one."""
    said = tr("Removed the title.") if title == "" else tr("Changed the title.")
    return Change(state.choosing(title=title), said)


@tools.tool
def set_colors(
    state: ChartState,
    chart: Chart,
    colors: Texts | None = None,
    palette: Palette | None = None,
    of: Text | None = None,
) -> Changed:
    """Recolour with CSS colour names or hex codes, in the order of the series, or with a palette.

    With `of`, the name of one series or category, the first colour goes to that alone.
    """
    given = tuple(css_color(color) for color in colors or ())
    if of is None:
        state = state.choosing(colors=given, palette=palette or "default", named_colors={})
        return Change(state, tr("Changed the colours."))
    if not given:
        raise ToolError(tr("Name a colour for {name}, such as red or #1f77b4.", name=of))
    state = state.choosing(named_colors={**state.chosen.named_colors, of: given[0]})
    return Change(state, tr("Changed the colour of {name}.", name=of))


@tools.tool
def highlight(
    state: ChartState,
    chart: Chart,
    names: Texts | None = None,
    extreme: Literal["max", "min"] | None = None,
) -> Changed:
    """Make some categories or series stand out, by name or as the largest or smallest.

    With no arguments, remove the highlight.
    """
    state = state.choosing(highlight=tuple(names or ()), highlight_extreme=extreme)
    if names:
        return Change(state, tr("Highlighted {names}.", names=listing(names)))
    said = {"max": tr("Highlighted the largest."), "min": tr("Highlighted the smallest.")}
    return Change(state, said[extreme] if extreme else tr("Removed the highlight."))


@tools.tool
def set_legend(state: ChartState, chart: Chart, position: Legend) -> Changed:
    """Move the legend. `none` hides it, and `auto` shows it only where it is needed."""
    said = tr("Hid the legend.") if position == "none" else tr("Placed the legend.")
    return Change(state.choosing(legend=position), said)


@tools.tool
def set_labels(state: ChartState, chart: Chart, show: bool) -> Changed:
    """Show or hide the values on the marks."""
    said = tr("Showing the values.") if show else tr("Hid the values.")
    return Change(state.choosing(labels=show), said)


@tools.tool
def set_sort(
    state: ChartState,
    chart: Chart,
    by: Literal["value", "label", "query", "reverse"] = "value",
    descending: bool | None = None,
) -> Changed:
    """Order the categories by `value` (largest first unless told), by `label` (A to Z, or in
    calendar order), as the `query` gave them, or in `reverse` of their present order."""
    if by == "reverse":
        now = chart.spec_of(state).sort
        sort = now.but(descending=not now.descending)
    else:
        sort = Sort(by=by, descending=by == "value" if descending is None else descending)
    return Change(state.choosing(sort=sort), wording.sort(sort))


@tools.tool
def show_top(
    state: ChartState, chart: Chart, count: Annotated[int, Field(ge=1)] | None = None
) -> Changed:
    """Draw only the `count` largest categories, or with no count as many as can be drawn.

    The query and its data stay whole.
    """
    top = min(count or MOST_CATEGORIES, MOST_CATEGORIES)
    return Change(state.choosing(top=top), tr("Drawing up to {count} categories.", count=top))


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
    new = old.but(**_given(style=style, decimals=decimals, prefix=prefix, suffix=suffix))
    return Change(state.choosing(number_format=new), tr("Changed the number format."))


@tools.tool
def set_bins(
    state: ChartState,
    chart: Chart,
    count: Annotated[int, Field(ge=1, le=MOST_BINS)] | None = None,
    width: Annotated[FiniteFloat, Field(gt=0)] | None = None,
) -> Changed:
    """Give a histogram `count` bins, or bins of this `width`. With neither, they are chosen."""
    return Change(state.choosing(bins=count, bin_width=width), tr("Changed the bins."))


@tools.tool
def set_trend(
    state: ChartState,
    chart: Chart,
    trend: Trend = "linear",
    window: Annotated[int, Field(ge=2, le=10_000)] | None = None,
) -> Changed:
    """Lay a least-squares line, or a moving average of `window` points, over each series."""
    said = tr("Removed the trend line.") if trend == "none" else tr("Added a trend line.")
    return Change(state.choosing(trend=trend, trend_window=window), said)


@tools.tool
def add_reference_line(
    state: ChartState,
    chart: Chart,
    at: FiniteFloat | Statistic | Text,
    label: Text = "",
    axis: Literal["value", "x", "y"] = "value",
) -> Changed:
    """Draw a line at a number, at an ISO date, or at the mean, median, min or max of the values.

    `axis` is the one that `at` lies on, as in `set_axis`.
    """
    place = at if at in ("mean", "median", "min", "max") else wording.limit(at)
    is_date = isinstance(place, str) and place[0].isdigit()
    binned = axis == "value" and state.query and chart.spec_of(state).kind == "histogram"
    on = "x" if is_date or binned else _data_axis(state, chart, axis)
    lines = [line for line in state.chosen.reference_lines if (line.at, line.axis) != (place, on)]
    if place is None or len(lines) >= MOST_REFERENCE_LINES:
        message = tr("A chart takes {count} lines at numbers or dates.", count=MOST_REFERENCE_LINES)
        raise ToolError(message)
    line = ReferenceLine.model_validate({"at": place, "axis": on, "label": label})
    return Change(state.choosing(reference_lines=(*lines, line)), tr("Added a reference line."))


@tools.tool
def clear_reference_lines(state: ChartState, chart: Chart) -> Changed:
    """Remove every reference line."""
    return Change(state.choosing(reference_lines=()), tr("Removed the reference lines."))


@tools.tool
def set_theme(state: ChartState, chart: Chart, theme: Theme) -> Changed:
    """Draw on a light or a dark background. `auto` follows the notebook."""
    return Change(state.choosing(theme=theme), tr("Changed the theme."))


@tools.tool
def reset_style(state: ChartState, chart: Chart) -> Changed:
    """Forget every choice of type and style, and keep the query."""
    return Change(state.but(chosen=Chosen(), option={}), tr("Reset the style."))


def _given(**arguments: Any) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _data_axis(state: ChartState, chart: Chart, axis: str) -> str:
    """Choices follow their data, so that a log scale survives "make it horizontal"."""
    if axis in ("x", "y") and state.query and chart.spec_of(state).horizontal:
        return "y" if axis == "x" else "x"
    return "y" if axis == "value" else axis
