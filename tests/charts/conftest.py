import numpy as np
import pandas as pd
import pytest

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.core.choices import call
from nl2viz_widget.sources.opening import open_source


class Drawing:
    """A chart that is changed by tools alone, with no interpreter or widget in between."""

    def __init__(self, data, sql="SELECT * FROM df", kind=None, **tools):
        self.chart = Chart(open_source(data))
        self.state = self.chart.blank()
        self.do(run_sql={"sql": sql}, **({"set_kind": {"kind": kind}} if kind else {}), **tools)

    def do(self, **tools):
        calls = [call(name, **arguments) for name, arguments in tools.items()]
        state, self.reply = self.chart.apply(self.state, calls)
        self.view, self.state = self.chart.draw(state), state
        return self

    def __getattr__(self, name):
        return getattr(vars(self)["view"], name)

    def table(self, at=0):
        datasets = self.option["dataset"]
        return pd.DataFrame((datasets if isinstance(datasets, list) else [datasets])[at]["source"])

    def noted(self, text):
        return any(text in note for note in self.notes)


@pytest.fixture(scope="session")
def draw():
    return Drawing


@pytest.fixture(scope="session")
def sales():
    random, count = np.random.default_rng(1), 600
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 700, count), "D"),
            "region": random.choice(["Europe", "Asia", "Africa"], count, p=[0.5, 0.3, 0.2]),
            "product": random.choice([f"P{n}" for n in range(1, 13)], count),
            "price": random.lognormal(3, 0.7, count),
            "cost": random.normal(10, 3, count),
            "weight": random.uniform(1, 9, count),
        }
    )
