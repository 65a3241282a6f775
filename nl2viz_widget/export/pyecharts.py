"""Our option, in the shape that pyecharts' own methods expect."""

from functools import cache
from typing import Any

from pyecharts import charts
from pyecharts.options import InitOpts

from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.export.foreign import CODE_MARK

CLASSES = {
    "bar": "Bar",
    "line": "Line",
    "pie": "Pie",
    "scatter": "Scatter",
    "boxplot": "Boxplot",
    "heatmap": "HeatMap",
    "treemap": "TreeMap",
    "sankey": "Sankey",
    "funnel": "Funnel",
}

Json = dict[str, Any]


def to_pyecharts(view: ChartView) -> Any:
    if view.spec.kind == "table":
        raise NL2VizError(tr("A table is not an ECharts chart. Use its .data, or draw a chart."))
    option = _cleaned(view.option)
    for key in ("series", "legend", "xAxis", "yAxis", "dataset", "title"):
        if isinstance(option.get(key), dict):
            option[key] = [option[key]]
    series = option.setdefault("series", [])
    # While there is a dataset, add_yaxis ignores the values that it is given.
    if all("source" in table and "dimensions" in table for table in option.get("dataset", [])):
        tables = option.pop("dataset", [])
        for one in (one for one in series if "encode" in one and "data" not in one):
            _inline(one, tables[one.pop("datasetIndex", 0)], option)
    option["legend"] = [{"data": [], "selected": {}} | each for each in option.get("legend", [{}])]
    kind = CLASSES.get(series[0].get("type"), "Bar") if series else "Bar"
    chart = _class(kind)(InitOpts(width="100%", page_title="nl2viz"))
    chart.options = option
    chart._xaxis_data = _places(option, horizontal=view.spec.horizontal)
    return chart


@cache
def _class(name: str) -> Any:
    base = getattr(charts, name)

    def dump_options(self: Any) -> str:
        """pyecharts pastes this into a script element, which a label must not be able to end."""
        text: str = base.dump_options(self)
        return text.replace("</", "<\\/").replace("<!--", "\\u003c!--")

    return type(name, (base,), {"dump_options": dump_options})


def _cleaned(value: Any, is_row: bool = False) -> Any:
    """Without the hints for our own stage, and with no text that pyecharts would take for code."""
    if isinstance(value, dict):
        return {
            _cleaned(key): _cleaned(item, is_row=key == "source")
            for key, item in value.items()
            if is_row or key != "hints"
        }
    if isinstance(value, list):
        return [_cleaned(item, is_row) for item in value]
    return (
        value.replace(CODE_MARK, CODE_MARK.replace("_", "＿")) if isinstance(value, str) else value
    )


def _inline(series: Json, table: Json, option: Json) -> None:
    """Give a series its own data, as plain values where pyecharts would have written those."""
    names, encode = table["dimensions"], series.pop("encode")
    rows = [[r[name] for name in names] if isinstance(r, dict) else r for r in table["source"]]
    if "itemName" in encode and "value" in encode:
        series["data"] = [
            {"name": r[encode["itemName"]], "value": r[encode["value"]]} for r in rows
        ]
        return
    x, y = encode.get("x"), encode.get("y")
    if series.get("type") not in ("bar", "line") or not (isinstance(x, int) and isinstance(y, int)):
        series |= {"data": rows, "dimensions": names, "encode": encode}
        return
    series["data"] = [[row[x], row[y]] for row in rows]
    for side, along, across in (("x", x, y), ("y", y, x)):
        axis = option[f"{side}Axis"][series.get(f"{side}AxisIndex", 0)]
        if axis.get("data") == [row[along] for row in rows]:
            series["data"] = [row[across] for row in rows]
            break


def _places(option: Json, horizontal: bool) -> list[Any]:
    """What add_yaxis pairs its values with."""
    axis = option.get("yAxis" if horizontal else "xAxis", [{}])[0]
    points: list[Any] = next((series.get("data", []) for series in option["series"]), [])
    return axis.get("data") or [point[horizontal] for point in points if isinstance(point, list)]
