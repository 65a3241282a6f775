"""A query as a list of parts, each of which a follow-up or a click can add, replace or drop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from nl2viz_widget.query.reading import (
    Aggregate,
    Condition,
    Nested,
    OneOf,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_per_row, tables_of

WindowName = Literal["share", "running_total", "moving_average", "growth", "change"]


@dataclass(frozen=True)
class Measure:
    term: Term
    # The measure is its change along this time, from the first period to the last.
    along: Term | None = None
    in_percent: bool = False


@dataclass(frozen=True)
class Group:
    term: Term
    # Keys that tell apart the rows that share a name.
    keys: tuple[Term, ...] = ()
    via: tuple[str, ...] = ()
    # It is folded away: the days of "average orders a day".
    is_hidden: bool = False


@dataclass(frozen=True)
class Filter:
    condition: Condition


@dataclass(frozen=True)
class Ranking:
    descending: bool
    # With none, the first measure.
    key: Term | None = None
    count: int | None = None
    share: float | None = None
    within: Term | None = None
    # "Sorted by", as against "top" or "which is highest".
    is_sort: bool = False


@dataclass(frozen=True)
class Calculation:
    window: WindowName
    periods: int | None = None


Part = Measure | Group | Filter | Ranking | Calculation


def parts_of(reading: Reading) -> list[Part]:
    measures = [_unwrapped(term) for term in reading.measures]
    parts: list[Part] = [Measure(term) for term, _ in measures]
    parts += _groups(reading)
    ranked = reading
    for test in reading.conditions:
        match test:
            case OneOf(options=Nested(reading=Reading(limit=int()) as best)):
                ranked = best
            case _:
                parts.append(Filter(test))
    for order in ranked.order[:1]:
        is_first = order.by in (*reading.measures[:1], *(term for term, _ in measures[:1]))
        key, count = None if is_first else order.by, ranked.limit
        parts.append(Ranking(order.descending, key, count, None, ranked.limit_within, not count))
    return [*parts, *(measures[0][1] if measures else ())]


def _unwrapped(term: Term) -> tuple[Term, list[Calculation]]:
    calculations: list[Calculation] = []
    while isinstance(term, Window):
        calculations.insert(0, Calculation(term.window, term.periods))
        term = term.of
    return term, calculations


def _groups(reading: Reading) -> Iterator[Group]:
    is_folded = any(a.of and not is_per_row(a.of) for a in find(Aggregate, *reading.measures))
    keys = () if is_folded else reading.hidden_dimensions
    for term in reading.dimensions:
        yield Group(term, tuple(k for k in keys if tables_of(k) == tables_of(term)), reading.via)
    for term in reading.hidden_dimensions if is_folded else ():
        yield Group(term, is_hidden=True)


def edited(parts: Sequence[Part], dropped: Sequence[Part], added: Sequence[Part]) -> list[Part]:
    """A new part takes the place of a dropped one of its kind, or else goes last."""
    waiting = [part for part in added if part not in parts or part in dropped]
    result = []
    for part in parts:
        if part not in dropped:
            result.append(part)
        elif heir := next((new for new in waiting if type(new) is type(part)), None):
            result.append(heir)
            waiting.remove(heir)
    return list(dict.fromkeys([*result, *waiting]))
