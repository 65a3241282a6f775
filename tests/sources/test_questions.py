"""One suite of questions, asked through `nv.chart` on every engine and checked against pandas."""

from contextlib import closing

import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.reading import Aggregate, ColumnRef, Reading, Window
from nl2viz_widget.sources.opening import open_source
from tests.sources.shop import assert_same

PRICE = "Unit Price"


def by_month(orders, customers):
    return orders.groupby(orders["placed"].dt.to_period("M").dt.start_time)["quantity"].sum()


def by_week(orders, customers):
    return orders.groupby(orders["placed"].dt.to_period("W").dt.start_time).size()


def by_hour(orders, customers):
    return orders.groupby(orders["placed"].dt.hour).size()


def medians(orders, customers):
    return orders.groupby("group")[PRICE].median()


def averages_of_integers(orders, customers):
    return orders.groupby("group")["quantity"].mean()


def quotient(orders, customers):
    groups = orders.groupby("group")
    return groups["quantity"].sum() / groups.size()


def quoted_value(orders, customers):
    return orders[orders["region"] == "O'Hare"].groupby("group")[PRICE].max()


def rare_value(orders, customers):
    return orders[orders["region"] == "Atlantis"].groupby("group").size()


def joined(orders, customers):
    both = orders.merge(customers, left_on="customer_id", right_on="id")
    return both[both["placed"].dt.year == 2024].groupby("segment")["quantity"].sum()


QUESTIONS = {
    "monthly total quantity": by_month,
    "number of orders per week": by_week,
    "number of orders by hour of day": by_hour,
    "median unit price by group": medians,
    "average quantity by group": averages_of_integers,
    "total quantity divided by number of orders by group": quotient,
    "maximum unit price by group for O'Hare": quoted_value,
    "number of orders by group in atlantis": rare_value,
    "total quantity by segment in 2024": joined,
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_answer(anywhere, frames, question):
    data = nv.chart(question, anywhere).data
    expected = QUESTIONS[question](**frames).reset_index()
    assert_same(data.sort_values(data.columns[0]), expected)


def test_empty_periods_count(anywhere, frames):
    """Many hours have no order, and most weeks no new customer of a segment."""
    orders, customers = frames["orders"], frames["customers"]
    hourly = orders[orders["placed"].dt.year == 2024].resample("h", on="placed").size()
    found = nv.chart("average number of orders per hour in 2024", anywhere).data
    assert found.iloc[0, 0] == pytest.approx(hourly.sum() / (366 * 24))

    weeks = pd.to_datetime(customers["joined"]).dt.to_period("W")
    weekly = weeks.value_counts().reindex(pd.period_range(weeks.min(), weeks.max()), fill_value=0)
    found = nv.chart("3-week moving average of number of customers by week joined", anywhere).data
    expected = weekly.rolling(3, min_periods=1).mean()
    assert_same(found, expected.set_axis(expected.index.start_time).reset_index())


@pytest.mark.parametrize("grain", ["week", "day"])
def test_the_same_periods_are_partial(anywhere, frames, grain):
    question = f"number of orders per {grain} since 2025-12-03"
    notes = [note for note in nv.chart(question, anywhere).notes if "incomplete" in note]
    assert notes == [note for note in nv.chart(question, frames).notes if "incomplete" in note]
    assert grain == "day" or len(notes) == 2


def test_shares_of_groups_that_overlap(anywhere, frames):
    share = Window(window="share", of=Aggregate(function="count", rows_of="customers"))
    region = ColumnRef(table="orders", column="region")
    with closing(open_source(anywhere)) as source:
        query = build_query(
            Reading(table="customers", dimensions=[region], measures=[share]), source
        )
        view = Chart(source).draw(ChartState(query=query))
        found = view.data
    assert any("overlap" in note for note in view.notes)
    assert sorted(found.iloc[:, 1].astype(float)) == pytest.approx([1 / 40, 1, 1, 1, 1, 1])


def test_nulls_come_last_either_way(anywhere, frames):
    prices = frames["orders"][PRICE]
    for word, expected in {"lowest": prices.nsmallest(3), "highest": prices.nlargest(3)}.items():
        data = nv.chart(f"the 3 orders with the {word} unit price", anywhere).data
        assert data.filter(regex="(?i)price").iloc[:, 0].tolist() == expected.tolist()


@pytest.mark.parametrize(
    "question",
    [
        "histogram of unit price",
        "box plot of unit price by group",
        "orders per weekday",
        "running total of quantity by quarter",
    ],
)
def test_the_same_drawing(anywhere, frames, question):
    found, expected = nv.chart(question, anywhere), nv.chart(question, frames)
    assert found.spec.kind == expected.spec.kind
    assert numbers(found) == pytest.approx(numbers(expected))


def test_a_thinned_scatter_plot_keeps_its_outliers(anywhere, frames):
    drawn = numbers(nv.chart("scatter plot of unit price against quantity", anywhere))
    assert {frames["orders"][PRICE].min(), frames["orders"][PRICE].max()} <= set(drawn)


def numbers(chart):
    def leaves(value):
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from leaves(item)
        elif pd.api.types.is_number(value):
            yield value

    return sorted(leaves([chart.option.get("dataset"), chart.option["series"]]))
