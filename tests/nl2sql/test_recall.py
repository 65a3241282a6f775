import sqlite3

import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.nl2sql.search import terms
from tests.llm.scripted import BY_STATE, Stream, plan, refusal, verdict

NO_IDEAS = '{"rephrasings": [], "keywords": []}'
COUNT = "SELECT COUNT(*) FROM Authors"


@pytest.fixture
def wide():
    """A few tables that matter, after many that do not."""
    database = sqlite3.connect(":memory:")
    padding = ", ".join(f"detail_{number} TEXT" for number in range(12))
    for number in range(100):
        database.execute(f"CREATE TABLE log_{number} (note TEXT, {padding})")
    database.executescript(
        """CREATE TABLE Authors (aid INTEGER PRIMARY KEY, fullName TEXT);
        CREATE TABLE books (bid INTEGER PRIMARY KEY, title TEXT);
        CREATE TABLE ab (x INT REFERENCES Authors (aid), y INT REFERENCES books (bid));
        CREATE TABLE staff (wage REAL);
        INSERT INTO Authors VALUES (1, 'Basho');
        INSERT INTO staff VALUES (1);"""
    )
    return database


def shown_tables(server, number):
    lines = server.last_message(number).partition("\n\n")[0].splitlines()[1:]
    return [line.partition("(")[0] for line in lines]


def test_names_and_questions_meet_in_the_same_terms():
    assert terms("Show the categories of shipped orders") == terms("order_shipping Category")
    assert terms("customerID HTTPCode") == terms("id of customers, http codes")
    assert terms("软件数量") <= terms("查询各版本的软件数量")


def test_a_wide_schema_costs_one_more_call_and_keeps_bridge_tables(server, wide):
    server.says('{"rephrasings": ["books of each author"], "keywords": ["book"]}')
    server.says(plan(COUNT), verdict())
    nv.chart("how much has each writer published?", wide)
    assert len(server.requests) == 3
    assert set(shown_tables(server, 1)[:3]) == {"Authors", "books", "ab"}
    assert len(shown_tables(server, 1)) == 15 and "ab.x = Authors.aid" in server.prompt(1)


def test_a_follow_up_keeps_its_tables_and_a_bad_rephrasing_does_no_harm(server, wide):
    chart = nv.chart("as a table", wide, sql="SELECT wage FROM staff")
    server.says("No idea.", plan("SELECT wage * 2 FROM staff"), verdict())
    chart.say("now double that")
    assert shown_tables(server, 1)[0] == "staff"


def test_a_stored_value_finds_its_table(server, wide):
    wide.execute("INSERT INTO log_30 (note) VALUES ('Disk Full')")
    server.says(NO_IDEAS, plan(COUNT), verdict())
    nv.chart("notes that say disk full", wide)
    assert "log_30" in shown_tables(server, 1)
    assert "log_30.note = 'Disk Full'" in server.prompt(1)


def test_vectors_find_what_words_cannot_and_tables_are_embedded_once(server, wide):
    nv.configure(embedding_model="vectors")
    server.embed = lambda texts: [[1, 0] if "wage" in t or "pay" in t else [0, 1] for t in texts]
    server.says(*[NO_IDEAS, plan(COUNT), verdict()] * 2)
    nv.chart("what do we pay?", wide)
    assert server.requests[1]["model"] == "vectors" and shown_tables(server, 2)[0] == "staff"
    nv.chart("what do we pay?", wide)
    assert server.requests[5]["input"] == ["what do we pay?"]


def test_a_very_wide_frame_shows_the_columns_that_match(server):
    frame = pd.DataFrame({f"sensor_{n}": [1] for n in range(2000)} | {"humidity": [2]})
    server.says(NO_IDEAS, plan("SELECT AVG(humidity) FROM df"), verdict())
    nv.chart("mean humidity of the sensors, and sensor_1999", frame)
    assert "humidity integer" in server.prompt(1) and "sensor_1999 integer" in server.prompt(1)
    assert len(server.last_message(1)) < 17_000


@pytest.mark.parametrize(
    "too_long",
    [
        refusal(400, "the request exceeds the available context size"),
        Stream(["What?"], usage={"prompt_tokens": 512}),
    ],
)
def test_a_prompt_that_is_refused_or_silently_cut_is_made_smaller(server, too_long):
    frame = pd.DataFrame({f"sensor_{n}": [1] for n in range(500)} | {"humidity": [2]})
    server.says(too_long, NO_IDEAS, plan("SELECT AVG(humidity) FROM df"), verdict())
    assert nv.chart("mean humidity", frame).data.iloc[0, 0] == 2
    assert len(server.prompt(2)) < len(server.prompt(0)) / 1.5


def test_taught_terms_and_examples_that_fit_are_recalled(server, shops):
    nv.teach("big shop", "takings > 15")
    nv.teach("takings", "the column sales")
    nv.teach("churn", "cancelled within a month")
    nv.teach("big shops per city", sql="SELECT city, COUNT(*) FROM df WHERE sales > 15 GROUP BY 1")
    nv.teach("big shops elsewhere", sql="SELECT * FROM another_source")
    server.says(plan(BY_STATE), verdict())
    nv.chart("big shops by state", shops)
    for prompt in (server.prompt(0), server.prompt(1)):
        assert "big shop: takings > 15" in prompt and "takings: the column sales" in prompt
        assert "big shops per city\nSELECT city" in prompt
        assert "churn" not in prompt and "another_source" not in prompt
