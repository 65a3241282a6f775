"""Time as a grouping: "monthly", "by day of week", "over time"."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Mention, Number, Period, Role, Thing, Word
from nl2viz_widget.language.link.numbers import is_year
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.language.link.values import MOST_COLUMNS_PROFILED
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import Bucket, ColumnRef, Grain, SpelledTime, Term
from nl2viz_widget.query.walk import find
from nl2viz_widget.semantics.implied import date_of_parts, spelled_time
from nl2viz_widget.text.spelling import split_name

# The coarsest grain that still gives a line a dozen points or more.
_GRAIN_OF_SPAN: tuple[tuple[int, Grain], ...] = ((3, "hour"), (180, "day"), (3660, "month"))
Time = ColumnRef | SpelledTime
_DAYS_TO_FOLD_HOURS = 3
_ROWS_TO_FILL_A_BIN = 3
_HOURS = ("hour", "hour_of_day")
_DAYS = ("week", "day", "weekday", "day_of_month")


def read_grains(sheet: Sheet) -> None:
    for at in range(len(sheet.items) - 1, -1, -1):
        word = sheet[at]
        if isinstance(sheet[at - 1], Number) or not isinstance(word, Word):
            continue
        if word.has("every") and not (word.has("grain") and sheet.is_word(at - 1, "by")):
            grain = word.meaning("every")
            sheet.cues.add("trend")
            if grain == "auto" and _names_time(sheet, at):
                del sheet.items[at]
            elif found := _bucketed(sheet, word, grain, at, "group"):
                sheet.items[at] = found
        elif word.has("grain"):
            _read_grain(sheet, at, word)


def _read_grain(sheet: Sheet, at: int, word: Word) -> None:
    grain = word.meaning("grain")
    is_marked = sheet.is_word(at - 1, "by", "versus", "axis")
    is_vague = grain == "auto" or (grain == "day" and word.has("date"))
    if (grain == "auto" and not is_marked) or (is_vague and _names_time(sheet, at)):
        sheet.put(at - is_marked, at)
    elif found := _bucketed(sheet, word, grain, at, ""):
        sheet.items[at] = replace(found, term=_folded(sheet, at, found.term))


def _folded(sheet: Sheet, at: int, term: Term) -> Term:
    """Hours of many days become hours of the day, and sparse months those of the year."""
    if not isinstance(term, Bucket):
        return term
    if term.grain == "hour" and not sheet.is_word(at - 1, "by:each"):
        is_long = time_span(sheet.schema, term.of) > dt.timedelta(_DAYS_TO_FOLD_HOURS)
        return term.but(grain="hour_of_day") if is_long else term
    if term.grain == "month" and isinstance(term.of, ColumnRef) and _folds_months(sheet, term.of):
        return term.but(grain="month_of_year")
    return term


def _folds_months(sheet: Sheet, column: ColumnRef) -> bool:
    """Bins are meant to fill. Dates that are too sparse to fill a line of months share twelve."""
    if not any(item.has("bin") for item in sheet.items):
        return False
    profile = sheet.schema.profile(column)
    is_one_year = profile.low is not None and profile.low.year == profile.high.year
    return is_one_year or profile.rows < _ROWS_TO_FILL_A_BIN * sheet.schema.span(column).days / 30


def _names_time(sheet: Sheet, but: int) -> bool:
    return any(
        _is_time(sheet, item) or (isinstance(item, Word) and _names_grain(item))
        for at, item in enumerate(sheet.items)
        if at != but and not isinstance(sheet[sheet.skip(at + 1, 1, "link", "compare")], Period)
    )


def _names_grain(word: Word) -> bool:
    return word.has("grain", "every") and not word.has("grain:auto", "every:auto", "date")


def _is_time(sheet: Sheet, item: Mention) -> bool:
    return isinstance(item, Thing) and sheet.schema.is_time(item.term)


def _bucketed(sheet: Sheet, word: Mention, grain: Any, at: int, role: Role) -> Thing | None:
    column = time_column(sheet, at, grain in _HOURS)
    if term := column and _cut(sheet, column, grain):
        return Thing(word.start, word.end, term, role)
    if not word.has("filler", "noun"):
        sheet.doubt("no time", word)
    sheet.items[at] = Word(word.start, word.end, senses={"filler": ("any",)})
    return None


def _cut(sheet: Sheet, time: Time, grain: Any) -> Term | None:
    """The time by this grain, or None if it is not stored that finely."""
    schema = sheet.schema
    if isinstance(time, ColumnRef) and not schema.is_temporal(time):
        stored = [time, *schema.times([time.table])]
        own = next((column for column in stored if _stores(schema, column, grain)), None)
        date = date_of_parts(schema, time.table)
        if date and (fitting_grain(schema, date) if grain == "auto" else grain) == "year":
            date = None
        # A column of months would fold all years into one.
        is_folded = grain == "day" or (grain == "month" and sum(map(is_year, sheet.items)) != 1)
        if (own and not is_folded) or not date:
            return time if grain == "auto" else own
        time = date
    if is_clock(time):
        return Bucket(of=time, grain="hour_of_day")
    is_parted = isinstance(time, SpelledTime) and time.spelling == "parts"
    if is_parted and (grain in _HOURS or (grain in _DAYS and len(find(ColumnRef, time)) < 3)):
        return None
    return time if grain == "auto" else Bucket(of=time, grain=grain)


def _stores(schema: Schema, column: ColumnRef, grain: str) -> bool:
    return schema.is_year(column) if grain == "year" else grain in split_name(column.column)


def time_column(sheet: Sheet, at: int, hourly: bool = False) -> Time | None:
    """The nearest column of time in the message, else that of the chart, else that of the table."""
    schema = sheet.schema
    named = sorted(enumerate(sheet.items), key=lambda pair: abs(pair[0] - at) + (pair[0] > at) / 2)
    terms = [item.term for _, item in named if isinstance(item, Thing)]
    previous = sheet.question.previous
    if previous and previous.table in sheet.tables:
        terms += previous.dimensions
    if hourly and (clock := _clock(sheet, find(ColumnRef, *terms))):
        return clock
    for term in terms:
        times: list[Time] = [*find(SpelledTime, term), *find(ColumnRef, term)]
        for time in times:
            if (schema.is_temporal(time) or schema.is_year(time)) and not is_clock(time):
                return time
    columns = schema.times(sheet.tables)
    if not columns:
        return next((time for time in _spelled(sheet) if not is_clock(time)), None)
    if columns[0].table not in sheet.tables:
        sheet.cost += weights.GUESS
    if len(columns) > 1 and schema.is_temporal(columns[0]):
        sheet.notes.append(tr("Times are those of {column}.", column=columns[0].column))
    return columns[0]


def _spelled(sheet: Sheet, columns: Sequence[ColumnRef] = ()) -> Iterator[SpelledTime]:
    """The times that these columns spell, or else those of the question's first table."""
    columns = columns or sheet.schema.columns(sheet.tables[0])[:MOST_COLUMNS_PROFILED]
    return filter(None, (spelled_time(sheet.schema, column) for column in columns))


def _clock(sheet: Sheet, named: Sequence[ColumnRef]) -> SpelledTime | None:
    """The column of "09:15" that is named, or the table's own if none of its dates has hours."""
    schema = sheet.schema
    if named and (clock := next(filter(is_clock, _spelled(sheet, named)), None)):
        return clock
    if any(schema.column(time).kind == "datetime" for time in schema.times(sheet.tables)):
        return None
    return next(filter(is_clock, _spelled(sheet)), None)


def is_clock(time: Time) -> bool:
    return isinstance(time, SpelledTime) and time.spelling == "clock"


def time_span(schema: Schema, time: Time) -> dt.timedelta:
    """From the first time to the last. For parts and digits, only the years and months count."""
    if isinstance(time, ColumnRef):
        return schema.span(time)
    profile = schema.profile(time.columns[0])
    if time.spelling == "clock" or profile.low is None:
        return dt.timedelta()
    low, high = float(profile.low), float(profile.high)
    if time.spelling == "parts":
        return dt.timedelta(365 * (high - low + 1))
    if time.spelling == "digits":
        return dt.timedelta(
            365 * (high // 1e4 - low // 1e4) + 30 * (high // 100 % 100 - low // 100 % 100 + 1)
        )
    return dt.timedelta(**{time.spelling: high - low})


def fitting_grain(schema: Schema, time: Time) -> Grain:
    days = time_span(schema, time).days
    fitting: list[Grain] = [grain for most, grain in _GRAIN_OF_SPAN if days <= most]
    grain: Grain = fitting[0] if fitting else "year"
    return "day" if grain == "hour" and kind_of(time, schema.source) == "date" else grain


def fineness(term: Term) -> int:
    """A key that sorts the shortest period first, and cycles such as weekdays last."""
    grains = ("hour", "day", "week", "month", "quarter", "year")
    grain = getattr(term, "grain", None)
    return grains.index(grain) if grain in grains else len(grains)
