"""Each pass, seen through the reading that it leads to."""

import datetime as dt

import pandas as pd
import pytest

from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import (
    Aggregate,
    Ago,
    AllOf,
    AnyOf,
    Bin,
    Bucket,
    ColumnRef,
    Compare,
    Constant,
    Missing,
    Not,
    Order,
    Reading,
    Window,
)
from nl2viz_widget.sources.opening import open_source
from nl2viz_widget.text.spelling import root, singular, split_name
from tests.language.grammar.parses import best


@pytest.fixture(scope="module")
def schema():
    rows = range(120)
    frame = {
        "ticket_id": rows,
        "opened": pd.date_range("2024-01-01", periods=120, freq="4D"),
        "team": [["Billing", "Search", "Mobile"][n % 3] for n in rows],
        "assignee_name": [["Ana", "Bo", None, "Cy"][n % 4] for n in rows],
        "replyTimeMin": [n * 1.5 for n in rows],
        "refund_amount": [n % 40 * 2.5 for n in rows],
        "escalated": [n % 5 == 0 for n in rows],
        "zip": [10_000 + n for n in rows],
    }
    return Schema(open_source({"tickets": pd.DataFrame(frame)}))


def column(name):
    return ColumnRef(table="tickets", column=name)


def compare(name, operator, value):
    right = value if isinstance(value, Ago) else Constant(value=value)
    return Compare(left=column(name), operator=operator, right=right)


def read(schema, text, previous=None):
    sheet = best(schema, text, previous)
    assert not sheet.doubts
    return sheet.reading


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("replyTimeMin", ("reply", "time", "min")),
        ("HTTPStatus_codes", ("http", "status", "code")),
        ("Sub-Categories", ("sub", "category")),
        ("软件数量", ("软", "件", "数", "量")),
    ],
)
def test_names_split_into_singular_words(name, words):
    assert split_name(name) == words


def test_endings_do_not_matter():
    assert [singular(word) for word in ("cities", "boxes", "status", "gas")] == [
        *("city", "box", "status", "gas")
    ]
    assert root("shipped") == root("shipments") == root("ship")


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("reply time", "replyTimeMin"),
        ("name of the assignee", "assignee_name"),
        ("asignee", "assignee_name"),
        ("postal code", "zip"),
        ("チーム", "team"),
        ("`refund_amount`", "refund_amount"),
    ],
)
def test_words_link_to_names(schema, words, name):
    message = Message(words)
    whole = [m for m in schema.names.link(message) if m.end - m.start == len(message.tokens)]
    found = min((m for m in whole if isinstance(m, Thing)), key=lambda mention: mention.cost)
    assert found.term == column(name)


def test_ids_postcodes_and_flags_are_no_quantities(schema):
    quantities = [ref.column for ref in schema.columns("tickets") if schema.is_quantity(ref)]
    assert quantities == ["replyTimeMin", "refund_amount"]


@pytest.mark.parametrize(
    ("words", "condition"),
    [
        ("with a refund amount of at least $1.5k", compare("refund_amount", ">=", 1500)),
        ("with reply time 30 or less", compare("replyTimeMin", "<=", 30)),
        ("since March", compare("opened", ">=", dt.date(2025, 3, 1))),
        ("after 2024", compare("opened", ">=", dt.date(2025, 1, 1))),
        ("in the last 30 days", compare("opened", ">=", Ago(count=30, unit="day"))),
        ("that are not escalated", Not(negated=compare("escalated", "=", True))),
        ("with no assignee", Missing(missing=column("assignee_name"))),
        ("where the assignee starts with A", compare("assignee_name", "starts", "A")),
        (
            "in Q4 2024",
            AllOf(
                all_of=(
                    compare("opened", ">=", dt.date(2024, 10, 1)),
                    compare("opened", "<", dt.date(2025, 1, 1)),
                )
            ),
        ),
        (
            "where assignee is Bo and reply time is over 9 or refund amount is under 5",
            AnyOf(
                any_of=(
                    AllOf(
                        all_of=(
                            compare("assignee_name", "=", "Bo"),
                            compare("replyTimeMin", ">", 9),
                        )
                    ),
                    compare("refund_amount", "<", 5),
                )
            ),
        ),
    ],
)
def test_conditions(schema, words, condition):
    reading = read(schema, f"number of tickets {words}, by team")
    assert reading.conditions == (condition,)
    assert reading.dimensions == (column("team"),)


@pytest.mark.parametrize(
    "text",
    [
        "total refund amount by team, without Billing",
        "Billing以外的各团队的金额总和",
        "Billing以外のチーム別の合計金額",
    ],
)
def test_postpositions_give_the_same_reading(schema, text):
    reading = read(schema, text)
    assert reading.dimensions == (column("team"),)
    assert reading.measures == (Aggregate(function="sum", of=column("refund_amount")),)
    assert reading.conditions == (Not(negated=compare("team", "=", "Billing")),)


def test_amounts_are_summed_and_the_rest_averaged(schema):
    reading = read(schema, "refund amount and reply time by team")
    assert [measure.function for measure in reading.measures] == ["sum", "mean"]


def test_a_superlative_is_an_aggregate_or_a_ranking_by_its_place(schema):
    longest = Aggregate(function="max", of=column("replyTimeMin"))
    assert read(schema, "highest reply time by team").measures == (longest,)
    ranked = read(schema, "the team with the highest refund amount")
    assert (ranked.order, ranked.limit) == ((Order(by=ranked.measures[0], descending=True),), 1)


def test_growth_over_a_year_looks_back_twelve_months(schema):
    reading = read(schema, "monthly refund amount, year over year")
    assert reading.dimensions == (Bucket(of=column("opened"), grain="month"),)
    assert isinstance(reading.measures[0], Window)
    assert (reading.measures[0].window, reading.measures[0].periods) == ("growth", 12)


def test_follow_ups_replace_add_and_remove(schema):
    first = read(schema, "monthly refund amount for Billing")
    assert read(schema, "only Search", first).conditions == (compare("team", "=", "Search"),)
    assert read(schema, "remove the filter", first).conditions == ()
    assert read(schema, "by week instead", first).dimensions[0].grain == "week"
    assert read(schema, "split by assignee", first).dimensions[1] == column("assignee_name")
    assert read(schema, "average reply time by team", first).conditions == ()


def test_a_limit_can_be_lifted(schema):
    first = read(schema, "top 2 teams by refund amount")
    assert (first.limit, read(schema, "remove the limit", first).limit) == (2, None)


@pytest.mark.parametrize(
    ("text", "trouble"),
    [
        ("profit by team", "unknown"),
        ("number of urgent tickets by team", "unknown"),
        ("number of open tickets by team", "unknown"),
        ("refund amount by customer", "unknown"),
        ("forecast the refund amount", "unsupported"),
        ('refund amount where team is "Legal"', "no value"),
        ("average team", "not numeric"),
    ],
)
def test_words_that_matter_are_never_dropped(schema, text, trouble):
    assert best(schema, text).doubts[0].trouble == trouble


COUNT = Aggregate(function="count")


@pytest.mark.parametrize(
    "fields",
    [
        {"dimensions": (Bin(binned=column("refund_amount"), width=10),), "measures": (COUNT,)},
        {
            "dimensions": (COUNT,),
            "measures": (COUNT.but(of=COUNT),),
            "hidden_dimensions": (column("assignee_name"),),
        },
        {
            "measures": tuple(
                Aggregate(function="sum", of=column(name))
                for name in ("refund_amount", "replyTimeMin")
            ),
            "by_kind": True,
        },
    ],
)
def test_a_filter_keeps_the_forms_of_the_learned_reader(schema, fields):
    first = Reading(table="tickets", **fields)
    assert read(schema, "only Search", first) == first.but(
        conditions=(compare("team", "=", "Search"),)
    )


def test_a_percentile_with_nothing_to_measure_is_doubted(schema):
    assert best(schema, "reply time vs p99").doubts
