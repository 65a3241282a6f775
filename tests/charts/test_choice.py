"""Which chart a result gets, and which choices last."""

import pandas as pd
import pytest

from nl2viz_widget.charts.empty import EmptyResult
from nl2viz_widget.core.errors import NeedsClarification, NL2VizError, ToolError

BY_REGION = "SELECT region, sum(price) AS total FROM df GROUP BY 1"
BY_BOTH = "SELECT product, region, sum(price) AS total FROM df GROUP BY 1, 2"
MONTH = "date_trunc('month', day) AS month"
BY_MONTH = f"SELECT {MONTH}, sum(price) AS total FROM df GROUP BY 1"


@pytest.mark.parametrize(
    ("sql", "kind", "x", "series"),
    [
        (BY_REGION, "bar", "region", None),
        (BY_BOTH, "bar", "product", "region"),
        (BY_MONTH, "line", "month", None),
        (f"SELECT region, {MONTH}, count(*) FROM df GROUP BY 1, 2", "line", "month", "region"),
        (f"SELECT {MONTH}, sum(price), avg(weight) FROM df GROUP BY 1", "combo", "month", None),
        ("SELECT round(weight) AS w, count(*) FROM df GROUP BY 1", "bar", "w", None),
        (
            "SELECT monthname(day) m, product, count(*) FROM df GROUP BY 1, 2",
            "line",
            "m",
            "product",
        ),
        (
            "SELECT monthname(day) m, dayname(day) d, count(*) FROM df GROUP BY 1, 2",
            "heatmap",
            "m",
            "d",
        ),
        ("SELECT price FROM df", "histogram", "price", None),
        ("SELECT region, price FROM df", "box", "region", None),
        ("SELECT cost, price, region FROM df", "scatter", "cost", "region"),
        ("SELECT count(*) FROM df", "number", None, None),
        ("SELECT * FROM df", "table", "day", None),
    ],
)
def test_the_type_follows_the_shape_of_the_result(draw, sales, sql, kind, x, series):
    spec = draw(sales, sql).spec
    assert (spec.kind, spec.x, spec.series) == (kind, x, series)


@pytest.mark.parametrize("sql", [BY_REGION, BY_BOTH, BY_MONTH, "SELECT cost, price FROM df"])
def test_every_suggestion_changes_the_chart(draw, sales, sql):
    chart = draw(sales, sql)
    assert 3 <= len(chart.suggestions) <= 4
    for choice in chart.suggestions:
        state = chart.chart.apply(chart.state, choice.calls).state
        assert chart.chart.draw(state).option != chart.option


def test_a_new_type_keeps_the_title_and_drops_an_inferred_sort(draw):
    frame = pd.DataFrame({"name": ["b", "c", "a"], "n": [1, 3, 2]})
    chart = draw(frame, set_title={"title": "Mine"})
    assert list(chart.data["name"]) == ["c", "a", "b"]
    chart.do(set_kind={"kind": "line"})
    assert (chart.spec.title, list(chart.data["name"])) == ("Mine", ["b", "c", "a"])
    chart.do(set_sort={"by": "label"}).do(set_kind={"kind": "bar"})
    assert list(chart.data["name"]) == list(chart.table()["name"]) == ["a", "b", "c"]


def test_a_new_query_drops_the_choices_about_what_it_lost(draw, sales):
    chart = draw(sales, BY_BOTH, set_columns={"x": "region"}, set_colors={"colors": ["teal"]})
    chart.do(set_axis={"name": "Dollars", "max": 9000}, add_reference_line={"at": 5000})
    chart.do(run_sql={"sql": "SELECT product, count(*) AS n FROM df GROUP BY 1"})
    spec = chart.spec
    assert (spec.x, spec.y_axis.name, spec.y_axis.max) == ("product", None, None)
    assert (spec.reference_lines, spec.colors) == ((), ("teal",))


def test_a_type_that_cannot_draw_the_next_query_gives_way(draw, sales):
    chart = draw(sales, BY_REGION, "pie")
    chart.do(run_sql={"sql": "SELECT region, -sum(price) AS loss FROM df GROUP BY 1"})
    assert chart.spec.kind == "bar"


def test_a_restyle_runs_no_query_and_a_new_question_reads_anew(draw, sales):
    frame = sales.copy()
    chart = draw(frame, BY_REGION)
    result, before = chart.result, chart.data
    frame.loc[:, "price"] = 1.0
    chart.chart.refresh()
    chart.do(set_kind={"kind": "donut"})
    assert chart.result is result
    pd.testing.assert_frame_equal(chart.data, before)
    assert chart.do(run_sql={"sql": BY_REGION}).data["total"].sum() == len(frame)


@pytest.mark.parametrize(
    ("kind", "tools"),
    [
        ("pie", {"set_axis": {"scale": "log"}}),
        ("bar", {"set_axis": {"axis": "x", "scale": "log"}}),
        ("bar", {"set_bins": {"count": 5}}),
        ("bar", {"set_trend": {}}),
        ("bar", {"set_layout": {"stack": "percent"}}),
        ("bar", {"highlight": {"names": ["Atlantis"]}}),
        ("bar", {"set_colors": {"colors": ["url(x)"]}}),
        ("bar", {"set_columns": {"x": "nothing"}}),
        ("bar", {"set_axis": {"min": 5, "max": 1}}),
        ("bar", {"set_kind": {"kind": "sankey"}}),
        ("bar", {"set_option": {"option": {"color": float("nan")}}}),
    ],
)
def test_what_cannot_be_shown_is_refused(draw, sales, kind, tools):
    chart = draw(sales, BY_REGION, kind)
    with pytest.raises((ToolError, NeedsClarification)):
        chart.do(**tools)


def test_calls_are_judged_together(draw, sales):
    chart = draw(sales, BY_REGION, "pie").do(set_axis={"scale": "log"}, set_kind={"kind": "bar"})
    assert chart.option["yAxis"]["type"] == "log"


def test_an_axis_is_named_as_it_is_seen_and_follows_its_data(draw, sales):
    chart = draw(sales, BY_REGION, set_layout={"horizontal": True})
    chart.do(set_axis={"axis": "x", "name": "Dollars"})
    assert chart.option["xAxis"]["name"] == "Dollars"
    assert chart.do(swap_axes={}).option["yAxis"]["name"] == "Dollars"


@pytest.mark.parametrize(
    ("rest", "culprit", "innocent"),
    [
        ("WHERE price > 0 AND region = 'Mars' GROUP BY 1", "region = 'Mars'", "price"),
        ("WHERE price > 0 GROUP BY 1 HAVING count(*) > 1000", "COUNT(*) > 1000", "price"),
        ("WHERE price > 50 AND price < 5 AND cost > 0 GROUP BY 1", "price < 5 removes", "cost"),
    ],
)
def test_an_empty_result_names_its_filter(draw, sales, rest, culprit, innocent):
    with pytest.raises(EmptyResult) as raised:
        draw(sales, f"SELECT region, count(*) FROM df {rest}")
    assert culprit in str(raised.value)
    assert innocent not in str(raised.value)


def test_an_aggregate_of_no_rows_is_empty_too(draw, sales):
    sql = "SELECT avg(price) FROM df WHERE region = :r"
    with pytest.raises(EmptyResult, match="region = 'Mars'"):
        draw(sales).do(run_sql={"sql": sql, "params": {"r": "Mars"}})
    with pytest.raises(NL2VizError, match=r"empty|no rows"):
        draw(sales.head(0))
