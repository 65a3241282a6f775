"""A query's result as charts read it: the first rows at hand, and the rest in the engine."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from nl2viz_widget.charts.order import Array
from nl2viz_widget.charts.outline import Outline, of_reading, of_sql
from nl2viz_widget.charts.overlap import Overlap
from nl2viz_widget.charts.partial import Partial, partial_periods
from nl2viz_widget.charts.reduce.sql import column, is_in, sql
from nl2viz_widget.charts.variables import DURATION_UNITS, Variable, describe
from nl2viz_widget.core.text import bytes_of
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.source import Result, Source

# Up to this many rows are fetched whole. More are reduced in the engine.
WHOLE = 10_000
REDUCTIONS_KEPT = 24


class Extent(NamedTuple):
    """Of a column's finite values, in the engine's numbers. NaN if it has none."""

    low: float
    high: float
    known: int


@dataclass(frozen=True)
class Rows:
    result: Result
    dialect: str
    variables: dict[str, Variable]
    # Tidy. All the rows if `whole`, and otherwise the first ones.
    frame: pd.DataFrame
    whole: bool
    # The query has an order of its own.
    ordered: bool
    outline: Outline
    overlap: Overlap
    partial: list[Partial]
    # What reductions select from: the result, or a query over it.
    relation: exp.Expr = field(default_factory=lambda: exp.table_("result"))
    reductions: OrderedDict[str, pd.DataFrame] = field(default_factory=OrderedDict)

    @classmethod
    def run(cls, query: Query, source: Source) -> Rows:
        return cls.of(source.run(query.sql, query.params), query, source)

    @classmethod
    def of(cls, result: Result, query: Query, source: Source) -> Rows:
        head = _to_pandas(result.head(WHOLE + 1))
        head.columns = pd.Index([column.name for column in result.columns])
        tree = None if query.fields else parsed(query.sql, source.dialect)
        variables = describe(result.columns, head, query.fields, tree)
        ordered = query.ordered or bool(tree and tree.args.get("order"))
        frame = tidied(head, variables.values())
        if query.reading:
            outline = of_reading(query, query.reading)
        else:
            outline = of_sql(tree, variables, frame, source) if tree else Outline()
        whole, overlap = len(head) <= WHOLE, Overlap(outline, source)
        if overlap.joined:
            variables = {name: replace(v, additive=False) for name, v in variables.items()}
        partial = partial_periods(outline, frame, source, whole=whole)
        return cls(
            result, source.dialect, variables, frame, whole, ordered, outline, overlap, partial
        )

    def __getitem__(self, name: str | None) -> Variable:
        return self.variables[name or ""]

    @property
    def limited(self) -> bool:
        """The query keeps only some groups, so their sum is no total."""
        return self.outline.limited

    def is_partial(self, frame: pd.DataFrame) -> Array:
        """For each tidy row, whether the data covers only a part of its period."""
        found = np.zeros(len(frame), bool)
        for period in self.partial:
            if period.column in frame:
                found |= (frame[period.column] == period.value).to_numpy()
        return found

    @property
    def measures(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if variable.is_measure]

    @property
    def dimensions(self) -> list[Variable]:
        return [variable for variable in self.variables.values() if not variable.is_measure]

    @cached_property
    def count(self) -> int:
        return len(self.frame) if self.whole else int(self._census[None][0])

    def extent(self, name: str) -> Extent:
        low, high, known = self._census.get(name) or self.one(*self._ends(name))
        return Extent(low, high, int(known))

    @cached_property
    def _census(self) -> dict[str | None, list[float]]:
        """One pass counts the rows and, if they are few, measures the columns too."""
        names = [name for name, v in self.variables.items() if v.is_continuous]
        names = names if len(names) <= 3 else []
        *ends, count = self.one(
            *(end for name in names for end in self._ends(name)), sql("count(*)")
        )
        return {None: [count]} | {name: ends[3 * at : 3 * at + 3] for at, name in enumerate(names)}

    def _ends(self, name: str) -> list[exp.Expr]:
        if not self[name].is_time:
            return [sql(f"{f}(:v)", v=self.finite(name)) for f in ("min", "max", "count")]
        # It is far cheaper to convert two times than all of them.
        low, high, count = (sql(f"{f}(:v)", v=column(name)) for f in ("min", "max", "count"))
        return [exp.TimeToUnix(this=low), exp.TimeToUnix(this=high), count]

    def distinct(self, variable: Variable) -> int:
        """Among the rows at hand."""
        return int(self.frame[variable.name].nunique(dropna=False))

    def number(self, name: str) -> exp.Expr:
        """The column as `Variable.numbers` gives it, in SQL."""
        variable = self[name]
        if variable.is_time:
            return exp.TimeToUnix(this=column(name))
        value = exp.cast(column(name), "double")
        return (
            sql(":v / :unit", v=value, unit=DURATION_UNITS[variable.unit])
            if variable.unit
            else value
        )

    def is_finite(self, name: str) -> exp.Expr:
        """False for NULL and infinities, and for NaN, which engines rank above every number."""
        if self[name].kind == "float":
            return sql("abs(:v) < 1e308", v=self.number(name))
        return sql(":v IS NOT NULL", v=column(name))

    def finite(self, name: str) -> exp.Expr:
        """The number, or NULL."""
        if self[name].kind != "float":
            return self.number(name)
        return sql("CASE WHEN :ok THEN :v END", ok=self.is_finite(name), v=self.number(name))

    def is_in(self, name: str, values: Iterable[Any]) -> exp.Expr:
        """Whether the column has one of these tidy values."""
        variable, listed = self[name], list(values)
        if variable.is_time or variable.unit:
            return is_in(self.number(name), variable.numbers(pd.Series(listed)))
        if variable.kind == "integer":
            listed = [None if pd.isna(value) else int(value) for value in listed]
        plain = variable.kind in ("integer", "float", "boolean", "text")
        if plain:
            return is_in(column(name), listed)
        if any(c.name == name and c.sql_type == "BLOB" for c in self.result.columns):
            digits = exp.Anonymous(this="HEX", expressions=[column(name)])
            return is_in(digits, [v if pd.isna(v) else bytes_of(v).hex().upper() for v in listed])
        return is_in(exp.cast(column(name), "text"), [v and str(v) for v in listed])

    def select(self, *outputs: exp.Expr) -> exp.Select:
        return exp.select(*outputs).from_(self.relation.copy(), copy=False)

    def fetch(self, query: exp.Query) -> pd.DataFrame:
        """Run a reduction, or recall it: a restyle asks for the same ones again."""
        key = query.sql("duckdb")
        found = self.reductions.pop(key, None)
        self.reductions[key] = _to_pandas(self.result.reduce(query)) if found is None else found
        if len(self.reductions) > REDUCTIONS_KEPT:
            self.reductions.popitem(last=False)
        return self.tidy(self.reductions[key])

    def one(self, *aggregates: exp.Expr, where: exp.Expr | None = None) -> list[float]:
        outputs = (value.as_(f"nv_{place}") for place, value in enumerate(aggregates))
        row = self.fetch(self.select(*outputs).where(where, copy=False)).iloc[0]
        return [float("nan" if pd.isna(value) else value) for value in row]

    def tidy(self, frame: pd.DataFrame) -> pd.DataFrame:
        return tidied(frame, self.variables.values())

    def within(self, query: exp.Select, variables: Iterable[Variable] | None = None) -> Rows:
        """The rows of a query over these. They are not fetched, so `frame` is only a sample."""
        named = {v.name: v for v in variables} if variables else self.variables
        return replace(self, relation=query.subquery("derived"), variables=named, whole=False)

    def only(self, name: str, values: pd.Series[Any]) -> Rows:
        """The rows that have one of these tidy values."""
        kept = self.within(self.select(exp.Star()).where(self.is_in(name, values)))
        if not self.whole:
            return kept
        inside = self.frame[name].isin(values) | (self.frame[name].isna() & values.hasnans)
        return replace(kept, frame=self.frame[inside].reset_index(drop=True), whole=True)

    def derive(self, query: exp.Select, variables: Iterable[Variable]) -> Rows:
        rows = self.within(query, variables)
        head = rows.fetch(rows.select(exp.Star()).limit(WHOLE + 1))
        return replace(rows, frame=head, whole=len(head) <= WHOLE, ordered=False)


def tidied(frame: pd.DataFrame, variables: Iterable[Variable]) -> pd.DataFrame:
    """A copy in which the columns of these variables are tidy."""
    columns: dict[Any, Any] = dict(frame.items())
    columns |= {v.name: v.tidy(frame[v.name]) for v in variables if v.name in columns}
    return pd.DataFrame(columns, copy=False)


def parsed(text: str, dialect: str) -> exp.Expr | None:
    try:
        return sqlglot.parse_one(text, read=dialect)
    except SqlglotError:
        return None


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(
        integer_object_nulls=True, date_as_object=False, use_threads=False
    )
    return frame
