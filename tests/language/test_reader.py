"""Everyday wording on a table that is in no corpus, held against pandas."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import nl2viz_widget as nv

RANDOM = np.random.default_rng(3)
SIZE = 600
HIVES = pd.DataFrame(
    {
        "inspected": pd.Timestamp("2022-01-01")
        + pd.to_timedelta(RANDOM.integers(0, 1000, SIZE), unit="D"),
        "apiary": RANDOM.choice(["Orchard", "Heath", "Rooftop"], SIZE),
        "country": RANDOM.choice(["Iceland", "Germany", "Portugal"], SIZE),
        "weight_kg": RANDOM.normal(40, 6, SIZE).round(1),
        "temperature": RANDOM.normal(18, 5, SIZE).round(1),
        "queen_age": RANDOM.integers(1, 60, SIZE),
        "survived": RANDOM.integers(0, 2, SIZE),
    }
)
WEEKEND = np.where(HIVES.inspected.dt.day_of_week >= 5, "Weekend", "Weekday")


def answer(*messages):
    chart = nv.chart(messages[0], {"hives": HIVES})
    for message in messages[1:]:
        chart.say(message)
    return chart


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["survival rate by apiary"], HIVES.groupby("apiary").survived.mean()),
        (
            ["which apiary is the warmest on average?"],
            HIVES.groupby("apiary").temperature.mean().nlargest(1),
        ),
        (
            ["are hives in some countries heavier than in others?"],
            HIVES.groupby("country").weight_kg.mean(),
        ),
        (["avg weight, weekends vs weekdays"], HIVES.groupby(WEEKEND).weight_kg.mean()),
        (
            ["survival rate by queen age in bins of 12"],
            HIVES.groupby(HIVES.queen_age // 12 * 12).survived.mean(),
        ),
        (["各国的平均温度"], HIVES.groupby("country").temperature.mean()),
        (
            ["average weight by apiary", "just the ones that died"],
            HIVES[HIVES.survived == 0].groupby("apiary").weight_kg.mean(),
        ),
        (
            ["average weight by apiary, leaving out those with a temperature over 20"],
            HIVES[HIVES.temperature <= 20].groupby("apiary").weight_kg.mean(),
        ),
    ],
    ids=lambda value: " > ".join(value) if isinstance(value, list) else "",
)
def test_everyday_wording(messages, expected):
    found = dict(answer(*messages).data.to_numpy().tolist())
    assert {key: found.get(key) for key in expected.index} == pytest.approx(expected.to_dict())


@pytest.mark.parametrize(
    "question",
    [
        "average weight by beekeeper",
        "average weight by apiary for Ireland",
        "top 10 customers by revenue",
        "average weight of insured hives by apiary",
        "average humidity by apiary",
    ],
)
def test_what_the_data_lacks_is_asked_about_with_choices_that_run(question):
    with pytest.raises(nv.NeedsClarification) as asked:
        answer(question)
    assert 0 < len(asked.value.choices) <= 4
    for choice in asked.value.choices:
        assert len(answer(choice).data)


def test_a_misspelled_value_is_read_or_offered():
    try:
        offered = [answer("average weight by country", "only Rooftp").sql]
    except nv.NeedsClarification as asked:
        offered = asked.choices
    assert any("Rooftop" in text for text in offered)


def test_an_unknown_style_word_still_draws_and_is_named():
    chart = answer("average weight by apiary, with rounded corners and a soft shadow")
    assert len(chart.data) == 3
    assert any("shadow" in note for note in chart.notes)


def test_it_gives_the_same_answer_in_another_process_with_no_torch():
    code = """
import sys
from tests.language.test_reader import answer
print(answer("survival rate by apiary").sql, "torch" in sys.modules)"""
    root = __file__.rpartition("tests")[0]
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True)
    assert printed.strip() == f"{answer('survival rate by apiary').sql} False"
