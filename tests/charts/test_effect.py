"""Every tool on every type: the picture changes, or the reply does not say that it did."""

import re
from typing import get_args

import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.charts import rows
from nl2viz_widget.charts.spec import ChartType
from nl2viz_widget.charts.tools import tools
from nl2viz_widget.core.choices import call
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError
from nl2viz_widget.export.drawing import draw_stage, shows_values

BY_REGION = "SELECT region, sum(price) AS total FROM df GROUP BY 1"
BY_BOTH = "SELECT product, region, sum(price) AS total FROM df WHERE product < 'P2' GROUP BY 1, 2"
QUARTER = "date_trunc('quarter', day) AS quarter"
OVER_TIME = f"SELECT {QUARTER}, region, sum(price) AS total FROM df GROUP BY 1, 2"
FEW = "FROM df WHERE weight < 1.5"
QUERIES = {
    "bar": BY_REGION,
    "split bar": BY_BOTH,
    "line": OVER_TIME,
    "reduced line": f"SELECT day + to_seconds(weight), price {FEW}",
    "area": OVER_TIME,
    "combo": f"SELECT {QUARTER}, sum(price) AS total, avg(cost) AS cost FROM df GROUP BY 1",
    "pie": BY_REGION,
    "donut": BY_REGION,
    "funnel": BY_REGION,
    "treemap": BY_BOTH,
    "sankey": BY_BOTH,
    "heatmap": BY_BOTH,
    "scatter": f"SELECT cost, price, region {FEW}",
    "bubble": f"SELECT cost, price, weight {FEW}",
    "correlation": f"SELECT cost, price, weight {FEW}",
    "histogram": f"SELECT price {FEW}",
    "box": f"SELECT region, price {FEW}",
    "table": BY_REGION,
    "number": "SELECT sum(price) AS total FROM df",
}
CALLS = [
    call("set_kind", kind="table"),
    call("set_columns", x="region"),
    call("set_columns", size="total"),
    call("set_columns", facet="region", series=""),
    *(call("set_layout", stack=stack) for stack in ("stacked", "percent")),
    *(call("set_layout", **{n: True}) for n in ("horizontal", "small_multiples", "smooth")),
    *(call("set_layout", markers=on) for on in (True, False)),
    call("set_layout", grid=False),
    call("swap_axes"),
    *(call("set_sort", by=by) for by in ("value", "label", "reverse")),
    call("show_top", count=2),
    call("set_bins", count=3),
    call("set_bins", width=7),
    call("reset_style"),
    call("set_title", title="Mine"),
    call("set_colors", colors=["red"]),
    call("set_colors", palette="pastel"),
    *(call("set_colors", colors=["red"], of=name) for name in ("Asia", "P1")),
    *(call("highlight", names=[name]) for name in ("Asia", "P1")),
    call("highlight", extreme="max"),
    *(call("set_legend", position=position) for position in ("bottom", "none")),
    *(call("set_labels", show=show) for show in (True, False)),
    call("set_theme", theme="dark"),
    *(call("set_axis", axis=axis, name="Mine") for axis in ("x", "y", "y2")),
    call("set_axis", scale="log"),
    call("set_axis", max=10_000),
    call("set_number_format", prefix="$"),
    call("set_trend"),
    call("add_reference_line", at="mean"),
    call("add_reference_line", at="2024-06-01"),
    call("clear_reference_lines"),
]


def picture(view):
    """Without the numbers that ECharts gives each chart's classes and clip paths."""
    return re.sub(r"zr\d+(-\w+)+", "", draw_stage("chart", view.parts(), mostPoints=9999).elements)


def test_the_matrix_is_whole():
    assert {name.split()[-1] for name in QUERIES} == set(get_args(ChartType))
    assert {c.name for c in CALLS} == {name for name, tool in tools.items() if tool.for_model}


@pytest.mark.parametrize("name", QUERIES)
def test_a_reply_claims_only_what_changed(draw, sales, monkeypatch, name):
    monkeypatch.setattr(rows, "WHOLE", 20 if name == "reduced line" else rows.WHOLE)
    drawing = draw(sales, QUERIES[name], name.split()[-1])
    drawing.chart.shows_values = lambda view: shows_values(view.parts(), None)
    before, wrong = picture(drawing.view), []
    for one in CALLS:
        try:
            state, reply = drawing.chart.apply(drawing.state, [one])
            changed = picture(drawing.chart.draw(state)) != before
        except NL2VizError:
            continue
        if changed == ("already" in reply):
            wrong.append((one.name, one.arguments, reply))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("bars", "message", "is_already"),
    [(3, "show", True), (3, "hide", False), (55, "show", False), (55, "hide", True)],
)
def test_values_show_unasked_where_they_fit(bars, message, is_already):
    frame = pd.DataFrame({"name": [f"n{n}" for n in range(bars)], "amount": range(bars)})
    reply = nv.chart("amount by name", frame).say(f"{message} the values")
    assert ("already" in str(reply)) == is_already


def test_a_refusal_offers_a_type_that_would_show_it(draw, sales):
    with pytest.raises(NeedsClarification) as raised:
        draw(sales, BY_REGION, "pie").do(set_layout={"horizontal": True})
    assert raised.value.choices[0].calls[0].arguments == {"kind": "bar"}


def test_the_values_of_a_box_plot_are_its_medians(draw):
    chart = draw(pd.DataFrame({"n": [1, 2, 4, 8, 9]}), kind="box", set_labels={"show": True})
    assert [point["name"] for point in chart.option["series"][0]["markPoint"]["data"]] == ["4"]


def test_one_choice_that_would_not_show_refuses_the_whole_turn(draw, sales):
    chart = draw(sales, BY_BOTH)
    with pytest.raises(NL2VizError):
        chart.do(set_title={"title": "Mine"}, set_colors={"colors": ["red"], "of": "P1"})


def test_a_choice_that_an_earlier_type_showed_is_refused_too(draw):
    frame = pd.DataFrame({"name": ["a", "b"], "n": [1, 2]})
    chart = draw(frame, kind="line", set_layout={"smooth": True})
    assert "already" in chart.do(set_layout={"smooth": True}).reply
    with pytest.raises(NeedsClarification, match="line"):
        chart.do(set_kind={"kind": "bar"}).do(set_layout={"smooth": True})


def test_negative_values_are_outside_an_axis_only_if_it_is_cut():
    chart = nv.chart("amount by name", pd.DataFrame({"name": ["a", "b"], "amount": [-5, -2]}))
    assert chart.notes == []
    chart.call("set_axis", max=-3)
    assert chart.notes == ["Some values lie outside the range of an axis."]
