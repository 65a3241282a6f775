"""A run never destroys a chat: each kept turn applies, or is suspended until it can."""

from contextlib import suppress

import networkx as nx
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.conversation import history
from nl2viz_widget.conversation.interpreters import Request
from tests.data import as_dict, sales
from tests.llm.conftest import server  # noqa: F401
from tests.llm.scripted import plan, verdict

ALL = {"Europe": 330, "Asia": 110, "Americas": 50}
IN_2025 = {"Europe": 10, "Asia": 30, "Americas": 50}
IN_2024 = {"Europe": 320, "Asia": 80}


@pytest.fixture(autouse=True)
def default_store(monkeypatch):
    monkeypatch.delenv("NL2VIZ_STORE")
    nv.configure(store=None)


def run(data=None, question="revenue by region", **options):
    return nv.chart(question, sales() if data is None else data, key="sales", **options)


def chat(widget, *messages):
    """As the page does, and not as code."""
    for message in messages:
        widget._start(Request(message)).result()
    return widget


def suspended(widget):
    return [note.split("”")[0][1:] for note in widget.notes if "is suspended" in note]


def only_2024():
    return sales()[lambda df: df.day.dt.year == 2024]


@pytest.mark.parametrize(
    "changed",
    [
        sales().assign(units=1, profit=2.0),
        sales().assign(units=[1, None, 3, 4, 5, 6]),
        sales(),
        sales().assign(units=1, day=sales().day.astype(str)),
    ],
    ids=["a column is added", "a blank among integers", "a column is dropped", "dates as text"],
)
def test_other_columns_leave_the_chat_in_effect(changed):
    chat(run(sales().assign(units=1)), "only 2025", "title it Revenue in 2025")
    for data in (changed, changed, sales().assign(units=1)):
        w = run(data)
        assert (as_dict(w), w.spec.title, suspended(w)) == (IN_2025, "Revenue in 2025", [])


@pytest.mark.parametrize(
    ("unfit", "drawn"), [(only_2024(), IN_2024), (sales().drop(columns="day"), ALL)]
)
def test_a_turn_that_cannot_apply_is_suspended_on_every_run_and_comes_back(unfit, drawn):
    chat(run(), "only 2025", "title it Recent")
    for _ in range(2):
        w = run(unfit)
        assert (as_dict(w), w.spec.title, suspended(w)) == (drawn, "Recent", ["only 2025"])
        assert [line.status for line in w._transcript] == ["done", "suspended", "done"]
    w = run()
    assert (as_dict(w), w.spec.title, w.notes) == (IN_2025, "Recent", [])


def test_later_changes_of_data_apply_without_the_suspended_one():
    chat(run(), "only 2025", "exclude Asia", "by product instead", "top 1")
    w = run(only_2024())
    assert (as_dict(w), suspended(w)) == ({"Coffee": 200}, ["only 2025"])


def test_turns_taken_during_a_suspension_join_the_turn_that_comes_back():
    chat(run(), "only 2025")
    w = chat(run(only_2024()), "exclude Asia", "make it a donut")
    assert (as_dict(w), suspended(w)) == ({"Europe": 320}, ["only 2025"])
    w = run()
    assert (as_dict(w), w.spec.kind) == ({"Europe": 10, "Americas": 50}, "pie")
    assert as_dict(chat(w, "undo", "undo")) == IN_2025


def test_a_later_filter_on_the_same_column_wins_over_one_that_comes_back():
    chat(run(), "only Americas")
    chat(run(only_2024()), "only Asia")
    w = run()
    assert (as_dict(w), w.notes) == ({"Asia": 110}, [])


def test_a_ranking_follows_the_measure_that_is_drawn():
    with_cost = sales().assign(cost=[1, 9, 1, 99, 9, 1])
    chat(run(with_cost), "cost instead", "top 1")
    w = run()
    assert (as_dict(w), suspended(w)) == ({"Europe": 330}, ["cost instead"])
    assert as_dict(run(with_cost)) == {"Americas": 99}


def test_a_colour_for_a_category_that_is_gone_is_suspended():
    chat(run(), "make Americas red")
    assert suspended(run(only_2024())) == ["make Americas red"]
    assert list(run().spec.named_colors) == ["Americas"]


def test_a_filter_on_the_users_own_sql_is_suspended_alone():
    sql = "SELECT region, sum(revenue) AS total FROM df GROUP BY 1"
    chat(run(question="", sql=sql), "only Americas and Europe", "total over 40")
    renamed = sales().replace({"Americas": "America", "Europe": "EU"})
    w = run(renamed.assign(revenue=renamed.revenue / 2), question="", sql=sql)
    assert (as_dict(w), suspended(w)) == ({"EU": 165, "Asia": 55}, ["only Americas and Europe"])


def test_a_models_turns_are_tried_without_the_model(server):  # noqa: F811
    select = "SELECT region, sum(revenue) AS total FROM df {} GROUP BY 1"
    server.says(plan(select.format("")), verdict())
    server.says(plan(select.format("WHERE year(day) = 2025")), verdict())
    chat(run(), "just the latest year")
    server.requests.clear()
    assert as_dict(run(sales().assign(units=1))) == IN_2025
    w = run(only_2024())
    assert (as_dict(w), suspended(w), server.requests) == (IN_2024, ["just the latest year"], [])

    # Its SQL knows nothing of the suspended filter, and must not drop it when that comes back.
    server.says(plan(select.format("").replace("region", "product")), verdict())
    chat(w, "and for each product?")
    w = run()
    assert (as_dict(w), suspended(w)) == (IN_2025, ["and for each product?"])


def test_a_new_column_that_the_question_names_is_read():
    loose = sales().rename(columns={"revenue": "revenue_net"})
    chat(run(loose), "only 2025")
    assert set(as_dict(run(loose.assign(revenue=1))).values()) == {1}


def test_a_run_whose_question_fails_leaves_the_chat():
    chat(run(), "only 2025")
    for unfit in (sales().drop(columns="revenue"), sales().head(0)):
        with pytest.raises(nv.NL2VizError):
            run(unfit)
    assert as_dict(run()) == IN_2025


def test_undo_passes_a_state_that_cannot_be_drawn_and_redo_survives_a_run():
    chat(run(), "only 2025", "only 2024")
    w = run(only_2024())
    assert suspended(w) == []
    assert suspended(chat(w, "undo")) == ["only 2025"]
    assert suspended(chat(w, "undo")) == []
    assert as_dict(chat(run(sales().assign(units=1)), "redo")) == IN_2025


def test_suspended_turns_can_be_forgotten():
    chat(run(), "only 2025", "exclude Asia")
    w = run(only_2024())
    assert w.say(*w.conversation.offers).text == "Forgot “only 2025”."
    assert (w.notes, as_dict(run())) == ([], {"Europe": 330, "Americas": 50})


def test_letter_case_keeps_the_chat_and_takes_effect():
    chat(run(question="revenue by region, title it sales"), "only 2025")
    w = run(question="Revenue  by Region, title it SALES")
    assert (as_dict(w), w.spec.title) == (IN_2025, "SALES")


@pytest.mark.parametrize(
    "edited",
    ["revenue by region, as bars" + end for end in ("", "?", " ?", ". ", "？")]
    + [" revenue  by region ,as bars"],
)
def test_spaces_and_a_closing_mark_keep_the_chat(edited):
    chat(run(question="revenue by region, as bars."), "only 2025")
    assert as_dict(run(question=edited)) == IN_2025


def test_a_mark_inside_a_number_makes_another_question():
    chat(run(question="revenue by region where revenue > 1.5"), "only 2025")
    assert "2025" not in run(question="revenue by region where revenue > 15").view.description


def test_a_networks_turn_waits_for_its_node():
    graph = nx.relabel_nodes(nx.path_graph(3), dict(enumerate(["Ann", "Bob", "Cyd"])))
    drawn = chat(nv.network(graph, key="g"), "make Cyd red", "circular layout").render_data()
    g = nv.network(graph.subgraph(["Ann", "Bob"]), key="g")
    assert (suspended(g), g.conversation.state.layout.name) == (["make Cyd red"], "circular")
    assert nv.network(graph, key="g").render_data() == drawn


def test_turns_too_old_to_undo_stay_in_effect_on_other_columns(monkeypatch):
    monkeypatch.setattr(history, "MOST_TURNS", 3)
    chat(run(), "only 2025", "make it a donut", "title it A", "title it B", "exclude Asia")
    w = run(sales().assign(units=pd.NA))
    assert (as_dict(w), w.spec.kind, w.spec.title) == ({"Europe": 10, "Americas": 50}, "pie", "B")


def test_code_that_runs_again_says_what_is_drawn_now():
    w = run()
    w.say("make it a donut")
    chat(w, "as a treemap")
    w = run()
    reply = w.say("make it a donut").text
    assert (w.spec.kind, reply) == (
        "treemap",
        "The chat went on with “as a treemap”. Drew a treemap.",
    )


def test_undo_in_code_takes_back_the_same_turn_on_every_run():
    chat(run(), "only 2025", "make it a donut")
    for _ in range(3):
        w = run()
        w.undo()
        assert (as_dict(w), w.spec.kind) == (IN_2025, "bar")


MESSAGES = [
    *("only 2025", "exclude Asia", "by product instead", "split by product", "top 2", "undo"),
    *("average instead", "make it a donut", "make Americas red", "title it T", "count by product"),
]
FRAMES = [
    only_2024(),
    sales().head(0),
    sales().assign(units=1),
    sales().rename(columns={"revenue": "Revenue"}),
    *(sales().drop(columns=name) for name in sales()),
]


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(MESSAGES), min_size=2, max_size=6),
    st.lists(st.sampled_from(range(len(FRAMES))), min_size=1, max_size=3),
)
def test_no_run_on_other_data_changes_what_the_first_data_draws(messages, frames):
    w = run(fresh=True)
    for message in messages:
        with suppress(nv.NL2VizError):
            chat(w, message)
    for frame in frames:
        with suppress(nv.NL2VizError):
            run(FRAMES[frame])
    for again in (run(), run(sales().assign(units=1))):
        assert (again.option, suspended(again)) == (w.option, [])


@pytest.mark.parametrize("ending", [".svg", ".html"])
def test_files_name_a_suspended_turn(ending, tmp_path):
    chat(run(), "only 2025")
    widget, path = run(only_2024()), tmp_path / f"chart{ending}"
    widget.save(path)
    assert b"is suspended" in path.read_bytes()
    assert b"is suspended" in widget._on_file(ending)
