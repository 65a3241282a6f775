"""Histograms, counted in the engine."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.reduce.sql import column, grouped, named, select_from, sql
from nl2viz_widget.charts.rows import Rows
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr

MOST_BINS = 1000
# So that 0.3 / 0.1, which floats make 2.999..., falls in the bin that starts at 0.3.
NUDGE = 1e-9
_TIME_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86_400, 7 * 86_400)


@dataclass(frozen=True)
class Bins:
    """Equal bins, of the values or of their logarithms. The last one holds its upper edge."""

    start: float
    width: float
    count: int
    log: bool
    # Of the values that are binned.
    mean: float
    rows: int
    # Missing or infinite, or not above zero on a log scale.
    left_out: int

    def at(self, places: Array) -> Array:
        """The values at these places, where bin i runs from i to i + 1."""
        digits = 12 - math.floor(math.log10(self.width))
        values = np.array([round(self.start + self.width * at, digits) for at in places.tolist()])
        return np.exp(values) if self.log else values

    def index(self, value: exp.Expr) -> exp.Expr:
        value = sql("ln(:v)", v=value) if self.log else value
        start = self.start - NUDGE * self.width
        return sql("floor((:v - :start) / :width)", v=value, start=start, width=self.width)

    def lower_edge(self, value: exp.Expr) -> exp.Expr:
        template = "CASE WHEN :i > :last THEN :last ELSE :i END * :width + :start"
        last = self.count - 1
        return sql(template, i=self.index(value), last=last, width=self.width, start=self.start)


def nice_step(rough: float) -> float:
    """The least of 1, 2, 5, 10, 20... that is not below `rough`."""
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - NUDGE))


def bins_for(
    rows: Rows,
    name: str,
    *,
    count: int | None = None,
    width: float | None = None,
    about: int | None = None,
    log: bool = False,
) -> Bins:
    """Exactly `count` bins from the least value to the greatest, or bins with round edges."""
    variable, value = rows[name], rows.finite(name)
    if log:
        value = sql("CASE WHEN :v > 0 THEN :v END", v=value)
    templates = ("min(:v)", "max(:v)", "avg(:v)", "count(:v)", "count(*)")
    low, high, mean, known, total = rows.one(*(sql(text, v=value) for text in templates))
    if not known:
        raise ToolError(tr("{column} has no values that this scale can show.", column=name))
    facts = (log, mean, int(known), int(total - known))
    if log:
        low, high, width = math.log(low), math.log(high), None
    about = about or int(np.clip(2.5 * known ** (1 / 3), 8, 80))
    if (count or log) and high > low:
        return Bins(low, (high - low) / (count or about), count or about, *facts)
    if width and variable.is_time:
        width *= 86_400
    rough = (high - low) / about or max(abs(low) * NUDGE, 1)
    if not width and variable.is_time:
        weeks = math.ceil(rough / _TIME_STEPS[-1]) * _TIME_STEPS[-1]
        least = max(rough, 86_400 if variable.grain else 0)
        width = next((step for step in _TIME_STEPS if step >= least), weeks)
    width = float(width or max(nice_step(rough * 0.75), variable.kind == "integer"))
    if (high - low) / width > MOST_BINS:
        message = tr("That width makes more than {most} bins. Give a wider one.", most=MOST_BINS)
        raise ToolError(message)
    start = math.floor(low / width + NUDGE) * width
    return Bins(start, width, math.floor((high - start) / width + NUDGE) + 1, *facts)


def bin_counts(rows: Rows, name: str, bins: Bins, keys: list[str]) -> pd.DataFrame:
    """The keys, `nv_bin` and `nv_count`, for the bins that hold any rows."""
    value = rows.number(name)
    places = rows.select(*map(column, keys), named(bins.index(value), "nv_bin"))
    places = places.where(rows.is_finite(name), sql(":v > 0", v=value) if bins.log else None)
    names = [*keys, "nv_bin"]
    query = select_from(places, *map(column, names), named(sql("count(*)"), "nv_count"))
    counts = rows.fetch(grouped(query, names))
    return counts.assign(nv_bin=counts["nv_bin"].astype(int).clip(0, bins.count - 1))
