"""Time as a grouping: "monthly", "by day of week", "over time"."""

import datetime as dt
from dataclasses import replace
from typing import Any

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Mention, Number, Period, Thing, Word
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.reading import Bucket, ColumnRef, Grain, Term
from nl2viz_widget.query.walk import find
from nl2viz_widget.text.spelling import split_name

# The coarsest grain that still gives a line a dozen points or more.
_GRAIN_OF_SPAN: tuple[tuple[int, Grain], ...] = ((3, "hour"), (180, "day"), (3660, "month"))
_DAYS_TO_FOLD_HOURS = 3
_ROWS_TO_FILL_A_BIN = 3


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
                sheet.items[at] = found[0]
        elif word.has("grain"):
            _read_grain(sheet, at, word)


def _read_grain(sheet: Sheet, at: int, word: Word) -> None:
    grain = word.meaning("grain")
    is_marked = sheet.is_word(at - 1, "by", "versus", "axis")
    if grain == "auto" and (not is_marked or _names_time(sheet, at)):
        sheet.put(at - is_marked, at)
        return
    if grain == "day" and word.has("date") and _names_time(sheet, at):
        sheet.put(at - is_marked, at)
        return
    if found := _bucketed(sheet, word, grain, at, ""):
        term = found[0].term
        if (
            isinstance(term, Bucket)
            and grain == "hour"
            and not sheet.is_word(at - 1, "by:each")
            and sheet.schema.span(term.of) > dt.timedelta(_DAYS_TO_FOLD_HOURS)
        ):
            found[0] = replace(found[0], term=term.but(grain="hour_of_day"))
        if isinstance(term, Bucket) and grain == "month" and _folds_months(sheet, term.of):
            found[0] = replace(found[0], term=term.but(grain="month_of_year"))
        sheet.items[at] = found[0]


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


def _bucketed(sheet: Sheet, word: Mention, grain: Any, at: int, role: Any) -> list[Thing]:
    column = time_column(sheet, at)
    schema = sheet.schema
    term: Term | None = column
    if column and schema.is_temporal(column):
        term = column if grain == "auto" else Bucket(of=column, grain=grain)
    elif column and grain != "auto":
        # Years and months that are stored as such cannot be cut any finer.
        stored = [column, *schema.times([column.table])]
        term = next((c for c in stored if _stores(schema, c, grain)), None)
    if term is None:
        if not word.has("filler", "noun"):
            sheet.doubt("no time", word)
        sheet.items[at] = Word(word.start, word.end, senses={"filler": ("any",)})
        return []
    return [Thing(word.start, word.end, term, role)]


def _stores(schema: Schema, column: ColumnRef, grain: str) -> bool:
    return schema.is_year(column) if grain == "year" else grain in split_name(column.column)


def time_column(sheet: Sheet, at: int) -> ColumnRef | None:
    """The nearest column of time in the message, else that of the chart, else that of the table."""
    schema = sheet.schema
    named = sorted(enumerate(sheet.items), key=lambda pair: abs(pair[0] - at) + (pair[0] > at) / 2)
    terms = [item.term for _, item in named if isinstance(item, Thing)]
    previous = sheet.question.previous
    if previous and previous.table in sheet.tables:
        terms += previous.dimensions
    for column in find(ColumnRef, *terms):
        if schema.is_temporal(column) or schema.is_year(column):
            return column
    columns = schema.times(sheet.tables)
    if columns and columns[0].table not in sheet.tables:
        sheet.cost += weights.GUESS
    if len(columns) > 1 and schema.is_temporal(columns[0]):
        sheet.notes.append(tr("Times are those of {column}.", column=columns[0].column))
    return columns[0] if columns else None


def fitting_grain(schema: Schema, column: ColumnRef) -> Grain:
    span = schema.span(column)
    fitting: list[Grain] = [grain for days, grain in _GRAIN_OF_SPAN if span.days <= days]
    grain: Grain = fitting[0] if fitting else "year"
    return "day" if grain == "hour" and schema.column(column).kind == "date" else grain


def fineness(term: Term) -> int:
    """A key that sorts the shortest period first, and cycles such as weekdays last."""
    grains = ("hour", "day", "week", "month", "quarter", "year")
    grain = getattr(term, "grain", None)
    return grains.index(grain) if grain in grains else len(grains)
