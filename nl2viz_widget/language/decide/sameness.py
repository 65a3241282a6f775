"""When two readings would give the user the same answer."""

from collections.abc import Hashable
from typing import Any

from nl2viz_widget.core.values import Frozen
from nl2viz_widget.language.read.draft import Calculation, Filter, Group, Ranking, parts_of
from nl2viz_widget.language.read.ranking import LEADERS
from nl2viz_widget.query.reading import (
    Aggregate,
    AllOf,
    Arithmetic,
    Bucket,
    ColumnRef,
    Compare,
    Constant,
    Nested,
    Not,
    OneOf,
    Reading,
)
from nl2viz_widget.query.walk import find
from nl2viz_widget.semantics.columns import Columns

_TIMELINE = ("year", "quarter", "month", "week", "day", "hour")


def essence(reading: Reading, schema: Columns, with_grain: bool = True) -> frozenset[Hashable]:
    """The reading without its order of columns, its joins, or a cut that only shortens a ranking.

    Without the grain, all ways to cut one time line are alike.
    """
    found: set[Hashable] = set()
    for part in parts_of(reading):
        match part:
            case Filter(condition=test):
                tests = test.all_of if isinstance(test, AllOf) else (test,)
                found |= {_plain(one, reading, schema) for one in tests}
            case Ranking():
                count = None if part.count in (1, LEADERS) and not part.within else part.count
                is_usual = part.descending and not (count or part.key)
                key = _plain(part.key, reading, schema)
                found |= set() if is_usual else {(part.descending, key, count, part.within)}
            case Calculation():
                found.add(part)
            case Group(term=Bucket(of=time, grain=grain)) if grain in _TIMELINE and not with_grain:
                found.add(time)
            case _:
                found.add(_plain(part.term, reading, schema))
    return frozenset(found)


def _plain(node: Any, reading: Reading, schema: Columns) -> Hashable:
    """One spelling for terms and conditions that have several."""

    def of(inner: Any) -> Hashable:
        return _plain(inner, reading, schema)

    match node:
        case Constant():
            return node.value
        case Aggregate(function="count", of=None, only=None):
            return "count", node.rows_of or reading.table
        case Aggregate(function="count_distinct", of=ColumnRef() as key, only=None) if (
            schema.uniqueness(key) == 1
        ):
            return "count", key.table
        case Aggregate(function="mean", of=ColumnRef() as flag) if yes := schema.yes(flag):
            return "rate", of(Compare(left=flag, operator="=", right=yes))
        case Arithmetic(left=Aggregate(of=None, only=test), right=Aggregate(of=None)) if test:
            return "rate", of(test)
        case Compare(operator="!="):
            return of(Not(negated=node.but(operator="=")))
        case OneOf(options=tuple() as options):
            return of(node.term), frozenset(map(of, options))
        case Nested():
            return essence(node.reading, schema)
        case Frozen() if not isinstance(node, ColumnRef):
            return type(node), *map(of, vars(node).values())
    return tuple(map(of, node)) if isinstance(node, tuple) else node


def outline(reading: Reading, schema: Columns) -> Hashable:
    """Its conditions, and which columns it measures and groups by, however it does so."""
    sides = (reading.measures, reading.dimensions)
    tests = frozenset(_plain(test, reading, schema) for test in reading.conditions)
    return tests, *(frozenset(find(ColumnRef, *side)) for side in sides)
