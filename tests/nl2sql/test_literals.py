import pandas as pd
import pytest

import nl2viz_widget as nv
from tests.llm.scripted import plan, totals, verdict


def where(condition):
    return f"SELECT city, SUM(sales) AS total FROM df WHERE {condition} GROUP BY city"


@pytest.mark.parametrize(
    "sql",
    [
        where("city = 'los angeles'"),
        where("'Los Angelos' = city"),
        where("df.CITY IN ('Los-Angeles')"),
        where("LOWER(city) = 'Los Angeles'"),
        where("UPPER(TRIM(city)) = UPPER('los angelse')"),
        where("CASE city WHEN 'LOS ANGELES' THEN true END"),
        "WITH s AS (SELECT city AS town, sales FROM df) SELECT * FROM s WHERE town = 'los angeles'",
        "SELECT city, sales FROM (SELECT * FROM df) AS s WHERE s.city = 'los angeles'",
        "SELECT city, sales FROM df AS d WHERE EXISTS (SELECT 1 WHERE d.city = 'los angeles')",
    ],
)
def test_a_near_match_is_corrected_with_a_note(server, shops, sql):
    server.says(plan(sql), verdict())
    chart = nv.chart("sales in LA", shops)
    assert totals(chart) == {"Los Angeles": 10}
    assert any("as 'Los Angeles'" in note for note in chart.notes)


@pytest.mark.parametrize(
    "sql",
    [
        where("LOWER(city) = 'fresno'"),
        where("city LIKE 'Fres%'"),
        "FROM (SELECT city, sales, 'big' AS state FROM df WHERE sales = 20) WHERE state = 'big'",
    ],
)
def test_a_filter_that_works_is_left_alone(server, shops, sql):
    server.says(plan(sql), verdict())
    chart = nv.chart("sales there", shops)
    assert chart.data.city.tolist() == ["Fresno"] and not any("Read" in n for n in chart.notes)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Austria", "Australia"),
        ("Iran", "Iraq"),
        ("male", "female"),
        ("C", "C++"),
        ("v1.1", "v11"),
        ("Plan 2024", "Plan 2025"),
        ("Group A", "Group B"),
    ],
)
def test_another_thing_is_never_taken_for_a_typo(server, written, stored):
    server.says(plan(where(f"city = '{written}'")), verdict())
    with pytest.raises(nv.NeedsClarification) as asked:
        nv.chart("sales there", pd.DataFrame({"city": [stored], "sales": [1]}))
    assert asked.value.choices[0].label == stored


@pytest.mark.parametrize(
    ("condition", "label", "cities"),
    [
        ("state = 'california'", "CA", {"Los Angeles", "Fresno"}),
        ("state <> 'california'", "CA", {"New York", "Houston"}),
        ("state IN ('texas', 'new york state', 'NY')", "TX, NY", {"Houston", "New York"}),
    ],
)
def test_otherwise_stored_values_are_the_choices(server, drawn, condition, label, cities):
    server.says(plan(where(condition), chart="pie"), verdict())
    events = list(drawn.stream("just that region"))
    assert "preview" not in [event.type for event in events]
    first = events[-1].error.choices[0]
    assert first.label == label and not first.shareable
    drawn.say(first)
    assert set(totals(drawn)) == cities and drawn.spec.kind == "pie"
    assert len(server.requests) == 2


def test_an_ordered_category_is_checked_too(server, shops):
    shops["state"] = pd.Categorical(shops.state, ["TX", "NY", "CA"], ordered=True)
    server.says(plan(where("state = 'ny'")), verdict())
    assert totals(nv.chart("sales there", shops)) == {"New York": 40}


def test_a_value_that_is_really_absent_can_be_kept(server, drawn):
    server.says(plan("SELECT COUNT(*) FROM df WHERE state = 'Utah'"), verdict())
    with pytest.raises(nv.NeedsClarification, match="state has no 'Utah'") as asked:
        drawn.say("how many shops in Utah?")
    drawn.say(asked.value.choices[-1])
    assert drawn.data.iloc[0, 0] == 0


def test_a_typed_value_in_the_wrong_column_goes_back_to_the_model(server, shops):
    server.says(plan(where("state = 'Fresno'")), plan(where("city = 'Fresno'")), verdict())
    assert totals(nv.chart("sales in fresno", shops)) == {"Fresno": 20}
    assert "df.city = 'Fresno'" in server.last_message(1)


def test_a_value_that_the_profile_missed_is_looked_up(server):
    many = pd.DataFrame({"city": [f"town {number}" for number in range(300_000)], "sales": 1})
    server.says(plan(where("city IN ('town 299998', 'TOWN 299999')")), verdict())
    assert totals(nv.chart("the last two", many)) == {"town 299998": 1, "town 299999": 1}
