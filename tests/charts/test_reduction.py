"""Large results are reduced in each engine, and agree with pandas."""

import json
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.sources import servers

COUNT = 30_000
SPIKES = {1234: 900.0, 17_001: -800.0, 29_998: 700.0}
SERVICES = [pytest.param(n, marks=pytest.mark.services) for n in ("postgres", "mariadb", "spark")]


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(2)
    x = random.normal(size=COUNT)
    frame = pd.DataFrame(
        {
            "at_time": pd.date_range("2025-01-01", periods=COUNT, freq="s"),
            "level": random.normal(size=COUNT).cumsum() / 10,
            "x": x,
            "y": 1e9 + 2 * x + random.normal(size=COUNT),
            "part": random.choice(["a", "b", "c"], COUNT),
            "name": [f"n{at}" for at in range(COUNT)],
        }
    )
    frame.loc[list(SPIKES), "level"] = list(SPIKES.values())
    frame.loc[77, ["x", "y"]] = [6.5, 1e9 - 15]
    frame.loc[20_000:20_500, "level"] = np.nan
    return frame


@pytest.fixture(scope="module", params=["frame", "sqlite", *SERVICES])
def data(request, frame, tmp_path_factory):
    import sqlalchemy

    with ExitStack() as stack:
        if request.param == "frame":
            yield frame
        elif request.param == "spark":
            session = stack.enter_context(servers.spark())
            session.createDataFrame(pa.table(frame)).write.saveAsTable("df")
            yield session
        else:
            url = f"sqlite:///{tmp_path_factory.mktemp('large')}/large.sqlite"
            if request.param != "sqlite":
                url = stack.enter_context(getattr(servers, request.param)())
            engine = sqlalchemy.create_engine(url)
            stack.callback(engine.dispose)
            doubles = dict.fromkeys(["level", "x", "y"], sqlalchemy.Double)
            frame.to_sql("df", engine, index=False, dtype=doubles)
            yield engine


def milliseconds(time):
    return time.timestamp() * 1000


def test_a_line_keeps_its_spikes_and_gaps_and_every_point_is_a_row(draw, data, frame):
    chart = draw(data, "SELECT at_time, level FROM df", "line")
    drawn = chart.table().astype({"at_time": "datetime64[us]"}).set_index("at_time")["level"]
    assert len(drawn) < 5000
    assert set(SPIKES.values()) <= set(drawn)
    assert drawn[frame["at_time"][20_030] : frame["at_time"][20_470]].isna().all()
    assert np.array_equal(drawn, frame.set_index("at_time")["level"][drawn.index], equal_nan=True)
    assert chart.noted("30,000 rows")
    assert len(chart.data) == COUNT


def test_a_zoom_gets_every_row_in_view(draw, data, frame):
    chart = draw(data, "SELECT at_time, level FROM df", "line")
    near = frame[5000:5300]
    times, levels = chart.detail(x=near["at_time"].iloc[[0, -1]].map(milliseconds).tolist())[
        "arrays"
    ].values()
    assert set(zip(map(milliseconds, near["at_time"]), near["level"], strict=True)) <= set(
        zip(times, levels, strict=True)
    )
    assert (np.diff(times) > 0).all()


def test_a_scatter_keeps_its_outlier_and_its_fit_is_of_all_rows(draw, data, frame):
    chart = draw(data, "SELECT x, y FROM df", set_trend={})
    points, trend = chart.table(), chart.table(1)
    assert len(points) < COUNT / 2
    assert points["Rows"].sum() == COUNT
    assert [6.5, 1e9 - 15, 1] in points.to_numpy().tolist()
    assert len(points.merge(frame, on=["x", "y"])) == len(points)
    assert (points["x"].min(), points["y"].max()) == (frame["x"].min(), frame["y"].max())
    line = np.polyfit(frame["x"], frame["y"] - 1e9, 1)
    assert np.allclose(trend["Trend"] - 1e9, np.polyval(line, trend["x"]), atol=1e-4)
    assert f"r = {frame['x'].corr(frame['y']):.2f}" in chart.caption


def test_a_histogram_and_its_median_are_exact(draw, data, frame):
    chart = draw(
        data, "SELECT x FROM df", set_bins={"count": 40}, add_reference_line={"at": "median"}
    )
    assert list(chart.table()["count"]) == list(np.histogram(frame["x"], 40)[0])
    [line] = chart.option["series"][0]["markLine"]["data"]
    assert line["xAxis"] == pytest.approx(frame["x"].median())


def test_boxes_are_exact(draw, data, frame):
    chart = draw(data, "SELECT part, x FROM df", "box")
    for part, low, q1, median, q3, high, rows, outliers in chart.table().to_numpy():
        values = frame["x"][frame["part"] == part]
        assert [q1, median, q3] == pytest.approx(values.quantile([0.25, 0.5, 0.75]).tolist())
        inside = values[values.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))]
        assert (low, high) == (inside.min(), inside.max())
        assert (rows, outliers) == (len(values), len(values) - len(inside))
    assert 6.5 in set(chart.table(1)["x"])


def test_many_categories_are_cut_in_the_engine(draw, data, frame):
    chart = draw(data, "SELECT name, abs(x) AS size FROM df")
    assert list(chart.table()["name"]) == list(frame["name"][frame["x"].abs().nlargest(25).index])
    assert chart.noted("25 of 30,000")
    assert chart.data["size"].is_monotonic_decreasing
    chart.do(set_kind={"kind": "pie"})
    assert chart.table()["size"].sum() == pytest.approx(frame["x"].abs().sum())


def test_correlations_use_the_rows_that_have_both_values(draw, data, frame):
    for limit in (COUNT, 500):
        chart = draw(
            data, f"SELECT level, x, y FROM df ORDER BY at_time LIMIT {limit}", "correlation"
        )
        expected = frame[["level", "x", "y"]].head(limit).corr().to_numpy().ravel()
        assert np.allclose(chart.table()["r"], expected, atol=1e-6)


def test_a_stack_keeps_the_spikes_of_its_total(draw, data, frame):
    sql = "SELECT at_time, abs(level) AS a, abs(x) AS b FROM df"
    table = draw(data, sql, "area", set_layout={"stack": "stacked"}).table()
    assert len(table) < 5000
    assert (table["a"] + table["b"]).max() == (frame["level"].abs() + frame["x"].abs()).max()


def test_a_moving_average_is_of_the_rows_and_not_of_what_is_drawn(draw, data, frame):
    chart = draw(
        data, "SELECT at_time, x FROM df", set_trend={"trend": "moving_average", "window": 50}
    )
    trend = chart.table(1).astype({"at_time": "datetime64[us]"})
    means = frame.set_index("at_time")["x"].rolling(50, min_periods=1).mean()
    assert np.allclose(trend["Trend"], means[trend["at_time"]])


def test_a_million_points_travel_small_and_exact_and_a_restyle_asks_nothing(draw, monkeypatch):
    count = 1_000_000
    times = pd.date_range("2025-01-01 00:00:00.000001", periods=count, freq="1001us")
    values = 1e15 + np.random.default_rng(3).integers(0, 1000, count)
    chart = draw(pd.DataFrame({"time": times, "value": values}))
    parts = chart.parts()
    sent, heights = parts["arrays"].values()
    assert len(json.dumps(parts["option"])) + sent.nbytes + heights.nbytes < 200_000
    places = times.get_indexer(np.round(sent * 1000).astype("int64").astype("datetime64[us]"))
    assert places.min() == 0
    assert np.array_equal(heights, values[places])
    monkeypatch.setattr(chart.result, "reduce", None)
    chart.do(set_kind={"kind": "area"}, set_colors={"colors": ["teal"]})
    assert chart.option["series"][0]["color"] == "teal"
