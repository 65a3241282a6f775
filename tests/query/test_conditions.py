import datetime as dt

import pandas as pd
import pytest

from nl2viz_widget.core.work import turn_time
from nl2viz_widget.query.reading import (
    Ago,
    Bucket,
    Constant,
    Missing,
    Nested,
    Not,
    OneOf,
    Order,
)
from tests.query.shop import agg, built, col, orders, reading, rows, where

NOW = dt.datetime(2024, 11, 14, 9, 30)
DAY = orders.placed[0].date()
placed, status, days = orders.placed, orders.status, orders.placed.dt.date
LISTED = OneOf(term=col("status"), options=(Constant(value="paid"), Constant(value="late")))
BEST = reading(["customer_id"], order=[Order(by=agg("sum", "amount"), descending=True)], limit=3)


def bucket(grain):
    return Bucket(of=col("placed"), grain=grain)


@pytest.mark.parametrize(
    ("condition", "mask"),
    [
        (where("status", "!=", "paid"), status != "paid"),
        (Not(negated=LISTED), ~status.isin(["paid", "late"])),
        (Not(negated=Missing(missing=col("status"))), status.notna()),
        (where("status", "contains", "%_O"), status == "50%_off"),
        (where("status", "contains", "_"), status == "50%_off"),
        (Not(negated=where("status", "starts", "PA")), status != "paid"),
        (where("status", "=", "it's"), status == "it's"),
        (where("size", ">=", "medium"), orders["size"] >= "medium"),
        (where("size", "<", "small"), orders["size"] < "small"),
        (where("gift", "=", True), orders.gift),
        (where("placed", "=", DAY), days == DAY),
        (where("placed", "!=", DAY), days != DAY),
        (where("placed", "<=", DAY), days <= DAY),
        (where("placed", ">", DAY.isoformat()), days > DAY),
        (where(bucket("weekday"), "=", 7), placed.dt.day_name() == "Sunday"),
        (where(bucket("month"), "=", dt.date(2024, 3, 1)), placed.dt.month == 3),
        (where(bucket("year"), "=", Ago(count=0, unit="year", start=True)), placed.notna()),
        (where("placed", ">=", Ago(count=30, unit="day")), placed >= NOW - pd.Timedelta(days=30)),
        (where("placed", "=", Ago(count=1, unit="quarter", start=True)), placed.dt.quarter == 3),
        (where("placed", "=", Ago(count=0, unit="month", start=True)), placed.dt.month == 11),
        (
            where("amount", ">", Nested(reading=reading([], [agg("mean", "amount")]))),
            orders.amount > orders.amount.mean(),
        ),
        (
            OneOf(term=col("customer_id"), options=Nested(reading=BEST)),
            orders.customer_id.isin(orders.groupby("customer_id").amount.sum().nlargest(3).index),
        ),
    ],
)
def test_a_condition_keeps_the_rows_that_pandas_keeps(condition, mask):
    token = turn_time.set(NOW)
    try:
        kept = rows(reading(["order_id"], [], condition))
    finally:
        turn_time.reset(token)
    assert sorted(row[0] for row in kept) == list(orders.order_id[mask])


@pytest.mark.parametrize("operator", ["=", "contains"])
def test_a_private_value_stays_out_of_the_sql(operator):
    asked = reading(
        [], [agg("count")], where("status", operator, Constant(value="late", private=True))
    )
    assert "late" not in built(asked).sql
    assert rows(asked) == [((status == "late").sum(),)]


def test_the_values_of_an_ordered_column_stay_out_of_the_sql():
    assert "large" not in built(reading(["size"], [agg("count")], where("size", ">", "small"))).sql
