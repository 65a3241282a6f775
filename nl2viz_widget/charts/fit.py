"""A choice that the chart cannot show is refused, so that no reply claims what was not done."""

from collections.abc import Iterator
from difflib import get_close_matches

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.colors import same_name
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec, ChartType, Chosen
from nl2viz_widget.charts.suggestions import as_type
from nl2viz_widget.core.errors import NeedsClarification, ToolError
from nl2viz_widget.core.text import listing, tr

_ON_AXES: tuple[ChartType, ...] = ("bar", "line", "area", "combo", "scatter", "histogram", "box")
_OF_A_WHOLE: tuple[ChartType, ...] = ("pie", "funnel", "treemap", "sankey")
# The kinds that show each choice. The first is offered in place of one that does not.
_SHOWN_BY: dict[str, tuple[ChartType, ...]] = {
    "stack": ("bar", "line", "area", "histogram"),
    "horizontal": ("bar", "box", "histogram"),
    "small_multiples": _ON_AXES,
    "smooth": ("line", "area", "combo"),
    "markers": ("line", "area", "combo", "scatter"),
    "highlight": (*_ON_AXES, *_OF_A_WHOLE),
    "highlight_extreme": (*_ON_AXES, *_OF_A_WHOLE),
    "top": ("bar", "line", "area", "combo", "box", "heatmap", "table", *_OF_A_WHOLE),
    "trend": ("line", "area", "bar", "combo", "scatter"),
    "reference_lines": _ON_AXES,
    "bins": ("histogram", "heatmap"),
    "bin_width": ("histogram",),
    "x_axis": (*_ON_AXES, "heatmap"),
    "y_axis": (*_ON_AXES, "heatmap"),
    "y2_axis": ("combo",),
    "size": ("scatter",),
}


def check_fit(before: Chosen, after: Chosen, spec: ChartSpec, rows: Rows) -> None:
    new = set(_newly_chosen(before, after))
    for choice in sorted(new & _SHOWN_BY.keys()):
        if spec.kind not in (kinds := _SHOWN_BY[choice]):
            message = tr(
                "That does not apply to {chart}. Make it {other} first.",
                chart=wording.a_chart(spec.kind),
                other=wording.a_chart(kinds[0]),
            )
            raise NeedsClarification(message, [as_type(kinds[0])])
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


def _newly_chosen(before: Chosen, after: Chosen) -> Iterator[str]:
    """Taking a choice back always fits."""
    for name, field in Chosen.model_fields.items():
        value = getattr(after, name)
        if value and value not in (getattr(before, name), field.default, "none"):
            yield name
