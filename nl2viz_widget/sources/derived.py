"""An earlier chart as a source: its query becomes a subquery of each new one."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.values import Scalar
from nl2viz_widget.sources import binding, flaws
from nl2viz_widget.sources.catalog import Table
from nl2viz_widget.sources.engines.engine import Schema
from nl2viz_widget.sources.errors import as_query_errors
from nl2viz_widget.sources.guard import guard, table_read
from nl2viz_widget.sources.knowledge import Knowledge
from nl2viz_widget.sources.results import Statement
from nl2viz_widget.sources.source import Result
from nl2viz_widget.sources.sql_source import SqlSource

# Some engines want the names of steps to differ even where they are nested.
_steps = itertools.count()


class DerivedSource(SqlSource):
    def __init__(self, base: SqlSource, sql: str, params: Mapping[str, Scalar], name: str) -> None:
        super().__init__(base._engine)
        self._base, self._sql, self._params, self._name = base, sql, dict(params), name

    def run(self, sql: str, params: Mapping[str, Scalar] | None = None) -> Result:
        if sql == self._sql:
            return self._base.run(sql, params)
        return super().run(sql, params)

    def read_dates(self, day_first: bool | None) -> None:
        # The earlier chart's answer stands until another is given.
        if day_first is not None:
            self._base.read_dates(day_first)

    def merge_labels(self, merge: bool | None) -> None:
        if merge is not None:
            self._base.merge_labels(merge)

    def why_not_numbers(self, table: str, column: str) -> str:
        return flaws.not_a_number(column, self._sample(table, column).values, lambda value: None)

    def refresh(self) -> None:
        super().refresh()
        self._base.refresh()

    def close(self) -> None:
        super().close()
        self._base.close()

    def _twin(self) -> SqlSource:
        return DerivedSource(self._base._twin(), self._sql, self._params, self._name)

    def _learn(self, version: Hashable | None) -> Knowledge:
        columns = tuple(self._base.run(self._sql, self._params).columns)
        return Knowledge(Schema({self._name: Table(self._name, columns)}))

    def _check(self, sql: str) -> exp.Query:
        hidden = {n: t for n, t in self._base.tables.items() if n.lower() != self._name.lower()}
        return guard(sql, self.dialect, {**self.tables, **hidden})

    def _sampled(self, table: Table, columns: Sequence[str], rows: int) -> pa.Table:
        names = [exp.column(name, quoted=True) for name in columns]
        return self._scan(exp.select(*names).from_(table.reference()).limit(rows))

    def _prepare(self, query: exp.Query, params: Mapping[str, Scalar]) -> Statement:
        columns = self.tables[self._name].columns
        with as_query_errors():
            own = [node for node in query.find_all(exp.Table) if table_read(node) == self._name]
            for node in own:
                binding.read_through(node, self._rows())
            for column in columns:
                if column.order and self.dialect == "duckdb":
                    binding.compare_by_rank(query, column)
        earlier = {f"earlier {name}": value for name, value in self._params.items()}
        statement = self._base._prepare(query, {**params, **earlier})
        return replace(statement, reads=[*statement.reads, *columns])

    def _rows(self) -> exp.Query:
        """The earlier query, with its columns named as its result names them."""
        rows = self._base._check(self._sql)
        for hole in rows.find_all(exp.Placeholder):
            if hole.name in self._params:
                hole.set("this", f"earlier {hole.name}")
        names = [exp.to_identifier(name, quoted=True) for name in self.tables[self._name].column]
        step = exp.to_identifier(f"nl2viz_earlier_{next(_steps)}")
        selected = exp.select(*(exp.column(name) for name in names)).from_(exp.Table(this=step))
        alias = exp.TableAlias(this=step.copy(), columns=[name.copy() for name in names])
        selected.set("with_", exp.With(expressions=[exp.CTE(this=rows, alias=alias)]))
        return selected
