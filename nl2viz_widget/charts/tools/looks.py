"""Tools for the title, the colours, the legend and the labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from nl2viz_widget.charts.colors import css_color
from nl2viz_widget.charts.spec import (
    Legend,
    Palette,
    Theme,
)
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.tools.toolbox import Changed, Text, Texts, tools
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.tools import Change

if TYPE_CHECKING:
    from nl2viz_widget.charts.chart import Chart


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
    codes = tuple(css_color(color) for color in colors or ())
    if of is None:
        state = state.choosing(colors=codes, palette=palette or "default", named_colors={})
        return Change(state, tr("Changed the colours."))
    if not codes:
        raise ToolError(tr("Name a colour for {name}, such as red or #1f77b4.", name=of))
    state = state.choosing(named_colors={**state.chosen.named_colors, of: codes[0]})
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
def set_theme(state: ChartState, chart: Chart, theme: Theme) -> Changed:
    """Draw on a light or a dark background. `auto` follows the notebook."""
    return Change(state.choosing(theme=theme), tr("Changed the theme."))
