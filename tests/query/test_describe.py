import datetime as dt

import pytest

from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import (
    Ago,
    Arithmetic,
    Bucket,
    Constant,
    Not,
    OneOf,
    Order,
    Related,
    Window,
)
from tests.query.shop import agg, built, col, reading, where

TOTAL = agg("sum", "amount")
YEAR = Bucket(of=col("placed"), grain="year")
LATE = Arithmetic(
    operator="/", left=agg("count", only=where("status", "=", "late")), right=agg("count")
)


@pytest.mark.parametrize(
    ("asked", "title", "description"),
    [
        (
            reading(["city"], [agg("mean", "amount")]),
            "Average amount by city",
            "average amount by city",
        ),
        (
            reading(["city"], [TOTAL], where(YEAR, "=", 2024), where("status", "=", "paid")),
            "Total amount by city (2024, paid)",
            "sum of amount by city, year of placed = 2024, status = paid",
        ),
        (
            reading(["name"], [TOTAL], order=[Order(by=TOTAL, descending=True)], limit=5),
            "Total amount by customers, top 5",
            "sum of amount by customers.name, top 5 by sum of amount",
        ),
        (
            reading(["name"], [], Not(negated=Related(related="orders")), table="customers"),
            "Name (with no orders)",
            "name, with no orders",
        ),
        (
            reading([], [agg("count")], where("placed", ">=", Ago(count=30, unit="day"))),
            "Number of orders (last 30 days)",
            "number of orders, placed ≥ 30 days ago",
        ),
    ],
)
def test_title_and_description(asked, title, description):
    query = built(asked)
    assert (query.title, query.description) == (title, description)
    assert Query.model_validate_json(query.model_dump_json()) == query


@pytest.mark.parametrize(
    ("start", "end", "words"),
    [
        (dt.date(2024, 7, 1), dt.date(2024, 10, 1), "2024 Q3"),
        (dt.date(2024, 2, 1), dt.date(2024, 5, 1), "2024-02-01 to 2024-04-30"),
        (dt.date(2024, 12, 1), dt.date(2025, 1, 1), "2024-12"),
        (
            Ago(count=1, unit="month", start=True),
            Ago(count=0, unit="month", start=True),
            "last month",
        ),
    ],
)
def test_a_title_says_a_period_as_one(start, end, words):
    tests = where("placed", ">=", start), where("placed", "<", end), where("status", "!=", "late")
    assert built(reading([], [TOTAL], *tests)).title == f"Total amount ({words}, without late)"


def test_a_title_keeps_what_is_excluded_apart_from_what_is_kept():
    sizes = OneOf(term=col("size"), options=[Constant(value="small"), Constant(value="large")])
    tests = where("status", "!=", "late"), sizes, where("units", ">", 5)
    title = built(reading([], [TOTAL], *tests)).title
    assert title == "Total amount (small, large, units > 5, without late)"


def test_fields_say_what_can_be_stacked_and_what_is_a_percentage():
    fields = built(reading([YEAR], [TOTAL, LATE, Window(window="growth", of=TOTAL)])).fields
    assert [(f.name, f.role, f.grain, f.additive, f.percent) for f in fields] == [
        ("year", "dimension", "year", False, False),
        ("total_amount", "measure", None, True, False),
        ("share", "measure", None, False, True),
        ("amount_growth", "measure", None, False, True),
    ]
