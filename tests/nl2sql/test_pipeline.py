import sqlite3
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.charts.empty import EmptyResult
from nl2viz_widget.core.errors import ModelError
from nl2viz_widget.sources.sql_source import SqlSource
from tests.llm.scripted import BY_CITY, BY_STATE, STATE_TOTALS, call, plan, totals, verdict

MEAN = BY_STATE.replace("SUM", "AVG")
HIGHEST = BY_STATE.replace("SUM", "MAX")
LOWEST = BY_STATE.replace("SUM", "MIN")


def test_one_call_to_plan_and_one_to_check(server, shops, monkeypatch):
    runs, run = [], SqlSource.run
    monkeypatch.setattr(SqlSource, "run", lambda *args: runs.append(args) or run(*args))
    labels = call("set_labels", show=True)
    server.says(plan(BY_STATE, chart="donut", calls=[labels], title="Sales", question="Per state"))
    server.says(verdict(0.8))
    chart = nv.chart("a labelled donut of sales by state", shops)
    assert totals(chart) == STATE_TOTALS
    assert (chart.spec.ring, chart.spec.labels, chart.spec.title) == (True, True, "Sales")
    assert chart.view.description == "Per state"
    assert len(server.requests) == 2 and len(runs) == 1
    assert "df(state text, city text, sales float)" in server.prompt(0)
    assert BY_STATE in server.prompt(1)


def test_each_step_has_its_time_and_tokens(server, drawn):
    server.says(plan(BY_CITY), verdict())
    ended = [e for e in drawn.stream("and for each town?") if getattr(e, "seconds", None)]
    tokens = {event.name: event.tokens for event in ended}
    assert {"knowledge", "recall", "plan", "run", "preview", "check"} <= tokens.keys()
    assert tokens["plan"] == tokens["check"] == 120


def test_a_follow_up_sees_the_query_and_keeps_the_style_that_a_new_question_drops(server, drawn):
    drawn.call("set_title", title="Mine")
    server.says(plan(BY_CITY), verdict(), plan(MEAN, new=True), verdict())
    drawn.say("and for each town?")
    assert "SUM(sales) AS total" in server.prompt(0) and "- sales by state" in server.prompt(1)
    assert drawn.spec.title == "Mine"
    drawn.say("how do the states compare on a typical shop?")
    assert drawn.spec.title != "Mine"


def test_prompts_give_the_date_and_sql_takes_now(server):
    today = pd.Timestamp.now()
    visits = pd.DataFrame({"day": [today - pd.Timedelta(days=n) for n in (1, 2, 90)]})
    server.says(plan("SELECT COUNT(*) FROM df WHERE day > :now - INTERVAL 30 DAY"), verdict())
    chart = nv.chart("visits in the last 30 days", visits)
    assert chart.data.iloc[0, 0] == 2 and ":now" in chart.sql
    assert f"Today is {chart.conversation.turn.now:%Y-%m-%d}.\n" in server.prompt(0)


def test_the_query_is_in_the_sources_dialect(server):
    database = sqlite3.connect(":memory:")
    database.executescript(
        """CREATE TABLE shops (id INTEGER PRIMARY KEY, "shop name" TEXT);
        CREATE TABLE sales (shop INTEGER REFERENCES shops (id), day TEXT);
        INSERT INTO shops VALUES (1, 'a');
        INSERT INTO sales VALUES (1, '2024-05-06'), (1, '2024-05-07');"""
    )
    sql = "WITH m AS (SELECT strftime('%m', day) AS month FROM sales) SELECT COUNT(month) FROM m"
    server.says(plan(sql), verdict())
    assert nv.chart("how many sales?", database).data.iloc[0, 0] == 2
    for part in ("SQLite query", '"shop name" text, PRIMARY KEY (id)', "sales.shop = shops.id"):
        assert part in server.prompt(0)


def test_small_talk_changes_nothing(server, drawn):
    server.says("chat\nHello! Ask me about your shops.")
    state = drawn.conversation.state
    assert drawn.say("good morning").text == "Hello! Ask me about your shops."
    assert drawn.conversation.state == state and len(server.requests) == 1


def test_a_question_back_has_choices_that_go_to_the_model(server, drawn):
    server.says('clarify\nThere is no profit. Sales instead?\n{"choices": ["sales by city"]}')
    with pytest.raises(nv.NeedsClarification, match="There is no profit") as asked:
        drawn.say("profit by city")
    server.says(plan(BY_CITY), verdict())
    drawn.say(asked.value.choices[0])
    assert totals(drawn)["Houston"] == 7


@pytest.mark.parametrize(
    "bad",
    [
        "Sure! Here you go.",
        "",
        plan(),
        plan(BY_STATE)[:-3],
        plan(["SELECT 1"]),
        "chat\n",
        plan("\ud800").encode("ascii", "backslashreplace").decode(),
    ],
)
def test_an_invalid_plan_is_made_again(server, shops, bad):
    server.says(bad, plan(BY_STATE), verdict())
    assert totals(nv.chart("sales by state", shops)) == STATE_TOTALS
    assert "cannot be used" in server.last_message(1)


def test_planning_is_bounded(server, shops):
    server.says(*["What?"] * 9)
    with pytest.raises(ModelError, match="no usable answer in 3 tries"):
        nv.chart("sales by state", shops)
    assert len(server.requests) == 3


def test_a_failed_check_is_repaired_and_a_sure_candidate_ends_it(server, shops):
    server.says(plan(MEAN), verdict(0.2, "Use the sum."), plan(BY_STATE), verdict(0.96))
    assert totals(nv.chart("sales by state", shops)) == STATE_TOTALS
    assert "Use the sum." in server.last_message(2) and len(server.requests) == 4


def test_without_a_sure_candidate_the_best_that_passed_is_drawn(server, shops):
    server.says(plan(MEAN), verdict(0.2), plan(HIGHEST), verdict(0.75))
    server.says(plan(BY_STATE), verdict(0.9), plan(LOWEST), verdict(0.8))
    assert totals(nv.chart("sales by state", shops)) == STATE_TOTALS
    assert len(server.requests) == 8


def test_an_answer_that_never_passed_is_an_error_with_the_attempts(server, drawn):
    server.says(plan("SELECT nothing FROM df"), plan(MEAN), verdict(0.1, "It is a mean."))
    server.says(plan(MEAN), plan(LOWEST), verdict(0.3, "It is the lowest."))
    with pytest.raises(ModelError) as raised:
        drawn.say("and the median?")
    for part in ("1. SELECT nothing", "not found", MEAN, "It is a mean.", "4. ", "the lowest"):
        assert part in str(raised.value)
    assert totals(drawn) == STATE_TOTALS and not server.script


def test_a_restyle_is_no_repair_for_a_query(server, drawn):
    server.says(plan("SELECT nothing FROM df"), plan(chart="pie"), "chat\nI give up.")
    with pytest.raises(ModelError, match="nothing was drawn"):
        drawn.say("and the median, as a pie?")
    assert drawn.spec.kind == "bar"


@pytest.mark.parametrize("reply", ["Fine.", verdict(7), verdict("high"), verdict(float("nan"))])
def test_an_unchecked_query_is_not_drawn(server, shops, reply):
    server.says(plan(BY_STATE), reply, reply)
    with pytest.raises(ModelError, match="could not check"):
        nv.chart("sales by state", shops)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM sales",
        "SELECT 1; DROP TABLE sales",
        "WITH gone AS (DELETE FROM sales RETURNING *) SELECT * FROM gone",
        "SELECT 42 AS total",
        "ATTACH 'made.db' AS made",
        "SELECT * FROM sqlite_master",
        "SELECT " + "(" * 5000 + "1" + ")" * 5000,
    ],
    ids=lambda sql: sql[:20],
)
def test_a_models_sql_passes_the_guard(server, sql):
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE sales (amount INT); INSERT INTO sales VALUES (1);")
    server.says(*[plan(sql)] * 4)
    with pytest.raises(ModelError, match="nothing was drawn"):
        nv.chart("tidy up", database)
    assert database.execute("SELECT * FROM sales").fetchall() == [(1,)]
    assert not Path("made.db").exists()


def test_a_right_query_with_no_rows_is_not_loosened(server, shops):
    server.says(plan("SELECT city, sales FROM df WHERE sales > 99"), verdict())
    with pytest.raises(EmptyResult, match="sales > 99"):
        nv.chart("cities that sell over 99", shops)
    assert len(server.requests) == 2


def test_a_type_that_would_mislead_is_refused_with_another(server, drawn):
    losses = "SELECT state, SUM(sales) - 10 AS margin FROM df GROUP BY 1"
    server.says(plan(losses, chart="pie"), verdict())
    with pytest.raises(nv.NeedsClarification) as asked:
        drawn.say("a pie of the margins")
    drawn.say(asked.value.choices[0])
    assert totals(drawn)["TX"] == -3


def test_unclear_dates_are_the_users_to_settle(server):
    days = pd.DataFrame({"day": ["01/02/2024", "03/04/2024"], "sales": [1, 2]})
    server.says(plan("SELECT day, sales FROM df"), verdict())
    with pytest.raises(nv.NeedsClarification, match="day or the month") as asked:
        nv.chart("sales by day", days)
    assert len(asked.value.choices) == 2


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from([BY_CITY, "bar", "set_title", ""]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "arguments", "function", "title"]), inner)
    ),
    max_leaves=5,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["analysis", "clarify", "chat", "<think>"]),
    st.text(max_size=20),
    st.dictionaries(st.sampled_from(["sql", "calls", "chart", "choices", "new"]), json_values),
)
def test_no_reply_crashes_a_turn(server, drawn, kind, say, fields):
    reply = plan(say=say, **fields).replace("analysis", kind, 1)
    server.gate = lambda body: server.script.append(reply if "tools" in body else verdict())
    last = list(drawn.stream("surprise me"))[-1]
    assert last.type == "done" or type(last.error) is not nv.NL2VizError
