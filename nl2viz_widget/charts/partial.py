"""A first or last period that the data does not fill cannot be compared with the others."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from nl2viz_widget.charts.outline import Outline
from nl2viz_widget.core.text import tr
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.calendar import reads_only
from nl2viz_widget.query.kinds import is_temporal
from nl2viz_widget.query.reading import (
    Bucket,
    Condition,
    Missing,
    Not,
    Order,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, tables_of
from nl2viz_widget.sources.source import Source

FREQUENCIES = {"year": "Y", "quarter": "Q", "month": "M", "week": "W", "day": "D", "hour": "h"}
# A period that lacks less of its length than this, as a year that starts on 2 January, is whole.
NEGLIGIBLE = 0.02
MOST_STEPS = 5000
# From this many gaps between times, the longer ones are a pattern, such as weekends.
MANY_GAPS = 20


class Partial(NamedTuple):
    # A column of the result, and the period's tidy value in it.
    column: str
    value: Any
    # The first or the last time that the data has in it.
    edge: pd.Timestamp
    is_last: bool

    @property
    def note(self) -> str:
        time = self.edge.isoformat(sep=" ", timespec="minutes").removesuffix(" 00:00")
        if self.is_last:
            return tr("The data ends on {day}, so the last period is incomplete.", day=time)
        return tr("The data starts on {day}, so the first period is incomplete.", day=time)


def partial_periods(
    outline: Outline, frame: pd.DataFrame, source: Source, *, whole: bool
) -> list[Partial]:
    """Those of the result, whose first rows are the frame."""
    buckets = [(name, term) for name, term in outline.terms.items() if isinstance(term, Bucket)]
    if len(buckets) != 1 or not outline.rows:
        return []
    [(name, bucket)] = buckets
    if bucket.grain not in FREQUENCIES or not is_temporal(bucket.of, source):
        return []
    filters = [test for test in outline.rows.conditions if reads_only(bucket.of, test)]
    first, last, usual = _span(bucket, filters, source)
    # A change from a partial period is as misleading as that period.
    windows = find(Window, *outline.terms.values())
    lags = sorted({0, *(w.periods for w in windows if w.window in ("growth", "change"))})
    found = []
    for edge, is_last in ((first, False), (last, True)) if first < last else ():
        period = edge.to_period(FREQUENCIES[bucket.grain])
        start, end = period.start_time, (period + 1).start_time
        # Had the data gone on as usual, it would have had another time in this period.
        continues = start <= (edge + usual if is_last else edge - usual) < end
        if continues and (end - edge if is_last else edge - start) > NEGLIGIBLE * (end - start):
            values = (_as_in(frame[name], period + lag) for lag in lags)
            drawn = (value for value in values if not whole or (frame[name] == value).any())
            found += [Partial(name, value, edge, is_last) for value in drawn]
    return found


def _as_in(values: "pd.Series[Any]", period: pd.Period) -> Any:
    if values.dtype.kind == "M":
        return period.start_time
    return float(period.year) if values.dtype.kind == "f" else str(period)


def _span(
    bucket: Bucket, filters: Sequence[Condition], source: Source
) -> tuple[pd.Timestamp, pd.Timestamp, pd.Timedelta]:
    """The first and the last time with rows, and the longest wait for the next that is usual."""
    finer: dict[str, Term] = {"hour": bucket.of, "day": bucket.but(grain="hour")}
    step = finer.get(bucket.grain, bucket.but(grain="day"))

    def steps(*, descending: bool) -> "pd.Series[Any]":
        asked = Reading(
            table=tables_of(bucket)[0],
            dimensions=(step,),
            conditions=(*filters, Not(negated=Missing(missing=bucket.of))),
            order=(Order(by=step, descending=descending),),
            limit=MOST_STEPS,
            distinct=True,
        )
        query = build_query(asked, source)
        times = source.run(query.sql, query.params).head(MOST_STEPS).column(0).to_pandas()
        return pd.to_datetime(pd.Series(times), format="ISO8601", errors="coerce").dropna()

    times = steps(descending=False)
    if len(times) < 2:
        return pd.Timestamp(0), pd.Timestamp(0), pd.Timedelta(0)
    last = times.iloc[-1] if len(times) < MOST_STEPS else steps(descending=True).iloc[0]
    gaps = times.diff().dropna()
    usual = gaps.quantile(0.95, interpolation="nearest")
    usual = usual if len(gaps) >= MANY_GAPS else min(usual, 3 * gaps.mean())
    # Months and years differ in length.
    return times.iloc[0], last, usual + (usual / 9).floor("D")
