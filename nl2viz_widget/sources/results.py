"""A query's rows. A small result is fetched once; a large one stays in its engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.errors import QueryError, SourceError
from nl2viz_widget.core.settings import settings
from nl2viz_widget.core.text import tr
from nl2viz_widget.sources import changes
from nl2viz_widget.sources.arrow import column_of, plain_table
from nl2viz_widget.sources.catalog import Column, distinct_names
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.dialects.translate import translate
from nl2viz_widget.sources.engines import locked
from nl2viz_widget.sources.engines.engine import Fetch
from nl2viz_widget.sources.errors import as_query_errors
from nl2viz_widget.sources.names import made_from_values, marked
from nl2viz_widget.sources.source import Result
from nl2viz_widget.sources.steps import as_written, rename

SMALL_ROWS = 10_000
# So many of the first and the latest are run again, to see whether the data has changed.
REDUCTIONS_CHECKED = 16
_OURS = "nl2viz_"
_KEEPS_UNIT = (
    exp.Alias, exp.Paren, exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Median, exp.PercentileCont,
    exp.Stddev, exp.StddevSamp,
)  # fmt: skip


@dataclass(frozen=True)
class Statement:
    """A query that is ready to run."""

    query: exp.Query
    dialect: str
    fetch: Fetch
    # The source's columns that it reads.
    reads: Sequence[Column]
    notes: Sequence[str]
    # From the first rows, notes on the labels that could be merged.
    offers: Callable[[pa.Table], Sequence[str]]
    # Whether the data is known to be as it was when this was prepared.
    is_unchanged: Callable[[], bool]


class SqlResult(Result):
    def __init__(self, statement: Statement) -> None:
        self._statement: Statement | None = statement
        self._count: int | None = None
        self._reductions: list[tuple[exp.Query, pa.Table]] = []
        with as_query_errors():
            rows = statement.fetch(_limited(statement.query, SMALL_ROWS + 1))
            self._intervals = [pa.types.is_interval(t) for t in rows.schema.types]
            self.columns = _columns(rows, statement)
            self._keep(rows, SMALL_ROWS + 1)
            offers = statement.offers(self._rows)
        self.notes, self.has_variants = [*statement.notes, *offers], bool(offers)

    def head(self, rows: int) -> pa.Table:
        if rows > self._rows.num_rows and self._count != self._rows.num_rows:
            asked = min(rows, settings.max_rows + 1)
            with as_query_errors():
                self._keep(self._live.fetch(_limited(self._live.query, asked)), asked)
        return _within_limit(self._rows.slice(0, rows))

    def count(self) -> int:
        if self._count is None:
            counting = exp.select(exp.Count(this=exp.Star()).as_("n")).from_("result")
            self._count = int(self.reduce(counting).column(0)[0].as_py())
        return self._count

    def reduce(self, query: exp.Query) -> pa.Table:
        with as_query_errors():
            query = _limited(query, settings.max_rows + 1)
            if self._count == self._rows.num_rows:
                sql = translate(query, "duckdb", {}).sql("duckdb", copy=False)
                return _within_limit(plain_table(locked.query_tables(sql, {"result": self._rows})))
            reduced = _within_limit(self._reduce_in_engine(query))
            self._reductions.append((query.copy(), reduced))
            del self._reductions[REDUCTIONS_CHECKED // 2 : -REDUCTIONS_CHECKED // 2]
            return reduced

    def frame(self) -> pd.DataFrame:
        _check_size(self.count())
        with as_query_errors():
            if self._count != self._rows.num_rows:
                self._fetch_all()
            rows = self._rows
            series = map(_series, rows.columns, self.columns)
            frame = pd.DataFrame(dict(zip(rows.column_names, series, strict=True)), copy=False)
        return marked(frame, (column.name for column in self.columns if column.named_by_data))

    def release(self) -> None:
        """Let go of the data behind the rows that have not been fetched."""
        self._statement, self._reductions = None, []

    @property
    def _live(self) -> Statement:
        if not self._statement:
            raise SourceError(tr("This chart is closed. Ask the question again."))
        return self._statement

    def _fetch_all(self) -> None:
        live, most = self._live, settings.max_rows + 1
        rows = _within_limit(live.fetch(_limited(live.query, most)))
        if changes.is_random(live.query) or not live.is_unchanged():
            self.has_changed = not self._agrees_with(self._plain(rows))
        self._keep(rows, most)

    def _agrees_with(self, rows: pa.Table) -> bool:
        """Whether all that was given out so far is true of these rows."""
        return (
            len(rows) == self._count
            and changes.is_among(self._rows, rows)
            and all(
                changes.is_same_reduction(query, before, self._reduce_in_engine(query))
                for query, before in list(self._reductions)
            )
        )

    def _reduce_in_engine(self, query: exp.Query) -> pa.Table:
        return plain_table(self._live.fetch(self._pushed_down(query)))

    def _plain(self, rows: pa.Table) -> pa.Table:
        rows = plain_table(rows).rename_columns([column.name for column in self.columns])
        for place, column in enumerate(self.columns):
            if column.kind == "boolean":
                rows = rows.set_column(place, column.name, rows.column(place).cast(pa.bool_()))
        return rows

    def _keep(self, rows: pa.Table, asked: int) -> None:
        self._rows = self._plain(rows)
        if rows.num_rows < asked:
            self._count = rows.num_rows
            self.release()

    def _pushed_down(self, query: exp.Query) -> exp.Query:
        rows = self._live.query.copy()
        reorders = query.find(exp.Order, exp.AggFunc, exp.Group)
        if reorders and not any(rows.args.get(key) for key in ("limit", "offset", "distinct")):
            rows.set("order", None)
        names = [exp.to_identifier(column.name, quoted=True) for column in self.columns]
        if any(self._intervals):
            values = [
                fill("EXTRACT(EPOCH FROM :x)" if spans else ":x", x=exp.column(name))
                for name, spans in zip(names, self._intervals, strict=True)
            ]
            alias = exp.TableAlias(
                this=exp.to_identifier("spans"), columns=[n.copy() for n in names]
            )
            rows = exp.select(*values).from_(exp.Subquery(this=rows, alias=alias))
        kinds = {column.name: column.kind for column in self.columns}
        query = translate(query, self._live.dialect, kinds)
        # The source's tables and the steps of its query may have the same names as these.
        for node in query.find_all(exp.Table):
            rename(node, exp.to_identifier(_OURS + node.name))
        for own in query.find_all(exp.CTE):
            own.args["alias"].set("this", exp.to_identifier(_OURS + own.alias))
        step = exp.CTE(
            this=rows, alias=exp.TableAlias(this=exp.to_identifier(_OURS + "result"), columns=names)
        )
        query.set("with_", exp.With(expressions=[step, *query.ctes]))
        return query


def _limited(query: exp.Query, rows: int) -> exp.Query:
    if not (limit := query.args.get("limit")):
        return query.limit(exp.convert(rows))
    count = limit.args.get("expression") or limit.args.get("count")
    if count and count.is_int and not limit.args.get("limit_options"):
        return query if 0 <= count.to_py() <= rows else query.limit(exp.convert(rows))
    return exp.select("*").from_(query.subquery("limited")).limit(exp.convert(rows))


def _check_size(rows: int) -> None:
    if rows > settings.max_rows:
        raise QueryError(
            tr(
                "The result has over {most:,} rows. Filter or group it, or raise the limit with "
                "nv.configure(max_rows=...).",
                most=settings.max_rows,
            )
        )


def _within_limit(rows: pa.Table) -> pa.Table:
    _check_size(rows.num_rows)
    return rows


def _columns(rows: pa.Table, statement: Statement) -> list[Column]:
    """What the engine returned, with what it cannot know taken from the source's columns."""
    reads = {column.name.lower(): column for column in statement.reads}
    zones = {column.zone for column in statement.reads if column.is_temporal}
    selects = statement.query.selects
    is_listed = len(selects) == rows.num_columns and not statement.query.is_star
    names = distinct_names(map(as_written, rows.column_names))
    columns, private = [], made_from_values(names, statement.query, statement.reads)
    for place, name in enumerate(names):
        values = rows.column(place)
        column = column_of(name, values.type)
        if pa.types.is_decimal(values.type):
            column = column_of(name, plain_table(rows.select([place])).schema.types[0])
        node = selects[place].unalias() if is_listed else exp.column(name)
        copied = reads.get(node.name.lower()) if isinstance(node, exp.Column) else None
        while isinstance(node, _KEEPS_UNIT):
            node = node.this
        origin = reads.get(node.name.lower()) if isinstance(node, exp.Column) else None
        if origin and origin.kind == "duration" and column.is_numeric:
            column = replace(column, kind="duration")
        elif origin and origin.order and column.kind == "text":
            column = replace(column, order=origin.order)
        elif copied and copied.kind == "boolean" and column.kind == "integer":
            column = column_of(name, pa.bool_())
        elif column.is_temporal and len(zones) == 1:
            column = replace(column, zone=column.zone or next(iter(zones)))
        if name in private:
            column = replace(column, named_by_data=True)
        columns.append(column)
    return columns


def _series(values: pa.ChunkedArray, column: Column) -> "pd.Series":
    if column.kind == "integer" and values.null_count:
        exact: pd.Series = values.to_pandas(types_mapper={values.type: pd.Int64Dtype()}.get)
        if exact.abs().gt(2**53).any():
            return exact
    # The copy can be written to, and shares nothing with the rows that the chart keeps.
    series: pd.Series = values.to_pandas(date_as_object=False).copy()
    return pd.to_timedelta(series, unit="s") if column.kind == "duration" else series
