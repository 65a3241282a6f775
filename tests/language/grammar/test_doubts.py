"""The grammar reads a word rightly, or says that it could not."""

import pandas as pd
import pytest

from nl2viz_widget.language.decide.exactness import is_exact
from nl2viz_widget.language.grammar.assumptions import assumptions
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.sources.opening import open_source
from tests.language.grammar.parses import best, grey_line, schema_of


@pytest.mark.parametrize(
    ("data", "text", "words"),
    [
        ("store", "sales by store", "store"),
        ("store", "profit by state and product", "product"),
        ("store", "top 10 customers by sales", "customers"),
        ("store", "which customer has the highest sales", "customer"),
        ("survey", "average salary by gender for students", "students"),
        ("sales", "number of customers who left by country", "left"),
        ("sales", "how many customers won", "won"),
        ("store", "weekly sales starting on Sunday", "starting on Sunday"),
        ("store", "sales since Monday", "since Monday"),
        ("flights", "average delay for Ireland", "Ireland"),
        ("sales", "revenue of the top 20% of customers", "20%"),
        ("rentals", "average temperature in Fahrenheit by station", "Fahrenheit"),
        ("flights", "average price in yen by carrier", "yen"),
        ("packages", "medal count by openeuler version", "medal"),
    ],
)
def test_a_word_that_cannot_be_read_is_doubted(data, text, words):
    sheet = best(schema_of(data), text)
    assert [sheet.text(doubt.mention) for doubt in sheet.doubts] == [words]


@pytest.mark.parametrize(
    ("data", "text", "line"),
    [
        ("flights", "average delay for Portugl", "average delay, country = Portugal"),
        ("flights", "flights by carrier", "count of rows by carrier"),
        ("flights", "average price by carrier in euros", "average price_in_euros by carrier"),
        ("flights", "average price in EUR by carrier", "average price_in_euros by carrier"),
        ("flights", "average price by carrier in usd", "average price_in_dollars by carrier"),
        ("rentals", "busiest station", "sum of rentals by station, top 1 by sum of rentals"),
        (
            "store",
            "sales by state where month is not March",
            "sum of Sales by State, month of Order Date ≠ March",
        ),
    ],
)
def test_a_word_that_can_be_read_is_not(data, text, line):
    sheet = best(schema_of(data), text)
    assert (sheet.doubts, grey_line(sheet)) == ([], line)


def test_a_choice_between_units_is_no_exact_reading():
    assert not is_exact(best(schema_of("flights"), "average price by carrier"))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("how many survived by sex", "count of rows (survived = yes) by sex"),
        ("how many alive by sex", "count of rows (alive) by sex"),
        ("number of rentals by sex", "sum of cnt by sex"),
        ("number of rows by sex", "count of rows by sex"),
    ],
)
def test_what_is_counted(text, line):
    frame = {
        "sex": ["female", "male"] * 15,
        "survived": ["yes", "no", "no"] * 10,
        "alive": [True, True, False] * 10,
        "cnt": [n * 7 % 40 for n in range(30)],
    }
    assert grey_line(best(Schema(open_source(pd.DataFrame(frame))), text)) == line


@pytest.mark.parametrize(
    ("data", "text", "assumed"),
    [
        ("store", "Ohio vs Texas", "count"),
        ("store", "Ohio", "rows"),
        ("store", "state counts", "values counted"),
        ("store", "average profit by discount band", "bins"),
        ("store", "how has profit changed", "change"),
        ("store", "who has the highest profit", "best of nothing"),
        ("store", "count by state", None),
        ("store", "monthly sales in Ohio", None),
        ("logs", "errors by service", None),
    ],
)
def test_what_no_word_asks_for_is_an_assumption(data, text, assumed):
    sheet = best(schema_of(data), text)
    assert assumptions(sheet) == ([assumed] if assumed else [])
    assert is_exact(sheet) == (not assumed)
