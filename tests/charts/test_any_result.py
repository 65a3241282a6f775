"""Whatever the result and the tools, a chart is drawn as strict JSON or refused in words."""

import datetime as dt
import json
from contextlib import suppress
from decimal import Decimal
from typing import get_args
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nl2viz_widget.charts import rows
from nl2viz_widget.charts.spec import ChartType
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import NL2VizError, QueryError

CELLS = [
    st.sampled_from(["a", "b", "c", "", " ", "a (2)", "{b}", "</b>", "東京", "May", "length"]),
    st.sampled_from(["x", "y"]),
    st.integers(-3, 30),
    st.sampled_from([0, 2**53 + 1, 2**62, -(2**62)]),
    st.floats(0.5, 100),
    st.floats(-1e3, 1e3) | st.sampled_from([float("inf"), 1e-300, 1e300]),
    st.booleans(),
    st.dates(dt.date(2024, 1, 1), dt.date(2024, 1, 20)),
    st.sampled_from(list(pd.date_range("2023-01-01", periods=9, freq="MS"))),
    st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2200, 1, 1)),
    st.timedeltas(dt.timedelta(0), dt.timedelta(9)),
    st.times(),
    st.sampled_from([Decimal("1.25"), Decimal(3)]),
    st.lists(st.integers(0, 2), max_size=2),
]
NAMES = ["a", "b", "type", "value", "count", "year", "user_id", "x y", "2024"]
CALLS = [
    *(("set_layout", {"stack": stack}) for stack in ("stacked", "percent")),
    *(("set_layout", {name: True}) for name in ("horizontal", "small_multiples", "smooth")),
    *(("set_axis", {"axis": axis, "scale": "log"}) for axis in ("x", "y")),
    *(("set_axis", {"axis": axis, "min": at}) for axis in "xy" for at in (1, "2024-01-05")),
    *(("set_sort", {"by": by}) for by in ("value", "label", "query", "reverse")),
    *(("set_trend", {"trend": trend}) for trend in ("linear", "moving_average")),
    *(("add_reference_line", {"at": at}) for at in ("mean", "median", 3, "2024-01-05")),
    *(("set_columns", {role: n}) for role in ("x", "series", "size", "facet") for n in "ab"),
    ("set_columns", {"y": ["a", "b"]}),
    ("set_bins", {"count": 3}),
    ("set_bins", {"width": 2}),
    ("show_top", {"count": 2}),
    ("highlight", {"extreme": "max"}),
    ("highlight", {"names": ["x"]}),
    ("set_colors", {"colors": ["red"]}),
    ("set_colors", {"palette": "viridis"}),
    ("set_number_format", {"style": "short", "prefix": "$"}),
    ("set_legend", {"position": "left"}),
    ("swap_axes", {}),
]


@st.composite
def frames(draw):
    count = draw(st.sampled_from([1, 2, 7, 25]))
    columns = {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        cell = draw(st.sampled_from(CELLS) | st.just(CELLS[4]))
        cell = cell | st.none() if draw(st.booleans()) else cell
        columns[name] = draw(st.lists(cell, min_size=count, max_size=count))
    return pd.DataFrame(columns)


def use_fully(chart):
    json.dumps(chart.option, allow_nan=False)
    json.dumps(chart.parts()["option"], allow_nan=False)
    assert ChartState.model_validate_json(chart.state.model_dump_json()) == chart.state
    hints = chart.option["hints"]
    for series, drawn in enumerate(chart.option["series"]):
        if drawn.get("data") or "hints" in drawn:
            with suppress(NL2VizError):
                assert len(chart.select(marks=[[series, 0]]).frame) <= len(chart.data)
    brushed = chart.select(**dict.fromkeys(hints["brush"], (0, 1)))
    assert len(brushed.frame) <= len(chart.data)
    chart.detail(**dict.fromkeys(hints.get("zoom", []), (1, 20)))


@pytest.mark.parametrize("most_whole", [10_000, 5], ids=["whole", "reduced"])
@given(
    frame=frames(),
    kind=st.sampled_from([None, *get_args(ChartType)]),
    calls=st.lists(st.sampled_from(CALLS), max_size=3),
)
def test_only_our_errors_come_out(draw, most_whole, frame, kind, calls):
    with mock.patch.object(rows, "WHOLE", most_whole):
        chart = None
        for name, arguments in [("set_kind", {"kind": kind or "auto"}), *calls]:
            try:
                chart = chart.do(**{name: arguments}) if chart else draw(frame, kind=kind)
            except NL2VizError as error:
                assert not isinstance(error, QueryError), "our own reduction was rejected"
            else:
                use_fully(chart)
