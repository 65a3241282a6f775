"""After a drill-down, the SQL that is shown runs, and the picked values stay private."""

import datetime as dt

import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.charts.selection import Range, Selection
from nl2viz_widget.llm.sharing.secrets import Phrases, Secrets
from nl2viz_widget.llm.sharing.sql import masked_sql
from tests.sources.shop import assert_same

PICKS = {
    "region": ("O'Hare", "東京"),
    "group": ("c\\",),
    "paid": (True,),
    "quantity": (1,),
    "Unit Price": Range(-1.5, 77.25),
    "placed": Range(dt.datetime(2024, 3, 1, 12), dt.datetime(2024, 4, 1)),
}


def drilled(data, column):
    chart = nv.chart(f'number of orders by "{column}"', data)
    picks = ({chart.data.columns[0]: PICKS[column]},)
    chart._chart.selection = Selection(picks, pd.DataFrame)
    chart.say("only these")
    assert chart.view.state.query.params
    return chart


def seen_by_a_model(chart):
    secrets = Secrets(Phrases(), shares_values=False)
    return masked_sql(chart.view.state.query, chart._chart.source, secrets)


@pytest.mark.parametrize("column", PICKS)
@pytest.mark.parametrize("data", ["frames", "sqlite_file"])
def test_the_shown_sql_runs_and_its_values_stay_private(request, data, column):
    chart = drilled(data := request.getfixturevalue(data), column)
    rows, shown, query = chart.data, chart.sql, chart.view.state.query
    assert ":value" not in shown
    assert chart._describe(chart.view)["sql"] == shown
    pasted = nv.chart("", data, sql=shown)
    assert len(pasted.data) == len(rows)
    assert pasted.data.iloc[:, -1].sum() == rows.iloc[:, -1].sum()
    for text in ("Hare", "東京", "77.25", "2024"):
        assert text not in seen_by_a_model(pasted)
    for sql in (shown, query.sql):
        chart.sql = sql
        assert (chart.sql, chart.view.state.query.params) == (shown, query.params)
        assert chart.view.state.query.sql == query.sql


def test_on_a_server(other_dialect):
    for column in ("region", "group", "placed"):
        chart = drilled(other_dialect, column)
        source, query = chart._chart.source, chart.view.state.query
        assert_same(source.run(chart.sql).frame(), source.run(query.sql, query.params).frame())
        chart.sql = chart.sql
        assert chart.view.state.query.params == query.params


def test_an_edit_keeps_only_the_values_that_it_still_compares_with(frames):
    chart = drilled(frames, "quantity")
    chart.sql = "SELECT region, count(*) AS n FROM orders WHERE quantity = 1 GROUP BY 1"
    assert chart.data["n"].sum() == (frames["orders"]["quantity"] == 1).sum()
    assert "= :value_1" in seen_by_a_model(chart)
    chart.sql = sql = "select region, count(*) as n from orders where quantity = 2 group by 1"
    assert (chart.sql, chart.view.state.query.params) == (sql, {})
