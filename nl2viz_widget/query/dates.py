"""Time in SQL: buckets, their names, and moments before now."""

import datetime as dt
from collections.abc import Collection

from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.query.reading import Ago, Grain

PERIODS = ("year", "quarter", "month", "week", "day", "hour")
_PARTS = {
    "year": "YEAR",
    "quarter_of_year": "QUARTER",
    "month_of_year": "MONTH",
    "day_of_month": "DAY",
    "weekday": "ISODOW",
    "hour_of_day": "HOUR",
}


def bucket(moment: exp.Expr, grain: Grain) -> exp.Expr:
    """A number for a year or a place in a cycle (Monday is 1); else the period's first moment."""
    if grain in _PARTS:
        return exp.Extract(this=exp.var(_PARTS[grain]), expression=moment)
    return exp.cast(moment, "DATE") if grain == "day" else _start_of(grain, moment)


def is_numbered(grain: Grain) -> bool:
    return grain in _PARTS


def spacing(times: Collection[dt.date]) -> Grain | None:
    """The longest period that these dates could each stand for; None if any has a time of day."""
    if any(isinstance(time, dt.datetime) and time.time() != dt.time() for time in times):
        return None
    days = {dt.date(time.year, time.month, time.day) for time in times} - {dt.date.max}
    starts = all(day.day == 1 for day in days)
    if len(days) > 1 and (starts or all((day + dt.timedelta(1)).day == 1 for day in days)):
        months = {day.month for day in days}
        if len(months) == 1:
            return "year"
        return "quarter" if len(days) > 2 and len({m % 3 for m in months}) == 1 else "month"
    return "week" if len(days) > 3 and len({day.weekday() for day in days}) == 1 else "day"


def calendar_names(grain: Grain | None) -> list[str]:
    """What the numbers of a cycle are called, from 1 up."""
    match grain:
        case "weekday":
            return tr("Monday Tuesday Wednesday Thursday Friday Saturday Sunday").split()
        case "month_of_year":
            return tr(
                "January February March April May June July August September October November "
                "December"
            ).split()
        case "quarter_of_year":
            return ["Q1", "Q2", "Q3", "Q4"]
    return []


def ago(term: Ago) -> exp.Expr:
    moment: exp.Expr = exp.cast(exp.Placeholder(this="now"), "TIMESTAMP")
    # Not every engine has intervals of quarters and weeks.
    size, unit = {"quarter": (3, "month"), "week": (7, "day")}.get(term.unit, (1, term.unit))
    if term.count:
        length = exp.Literal.string(abs(term.count) * size)
        shift = exp.Sub if term.count > 0 else exp.Add
        moment = shift(
            this=moment, expression=exp.Interval(this=length, unit=exp.var(unit.upper()))
        )
    return _start_of(term.unit, moment) if term.start else moment


def between(unit: str, start: exp.Expr, end: exp.Expr) -> exp.Expr:
    return exp.DateDiff(this=end, expression=start, unit=exp.var(unit.upper()))


def period_number(period: exp.Expr, grain: Grain) -> tuple[exp.Expr, int]:
    """A bucket's place on a line of whole numbers, and how far apart neighbours are on it."""
    if grain in _PARTS:
        return period, 1
    if grain in ("quarter", "month"):
        months = bucket(period, "year") * 12 + bucket(period.copy(), "month_of_year")
        return months, 3 if grain == "quarter" else 1
    days = between("day", exp.cast(exp.Literal.string("1970-01-01"), "DATE"), bucket(period, "day"))
    if grain == "hour":
        return days * 24 + bucket(period.copy(), "hour_of_day"), 1
    return days, 7 if grain == "week" else 1


def _start_of(unit: str, moment: exp.Expr) -> exp.Expr:
    return exp.TimestampTrunc(this=moment, unit=exp.var(unit.upper()))
