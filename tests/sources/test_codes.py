"""Text that only looks like numbers, and years of two digits."""

import datetime as dt
import sqlite3

import pandas as pd
import pytest

from nl2viz_widget.sources.opening import open_source
from tests.sources.test_files import saved


@pytest.fixture(params=["csv", "frame", "sqlite"])
def read(request):
    def values(name, texts):
        data = frame = pd.DataFrame({name: texts, "n": 1})
        if request.param == "csv":
            data = saved(frame.to_csv(index=False), "df.csv")
        elif request.param == "sqlite":
            frame.to_sql("df", data := sqlite3.connect(":memory:"), index=False)
        return open_source(data).run(f'SELECT "{name}" FROM df').frame()[name].tolist()

    return values


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("code", ["1.1", "1.10", "2.3"]),
        ("thing", ["1.1", "1.2", "1.10", "2"]),
        ("section", ["3.2", "3.20"]),
        ("version", ["1.9", "1.10"]),
        ("size", [*"123456789" * 20, "XL", "XXL"]),
        ("size", ["XL", *map(str, range(20, 120))]),
        ("floor", [*"1234" * 50, "Ground"]),
    ],
)
def test_codes_stay_as_they_are_written(read, name, texts):
    assert read(name, texts) == texts


@pytest.mark.parametrize(
    ("name", "texts"),
    [("price", ["1.1", "1.10"]), ("x", ["2.5", "2.50"]), ("x", ["1.1", "1.10", "1.05"])],
)
def test_amounts_may_have_trailing_zeros(read, name, texts):
    assert read(name, texts) == list(map(float, texts))


def test_a_placeholder_on_a_scale_is_missing(read):
    assert pd.Series(read("stars", [*"12345" * 20, "pending"])).mean() == 3


def stored_in_sqlite(values, declared):
    connection = sqlite3.connect(":memory:")
    connection.executescript(f"CREATE TABLE t (size {declared}); CREATE VIEW v AS SELECT * FROM t")
    connection.executemany("INSERT INTO t VALUES (?)", zip(values))
    return open_source(connection)


@pytest.mark.parametrize("table", ["t", "v"])
@pytest.mark.parametrize("declared", ["INTEGER", ""])
@pytest.mark.parametrize(
    "values", [[*[1, 2, 3] * 99, "XL"], ["XL", *[1, 2, 3] * 99], [*[1, 2, 3] * 99, "Ground", ""]]
)
def test_a_label_among_sqlites_own_integers(values, declared, table):
    source = stored_in_sqlite(values, declared)
    assert source.tables[table].column["size"].kind == "text"
    assert source.run(f"SELECT size FROM {table}").frame()["size"].tolist() == [*map(str, values)]
    assert source.run(f"SELECT size FROM {table} WHERE size = '2'").count() == 99


@pytest.mark.parametrize("word", ["pending", "", "n/a"])
def test_a_placeholder_among_sqlites_own_integers_is_missing(word):
    source = stored_in_sqlite([*[1, 2, 3] * 99, word], "INTEGER")
    assert source.run("SELECT avg(size) FROM t").frame().iloc[0, 0] == 2


def test_the_century_of_a_short_year_depends_on_the_column(read):
    year = dt.date.today().year
    soon, later = (f"7/21/{(year + ahead) % 100:02}" for ahead in (3, 35))

    def years(name):
        return [day.year for day in read(name, [soon, later, "1/13/2001"])]

    assert years("born") == years("hire_date") == [year - 97, year - 65, 2001]
    assert years("date") == [year + 3, year - 65, 2001]
    assert years("maturity") == [year + 3, year + 35, 2001]
