"""Which groups of a result share rows, so that their sum is no total."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from nl2viz_widget.charts.outline import Outline
from nl2viz_widget.charts.reduce.sql import column, sql
from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.query.build import build_query
from nl2viz_widget.query.calendar import ZERO_WHEN_EMPTY
from nl2viz_widget.query.grouping import home_of
from nl2viz_widget.query.joins import Paths
from nl2viz_widget.query.overlap import partners
from nl2viz_widget.query.reading import Aggregate, Bucket, ColumnRef, Reading, Term
from nl2viz_widget.query.walk import find, is_per_row
from nl2viz_widget.sources.source import Source


@dataclass(frozen=True)
class Overlap:
    """Where the query's joins or distinct counts allow an overlap, the data is asked."""

    outline: Outline
    source: Source

    @cached_property
    def joined(self) -> list[str]:
        """The dimensions in several of whose groups a join puts one row."""
        return self._dimensions(distinct=False)

    @cached_property
    def dimensions(self) -> list[str]:
        """Also those in several of whose groups one distinct value is counted."""
        return list(dict.fromkeys([*self.joined, *self._dimensions(distinct=True)]))

    def _dimensions(self, *, distinct: bool) -> list[str]:
        terms = self.outline.terms
        tallies = [
            tally
            for tally in find(Aggregate, *terms.values())
            if tally.function in (("count_distinct",) if distinct else ZERO_WHEN_EMPTY)
            and (not tally.of or is_per_row(tally.of))
        ]
        return [
            name
            for name, key in terms.items()
            if isinstance(key, ColumnRef | Bucket)
            and any(self._repeats(tally, key, distinct) for tally in tallies)
        ]

    def _repeats(self, tally: Aggregate, key: Term, distinct: bool) -> bool:
        if not (rows := self.outline.rows):
            return False
        paths = Paths(self.source, rows.via)
        with suppress(NeedsClarification):  # someone's SQL may join tables that no key links
            home = home_of(tally, rows.table, paths)
            if home not in self.source.tables:
                return False
            matched = partners(paths, home, [key])
            count = tally if distinct else Aggregate(function="count", rows_of=home)
            whole = rows.but(table=home, measures=(count,), conditions=(*rows.conditions, *matched))
            if matched or distinct:
                return self._sum(whole.but(dimensions=(key,))) > self._sum(whole)
        return False

    def _sum(self, reading: Reading) -> float:
        query = build_query(reading, self.source)
        total = sql("coalesce(sum(:v), 0)", v=column(query.fields[-1].name)).as_("nv_total")
        result = self.source.run(query.sql, query.params)
        if not result.head(1).num_rows:  # its columns may have no type to sum
            return 0.0
        return float(result.reduce(exp.select(total).from_("result"))[0][0].as_py())
