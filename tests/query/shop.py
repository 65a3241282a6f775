"""A small shop with every trap in it, and short ways to write readings of it."""

import numpy as np
import pandas as pd

from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.reading import Aggregate, ColumnRef, Compare, Constant, Reading
from nl2viz_widget.sources.opening import open_source

random = np.random.default_rng(7)
customers = pd.DataFrame(
    {
        "customer_id": range(1, 31),
        "name": [f"Customer {n % 28}" for n in range(30)],
        "city": random.choice(["Oslo", "Lima", "Pune", None], 30),
        "credit": random.integers(100, 900, 30),
    }
)
orders = (
    pd.DataFrame(
        {
            "order_id": range(1, 201),
            "customer_id": pd.array([None, *random.integers(1, 26, 199)], dtype="Int64"),
            "placed": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 365 * 24, 200), unit="h"),
            "status": random.choice(["paid", "late", "50%_off", None], 200),
            "size": pd.Categorical(
                random.choice(["small", "medium", "large"], 200),
                ["small", "medium", "large"],
                ordered=True,
            ),
            "amount": random.uniform(5, 500, 200).round(2),
            "units": random.integers(0, 100, 200).astype("int8"),
            "gift": random.random(200) < 0.3,
        }
    )
    .query("placed.dt.month != 5", engine="python")
    .reset_index(drop=True)
)
products = pd.DataFrame({"product_id": range(1, 7), "category": ["toys", "food", "books"] * 2})
items = pd.DataFrame(
    {
        "order_id": random.choice(orders.order_id, 400),
        "product_id": random.integers(1, 7, 400),
        "quantity": random.integers(1, 5, 400),
    }
)
tickets = pd.DataFrame(
    {
        "customer_id": random.integers(10, 31, 60),
        "topic": random.choice(["refund", "delay"], 60),
        "minutes": random.choice([10, 20], 60),
    }
)
TABLES = {
    "orders": orders,
    "customers": customers,
    "products": products,
    "items": items,
    "tickets": tickets,
    "weather": pd.DataFrame({"wind": [1.5, 2.5]}),
}
with_customers = orders.merge(customers, how="left", on="customer_id")


def col(name):
    """A column, of the first table that has it unless it is written "table.column"."""
    table, _, column = name.rpartition(".")
    table = table or next(t for t, frame in TABLES.items() if column in frame)
    return ColumnRef(table=table, column=column)


def agg(function, name=None, **more):
    return Aggregate(function=function, of=col(name) if isinstance(name, str) else name, **more)


def where(left, operator, right):
    left = col(left) if isinstance(left, str) else left
    right = right if hasattr(right, "but") else Constant(value=right)
    return Compare(left=left, operator=operator, right=right)


def reading(by=(), show=(), *conditions, table="orders", **more):
    dimensions = [col(term) if isinstance(term, str) else term for term in by]
    return Reading(table=table, dimensions=dimensions, measures=show, conditions=conditions, **more)


def built(asked, data=TABLES):
    return build_query(asked, open_source(data))


def rows(asked, data=TABLES):
    source = open_source(data)
    query = build_query(asked, source)
    frame = source.run(query.sql, query.params).frame()
    assert list(frame.columns) == [field.name for field in query.fields]
    return plain(frame)


def plain(result):
    """A pandas result as a list of tuples, with None for whatever is missing."""
    frame = result.reset_index() if isinstance(result, pd.Series) else result
    return [tuple(map(_plain, row)) for row in frame.itertuples(index=False)]


def _plain(value):
    if pd.isna(value):
        return None
    return round(value, 6) if isinstance(value, float) else value
