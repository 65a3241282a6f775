import datetime as dt

import pandas as pd
import pytest

from nl2viz_widget.query.reading import Bucket, Window
from tests.query.shop import agg, built, col, plain, reading, rows, where

DAYS = ["2025-03-01", "2025-03-01", "2025-03-02", "2025-03-09", "2025-03-10"]
df = pd.DataFrame({"day": pd.to_datetime(DAYS), "plan": [*"ABABA"], "amount": [1, 2, 3, 4, 5.0]})
daily = df.resample("D", on="day")
COUNT, DATE = agg("count"), col("df.day")
DAY = Bucket(of=DATE, grain="day")


def per(period, measure, by=(), *conditions):
    return reading(by, [measure], *conditions, table="df", hidden_dimensions=[period])


@pytest.mark.parametrize("period", [DAY, DATE])
@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        (agg("mean", COUNT), 0.5),
        (agg("median", COUNT), 0),
        (agg("min", COUNT), 0),
        (agg("stddev", COUNT), daily.size().std()),
        (agg("mean", agg("sum", "df.amount")), 1.5),
        (agg("mean", agg("count_distinct", "df.plan")), 0.5),
        (agg("mean", agg("mean", "df.amount")), daily.amount.mean().mean()),
    ],
)
def test_an_empty_day_has_a_count_of_zero_and_no_average(period, measure, expected):
    assert rows(per(period, measure), df) == [(round(expected, 6),)]


def test_every_group_has_the_same_days():
    assert rows(per(DAY, agg("mean", COUNT), ["df.plan"]), df) == [("A", 0.3), ("B", 0.2)]


def test_a_group_of_days_has_only_its_own():
    counts = daily.size()
    found = dict(rows(per(DAY, agg("mean", COUNT), [DAY.but(grain="weekday")]), df))
    assert found == dict(plain(counts.groupby(counts.index.day_name()).mean()))


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (where(DATE, ">=", dt.date(2025, 3, 6)), 2 / 5),
        (where(DATE, "<", dt.date(2025, 3, 5)), 3 / 4),
        (where(DATE, ">=", dt.date(2020, 1, 1)), 5 / 10),
        (where(DAY.but(grain="weekday"), "=", 6), 2 / 2),
        (where("df.plan", "=", "B"), 2 / 9),
    ],
)
def test_filters_say_which_days_count(test, expected):
    assert rows(per(DAY, agg("mean", COUNT), (), test), df) == [(round(expected, 6),)]


@pytest.mark.parametrize(("grain", "periods"), [("hour", 217), ("week", 3), ("year", 1)])
def test_other_periods(grain, periods):
    assert rows(per(DAY.but(grain=grain), agg("mean", COUNT)), df) == [(round(5 / periods, 6),)]


def test_a_column_of_months_is_counted_in_months():
    frame = pd.DataFrame({"billed": pd.to_datetime(["1960-01-01", "1960-02-01", "2039-12-01"])})
    assert rows(per(col("df.billed"), agg("mean", COUNT)), frame) == [(round(3 / 960, 6),)]


def test_a_column_that_names_some_days_is_not_spread_over_them_all():
    frame = df.assign(weekday=df.day.dt.day_name())
    asked = per(DAY, agg("mean", COUNT), ["df.weekday"])
    assert dict(rows(asked, frame)) == {"Saturday": 2, "Sunday": 1, "Monday": 1}
    assert built(asked, frame).notes == ("Periods with no rows are left out.",)


def test_a_moving_average_of_each_series_counts_its_empty_days():
    smooth = Window(window="moving_average", of=COUNT, periods=3)
    counts = pd.crosstab(df.day, df.plan).asfreq("D", fill_value=0)
    expected = counts.rolling(3, min_periods=1).mean().stack()
    assert rows(reading([DAY, "df.plan"], [smooth], table="df"), df) == plain(expected)


@pytest.mark.parametrize(
    ("name", "years", "expected"),
    [
        ("year", [2015, 2016, 2020, 2020], 4 / 6),
        ("census_year", [1990, 1995, 2010, 2010], 4 / 5),
        ("shop", [2015, 2016, 2020, 2020], 4 / 3),
    ],
)
def test_a_column_of_years_has_empty_periods_too(name, years, expected):
    asked = per(col(f"df.{name}"), agg("mean", COUNT))
    assert rows(asked, pd.DataFrame({name: years})) == [(round(expected, 6),)]


def test_a_moving_average_counts_an_empty_year():
    moving = Window(window="moving_average", of=COUNT, periods=2)
    found = rows(reading(["df.year"], [moving], table="df"), pd.DataFrame({"year": [2017, 2020]}))
    assert sorted(found) == [(2017, 1), (2018, 0.5), (2019, 0), (2020, 0.5)]
