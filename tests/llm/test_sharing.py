"""A marker stands in every cell that could leak, and must appear in no request."""

import sqlite3
from pathlib import Path

import duckdb
import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nl2viz_widget as nv
from nl2viz_widget.core.choices import Choice
from nl2viz_widget.core.errors import ModelError, QueryError
from nl2viz_widget.core.turn import Turn
from nl2viz_widget.llm.sharing.errors import without_values
from nl2viz_widget.llm.sharing.policy import Policy
from nl2viz_widget.nl2sql.knowledge import remember
from nl2viz_widget.sources.glossary import Glossary
from tests.llm.scripted import BY_CITY, BY_STATE, call, function_calls, plan, totals, verdict

MARKER, NUMBER = "Zqxmarker", 987654321
ONE, TWO = f"{MARKER} East", f"{MARKER} West"
# Nothing that the built-in interpreter would take for its own.
VAGUE = "do as you see fit"


@pytest.fixture
def marked():
    return pd.DataFrame(
        {
            "state": [ONE, TWO, "Ohio"],
            "city": [f"{MARKER}ville", f"O'{MARKER}", f"{MARKER}\nton"],
            "grade": pd.Categorical([ONE, TWO, ONE], categories=[ONE, TWO], ordered=True),
            "extra": [{MARKER: 1}] * 3,
            "sales": [NUMBER, 2, 3],
        }
    )


def assert_private(server):
    assert server.requests and not server.script
    assert MARKER.lower() not in server.sent.lower()
    assert str(NUMBER)[:6] not in server.sent.replace(",", "")


def test_questions_follow_ups_and_captions(server, marked):
    server.says(plan(BY_STATE), verdict(), plan(BY_CITY), verdict())
    chart = nv.chart("sales by state", marked)
    assert MARKER in chart.view.caption
    chart.say("and for each town in ohio?")
    assert_private(server)
    assert "- sales by state" in server.prompt(2)
    assert "df.state = 'Ohio'" in server.prompt(2)


def test_samples_add_values_ranges_rows_and_replies(server, marked):
    nv.configure(share="samples")
    server.says(plan(BY_STATE), verdict(), plan(BY_CITY), verdict())
    nv.chart("sales by state", marked).say("and for each town?")
    assert ONE in server.prompt(0) and f"range [2, {NUMBER}]" in server.prompt(0)
    assert f'["{ONE}", {NUMBER}]' in server.prompt(1)
    assert "sales by state => " in server.prompt(2)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT CAST(state AS INTEGER) FROM df",
        "SELECT CAST(city AS DATE) FROM df WHERE sales = 2",
        "SELECT strptime(city, '%Y') FROM df WHERE sales = 3",
        "SELECT CAST(sales AS TINYINT) FROM df",
        "SELECT sales * 99999999999999 FROM df",
        "SELECT grade + 1 FROM df",
        "SELECT extra.other FROM df",
        "SELECT wrong FROM (PIVOT df ON state USING SUM(sales) GROUP BY city)",
    ],
)
def test_a_repair_does_not_quote_the_databases_error(server, marked, sql):
    server.says(plan(sql), plan(BY_STATE), verdict())
    nv.chart("sales by state", marked)
    assert "The query failed" in server.last_message(1)
    assert_private(server)


def test_a_repair_keeps_what_helps(server, marked):
    server.says(plan("SELECT sale FROM df"), plan("SELECT 1 FROM shops"), plan(BY_STATE), verdict())
    nv.chart("sales by state", marked)
    assert 'column "sale" not found' in server.last_message(1)
    assert "There is no table shops" in server.last_message(2)


@given(st.text(max_size=8), st.text(max_size=8), st.sampled_from(["'", '"', ""]))
def test_no_punctuation_around_a_value_lets_it_through(before, after, quote):
    error = QueryError(f"Could not convert {quote}{before}{MARKER}{after}{quote} to INT")
    assert MARKER not in without_values(error, ["df"], "SELECT 1")


def test_a_clicked_choice_stays_a_parameter(server, marked):
    by_city = "SELECT city, SUM(sales) FROM df WHERE state = {} GROUP BY city"
    server.says(plan(BY_STATE), verdict(), plan(by_city.format("'east'")), verdict())
    chart = nv.chart("sales by state", marked)
    with pytest.raises(nv.NeedsClarification) as asked:
        chart.say("by city in the east")
    chart.say(asked.value.choices[0])
    assert totals(chart) == {f"{MARKER}ville": NUMBER}

    server.says(plan("SELECT city, COUNT(*) FROM df WHERE state = :chosen_1 GROUP BY 1"), verdict())
    chart.say("count the shops instead")
    assert ":chosen_1" in server.prompt(-2)
    assert totals(chart) == {f"{MARKER}ville": 1}
    assert_private(server)


def test_literals_aliases_and_comments_of_the_current_query(server, marked):
    sql = f"""-- about {MARKER}
        SELECT city, SUM(sales) AS "Sales in {ONE}", SUM(CASE sales WHEN {NUMBER} THEN 1 END)
        FROM df WHERE state = '{ONE}' AND sales = {NUMBER} GROUP BY 1"""
    chart = nv.chart("as a table", marked, sql=sql)

    def reuse(body):
        where = body["messages"][1]["content"].partition("WHERE")[2].partition("GROUP")[0]
        return plan(f"SELECT city, COUNT(*) AS shops FROM df WHERE {where} GROUP BY 1")

    server.says(reuse, verdict())
    chart.say("count the shops instead")
    assert totals(chart) == {f"{MARKER}ville": 1} and f"'{ONE}'" in chart.sql
    assert_private(server)


def test_date_formats_and_typed_values_stay_readable(server):
    days = pd.DataFrame({"day": pd.to_datetime(["2024-01-01"]), "kind": ["Web"], "n": [9]})
    sql = """SELECT CASE strftime(day, '%m') WHEN '01' THEN 'January' END, SUM(n) * 100
        FROM df WHERE kind = 'Web' GROUP BY 1"""
    server.says(plan(sql), verdict(), "chat\nHello.")
    nv.chart("web by month", days).say(VAGUE)
    assert all(part in server.prompt(2) for part in ("'%m'", "'January'", "* 100", "kind = 'Web'"))


def test_a_spelling_that_was_corrected_is_not_sent_back(server):
    frame = pd.DataFrame({"state": [MARKER, "Ohio"], "sales": [1, 2]})
    sql = "SELECT state, sales FROM df WHERE state = 'Zqxmarkr'"
    server.says(plan(sql), verdict(), "chat\nHello.")
    chart = nv.chart("sales in Zqxmarkr", frame)
    assert totals(chart) == {MARKER: 1}
    chart.say(VAGUE)
    assert_private(server)


def test_the_style_and_the_errors_of_tools(server, marked):
    chart = nv.chart("as a bar chart", marked, sql=BY_STATE)
    chart.call("highlight", names=[ONE])
    chart.call("set_colors", colors=["red"], of=TWO)
    chart.call("set_title", title=f"{MARKER} leads")
    chart.call("add_reference_line", at=NUMBER)

    def add_ohio(body):
        hidden = body["messages"][1]["content"].partition('"highlight": ["')[2].partition('"')[0]
        return function_calls(call("highlight", names=[hidden, "Ohio"]))

    server.says(function_calls(call("highlight", names=["Narnia"])), add_ohio)
    chart.say(VAGUE)
    assert chart.spec.highlight == (ONE, "Ohio")
    assert_private(server)


def test_the_columns_of_a_pivot(server, marked):
    pivot = "SELECT * FROM (PIVOT df ON state USING SUM(sales) GROUP BY city)"
    server.says(plan(pivot), verdict(), "chat\nHello.")
    chart = nv.chart("a column for each state", marked)
    chart.call("set_columns", y=[ONE])
    chart.say(VAGUE)

    server.says(plan("SELECT city, hidden_name_1 FROM df"), verdict(), "chat\nHello.")
    wide = marked.pivot_table(index="city", columns="state", values="sales")[[TWO]]
    again = nv.chart("the first state by city", wide)
    assert list(again.data.columns) == ["city", TWO]
    again.say(VAGUE)

    server.says("chat\nHello.")
    with pytest.raises(nv.NL2VizError, match="Hello"):
        nv.chart(VAGUE, chart)
    assert_private(server)


def test_an_earlier_chart_whose_column_is_named_after_its_expression(server, marked):
    sql = f"SELECT city, SUM(CASE WHEN state = '{ONE}' THEN sales END) FROM df GROUP BY 1"
    server.says("chat\nHello.")
    with pytest.raises(nv.NL2VizError, match="Hello"):
        nv.chart(VAGUE, {"earlier": nv.chart("as a table", marked, sql=sql).data})
    assert_private(server)


def test_enum_types_and_comments(server):
    with duckdb.connect() as database:
        database.execute(f"CREATE TABLE df (state ENUM('{ONE}'), tags ENUM('{TWO}')[], sales INT)")
        database.execute(f"INSERT INTO df VALUES ('{ONE}', NULL, 1)")
        database.execute(f"COMMENT ON COLUMN df.state IS 'such as {ONE}'")
        server.says(plan(BY_STATE), verdict())
        nv.chart("sales by state", database)
    assert_private(server)


def test_embeddings_and_rephrasing(server):
    database = sqlite3.connect(":memory:")
    columns = ", ".join(f"detail_{number} TEXT" for number in range(20))
    for name in ("df", *(f"table_{number}" for number in range(60))):
        database.execute(f"CREATE TABLE {name} (state TEXT, sales INT, {columns})")
        database.execute(f"INSERT INTO {name} (state, sales) VALUES (?, ?)", (ONE, NUMBER))
    nv.configure(embedding_model="vectors")
    server.says('{"rephrasings": [], "keywords": ["df"]}', plan(BY_STATE), verdict())
    nv.chart("sales by state", database)
    assert "/v1/embeddings" in server.paths
    assert_private(server)


@pytest.mark.parametrize("share", ["schema", "samples"])
def test_a_remembered_answer(server, marked, share):
    nv.configure(share=share)
    server.says(plan(f"SELECT city, sales FROM df WHERE state IN ('{ONE}', 'Ohio')"), verdict())
    talk = nv.chart("sales by city in ohio and the east", marked).conversation
    remember(talk.history.exchanges, talk.state.query, talk.subject.source)
    assert MARKER not in Path("nl2viz-glossary.json").read_text()

    nv.configure(share="schema")
    server.requests.clear()
    server.says(plan(BY_CITY), verdict())
    nv.chart("sales by city", marked)
    assert "IN (:some_value_1, 'Ohio')" in server.prompt(0)
    assert_private(server)


def test_node_names_and_attributes(server):
    graph = nx.relabel_nodes(nx.star_graph(3), lambda node: f"{MARKER}{node}")
    nx.set_node_attributes(graph, ONE, "team")
    nx.set_edge_attributes(graph, NUMBER, "amount")
    network = nv.network(graph)
    network.call("highlight_nodes", metric="team", criteria=f"= {ONE}")
    top = call("highlight_nodes", metric="degree", criteria="top 1")
    server.says(function_calls(top | {"arguments": {"metric": "x", "criteria": "top 1"}}))
    server.says(function_calls(top), "chat\nHello.")
    assert f"{MARKER}0" in network.say(VAGUE).text
    network.say(VAGUE)
    assert "team (category)" in server.prompt(0)
    assert_private(server)


def test_a_choice_that_quotes_the_data_is_never_a_message_to_a_model():
    with pytest.raises(ModelError, match="Type it"):
        Policy(Turn(Choice(f"only {ONE}"), None), Glossary())
