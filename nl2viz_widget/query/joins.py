"""Find the joins between tables, along the source's keys."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.sources.catalog import ForeignKey
from nl2viz_widget.sources.source import Source

# What a step adds to the length of a path. Two tables that only point to the same third one
# are barely related, so turning from a lookup into its other users is the last resort.
NAMED, TO_ONE, TO_MANY, TURN, INFERRED = 2, 10, 15, 20, 1


class AmbiguousJoin(NeedsClarification):
    """Several keys link two tables. `Reading.via` picks one of them as "table.column"."""

    def __init__(self, keys: Sequence[ForeignKey]) -> None:
        message = tr(
            "{table} points to {target} in several ways: {columns}. Say which one you mean.",
            table=keys[0].table,
            target=keys[0].target,
            columns=listing(key.columns[0] for key in keys),
        )
        super().__init__(message)
        self.keys = keys


class Step(NamedTuple):
    """A join that brings in `table`, from a table that is already there."""

    start: str
    table: str
    key: ForeignKey

    @property
    def fans_out(self) -> bool:
        return self.table == self.key.table


class Paths:
    def __init__(self, source: Source, via: Collection[str]) -> None:
        self._source, self._via = source, via

    @cached_property
    def _steps(self) -> dict[str, list[Step]]:
        steps = defaultdict(list)
        for key in self._source.foreign_keys():
            steps[key.table].append(Step(key.table, key.target, key))
            steps[key.target].append(Step(key.target, key.table, key))
        return steps

    def connect(self, present: Sequence[str], wanted: Iterable[str]) -> list[Step]:
        """The steps that bring in every wanted table, the nearest first."""
        steps: list[Step] = []
        reached, missing = list(present), [table for table in wanted if table not in present]
        while missing:
            path = self._shortest(reached, missing)
            if not path:
                message = tr(
                    "No key links {table} to {other}. Ask about one of them, "
                    "or write the join yourself with sql=.",
                    table=present[0],
                    other=missing[0],
                )
                cause = self._source.why_not_joined([present[0], missing[0]])
                raise NeedsClarification(cause or message)
            steps += path
            reached += [step.table for step in path]
            missing = [table for table in missing if table not in reached]
        return steps

    def finest(self, tables: Sequence[str]) -> str:
        """The table whose rows the others only describe; failing that, a bridge between them."""
        for table in tables:
            if not any(step.fans_out for step in self.connect([table], tables)):
                return table
        bridges = [step.table for step in self.connect(tables[:1], tables) if step.fans_out]
        return bridges[-1]

    def check(self, step: Step) -> None:
        """Refuse to guess between keys, as for origin and destination, or to use a bad one."""
        keys = [other.key for other in self._steps[step.start] if other.table == step.table]
        rivals = [key for key in keys if key.table == step.key.table]
        if len({key.columns for key in rivals}) > 1 and not self._is_named(step.key):
            raise AmbiguousJoin(rivals)
        target = step.key.target, step.key.target_columns[0]
        if step.key.inferred and (cause := self._source.why_not_unique(*target)):
            raise NeedsClarification(cause)

    def _is_named(self, key: ForeignKey) -> bool:
        return any(f"{key.table}.{column}" in self._via for column in key.columns)

    def _shortest(self, starts: Sequence[str], ends: Collection[str]) -> list[Step]:
        order, seen = count(), set()
        queue: list[tuple[int, int, str, list[Step]]] = [(0, next(order), t, []) for t in starts]
        while queue:
            length, _, table, path = heapq.heappop(queue)
            if table in ends:
                return path
            if table not in seen:
                seen.add(table)
                for step in self._steps[table]:
                    longer = length + self._length(step, path)
                    heapq.heappush(queue, (longer, next(order), step.table, [*path, step]))
        return []

    def _length(self, step: Step, path: Sequence[Step]) -> int:
        if self._is_named(step.key):
            return 1
        turns = bool(path) and step.fans_out and not path[-1].fans_out
        if path and step.start in self._via:
            return NAMED + step.fans_out
        if step.table in self._via:
            return NAMED + step.fans_out + TO_ONE // 2 * turns
        return (TO_MANY if step.fans_out else TO_ONE) + TURN * turns + INFERRED * step.key.inferred


def leading_to(steps: Sequence[Step], tables: Iterable[str]) -> list[Step]:
    """Those of the steps that these tables need."""
    needed = set(tables)
    for step in reversed(steps):
        if step.table in needed:
            needed.add(step.start)
    return [step for step in steps if step.table in needed]
