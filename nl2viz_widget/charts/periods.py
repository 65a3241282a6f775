"""A last month or year that the data does not fill looks like a fall. It is noted instead."""

import pandas as pd

from nl2viz_widget.query.query import Query
from nl2viz_widget.query.reading import Bucket
from nl2viz_widget.sources.source import Source

_FREQUENCIES = {"year": "Y", "quarter": "Q", "month": "M", "week": "W"}


def early_end(query: Query, frame: pd.DataFrame, source: Source) -> pd.Timestamp | None:
    """The data's last day, if it falls well inside the last period that the result adds up."""
    bucket = next(iter(query.reading.dimensions), None) if query.reading else None
    if not isinstance(bucket, Bucket) or bucket.grain not in _FREQUENCIES or query.base:
        return None
    if not any(field.additive for field in query.fields) or frame.empty:
        return None
    profile = source.profile(bucket.of.table, bucket.of.column)
    if not profile.exact or profile.distinct < 2:
        return None
    first, last = (pd.Timestamp(end).tz_localize(None) for end in (profile.low, profile.high))
    period = last.to_period(_FREQUENCIES[bucket.grain])
    drawn = frame[query.fields[0].name].max() in (period.start_time, period.year)
    # Figures that are dated once a month or a year leave the end of every period empty.
    usual_gap = (last - first) / (profile.distinct - 1)
    margin = max(3 * usual_gap, (period.end_time - period.start_time) / 8)
    return last if drawn and period.end_time - last > margin else None
