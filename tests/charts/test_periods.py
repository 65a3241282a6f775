"""Along time: empty periods, running totals, partial periods and rankings."""

import numpy as np
import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.charts import rows

MARCH = pd.DataFrame(
    {
        "day": pd.to_datetime([f"2025-03-{day:02}" for day in (1, 1, 2, 9, 10)]),
        "amount": [1, 2, 3, 4, 5.0],
    }
)
PLANS = pd.DataFrame(
    {
        "day": pd.to_datetime([f"2025-0{month}-01" for month in (1, 2, 3, 4, 5, 7)]),
        "plan": [*"AABBAB"],
        "amount": [1, 2, 3, 4, 5, 6.0],
    }
)
CARRIED = {"A": [1, 3, 3, 3, 8, 8, 8], "B": [0, 0, 3, 7, 7, 7, 13]}
MONTH = "date_trunc('month', day)"


def daily(first, last, step="D"):
    return pd.DataFrame({"day": pd.date_range(first, last, freq=step), "amount": 1.0})


def drawn(chart):
    """The values of each series, in the order in which they are drawn."""
    option = chart.option
    tables = option["dataset"] if isinstance(option["dataset"], list) else [option["dataset"]]
    found = {}
    for series in option["series"]:
        table = tables[series.get("datasetIndex", 0)]
        column = table["dimensions"][series["encode"]["y"]]
        found[series["name"]] = [row[column] for row in table["source"]]
    return found


def only(chart):
    [values] = drawn(chart).values()
    return values


def partial(chart):
    """The places along x that bear the word."""
    points = (s["markPoint"]["data"] for s in chart.option["series"] if "markPoint" in s)
    return sorted(str(p["coord"][0]) for some in points for p in some if p["name"] == "partial")


@pytest.mark.parametrize("kind", ["a stacked area", "stacked bars", "lines"])
def test_a_running_total_carries_over(kind):
    assert drawn(nv.chart(f"cumulative amount by month and plan as {kind}", PLANS)) == CARRIED


def test_a_running_total_in_sql_carries_over(draw):
    total = f"sum(sum(amount)) OVER (PARTITION BY plan ORDER BY {MONTH})"
    assert drawn(draw(PLANS, f"SELECT {MONTH}, plan, {total} FROM df GROUP BY 1, 2")) == CARRIED


def test_a_reduced_stack_of_running_totals_never_falls(monkeypatch):
    monkeypatch.setattr(rows, "WHOLE", 4)
    layers = drawn(nv.chart("cumulative amount by month and plan as a stacked area", PLANS))
    assert {name: sorted(set(values)) for name, values in layers.items()} == {
        name: sorted(set(values)) for name, values in CARRIED.items()
    }
    assert all(values == sorted(values) for values in layers.values())


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("number of rows per day", [2, 1, *[0] * 6, 1, 1]),
        ("total amount by day as bars", [3, 3, *[0] * 6, 4, 5]),
        ("average amount per day", [1.5, 3, *[None] * 6, 4, 5]),
        ("number of rows by weekday as a line", [1, 0, 0, 0, 0, 2, 2]),
    ],
)
def test_an_empty_period_has_a_count_of_zero_and_no_average(question, values):
    assert only(nv.chart(question, MARCH)) == values


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("SELECT strftime(day, '%Y-%m'), count(*) FROM df GROUP BY 1", [1, 1, 1, 1, 1, 0, 1]),
        ("SELECT last_day(day), max(amount) FROM df GROUP BY 1", [1, 2, 3, 4, 5, None, 6]),
        ("SELECT day, sum(amount) s FROM df GROUP BY 1 HAVING s <> 2", [1, None, 3, 4, 5, None, 6]),
    ],
)
def test_empty_periods_in_sql(draw, sql, values):
    assert only(draw(PLANS, sql, "line")) == values


@pytest.mark.parametrize(
    ("sql", "values"),
    [
        ("SELECT date_trunc('quarter', day), count(*) FROM df WHERE amount < 6 GROUP BY 1", [3, 2]),
        (
            f"SELECT {MONTH}, count(*) FROM df WHERE amount IN (1, 4, 6) GROUP BY 1",
            [1, 0, 0] * 2 + [1],
        ),
        (
            "WITH a AS (SELECT date_trunc('week', day)::DATE AS w FROM df WHERE amount < 3) "
            "SELECT w, count(*) FROM a GROUP BY 1",
            [1, 0, 0, 0, 1],
        ),
        ("SELECT day AS quarter, count(*) FROM df WHERE amount IN (1, 4) GROUP BY 1", [1, 1]),
    ],
)
def test_a_few_periods_are_as_long_as_the_query_says(draw, sql, values):
    assert only(draw(PLANS, sql, "bar")) == values


def test_dates_a_week_apart_have_no_empty_days(draw):
    frame = daily("2025-01-05", "2025-02-09", "W")
    assert only(draw(frame, "SELECT day, sum(amount) FROM df GROUP BY 1")) == [1] * 6


@pytest.mark.parametrize("days", [400, 1000], ids=["whole", "reduced"])
def test_a_long_line_drops_to_zero_in_an_outage(days):
    hours = pd.date_range("2020-01-01", periods=days * 24, freq="h")
    frame = pd.DataFrame({"time": hours.append(hours[:5] + pd.Timedelta(days=2000))})
    source = nv.chart("number of rows per hour", frame).option["dataset"]["source"]
    times, counts = np.array([list(row.values()) for row in source], object).T
    start, end = pd.to_datetime(times[counts == 0])
    assert hours[-1] < start < hours[-1] + pd.Timedelta(days=2)
    assert end > hours[0] + pd.Timedelta(days=1998)


@pytest.mark.parametrize(
    ("frame", "question", "places"),
    [
        (daily("2024-01-01", "2025-06-30"), "total amount by year", ["2025"]),
        (daily("2023-07-01", "2025-06-01", "MS"), "total amount by year", ["2023", "2025"]),
        (daily("2025-03-03", "2025-03-25"), "weekly total amount", ["2025-03-24"]),
        (daily("2025-01-20", "2025-04-30"), "monthly total amount as an area", ["2025-01"]),
        (daily("2025-01-01", "2025-05-31"), "monthly amount since 2025-02-15", ["2025-02"]),
        (daily("2025-01-01", "2025-01-04 09:00", "h"), "daily total amount", ["2025-01-04"]),
        (daily("2025-01-01", "2025-01-01 04:20", "min"), "hourly amount", ["2025-01-01T04:00:00"]),
        (daily("2025-03-03", "2025-03-28", "B"), "weekly total amount", []),
        (daily("2022-01-02", "2025-12-30"), "total amount by year", []),
        (daily("2025-02-01", "2025-03-01", "MS"), "monthly total amount", []),
        (daily("2022-01-01", "2024-01-01", "YS"), "total amount by year", []),
        (daily("2024-01-01", "2025-06-30"), "average amount by year", ["2025"]),
        (daily("2025-01-20", "2025-04-30"), "maximum amount by month", ["2025-01"]),
        (daily("2025-01-01", "2025-04-10"), "median amount by month", ["2025-04"]),
    ],
)
def test_a_partial_period_is_marked(frame, question, places):
    chart = nv.chart(question, frame)
    assert partial(chart) == places
    assert sum("incomplete" in note for note in chart.notes) == len(places)
    assert "fell" not in chart.view.caption and "rose" not in chart.view.caption


def test_a_partial_period_in_sql_is_marked(draw):
    sql = f"SELECT {MONTH} AS month, count(*) FROM df GROUP BY 1"
    assert partial(draw(daily("2025-01-01", "2025-04-10"), sql)) == ["2025-04"]


def test_the_box_of_a_partial_period_is_marked():
    chart = nv.chart("box plot of amount by month", daily("2025-01-01", "2025-04-10"))
    assert chart.option["series"][0]["hints"]["partial"]["at"] == [3]


def test_growth_from_a_partial_period_is_marked():
    chart = nv.chart("monthly growth in amount", daily("2025-01-20", "2025-05-31"))
    assert partial(chart) == ["2025-02"]


def test_a_trend_leaves_a_partial_period_out():
    chart = nv.chart("weekly total amount with a trend line", daily("2025-03-03", "2025-03-25"))
    assert only(chart) == [7] * 4


@pytest.mark.parametrize("ranking", ["top 3", "sort by value"])
def test_ranked_periods_are_bars_or_a_line_in_order_of_time(ranking):
    chart = nv.chart("monthly total amount", PLANS)
    chart.say(ranking)
    assert (chart.spec.kind, only(chart)[:3]) == ("bar", [6, 5, 4])
    chart.say("make it a line chart")
    assert only(chart)[-4:] == [4, 5, None if ranking == "top 3" else 0, 6]


def test_a_line_refuses_to_be_sorted_by_value(draw):
    chart = draw(PLANS, "SELECT day, amount FROM df", "line")
    with pytest.raises(nv.NeedsClarification, match="bar"):
        chart.do(set_sort={"by": "value"})


def test_the_top_few_of_lines_are_lines(draw):
    chart = draw(PLANS, "SELECT day, plan, sum(amount) FROM df GROUP BY 1, 2")
    assert drawn(chart.do(show_top={"count": 1})) == {"B": [0, 0, 3, 4, 0, 0, 6]}
