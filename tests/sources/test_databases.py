"""Connections stay as the user left them, and queries on them can be ended."""

import signal
import sqlite3
import threading
from contextlib import closing, contextmanager

import duckdb
import pandas as pd
import pytest
import sqlalchemy

import nl2viz_widget as nv
from nl2viz_widget.core import work
from nl2viz_widget.core.errors import QueryError, SourceError, Stopped
from nl2viz_widget.core.settings import configure
from nl2viz_widget.sources.catalog import ForeignKey
from nl2viz_widget.sources.engines import alchemy, servers
from nl2viz_widget.sources.errors import TimeLimit
from nl2viz_widget.sources.opening import is_database, open_source
from tests.sources.servers import PASSWORD
from tests.sources.shop import ROWS

ENDLESS = """SELECT count(*) FROM orders a, orders b, orders c
    WHERE a.id >= 0 AND (a.id + b.id + c.id) % 7 = a.quantity"""
COUNT = "SELECT count(*) FROM customers"


def value(source, sql):
    """As in a turn: on another thread than the one that opened the source."""
    source.refresh()
    return work.interruptibly(lambda: source.run(sql).frame().iloc[0, 0])


@pytest.fixture
def endless(anywhere):
    """A source and a query that will not end. Spark heeds no cancel inside a nested-loop join."""
    if not hasattr(anywhere, "sparkContext"):
        return open_source(anywhere), ENDLESS
    frames = {"numbers": anywhere.range(10**14), "customers": anywhere.table("customers")}
    return open_source(frames), "SELECT count(*) FROM numbers WHERE id % 7 = 3"


def test_the_time_limit_ends_a_query(endless):
    source, sql = endless
    assert value(source, COUNT) == 40
    configure(query_timeout=0.3)
    with pytest.raises(TimeLimit, match=r"0\.3 seconds"):
        value(source, sql)
    configure(query_timeout=None)
    assert value(source, COUNT) == 40


def test_stop_ends_a_query(endless):
    source, sql = endless
    value(source, COUNT)
    job = work.Job(work.blocking(source.run, sql))
    threading.Timer(0.3, job.stop).start()
    with pytest.raises(Stopped):
        job.result()
    assert value(source, COUNT) == 40


def test_a_kernel_interrupt_ends_a_query_and_spares_the_transaction(in_transaction):
    connection, execute = in_transaction
    source = open_source(connection)
    value(source, COUNT)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises((KeyboardInterrupt, Stopped)):
        value(source, ENDLESS)
    assert execute(COUNT).fetchall()[0][0] == value(source, COUNT) == 41


def test_the_row_limit(anywhere):
    configure(max_rows=ROWS - 1)
    result = open_source(anywhere).run("SELECT id FROM orders")
    assert result.head(3).num_rows == 3
    for fetch_all in (result.frame, lambda: result.head(ROWS * 2)):
        with pytest.raises(QueryError, match="max_rows"):
            fetch_all()


@pytest.fixture(
    params=[
        *("sqlite3", "sqlalchemy", "duckdb"),
        *(pytest.param(name, marks=pytest.mark.services) for name in ("postgres", "mariadb")),
    ]
)
def in_transaction(request):
    """A connection with an uncommitted row, and a way to run the user's own SQL on it."""
    if request.param == "sqlite3":
        connection = request.getfixturevalue("sqlite_connection")
    elif request.param == "duckdb":
        connection = request.getfixturevalue("duckdb_connection").cursor().begin()
    else:
        name = "sqlite_engine" if request.param == "sqlalchemy" else request.param
        connection = request.getfixturevalue(name).connect()
    execute = getattr(connection, "exec_driver_sql", connection.execute)
    execute("INSERT INTO customers (id) VALUES (99)")
    with closing(connection):
        yield connection, execute


def test_an_open_transaction_is_seen_and_left_as_it_was(in_transaction):
    connection, execute = in_transaction
    assert is_database(connection)
    source = open_source(connection)
    assert value(source, COUNT) == 41
    with pytest.raises(QueryError):
        value(source, "SELECT nothing_here FROM customers")
    configure(query_timeout=0.3)
    with pytest.raises(TimeLimit):
        value(source, ENDLESS)
    configure(query_timeout=None)
    source.close()
    execute("INSERT INTO customers (id) VALUES (98)")
    assert execute(COUNT).fetchall()[0][0] == 42
    connection.rollback()
    assert execute(COUNT).fetchall()[0][0] == 40


@pytest.mark.parametrize("pool", [sqlalchemy.StaticPool, sqlalchemy.SingletonThreadPool])
def test_an_engine_with_one_shared_connection_is_not_rolled_back(pool):
    engine = sqlalchemy.create_engine("sqlite://", poolclass=pool)
    with engine.connect() as connection:
        connection.exec_driver_sql("CREATE TABLE customers (id INT)")
        connection.exec_driver_sql("INSERT INTO customers VALUES (1)")
        assert value(open_source(engine), COUNT) == 1
        assert connection.exec_driver_sql(COUNT).scalar() == 1


def test_temporary_tables_and_registered_frames(duckdb_connection, sqlite_connection):
    duck = duckdb_connection.cursor()
    duck.register("picked", pd.DataFrame({"id": [1, 2], "price": ["$1", "$2"]}))
    duck.execute("SELECT 1").fetchone()
    sqlite_connection.execute(
        "CREATE TEMP TABLE picked AS SELECT 1 id, '$1' price UNION SELECT 2, '$2'"
    )
    sqlite_connection.row_factory = lambda cursor, row: {"row": row}
    for connection in (duck, sqlite_connection):
        assert (
            value(
                open_source(connection), "SELECT sum(price) FROM picked JOIN customers USING (id)"
            )
            == 3
        )


@pytest.mark.parametrize(
    "setup",
    [
        "SELECT 1",
        "BEGIN",
        "SET enable_external_access = false",
        "BEGIN; SET python_enable_replacements = false",
    ],
)
@pytest.mark.parametrize("rows", [3, 10, 300_000])
def test_an_unfinished_fetch_goes_on(setup, rows):
    connection = duckdb.connect().execute(setup)
    connection.execute("CREATE TABLE sales AS SELECT 'a' AS shop, 1 AS amount")
    connection.execute("CREATE TEMP TABLE shops AS SELECT 'a' AS shop")
    sql = f"""SELECT i, i::HUGEINT AS i, 'x'::ENUM('x') AS "a b", (i / 4)::DECIMAL(9, 2), [i]
        FROM range({rows}) t(i) ORDER BY 1 DESC"""
    expected, description = connection.execute(sql).fetchall(), connection.description
    fetched = connection.execute(sql).fetchmany(3)
    source = open_source(connection)
    for _ in range(2):
        assert value(source, "SELECT sum(amount) FROM sales JOIN shops USING (shop)") == 1
        assert sorted(source.tables) == ["sales", "shops"]
        assert connection.description == description
        fetched += connection.fetchmany(2)
    assert fetched + connection.fetchall() == expected


def test_an_unfinished_fetch_leaves_no_view_behind():
    connection = duckdb.connect().execute("CREATE TABLE t AS FROM range(9) t(i)")
    connection.execute("FROM t").fetchone()
    assert value(open_source(connection), "SELECT count(*) FROM t") == 9
    assert len(connection.fetchall()) == 8
    assert connection.execute("SHOW TABLES").fetchall() == [("t",)]


def test_a_fetch_that_cannot_be_set_aside_never_ends_in_silence():
    connection = duckdb.connect().execute("CREATE TABLE t AS FROM range(9) t(i)")
    source = open_source(connection)
    connection.execute("SELECT '101'::BIT FROM t").fetchone()
    with pytest.raises(SourceError, match="unfinished result"):
        value(source, "SELECT 1")
    assert connection.fetchall() == [("101",)] * 8
    with connection.sql("FROM t").to_arrow_reader() as reader:
        with pytest.raises(SourceError, match="open result"):
            value(source, "SELECT 1")
        assert len(reader.read_all()) == 9
    configure(max_rows=5)
    connection.execute("FROM t")
    with pytest.raises(SourceError, match="rows left to fetch"):
        value(source, "SELECT 1")


def test_a_closed_connection_is_named_as_the_cause():
    for connection in (sqlite3.connect(":memory:"), duckdb.connect()):
        connection.close()
        with pytest.raises(SourceError, match="connection"):
            value(open_source(connection), "SELECT 1")


def test_loosely_typed_sqlite(tmp_path):
    path = tmp_path / "loose #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            """
            CREATE TABLE Shops (Id INT PRIMARY KEY, city TEXT, area TEXT, opened TEXT, staff TEXT);
            CREATE TABLE sales (shop REFERENCES SHOPS, amount REAL, at DATETIME,
                a REFERENCES shops (ID), b REFERENCES gone (id), c REFERENCES shops (gone));
            INSERT INTO Shops VALUES (1, ' Oslo ', '0150', '17-MAR-2008', '9'),
                (2, CAST(x'41ff' AS TEXT), '5003', '2-JAN-2010', '10'), (3, 'x', '1', '', 'null');
            """
        )
        sales = [(1, 2.0, "2024-01-01 10:00:00")] * 99 + [(2, "", "2024-01-02T23:00Z")]
        connection.executemany("INSERT INTO sales (shop, amount, at) VALUES (?, ?, ?)", sales)
        connection.commit()
        source = open_source(path)
        kinds = [column.kind for column in source.tables["Shops"].columns]
        assert kinds == ["integer", "text", "text", "date", "integer"]
        assert value(source, "SELECT max(staff) FROM shops") == 10
        assert value(source, "SELECT id FROM shops WHERE staff = '9' AND area = \"0150\"") == 1
        assert value(source, "SELECT max(opened) FROM shops") == pd.Timestamp("2010-01-02")
        assert value(source, "SELECT avg(amount) FROM sales") == 2
        assert value(source, "SELECT max(at) FROM sales") == pd.Timestamp("2024-01-02 23:00")
        assert source.find_values(["OSLO"], ["Shops"])[0].value == " Oslo "
        assert set(source.foreign_keys()) == {
            ForeignKey("sales", (column,), "Shops", ("Id",)) for column in ("shop", "a")
        }
        connection.execute("UPDATE shops SET city = 'Bergen' WHERE id = 1")
        connection.commit()
    assert open_source(path).find_values(["bergen"], ["Shops"])


def test_database_files_are_neither_made_nor_changed(sqlite_file, duckdb_file, tmp_path):
    for path, scheme in {sqlite_file: "sqlite", duckdb_file: "duckdb"}.items():
        before = path.read_bytes()
        assert value(open_source(f"{scheme}:///{path}"), COUNT) == 40
        assert path.read_bytes() == before
        with pytest.raises(SourceError, match="no data file"):
            open_source(f"{scheme}:///missing.db")
    assert not any(tmp_path.iterdir())


CATALOG = [
    "CREATE TABLE {s}teams (a INT, b INT, PRIMARY KEY (a, b))",
    """CREATE TABLE {s}players (id INT PRIMARY KEY, x INT, y INT,
        FOREIGN KEY (x, y) REFERENCES {s}teams (a, b))""",
    "CREATE VIEW {s}stars AS SELECT id FROM {s}players",
]
COMMENTS = ["COMMENT ON TABLE {s}teams IS 'Clubs'", "COMMENT ON COLUMN {s}players.x IS 'League'"]


def assert_catalog(source, s):
    tables = source.tables
    assert (tables[f"{s}teams"].primary_key, tables[f"{s}teams"].comment) == (("a", "b"), "Clubs")
    assert tables[f"{s}players"].column["x"].comment == "League"
    assert tables[f"{s}stars"].is_view
    assert ForeignKey(f"{s}players", ("x", "y"), f"{s}teams", ("a", "b")) in source.foreign_keys()
    assert value(source, f"SELECT count({s}stars.id) FROM {s}stars") == 0


def test_duckdb_catalog():
    connection = duckdb.connect()
    for statement in ["CREATE SCHEMA sport", *CATALOG, *COMMENTS]:
        connection.execute(statement.format(s="sport."))
    assert_catalog(open_source(connection), "sport.")


@contextmanager
def having(engine, statements, cleanup):
    with engine.begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
    try:
        yield
    finally:
        with engine.begin() as connection:
            connection.exec_driver_sql(cleanup)


@pytest.mark.services
def test_postgres_catalog_and_types(postgres):
    statements = [
        *(text.format(s="sport.") for text in ["CREATE SCHEMA sport", *CATALOG, *COMMENTS]),
        "CREATE TYPE sport.size AS ENUM ('S', 'M''s', 'L')",
        """CREATE TABLE sport.odd AS SELECT 'L'::sport.size AS size, gen_random_uuid() AS id,
            interval '90 seconds' AS took, '{"a": 1}'::jsonb AS doc, 0.1 AS rate,
            timestamptz '2024-01-01 20:00Z' AS at, ARRAY[1] AS tags""",
    ]
    with (
        having(postgres, statements, "DROP SCHEMA sport CASCADE"),
        postgres.connect() as connection,
    ):
        connection.exec_driver_sql("SET TimeZone = 'Asia/Tokyo'")
        source = open_source(connection)
        assert_catalog(source, "sport.")
        odd = source.tables["sport.odd"]
        assert odd.column["size"].order == ("S", "M's", "L")
        assert all(source.profile(odd.name, name).rows == 1 for name in odd.column)
        row = source.run("SELECT * FROM sport.odd").frame().iloc[0]
        assert (row["took"].seconds, row["rate"], row["at"]) == (
            90,
            0.1,
            pd.Timestamp("2024-01-02 05:00"),
        )
        assert source.find_values([row["id"]], [odd.name])


@pytest.mark.services
def test_mariadb_catalog(mariadb):
    statements = [
        *(text.format(s="sport.") for text in ["CREATE SCHEMA sport", *CATALOG]),
        "ALTER TABLE sport.teams COMMENT 'Clubs'",
        "ALTER TABLE sport.players MODIFY x INT COMMENT 'League'",
    ]
    with having(mariadb, statements, "DROP SCHEMA sport"):
        assert_catalog(open_source(mariadb.url.set(database="sport")), "")
        assert_catalog(open_source(mariadb.url.set(database="")), "sport.")


@pytest.mark.services
def test_any_other_server_is_read_by_reflection(postgres, monkeypatch):
    monkeypatch.setattr(alchemy, "server_of", servers.Server)
    source = open_source(postgres)
    assert source.tables["orders"].column["placed"].kind == "datetime"
    assert value(source, COUNT) == 40


def test_the_server_refuses_a_write_hidden_in_a_view(server):
    call = "nextval('counter')" if server.name == "postgresql" else "nextval(counter)"
    view = [f"CREATE VIEW next_one AS SELECT {call} AS n"]
    with (
        having(server, ["CREATE SEQUENCE counter"], "DROP SEQUENCE counter"),
        having(server, view, "DROP VIEW next_one"),
        pytest.raises(QueryError, match=r"read-only|no table"),
    ):
        value(open_source(server), "SELECT n FROM next_one")


def session_of(connection):
    function = "pg_backend_pid" if connection.engine.name == "postgresql" else "connection_id"
    return connection.exec_driver_sql(f"SELECT {function}()").scalar()


def drop(server, session):
    end = "SELECT pg_terminate_backend({}, 9000)" if server.name == "postgresql" else "KILL {}"
    with server.connect() as other:
        other.exec_driver_sql(end.format(session))


def test_a_dropped_connection_is_explained_and_the_next_turn_works(server):
    engine = sqlalchemy.create_engine(server.url)
    with engine.connect() as connection:
        source = open_source(connection)
        assert value(source, COUNT) == 40
        drop(server, session_of(connection))
        with pytest.raises(SourceError, match="was lost"):
            value(source, COUNT)
        assert value(source, COUNT) == 40
    engine.dispose()


def test_dead_connections_in_a_pool_are_replaced(server):
    engine = sqlalchemy.create_engine(server.url)
    with engine.connect() as first, engine.connect() as second:
        sessions = [session_of(first), session_of(second)]
    for session in sessions:
        drop(server, session)
    assert value(open_source(engine), COUNT) == 40
    engine.dispose()


def test_a_password_is_in_no_message(server):
    url = server.url.render_as_string(hide_password=False)
    assert value(open_source(url), COUNT) == 40
    for wrong in (
        url.replace("tester", "stranger"),
        url.replace(PASSWORD, f"a@{PASSWORD}"),
        url.replace(f":{server.url.port}", ":port"),
        url.replace("+", "+no"),
        url.replace("://", ":/"),
        f"host=127.0.0.1 password={PASSWORD}",
    ):
        with pytest.raises(SourceError) as failure:
            value(open_source(wrong), COUNT)
        assert PASSWORD not in str(failure.value)
        assert failure.value.__cause__ is None


def test_a_password_is_in_no_trait_store_or_export(server, tmp_path):
    nv.configure(store=tmp_path / "store")
    url = server.url.render_as_string(hide_password=False)
    chart = nv.chart("number of customers by segment", url, key="segments")
    for suffix in ("html", "svg", "json"):
        chart.save(tmp_path / f"chart.{suffix}")
    assert PASSWORD not in f"{chart.get_state()} {chart.to_code()} {chart!r}"
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(files) > 3
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]


@pytest.mark.services
def test_spark_frames(spark):
    orders = spark.table("orders").where("quantity > 4").cache()
    source = open_source({"big orders": orders, "customers": spark.table("customers")})
    sql = (
        "SELECT count(*) FROM `big orders` JOIN customers c ON c.id = customer_id AND name > '${x}'"
    )
    assert value(source, sql) == orders.count()
    assert (
        value(
            open_source(spark.sql("SELECT * FROM VALUES (1d), (double('nan')) t(x)")),
            "SELECT avg(x) FROM df",
        )
        == 1
    )
    assert orders.storageLevel.useMemory
    assert sorted(table.name for table in spark.catalog.listTables()) == ["customers", "orders"]
    orders.unpersist()
