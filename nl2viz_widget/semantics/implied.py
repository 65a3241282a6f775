"""Columns that a table implies without storing them: a date, a whole name, revenue."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from nl2viz_widget.query.reading import Arithmetic, ColumnRef, FullName, SpelledTime, Term
from nl2viz_widget.semantics.columns import Columns
from nl2viz_widget.text.spelling import find, split_name, traits

# The numbers that each spelling of a time covers, from 1900 (or for an epoch 1973) to 2100.
_RANGES: dict[Any, tuple[float, float]] = {
    "digits": (19000101, 21001231),
    "seconds": (1e8, 4.2e9),
    "milliseconds": (1e11, 4.2e12),
}


class Implied(NamedTuple):
    name: str
    term: Term


def implied_columns(columns: Columns, table: str) -> Iterator[Implied]:
    terms = {
        "date": date_of_parts(columns, table),
        "name": full_name(columns, table),
        "revenue": revenue(columns, table),
    }
    return (Implied(name, term) for name, term in terms.items() if term)


def spelled_time(columns: Columns, ref: ColumnRef) -> SpelledTime | None:
    """The time that a column spells as 20240105, as an epoch or as "09:15"."""
    column = columns.column(ref)
    if column.kind == "time" or (column.kind == "text" and _holds_clock_times(columns, ref)):
        return SpelledTime(columns=(ref,), spelling="clock")
    if column.kind not in ("integer", "float"):
        return None
    spelling = next((name for name, ends in _RANGES.items() if _within(columns, ref, *ends)), None)
    if spelling == "digits":
        profile = columns.profile(ref)
        numbers = (profile.low, profile.high, *profile.values)
        is_time = all(0 < n // 100 % 100 <= 12 and n % 100 in range(1, 32) for n in numbers)
    else:
        is_time = "moment" in traits(ref.column)
    return SpelledTime(columns=(ref,), spelling=spelling) if spelling and is_time else None


def _holds_clock_times(columns: Columns, ref: ColumnRef) -> bool:
    values = columns.profile(ref).values[:20]
    parts = [str(value).split(":") for value in values]
    return bool(parts) and all(
        len(its) in (2, 3) and all(part.isdecimal() for part in its) and int(its[0]) <= 24
        for its in parts
    )


def date_of_parts(columns: Columns, table: str) -> SpelledTime | None:
    """The date that columns of year, month and perhaps day make, where no column is a date."""
    refs = columns.columns(table)
    if any(map(columns.is_temporal, refs)):
        return None
    year = next((r for r in refs if columns.is_year(r) and _within(columns, r, 1000, 2999)), None)
    month = next((r for r in refs if _means(r, "month") and _holds_months(columns, r)), None)
    days = (r for r in refs if _means(r, "day") and _within(columns, r, 1, 31))
    day = next((ref for ref in days if columns.profile(ref).high > 7), None)
    if not year or not month:
        return None
    return SpelledTime(columns=(year, month, day) if day else (year, month), spelling="parts")


def _holds_months(columns: Columns, ref: ColumnRef) -> bool:
    if not columns.is_text(ref):
        return _within(columns, ref, 1, 12)
    return all(any(find("month", split_name(str(v)))) for v in columns.profile(ref).values)


def _within(columns: Columns, ref: ColumnRef, low: float, high: float) -> bool:
    profile = columns.profile(ref)
    is_known = columns.is_numeric(ref) and profile.low is not None
    return is_known and low <= profile.low <= profile.high <= high


def full_name(columns: Columns, table: str) -> FullName | None:
    first, last = (_named(columns, table, part) for part in ("first_name", "last_name"))
    is_text = first and last and columns.is_text(first) and columns.is_text(last)
    return FullName(names=(first, last)) if first and last and is_text else None


def revenue(columns: Columns, table: str) -> Arithmetic | None:
    """Price times quantity, where no column of the table says so."""
    quantity = _named(columns, table, "quantity", but="price")
    if not quantity or not columns.is_quantity(quantity) or "level" in traits(quantity.column):
        return None
    if any(traits(name) & {"takings"} for name in columns.tables[table].column):
        return None
    owners = [table, *(key.target for key in columns.keys if key.table == table)]
    prices = (_named(columns, owner, "price") for owner in owners)
    price = next((ref for ref in prices if ref and columns.is_quantity(ref)), None)
    return Arithmetic(operator="*", left=price, right=quantity) if price else None


def _named(columns: Columns, table: str, meaning: str, but: str = "") -> ColumnRef | None:
    """The column with the shortest name that holds a word of this meaning, and none of `but`."""
    names = [
        name
        for name in columns.tables[table].column
        if _meanings(name) & {meaning, but} == {meaning}
    ]
    return ColumnRef(table=table, column=min(names, key=len)) if names else None


def _means(ref: ColumnRef, meaning: str) -> bool:
    return meaning in _meanings(ref.column)


def _meanings(name: str) -> set[str]:
    return {meaning for _, _, meaning in find("synonym", split_name(name))}


def like_columns(columns: Columns, table: str) -> list[ColumnRef]:
    """The quantities that share a word of their names, or else all of them, less any total."""
    quantities = [
        ref
        for ref in columns.columns(table)
        if columns.is_quantity(ref) and "whole" not in traits(ref.column)
    ]
    families: dict[str, list[ColumnRef]] = {}
    for ref in quantities:
        for word in dict.fromkeys(split_name(ref.column)):
            families.setdefault(word, []).append(ref)
    largest = max(families.values(), key=len, default=[])
    return largest if len(largest) >= max(3, len(quantities) / 2) else quantities
