"""A large result is drawn in its engine and fetched later. The two always agree."""

import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.sources.engines.engine import Engine
from nl2viz_widget.sources.engines.local import LocalEngine

ROWS = 30_000
READINGS = pd.DataFrame({"x": np.arange(ROWS), "y": np.arange(ROWS) % 100 * 1.0})
CHANGES = {
    "values": READINGS.assign(y=READINGS["y"] * 2),
    "order": READINGS.assign(y=READINGS["y"].to_numpy()[::-1]),
    "more": pd.concat([READINGS, READINGS.assign(x=READINGS["x"] + ROWS)], ignore_index=True),
    "one late value": READINGS.assign(y=READINGS["y"].mask(READINGS["x"] == 20_050, 1.0)),
    "fewer": READINGS[:50],
}


def in_sqlite():
    connection = sqlite3.connect(":memory:")
    return connection, lambda f: f.to_sql("df", connection, index=False, if_exists="replace")


def in_duckdb():
    connection = duckdb.connect()
    return connection, lambda frame: connection.execute("CREATE OR REPLACE TABLE df AS FROM frame")


def in_parquet():
    return "df.parquet", lambda frame: frame.to_parquet("df.parquet")


def says_changed(chart):
    return any("The data changed" in note for note in chart.notes)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("place", [in_sqlite, in_duckdb, in_parquet])
def test_changed_data_is_drawn_again(place, change):
    data, write = place()
    write(READINGS)
    chart = nv.chart("as a line", data, sql="SELECT x, y FROM df")
    write(changed := CHANGES[change])
    pd.testing.assert_frame_equal(chart.data, changed)
    assert says_changed(chart)
    expected = nv.chart("as a line", changed, sql="SELECT x, y FROM df")
    assert chart.option["dataset"] == expected.option["dataset"]
    write(READINGS)
    for each in (chart, expected):
        each.say("as a histogram")
    assert chart.option["dataset"] == expected.option["dataset"]
    pd.testing.assert_frame_equal(chart.data, expected.data)


@pytest.mark.parametrize("kind", ["scatter", "line", "histogram", "box", "table", "bar"])
def test_ties_that_threads_break_differently_are_no_change(kind):
    connection = duckdb.connect(config={"threads": 4})
    connection.execute(
        "CREATE TABLE df AS SELECT i % 150000 AS x, i / 7 AS y FROM range(600000) t(i)"
    )
    sql = "SELECT x, round(sum(y) % 50) + sum(y) / 1e9 AS y FROM df GROUP BY x"
    chart = nv.chart(f"as a {kind}", connection, sql=sql)
    assert len(chart.data) == 150_000
    assert not says_changed(chart)


def test_a_saved_csv_tells_the_page():
    data, write = in_sqlite()
    write(READINGS)
    chart = nv.chart("as a line", data, sql="SELECT x, y FROM df")
    before = chart._page_state()
    write(CHANGES["values"])
    chart.save("rows.csv")
    assert pd.read_csv("rows.csv")["y"].max() == 198
    after = chart._page_state()
    assert "The data changed" in after["_about"]["notes"][-1]
    assert after["_part_arrays"] != before["_part_arrays"]


def test_rows_that_are_gone():
    data, write = in_sqlite()
    write(READINGS)
    chart = nv.chart("as a line", data, sql="SELECT x, y FROM df")
    write(READINGS[:0])
    with pytest.raises(nv.NL2VizError, match="no rows"):
        chart.data  # noqa: B018


def test_a_random_sample_of_a_frame():
    chart = nv.chart("as a histogram", READINGS, sql="SELECT y FROM df WHERE random() < 0.7")
    expected = nv.chart("as a histogram", chart.data, sql="SELECT y FROM df")
    assert chart.option["dataset"] == expected.option["dataset"]


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("line", "SELECT placed, quantity FROM orders"),
        ("line", "SELECT id, sum(quantity) AS q FROM orders GROUP BY id"),
        ("line", "SELECT customer_id, quantity, region FROM orders"),
        ("scatter", "SELECT quantity, id / 7.0 AS v FROM orders GROUP BY id, quantity"),
        ("histogram", "SELECT id / 7.0 AS v FROM orders"),
        ("box", "SELECT region, id / 7.0 AS v FROM orders"),
        ("bar", "SELECT id, sum(quantity) AS q FROM orders GROUP BY id"),
        ("table", "SELECT id, region FROM orders GROUP BY id, region"),
    ],
)
def test_data_that_is_as_it_was_is_not_drawn_again(anywhere, kind, sql, monkeypatch):
    # As on a server, where any write could have been to this table.
    for engine in (Engine, LocalEngine):
        monkeypatch.setattr(engine, "is_unchanged", lambda *_: False)
    chart = nv.chart(f"as a {kind}", anywhere, sql=sql)
    option = chart.option
    assert len(chart.data) == 12_000
    assert not says_changed(chart)
    assert chart.option == option
