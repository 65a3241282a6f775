"""Zoned times fall into buckets by their clock, and differ by the time that passed."""

import datetime as dt
import sqlite3
import subprocess

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import nl2viz_widget as nv
from nl2viz_widget.core.work import turn_time
from nl2viz_widget.sources.opening import open_source
from tests.sources import servers
from tests.sources.conftest import service

ZONE = "America/New_York"
TEXTS = pd.DataFrame(
    [
        ("winter", "2024-01-31T20:00:00-05:00", "2024-01-31T20:10:00-05:00"),
        ("spring", "2024-03-10T01:50:00-05:00", "2024-03-10T03:10:00-04:00"),
        ("autumn", "2024-11-03T01:30:00-04:00", "2024-11-03T01:10:00-05:00"),
        ("repeat", "2024-11-03T01:20:00-05:00", "2024-11-03T01:50:00-05:00"),
    ],
    columns=["job", "started", "ended"],
)
MINUTES = {"winter": 10, "spring": 20, "autumn": 40, "repeat": 30}


def converted(convert):
    return TEXTS.assign(started=convert(TEXTS["started"]), ended=convert(TEXTS["ended"]))


ZONED = converted(lambda texts: pd.to_datetime(texts, utc=True).dt.tz_convert(ZONE))
IN_NANOSECONDS = converted(lambda texts: ZONED[texts.name].dt.as_unit("ns"))


def in_duckdb(frame):
    connection = duckdb.connect().execute(f"SET TimeZone = '{ZONE}'")
    connection.from_df(frame).create("df")
    return connection


def in_sqlite():
    TEXTS.to_sql("df", connection := sqlite3.connect(":memory:"), index=False)
    return connection


IN_DUCKDB = {
    "zoned": lambda: ZONED,
    "categories": lambda: ZONED.astype("category"),
    "arrow": lambda: pa.table(ZONED),
    "objects": lambda: converted(lambda texts: texts.map(dt.datetime.fromisoformat)),
    "parquet": lambda: ZONED.to_parquet("df.parquet") or "df.parquet",
    "parquet in ns": lambda: IN_NANOSECONDS.to_parquet("df.parquet") or "df.parquet",
    "connection": lambda: in_duckdb(ZONED),
    "connection in ns": lambda: in_duckdb(IN_NANOSECONDS),
    "text": lambda: TEXTS,
    "csv": lambda: TEXTS.to_csv("df.csv", index=False) or "df.csv",
    "text in a connection": lambda: in_duckdb(TEXTS),
}


@pytest.fixture
def postgres_jobs(postgres):
    with postgres.connect() as connection:
        connection.exec_driver_sql(f"SET TimeZone = '{ZONE}'")
        ZONED.to_sql("df", connection, index=False)
        yield connection


@pytest.fixture
def mariadb_jobs(mariadb):
    command = [servers.program("mariadb-tzinfo-to-sql"), f"/usr/share/zoneinfo/{ZONE}", ZONE]
    script = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    with mariadb.connect() as connection:
        connection.detach()
        run = connection.exec_driver_sql
        run("USE mysql")
        for statement in script.split(";\n"):
            if statement.startswith(("INSERT", "SET @time_zone_id")):
                run(statement)
        run("USE shop")
        run("CREATE TABLE df (job TEXT, started TIMESTAMP NULL, ended TIMESTAMP NULL)")
        run("SET time_zone = '+00:00'")
        in_utc = converted(lambda texts: pd.to_datetime(texts, utc=True).dt.tz_localize(None))
        in_utc.to_sql("df", connection, index=False, if_exists="append")
        run(f"SET time_zone = '{ZONE}'")
        yield connection
        run("DROP TABLE df")


@pytest.fixture
def spark_jobs(spark):
    spark.conf.set("spark.sql.session.timeZone", ZONE)
    yield spark.createDataFrame(pa.table(ZONED))
    spark.conf.set("spark.sql.session.timeZone", "UTC")


@pytest.fixture(
    params=[*IN_DUCKDB, "sqlite", *map(service, ["postgres_jobs", "mariadb_jobs", "spark_jobs"])]
)
def jobs(request):
    make = (IN_DUCKDB | {"sqlite": in_sqlite}).get(request.param)
    return make() if make else request.getfixturevalue(request.param)


def test_a_question(jobs):
    days = nv.chart("total ended - started by job", jobs).data
    assert dict(zip(days.iloc[:, 0], days.iloc[:, 1] * 1440, strict=True)) == pytest.approx(MINUTES)
    months = nv.chart("number of rows by month of started", jobs).data
    months = months[months.iloc[:, 1] > 0]
    assert [(month.month, n) for month, n in months.to_numpy()] == [(1, 1), (3, 1), (11, 2)]


SHAPES = [
    ("SELECT {d} FROM df WHERE job = 'autumn'", "ended", "started", 40),
    ("SELECT {d} FROM df WHERE job = 'autumn'", "max(ended)", "min(started)", 40),
    ("SELECT {d} FROM df WHERE job = 'autumn'", "coalesce(Ended, started)", "df.started", 40),
    ("SELECT {d} FROM df WHERE job = 'autumn' GROUP BY started, ended", "ended", "started", 40),
    ("WITH a AS (SELECT * FROM df) SELECT {d} FROM a WHERE job = 'autumn'", "ended", "started", 40),
    (
        "WITH a(j, s, e) AS (SELECT job, min(started), max(ended) FROM df GROUP BY 1), "
        "b AS (SELECT a.* FROM a) SELECT {d} FROM (SELECT * FROM b) c WHERE j = 'autumn'",
        *("e", "s", 40),
    ),
    (
        "SELECT {d} FROM (SELECT job, started AS t FROM df UNION ALL SELECT job, ended FROM df) "
        "WHERE job = 'autumn'",
        *("max(t)", "min(t)", 40),
    ),
    (
        "SELECT {d} FROM df a, df b WHERE a.job = 'autumn' AND b.job = 'repeat'",
        *("b.started", "a.started", 50),
    ),
    (
        "SELECT gap FROM (SELECT job, {d} AS gap FROM df) WHERE job = 'repeat'",
        *("started", "lag(started) OVER (ORDER BY started)", 50),
    ),
    (
        "SELECT {d} FROM df WHERE job = 'repeat'",
        *("ended", "(SELECT started FROM df WHERE job = 'autumn')", 80),
    ),
]
IN_MINUTES = {
    "duckdb": [
        "epoch({end} - {start}) / 60",
        "date_diff('minute', {start}, {end})",
        "(epoch({end}) - extract(epoch FROM {start})) / 60",
        "(epoch_ms({end}) - 1000 * date_part('epoch', {start})) / 60000",
    ],
    "sqlite": [
        "round((julianday({end}) - julianday({start})) * 1440)",
        "(strftime('%s', {end}) - unixepoch({start})) / 60",
    ],
}


@pytest.mark.parametrize("make", [*IN_DUCKDB.values(), in_sqlite])
def test_own_sql(make):
    source = open_source(make())
    for shape, end, start, minutes in SHAPES:
        for form in IN_MINUTES[source.dialect]:
            sql = shape.format(d=form.format(end=end, start=start))
            assert source.run(sql).frame().to_numpy().tolist() == [[minutes]], sql
    ordered = source.run(
        "SELECT * FROM df JOIN (SELECT job FROM df) USING (job) WHERE ended > started"
    )
    assert [column.name for column in ordered.columns] == list(TEXTS)
    assert ordered.frame()["started"].astype(str).max() == "2024-11-03 01:30:00"
    assert ordered.count() == 4


@pytest.mark.parametrize("data", [ZONED, TEXTS], ids=["zoned", "text"])
def test_the_calendar_stays_on_the_clock(data):
    sql = """SELECT hour(ended) - hour(started), epoch(started - date_trunc('day', started)) / 60,
        date_diff('day', min(started) OVER (), started) FROM df ORDER BY job DESC"""
    rows = open_source(data).run(sql).frame().to_numpy().tolist()
    assert rows[:2] == [[0, 1200, 0], [2, 110, 39]]


def test_an_earlier_chart_and_now():
    source = open_source(TEXTS).derive("SELECT * FROM df WHERE job = 'autumn'", {}, "result")
    sql = "SELECT epoch(ended - started), epoch(:now - started) FROM result"
    token = turn_time.set(dt.datetime(2024, 11, 3, 7, tzinfo=dt.UTC))
    try:
        assert source.run(sql).frame().to_numpy().tolist() == [[2400, 5400]]
    finally:
        turn_time.reset(token)


def test_columns_with_one_offset_each():
    sql = "SELECT epoch(ended - started) / 60 FROM df"
    assert open_source(TEXTS[1:2]).run(sql).frame().iloc[0, 0] == 20


def test_nanoseconds_in_utc_from_parquet():
    converted(lambda texts: IN_NANOSECONDS[texts.name].dt.tz_convert("UTC")).to_parquet(
        "df.parquet"
    )
    sql = "SELECT job, epoch(ended - started) / 60 FROM df"
    assert dict(open_source("df.parquet").run(sql).frame().to_numpy()) == MINUTES


def test_a_pivot():
    source = open_source(ZONED)
    inner = "PIVOT (SELECT job, epoch(ended - started) / 60 AS m FROM df) ON job USING sum(m)"
    assert source.run(f"FROM ({inner})").frame().iloc[0].to_dict() == MINUTES
    direct = "FROM (PIVOT df ON job USING sum(epoch(ended - started) / 60))"
    assert source.run(direct).frame()["spring"].sum() == 20


@pytest.mark.parametrize("source", ["zoned", "csv", "connection"])
def test_whole_minutes_between_two_times(source):
    sql = "SELECT job, date_sub('minutes', started, ended) FROM df"
    assert dict(open_source(IN_DUCKDB[source]()).run(sql).frame().to_numpy()) == MINUTES


@pytest.mark.parametrize("source", ["zoned", "csv", "connection"])
def test_the_age_of_one_time_at_another(source):
    sql = "SELECT job, epoch(age(ended, started)) / 60 FROM df"
    assert dict(open_source(IN_DUCKDB[source]()).run(sql).frame().to_numpy()) == MINUTES


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/New_York"])
def test_an_age_counts_months_on_the_zones_calendar(zone):
    days = {"a": ["2024-03-01", "2024-07-01"], "b": ["2024-02-01", "2024-01-01"]}
    frame = pd.DataFrame({name: pd.DatetimeIndex(its, tz=zone) for name, its in days.items()})
    months = open_source(frame).run("SELECT date_part('month', age(a, b)) AS n FROM df").frame()
    assert months["n"].tolist() == [1, 6]


def test_an_age_in_a_pivot():
    sql = "FROM (PIVOT df ON job USING sum(epoch(age(ended, started)) / 60))"
    assert open_source(ZONED).run(sql).frame()["spring"].sum() == 20
