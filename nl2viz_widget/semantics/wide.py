"""A table with a column for each year or month, as rows with the period in a column of its own."""

import datetime as dt
import re
from collections import defaultdict
from contextlib import suppress

from sqlglot import exp

from nl2viz_widget.query.query import Query
from nl2viz_widget.query.scope import column, identifier, named
from nl2viz_widget.sources.catalog import Table, distinct_names
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.spelling import find, split_name, traits

LEAST_PERIODS = 3
_YEAR = re.compile(r"(?<!\d)(1[89]|20)\d\d(?!\d)")
_SERIAL = re.compile(r"(?<=[^\W\d])\d+$")
_DATE_FORMATS = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m", "%Y/%m", "%m/%d/%y", "%b %Y", "%b-%y")
_FILLER = re.compile(r"\b(x|y|yr|fy|year)\b|年度?|[\W_]+", re.IGNORECASE)

Period = int | str | dt.date


def as_long(source: Source, name: str) -> Query | None:
    """The query for the table's long form, if it is wide."""
    table = source.tables[name]
    families = _families(table)
    if not families:
        return None
    periods = list(dict.fromkeys(period for its in families.values() for period in its))
    kept = repeated_columns(table)
    unit = {int: "year", str: "month"}.get(type(periods[0]), "date")
    own = "value" if "nameless" in traits(name) else name
    time, *values = distinct_names([*kept, unit, *(stem or own for stem in families)])[len(kept) :]
    place = column("nl2viz_place")
    cases = [
        exp.Case(this=place.copy(), ifs=[
            exp.If(this=exp.convert(periods.index(period)), true=column(name))
            for period, name in its.items()
        ])
        for its in families.values()
    ]  # fmt: skip
    rows = [
        exp.select(named(exp.convert(at), "nl2viz_place"), named(exp.convert(period), time))
        for at, period in enumerate(periods)
    ]
    select = (
        exp.select(*map(column, (*kept, time)), *map(named, cases, values))
        .from_(table.reference())
        .join(_stacked(rows).subquery(identifier("periods")), join_type="cross")
    )
    return Query(sql=source.translate(select))


def repeated_columns(table: Table) -> list[str]:
    """Those that the long form repeats for each period."""
    return [each.name for each in table.columns if not _period_in(each.name)]


def _stacked(rows: list[exp.Select]) -> exp.Query:
    """In halves, since engines limit the length of a chain of UNIONs."""
    if len(rows) <= 100:
        return exp.union(*rows, distinct=False) if len(rows) > 1 else rows[0]
    halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    parts = (exp.select("*").from_(_stacked(half).subquery("half")) for half in halves)
    return exp.union(*parts, distinct=False)


def _families(table: Table) -> dict[str, dict[Period, str]]:
    """For each measure's name, its column for each period. `sales_2024` is of "sales"."""
    found: dict[tuple[str, type], dict[Period, str]] = defaultdict(dict)
    for each in table.columns:
        if each.is_numeric and (spelled := _period_in(each.name)):
            period, stem = spelled
            found[stem, type(period)][period] = each.name
    # `sensor1999` is no year where there is a `sensor17`.
    numbered = {
        _stem(each.name, number[0])
        for each in table.columns
        if (number := _SERIAL.search(each.name)) and not _period_in(each.name)
    }
    unit = max(found, key=lambda key: len(found[key]), default=("", None))[1]
    return {
        stem: its
        for (stem, kind), its in found.items()
        if kind is unit and len(its) >= LEAST_PERIODS and not (kind is int and stem in numbered)
    }


def _period_in(name: str) -> tuple[Period, str] | None:
    """The period that a column's name holds, and the rest of the name."""
    for spelling in _DATE_FORMATS if re.search(r"\d\d$", name) else ():
        with suppress(ValueError):
            return dt.datetime.strptime(name, spelling).date(), ""
    if year := _YEAR.search(name):
        return int(year[0]), _stem(name, year[0])
    words = split_name(name)
    is_month = any(end - start == len(words) for start, end, _ in find("month", words))
    return (name, "") if is_month else None


def _stem(name: str, number: str) -> str:
    return " ".join(_FILLER.sub(" ", name.replace(number, " ").replace("_", " ")).split())
