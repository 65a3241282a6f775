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


def test_the_century_of_a_short_year_depends_on_the_column(read):
    year = dt.date.today().year
    soon, later = (f"7/21/{(year + ahead) % 100:02}" for ahead in (3, 35))

    def years(name):
        return [day.year for day in read(name, [soon, later, "1/13/2001"])]

    assert years("born") == years("hire_date") == [year - 97, year - 65, 2001]
    assert years("date") == [year + 3, year - 65, 2001]
    assert years("maturity") == [year + 3, year + 35, 2001]
