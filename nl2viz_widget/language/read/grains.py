"""Fit the periods that a reading groups by to the stretch of time that it covers."""

import datetime as dt

from nl2viz_widget.language.grammar.grains import fitting_grain
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import (
    Ago,
    Bucket,
    ColumnRef,
    Compare,
    Constant,
    Grain,
    Reading,
    Term,
)
from nl2viz_widget.query.walk import find, is_aggregated

_DAYS = {"year": 365, "quarter": 91, "month": 30, "week": 7, "day": 1, "hour": 1 / 24}
_WITHIN_A_YEAR: dict[str, Grain] = {"month": "month_of_year", "quarter": "quarter_of_year"}
_FINER: tuple[Grain, ...] = ("year", "quarter", "month", "week", "day")
LEAST_PERIODS = 3


def with_fitting_grains(reading: Reading, sheet: Sheet) -> Reading:
    if not is_aggregated(*reading.measures):
        return reading
    return reading.but(
        dimensions=tuple(_fitted(term, reading, sheet) for term in reading.dimensions)
    )


def _fitted(term: Term, reading: Reading, sheet: Sheet) -> Term:
    schema = sheet.schema
    if isinstance(term, ColumnRef) and kind_of(term, schema.source) == "datetime":
        return Bucket(of=term, grain="hour" if fitting_grain(schema, term) == "hour" else "day")
    if not isinstance(term, Bucket) or term.grain not in _FINER:
        return term
    if term.grain in _WITHIN_A_YEAR and term.but(grain="year") in reading.dimensions:
        return term.but(grain=_WITHIN_A_YEAR[term.grain])
    days = _days_kept(term.of, reading)
    if days is None or _is_named(term.grain, sheet) or days >= LEAST_PERIODS * _DAYS[term.grain]:
        return term
    return term.but(grain="month" if days > 180 else "day")


def _is_named(grain: str, sheet: Sheet) -> bool:
    senses = sheet.message.senses
    return any(
        grain in (*its.get("every", ()), *its.get("grain", ()))
        and not sheet.message.ends_with(start, "recent")
        for (start, _), its in senses.items()
    )


def _days_kept(time: Term, reading: Reading) -> float | None:
    """The length of the stretch that the conditions keep, where they set both its ends."""
    ends: dict[str, dt.date] = {}
    for test in find(Compare, *reading.conditions):
        match test:
            case Compare(left=Bucket(grain="year") as year, operator="=") if year.of == time:
                return _DAYS["year"]
            case Compare(operator=">=", right=Ago() as ago) if test.left == time:
                return max(ago.count, 1) * _DAYS[ago.unit]
            case Compare(right=Constant(value=dt.date() as day)) if test.left == time:
                ends[test.operator[0]] = day
    return ends["<"].toordinal() - ends[">"].toordinal() if {"<", ">"} <= ends.keys() else None
