"""Choices that would mislead, or that name what is not there, are refused with the reason."""

from difflib import get_close_matches

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.colors import same_name
from nl2viz_widget.charts.effect import newly_chosen
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec, Chosen
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr

_ON_AXES = ("bar", "line", "area", "combo", "scatter", "histogram", "box", "heatmap")


def check_fit(before: Chosen, after: Chosen, spec: ChartSpec, rows: Rows) -> None:
    new = set(newly_chosen(before, after))
    if spec.kind not in _ON_AXES:
        return
    if "stack" in new and spec.series in rows.overlap.dimensions:
        raise ToolError(wording.overlap(rows[spec.series].label))
    x = rows[spec.x] if spec.x else None
    splits = "small_multiples" in new or ("stack" in new and spec.stack == "percent")
    if splits and not (spec.series or spec.facet or len(spec.y) > (spec.kind != "histogram")):
        raise ToolError(tr("There is only one series. Split it by a category first."))
    if "trend" in new and (spec.stack != "none" or not (x and (x.ordinal or x.is_continuous))):
        raise ToolError(tr("A trend needs unstacked values along time or numbers."))
    is_grid = spec.kind == "heatmap"
    scales = {"x_axis": None if is_grid or spec.kind == "box" else x}
    scales["y_axis"] = rows[spec.y[0]] if spec.y and not is_grid else None
    for side in new & scales.keys():
        was, axis, variable = getattr(before, side), getattr(after, side), scales[side]
        counts = side == "y_axis" and spec.kind == "histogram"
        is_number = counts or bool(variable and variable.is_number)
        if axis.scale == "log" != was.scale and not is_number:
            raise ToolError(
                tr("Only an axis of numbers can have a log scale. Name the other axis.")
            )
        for end in {axis.min, axis.max} - {was.min, was.max, None}:
            if not (variable and variable.is_time) and not (is_number and isinstance(end, float)):
                raise ToolError(
                    tr("{value} has no place on that axis. Name the other axis.", value=end)
                )


def new_names(before: Chosen, after: Chosen) -> list[str]:
    names = (*after.highlight, *after.named_colors)
    return [name for name in names if name not in (*before.highlight, *before.named_colors)]


def check_names(names: list[str], drawn: list[str]) -> None:
    for name in names:
        if not any(same_name(name, other) for other in drawn):
            near = get_close_matches(name, drawn[:2000], n=5, cutoff=0.5) or drawn
            message = tr("Nothing on the chart is called {name!r}.", name=name)
            hint = tr("It shows: {names}.", names=listing(near)) if near else ""
            raise ToolError(f"{message} {hint}".strip())
