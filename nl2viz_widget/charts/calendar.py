"""Periods as whole numbers, so that those which a result lacks can be found and named."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.variables import Variable, are_years
from nl2viz_widget.query import dates
from nl2viz_widget.query.reading import Grain

# Each period as a number of numpy's units of time.
_LENGTHS = {
    "year": (12, "M"), "quarter": (3, "M"), "month": (1, "M"),
    "week": (7, "D"), "day": (1, "D"), "hour": (1, "h"),
}  # fmt: skip
# As SQLite's strftime writes them.
_SPELLINGS: dict[Grain, tuple[str, str]] = {
    "year": (r"\d{4}", "Y"),
    "month": (r"\d{4}-(0[1-9]|1[0-2])", "M"),
}
_DAY = np.timedelta64(1, "D")


class Calendar(NamedTuple):
    # For each value, its period's number. Neighbouring periods differ by 1.
    numbers: Array
    # From numbers back to tidy values.
    values: Callable[[Array], Array]


def grain_of(x: Variable, values: "pd.Series[Any]") -> Grain | None:
    """The length of the periods on the time line that these tidy values name."""
    if x.grain and x.grain_is_known:
        return x.grain if x.grain in dates.PERIODS else None
    distinct = values.dropna().drop_duplicates()
    if distinct.empty or not x.periodic:
        return None
    if x.is_time:
        on_the_hour = (distinct == distinct.dt.floor("h")).all()
        by_day = dates.spacing(distinct.head(400).tolist()) if x.grain else None
        return by_day or ("hour" if on_the_hour else None)
    if x.is_number:
        return "year" if are_years(distinct) else None
    for grain, (pattern, _) in _SPELLINGS.items():
        if all(re.fullmatch(pattern, str(text)) for text in distinct):
            return grain
    return None


def calendar_of(x: Variable, values: "pd.Series[Any]") -> Calendar | None:
    """None unless the tidy values, of which none is missing, name periods of equal length."""
    grain, given = grain_of(x, values), values.to_numpy()
    if x.is_time:
        return _of_times(given, *_LENGTHS[grain]) if grain else None
    if x.is_number and (grain or x.grain):
        whole = given.astype("int64")
        # A census may come every fifth year.
        regular = grain == "year" and len(np.unique(whole)) > 2
        step = int(np.gcd.reduce(whole - whole.min())) if regular else 1
        return _counted(whole, step, lambda at: at.astype(float))
    if grain in _SPELLINGS:
        unit = f"M8[{_SPELLINGS[grain][1]}]"
        numbers = given.astype(unit).astype("int64")
        return Calendar(numbers, lambda at: at.astype(unit).astype(str).astype(object))
    names = dates.calendar_names(x.grain)
    places = pd.Index(names).get_indexer(pd.Index(given))
    return Calendar(places, np.array(names, object).__getitem__) if (places >= 0).all() else None


def _of_times(times: Array, step: int, unit: str) -> Calendar | None:
    # A month may be dated by its last day.
    shift = _DAY * int((times != times.astype(f"M8[{unit}]")).any())
    calendar = _counted(
        (times + shift).astype(f"M8[{unit}]").astype("int64"),
        step,
        lambda at: at.astype(f"M8[{unit}]").astype(times.dtype) - shift,
    )
    return calendar if (calendar.values(calendar.numbers) == times).all() else None


def _counted(units: Array, step: int, values: Callable[[Array], Array]) -> Calendar:
    first = units.min()
    return Calendar((units - first) // step, lambda numbers: values(first + numbers * step))
