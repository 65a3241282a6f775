"""From a spec and its rows to a finished figure."""

from collections.abc import Callable

import pandas as pd

from nl2viz_widget.charts.option.axes import moment
from nl2viz_widget.charts.option.distributions import draw_box, draw_histogram
from nl2viz_widget.charts.option.figure import Figure, one_or_all
from nl2viz_widget.charts.option.heatmap import draw_correlations, draw_heatmap
from nl2viz_widget.charts.option.sankey import draw_sankey
from nl2viz_widget.charts.option.scatter import draw_scatter
from nl2viz_widget.charts.option.series import draw_series
from nl2viz_widget.charts.option.text import draw_number, draw_table
from nl2viz_widget.charts.option.wholes import draw_slices, draw_treemap
from nl2viz_widget.charts.reduce.points import Window
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import ChartSpec, Kind
from nl2viz_widget.core.text import tr

_DRAW: dict[Kind, Callable[[Figure], None]] = {
    "bar": draw_series,
    "line": draw_series,
    "area": draw_series,
    "combo": draw_series,
    "scatter": draw_scatter,
    "histogram": draw_histogram,
    "box": draw_box,
    "heatmap": draw_heatmap,
    "pie": draw_slices,
    "funnel": draw_slices,
    "treemap": draw_treemap,
    "sankey": draw_sankey,
    "table": draw_table,
    "number": draw_number,
}
_LEGEND_PLACES = {
    "top": {"top": 32, "left": "center"},
    "bottom": {"bottom": 0, "left": "center"},
    "left": {"left": 0, "top": "middle", "orient": "vertical"},
    "right": {"right": 0, "top": "middle", "orient": "vertical"},
}


def compile_figure(rows: Rows, spec: ChartSpec, notes: list[str], window: Window) -> Figure:
    figure = Figure(rows, spec, notes, {**_chosen_window(rows, spec), **window})
    (draw_correlations if spec.correlation else _DRAW[spec.kind])(figure)
    option = figure.option
    option["title"] = one_or_all(
        [{"text": spec.title, "left": 0, "top": 0}, *option.get("title", [])]
    )
    option.setdefault("tooltip", {"trigger": "item"})
    _place_legend(figure)
    _note_ranges(figure)
    if spec.theme != "auto":
        dark = spec.theme == "dark"
        option |= {"darkMode": dark, "backgroundColor": "#16181d" if dark else "#ffffff"}
    described = " ".join(filter(None, (spec.title and f"{spec.title}.", figure.caption)))
    option["aria"] = {"enabled": True, "label": {"description": described or spec.kind}}
    figure.hints |= {
        "kind": spec.kind,
        "theme": spec.theme,
        "legend": spec.legend,
        "horizontal": spec.horizontal,
        "brush": sorted(figure.spans),
        # The zoom is kept for as long as the axes show the same things.
        "axes": [
            spec.x,
            spec.y[0] if spec.kind == "scatter" else None,
            spec.horizontal,
            len(figure.panels),
            *(end for axis in (spec.x_axis, spec.y_axis) for end in (axis.min, axis.max)),
        ],
    }
    return figure


def _chosen_window(rows: Rows, spec: ChartSpec) -> Window:
    """The range that the user gave an axis, where it decides what the engine is asked for."""
    axes = {spec.x: spec.x_axis} | ({spec.y[0]: spec.y_axis} if spec.kind == "scatter" else {})
    reduces = spec.kind == "histogram" or (not rows.whole and spec.kind != "box")
    window = {}
    for name, axis in axes.items():
        if not (reduces and name and rows[name].is_continuous) or axis.min is axis.max is None:
            continue
        ends = list(rows.extent(name)[:2])
        for at, end in enumerate((axis.min, axis.max)):
            if end is not None and rows[name].is_time:
                ends[at] = pd.Timestamp(moment(end)).timestamp()
            elif isinstance(end, float):
                ends[at] = end
        if ends[0] < ends[1]:
            window[name] = (ends[0], ends[1])
    return window


def _note_ranges(figure: Figure) -> None:
    spec, found = figure.spec, [figure.option.get(key, []) for key in ("xAxis", "yAxis")]
    axes = [axis for some in found for axis in (some if isinstance(some, list) else [some])]
    if any(axis["hints"].get("cuts") for axis in axes) and spec.kind != "histogram":
        figure.notes.append(tr("Some values lie outside the range of an axis."))
    cut_short = isinstance(spec.y_axis.min, float) and spec.y_axis.min > 0
    if spec.kind == "bar" and spec.y_axis.scale == "linear" and cut_short:
        figure.notes.append(tr("The bars do not start at zero, so their differences look larger."))


def _place_legend(figure: Figure) -> None:
    spec, option = figure.spec, figure.option
    asked = spec.legend in _LEGEND_PLACES
    if "legend" not in option:
        names = dict.fromkeys(s["name"] for s in figure.series if "name" in s and "encode" in s)
        option["legend"] = {"data": list(names), "show": asked and bool(names)}
    place = _LEGEND_PLACES[spec.legend if asked else "top"]
    option["legend"] |= {
        "show": option["legend"].get("show", True) and spec.legend != "none",
        **place,
    }
