import json
import re

import pandas as pd
import pytest
from pyecharts import charts
from pyecharts import options as opts

import nl2viz_widget as nv
from nl2viz_widget.export import picture
from nl2viz_widget.export.foreign import CODE_MARK, ForeignChart
from tests.export.views import QUERIES, chart


def dumped(made):
    return json.loads(made.dump_options())


def drawn(option):
    """The SVG of an option, without the names that ECharts numbers anew each time."""
    return re.sub(r"zr\d+|ecmeta_\w+=\S+", "", picture.svg(ForeignChart(option)).decode())


@pytest.mark.parametrize("kind", [kind for kind in QUERIES if kind != "table"])
def test_it_draws_what_our_option_draws(kind):
    widget = chart(kind)
    assert drawn(dumped(widget.to_pyecharts())) == drawn(widget.option)


@pytest.mark.parametrize(
    "layout", [{"horizontal": True}, {"stack": "percent"}, {"small_multiples": True}]
)
def test_it_draws_the_same_in_other_layouts(layout):
    widget = chart("bar", sql=QUERIES["area"])
    widget.call("set_layout", **layout)
    widget.call("add_reference_line", at=0.5)
    assert drawn(dumped(widget.to_pyecharts())) == drawn(widget.option)


@pytest.mark.parametrize("kind", ["bar", "line", "pie", "scatter"])
def test_it_takes_global_and_series_options(kind):
    made = chart(kind).to_pyecharts()
    assert isinstance(made, getattr(charts, kind.title()))
    made.set_global_opts(
        title_opts=opts.TitleOpts(title="Edited"), yaxis_opts=opts.AxisOpts(name="Up")
    )
    made.set_series_opts(label_opts=opts.LabelOpts(color="#123456"))
    svg = drawn(made)
    assert "Edited" in svg and "#123456" in svg and (kind == "pie" or ">Up<" in svg)


@pytest.mark.parametrize("kind", ["bar", "line", "scatter"])
def test_it_takes_another_series(kind):
    made = chart(kind).to_pyecharts()
    count = len(made.options["series"][0]["data"])
    made.add_yaxis("Target", [1234] * count, itemstyle_opts=opts.ItemStyleOpts(color="#123456"))
    added = dumped(made)["series"][-1]
    assert added["name"] == "Target" and len(added["data"]) == count
    assert drawn(made).count('fill="#123456"') + drawn(made).count('stroke="#123456"') >= count


def test_it_overlaps_both_ways():
    widget = chart()
    cities = widget.data["city"].tolist()

    def line():
        return charts.Line().add_xaxis(cities).add_yaxis("Plan", [1, 2, 3, 4, 5])

    bar, other = dumped(widget.to_pyecharts().overlap(line()))["series"]
    assert (bar["data"], other["name"]) == (widget.data["sales"].tolist(), "Plan")
    assert dumped(line().overlap(widget.to_pyecharts()))["series"][1] == bar


def test_edits_do_not_reach_the_widget():
    widget = chart()
    before = widget.option
    widget.to_pyecharts().add_yaxis("More", [1] * 5).set_series_opts(color="red")
    assert widget.option == before


def test_labels_stay_text_in_pyecharts_own_page():
    names = ["</script><b>x", "<!--<script>", f"{CODE_MARK}alert(1){CODE_MARK}", "hints"]
    made = chart(data=pd.DataFrame({"city": names, "sales": [4, 3, 2, 1]})).to_pyecharts()
    page = made.render_embed()
    assert "</script><b>" not in page and "<!--<script>" not in page
    assert sorted(dumped(made)["series"][0]["data"]) == [1, 2, 3, 4]


def test_a_table_is_refused():
    with pytest.raises(nv.NL2VizError, match="A table is not"):
        chart("table").to_pyecharts()
