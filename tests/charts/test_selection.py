"""From a click or a brush back to the rows."""

import pandas as pd
import pytest

from nl2viz_widget.charts.selection import Range
from nl2viz_widget.core.errors import ToolError

BY_BOTH = "SELECT product, region, sum(price) AS total FROM df GROUP BY 1, 2"


def test_a_click_picks_one_bar_and_a_brush_whole_categories(draw, sales):
    chart = draw(sales, BY_BOTH)
    products, region = chart.option["xAxis"]["data"], chart.option["series"][1]["name"]
    clicked = chart.select(marks=[[1, 2]])
    assert clicked.picks == ({"product": (products[2],), "region": (region,)},)
    assert clicked.frame[["product", "region"]].to_numpy().tolist() == [[products[2], region]]
    assert set(chart.select(x=[1, 3]).frame["product"]) == set(products[1:4])
    assert chart.select().frame.empty


def test_clicks_on_one_column_are_one_pick_and_may_be_of_nothing(draw):
    chart = draw(pd.DataFrame({"name": ["a", None, "c"], "n": [3, 2, 1]}), kind="pie")
    selection = chart.select(marks=[[0, 0], [0, 1]])
    assert selection.picks == ({"name": ("a", None)},)
    assert list(selection.frame["n"]) == [3, 2]


def test_a_brush_picks_a_box_of_points_within_its_panel(draw, sales):
    chart = draw(sales, "SELECT cost, price, region FROM df", set_layout={"small_multiples": True})
    region = chart.option["title"][2]["text"]
    inside = sales.query("8 <= cost <= 12 and 10 <= price <= 30 and region == @region")
    picked = chart.select(x=[12, 8], y=[10, 30], panel=1).frame
    assert sorted(picked["price"]) == sorted(inside["price"])
    assert set(picked["region"]) == {region}


def test_a_brush_along_time_takes_milliseconds(draw, sales):
    chart = draw(sales, "SELECT day, count(*) AS n FROM df GROUP BY 1")
    ends = [pd.Timestamp(day).timestamp() * 1000 for day in ("2024-03-01", "2024-03-31")]
    assert (
        chart.select(x=ends).frame["n"].sum() == sales["day"].between("2024-03", "2024-03-31").sum()
    )


def test_a_brush_takes_only_the_periods_whose_points_it_holds(draw, sales):
    chart = draw(sales, "SELECT date_trunc('month', day) AS month, count(*) FROM df GROUP BY 1")
    ends = [pd.Timestamp(day).timestamp() * 1000 for day in ("2024-07-20 13:00", "2024-10-09")]
    [pick] = chart.select(x=ends).picks
    assert pick["month"] == Range(pd.Timestamp("2024-08-01"), pd.Timestamp("2024-10-01"))


def test_a_brush_leaves_series_that_are_switched_off_or_not_drawn(draw, sales):
    chart = draw(sales, BY_BOTH)
    assert set(chart.select(x=[0, 3], hidden=["Asia"]).frame["region"]) == {"Europe", "Africa"}
    assert not chart.select(x=[0, 3], hidden=["Asia", "Europe", "Africa"])
    chart = draw(sales, "SELECT year(day) AS year, product, count(*) FROM df GROUP BY 1, 2", "line")
    drawn = chart.do(show_top={"count": 2}).option["legend"]["data"]
    assert set(chart.select(x=[2024, 2025]).frame["product"]) == set(drawn)


def test_each_row_is_in_exactly_the_bin_that_counts_it(draw, sales):
    chart = draw(sales, "SELECT cost FROM df", set_bins={"count": 7})
    sizes = [len(chart.select(marks=[[0, at]]).frame) for at in range(7)]
    assert sizes == list(chart.table()["count"])


@pytest.mark.parametrize("bad", [{"marks": [[9, 0]]}, {"marks": [3]}, {"x": [1]}, {"y": [0, 1]}])
def test_a_mark_that_is_not_there_is_an_error(draw, sales, bad):
    with pytest.raises(ToolError):
        draw(sales, BY_BOTH).select(**bad)
