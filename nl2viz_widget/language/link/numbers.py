"""Numbers with their signs, scales and units, and the periods of time that they spell."""

import datetime as dt
from dataclasses import replace
from typing import Any, cast

from nl2viz_widget.core.choices import call
from nl2viz_widget.core.text import tr
from nl2viz_widget.language.link.mentions import Mention, Number, Period, Thing, Word
from nl2viz_widget.language.link.row import Row
from nl2viz_widget.query.reading import Ago, Constant
from nl2viz_widget.text.numbers import is_minus

_UNITS_OF_TIME = ("year", "quarter", "month", "week", "day", "hour")
_LONGEST_AGO = 1000 * 24


def read_numbers(row: Row) -> None:
    at = 0
    while at < len(row.items):
        item = row[at]
        counts = row.is_word(at - 1, "compare", "top", "recent", "link:between")
        if isinstance(item, Word) and item.has("number") and (counts or not item.has("filler")):
            row.items[at] = item = Number(
                item.start, item.end, int(item.meaning("number")), item.meaning("unit")
            )
        if isinstance(item, Number) and not _read_range(row, at, item):
            at = _read_number(row, at, item)
        at += 1


def _read_range(row: Row, at: int, number: Number) -> bool:
    """Spell out "30s" as "30 to 39", and "5xx" as "500 to 599"."""
    if not row.is_word(at + 1, "range"):
        return False
    width = int(row[at + 1].meaning("range"))
    low = number.value * width if number.value < 10 else number.value
    if low % width or (width == 10 and row.is_word(at - 1, "compare")):
        return False
    span, unit = (number.start, number.end), "age" if low < 100 else "code" if width == 100 else ""
    joiner = Word(number.end, row[at + 1].end, senses={"link": ("to",)})
    row.put(at, at + 1, Number(*span, low, unit), joiner, Number(*span, low + width - 1, unit))
    return True


def _read_number(row: Row, at: int, number: Number) -> int:
    first = last = at
    value, unit = number.value, number.unit
    if row.is_word(last + 1, "scale"):
        last += 1
        value *= int(row[last].meaning("scale"))
        value = int(value) if value == int(value) else value
    width = row.skip(last + 1, 1, "operator:-", "unit")
    if row.is_word(width, "width") and width > last + 1 and value > 0:
        row.calls.append(call("set_bins", width=value))
        row.kind = "histogram"
        row.put(first, width)
        return first - 1
    if row.is_word(last + 1, "unit"):
        last += 1
        unit = row[last].meaning("unit")
    if row.is_word(first - 1, "unit:money") and not isinstance(row[first - 2], Number):
        first, unit = first - 1, "money"
    if row.is_word(first - 1, "operator:-") and is_minus(row.message.tokens, row[first - 1].start):
        first, value = first - 1, -value
    row.put(first, last, Number(*row.span(first, last), value, unit))
    return first


def is_year(item: Mention) -> bool:
    return (
        isinstance(item, Number)
        and isinstance(item.value, int)
        and 1500 <= item.value <= 2200
        and not item.unit
        and item.end - item.start == 1
    )


def year_period(item: Number) -> Period:
    return _months(item.start, item.end, int(item.value), 1, 12)


def read_periods(row: Row) -> None:
    at = 0
    while at < len(row.items):
        for read in (_calendar, _recent, _named):
            if read(row, at):
                break
        at += 1


def _calendar(row: Row, at: int) -> bool:
    """A month or a quarter, with the year and the day that stand beside it: "3 March 2025"."""
    first = last = at
    year = day = None
    if is_year(row[at]):
        year = cast(Number, row[at])
        last += _grain(row[at + 1]) == "year" and not row.is_plural(row[at + 1])
        if not _month(row, last + 1):
            if last > at:
                row.put(at, last, replace(year_period(year), end=row[last].end))
            return last > at
        last += 1
    elif _is_day(row[at]) and row.is_word(month := row.skip(at + 1, 1, "link:of"), "month"):
        day, last = cast(Number, row[at]), month
    if not (months := _month(row, last)):
        return False
    if not day and months[1] == 1 and _is_day(row[last + 1]):
        day = cast(Number, row[last + 1])
        last += 1 + (_grain(row[last + 2]) == "day")
    later = row.skip(last + 1, 1, "link:of", "stop:comma")
    if not year and is_year(row[later]):
        year, last = cast(Number, row[later]), later
    span = row.span(first, last)
    if not year and not day:
        if row[at].has("filler") and not row.is_word(at - 1, "link", "compare"):
            return False
        places = tuple(range(months[0], sum(months)))
        row.put(first, last, Period(*span, cycle="month_of_year", places=places))
        return True
    number = int(year.value) if year else latest_year(row, months[0])
    period = _months(*span, number, *months)
    if day:
        try:
            date = dt.date(number, months[0], int(day.value))
        except ValueError:
            return False
        period = Period(*span, Constant(value=date), Constant(value=date + dt.timedelta(1)))
    row.put(first, last, period)
    return True


def latest_year(row: Row, month: int) -> int:
    """The year of the last such month that has begun, and that the data reaches."""
    end = row.question.now.date()
    for column in row.schema.times(row.tables)[:1]:
        if isinstance(high := row.schema.profile(column).high, dt.date):
            end = min(end, dt.date(high.year, high.month, high.day))
    year = max(end.year - (month > end.month), 1)
    row.notes.append(tr("No year was named, so {year} was taken.", year=year))
    return year


def anchored(row: Row, period: Period, year: int | None = None) -> Period:
    """A month as one stretch of time, for "since March"."""
    if period.cycle != "month_of_year":
        return period
    year = year or latest_year(row, period.places[0])
    return _months(period.start, period.end, year, period.places[0], len(period.places))


def _months(start: int, end: int, year: int, month: int, count: int) -> Period:
    years, last = divmod(month - 1 + count, 12)
    since, until = dt.date(year, month, 1), dt.date(year + years, last + 1, 1)
    return Period(start, end, Constant(value=since), Constant(value=until))


def _month(row: Row, at: int) -> tuple[int, int] | None:
    if row.is_word(at, "month"):
        return int(row[at].meaning("month")), 1
    if row.is_word(at, "months"):
        first, count = row[at].meaning("months").split()
        return int(first), int(count)
    return None


def _is_day(item: Mention) -> bool:
    return isinstance(item, Number) and item.value in range(1, 32) and not item.unit


def _grain(item: Mention) -> Any:
    grains = item.senses.get("grain", ()) if isinstance(item, Word | Thing) else ()
    return next((grain for grain in grains if grain in _UNITS_OF_TIME), None)


def _recent(row: Row, at: int) -> bool:
    """While "last month" is a whole one, "the last 30 days" and "the past month" end now."""
    is_recent = row.is_word(at, "recent")
    number = row[at + is_recent]
    counted = isinstance(number, Number) and number.value in range(1, _LONGEST_AGO)
    count = int(cast(Number, number).value) if counted else 1
    last = at + is_recent + counted
    unit = _grain(row[last])
    if not unit or (unit == "year" and count > 1000):
        return False
    if counted and row.is_word(last + 1, "recent_after"):
        last += 1
    elif not is_recent or (not counted and row[at].has("extreme") and row[at].has("recent:past")):
        # "The latest year" is the data's last, and not the one that ends now.
        return False
    elif counted or not row.is_word(at, "recent:last"):
        row.put(at, last, Period(*row.span(at, last), Ago(count=count, unit=unit)))
        return True
    row.put(at, last, _whole(row.span(at, last), count, unit))
    return True


def _whole(span: tuple[int, int], count: int, unit: Any) -> Period:
    since = Ago(count=count, unit=unit, start=True)
    return Period(*span, since, since.but(count=count - 1))


def _named(row: Row, at: int) -> bool:
    item = row[at]
    if row.is_word(at, "moment"):
        count, unit = item.meaning("moment").split()
        row.items[at] = _whole((item.start, item.end), int(count), unit)
    elif row.is_word(at, "weekday"):
        days = tuple(map(int, item.meaning("weekday").split()))
        row.items[at] = Period(item.start, item.end, cycle="weekday", places=days)
    elif isinstance(item, Number) and item.value in range(25) and row.is_word(at + 1, "clock"):
        half = int(row[at + 1].meaning("clock"))
        hour = int(item.value) % 12 + half if half or item.value == 12 else int(item.value)
        row.put(at, at + 1, Period(*row.span(at, at + 1), cycle="hour_of_day", places=(hour,)))
    else:
        return False
    return True
