import datetime as dt
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyecharts import charts
from pyecharts import options as opts
from pyecharts.commons.utils import JsCode

import nl2viz_widget as nv


def bar(values=(1, 2), init=None, **series):
    made = charts.Bar(opts.InitOpts(**init or {}))
    return made.add_xaxis(["a", "b"]).add_yaxis("s", list(values), **series)


@pytest.mark.parametrize(
    "made",
    [
        bar().set_global_opts(
            title_opts=opts.TitleOpts(title="T"), datazoom_opts=opts.DataZoomOpts()
        ),
        charts.Gauge().add("g", [("done", 55)]),
        charts.Timeline().add(bar(), "2024").add(bar((3, 4)), "2025"),
        charts.Grid().add(bar(), opts.GridOpts(pos_left="20%")),
    ],
)
def test_the_option_is_pyecharts_own(made):
    shown = nv.show(made)
    assert (shown.option, shown.notes) == (json.loads(made.dump_options()), [])


def test_numpy_values_and_dates_survive():
    assert nv.show(bar(np.array([1, 2]))).option["series"][0]["data"] == [1, 2]
    data = [np.float32(0.5), np.nan, dt.date(2025, 1, 2), np.datetime64("NaT")]
    shown = nv.show({"series": {"type": "line", "data": data}})
    assert shown.option["series"]["data"] == [0.5, None, "2025-01-02", None]


def test_jscode_is_left_out_and_named():
    made = bar(label_opts=opts.LabelOpts(formatter=JsCode("function () { return 1 }")))
    made.add_js_funcs("alert(1)")
    shown = nv.show(made)
    assert "formatter" not in shown.option["series"][0]["label"]
    assert shown.notes == [
        "JsCode is not run, and is left out of: series.label.formatter, js_functions."
    ]


@pytest.mark.parametrize(
    ("made", "said"),
    [
        (charts.Map().add("m", [["广东省", 1]], "china"), "map (needs map assets)"),
        (charts.Geo().add_schema("china").add("g", [["广东", 1]]), "scatter (needs map assets)"),
        (charts.Bar3D().add("b", [[0, 0, 1]]), "bar3D (needs ECharts GL)"),
        (charts.WordCloud().add("w", [("a", 1)]), "wordCloud (needs JsCode or an extension)"),
        (bar(init={"theme": "macarons"}), "The theme 'macarons'"),
        ({"series": [{"type": "scatter", "symbol": "image://a.png"}]}, "series.symbol"),
    ],
)
def test_what_needs_more_than_echarts_is_named(made, said):
    shown = nv.show(made)
    assert said in " ".join(shown.notes)
    assert "geo" not in shown.option and "a.png" not in json.dumps(shown.option)


def test_it_is_saved():
    shown = nv.show(bar().set_global_opts(title_opts=opts.TitleOpts(title="東京")))
    for ending in (".svg", ".json"):
        shown.save(f"a{ending}")
    assert ">東京<" in Path("a.svg").read_text(encoding="utf-8")
    assert nv.show(Path("a.json").read_text(encoding="utf-8")).option == shown.option


def test_the_users_option_is_not_changed():
    option = {"geo": {}, "series": [{"type": "map"}]}
    nv.show(option)
    assert option == {"geo": {}, "series": [{"type": "map"}]}


def test_other_things_are_refused():
    endless = {}
    endless["a"] = endless
    for thing in (None, charts.Page(), "{", {"a": object()}, endless):
        with pytest.raises(nv.NL2VizError):
            nv.show(thing)


KEYS = st.sampled_from(["series", "type", "title", "text", "options", "baseOption", "image"])
LEAVES = st.none() | st.floats() | st.integers() | st.text(max_size=3)


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_value_gives_strict_json_or_a_clear_error(option):
    with suppress(nv.NL2VizError):
        assert isinstance(json.loads(json.dumps(nv.show(option).option, allow_nan=False)), dict)
