"""Groups that share rows are not drawn, or described, as parts of a whole."""

import sqlite3

import pandas as pd
import pytest

import nl2viz_widget as nv

ORDERS = pd.DataFrame({"order_id": [1, 2, 3, 4], "region": [*"NNSS"], "amount": [10, 20, 30, 40.0]})
ITEMS = pd.DataFrame({"order_id": [1, 2, 2, 3, 4, 4], "category": ["toys", "food"] * 3})
SHOP = {"orders": ORDERS, "items": ITEMS}
JOINED = "FROM orders o JOIN items i ON o.order_id = i.order_id GROUP BY 1"


@pytest.mark.parametrize("sql", [None, f"SELECT category, sum(amount) AS total {JOINED}"])
def test_an_overlap_is_noted_and_has_no_shares(sql):
    chart = nv.chart("as a bar chart" if sql else "total amount by category", SHOP, sql=sql)
    assert dict(chart.data.values) == {"food": 90, "toys": 70}
    assert "%" not in chart.view.caption
    assert any("overlap" in note for note in chart.notes)
    for kind in ("pie", "treemap"):
        with pytest.raises(nv.NeedsClarification, match="overlap"):
            chart.call("set_kind", kind=kind)


def test_series_that_overlap_are_not_stacked():
    chart = nv.chart("total amount by region and category", SHOP)
    with pytest.raises(nv.NL2VizError, match="overlap"):
        chart.call("set_layout", stack="percent")
    chart.call("set_columns", x="category", series="region")
    chart.call("set_layout", stack="percent")
    assert chart.spec.stack == "percent"


def test_a_join_that_repeats_no_row_keeps_its_shares():
    shop = SHOP | {"items": pd.concat([ITEMS.drop_duplicates("order_id", keep="last")] * 2)}
    chart = nv.chart("total amount by category", shop)
    assert "70% of the total" in chart.view.caption
    assert not any("overlap" in note for note in chart.notes)
    chart.call("set_kind", kind="pie")


def test_distinct_values_that_are_in_several_groups_make_no_pie(draw):
    sql = "SELECT category, count(DISTINCT order_id) FROM df GROUP BY 1"
    with pytest.raises(nv.NeedsClarification, match="overlap"):
        draw(ITEMS, sql, "pie")
    assert draw(ITEMS.drop_duplicates("order_id"), sql, "pie").spec.kind == "pie"


def test_a_join_that_keeps_no_rows_says_so():
    connection = sqlite3.connect(":memory:")
    for name, frame in SHOP.items():
        frame.to_sql(name, connection, index=False)
    with pytest.raises(nv.NL2VizError, match="No rows pass"):
        nv.chart("number of orders by category where amount is over 500", connection)
