from pathlib import Path

import pytest

import nl2viz_widget as nv
from nl2viz_widget.language import charts
from tests.data import as_dict, sales
from tests.kernel import Kernel
from tests.unsure import interpreter

READINGS = {
    "how is it going": [
        "total revenue by region as a donut",
        "average revenue by region",
        "total revenue by product",
    ],
    "just the one": ["only Tea", "only Cocoa"],
    "情况如何": ["各region的revenue", "各product的revenue"],
}
TOTAL, AVERAGE, PRODUCTS = (
    "sum of revenue by region",
    "average revenue by region",
    "sum of revenue by product",
)


@pytest.fixture(autouse=True)
def unsure(monkeypatch):
    monkeypatch.setattr(charts, "interpret", interpreter(READINGS))


@pytest.fixture
def stored():
    nv.configure(store=".nl2viz")


@pytest.fixture
def w():
    w = nv.chart("total revenue by region", sales())
    w.say("just the one")
    return w


def click(widget, text):
    widget._await(widget._request(str(text), picked=True))


@pytest.mark.parametrize("given", [lambda choice: choice, str])
def test_a_pick_replaces_the_reading_and_its_style(given):
    w = nv.chart("how is it going", sales())
    assert (w.alternatives, w.spec.kind) == ([AVERAGE, PRODUCTS], "pie")
    w.say(given(w.alternatives[1]))
    assert as_dict(w) == sales().groupby("product").revenue.sum().to_dict()
    assert (w.alternatives, w.spec.kind) == ([TOTAL, AVERAGE], "bar")
    w.say(given(w.alternatives[0]))
    assert (w.alternatives, w.spec.kind) == ([AVERAGE, PRODUCTS], "pie")


def test_a_turn_is_undone_and_redone_with_its_pick(w):
    assert "Cocoa" in w.say(w.alternatives[0]).text
    assert as_dict(w) == {"Asia": 30, "Europe": 10}
    assert w.undo().text.startswith("Undone: “just the one”.")
    assert (w.view.description, w.undo().text) == (TOTAL, "Nothing to undo.")
    w.redo()
    assert (as_dict(w), w.redo().text) == ({"Asia": 30, "Europe": 10}, "Nothing to redo.")


def test_undo_takes_the_first_question_back_to_its_first_reading():
    w = nv.chart("how is it going", sales())
    w.say(AVERAGE)
    w.say(PRODUCTS)
    w.undo()
    assert w.view.description == TOTAL


@pytest.mark.parametrize("message", ["make it horizontal", "what can I say?", "undo", "redo", ""])
def test_any_later_message_clears_them(w, message):
    assert w.alternatives
    list(w.stream(message))
    assert w.alternatives == []


def test_a_pick_keeps_the_language():
    w = nv.chart("情况如何", sales())
    w.say(w.alternatives[0])
    assert w.view.state.language == "zh"


@pytest.mark.parametrize("has_new_column", [False, True])
def test_a_click_comes_back_with_the_chart(stored, has_new_column):
    w = nv.chart("how is it going", sales(), key="k")
    click(w, PRODUCTS)
    again = nv.chart(
        "how is it going", sales().assign(**{"n": 1} if has_new_column else {}), key="k"
    )
    assert (again.view.description, again.spec.kind) == (PRODUCTS, "bar")
    assert again.alternatives == [TOTAL, AVERAGE]
    click(again, AVERAGE)
    assert as_dict(again) == pytest.approx(sales().groupby("region").revenue.mean().to_dict())


def test_code_picks_the_same_at_each_run(stored):
    for _ in range(3):
        w = nv.chart("how is it going", sales(), key="k")
        w.say(w.alternatives[1])
        w.say("just the one")
        w.say(w.alternatives[0])
        assert as_dict(w) == {"Cocoa": 40}
        assert len(w.conversation.history.entries) == 4


def test_a_click_outlives_the_line_of_code_that_it_corrected(stored):
    w = nv.chart("total revenue by region", sales(), key="k")
    w.say("just the one")
    click(w, w.alternatives[0])
    again = nv.chart("total revenue by region", sales(), key="k")
    again.say("just the one")
    assert as_dict(again) == {"Asia": 30, "Europe": 10}


def test_picks_in_a_notebook_survive_run_all_and_keep_in_cell(monkeypatch):
    monkeypatch.delenv("NL2VIZ_STORE")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    cell = "%%nl2chart sales -o w\nhow is it going"
    with Kernel("notebook.ipynb") as kernel:
        kernel.run(f"import tests.unsure; tests.unsure.script({READINGS!r})")
        for _ in range(2):
            kernel.run(cell, "first")
            kernel.run("w.say(w.alternatives[1]); w.say('only Europe')", "second")
            assert kernel.value("w.view.description") == f"{PRODUCTS}, region = Europe"
        # The click comes while the second cell has yet to run again.
        (widget,) = kernel.run(cell, "first").widgets
        kernel.chat(widget, AVERAGE, picked=True)
        kernel.run(cell, "first")
        assert kernel.value("[w.view.description, w.spec.kind]") == [AVERAGE, "bar"]
        kept = kernel.value("w._on_cell()")
        assert kept.splitlines()[1] == AVERAGE
        kernel.run(kept, "third")
        assert kernel.value("[w.view.description, w.spec.kind]") == [AVERAGE, "bar"]


def test_a_choice_can_be_a_first_question(monkeypatch):
    monkeypatch.setattr(charts, "interpret", interpreter(READINGS, asks_back=READINGS))
    with pytest.raises(nv.NeedsClarification) as asked:
        nv.chart("how is it going", sales())
    for choice in asked.value.choices:
        assert nv.chart(choice, sales()).view.description == choice


@pytest.mark.parametrize("question", ["takings by area", "what sells", "revenue for Eurpe by item"])
def test_whatever_the_reader_offers_can_be_picked(question):
    try:
        w = nv.chart(question, sales())
        offered, pick = w.alternatives, w.say
    except nv.NeedsClarification as asked:
        offered, pick = asked.choices, lambda choice: nv.chart(choice, sales())
    assert len(offered) == len(set(offered)) <= 4
    assert all(pick(choice) for choice in offered)
