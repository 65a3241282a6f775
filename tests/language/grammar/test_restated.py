"""The grey line of a summary, typed as a question, is read as that summary."""

import tomllib
from pathlib import Path

import pytest

from nl2viz_widget.language.decide.exactness import is_exact
from nl2viz_widget.query.walk import is_aggregated
from tests.language.grammar.parses import best, grey_line, schema_of

# The one small table of `packages` is only ever drawn as it stands.
FILES = sorted(
    p for p in (Path(__file__).parents[1] / "cases").glob("*.toml") if p.stem != "packages"
)


def last_parse(schema, ask):
    sheet = None
    for message in ask.split(" > "):
        sheet = best(schema, message, sheet and sheet.reading)
    return sheet


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_line_of_every_case_is_read_back(path):
    schema = schema_of(path.name.split(".")[0])
    cases = tomllib.loads(path.read_text(encoding="utf-8"))["case"]
    sheets = [last_parse(schema, ask) for case in cases if "sql" in case for ask in case["ask"]]
    lines = {grey_line(s) for s in sheets if not s.doubts and is_aggregated(*s.reading.measures)}
    assert lines
    read = {line: best(schema, line) for line in lines}
    assert {line: grey_line(sheet) for line, sheet in read.items()} == {x: x for x in lines}
    assert [line for line, sheet in read.items() if not is_exact(sheet)] == []


@pytest.mark.parametrize(
    "line",
    [
        "sum of revenue by region, not (order_date ≥ 2024-03-01 and order_date < 2024-04-01)",
        "sum of revenue by region, (channel = Online or cost > 500.5), coupon is not missing",
        "P95 of revenue and standard deviation of cost by weekday of order_date",
        "(sum of revenue − sum of cost) / sum of revenue by quarter of order_date",
        "3-month moving average of sum of revenue by month of order_date, order_date ≥ 2 years ago",
        "share with status = Returned by region, bottom 2 by share with status = Returned",
        "sum of revenue by channel and region, top 2 in each channel by sum of revenue",
        "average number of orders per day of order_date by region",
        "number of orders by revenue in bins of 100, revenue > (average revenue)",
        "customer_name and country, with no orders, without repeats",
    ],
)
def test_a_line_is_read_exactly(line):
    sheet = best(schema_of("sales"), line)
    assert (grey_line(sheet), is_exact(sheet)) == (line, True)


def test_a_value_that_the_data_lacks_is_still_doubted():
    assert best(schema_of("sales"), "sum of revenue by channel, region = Atlantis").doubts


def test_a_bare_measure_is_summed_and_not_listed():
    sheet = best(schema_of("sales"), "revenue by region, channel = Online")
    assert grey_line(sheet) == "sum of revenue by region, channel = Online"
