"""Means and fits over the whole result: what is drawn of a large one would bias them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.boxes import quartiles
from nl2viz_widget.charts.reduce.sql import column, named, select_from, sql
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.charts.spec import Statistic

# Adding 0 times the other value leaves out the rows in which that one is missing.
_MOMENTS = (
    "count(:x * :y)", "avg(:x + 0 * :y)", "avg(:y + 0 * :x)",
    "avg(:x * :x + 0 * :y)", "avg(:y * :y + 0 * :x)", "avg(:x * :y)",
)  # fmt: skip


class Fit(NamedTuple):
    """The least-squares line through pairs of values, and Pearson's r. NaN where undefined."""

    pairs: int
    mean_x: float
    mean_y: float
    slope: float
    r: float

    def at(self, x: Array) -> Array:
        return self.mean_y + self.slope * (x - self.mean_x)


def summary(values: Array, which: Statistic) -> float:
    known = values[np.isfinite(values)]
    return float(getattr(np, which)(known)) if known.size else np.nan


def statistic(rows: Rows, name: str, which: Statistic) -> float:
    if rows.whole:
        return summary(rows[name].numbers(rows.frame[name]), which)
    if which == "median":
        return summary(quartiles(rows, name, [])["nv_median"].to_numpy(), which)
    return rows.one(sql(f"{which.replace('mean', 'avg')}(:v)", v=rows.finite(name)))[0]


def fit_of(x: Array, y: Array) -> Fit:
    known = np.isfinite(x) & np.isfinite(y)
    if known.sum() < 2:
        return Fit(int(known.sum()), np.nan, np.nan, np.nan, np.nan)
    with np.errstate(all="ignore"):
        dx, dy = x[known] - x[known][0], y[known] - y[known][0]
        means = [np.mean(part) for part in (dx, dy, dx * dx, dy * dy, dx * dy)]
    return _fit([known.sum(), *means], x[known][0], y[known][0])


def fits(rows: Rows, pairs: Sequence[tuple[str, str]], where: exp.Expr | None = None) -> list[Fit]:
    """`where` is for results that are not whole."""
    names = list(dict.fromkeys(name for pair in pairs for name in pair))
    sample = {name: rows[name].numbers(rows.frame[name]) for name in names}
    if rows.whole:
        return [fit_of(sample[x], sample[y]) for x, y in pairs]
    # Squares of values far from zero would drown their spread, so they are moved near it.
    origin = {name: float(np.nan_to_num(summary(sample[name], "median"))) for name in names}
    alias = {name: f"nv_value{at}" for at, name in enumerate(names)}
    moved = (named(sql(":v - :o", v=rows.finite(n), o=origin[n]), alias[n]) for n in names)
    moments = (sql(m, x=column(alias[x]), y=column(alias[y])) for x, y in pairs for m in _MOMENTS)
    outputs = (named(moment, f"nv_{at}") for at, moment in enumerate(moments))
    found = rows.fetch(select_from(rows.select(*moved).where(where), *outputs))
    table = found.to_numpy(float, na_value=np.nan).reshape(len(pairs), -1)
    return [_fit(row, origin[x], origin[y]) for row, (x, y) in zip(table, pairs, strict=True)]


def _fit(moments: Sequence[float] | Array, origin_x: float, origin_y: float) -> Fit:
    count, x, y, xx, yy, xy = np.array(moments, float)
    with np.errstate(all="ignore"):
        spread_x, spread_y, together = xx - x * x, yy - y * y, xy - x * y
        r = together / np.sqrt(spread_x * spread_y) if min(spread_x, spread_y) > 0 else np.nan
        slope = together / spread_x if spread_x > 0 else np.nan
    return Fit(int(count), x + origin_x, y + origin_y, slope, float(np.clip(r, -1, 1)))
