"""What sort of value a term has."""

import datetime as dt

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.query.dates import is_numbered
from nl2viz_widget.query.reading import (
    Aggregate,
    Ago,
    Arithmetic,
    Bin,
    Bucket,
    ColumnRef,
    Constant,
    FullName,
    OneOf,
    Quantiles,
    Ranges,
    SpelledTime,
    Split,
    Term,
    Window,
)
from nl2viz_widget.sources.catalog import Column, Kind
from nl2viz_widget.sources.source import Source


def column_of(ref: ColumnRef, source: Source) -> Column:
    table = source.tables.get(ref.table)
    if table is None or ref.column not in table.column:
        message = tr(
            "{table} no longer has a column {column}. Ask the question again.",
            table=ref.table,
            column=ref.column,
        )
        raise QueryError(message)
    return table.column[ref.column]


def kind_of(term: Term, source: Source) -> Kind:
    """Any computed number counts as a float."""
    match term:
        case ColumnRef():
            return column_of(term, source).kind
        case Bucket():
            return "integer" if is_numbered(term.grain) else "datetime"
        case SpelledTime(spelling="parts" | "digits"):
            return "date"
        case Bin(width=int()):
            return "integer"
        case FullName() | Ranges() | Quantiles() | Split():
            return "text"
        case Ago() | SpelledTime() | Constant(value=dt.datetime()):
            return "datetime"
        case Constant(value=dt.date()):
            return "date"
        case Constant(value=str()):
            return "text"
        case Aggregate(function="min" | "max", of=of) if of:
            kind = kind_of(of, source)
            return "integer" if kind == "boolean" else kind
    return "float"


def is_temporal(term: Term, source: Source) -> bool:
    return kind_of(term, source) in ("date", "datetime")


def is_additive(term: Term) -> bool:
    """Whether the values of some groups add up to the value of them all."""
    match term:
        case Aggregate():
            return term.function in ("count", "sum")
        case Window():
            return term.window == "share" or (term.window != "growth" and is_additive(term.of))
        case Arithmetic(operator="+" | "-"):
            return is_additive(term.left) and is_additive(term.right)
    return False


def part_of_whole(term: Term) -> Aggregate | None:
    """The part, if the term is that of some rows over that of them all."""
    match term:
        case Arithmetic(operator="/", left=Aggregate() as part, right=Aggregate() as whole):
            return part if part.only and part.but(only=whole.only) == whole else None
    return None


def change_between(term: Term) -> tuple[Aggregate, Aggregate] | None:
    """The earlier and the later, if the term is the change in a summary between two periods."""
    match term:
        case Arithmetic(operator="-", left=Aggregate() as last, right=Aggregate() as first):
            is_alike = last.only and first.only and last.but(only=first.only) == first
            return (first, last) if is_alike else None
        case Arithmetic(operator="/", left=Arithmetic(right=first) as change) if (
            first == term.right
        ):
            return change_between(change)
    return None


def is_weekend(term: Split) -> bool:
    match term.split:
        case OneOf(term=Bucket(grain="weekday"), options=(Constant(value=6), Constant(value=7))):
            return True
    return False


def is_fraction(term: Term, source: Source) -> bool:
    match term:
        case Window(window="share" | "growth"):
            return True
        case Window():
            return is_fraction(term.of, source)
        case Arithmetic(operator="/") if change_between(term):
            return True
        case Aggregate(function="mean", of=ColumnRef() as flag):
            return kind_of(flag, source) == "boolean"
    return part_of_whole(term) is not None
