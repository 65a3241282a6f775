"""A query with DuckDB's meaning gives DuckDB's answer on every engine."""

import datetime as dt

import pytest
import sqlglot
from sqlglot import exp

from nl2viz_widget.core import work
from nl2viz_widget.sources.dialects.names import quote_names
from nl2viz_widget.sources.opening import open_source
from tests.sources.shop import ROWS, assert_same

PRICE = '"Unit Price"'
GRAINS = ["year", "quarter", "month", "week", "day", "hour"]
PARTS = ["year", "quarter", "month", "week", "day", "isodow", "dow", "doy", "hour", "minute"]
VALUES = {
    "buckets": [f"date_trunc('{grain}', placed)" for grain in GRAINS],
    "parts": [f"extract({part} FROM placed)" for part in PARTS],
    "part functions": ["year(placed)", "month(placed)", "isodow(placed)", "hour(placed)"],
    "epochs": ["epoch(placed)", "epoch_ms(placed)", "epoch(CAST(placed AS DATE))"],
    "from epoch": ["epoch_ms(id * 1500)"],
    "shifts": [
        *(f"placed - INTERVAL 1 {unit}" for unit in GRAINS),
        "date_trunc('month', placed) + INTERVAL 2 MONTH",
    ],
    "differences": [
        f"date_diff('{unit}', TIMESTAMP '2024-03-01 13:30:30', placed)"
        for unit in ("day", "second", "hour", "month", "year")
    ],
    "division": ["quantity / 7", "100 / quantity", "quantity // 2", "1 / 3 * quantity"],
    "rounding": [f"floor({PRICE} / 7)", f"ceil({PRICE})", f"round({PRICE} / 7.0001, 1)"],
    "casts": [f"CAST({PRICE} + 0.001 AS INT)", "CAST(quantity AS TEXT)", "CAST(paid AS INT)"],
    "logarithms": ["ln(quantity + 1)", "log10(quantity + 1)", "sqrt(quantity)", "pow(quantity, 2)"],
    "extremes": [f"least({PRICE}, 20)", f"greatest({PRICE}, 20, quantity)"],
    "windows": [
        "sum(quantity) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)",
        "avg(quantity) OVER (ORDER BY id RANGE BETWEEN 2 PRECEDING AND CURRENT ROW)",
        "quantity / sum(quantity) OVER ()",
        "lag(quantity) OVER (PARTITION BY region ORDER BY id)",
        f"row_number() OVER (ORDER BY {PRICE} DESC, id)",
        f"row_number() OVER (ORDER BY {PRICE}, id)",
    ],
}
AGGREGATES = {
    "plain": ["count(*)", "avg(quantity)", "sum(paid)", "count(DISTINCT customer_id)"],
    "quantiles": [f"median({PRICE})", "median(quantity)", f"quantile_cont({PRICE}, 0.9)"],
    "spreads": ["stddev(quantity)", f"var_samp({PRICE})", f"corr({PRICE}, quantity)"],
    "extremes": ["arg_min(quantity, id)", f"arg_max({PRICE}, id)", "epoch(min(placed))"],
    "filtered": [
        "count(*) FILTER (WHERE paid)",
        f"median({PRICE}) FILTER (WHERE quantity > 3)",
        "count(DISTINCT quantity) FILTER (WHERE quantity > 3)",
        "avg(CASE WHEN paid THEN 1 ELSE 0 END)",
    ],
    "shares": [
        "count(*) / sum(count(*)) OVER ()",
        "median(id) - lag(median(id)) OVER (ORDER BY region)",
    ],
}
CONDITIONS = [
    "placed >= :now - INTERVAL 30 DAY",
    "placed >= date_trunc('month', CAST(:now AS TIMESTAMP)) - INTERVAL 1 MONTH",
    "placed < CAST(:now AS DATE) - INTERVAL 1 MONTH",
    "placed <= DATE '2024-06-01' AND placed > DATE '2024-01-01'",
    "placed = date_trunc('day', placed)",
    "CAST(placed AS DATE) BETWEEN DATE '2024-02-01' AND TIMESTAMP '2024-02-29 00:00:00'",
    "region ILIKE '%OR%'",
    "\"group\" ILIKE '%!%' ESCAPE '!'",
    "\"group\" = 'c\\'",
    "region IN ('O''Hare', '東京')",
    "region IS DISTINCT FROM 'North'",
    "contains(region, 'th') AND starts_with(region, 'N') AND ends_with(region, 'rth')",
    f"isfinite({PRICE})",
    "paid = TRUE",
    "NOT EXISTS (SELECT 1 FROM customers c WHERE c.id = customer_id AND segment = 'Trade')",
    f"{PRICE} > (SELECT median({PRICE}) FROM orders)",
    "region = :place AND placed > :since",
]


def aliased(values):
    return ", ".join(f"{value} AS v{number}" for number, value in enumerate(values))


QUERIES = {
    **{
        name: f"SELECT {aliased(values)} FROM orders WHERE id < 900 ORDER BY id"
        for name, values in VALUES.items()
    },
    **{
        f"grouped {name}": f"SELECT region, {aliased(values)} FROM orders GROUP BY 1 ORDER BY 1"
        for name, values in AGGREGATES.items()
    },
    **{test: f"SELECT count(*) AS n, sum(id) AS s FROM orders WHERE {test}" for test in CONDITIONS},
    "nulls last by alias": f"SELECT id, {PRICE} AS p FROM orders WHERE id < 60 ORDER BY p, id",
    "nulls last by aggregate": f"""SELECT id, max({PRICE}) AS top FROM orders WHERE id < 60
        GROUP BY id ORDER BY top, id""",
    "median of a join": f"""SELECT c.segment, date_trunc('year', o.placed) AS placed,
        median(o.{PRICE}) AS m FROM orders o JOIN customers c ON c.id = o.customer_id
        GROUP BY c.segment, date_trunc('year', o.placed) HAVING median(o.{PRICE}) > 20
        ORDER BY m DESC, 1, 2""",
    "several medians": f"""SELECT median({PRICE}) AS a, median(quantity) AS b, median(id) AS c,
        corr(id, quantity) AS d FROM orders""",
    "dates": """SELECT date_trunc('quarter', joined) AS q, count(*) AS n FROM customers
        WHERE joined >= TIMESTAMP '2023-02-09 00:00:00' GROUP BY 1 ORDER BY 1""",
    "union": """WITH t AS (SELECT region, count(*) AS n FROM orders GROUP BY region)
        SELECT region, n FROM t UNION ALL SELECT 'All', sum(n) FROM t ORDER BY n, region""",
    "top in each group": """SELECT region, id FROM orders
        QUALIFY row_number() OVER (PARTITION BY region ORDER BY id DESC) <= 2 ORDER BY id""",
}
REDUCTIONS = [
    """SELECT floor(CAST(price AS DOUBLE) / 10) AS bin, count(*) AS n FROM result
        GROUP BY 1 ORDER BY 1""",
    """SELECT floor((epoch(placed) - 1.7e9) / 3e6) AS pixel, min(price) AS low,
        epoch(max(placed)) AS t FROM result
        WHERE placed >= TIMESTAMP '2024-02-01 00:00:00' GROUP BY 1 ORDER BY 1""",
    "SELECT region, quantile_cont(price, 0.25) AS q FROM result GROUP BY region ORDER BY region",
    """WITH top AS (SELECT max(price) AS most FROM result)
        SELECT id FROM result, top WHERE price = most""",
]
PARAMS = {"place": "O'Hare", "since": dt.date(2025, 1, 1)}


def run(data, sql):
    source = open_source(data)
    return source.run(source.translate(sqlglot.parse_one(sql, "duckdb")), PARAMS)


@pytest.fixture(autouse=True)
def last_of_march():
    token = work.turn_time.set(dt.datetime(2025, 3, 31, 12, 30))
    yield
    work.turn_time.reset(token)


@pytest.mark.parametrize("name", QUERIES)
def test_same_answer(other_dialect, frames, name):
    expected = run(frames, QUERIES[name]).frame()
    assert expected.iloc[:, 0].any() if name in CONDITIONS else len(expected)
    assert_same(run(other_dialect, QUERIES[name]).frame(), expected)


def test_a_large_result_is_reduced_where_it_lives(anywhere, frames):
    sql = f"SELECT id, region, placed, {PRICE} AS price FROM orders ORDER BY id DESC"
    result, reference = run(anywhere, sql), run(frames, sql)
    assert result.count() == ROWS
    assert result.head(2)["id"].to_pylist() == [ROWS - 1, ROWS - 2]
    expected = frames["orders"][["id", "region", "placed", "Unit Price"]][::-1]
    assert_same(reference.frame(), expected)
    for reduction in (sqlglot.parse_one(text, "duckdb") for text in REDUCTIONS):
        found = result.reduce(reduction).to_pandas()
        assert_same(found, reference.reduce(reduction).to_pandas())
    assert_same(result.frame(), expected)


def test_catalog_profile_and_values(anywhere):
    source = open_source(anywhere)
    kinds = [column.kind for column in source.tables["orders"].columns]
    assert kinds == [
        "integer",
        "integer",
        "datetime",
        "text",
        "integer",
        "float",
        "text",
        "boolean",
    ]
    profile = source.profile("customers", "segment")
    assert (profile.rows, profile.distinct, profile.values[0], profile.exact) == (
        40,
        3,
        "Retail",
        True,
    )
    assert source.profile("customers", "joined").low == dt.date(2023, 1, 31)
    found = source.find_values(["atlantis", "o'hare", "nowhere"], ["orders", "customers"])
    assert {(value.column, value.value) for value in found} == {
        ("region", "Atlantis"),
        ("region", "O'Hare"),
    }
    (key,) = source.foreign_keys()
    assert (key.table, key.columns, key.target, key.inferred) == (
        "orders",
        ("customer_id",),
        "customers",
        True,
    )


def test_an_earlier_query_is_a_source(anywhere, frames):
    source = open_source(anywhere)
    sql = "SELECT region, count(*) n, count(*) n FROM orders WHERE quantity > :least GROUP BY 1"
    derived = source.derive(sql, {"least": 4}, "earlier")
    source.close()
    assert list(derived.tables["earlier"].column) == ["region", "n", "n_2"]
    total = derived.run("SELECT sum(n_2) AS total FROM earlier WHERE n > :least", {"least": 0})
    assert total.frame()["total"][0] == (frames["orders"]["quantity"] > 4).sum()
    assert derived.find_values(["north"], ["earlier"])[0].value == "North"
    again = derived.derive("SELECT max(n) AS most FROM earlier", {}, "again")
    assert (
        again.run("SELECT * FROM again").frame()["most"][0] == derived.profile("earlier", "n").high
    )


def keyword_query(words, dialect):
    names = exp.select(*(exp.convert(1).as_(word, quoted=True) for word in words))
    query = exp.select(*(exp.column(word) for word in words)).from_(names.subquery("t"))
    quote_names(query, dialect)
    return query.sql(dialect)


@pytest.fixture
def keywords(duckdb_connection):
    listed = duckdb_connection.execute("SELECT keyword_name FROM duckdb_keywords()").fetchall()
    return sorted(
        {word for (word,) in listed} | {"current_user", "autoincrement", "raise", "localtime"}
    )


def test_keywords_are_quoted(keywords, duckdb_connection, sqlite_connection):
    for dialect, connection in {"duckdb": duckdb_connection, "sqlite": sqlite_connection}.items():
        # SQLite itself renames a subquery's columns called true and false.
        words = [word for word in keywords if word not in ("true", "false")]
        sql = sqlglot.transpile(keyword_query(words, dialect), dialect)[0]
        assert set(connection.execute(sql).fetchall()[0]) == {1}


@pytest.mark.services
def test_postgres_keywords_are_quoted(postgres):
    with postgres.connect() as connection:
        words = connection.exec_driver_sql("SELECT word FROM pg_get_keywords()").scalars().all()
        sql = sqlglot.transpile(keyword_query(words, "postgres"), "postgres")[0]
        assert set(connection.exec_driver_sql(sql).one()) == {1}
