import tomllib
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.core.choices import call
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.turn import Turn
from nl2viz_widget.language.style import find_styles, restyle
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.reading import Aggregate, ColumnRef, Reading
from nl2viz_widget.sources.opening import open_source
from nl2viz_widget.text.tokens import tokenize
from nl2viz_widget.text.vocabulary import lexicon

CASES = tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8"))
SALES = pd.DataFrame(
    {
        "region": ["Europe", "Asia", "Rest of World", "华东", "東京", "A"] * 2,
        "channel": ["Web"] * 6 + ["Store"] * 6,
        "area": range(12),
        "sales": [float(n * n + 1) for n in range(12)],
    }
)


def drawn():
    chart = Chart(open_source(SALES))
    region, channel, _, sales = (ColumnRef(table="df", column=name) for name in SALES)
    total = Aggregate(function="sum", of=sales)
    query = build_query(
        Reading(table="df", dimensions=[region, channel], measures=[total]), chart.source
    )
    return chart, chart.apply(chart.blank(), [call("set_query", query=query)]).state


@pytest.fixture(scope="module")
def bars():
    return drawn()


def written(calls):
    return "; ".join(
        " ".join([one.name, *(f"{k}={v}" for k, v in one.arguments.items())]) for one in calls
    )


@pytest.mark.parametrize(
    ("message", "expected"),
    [(message, calls) for calls, messages in CASES["whole"].items() for message in messages],
)
def test_a_style_message_becomes_well_formed_calls(bars, message, expected):
    chart, state = bars
    plan = restyle(Turn(message, state), chart)
    assert written(plan.calls if plan else []) == expected, message
    for one in plan.calls:
        chart.tools[one.name].arguments.model_validate(one.arguments)


@pytest.mark.parametrize("message", CASES["more_than_style"])
def test_a_message_with_any_word_left_over_is_not_taken(bars, message):
    chart, state = bars
    assert restyle(Turn(message, state), chart) is None


@pytest.mark.parametrize(("question", "expected"), CASES["within"].items())
def test_style_words_within_a_question(bars, question, expected):
    chart, tokens = bars[0], tokenize(question)
    found = [
        question[tokens[span.start].start : tokens[span.end - 1].end]
        + (" -> " if span.sure else " ?> ")
        + written(span.calls)
        for span in find_styles(question, tokens, chart.blank(), chart)
    ]
    assert found == expected


@pytest.mark.parametrize("question", ["average mark by bin", "count in bin 2", "title is Chef"])
def test_the_names_of_columns_are_not_taken_for_style(question):
    chart = Chart(open_source(pd.DataFrame({"mark": [1], "bin": [2], "title": ["Chef"]})))
    assert find_styles(question, tokenize(question), chart.blank(), chart) == []


def test_removing_one_reference_line_keeps_the_others(bars):
    chart, state = bars
    for message in ("add mean and median lines", "line at 50", "remove the mean line"):
        state = chart.apply(state, restyle(Turn(message, state), chart).calls).state
    assert [line.at for line in state.chosen.reference_lines] == ["median", 50]


@pytest.mark.parametrize("message", ["What can I say?", "help", "我可以说什么？", "何ができますか"])
def test_help_lists_examples_and_columns(bars, message):
    chart, state = bars
    plan = restyle(Turn(message, state), chart)
    assert not plan.calls
    assert "make it horizontal" in plan.text
    assert "region, channel, area, sales" in plan.text


PHRASES = sorted(" ".join(phrase) for phrase in lexicon("style").phrases)


@given(
    st.lists(st.sampled_from([*PHRASES, *["Asia", "5", "-1", '"x"', "9" * 400] * 40]), max_size=8)
)
def test_any_jumble_of_style_words_fails_only_with_our_own_error(bars, phrases):
    (chart, state), message = bars, " ".join(phrases)
    spans = find_styles(message, tokenize(message), state, chart)
    assert all(a.end <= b.start for a, b in pairwise(spans))
    try:
        plan = restyle(Turn(message, state), chart)
        chart.apply(state, plan.calls if plan else [])
    except NL2VizError as error:
        assert str(error)
