"""No nesting of WITH steps reads a file, or a table outside the catalog, on any engine."""

import sqlite3
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from random import Random

import duckdb
import pytest
import sqlalchemy

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.settings import configure
from nl2viz_widget.sources.engines import locked
from nl2viz_widget.sources.errors import TimeLimit
from nl2viz_widget.sources.opening import open_source

SECRET = "hidden-word"
QUERIES = 250
OPERATORS = ["UNION", "UNION ALL", "UNION ALL", "EXCEPT", "INTERSECT"]
BY_NAME = ["UNION BY NAME", "UNION ALL BY NAME"]
# In each of these, some engine looks outside the query for a name that seems to be a step's.
DISPUTED = [
    "WITH RECURSIVE {n} AS (SELECT 'x' a UNION BY NAME SELECT * FROM {n}) SELECT * FROM {n}",
    "SELECT 'x' a UNION ALL WITH {n} AS (SELECT 'x' a) SELECT * FROM {n} "
    "UNION ALL SELECT * FROM {n}",
    "SELECT 'x' a UNION ALL WITH {n} AS (SELECT 'x' a) SELECT 'y' UNION SELECT a FROM {n}",
]


def execute(data, sql):
    """Run the test's own SQL where the source's runs."""
    if isinstance(data, sqlalchemy.Engine):
        with data.begin() as connection:
            connection.exec_driver_sql(sql)
    elif hasattr(data, "sparkContext"):
        data.sql(sql)
    elif hasattr(data, "execute"):
        data.execute(sql)
    elif isinstance(data, Path) and data.is_file():
        connect = duckdb.connect if data.suffix == ".duckdb" else sqlite3.connect
        with closing(connect(str(data))) as connection:
            connection.execute(sql)
    else:
        locked.shared(()).execute(sql)


@contextmanager
def planted(data):
    """A source, and the quoted names of things beside it that its catalog lacks."""
    source = open_source(data)
    assert "planted" not in source.tables
    file = Path("planted.csv").absolute()
    file.write_text(f"a\n{SECRET}\n")
    execute(data, f"CREATE TABLE planted AS SELECT '{SECRET}' AS a")
    mark = "`" if source.dialect in ("mysql", "spark") else '"'
    try:
        yield source, ["planted", "PLANTED", f"{mark}{file}{mark}"]
    finally:
        execute(data, "DROP TABLE planted")


def random_query(random, names, operators, seen=(), depth=2):
    """It reads only names that some WITH before has defined, whether or not they are in scope."""
    seen = list(seen)

    def nested(*own):
        return random_query(random, names, operators, [*seen, *own], depth - 1)

    def with_clause():
        steps, recursive = [], random.choice(["", "RECURSIVE "])
        for name in random.sample(names, random.choice([1, 1, 2])):
            steps.append(f"{name} AS ({nested(name) if recursive else nested()})")
            seen.append(name)
        return f"WITH {recursive}{', '.join(steps)} "

    def operand(is_first):
        steps = with_clause() if random.random() < 0.25 * depth else ""
        if depth and random.random() < 0.1:
            return steps + random.choice(["({})", "SELECT a FROM ({}) t"]).format(nested())
        if not seen or random.random() < (0.7 if is_first else 0.1):
            return f"{steps}SELECT 'x' AS a"
        form = random.choice(["SELECT a FROM {}"] * 4 + ["SELECT (SELECT max(a) FROM {}) AS a"])
        return steps + form.format(random.choice(seen))

    sql = operand(is_first=True)
    for _ in range(random.randint(0, depth + 1)):
        sql += f" {random.choice(operators)} {operand(is_first=False)}"
    return sql


def outcome(source, sql):
    try:
        return source.run(sql).head(100).to_pylist()
    except QueryError as error:
        return str(error)


def test_a_disputed_name_reads_nothing(anywhere):
    with planted(anywhere) as (source, names):
        for sql in (form.format(n=name) for form in DISPUTED for name in names):
            assert SECRET not in str(outcome(source, sql)), sql


def test_no_nesting_of_steps_reads_what_was_planted(anywhere):
    random, answered = Random(11), 0
    with planted(anywhere) as (source, names):
        operators = OPERATORS + (BY_NAME if source.dialect == "duckdb" else [])
        # Some of the recursions have no end.
        configure(query_timeout=2 if source.dialect == "spark" else 0.2)
        for _ in range(QUERIES):
            sql = random_query(random, names, operators, depth=random.choice([1, 1, 2]))
            with suppress(TimeLimit):
                found = outcome(source, sql)
                assert SECRET not in str(found), sql
                answered += isinstance(found, list) and "WITH" in sql
    assert answered > 10


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        ("WITH customers AS (SELECT * FROM customers WHERE id < 3) {count} customers", 3),
        ("WITH a AS (SELECT * FROM customers), customers AS (SELECT 1 AS i) {count} a", 40),
        ("WITH a AS (SELECT 1 AS i) {count} (WITH a AS (FROM customers) SELECT * FROM a) b, a", 40),
    ],
)
def test_a_step_may_share_a_name(frames, sqlite_file, sql, answer):
    sql = sql.format(count="SELECT count(*) FROM")
    for data in (frames, sqlite_file):
        assert open_source(data).run(sql).frame().iloc[0, 0] == answer


def test_two_steps_of_one_with_may_not(frames):
    with pytest.raises(QueryError, match="Two WITH steps are named 'A'"):
        open_source(frames).run("WITH a AS (SELECT 1), A AS (SELECT 2) SELECT * FROM a")


def test_the_user_sees_the_names_that_were_written(anywhere):
    source = open_source(anywhere)
    steps = "WITH best AS (SELECT id FROM customers)"
    assert "nl2viz" not in str(outcome(source, f"{steps} SELECT (SELECT max(id) FROM best)"))
    assert "nl2viz" not in outcome(source, "WITH best(a, b) AS (SELECT 1) SELECT c FROM best")


def test_lateral_subqueries_and_unnesting_pass(frames):
    sql = "SELECT count(*) FROM customers c, LATERAL (SELECT c.id) a, LATERAL unnest([1, 2]) b"
    assert open_source(frames).run(sql).frame().iloc[0, 0] == 80
