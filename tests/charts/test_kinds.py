"""What each kind draws, against pandas and numpy."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from nl2viz_widget.core.errors import NeedsClarification, ToolError
from nl2viz_widget.query.query import Field, Query

BY_BOTH = "SELECT product, region, sum(price) AS total FROM df GROUP BY 1, 2"


def named(names, values):
    return pd.DataFrame({"name": list(names), "value": values})


def test_grouped_bars_are_the_pivot_largest_first(draw, sales):
    pivot = sales.pivot_table("price", "product", "region", "sum")
    pivot = pivot.loc[pivot.sum(axis=1).sort_values(ascending=False).index]
    chart = draw(sales, BY_BOTH)
    drawn = chart.table().set_index("product")
    assert list(drawn.index) == list(pivot.index) == list(chart.data["product"].unique())
    assert np.allclose(drawn[pivot.columns], pivot)
    chart.do(set_layout={"stack": "percent"})
    shares = chart.table()[[f"{region} %" for region in pivot.columns]]
    assert np.allclose(shares, pivot.div(pivot.sum(axis=1), axis=0))


@pytest.mark.parametrize("kind", ["bar", "pie"])
def test_one_row_of_measures_becomes_pairs(draw, kind):
    source = draw([{"total_packages": 5847}], kind=kind).option["dataset"]["source"]
    assert source == [{"type": "total_packages", "value": 5847}]


def test_each_measure_is_a_series_and_a_pie_notes_the_rest(draw):
    frame = named("ab", [1, 2]).assign(other=[3, 4])
    assert [s["name"] for s in draw(frame, kind="bar").option["series"]] == ["value", "other"]
    assert draw(frame, kind="pie").noted("other")


def test_repeated_names_each_keep_their_bar(draw):
    chart = draw(named(["a", "a", "a (2)"], [3, 2, 1]), kind="bar")
    assert chart.table().to_numpy().tolist() == [["a", 3], ["a (3)", 2], ["a (2)", 1]]


def test_awkward_numbers_arrive_right(draw):
    chart = draw(named("abc", [np.nan, np.inf, 1.5]), kind="line")
    assert [row["value"] for row in chart.option["dataset"]["source"]] == [None, None, 1.5]
    assert chart.noted("Infinite")
    assert draw(named("a", [Decimal("0.1")])).table()["value"][0] == 0.1
    huge = draw(named([None, "b"], pd.array([2**53 + 1, None], "Int64")))
    assert huge.option["dataset"]["source"][0] == {"name": "(missing)", "value": str(2**53 + 1)}


@pytest.mark.parametrize(
    "names", [["Jan", "Feb", "Apr"], ["Monday", "Friday", "Sunday"], ["2月", "9月", "10月"]]
)
@pytest.mark.parametrize("order", ["", "ORDER BY 1"])
def test_calendar_names_keep_their_order(draw, names, order):
    chart = draw(named(names[::-1], [2, 3, 1]), f"SELECT * FROM df {order}", "bar")
    assert list(chart.table()["name"]) == list(chart.data["name"]) == names


def test_a_month_with_no_rows_keeps_its_place(draw):
    chart = draw(named(pd.to_datetime(["2025-01", "2025-02", "2025-05"]), [1, 2, 3]), kind="bar")
    assert chart.option["xAxis"]["data"] == [f"2025-0{month}" for month in range(1, 6)]


def test_zoned_times_keep_their_own_clock(draw):
    times = pd.date_range("2025-03-01 00:30", periods=3, freq="h", tz="Asia/Tokyo")
    chart = draw(named(times, [1, 2, 3]))
    assert chart.table()["name"][0] == "2025-03-01T00:30:00"
    assert "Asia/Tokyo" in chart.option["xAxis"]["name"]


def test_a_log_scale_names_what_it_cannot_show(draw):
    chart = draw(named("abcd", [100, 1, 0, -5]), set_axis={"scale": "log"})
    assert chart.noted("2 (c, d)")
    assert chart.option["yAxis"]["min"] < 1
    assert len(chart.data) == 4
    with pytest.raises(ToolError, match="above zero"):
        draw(named("ab", [0, -1]), set_axis={"scale": "log"})


@pytest.mark.parametrize("kind", ["pie", "treemap", "funnel"])
def test_negative_shares_are_refused_with_a_bar_chart(draw, kind):
    with pytest.raises(NeedsClarification, match="loss") as raised:
        draw(named(["gain", "loss"], [5, -1]), kind=kind)
    assert raised.value.choices[0].calls[0].arguments == {"kind": "bar"}


def test_many_categories_are_cut_with_a_note_and_a_pie_keeps_its_whole(draw):
    frame = named([f"n{n}" for n in range(100)], np.arange(100.0) - 70)
    chart = draw(frame)
    assert chart.noted("top 25 of 100")
    assert set(chart.table()["value"]) == set(range(-70, -45))
    assert len(chart.data) == len(chart.do(show_top={}).table()) == 100
    pie = draw(frame.assign(value=frame["value"].abs()), kind="pie")
    assert pie.table()["value"].sum() == frame["value"].abs().sum()
    assert len(pie.select(marks=[[0, 9]]).frame) == 91


def test_a_stack_of_many_series_keeps_its_height(draw):
    frame = pd.DataFrame({"x": ["a", "b"] * 30, "s": np.repeat(range(30), 2), "y": range(60)})
    chart = draw(
        frame.assign(s="s" + frame["s"].astype(str)),
        set_columns={"x": "x"},
        set_layout={"stack": "stacked"},
    )
    assert len(chart.option["series"]) == 11
    assert (
        chart.table().set_index("x").sum(axis=1).to_dict() == frame.groupby("x").y.sum().to_dict()
    )


def test_a_value_on_an_edge_falls_in_the_bin_that_starts_there(draw):
    chart = draw(pd.DataFrame({"v": [0.1, 0.3, 0.3, 0.7]}), set_bins={"width": 0.1})
    counts = chart.table().set_index("bin")["count"]
    assert (counts["0.3–0.4"], counts["0.2–0.3"], counts.sum()) == (2, 0, 4)
    assert list(chart.select(marks=[[0, 2]]).frame["v"]) == [0.3, 0.3]


def test_a_range_on_a_histogram_divides_that_range(draw, sales):
    tools = {"set_axis": {"axis": "x", "max": 40}, "set_bins": {"count": 8}}
    chart = draw(sales, "SELECT price FROM df", **tools)
    inside = sales["price"][sales["price"] <= 40]
    assert list(chart.table()["count"]) == list(np.histogram(inside, 8)[0])
    assert chart.noted(str(len(sales) - len(inside)))


def test_heatmaps_treemaps_and_flows_hold_the_sums(draw, sales):
    sums = sales.groupby(["product", "region"])["price"].sum().to_dict()
    cells = draw(sales, BY_BOTH, "heatmap").table().set_index(["product", "region"])["total"]
    assert cells.to_dict() == pytest.approx(sums)
    [tree] = draw(sales, BY_BOTH, "treemap").option["series"]
    leaves = {(a["name"], b["name"]): b["value"] for a in tree["data"] for b in a["children"]}
    assert leaves == pytest.approx(sums)
    [sankey] = draw(sales, BY_BOTH, "sankey").option["series"]
    flows = {tuple(link["name"].split(" → ")): link["value"] for link in sankey["links"]}
    assert flows == pytest.approx(sums)


@pytest.mark.parametrize(("targets", "nodes"), [("bc", 3), ("ba", 4)], ids=["chain", "loop"])
def test_flows_join_up_unless_they_loop(draw, targets, nodes):
    frame = pd.DataFrame({"source": list("ab"), "target": list(targets), "n": [2, 1]})
    assert len(draw(frame, kind="sankey").option["series"][0]["data"]) == nodes


def test_colours_go_to_what_was_named(draw, sales):
    chart = draw(sales, BY_BOTH, set_colors={"colors": ["#f00"], "of": "asia"})
    colors = {series["name"]: series["color"] for series in chart.option["series"]}
    assert colors["Asia"] == "#ff0000" != colors["Europe"]
    [bars] = draw(named("abc", [3, 2, 1]), highlight={"extreme": "min"}).option["series"]
    assert bars["color"][0] == bars["color"][1] != bars["color"][2]


def test_a_reference_line_past_the_data_stretches_the_axis(draw):
    option = draw(named("ab", [1, 2]), add_reference_line={"at": 9, "label": "Goal"}).option
    assert option["series"][0]["markLine"]["data"] == [{"yAxis": 9, "name": "Goal"}]
    assert option["yAxis"]["dataMax"] == 9


def test_raw_json_is_merged_and_can_be_removed(draw):
    chart = draw(named("ab", [1, 2]))
    before = json.dumps(chart.option)
    chart.do(set_option={"option": {"series": [{"barWidth": 9}], "title": {"subtext": "Hi"}}})
    [series], title = chart.option["series"], chart.option["title"]
    assert (series["barWidth"], series["type"], title["subtext"]) == (9, "bar", "Hi")
    assert json.dumps(chart.do(set_option={"option": {}}).option) == before


@pytest.mark.parametrize(
    ("names", "values", "kind", "finding"),
    [
        ("abc", [1, 6, 3], "pie", "b has the largest share: 60% (6)"),
        ("abc", [2, 6, 6], "bar", "b, c share the highest value, 6"),
        ("abc", [1, 2_500_000, 3], "bar", "highest for b (2.5M) and lowest for a (1)"),
        (["2023", "2024", "2025"], [100, 120, 150], "line", "rose 50%, from 100 (2023) to 150"),
        (["2022", "2023", "2024", "2025"], [50, 90, 120, 40], "line", "highest for 2024 (120)"),
    ],
)
def test_the_caption_states_the_finding(draw, names, values, kind, finding):
    assert finding in draw(named(names, values), kind=kind).caption


def test_the_sum_of_a_top_few_is_not_called_the_total(draw, sales):
    sql = "SELECT product, sum(price) AS total FROM df GROUP BY 1 ORDER BY 2 DESC"
    assert "of the total" in draw(sales, sql).caption
    assert "of the total" not in draw(sales, f"{sql} LIMIT 3").caption


def test_a_scatter_keeps_the_points_of_its_smaller_groups_and_names_them(draw):
    count = 600
    frame = pd.DataFrame({"x": range(count), "y": np.arange(count) ** 0.5})
    frame = frame.assign(
        group=[f"g{n % 30}" for n in range(count)], name=[f"n{n}" for n in range(count)]
    )
    chart = draw(frame, kind="scatter")
    assert chart.option["legend"]["data"][-1] == "Other (20)"
    assert sum(len(dataset["source"]) for dataset in chart.option["dataset"]) == count
    assert draw(frame, "SELECT name, y, group_ FROM df t(x, y, group_, name)", "scatter").noted(
        "500 of 600"
    )


def test_one_row_of_numbers_is_measures_whatever_they_look_like(draw):
    chart = draw([{"packages": 2000, "users": 7}], kind="bar")
    assert chart.table().to_numpy().tolist() == [["packages", 2000], ["users", 7]]
    field = Field(name="packages", role="dimension", label="Packages")
    chart.do(set_query={"query": Query(sql="SELECT packages FROM df", fields=(field,))})
    assert chart.table().to_numpy().tolist() == [["packages", 2000]]
