"""Awkward frames give pandas' answer, and are left as they were."""

import datetime as dt
import gc
import weakref
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot
from hypothesis import given
from hypothesis import strategies as st
from sqlglot import exp

from nl2viz_widget.core import work
from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.sources.errors import AmbiguousDates
from nl2viz_widget.sources.opening import is_database, is_frame, open_source
from nl2viz_widget.sources.results import SMALL_ROWS


def rows(data, sql, **params):
    return open_source(data).run(sql, params).frame().to_numpy(object).tolist()


def kinds(data):
    (table,) = open_source(data).tables.values()
    return {column.name: column.kind for column in table.columns}


SALES = pd.DataFrame({"city": ["a", "b", "a"], "year": [1, 1, 2], "sales": [1.0, 2.0, 4.0]})


@pytest.mark.parametrize("index", ["city", ["city", "year"]])
def test_a_named_index_is_a_column(index):
    sql = "SELECT city, sum(sales) FROM df GROUP BY 1 ORDER BY 1"
    assert rows(SALES.set_index(index), sql) == [["a", 5], ["b", 2]]


def test_an_unnamed_index_counts_unless_it_numbers_the_rows():
    assert list(kinds(SALES[::-1])) == ["city", "year", "sales"]
    assert list(kinds(SALES.set_index("city", drop=False))) == ["city", "year", "sales"]
    dated = SALES.set_axis(pd.date_range("2024-01-31", periods=3))
    assert rows(dated, "SELECT sum(sales) FROM df WHERE month(date) = 2") == [[6]]


def test_a_series():
    assert rows(SALES.groupby("city")["sales"].sum(), "SELECT * FROM df") == [["a", 5], ["b", 2]]
    assert kinds(pd.Series([1, 2])) == {"value": "integer"}


def test_odd_names():
    names = ["a", "A", "a", 7, 'say "x"', "売上", ("sales", "sum"), None, "a_2"]
    frame = pd.DataFrame([range(9)], columns=pd.Index(names, dtype=object, tupleize_cols=False))
    expected = ["a", "A_3", "a_4", "7", 'say "x"', "売上", "sales_sum", "column8", "a_2"]
    assert list(kinds(frame)) == expected
    result = open_source(frame).run('SELECT A_3, "say ""x""", 売上, "7" FROM df')
    assert result.frame().iloc[0].tolist() == [1, 4, 5, 3]
    assert result.notes == ["A_3 is a later column also named A."]


def test_names_made_of_values_are_marked():
    pivot = SALES.pivot_table(index="year", columns="city", values="sales")
    marked = [(c.name, c.named_by_data) for c in open_source(pivot).tables["df"].columns]
    assert marked == [("year", False), ("a", True), ("b", True)]
    sql = "SELECT * FROM df PIVOT (sum(sales) FOR city IN ('a', 'b'))"
    assert [c.named_by_data for c in open_source(SALES).run(sql).columns] == [False, True, True]


def test_an_ordered_categorical_sorts_and_compares_by_its_order():
    sizes = pd.Categorical(["L", "S", "M", None, "S"], ["S", "M", "L"], ordered=True)
    frame = pd.DataFrame({"size": sizes})
    result = open_source(frame).run("SELECT size FROM df WHERE size >= 'M' ORDER BY size")
    assert result.head(9)["size"].to_pylist() == ["M", "L"]
    assert result.columns[0].order == ("S", "M", "L")
    assert rows(frame, "SELECT min(size), max(size) FROM df WHERE size != 'XL'") == [["S", "L"]]
    assert open_source(frame).profile("df", "size").high == "L"


def test_cut():
    frame = pd.DataFrame({"band": pd.cut(pd.Series([150, 3, 20, 4]), [0, 5, 100, 200])})
    counted = rows(frame, "SELECT band, count(*) FROM df GROUP BY 1 ORDER BY 1")
    assert counted == [["(0, 5]", 2], ["(5, 100]", 1], ["(100, 200]", 1]]


@pytest.mark.parametrize(
    ("values", "kind", "total"),
    [
        (pd.array([100, None, 100], "Int8"), "integer", 200),
        (pd.array([1.5, None], "Float32"), "float", 1.5),
        (pd.array([1, None, 2], "int64[pyarrow]"), "integer", 3),
        (pd.arrays.ArrowExtensionArray(pa.array([1.0, np.nan])), "float", 1),
        (np.array([1, 2], "float16"), "float", 3),
        (np.array([1, 2], ">i4"), "integer", 3),
        (pd.arrays.SparseArray([0, 0, 4]), "integer", 4),
        (pd.Categorical([3, 3, 4]), "integer", 10),
        (pd.Categorical(["3", "3", "4"]), "integer", 10),
        ([Decimal("0.1"), Decimal("0.20"), None], "float", 0.3),
        ([Decimal("0.5"), 1, 2.5], "float", 4),
        ([2**60 + 1, 2**60], "integer", 2**61 + 1),
        ([2**70, 0], "float", 2**70),
        (pd.to_timedelta(["1h", None, "90s"]), "duration", pd.Timedelta("61.5min")),
        (pd.Series([1] * 100_000 + [2.5], dtype=object), "float", 100_002.5),
        (pd.Series([1] * 100_000 + ["n/a"], dtype=object), "integer", 100_000),
        (["1"] * 50_000 + ["2.5"] + ["1"] * 50_000, "integer", 100_002.5),
        (["1,234.50", " 2 ", ""], "float", 1236.5),
        (["$12", "-$2", "($1,000)"], "integer", -990),
        (["45%", "5.5 %"], "float", 50.5),
        (["1.234,50 €", "0,5 €"], "float", 1235),
        (["１，２００", "7-"], "integer", 1193),
        ([None] * 50 + ["7"], "integer", 7),
    ],
)
def test_numbers(values, kind, total):
    frame = pd.DataFrame({"x": values})
    assert kinds(frame) == {"x": kind}
    assert rows(frame, "SELECT sum(x) FROM df") == [[total]]
    assert open_source(frame).profile("df", "x").distinct > 0


@pytest.mark.parametrize(
    "values",
    [
        ["01234", "98765"],
        ["1", "2", "3+"],
        ["$1", "€2"],
        ["1.2.10", "1.3.11"],
        ["2001-02", "2002-03"],
        ["31/31/2024"],
        ["a", 1, 2.5],
        [1, "a", "b"],
        ["\ud800", "a"],
        [None, None],
    ],
)
def test_text_stays_text(values):
    frame = pd.DataFrame({"x": pd.Series(values, dtype=object)})
    assert kinds(frame) == {"x": "text"}
    assert rows(frame, "SELECT count(x) FROM df") == [[frame["x"].count()]]


def test_what_could_not_be_read_is_noted():
    result = open_source(pd.DataFrame({"x": ["$5", "n/a", "n/a"]})).run("SELECT avg(x) FROM df")
    assert result.notes == [
        "x holds text, read so that '$5' is 5.",
        "In x, values such as 'n/a' count as missing: 2 in all.",
    ]


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (["11/8/16", "11/28/16"], "2016-11-08"),
        (["11/8/16", "28/11/16"], "2016-08-11"),
        (["11/8/16"] * 50_000 + ["11/28/16"] + ["11/8/16"] * 50_000, "2016-11-08"),
        (["1/1/2020", "1/1/2021"], "2020-01-01"),
        (["17-MAR-2008", "2008-03-18"], "2008-03-17"),
        (["March 7, 2008 1:30 PM", "May 1, 2008 2:00 AM"], "2008-03-07 13:30"),
        (["2024年3月5日"], "2024-03-05"),
        (["2024-03", "2024-04"], "2024-03-01"),
        (["2024-01-01T00:30:00+09:00", "2024-01-02T00:30:00+09:00"], "2024-01-01 00:30"),
        (["2024-01-01T00:30:00+09:00", "2024-01-02T00:30:00Z"], "2024-01-01 00:30"),
        (pd.period_range("2024Q2", periods=2, freq="Q"), "2024-04-01"),
        ([dt.date(2024, 1, 1), None], "2024-01-01"),
        (
            pd.Series([dt.datetime(2024, 1, 1, 5), dt.date(2024, 1, 2)], dtype=object),
            "2024-01-01 05:00",
        ),
    ],
)
def test_dates(values, first):
    frame = pd.DataFrame({"x": values})
    assert open_source(frame).tables["df"].columns[0].is_temporal
    assert rows(frame, "SELECT x FROM df LIMIT 1") == [[pd.Timestamp(first)]]


def test_day_or_month_is_asked_only_by_a_query_that_reads_it():
    source = open_source(pd.DataFrame({"day": ["11/8/16", "1/2/16"], "n": [1, 2]}))
    assert source.run("SELECT sum(n) FROM df").count() == 1
    assert source.profile("df", "day").distinct == 2
    with pytest.raises(AmbiguousDates, match="11/8/16"):
        source.run("SELECT day FROM df")
    for day_first, months in {True: [8, 2], False: [11, 1]}.items():
        source.read_dates(day_first)
        assert source.run("SELECT month(day) AS m FROM df").head(2)["m"].to_pylist() == months


@pytest.mark.parametrize(
    "zone", ["Asia/Tokyo", "America/New_York", dt.timezone(dt.timedelta(hours=5.5))]
)
@pytest.mark.parametrize("stored", [False, True])
def test_zoned_times_keep_their_own_clock(zone, stored):
    frame = pd.DataFrame({"t": pd.date_range("2024-03-09 00:30", periods=90, freq="h", tz=zone)})
    frame.to_parquet("df.parquet")
    source = open_source("df.parquet" if stored else frame)
    result = source.run(
        "SELECT date_trunc('day', t) AS d, count(*) AS n FROM df GROUP BY 1 ORDER BY 1"
    )
    expected = frame.groupby(frame["t"].dt.tz_localize(None).dt.floor("D")).size()
    assert result.frame().set_index("d")["n"].to_dict() == expected.to_dict()
    assert result.columns[0].zone
    token = work.turn_time.set(frame["t"][9].to_pydatetime().astimezone().replace(tzinfo=None))
    assert source.run("SELECT t FROM df WHERE t <= :now").count() == 10
    work.turn_time.reset(token)


def test_zoned_times_are_subtracted_as_instants():
    start = pd.Series(pd.to_datetime(["2024-03-09 22:00"])).dt.tz_localize("America/New_York")
    end = start + pd.Timedelta("8h")
    frame = pd.DataFrame({"a": start, "b": end, "c": end.dt.tz_convert("+05:30")})
    sql = "SELECT b - a, date_diff('second', a, c), b = c FROM df"
    assert rows(frame, sql) == [[pd.Timedelta("8h"), 8 * 3600, True]]


def test_a_duration_goes_with_intervals_and_times():
    frame = pd.DataFrame(
        {"at": pd.Timestamp("2024-01-01"), "took": pd.to_timedelta(["1h", "90.5min"])}
    )
    sql = 'SELECT "at" + took FROM df WHERE took > INTERVAL 1 HOUR AND took < 6000'
    assert rows(frame, sql) == [[pd.Timestamp("2024-01-01 01:30:30")]]


def test_odd_columns_and_frames_spoil_no_others():
    frame = SALES.assign(
        tags=[[1], ["a", 2], None],
        shape=[object(), object(), object()],
        wave=np.array([1j, 2, 3]),
        span=pd.interval_range(0, 3),
        matrix=[np.eye(2)] * 3,
    )
    source = open_source({"empty": pd.DataFrame(), "df": frame, "none": SALES[:0]})
    assert list(source.tables) == ["df", "none"]
    assert source.run("SELECT * FROM df").frame()["sales"].sum() == 7
    assert source.find_values(["A"], source.tables)[0].value == "a"
    assert all(source.profile("df", name).rows == 3 for name in source.tables["df"].column)
    assert source.run("SELECT * FROM none").count() == 0


def test_polars_and_arrow():
    import polars as pl

    frame = pl.DataFrame(
        {
            "size": pl.Series(["L", "S", "S"], dtype=pl.Enum(["S", "L"])),
            "city": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
            "name": ["$1", "$2", "$3"],
            "x": [1.0, float("nan"), 4.0],
        }
    )
    sql = "SELECT size, max(city), sum(name), avg(x) FROM df GROUP BY 1 ORDER BY 1"
    for data in (frame, frame.lazy(), pa.table(frame), frame.to_arrow().to_batches()[0]):
        assert is_frame(data) and not is_database(data)
        assert rows(data, sql) == [["S", "b", 5, 4], ["L", "a", 1, 1]]
        assert open_source(data).find_values(["B"], ["df"])[0].value == "b"
    assert rows(frame["x"], "SELECT sum(x) FROM df") == [[5]]
    assert rows(frame[["name"]].lazy(), "SELECT sum(name) FROM df") == [[6]]


@pytest.mark.parametrize("dtype", ["float64", "int64", "Int64", object, "category"])
def test_a_result_keeps_its_rows_and_the_next_query_sees_the_change(dtype):
    frame = pd.DataFrame({"x": np.arange(SMALL_ROWS * 2) % 2 + 1}).astype(dtype)
    source = open_source(frame)
    result = source.run("SELECT x FROM df")
    frame.loc[frame["x"] == 2, "x"] = 1
    total = sqlglot.parse_one("SELECT sum(x) AS s FROM result")
    assert result.reduce(total)["s"][0].as_py() == result.frame()["x"].sum() == SMALL_ROWS * 3
    assert source.run("SELECT sum(x) FROM df").frame().iloc[0, 0] == SMALL_ROWS * 2


def test_columns_that_move_or_come_later_are_found():
    frame = SALES.copy()
    source = open_source(frame)
    before = source.fingerprint("SELECT city FROM df")
    frame.insert(0, "cost", 9)
    assert source.run("SELECT sum(sales) FROM df").frame().iloc[0, 0] == 7
    source.refresh()
    assert source.run("SELECT sum(cost) FROM df").frame().iloc[0, 0] == 27
    assert source.fingerprint("SELECT city FROM df") != before


def test_a_closed_source_keeps_no_frame_alive():
    values = np.arange(SMALL_ROWS * 2.0)
    frame = pd.DataFrame({"x": values}, copy=False)
    source = open_source(frame)
    result = source.run("SELECT x + 1 FROM df")
    source.profile("df", "x")
    watched = [weakref.ref(frame), weakref.ref(values)]
    source.close()
    del frame, values
    gc.collect()
    assert [reference() for reference in watched] == [None, None]
    assert result.head(1).num_rows == 1
    with pytest.raises(SourceError, match="closed"):
        result.frame()


def test_records():
    records = [{"id": 2**60 + 1, "at": {"city": "a"}}, {"id": None, "n": 2}]
    assert kinds(records) == {"id": "integer", "at_city": "text", "n": "integer"}
    assert rows(records, "SELECT id FROM df")[0] == [2**60 + 1]
    assert rows({"a": [1, 2], "b": ["x", "y"]}, "SELECT sum(a) FROM df") == [[3]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "empty"),
        ({}, "empty"),
        ([{}], "rows are empty"),
        ([{"a": 1}, 5], "Row 2 of the data is int"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        (pd.DataFrame(), "no columns"),
        (None, "NoneType is not a source"),
        ("", "neither a path nor a URL"),
    ],
)
def test_malformed_data(data, cause):
    with pytest.raises(SourceError, match=cause):
        kinds(data)


KEYS = st.sampled_from([object, "string", "string[pyarrow]", "category"])
AMOUNTS = st.sampled_from(["float64", "Int64", "Float64", "int32[pyarrow]", object])


@given(
    st.lists(st.text(min_size=1), min_size=2, max_size=2, unique=True),
    st.lists(
        st.tuples(st.sampled_from(["x", "X", "é'", None]), st.none() | st.integers(-999, 999)),
        min_size=1,
    ).filter(lambda pairs: any(amount is not None for _, amount in pairs)),
    KEYS,
    AMOUNTS,
    st.booleans(),
)
def test_generated_frames_against_pandas(names, pairs, key_type, amount_type, indexed):
    keys, amounts = zip(*pairs, strict=True)
    frame = pd.DataFrame(
        {names[0]: pd.Series(keys, dtype=key_type), names[1]: pd.Series(amounts, dtype=amount_type)}
    )
    expected = (
        pd.Series(amounts, dtype=float).groupby(pd.Series(keys, dtype=object)).mean().dropna()
    )
    frame = frame.set_index(names[0]) if indexed else frame
    before = frame.copy(deep=True)
    source = open_source(frame)
    key, amount = (exp.column(name, quoted=True) for name in source.tables["df"].column)
    query = exp.select(key, exp.Avg(this=amount)).from_("df").group_by(key)
    found = source.run(source.translate(query)).frame().dropna()
    assert dict(found.to_numpy(object)) == pytest.approx(expected.to_dict())
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("name", ["os_version", "appVersion", "release", "版本"])
def test_versions_stay_text(name):
    source = open_source(pd.DataFrame({name: ["22.1", "22.10"]}))
    assert source.run("SELECT * FROM df").frame()[name].tolist() == ["22.1", "22.10"]
