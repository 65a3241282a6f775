import calendar

import pandas as pd
import pytest

from nl2viz_widget.query.reading import Arithmetic, Bucket, Order, Window
from tests.query.shop import agg, built, col, orders, plain, reading, rows, where, with_customers

COUNT, TOTAL, MEAN = agg("count"), agg("sum", "amount"), agg("mean", "amount")
MONTH = Bucket(of=col("placed"), grain="month")
by_size = orders.groupby("size")
months = orders.placed.dt.to_period("M").dt.to_timestamp()
monthly = orders.groupby(months).amount.sum()
every_month = monthly.asfreq("MS", fill_value=0)


def largest(term):
    return [Order(by=term, descending=True)]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (agg("count", "status"), by_size.status.count()),
        (agg("count_distinct", "customer_id"), by_size.customer_id.nunique()),
        (agg("median", "amount"), by_size.amount.median()),
        (agg("percentile", "amount", fraction=0.9), by_size.amount.quantile(0.9)),
        (agg("stddev", "amount"), by_size.amount.std()),
        (agg("mean", "gift"), by_size.gift.mean()),
        (agg("count", only=where("gift", "=", True)), by_size.gift.sum()),
        (Window(window="share", of=TOTAL), by_size.amount.sum() / orders.amount.sum()),
        (
            agg("sum", Arithmetic(operator="*", left=col("units"), right=col("units"))),
            (orders.units.astype(int) ** 2).groupby(orders["size"]).sum(),
        ),
        (
            Arithmetic(operator="/", left=agg("sum", "units"), right=COUNT),
            by_size.units.mean(),
        ),
    ],
)
def test_measures_by_an_ordered_category(measure, expected):
    assert rows(reading(["size"], [measure])) == plain(expected)


def test_dividing_by_zero_leaves_a_gap():
    each = Arithmetic(operator="/", left=col("amount"), right=col("units"))
    assert rows(reading([], [each])) == [
        (round(a / u, 6) if u else None,) for a, u in zip(orders.amount, orders.units, strict=True)
    ]


def test_weekdays_are_names_in_calendar_order():
    counts = orders.placed.dt.day_name().value_counts().reindex(list(calendar.day_name))
    assert rows(reading([MONTH.but(grain="weekday")], [COUNT])) == plain(counts)


@pytest.mark.parametrize(
    ("window", "periods", "expected"),
    [
        ("running_total", 1, monthly.cumsum()),
        ("growth", 1, every_month / every_month.shift().replace(0, None).astype(float) - 1),
        ("change", 2, every_month.diff(2)),
        ("moving_average", 3, every_month.rolling(3, min_periods=1).mean()),
    ],
)
def test_windows_count_periods_on_the_calendar(window, periods, expected):
    asked = reading([MONTH], [Window(window=window, of=TOTAL, periods=periods)])
    assert rows(asked) == plain(expected)


@pytest.mark.parametrize(("grain", "code"), [("week", "W"), ("day", "D"), ("quarter", "Q")])
def test_change_in_other_periods(grain, code):
    counts = orders.groupby(orders.placed.dt.to_period(code)).size()
    change = counts.reindex(pd.period_range(*counts.index[[0, -1]]), fill_value=0).diff()
    asked = reading([MONTH.but(grain=grain)], [Window(window="change", of=COUNT)])
    assert [row[1] for row in rows(asked)] == [row[1] for row in plain(change)]


def test_each_series_runs_on_its_own():
    sums = orders.groupby([months, "size"]).amount.sum()
    asked = reading([MONTH, "size"], [Window(window="running_total", of=TOTAL)])
    assert rows(asked) == plain(sums.groupby("size").cumsum())


def test_a_window_over_a_window():
    running = Window(window="running_total", of=TOTAL)
    asked = reading([MONTH], [Window(window="growth", of=running)])
    assert rows(asked) == plain(every_month.cumsum().pct_change())


def test_a_running_total_of_single_rows():
    asked = reading(["order_id"], [Window(window="running_total", of=col("amount"))])
    assert rows(asked) == plain(orders.set_index("order_id").amount.cumsum())


def test_a_share_is_of_the_whole_before_any_cut():
    asked = reading(["size"], [Window(window="share", of=COUNT)], where(COUNT, ">", 60))
    counts = by_size.size()
    assert 0 < len(rows(asked)) < len(counts)
    assert rows(asked) == plain(counts[counts > 60] / len(orders))


def test_a_condition_on_an_aggregate_that_is_not_shown():
    counts = orders.groupby("customer_id").size()
    asked = reading(["customer_id"], [], where(COUNT, ">", 8))
    assert rows(asked) == [(customer,) for customer in counts[counts > 8].index]


def test_top_within_each_group():
    sums = orders.groupby(["size", "customer_id"]).amount.sum()
    best = sums.groupby("size", group_keys=False).nlargest(2)
    asked = reading(
        ["size", "customer_id"], [TOTAL], order=largest(TOTAL), limit=2, limit_within=col("size")
    )
    assert rows(asked) == plain(best)


def test_top_of_the_first_dimension_keeps_all_its_series():
    best = orders.groupby("customer_id").amount.mean().nlargest(3).index
    means = orders.groupby(["customer_id", "size"], observed=True).amount.mean()
    asked = reading(["customer_id", "size"], [MEAN], order=largest(MEAN), limit=3)
    assert rows(asked) == plain(means.loc[best])


def test_namesakes_stay_apart():
    asked = reading(["name"], [agg("sum", "credit")], table="customers")
    assert len(rows(asked.but(hidden_dimensions=(col("customers.customer_id"),)))) == 30


def test_an_average_of_counts():
    asked = reading(["size"], [agg("mean", COUNT)], hidden_dimensions=[col("customer_id")])
    counts = orders.groupby(["size", "customer_id"], dropna=False, observed=True).size()
    assert rows(asked) == plain(counts.groupby("size").mean())


def test_groups_sorted_by_a_column_outside_them():
    asked = reading(["name"], [COUNT], order=largest(col("credit")), limit=1)
    assert rows(asked)[0][0] == with_customers.nlargest(1, "credit").name.item()


def test_distinct_rows_sorted_by_a_hidden_column():
    asked = reading(["size"], distinct=True, order=largest(col("amount")))
    assert rows(asked) == [(size,) for size in by_size.amount.max().sort_values().index[::-1]]


def test_awkward_names_neither_clash_nor_break_out():
    frame = pd.DataFrame({'a "b"; --': ["x", "x"], "count": [1, 2], "Total_Count": [5, 5]})
    names = [col(f"df.{name}") for name in frame]
    asked = reading([names[0], names[2]], [COUNT, agg("sum", names[1])], table="df")
    assert rows(asked, frame) == [("x", 5, 2, 3)]


def test_simple_sql_stays_simple():
    sql = " ".join(built(reading(["status"], [MEAN])).sql.replace('"', "").split())
    assert sql == (
        "SELECT status, AVG(amount) AS average_amount FROM orders GROUP BY status ORDER BY status"
    )
