"""The typed condition for a subject, an operator and its operands."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Number, Period, Value
from nl2viz_widget.language.link.numbers import anchored
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.kinds import is_fraction
from nl2viz_widget.query.reading import (
    AllOf,
    AnyOf,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    Not,
    OneOf,
    Term,
)
from nl2viz_widget.semantics.implied import date_of_parts
from nl2viz_widget.text.spelling import phrases, split_name

_DAYS_IN = {"day": range(1, 2), "month": range(28, 32), "quarter": range(89, 93)}


def compare(left: Term, operator: Any, right: Any) -> Compare:
    value = right if isinstance(right, Term) else Constant(value=right)
    return Compare(left=left, operator=operator, right=value)


def one_of(term: Term, values: Sequence[Any]) -> Condition:
    options = tuple(
        dict.fromkeys(v if isinstance(v, Constant) else Constant(value=v) for v in values)
    )
    return OneOf(term=term, options=options) if len(options) > 1 else compare(term, "=", options[0])


def any_of(conditions: Sequence[Condition]) -> Condition:
    return AnyOf(any_of=tuple(conditions)) if len(conditions) > 1 else conditions[0]


def all_of(conditions: Sequence[Condition]) -> Condition:
    return AllOf(all_of=tuple(conditions)) if len(conditions) > 1 else conditions[0]


def text_test(subject: Term, operator: str, texts: Sequence[str]) -> Condition:
    return any_of([compare(subject, operator, text) for text in texts])


def value_test(
    schema: Schema, column: ColumnRef, operator: str, values: Sequence[Value]
) -> Condition:
    # A spelling that the user did not type comes from the data, and stays out of prompts.
    stored = [
        Constant(value=text, private=value.loose) for value in values for text in value.stored
    ]
    if schema.column(column).order and operator in ("<", "<=", ">", ">="):
        return compare(column, operator, stored[0])
    test = one_of(column, stored)
    return Not(negated=test) if operator == "!=" else test


def number_test(
    schema: Schema, subject: Term, operator: str, numbers: Sequence[Number], ranged: bool
) -> Condition:
    values = [number.value for number in numbers]
    if numbers[-1].unit == "percent" and _holds_fractions(schema, subject):
        values = [value / 100 for value in values]
    if ranged:
        return all_of([compare(subject, ">=", min(values)), compare(subject, "<=", max(values))])
    if operator in ("<", "<=", ">", ">="):
        return compare(subject, operator, values[0])
    test = one_of(subject, values)
    return Not(negated=test) if operator == "!=" else test


def _holds_fractions(schema: Schema, term: Term) -> bool:
    column = getattr(term, "of", term)
    if is_fraction(term, schema.source) or not isinstance(column, ColumnRef):
        return True
    high = schema.profile(column).high
    return schema.is_numeric(column) and high is not None and high <= 1


def period_test(
    sheet: Sheet, column: Any, operator: str, periods: Sequence[Period], ranged: bool
) -> tuple[Condition, Term | None] | None:
    """The condition and the term that tells its periods apart, if the column is fine enough."""
    if operator == "!=":
        found = period_test(sheet, column, "", periods, ranged)
        return found and (Not(negated=found[0]), found[1])
    if not sheet.schema.is_temporal(column):
        return _on_calendar_column(sheet, column, operator, periods, ranged)
    is_bound = operator in ("<", "<=", ">", ">=")
    # "From March to June 2025".
    year = next((day.year for p in periods if (day := _day(p.since))), None)
    if year or is_bound:
        periods = [anchored(sheet, period, year) for period in periods]
    first, last = periods[0], periods[-1]
    if first.cycle:
        if any(period.cycle != first.cycle for period in periods):
            return None
        cycle = Bucket(of=column, grain=first.cycle)
        if is_bound:
            is_late = operator == ">" and first.cycle == "hour_of_day"
            return compare(cycle, ">=" if is_late else operator, first.places[0]), None
        return one_of(cycle, _places(periods, ranged)), cycle
    if any(period.cycle for period in periods):
        return None
    if is_bound:
        bound = first.since if operator in ("<", ">=") else first.until or first.since
        return compare(column, "<" if "<" in operator else ">=", bound), None
    if ranged:
        return _within(column, first.since, last.until), None
    if all(map(_is_year, periods)):
        years = Bucket(of=column, grain="year")
        return one_of(years, [day.year for p in periods if (day := _day(p.since))]), years
    return any_of([_within(column, p.since, p.until) for p in periods]), _cut(column, first)


def _places(periods: Sequence[Period], ranged: bool) -> list[int]:
    if not ranged:
        return [place for period in periods for place in period.places]
    start, end = periods[0].places[0], periods[-1].places[-1]
    cycle = {"weekday": range(1, 8), "month_of_year": range(1, 13)}.get(
        periods[0].cycle or "", range(24)
    )
    # Hours end on the stroke: "from 9 am to 5 pm" leaves out 17:30.
    end -= periods[0].cycle == "hour_of_day"
    return [
        p for p in cycle if (start <= p <= end if start <= end else p >= start or p <= end)
    ] or [start]


def _cut(column: ColumnRef, period: Period) -> Term | None:
    since, until = _day(period.since), _day(period.until)
    days = (until - since).days if since and until else 0
    grain: Any = next((name for name, lengths in _DAYS_IN.items() if days in lengths), None)
    grain = grain or (getattr(period.since, "unit", None) if period.until else None)
    return Bucket(of=column, grain=grain) if grain else None


def _within(column: ColumnRef, since: Term | None, until: Term | None) -> Condition:
    bounds = ((">=", since), ("<", until))
    return all_of([compare(column, operator, bound) for operator, bound in bounds if bound])


def _day(term: Term | None) -> dt.date | None:
    return term.value if isinstance(term, Constant) and isinstance(term.value, dt.date) else None


def _is_year(period: Period) -> bool:
    since, until = _day(period.since), _day(period.until)
    return bool(since and until and (until - since).days in (365, 366))


def _on_calendar_column(
    sheet: Sheet, column: ColumnRef, operator: str, periods: Sequence[Period], ranged: bool
) -> tuple[Condition, Term | None] | None:
    """Years, months and hours that are stored as numbers."""
    schema = sheet.schema
    stored = [column, *schema.times([column.table])]
    if periods[0].cycle:
        return _on_stored_cycle(sheet, stored, operator, periods, ranged)
    year = next(filter(schema.is_year, stored), None)
    if date := None if all(map(_is_year, periods)) else date_of_parts(schema, column.table):
        return period_test(sheet, date, operator, periods, ranged)
    since, until = _day(periods[0].since), _day(periods[0].until)
    if year and since and until and until.year - since.year > 1 and not operator:
        # A decade.
        ends = [Number(0, 0, since.year), Number(0, 0, until.year - 1)]
        return number_test(schema, year, "", ends, ranged=True), None
    numbers = [_year_of(sheet, period) for period in periods]
    if year is None or None in numbers:
        return None
    if periods[0].until is None:
        operator = ">"
    is_short = (schema.profile(year).high or 0) < 100
    values = [Number(0, 0, number % 100 if is_short else number) for number in numbers if number]
    return number_test(schema, year, operator, values, ranged), year


def _on_stored_cycle(
    sheet: Sheet,
    stored: Sequence[ColumnRef],
    operator: str,
    periods: Sequence[Period],
    ranged: bool,
) -> tuple[Condition, Term | None] | None:
    """Months, weekdays and hours in a column of their own."""
    cycle, places = periods[0].cycle or "", _places(periods, ranged)
    if named := _by_names(sheet, stored, cycle, places):
        return None if operator else named
    unit = cycle.partition("_")[0]
    fits = [c for c in stored if unit in split_name(c.column) and sheet.schema.is_numeric(c)]
    if not fits or unit == "weekday" or any(period.cycle != cycle for period in periods):
        return None
    numbers = [Number(0, 0, place) for place in places]
    return number_test(sheet.schema, fits[0], operator, numbers, ranged=False), fits[0]


def _by_names(
    sheet: Sheet, columns: Sequence[ColumnRef], cycle: str, places: Sequence[int]
) -> tuple[Condition, Term] | None:
    """Weekdays and months that are stored as their names, whole or cut short."""
    kind = "weekday" if cycle == "weekday" else "month"
    names = [
        words[0]
        for words, its in phrases(kind).items()
        if len(words) == 1 and set(its) & set(map(str, places))
    ]
    for column in filter(sheet.schema.is_text, columns):
        values = [
            v for v in sheet.schema.profile(column).values if isinstance(v, str) and len(v) > 2
        ]
        if found := [v for v in values if any(name.startswith(v.casefold()) for name in names)]:
            return one_of(column, found), column
    return None


def _year_of(sheet: Sheet, period: Period) -> int | None:
    if getattr(period.since, "unit", None) == "year":
        return int(sheet.question.now.year - getattr(period.since, "count", 0))
    day = _day(period.since)
    return day.year if day and _is_year(period) else None


def equality(test: Condition) -> tuple[Term | None, list[Constant]]:
    match test:
        case Compare(operator="=", right=Constant() as option):
            return test.left, [option]
        case OneOf(options=tuple() as options):
            return test.term, list(options)
    return None, []


def united(conditions: Sequence[Condition]) -> list[Condition]:
    """The conditions, with the values of one column as alternatives, since no row has two."""
    found: dict[Any, Condition] = {}
    for test in conditions:
        subject, options = equality(test)
        if subject in found and subject is not None:
            found[subject] = one_of(subject, [*equality(found[subject])[1], *options])
        else:
            found[subject or test] = test
    return list(found.values())
