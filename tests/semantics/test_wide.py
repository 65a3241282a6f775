"""A table with a column for each period."""

import pandas as pd
import pytest

import nl2viz_widget as nv
from nl2viz_widget.semantics.wide import as_long
from nl2viz_widget.sources.opening import open_source

WIDE = pd.DataFrame(
    {"region": ["North", "North", "South"], "staff": [3, 4, 9]}
    | {f"sales_{year}": [1.0, 2.0, 4.0] for year in (2021, 2022, 2023)}
)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("total staff by region", {"North": 7, "South": 9}),
        ("total staf by region", {"North": 7, "South": 9}),
        ("total sales by region", {"North": 9, "South": 12}),
    ],
)
def test_only_the_periods_columns_are_summed_over_the_periods(question, expected):
    assert dict(nv.chart(question, WIDE).data.to_numpy()) == expected


def test_serial_numbers_are_not_years():
    sensors = pd.DataFrame({f"sensor{n}": [0.5] for n in (17, 1997, 1998, 1999)})
    assert as_long(open_source(sensors), "df") is None
    assert as_long(open_source(sensors.drop(columns="sensor17")), "df")
