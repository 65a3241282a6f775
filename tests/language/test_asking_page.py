"""Every example in docs/asking.md does what its section says."""

import re
from pathlib import Path

import pytest

import nl2viz_widget as nv
from tests.language.case_data import tables

PAGE = (Path(__file__).parents[2] / "docs" / "asking.md").read_text(encoding="utf-8")


def examples(heading):
    """Each row's examples, with the question that they follow if the row has one."""
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    for row in re.findall(r"^\|.*\|$", section, re.MULTILINE):
        *before, said = (re.findall("`([^`]+)`", cell) for cell in row.split("|")[1:-1])
        yield from ((*before[-1], message) for message in said)


@pytest.mark.parametrize(("question",), list(examples("Questions")))
def test_a_question_is_answered(question):
    assert len(nv.chart(question, tables("sales")).data)


@pytest.mark.parametrize(("question", "message"), list(examples("Follow-ups")))
def test_a_follow_up_changes_the_query(question, message):
    widget = nv.chart(question, tables("sales"))
    before = widget.sql
    widget.say(message)
    assert widget.sql != before


@pytest.mark.parametrize(("question", "message"), list(examples("Style")))
def test_a_style_changes_the_look_alone(question, message):
    widget = nv.chart(question, tables("sales"))
    sql, spec = widget.sql, widget.spec
    widget.say(message)
    assert (widget.sql, widget.spec != spec) == (sql, True)


@pytest.mark.parametrize(("question",), list(examples("A question back")))
def test_a_question_comes_back(question):
    with pytest.raises(nv.NeedsClarification):
        nv.chart(question, tables("sales"))


@pytest.mark.parametrize(
    "question",
    [
        "revenue by region and channel",
        "monthly revenue",
        "pie of revenue by region",
        "revenue against cost",
        "distribution of revenue",
        "box plot of revenue by region",
        "heatmap of revenue by region and status",
    ],
)
@pytest.mark.parametrize("asking", ["What can I say?", "我可以说什么？", "何ができますか"])
def test_every_example_in_the_help_works(question, asking):
    widget = nv.chart(question, tables("sales"))
    looks, questions, *_ = widget.say(asking).text.splitlines()
    for line in (looks, questions):
        for example in re.split("[:：] ?", line, maxsplit=1)[1].split(" · "):
            assert widget.say(example).text, example
            widget.undo()
