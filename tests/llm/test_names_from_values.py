"""A name that we made from a value is in no request, and a model can still use it."""

import json
import re

import pandas as pd
import pyarrow as pa
import pytest

import nl2viz_widget as nv
from nl2viz_widget.nl2sql.knowledge import remember
from tests.llm.scripted import call, function_calls, plan, verdict
from tests.llm.test_sharing import MARKER, NUMBER, ONE, TWO, VAGUE, assert_private
from tests.sources.test_files import saved

LONG = pd.DataFrame({"city": ["Lima", "Oslo"] * 2, "state": [ONE, ONE, TWO, TWO], "n": range(4)})
WIDE = LONG.pivot_table("n", "city", "state")
LABELLED = pd.DataFrame({"foo": [1, 2], "bar": [3, 4]}, [ONE, TWO])


def document(value):
    return saved(json.dumps(value), "a.json")


def by(write, name):
    write(name)
    return name


def in_parts():
    for number in (1, 2):
        saved(f"{ONE},{TWO}\nBo,Oslo{number}\n", f"data/part{number}.csv")
    return "data"


def earlier(sql):
    return nv.chart("as a table", LONG, sql=sql)


def pivoted():
    return earlier("SELECT * FROM (PIVOT df ON state USING SUM(n) GROUP BY city)")


SOURCES = {
    "no header": lambda: saved(f"{ONE},{NUMBER}\nBo,4\n"),
    "no header, all text": lambda: saved(f"{ONE},{TWO}\nBo,Oslo\nCy,Lima\n"),
    "no header, a word over numbers": lambda: saved(f"{ONE},{NUMBER},soon\nBo,4,5\n"),
    "no header, a usual word": lambda: saved(f"Sales,{ONE}\nSupport,Bo\n"),
    "no header, a placeholder": lambda: saved(f"{ONE},pending\nBo,4\nCy,5\n"),
    "no header, a placeholder and a usual word": lambda: saved(f"Sales,{ONE},TBD\nIT,Bo,4\n"),
    "no header, a missing value": lambda: saved(f"{ONE},n/a,soon\nBo,4,5\nCy,5,6\n"),
    "no header, a rough number": lambda: saved(f"{ONE},about 12\nBo,4\nCy,5\n"),
    "no header, a value that recurs": lambda: saved(f"{ONE},Oslo,soon\nBo,Oslo,4\nCy,Rome,5\n"),
    "no header, a like value": lambda: saved(f"{ONE},Ann Lee,soon\nb,Bo Li,4\nc,Cy Wu,5\n"),
    "no header, a like word": lambda: saved(f"{ONE},Ann,on leave\nb,Bo,4\nc,Cy,5\n"),
    "no header, in parts": in_parts,
    "no header, a sheet": lambda: by(
        lambda name: LONG[["state", "city"]][1:3].to_excel(name, header=False, index=False),
        "a.xlsx",
    ),
    "a pivot's sheet": lambda: by(LONG.pivot_table(["n"], "city", "state").to_excel, "a.xlsx"),
    "a pivot's Parquet": lambda: by(WIDE.to_parquet, "a.parquet"),
    "a pivot's Arrow": lambda: pa.table(WIDE),
    "a pivot's JSON": lambda: saved(WIDE.to_json(), "a.json"),
    "index labels": lambda: saved(LABELLED.to_json(), "a.json"),
    "index labels first": lambda: saved(LABELLED.to_json(orient="index"), "a.json"),
    "a Series": lambda: saved(LABELLED["foo"].to_json(), "a.json"),
    "a Series of text": lambda: document({ONE: "a", TWO: "b"}),
    "nested keys": lambda: document([{"id": n, "votes": {ONE: n, TWO: 2}} for n in (1, 2)]),
    "nested keys of dicts": lambda: [{"id": n, "votes": {ONE: {"n": n}}} for n in (1, 2)],
    "keys of one row each": lambda: document([{ONE: 1}, {TWO: 2}]),
    "keys of lists": lambda: document({ONE: [1, 2], TWO: [3, 4]}),
    "keys of tables": lambda: document({ONE: [{"n": 1}], TWO: [{"n": 2, "id": 1}]}),
    "keys of alike tables": lambda: document({f"{ONE} {n}": [{"n": n}] for n in (1, 2)}),
    "the key of one table": lambda: document({ONE: [{"n": 1}]}),
    "counts": lambda: {ONE: 1, TWO: 2},
    "a chart": pivoted,
    "w.data": lambda: pivoted().data,
    "a part of w.data": lambda: pivoted().data.dropna().add_prefix("n ").iloc[:, 1:],
    "w.data as Parquet": lambda: by(pivoted().data.to_parquet, "a.parquet"),
    "w.data twice": lambda: nv.chart("as a table", pivoted().data, sql="FROM df").data,
    "an alias": lambda: (
        earlier(
            f"SELECT city, SUM(n) FILTER (state = '{ONE}') AS \"{ONE}\" FROM df GROUP BY 1"
        ).data
    ),
}


def last_column(body, sql):
    """A reply that uses whatever names the prompt gives."""
    shown = body["messages"][1]["content"]
    table, column = re.search(r'^(\w+)\((?:.*, )?(\w+|".*?") \w+\)$', shown, re.M).groups()
    return plan(sql.format(table=table, column=column))


@pytest.mark.parametrize("source", SOURCES)
def test_no_request_holds_them(server, source):
    counts = "SELECT {column}, COUNT(*) AS n_{table} FROM {table} GROUP BY 1"
    server.says(lambda body: last_column(body, "SELECT {column}.x, wrong FROM {table}"))
    server.says(lambda body: last_column(body, counts), verdict(), "chat\nHello.")
    chart = nv.chart(VAGUE, SOURCES[source]())
    assert len(chart.data) and "hidden_" not in chart.sql
    chart.say(VAGUE)
    assert_private(server)


@pytest.mark.parametrize("fields", ["votes.*", "UNNEST(votes)"])
def test_the_keys_of_a_struct(server, fields):
    rows = pa.table({"city": ["Lima"], "votes": [{MARKER: 1}]})
    server.says(plan(f"SELECT city, {fields} FROM df"), verdict(), "chat\nHello.")
    chart = nv.chart(VAGUE, rows)
    chart.say(VAGUE)
    assert list(chart.data) == ["city", MARKER]
    assert_private(server)


@pytest.mark.parametrize(
    "source",
    [
        lambda: saved("wibble,wobble\na,1\nb,2\n"),
        lambda: saved("x,wibble\n1,2\n3,4\n"),
        lambda: saved("Full Name,wibble\nAnn Lee,1\nBo Li,2\n"),
        lambda: saved("name,city,price,pending,wibble\nAnn,Oslo,1,2,3\n"),
        lambda: saved("name,city,wibble\nAnn,Oslo,a\n"),
        lambda: document([{"wibble": 1}, {"wibble": 2}]),
        lambda: saved(pd.DataFrame({"wibble": [1, 2]}).to_json(), "a.json"),
        lambda: saved(LABELLED.assign(wibble="a").to_json(), "a.json"),
    ],
)
def test_real_names_are_still_shared(server, source):
    server.says("chat\nHello.")
    with pytest.raises(nv.NL2VizError, match="Hello"):
        nv.chart(VAGUE, source())
    assert "wibble" in server.prompt(0) and "hidden_name" not in server.prompt(0)


def test_the_typed_words_of_a_hidden_name_are_told(server):
    server.says("chat\nHello.")
    with pytest.raises(nv.NL2VizError, match="Hello"):
        nv.chart("whatever fits each city", [{MARKER: {"city": "Lima"}}] * 2)
    assert 'hidden_name_1: its name has ["city"]' in server.prompt(0)
    assert_private(server)


def test_a_clicked_choice_its_query_and_its_example(server):
    rows = [{"city": city, "votes": {MARKER: n + 0.5}} for n, city in enumerate(["Lima", "Oslo"])]
    nv.configure(model="")
    chart = nv.chart("count by city", rows)
    with pytest.raises(nv.NeedsClarification) as asked:
        chart.say("average wibble by city")
    chart.say(next(choice for choice in asked.value.choices if MARKER in choice))
    talk = chart.conversation
    remember(talk.history.exchanges, talk.state.query, talk.subject.source)
    nv.configure(model="scripted")
    server.says("chat\nHello.")
    chart.say(VAGUE)
    assert MARKER in chart.sql and "some_name_1" in server.prompt(0)
    assert_private(server)


@pytest.mark.parametrize(
    "network",
    [
        lambda: nv.network(saved(f"{ONE},{TWO},{MARKER}\na,b,x\nb,c,y\n")),
        lambda: nv.network([("a", "b")], nodes=saved(f"{ONE},{MARKER}\na,x\nb,y\n")),
        lambda: nv.network([("a", "b")], nodes=saved(f"{ONE},pending\na,1\nb,2\n")),
        lambda: nv.network([("Lima", "Oslo")], nodes=WIDE),
        lambda: nv.network([("Lima", "Oslo")], nodes=pivoted().data),
        lambda: nv.network(
            document([{"source": n, "target": 3, "by": {MARKER: "x"}} for n in (1, 2)]),
            sql="FROM df",
        ),
    ],
)
def test_the_attributes_of_a_network(server, network):
    def paint(body):
        shown = body["messages"][1]["content"]
        name = re.search(r"hidden_name_\d+", shown)[0]
        if re.search(r"Edge.*hidden_name", shown):
            return function_calls(call("filter_edges", attribute=name, criteria="= x"))
        return function_calls(call("highlight_nodes", metric=name, criteria="!= 7"))

    drawn = network()
    server.says(paint, "chat\nHello.")
    drawn.say(VAGUE)
    drawn.say(VAGUE)
    assert_private(server)
