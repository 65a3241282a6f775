"""What columns mean, and the answers that rest on it."""

import numpy as np
import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.semantics.implied import implied_columns, spelled_time
from nl2viz_widget.semantics.names import is_opposite, names_amount
from nl2viz_widget.sources.opening import open_source

PANEL = pd.DataFrame(
    {
        "island": ["Arran", "Bute", "Coll"] * 4,
        "year": np.repeat([2001, 2006, 2011, 2016], 3),
        "population": [50, 70, 2, 52, 69, 3, 47, 66, 2, 46, 61, 4],
        "births": [5, 7, 1, 4, 6, 0, 3, 6, 1, 2, 5, 1],
    }
)
WIDE = pd.DataFrame(
    {"crop": ["Oats", "Rye", "Hops"], "2021": [3.0, 8, 1], "2022": [4.0, 7, 2], "2023": [6.0, 5, 9]}
)


def meanings(name="df", **columns):
    return Columns(open_source({name: pd.DataFrame(columns)}))


def pairs(chart):
    return dict(chart.data.to_numpy().tolist())


@pytest.mark.parametrize(
    "name", ["température", "request_latency", "session_duration", "error_rate", "Preis", "身高"]
)
def test_a_measurement_is_no_amount(name):
    assert not names_amount(name)


@pytest.mark.parametrize("name", ["Sales", "bytesSent", "total_bill", "cnt", "销售额"])
def test_an_amount(name):
    assert names_amount(name)


@pytest.mark.parametrize(
    ("table", "name", "is_id"),
    [
        ("flights", "flight", True),
        ("df", "Store", True),
        ("df", "stores", False),
        ("tips", "tip", False),
    ],
)
def test_whole_numbers_under_a_things_name_are_ids(table, name, is_id):
    columns = meanings(table, **{name: [4, 9, 9, 30]})
    assert columns.is_identifier(ColumnRef(table=table, column=name)) is is_id


@pytest.mark.parametrize(
    ("name", "values", "spelling"),
    [
        ("visit_key", [20240105, 20240229], "digits"),
        ("created", [1704067200, 1709164800], "seconds"),
        ("ts", [1704067200000, 1709164800000], "milliseconds"),
        ("departs", ["09:15", "17:40"], "clock"),
        ("budget", [20240105, 20999999], None),
        ("bytes", [1704067200, 1709164800], None),
    ],
)
def test_times_that_are_stored_as_something_else(name, values, spelling):
    time = spelled_time(meanings(**{name: values}), ColumnRef(table="df", column=name))
    assert (time and time.spelling) == spelling


@pytest.mark.parametrize(
    ("word", "flag", "opposes"),
    [
        ("died", "Survived", True),
        ("inactive", "is_active", True),
        ("stayed", "Attrition", True),
        ("survivors", "Survived", False),
        ("insured", "insured", False),
        ("died", "is_active", False),
    ],
)
def test_a_flags_opposite(word, flag, opposes):
    assert is_opposite(word, flag) is opposes


def test_implied_columns():
    stored = {
        "year": [2023, 2024], "month": ["Jan", "Feb"], "first_name": ["Ann", "Bo"],
        "surname": ["Lee", "Ek"], "unit_price": [2.5, 4.0], "qty": [3, 7],
    }  # fmt: skip
    assert [name for name, _ in implied_columns(meanings(**stored), "df")] == [
        "date",
        "name",
        "revenue",
    ]
    assert "revenue" not in dict(implied_columns(meanings(**stored, sales=[7.5, 28]), "df"))


def test_a_level_is_not_summed_over_time():
    chart = nv.chart("total population by island", PANEL)
    assert pairs(chart) == {"Arran": 46, "Bute": 61, "Coll": 4}
    assert any("latest" in note for note in chart.notes)
    chart.say("by year instead")
    assert pairs(chart) == PANEL.groupby("year").population.sum().to_dict()


def test_a_level_in_a_named_period_and_a_flow_are_summed():
    assert pairs(nv.chart("total population by island in 2001", PANEL))["Bute"] == 70
    assert pairs(nv.chart("total births by island", PANEL))["Bute"] == 24


def test_a_level_by_a_longer_period_is_the_mean_of_its_totals():
    months = pd.date_range("2023-01-01", periods=24, freq="MS").repeat(2)
    staff = pd.DataFrame({"date": months, "team": ["Ops", "Dev"] * 24, "headcount": range(48)})
    expected = staff.groupby("date").headcount.sum().groupby(lambda day: day.year).mean()
    assert pairs(nv.chart("total headcount by year", staff)) == expected.to_dict()


def test_a_level_of_things_that_each_have_one_row_is_summed():
    towns = pd.DataFrame(
        {
            "town": list("abcd"),
            "county": list("xxyy"),
            "year": [1801, 1850, 1801, 1900],
            "population": [1, 2, 4, 8],
        }
    )
    assert pairs(nv.chart("total population by county", towns)) == {"x": 3, "y": 12}


def test_a_column_for_each_year_is_a_time_line():
    chart = nv.chart("Rye over time", WIDE)
    assert pairs(chart) == {2021: 8, 2022: 7, 2023: 5}
    assert pairs(nv.chart("top 2 crops in 2023", WIDE)) == {"Hops": 9, "Oats": 6}


def test_things_named_together_along_time_get_a_line_each():
    chart = nv.chart("average births by year for Arran and Coll", PANEL)
    assert len(chart.data) == 8
    assert set(chart.data.island) == {"Arran", "Coll"}


def test_a_copied_address_is_no_second_way_to_a_customer():
    customers = pd.DataFrame(
        {"customer_id": [1, 2, 3], "address": ["a St", "b St", "c St"], "tier": list("xxy")}
    )
    orders = pd.DataFrame(
        {
            "customer_id": [1, 2, 3, 3],
            "ship_address": ["a St", "b St", "c St", "c St"],
            "amount": [1, 2, 4, 8],
        }
    )
    chart = nv.chart("total amount by tier", {"orders": orders, "customers": customers})
    assert pairs(chart) == {"x": 3, "y": 12}
