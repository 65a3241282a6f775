import sqlite3

import pytest

from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.query.reading import AnyOf, Arithmetic, ColumnRef, Not, Related, Window
from tests.query.shop import (
    agg,
    built,
    col,
    customers,
    items,
    orders,
    plain,
    products,
    reading,
    rows,
    tickets,
    where,
    with_customers,
)

COUNT = agg("count")


def test_rows_with_a_missing_key_or_group_stay():
    expected = with_customers.groupby("city", dropna=False).amount.sum()
    assert rows(reading(["city"], [agg("sum", "amount")])) == plain(expected)


def test_an_inferred_key_is_noted():
    (note,) = built(reading(["city"], [COUNT])).notes
    assert "orders" in note and "customer_id" in note


def test_a_bridge_table_does_not_count_an_order_twice():
    once = orders.merge(items).merge(products).drop_duplicates(["order_id", "category"])
    expected = once.groupby("category").amount.agg(["sum", "size"]).reset_index()
    assert rows(reading(["category"], [agg("sum", "amount"), COUNT])) == plain(expected)


def test_shares_of_groups_that_overlap_are_of_each_row_once():
    sold = orders.merge(items).merge(products)
    once, whole = sold.drop_duplicates(["order_id", "category"]), sold.drop_duplicates("order_id")
    share = Window(window="share", of=agg("sum", "amount"))
    expected = once.groupby("category").amount.sum() / whole.amount.sum()
    assert rows(reading(["category"], [share])) == plain(expected)
    expected = once.groupby(["size", "category"]).amount.sum() / whole.groupby("size").amount.sum()
    assert rows(reading(["size", "category"], [share])) == plain(expected)


def test_equal_rows_without_a_key_each_count_once():
    statuses = orders[["customer_id", "size"]].drop_duplicates()
    expected = tickets.merge(statuses).groupby("size").minutes.sum()
    assert rows(reading(["size"], [agg("sum", "minutes")], table="tickets")) == plain(expected)


def test_measures_from_three_tables():
    asked = reading(["city"], [agg("sum", "amount"), agg("sum", "credit"), agg("sum", "minutes")])
    frames = {"amount": with_customers, "credit": customers, "minutes": tickets.merge(customers)}
    sums = [frame.groupby("city", dropna=False)[name].sum() for name, frame in frames.items()]
    assert rows(asked) == plain(sums[0].to_frame().join(sums[1:]).reset_index())


def test_a_ratio_of_counts_from_two_tables():
    each = Arithmetic(operator="/", left=COUNT, right=agg("count", rows_of="customers"))
    assert rows(reading([], [each])) == [(round(len(orders) / len(customers), 6),)]


def test_a_filter_on_the_many_side_repeats_nothing():
    tests = where("status", "=", "late"), where("amount", ">", 300)
    buyers = orders.query("status == 'late' and amount > 300").customer_id
    expected = customers[customers.customer_id.isin(buyers)].credit.sum()
    assert rows(reading([], [agg("sum", "credit")], *tests, table="customers")) == [(expected,)]


def test_or_across_tables_keeps_rows_with_no_partner():
    either = AnyOf(any_of=(where("city", "=", "Oslo"), where("amount", ">", 480)))
    big = customers.customer_id.isin(orders.query("amount > 480").customer_id)
    expected = (big | (customers.city == "Oslo")).sum()
    assert rows(reading([], [COUNT], either, table="customers")) == [(expected,)]


def test_with_no_partner_through_a_bridge():
    toys = Related(related="products", where=(where("category", "=", "toys"),))
    asked = reading(["customers.customer_id"], [], Not(negated=toys), table="customers")
    buyers = orders.merge(items).merge(products).query("category == 'toys'").customer_id
    assert {row[0] for row in rows(asked)} == set(customers.customer_id) - set(buyers.dropna())


def test_a_table_that_is_only_named_selects_rows():
    asked = reading([], [COUNT], table="customers", via=("tickets",))
    assert rows(asked) == [(tickets.customer_id.nunique(),)]


def test_fewer_than_includes_none_at_all():
    count = agg("count", rows_of="orders")
    asked = reading(["customers.customer_id"], [count], where(count, "<", 5), table="customers")
    counts = orders.customer_id.value_counts().reindex(customers.customer_id, fill_value=0)
    assert [row for row in rows(asked) if row[0]] == plain(counts[counts < 5])


def test_tables_without_a_link_get_a_question():
    with pytest.raises(NeedsClarification, match="weather"):
        built(reading(["city"], [agg("mean", "wind")]))


def test_two_keys_to_one_table_are_not_guessed():
    flights = sqlite3.connect(":memory:", check_same_thread=False)
    flights.executescript("""
        CREATE TABLE airports (code TEXT PRIMARY KEY, city TEXT);
        CREATE TABLE flights (origin TEXT REFERENCES airports, dest TEXT REFERENCES airports);
        INSERT INTO airports VALUES ('OSL', 'Oslo'), ('LIM', 'Lima');
        INSERT INTO flights VALUES ('OSL', 'LIM');
    """)
    asked = reading([ColumnRef(table="airports", column="city")], [COUNT], table="flights")
    with pytest.raises(NeedsClarification, match="several ways"):
        built(asked, flights)
    assert rows(asked.but(via=("flights.dest",)), flights) == [("Lima", 1)]


def test_listing_starts_from_the_finest_table():
    asked = reading(["name"], [col("amount")], table="customers")
    assert sorted(rows(asked), key=str) == sorted(
        plain(with_customers[["name", "amount"]]), key=str
    )
