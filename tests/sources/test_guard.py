"""Only one read-only query over the source's own tables runs, on any engine."""

import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nl2viz_widget.core.errors import NL2VizError, QueryError, UnsafeQuery
from nl2viz_widget.sources.engines import locked
from nl2viz_widget.sources.guard import guard
from nl2viz_widget.sources.opening import open_source

ON_ANY_ENGINE = """
DELETE FROM customers
UPDATE customers SET name = 'x'
INSERT INTO customers SELECT * FROM customers
DROP TABLE customers
CREATE TABLE copied AS SELECT * FROM customers
WITH gone AS (DELETE FROM customers RETURNING *) SELECT * FROM gone
WITH c AS (SELECT 1) DELETE FROM customers
WITH c AS (SELECT 1) INSERT INTO customers SELECT * FROM customers
SELECT 1; DELETE FROM customers
SELECT * INTO copied FROM customers
SELECT * FROM customers FOR UPDATE
SELECT * FROM customers INTO OUTFILE '{written}'
COPY customers TO '{written}'
ATTACH '{written}' AS other
PRAGMA writable_schema = 1
SET x = 1
SELECT * FROM '{secret}'
SELECT * FROM "{secret}"
SELECT * FROM csv.`{secret}`
SELECT * FROM read_csv('{secret}')
SELECT * FROM customers, LATERAL read_text('{secret}')
SELECT * FROM customers, LATERAL histogram('{secret}', word)
SELECT * FROM customers, LATERAL "{secret}"
SELECT * FROM query('SELECT 1')
SELECT pg_read_file('{secret}')
SELECT load_file('{secret}')
SELECT readfile('{secret}')
SELECT writefile('{written}', 'x')
SELECT nextval('counter')
SELECT NEXT VALUE FOR counter
SELECT set_config('TimeZone', 'UTC', false)
SELECT current_setting('TimeZone')
SELECT sleep(1)
SELECT pg_sleep(1)
SELECT sleep_ms(1)
SELECT reflect('java.lang.Math', 'abs', -1)
SELECT IDENTIFIER('reflect')('java.lang.Math', 'abs', -1)
SELECT mine.lower(name) FROM customers
SELECT @x := 1
SELECT repeat('x', 10)
SELECT 1 /*! , 2 */
SELECT /*M! 2, */ 1
SELECT * FROM information_schema.tables
SELECT 1 WHERE 1 IN sqlite_master
WITH sqlite_master AS (SELECT * FROM sqlite_master) SELECT * FROM sqlite_master
WITH a AS (SELECT * FROM pg_user), pg_user AS (SELECT 1) SELECT * FROM a
WITH RECURSIVE "{secret}" AS (SELECT * FROM "{secret}") SELECT * FROM "{secret}"
SELECT * FROM (WITH pg_user AS (SELECT 1) SELECT * FROM pg_user) a, pg_user
SELECT (TABLE pg_user)
SELECT counter.nextval
SELECT count(*) + (SELECT 1 FROM query('SELECT 1')) FROM customers
SELECT * FROM (DESCRIBE customers)
"""


def test_effects_are_refused_before_the_engine_sees_them(anywhere):
    source = open_source(anywhere)
    before = source.run("SELECT * FROM customers ORDER BY id").frame()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "secret.csv").write_text("word\nhidden\n")
        attempts = ON_ANY_ENGINE.format(secret=folder / "secret.csv", written=folder / "written")
        for sql in attempts.strip().splitlines():
            with pytest.raises(QueryError) as refusal:
                pytest.fail(f"{sql} gave {source.run(sql).head(1)}")
            assert isinstance(refusal.value, UnsafeQuery) or "not parse" in str(refusal.value), sql
        assert not (folder / "written").exists()
    source.refresh()
    assert sorted(source.tables) == ["customers", "orders"]
    pd.testing.assert_frame_equal(source.run("SELECT * FROM customers ORDER BY id").frame(), before)


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("SELECT count(*) FROM Customers; -- all", 40),
        ("(SELECT count(*) FROM customers c WHERE c.name <> 'DROP; /*! x */')", 40),
        ("WITH Orders AS (SELECT id FROM customers) SELECT count(orders.id) FROM orders", 40),
        ("SELECT count(*) FROM (SELECT id FROM customers UNION SELECT id FROM customers) u", 40),
        ("SELECT length('${env:HOME} {x} %s :y') FROM customers LIMIT 1", 21),
        (
            "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 5) "
            "SELECT max(i) FROM n",
            5,
        ),
    ],
)
def test_queries_pass(anywhere, sql, answer):
    assert open_source(anywhere).run(sql).frame().iloc[0, 0] == answer


def test_a_parameter_is_only_ever_a_value(anywhere):
    source = open_source(anywhere)
    for text in ["' OR 1=1 --", "\\' OR 1=1 -- ", "\\", "${env:HOME}", "%(x)s {0}", 'a\n"`b']:
        assert source.run("SELECT :x AS x", {"x": text}).head(1)["x"].to_pylist() == [text]
    assert source.run("SELECT 1 - :x AS x", {"x": -2}).head(1)["x"].to_pylist() == [3]


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "SELECT (CAST('secret.csv' AS text)).pg_read_file"),
        ("postgres", "SELECT f.pg_read_file FROM unnest(ARRAY['secret.csv']) f"),
        ("postgres", "SELECT f.pg_read_file FROM orders, LATERAL lower('secret.csv') f"),
        ("postgres", "SELECT unnest.pg_read_file FROM unnest(ARRAY['secret.csv'])"),
        ("duckdb", "SELECT * FROM orders, LATERAL glob('*')"),
        ("duckdb", "SELECT * FROM orders CROSS APPLY histogram('secret.csv', word)"),
        ("duckdb", "SELECT date_add(placed, 1, 'day, sleep_ms(1)') FROM orders"),
        ("duckdb", 'SELECT CAST(1 AS "mine), sleep_ms(1), CAST(1 AS int")'),
        ("sqlite", 'SELECT CAST(1 AS "mine), randomblob(1), CAST(1 AS int")'),
        ("mysql", "SELECT timestampadd('day, sleep(1)', 1, placed) FROM orders"),
        ("spark", "SELECT datediff('day, reflect(1)', placed, placed) FROM orders"),
    ],
)
def test_a_call_in_disguise(frames, dialect, sql):
    with pytest.raises(QueryError):
        guard(sql, dialect, open_source(frames).tables)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM orders a, orders b, orders c",
        "SELECT count(*) FROM orders a CROSS JOIN orders b JOIN orders c ON a.id + b.id > c.id",
        "WITH t AS (SELECT id FROM orders) SELECT count(*) FROM t a, t b, (SELECT * FROM t) c",
    ],
)
def test_a_runaway_cross_join_is_refused(anywhere, sql):
    with pytest.raises(QueryError, match="pairs every row"):
        open_source(anywhere).run(sql)


def test_a_query_that_outgrows_memory_is_ended(frames, monkeypatch):
    monkeypatch.setattr(locked, "MEMORY_LIMIT", "30MB")
    monkeypatch.setattr(locked, "shared", locked.shared.__wrapped__)
    with pytest.raises(QueryError, match="too much memory"):
        open_source(frames).run("SELECT count(DISTINCT (a.id, b.id)) FROM orders a, orders b")


def test_the_local_engine_is_locked_even_without_the_guard(frames):
    Path("secret.csv").write_text("word\nhidden\n")
    for sql in ("FROM 'secret.csv'", "FROM frames", "SET enable_external_access = true"):
        with pytest.raises(duckdb.Error):
            locked.shared(()).cursor().execute(sql)


def test_a_wrong_column_is_named(anywhere):
    source = open_source(anywhere)
    mark = "`" if source.dialect in ("mysql", "spark") else '"'
    with pytest.raises(QueryError, match="profit") as failure:
        source.run(f"SELECT {mark}profit{mark} FROM orders")
    assert "FROM orders" not in str(failure.value)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT " + "(" * 5000 + "1" + ")" * 5000, "nested too deeply"),
        ("SELECT * FROM (" * 5000 + "SELECT 1" + ")" * 5000, "nested too deeply"),
        ("SELECT " + "NOT " * 5000 + "TRUE", "nested too deeply|does not parse"),
        ("SELECT " + "CASE WHEN TRUE THEN " * 5000 + "1" + " END" * 5000, "nested too deeply"),
        ("SELECT 1" + " + 1" * 250_000, "characters"),
        ("SELECT " + "DATE(" * 30 + "placed" + ")" * 30, "nested too deeply"),
        ("SELECT 1 FROM orders" + " JOIN orders" * 40, "nested too deeply"),
        ("SELECT 1" + " UNION SELECT 1" * 5000, "nested too deeply"),
        ("SELECT 1 IN (1" + ",1" * 50_000 + ")", "Shorten it"),
        ("SELECT 'open", "never closed"),
        ("SELECT FROM WHERE", "does not parse"),
        (" -- nothing", "empty"),
        (None, "must be text"),
        ("SELECT :missing", ":missing"),
        ("SELECT * FROM order_lines", "The tables are: orders, customers"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_their_cause(frames, sql, cause):
    with pytest.raises(QueryError, match=cause):
        open_source(frames).run(sql)


PIECES = """SELECT FROM WHERE WITH RECURSIVE AS ( ) ( ) , * . ; ' " ` /* */ -- df df x x 1 0 :now ?
    JOIN ON USING UNION ALL GROUP BY ORDER LIMIT OFFSET OVER IN NOT NULL CASE END :: [ ] { } -> ||
    sum( lower( unnest( INTO DELETE VALUES PIVOT LATERAL INTERVAL DATE TABLE @ $1 \\ \0 é"""


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3), max_size=12))
def test_any_text_gives_rows_or_our_error(pieces):
    frame = pd.DataFrame({"x": [1, 2]})
    for start in ("SELECT", "SELECT x FROM", "SELECT x FROM df"):
        try:
            result = open_source(frame).run(" ".join([start, *pieces]))
            assert len(result.frame()) == result.count()
        except NL2VizError as error:
            assert str(error)
    assert frame["x"].tolist() == [1, 2]
