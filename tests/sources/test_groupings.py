"""Bins, ranges, spelled times and the like give pandas' answer on every engine."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import sqlglot

from nl2viz_widget.language import refine
from nl2viz_widget.language.read.draft import Measure
from nl2viz_widget.language.read.gains import term_of
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import (
    Aggregate,
    Bin,
    Bucket,
    ColumnRef,
    Constant,
    FullName,
    OneOf,
    Order,
    Quantiles,
    Ranges,
    Reading,
    SpelledTime,
    Split,
)
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.wide import as_long
from nl2viz_widget.sources.opening import open_source
from tests.sources.shop import assert_same

PRICE, QUANTITY, PLACED, CUSTOMER, GROUP = (
    ColumnRef(table="orders", column=name)
    for name in ("Unit Price", "quantity", "placed", "customer_id", "group")
)
COUNT = Aggregate(function="count")
SOLD = Aggregate(function="sum", of=QUANTITY)


@pytest.fixture
def source(anywhere):
    with closing(open_source(anywhere)) as opened:
        yield opened


def answer(source, **reading):
    query = build_query(Reading(**{"table": "orders", "measures": (COUNT,), **reading}), source)
    return source.run(query.sql, query.params).frame().dropna()


def derived(source, sql):
    return refine.as_table(Query(sql=source.translate(sqlglot.parse_one(sql, "duckdb"))), source)


@pytest.mark.parametrize("width", [25, 2.5])
def test_bins(source, frames, width):
    edges = np.floor(frames["orders"]["Unit Price"] / width) * width
    expected = edges.groupby(edges).size().rename("count").reset_index()
    assert_same(answer(source, dimensions=(Bin(binned=PRICE, width=width),)), expected)


def test_named_ranges_come_in_their_own_order(source, frames):
    labels = ["< 2", "2–4", "5+"]
    ranges = pd.cut(frames["orders"].quantity, [-1, 1, 4, 99], labels=labels)
    found = answer(source, dimensions=(Ranges(ranged=QUANTITY, edges=(2, 5)),))
    assert found.to_numpy().tolist() == [[label, (ranges == label).sum()] for label in labels]


def test_quantile_groups(source, frames):
    orders = frames["orders"]
    expected = orders.groupby(pd.qcut(orders["Unit Price"], 4), observed=True).quantity.sum()
    found = answer(source, dimensions=(Quantiles(ranked=PRICE, groups=4),), measures=(SOLD,))
    assert found.iloc[:, 0].tolist() == ["0–25%", "25–50%", "50–75%", "75–100%"]
    assert found.iloc[:, 1].tolist() == expected.tolist()


def test_weekends_against_weekdays(source, frames):
    days = (Constant(value=6), Constant(value=7))
    split = Split(split=OneOf(term=Bucket(of=PLACED, grain="weekday"), options=days))
    weekend = frames["orders"].placed.dt.day_of_week >= 5
    expected = [["Weekend", weekend.sum()], ["Weekday", (~weekend).sum()]]
    assert answer(source, dimensions=(split,)).to_numpy().tolist() == expected


def test_a_distribution_of_counts(source, frames):
    found = answer(
        source, dimensions=(COUNT,), measures=(COUNT.but(of=COUNT),), hidden_dimensions=(CUSTOMER,)
    )
    expected = frames["orders"].customer_id.value_counts().value_counts().sort_index()
    assert found.to_numpy().tolist() == [[*pair] for pair in expected.items()]


def test_the_change_from_the_first_period_to_the_last(source, frames):
    orders = frames["orders"]
    yearly = orders.groupby(["group", orders.placed.dt.year]).quantity.sum().unstack()
    change = term_of(Measure(SOLD, along=PLACED), (), Columns(source))
    found = answer(source, dimensions=(GROUP,), measures=(change,))
    assert dict(found.to_numpy().tolist()) == (yearly[2026] - yearly[2023]).to_dict()


def test_like_columns_by_kind(source, frames):
    price = Aggregate(function="sum", of=PRICE)
    found = answer(
        source, measures=(SOLD, price), by_kind=True, order=(Order(by=SOLD, descending=True),)
    )
    assert found.iloc[:, 0].tolist() == ["Unit price", "Quantity"]
    assert found.iloc[:, 1].tolist() == pytest.approx(
        frames["orders"][["Unit Price", "quantity"]].sum().tolist()
    )


def test_a_whole_name(source, frames):
    name, segment = (ColumnRef(table="customers", column=c) for c in ("name", "segment"))
    found = answer(source, table="customers", dimensions=(FullName(names=(name, segment)),))
    customers = frames["customers"]
    assert set(found.iloc[:, 0]) == set(customers["name"] + " " + customers.segment)


@pytest.mark.parametrize(
    ("spelling", "stored"),
    [
        ("parts", "YEAR(placed) AS a, MONTH(placed) AS b, DAY(placed) AS c"),
        ("digits", "YEAR(placed) * 10000 + MONTH(placed) * 100 + DAY(placed) AS a"),
        ("seconds", "CAST(EPOCH(placed) AS BIGINT) AS a"),
        ("milliseconds", "CAST(EPOCH(placed) AS BIGINT) * 1000 AS a"),
    ],
)
def test_times_spelled_as_numbers(source, frames, spelling, stored):
    table = derived(source, f"SELECT {stored} FROM orders")
    time = SpelledTime(columns=tuple(Columns(table).columns("result")), spelling=spelling)
    found = answer(table, table="result", dimensions=(Bucket(of=time, grain="weekday"),))
    expected = frames["orders"].placed.dt.day_of_week.value_counts().sort_index()
    assert found.iloc[:, 1].tolist() == expected.tolist()


def test_a_clock_time_has_an_hour(source, frames):
    table = derived(source, "SELECT CASE WHEN paid THEN '9:15' ELSE '17:05' END AS a FROM orders")
    time = SpelledTime(columns=(ColumnRef(table="result", column="a"),), spelling="clock")
    found = answer(table, table="result", dimensions=(Bucket(of=time, grain="hour_of_day"),))
    paid = frames["orders"].paid
    assert found.to_numpy().tolist() == [[9, paid.sum()], [17, (~paid).sum()]]


def test_a_column_for_each_year_becomes_rows(source, frames):
    columns = ", ".join(f'quantity + {n} AS "sales_202{n}"' for n in range(3))
    wide = derived(source, f"SELECT region, {columns} FROM orders WHERE id < 10")
    long = wide.run(as_long(wide, "result").sql).frame()
    first = frames["orders"].quantity.head(10).sum()
    assert long.groupby("year").sales.sum().to_dict() == {
        2020 + n: first + 10 * n for n in range(3)
    }
