"""The interpreter as a whole: asking back, selections, other people's SQL and bad input."""

import contextlib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.selection import Selection
from nl2viz_widget.core.turn import Turn
from nl2viz_widget.language.charts import interpret, is_follow_up
from nl2viz_widget.sources.opening import open_source
from nl2viz_widget.text.vocabulary import lexicon

SHOP = pd.DataFrame(
    {
        "day": pd.date_range("2024-11-01", periods=90),
        "region": ["Europe", "Asia", "Africa"] * 30,
        "sales": [float(n * 7 % 50) for n in range(90)],
        "list_price": [n + 0.5 for n in range(90)],
        "net_price": [n + 0.25 for n in range(90)],
        "paid": [n % 4 > 0 for n in range(90)],
        "stars": [n % 5 + 1 for n in range(90)],
    }
)


def say(chart, state, message):
    return chart.apply(state, interpret(Turn(message, state), chart).calls).state


@pytest.fixture(scope="module")
def chart():
    return Chart(open_source(SHOP))


@pytest.fixture(scope="module")
def by_region(chart):
    return say(chart, chart.blank(), "sales by region")


@pytest.mark.parametrize(
    "question",
    ["profit by region", "sales in Atlantis by month", "average price by region", "sales by shop"],
)
def test_every_choice_can_be_asked(question):
    with pytest.raises(nv.NeedsClarification) as asked:
        nv.chart(question, SHOP)
    assert asked.value.choices
    for choice in asked.value.choices:
        assert len(nv.chart(str(choice), SHOP).data)


def test_a_tie_names_both_columns():
    with pytest.raises(nv.NeedsClarification) as asked:
        nv.chart("average price by region", SHOP)
    assert {choice.label for choice in asked.value.choices} == {"list_price", "net_price"}


def test_of_unrelated_frames_the_fitting_one_wins_and_then_the_first():
    frames = {"pets": pd.DataFrame({"kind": ["cat"]}), "new": SHOP.head(3), "old": SHOP}
    assert nv.chart("total sales", frames).data.iloc[0, 0] == SHOP.sales.head(3).sum()


@pytest.mark.parametrize("message", ["as a bar", "bar chart", "pie chart of total packages"])
def test_a_small_table_is_drawn_as_it_stands(message):
    drawn = nv.chart(message, [{"total_packages": 5847}])
    assert 5847 in drawn.data.to_numpy().ravel().tolist()


def test_picked_values_are_private_parameters(chart, by_region, monkeypatch):
    monkeypatch.setattr(chart, "selection", Selection(({"region": ("Asia",)},), pd.DataFrame))
    state = say(chart, by_region, "drill into this by month")
    asia = SHOP[SHOP.region == "Asia"]
    expected = asia.groupby(asia.day.dt.to_period("M")).sales.sum()
    assert chart.draw(state).data.iloc[:, -1].tolist() == expected.tolist()
    assert "Asia" not in state.query.sql


def test_only_these_needs_a_selection(chart, by_region):
    with pytest.raises(nv.NeedsClarification, match="Nothing is selected"):
        say(chart, by_region, "only these")


def test_the_users_sql_is_refined_as_a_table():
    drawn = nv.chart("as a bar", SHOP, sql="SELECT region, max(sales) AS peak FROM df GROUP BY 1")
    for region in ("Europe", "Asia"):
        drawn.say(f"only {region}")
        peak = SHOP[SHOP.region == region].sales.max()
        assert drawn.data.to_numpy().tolist() == [[region, peak]]
    drawn.say("average net price by stars")
    assert len(drawn.data) == 5


def test_taught_terms_in_sql_and_in_words():
    nv.teach("markup", "list_price - net_price")
    nv.teach("good reviews", "stars of at least 4")
    drawn = nv.chart("total markup by region for good reviews", SHOP)
    assert drawn.data.iloc[:, -1].sum() == 0.25 * (SHOP.stars >= 4).sum()


@pytest.mark.parametrize(
    ("message", "follows"),
    [
        ("now as a pie", True),
        ("only Europe", True),
        ("by month instead", True),
        ("top 2", True),
        ("average net price", False),
        ("sales by month", False),
        ("gibberish", False),
    ],
)
def test_follow_ups_are_told_from_questions(chart, by_region, message, follows):
    assert is_follow_up(Turn(message, by_region), chart) is follows


def test_a_huge_question_is_refused(chart):
    with pytest.raises(nv.NL2VizError, match="too long"):
        say(chart, chart.blank(), "sales by region " * 70_000)


PHRASES = sorted(" ".join(phrase) for phrase in lexicon("question").phrases)
OPERANDS = [*SHOP, "Europe", "2024", "5", "0", "-3.5", '"x"', "2024-13-45", "by", "of", "and"]
WORDS = st.sampled_from(PHRASES) | st.sampled_from(OPERANDS) | st.text(max_size=4)


@settings(max_examples=150)
@given(st.lists(WORDS, max_size=8), st.booleans())
def test_any_message_gives_a_chart_or_our_own_error(chart, by_region, words, follows):
    with contextlib.suppress(nv.NL2VizError):
        state = say(chart, by_region if follows else chart.blank(), " ".join(words))
        assert state.query is None or chart.draw(state).option is not None
