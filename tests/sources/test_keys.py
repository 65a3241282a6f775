"""Joins between frames are inferred from names, uniqueness and overlap."""

import pandas as pd
import pytest

from nl2viz_widget.sources.opening import open_source


def joins(**tables):
    source = open_source({name: pd.DataFrame(columns) for name, columns in tables.items()})
    return {
        f"{key.table}.{key.columns[0]} > {key.target}.{key.target_columns[0]}"
        for key in source.foreign_keys()
    }


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("customer_id", "id"),
        ("CustomerID", "customer_id"),
        ("customerid", "ID"),
        ("billing_customer_id", "id"),
        ("customer", "id"),
        ("cust_no", "cust_no"),
        ("客户编号", "客户编号"),
    ],
)
def test_by_name(start, end):
    found = joins(orders={start: [1, 1, 2, None]}, customers={"age": [7, 7, 8], end: [1, 2, 3]})
    assert found == {f"orders.{start} > customers.{end}"}


def test_by_values_alone():
    found = joins(
        flights={"origin": ["JFK", "LAX", "SFO", "JFK"], "gate": list("ABAC")},
        airports={"iata": ["JFK", "LAX", "SFO", "SEA"]},
    )
    assert found == {"flights.origin > airports.iata"}


def test_a_large_target_need_not_be_read_whole():
    found = joins(orders={"user_id": [5, 777_777, 5]}, users={"id": range(1_000_000)})
    assert found == {"orders.user_id > users.id"}


def test_no_join_without_uniqueness_overlap_or_meaning():
    assert not joins(orders={"customer_id": [1, 1]}, customers={"id": [1, 1]})
    assert not joins(orders={"customer_id": [8, 9]}, customers={"id": [1, 2]})
    assert not joins(cats={"id": [1, 2]}, dogs={"id": [1, 2, 3]})
    assert not joins(cats={"n": ["a", "b"], "age": [1, 1]}, dogs={"n": ["c", "d"], "age": [1, 2]})
