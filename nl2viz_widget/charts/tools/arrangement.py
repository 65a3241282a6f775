"""Tools that choose the type of chart and arrange its marks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.reduce.bins import MOST_BINS
from nl2viz_widget.charts.spec import (
    ChartType,
    Chosen,
    Sort,
    Stack,
)
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.tools.toolbox import Changed, Text, Texts, given, tools
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.tools import Change

if TYPE_CHECKING:
    from nl2viz_widget.charts.chart import Chart

MOST_CATEGORIES = 2000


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
    markers: bool | None = None,
    grid: bool | None = None,
) -> Changed:
    """Arrange the marks. Omitted arguments stay as they are.

    `stack` is `none` for side by side, or `percent` for stacks that fill 100%. `small_multiples`
    gives each series its own panel. `smooth` curves the lines, and `markers` shows their points.
    """
    asked = given(
        stack=stack,
        horizontal=horizontal,
        small_multiples=small_multiples,
        smooth=smooth,
        markers=markers,
        grid=grid,
    )
    said = " ".join(wording.layout(name, value) for name, value in asked.items())
    return Change(state.choosing(**asked), said)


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
def set_bins(
    state: ChartState,
    chart: Chart,
    count: Annotated[int, Field(ge=1, le=MOST_BINS)] | None = None,
    width: Annotated[FiniteFloat, Field(gt=0)] | None = None,
) -> Changed:
    """Give a histogram `count` bins, or bins of this `width`. With neither, they are chosen."""
    return Change(state.choosing(bins=count, bin_width=width), tr("Changed the bins."))


@tools.tool
def reset_style(state: ChartState, chart: Chart) -> Changed:
    """Forget every choice of type and style, and keep the query."""
    return Change(state.but(chosen=Chosen(), option={}), tr("Reset the style."))
