import gc
import json
import time
import weakref

import networkx as nx
import pytest

import nl2viz_widget as nv
from tests.data import as_dict, sales


@pytest.fixture
def w():
    return nv.chart("total revenue by region", sales())


def test_a_question_is_answered_as_pandas_would(w):
    assert as_dict(w) == sales().groupby("region").revenue.sum().to_dict()
    json.dumps(w.option, allow_nan=False)


def test_a_turn_ends_with_update_then_done(w):
    types = [event.type for event in w.stream("make it a donut")]
    assert types[-2:] == ["update", "done"]
    assert set(types[:-2]) == {"stage"}
    assert w.spec.kind == "pie"


def test_update_comes_only_after_the_commit(w):
    kinds = [w.spec.kind for event in w.stream("as a line") if event.type == "update"]
    assert kinds == ["line"]


def test_a_failed_turn_ends_with_error_and_changes_nothing(w):
    before = w.option
    types = [event.type for event in w.stream("make it a donut of profit by planet")]
    assert types[-1] == "error"
    assert not {"update", "done"} & set(types)
    assert w.option == before


def test_undo_and_redo_walk_the_states(w):
    options = [w.option]
    for message in ["only Europe and Asia", "make it a donut"]:
        w.say(message)
        options.append(w.option)
    w.undo()
    assert w.option == options[1]
    w.say("undo that")
    assert w.option == options[0]
    assert w.undo().text == "Nothing to undo."
    w.redo()
    assert w.option == options[1]
    w.say("as a line")
    assert w.redo().text == "Nothing to redo."


def test_a_restyle_runs_no_query_and_a_query_reads_the_data_as_it_is_now():
    df = sales()
    w = nv.chart("total revenue by region", df)
    df.loc[df.region == "Asia", "revenue"] = 1.0
    w.say("make it a donut")
    assert as_dict(w)["Asia"] == 110
    w.sql = w.sql
    assert as_dict(w)["Asia"] == 2


def test_own_sql_takes_style_from_the_question():
    sql = "SELECT region, count(*) AS n FROM df GROUP BY 1"
    for question in ["as a donut", "a pie of how busy each place is"]:
        w = nv.chart(question, sales(), sql=sql)
        assert (w.spec.kind, as_dict(w)) == ("pie", {"Europe": 3, "Asia": 2, "Americas": 1})
    assert any("your SQL" in note for note in w.notes)


def test_assigned_sql_passes_the_guard(w):
    before = w.sql
    with pytest.raises(nv.NL2VizError):
        w.sql = "DROP TABLE df"
    assert w.sql == before


def test_an_earlier_chart_is_a_source(w):
    assert nv.chart("now as a pie", w).spec.kind == "pie"
    assert w.spec.kind == "bar"
    count = nv.chart("", w, sql="SELECT count(*) FROM df")
    assert count.data.iloc[0, 0] == 3


def test_ambiguous_dates_offer_both_orders():
    df = sales().assign(day=["1/2/24", "3/2/24", "1/4/24", "5/6/24", "7/6/24", "8/9/24"])
    with pytest.raises(nv.NeedsClarification) as asked:
        nv.chart("revenue by month", df)
    day_first, month_first = asked.value.choices
    for choice, first in [(day_first, 200), (month_first, 320), (str(month_first), 320)]:
        assert nv.chart(choice, df).data.iloc[0, 1] == first


def test_changing_the_result_does_not_change_the_chart(w):
    data = w.data
    data.iloc[:, 1] = 0
    assert as_dict(w)["Europe"] == 330


@pytest.mark.parametrize("question", ["", "undo", "x" * 1_000_000, None, 5], ids=range(5))
def test_what_is_no_question_is_refused(question):
    with pytest.raises(nv.NL2VizError):
        nv.chart(question, sales())


def test_a_network_is_drawn_even_if_its_first_message_only_asks():
    g = nv.network(nx.path_graph(3), "what can I say?")
    assert len(g.render_data()["nodes"]) == 3


def test_unknown_tools_and_arguments_are_named(w):
    with pytest.raises(nv.NL2VizError, match="no tool 'paint'"):
        w.call("paint")
    with pytest.raises(nv.NL2VizError, match="sql"):
        w.call("run_sql")


@pytest.mark.parametrize("closed", [True, False])
def test_a_closed_or_forgotten_widget_lets_go_of_the_frame(closed):
    df = sales()
    w, alive = nv.chart("revenue by region", df), weakref.ref(df)
    if closed:
        w.close()
        with pytest.raises(nv.NL2VizError, match="closed"):
            w.say("as a pie")
    else:
        del w
    del df
    for _ in range(100):  # the worker thread may still be finishing the turn
        gc.collect()
        if alive() is None:
            break
        time.sleep(0.05)
    assert alive() is None
