"""Numbers with their signs, scales and units, and the periods of time that they spell."""

import datetime as dt
from dataclasses import replace
from typing import Any, cast

from nl2viz_widget.core.choices import call
from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Mention, Number, Period, Thing, Word
from nl2viz_widget.query.reading import Ago, Constant

_UNITS_OF_TIME = ("year", "quarter", "month", "week", "day", "hour")
_LONGEST_AGO = 1000 * 24


def read_numbers(sheet: Sheet) -> None:
    at = 0
    while at < len(sheet.items):
        item = sheet[at]
        counts = sheet.is_word(at - 1, "compare", "top", "recent", "link:between")
        if isinstance(item, Word) and item.has("number") and (counts or not item.has("filler")):
            sheet.items[at] = item = Number(
                item.start, item.end, int(item.meaning("number")), item.meaning("unit")
            )
        if isinstance(item, Number) and not _read_range(sheet, at, item):
            at = _read_number(sheet, at, item)
        at += 1


def _read_range(sheet: Sheet, at: int, number: Number) -> bool:
    """Spell out "30s" as "30 to 39", and "5xx" as "500 to 599"."""
    if not sheet.is_word(at + 1, "range"):
        return False
    width = int(sheet[at + 1].meaning("range"))
    low = number.value * width if number.value < 10 else number.value
    if low % width or (width == 10 and sheet.is_word(at - 1, "compare")):
        return False
    span, unit = (number.start, number.end), "age" if low < 100 else "code" if width == 100 else ""
    joiner = Word(number.end, sheet[at + 1].end, senses={"link": ("to",)})
    sheet.put(at, at + 1, Number(*span, low, unit), joiner, Number(*span, low + width - 1, unit))
    return True


def _read_number(sheet: Sheet, at: int, number: Number) -> int:
    first = last = at
    value, unit = number.value, number.unit
    if sheet.is_word(last + 1, "scale"):
        last += 1
        value *= int(sheet[last].meaning("scale"))
        value = int(value) if value == int(value) else value
    width = sheet.skip(last + 1, 1, "operator:-", "unit")
    if sheet.is_word(width, "width") and width > last + 1 and value > 0:
        sheet.calls.append(call("set_bins", width=value))
        sheet.kind = "histogram"
        sheet.put(first, width)
        return first - 1
    if sheet.is_word(last + 1, "unit"):
        last += 1
        unit = sheet[last].meaning("unit")
    if sheet.is_word(first - 1, "unit:money") and not isinstance(sheet[first - 2], Number):
        first, unit = first - 1, "money"
    tokens = sheet.message.tokens
    if (
        sheet.is_word(first - 1, "operator:-")
        and sheet[first - 1].end - sheet[first - 1].start == 1
    ):
        sign = tokens[sheet[first - 1].start]
        touches = sign.end == tokens[sheet[first].start].start and sign.kind == "mark"
        if touches and not sheet.message.text[: sign.start][-1:].isalnum():
            first, value = first - 1, -value
    sheet.put(first, last, Number(*sheet.span(first, last), value, unit))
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


def read_periods(sheet: Sheet) -> None:
    at = 0
    while at < len(sheet.items):
        for read in (_calendar, _recent, _named):
            if read(sheet, at):
                break
        at += 1


def _calendar(sheet: Sheet, at: int) -> bool:
    """A month or a quarter, with the year and the day that stand beside it: "3 March 2025"."""
    first = last = at
    year = day = None
    if is_year(sheet[at]):
        year = cast(Number, sheet[at])
        last += _grain(sheet[at + 1]) == "year" and not sheet.is_plural(sheet[at + 1])
        if not _month(sheet, last + 1):
            if last > at:
                sheet.put(at, last, replace(year_period(year), end=sheet[last].end))
            return last > at
        last += 1
    elif _is_day(sheet[at]) and sheet.is_word(month := sheet.skip(at + 1, 1, "link:of"), "month"):
        day, last = cast(Number, sheet[at]), month
    if not (months := _month(sheet, last)):
        return False
    if not day and months[1] == 1 and _is_day(sheet[last + 1]):
        day = cast(Number, sheet[last + 1])
        last += 1 + (_grain(sheet[last + 2]) == "day")
    later = sheet.skip(last + 1, 1, "link:of", "stop:comma")
    if not year and is_year(sheet[later]):
        year, last = cast(Number, sheet[later]), later
    span = sheet.span(first, last)
    if not year and not day:
        if sheet[at].has("filler") and not sheet.is_word(at - 1, "link", "compare"):
            return False
        places = tuple(range(months[0], sum(months)))
        sheet.put(first, last, Period(*span, cycle="month_of_year", places=places))
        return True
    number = int(year.value) if year else latest_year(sheet, months[0])
    period = _months(*span, number, *months)
    if day:
        try:
            date = dt.date(number, months[0], int(day.value))
        except ValueError:
            return False
        period = Period(*span, Constant(value=date), Constant(value=date + dt.timedelta(1)))
    sheet.put(first, last, period)
    return True


def latest_year(sheet: Sheet, month: int) -> int:
    """The year of the last such month that has begun, and that the data reaches."""
    end = sheet.question.now.date()
    for column in sheet.schema.times(sheet.tables)[:1]:
        if isinstance(high := sheet.schema.profile(column).high, dt.date):
            end = min(end, dt.date(high.year, high.month, high.day))
    year = max(end.year - (month > end.month), 1)
    sheet.notes.append(tr("No year was named, so {year} was taken.", year=year))
    return year


def anchored(sheet: Sheet, period: Period, year: int | None = None) -> Period:
    """A month as one stretch of time, for "since March"."""
    if period.cycle != "month_of_year":
        return period
    year = year or latest_year(sheet, period.places[0])
    return _months(period.start, period.end, year, period.places[0], len(period.places))


def _months(start: int, end: int, year: int, month: int, count: int) -> Period:
    years, last = divmod(month - 1 + count, 12)
    since, until = dt.date(year, month, 1), dt.date(year + years, last + 1, 1)
    return Period(start, end, Constant(value=since), Constant(value=until))


def _month(sheet: Sheet, at: int) -> tuple[int, int] | None:
    if sheet.is_word(at, "month"):
        return int(sheet[at].meaning("month")), 1
    if sheet.is_word(at, "months"):
        first, count = sheet[at].meaning("months").split()
        return int(first), int(count)
    return None


def _is_day(item: Mention) -> bool:
    return isinstance(item, Number) and item.value in range(1, 32) and not item.unit


def _grain(item: Mention) -> Any:
    grains = item.senses.get("grain", ()) if isinstance(item, Word | Thing) else ()
    return next((grain for grain in grains if grain in _UNITS_OF_TIME), None)


def _recent(sheet: Sheet, at: int) -> bool:
    """While "last month" is a whole one, "the last 30 days" and "the past month" end now."""
    is_recent = sheet.is_word(at, "recent")
    number = sheet[at + is_recent]
    counted = isinstance(number, Number) and number.value in range(1, _LONGEST_AGO)
    count = int(cast(Number, number).value) if counted else 1
    last = at + is_recent + counted
    unit = _grain(sheet[last])
    if not unit or (unit == "year" and count > 1000):
        return False
    if counted and sheet.is_word(last + 1, "recent_after"):
        last += 1
    elif not is_recent or (
        not counted and sheet[at].has("extreme") and sheet[at].has("recent:past")
    ):
        # "The latest year" is the data's last, and not the one that ends now.
        return False
    elif counted or not sheet.is_word(at, "recent:last"):
        sheet.put(at, last, Period(*sheet.span(at, last), Ago(count=count, unit=unit)))
        return True
    sheet.put(at, last, _whole(sheet.span(at, last), count, unit))
    return True


def _whole(span: tuple[int, int], count: int, unit: Any) -> Period:
    since = Ago(count=count, unit=unit, start=True)
    return Period(*span, since, since.but(count=count - 1))


def _named(sheet: Sheet, at: int) -> bool:
    item = sheet[at]
    if sheet.is_word(at, "moment"):
        count, unit = item.meaning("moment").split()
        sheet.items[at] = _whole((item.start, item.end), int(count), unit)
    elif sheet.is_word(at, "weekday"):
        days = tuple(map(int, item.meaning("weekday").split()))
        sheet.items[at] = Period(item.start, item.end, cycle="weekday", places=days)
    elif isinstance(item, Number) and item.value in range(25) and sheet.is_word(at + 1, "clock"):
        half = int(sheet[at + 1].meaning("clock"))
        hour = int(item.value) % 12 + half if half or item.value == 12 else int(item.value)
        sheet.put(at, at + 1, Period(*sheet.span(at, at + 1), cycle="hour_of_day", places=(hour,)))
    else:
        return False
    return True
