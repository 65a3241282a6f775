"""Spellings of one label: merged in a file, and offered in a frame or a database."""

import sqlite3
import unicodedata

import duckdb
import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.sources.opening import open_source
from tests.llm.scripted import totals
from tests.sources.test_files import saved

TOWNS = ["Köln", "Köln", "köln", "KÖLN.", unicodedata.normalize("NFD", "Köln"), "Ｋöｌｎ"]
SALES = pd.DataFrame(
    {"city": [*TOWNS, "New York", "New  York ", "Lima"], "sales": [1, 2, 3, 4, 5, 6, 7, 8, 9]}
)
MERGED = {"Köln": 21, "New York": 15, "Lima": 9}
BY_CITY = "SELECT city, SUM(sales) FROM df GROUP BY 1"


def as_file(frame, suffix="csv"):
    write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
    if suffix == "json":
        return saved(frame.to_json(orient="records"), "a.json")
    write[suffix](f"a.{suffix}", index=False)
    return f"a.{suffix}"


def in_sqlite(frame):
    frame.to_sql("df", connection := sqlite3.connect(":memory:"), index=False)
    return connection


def in_duckdb(frame):
    return duckdb.connect().register("rows", frame).execute("CREATE TABLE df AS FROM rows")


def rows(data, sql):
    return open_source(data).run(sql).frame().to_numpy().tolist()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json", "parquet"])
def test_a_file_draws_them_as_one(suffix):
    chart = nv.chart("sales by city", as_file(SALES, suffix))
    assert totals(chart) == MERGED
    assert "drawn as the first: 'Köln' = " in chart.view.notes[0]
    chart.say("only köln")
    assert totals(chart) == {"Köln": 21}


def test_filters_and_counts_see_one_label():
    sql = "SELECT COUNT(DISTINCT city), SUM(sales) FILTER (city = 'KÖLN.') FROM df"
    assert rows(as_file(SALES), sql) == [[3, 21]]


def test_a_rare_spelling_in_a_large_file():
    frame = pd.DataFrame({"city": ["Lima"] * 100_000, "sales": 1})
    frame.loc[1234, "city"] = "LIMA"
    assert rows(as_file(frame), BY_CITY) == [["Lima", 100_000]]
    assert "'Lima' = 'LIMA'" in open_source(frame).run(BY_CITY).notes[0]


def test_they_can_be_kept_apart():
    chart = nv.chart("sales by city", as_file(SALES))
    chart.say("keep labels apart")
    assert (len(chart.data), chart.view.notes) == (8, [])


@pytest.mark.parametrize(
    ("name", "labels"),
    [("ticket", ["aB3x", "Ab3X"]), ("code", ["abc", "ABC"]), ("unit", ["mW", "MW"]), ("x", "aA")],
)
def test_codes_stay_apart(name, labels):
    frame = pd.DataFrame({name: list(labels), "n": 1})
    assert rows(as_file(frame), f"SELECT COUNT(DISTINCT {name}) FROM df") == [[2]]


@pytest.mark.parametrize("source", [pd.DataFrame.copy, in_sqlite, in_duckdb])
def test_a_frame_or_database_names_them_and_offers_to_merge(source):
    chart = nv.chart("sales by city", source(SALES))
    assert len(chart.data) == 8 and "'New York' = 'New  York '" in chart.view.notes[0]
    chart.say(chart.view.suggestions[0])
    assert totals(chart) == MERGED and "merge labels" not in chart.view.suggestions
    chart.say("top 1")
    assert totals(chart) == {"Köln": 21}


def test_a_server_merges_them(server):
    SALES.to_sql("spelled", server, index=False)
    try:
        source = open_source(server)
        sql = BY_CITY.replace("df", "spelled")
        assert source.run(sql).has_variants
        source.merge_labels(True)
        assert sorted(source.run(sql).frame().iloc[:, 1]) == [9, 15, 21]
    finally:
        with server.begin() as connection:
            connection.exec_driver_sql("DROP TABLE spelled")


@pytest.mark.parametrize("phrase", ["merge labels", "合并标签", "ラベルを統合して"])
def test_the_offer_can_be_typed_and_undone(phrase):
    chart = nv.chart("top 2 cities by sales", SALES)
    assert chart.view.result.has_variants
    chart.say(phrase)
    assert totals(chart) == {"Köln": 21, "New York": 15}
    chart.say("undo")
    assert totals(chart) == {"Lima": 9, "New  York ": 8}


@pytest.mark.parametrize(("towns", "total"), [("Lima,2\n", 14), ("Lima,2\nLIMA,3\n", 5)])
def test_joined_files_spell_alike_unless_that_repeats_a_key(towns, total):
    files = {
        "orders": saved("city,n\nlima,2\nlima,3\nLima,1\nLIMA,1\n", "orders.csv"),
        "towns": saved(f"name,tax\n{towns}", "towns.csv"),
    }
    assert rows(files, "SELECT SUM(n * tax) FROM orders JOIN towns ON city = name") == [[total]]


@pytest.mark.parametrize("source", [as_file, in_sqlite, pd.DataFrame.copy])
def test_a_label_whose_spellings_have_one_row_each_is_one_bar(source):
    chart = nv.chart("sales by city", source(SALES[1:]))
    if source is not as_file:
        chart.say("merge labels")
    assert len(chart.data) == 3
    assert totals(chart) == MERGED | {"Köln": 20}


def test_a_column_of_text_may_be_all_missing():
    connection = sqlite3.connect(":memory:")
    connection.executescript("CREATE TABLE t (note TEXT, n INT); INSERT INTO t VALUES (NULL, 1)")
    assert open_source(connection).profile("t", "note").distinct == 0
