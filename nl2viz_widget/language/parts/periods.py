"""A filter on one month or quarter is two conditions, and one part of the grey line."""

import datetime as dt
from collections.abc import Iterable

from nl2viz_widget.query.reading import (
    AllOf,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    Grain,
)

_MONTHS: dict[Grain, int] = {"month": 1, "quarter": 3}


def filters_of(conditions: Iterable[Condition]) -> list[Condition]:
    """The conditions one by one, but for the two ends of a period, which are an `AllOf`."""
    filters: list[Condition] = []
    for test in conditions:
        if isinstance(test, AllOf):
            filters += filters_of(test.all_of)
        elif filters and period_between(filters[-1], test):
            filters[-1] = AllOf(all_of=(filters[-1], test))
        else:
            filters.append(test)
    return filters


def period_between(low: Condition, high: Condition) -> Bucket | None:
    """The periods of which these two conditions keep exactly one."""
    match low, high:
        case (
            Compare(left=ColumnRef() as time, operator=">=", right=Constant(value=dt.date() as on)),
            Compare(operator="<"),
        ) if high.left == time and on.day == 1:
            for grain, months in _MONTHS.items():
                if (on.month - 1) % months == 0 and ends_of(on, grain, low, high) == (low, high):
                    return Bucket(of=time, grain=grain)
    return None


def ends_of(start: dt.date, grain: Grain, low: Compare, high: Compare) -> tuple[Compare, Compare]:
    """The two conditions, moved to the period that begins on this day."""
    years, month = divmod(start.month - 1 + _MONTHS[grain], 12)
    end = start.replace(year=min(start.year + years, dt.MAXYEAR), month=month + 1)
    return low.but(right=Constant(value=start)), high.but(right=Constant(value=end))
