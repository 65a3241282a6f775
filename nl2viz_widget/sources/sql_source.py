"""The Source that serves every engine."""

import hashlib
import weakref
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cache, partial

import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.errors import NL2VizError, SourceError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.values import Scalar
from nl2viz_widget.sources import binding, flaws, instants
from nl2viz_widget.sources.catalog import Column, ForeignKey, Profile, StoredValue, Table
from nl2viz_widget.sources.conversions import choose, conversions
from nl2viz_widget.sources.cross_joins import check_cross_joins
from nl2viz_widget.sources.dialects.translate import readable, translate
from nl2viz_widget.sources.engines.engine import Engine, Fetch
from nl2viz_widget.sources.errors import as_query_errors, as_source_errors
from nl2viz_widget.sources.guard import guard, point_at, table_read
from nl2viz_widget.sources.keys import inferred_keys
from nl2viz_widget.sources.knowledge import Knowledge, knowledge_of
from nl2viz_widget.sources.lookup import find_values
from nl2viz_widget.sources.merging import Merging, count_labels
from nl2viz_widget.sources.results import SqlResult, Statement
from nl2viz_widget.sources.samples import Sample
from nl2viz_widget.sources.source import Result, Source


class SqlSource(Source):
    def __init__(self, engine: Engine) -> None:
        self.dialect = engine.dialect
        self._opened: Engine | None = engine
        self._knowledge: Knowledge | None = None
        self._version: Hashable | None = None
        self._is_stale = True
        self._day_first: bool | None = None
        self._merge_labels: bool | None = None
        self._results: weakref.WeakSet[SqlResult] = weakref.WeakSet()

    @property
    def tables(self) -> Mapping[str, Table]:
        return self._known.tables

    def foreign_keys(self) -> Sequence[ForeignKey]:
        known = self._known
        if known.keys is None:
            inferred = inferred_keys(known.tables, known.declared, self._sample)
            known.keys = [*known.declared, *inferred]
        return known.keys

    def profile(self, table: str, column: str) -> Profile:
        with as_query_errors():
            return self._sample(table, column).label_profile

    def find_values(
        self, phrases: Collection[str], tables: Collection[str], *, scan: bool = True
    ) -> list[StoredValue]:
        with as_query_errors():
            searched = [self.tables[name] for name in tables]
            return find_values(phrases, searched, self._sample, self._scan if scan else None)

    def translate(self, query: exp.Query) -> str:
        named = (".".join(part.name for part in node.parts) for node in query.find_all(exp.Table))
        read = filter(None, map(self.tables.get, named))
        kinds = {column.name: column.kind for table in read for column in table.columns}
        with as_query_errors():
            return readable(translate(query, self.dialect, kinds), self.dialect)

    def run(self, sql: str, params: Mapping[str, Scalar] | None = None) -> Result:
        result = SqlResult(self._prepare(self._check(sql), params or {}))
        self._results.add(result)
        return result

    def derive(self, sql: str, params: Mapping[str, Scalar], name: str) -> Source:
        from nl2viz_widget.sources.derived import DerivedSource

        return DerivedSource(self._twin(), sql, params, name)

    def read_dates(self, day_first: bool | None) -> None:
        self._day_first = day_first

    def merge_labels(self, merge: bool | None) -> None:
        self._merge_labels = merge

    def why_not_numbers(self, table: str, column: str) -> str:
        where = partial(self._engine.where, self.tables[table], column)
        return flaws.not_a_number(column, self._sample(table, column).values, where)

    def why_not_joined(self, tables: Collection[str]) -> str:
        return flaws.repeated_key(tables, self.tables, self._sample)

    def why_not_unique(self, table: str, column: str) -> str:
        if self.tables[table].primary_key == (column,) or self._sample(table, column).exact:
            return ""
        repeats = self._known.repeats
        if (table, column) not in repeats:
            with as_query_errors():
                found = self._scan(flaws.commonest_repeat(self.tables[table], column))
            repeats[table, column] = [cell for its in found.columns for cell in its.to_pylist()]
        repeat = repeats[table, column]
        return flaws.duplicate(table, column, *repeat) if repeat else ""

    def refresh(self) -> None:
        self._is_stale = True

    def tables_of(self, sql: str) -> list[str]:
        try:
            nodes = self._check(sql).find_all(exp.Table)
        except NL2VizError:
            return []
        return [
            name for name in dict.fromkeys(map(table_read, nodes)) if name and name in self.tables
        ]

    def fingerprint(self, sql: str | None = None) -> str:
        names = sorted(
            (name, [(column.name, column.kind) for column in self.tables[name].columns])
            for name in (self.tables if sql is None else self.tables_of(sql))
        )
        return hashlib.sha256(ascii(names).encode()).hexdigest()[:16]

    def close(self) -> None:
        for result in self._results:
            result.release()
        self._opened = self._knowledge = None

    @property
    def _engine(self) -> Engine:
        if not self._opened:
            raise SourceError(tr("This chart is closed. Ask the question again."))
        return self._opened

    @property
    def _known(self) -> Knowledge:
        if self._is_stale or not self._knowledge:
            with as_source_errors():
                version = self._engine.version()
                if version is None or version != self._version or not self._knowledge:
                    self._knowledge = self._learn(version)
            self._version, self._is_stale = version, False
        return self._knowledge

    def _learn(self, version: Hashable | None) -> Knowledge:
        return knowledge_of(self._engine, version)

    def _twin(self) -> "SqlSource":
        """A source on the same data, which outlives this one's `close`."""
        twin = SqlSource(self._engine)
        twin.read_dates(self._day_first)
        twin.merge_labels(self._merge_labels)
        return twin

    def _check(self, sql: str) -> exp.Query:
        return guard(sql, self.dialect, self.tables)

    def _sample(self, table: str, column: str) -> Sample:
        with as_query_errors():
            rows = self._engine.sample_rows
            return self._known.sample(self.tables[table], column, self._sampled, rows)

    def _sampled(self, table: Table, columns: Sequence[str], rows: int) -> pa.Table:
        return self._engine.sample(table, columns, rows)

    def _scan(self, query: exp.Query) -> pa.Table:
        """Run a query of our own, written for DuckDB."""
        statement = self._prepare(self._check(self.translate(query)), {})
        return statement.fetch(statement.query)

    def _prepare(self, query: exp.Query, params: Mapping[str, Scalar]) -> Statement:
        tables, engine = self.tables, self._engine
        with as_query_errors():
            check_cross_joins(query, cache(lambda name: engine.size(tables[name])))
            reads = binding.columns_read(query, tables)
            read = [column for columns in reads.values() for column in columns]
            if self.dialect == "sqlite":
                binding.check_quoted_names(query, read)
            utc = {
                (name, column.name): instant
                for name, columns in reads.items()
                for column in columns
                if column.kind == "datetime" and (instant := engine.instant(tables[name], column))
            }
            if utc:
                query = instants.subtract_as_instants(query, tables, utc.keys())
            if self.dialect == "duckdb":
                instants.put_zones_back(query, read)
                binding.take_years_of_plain_times(query, read)
            binding.mix_durations_with_times(query, read)
            zone = next((column.zone for column in read if column.zone), None)
            binding.put_parameters(query, params, self.dialect, zone)
            nodes = list(query.find_all(exp.Table))
            fetch = engine.snapshot(reads, instants.instants_by_table(nodes, tables))
            count = partial(self._label_counts, fetch)
            merging = Merging(query, reads, tables, self._merge_labels, self._sample, count)
            notes: list[str] = []
            for name, columns in reads.items():
                table = tables[name]
                notes += [note() for note in table.notes]
                values = [self._value(table, c, fetch, merging, notes) for c in columns]
                for column in columns:
                    notes += _notes_on(column)
                    if column.order and self.dialect == "duckdb":
                        binding.compare_by_rank(query, column)
                for node in (node for node in nodes if table_read(node) == name):
                    listed = values + [
                        utc[name, own].as_(instants.instant_name(own), quoted=True)
                        for own in instants.instants_read(node)
                    ]
                    if any(isinstance(value, exp.Alias) for value in listed):
                        view = exp.select(*listed).from_(point_at(table.reference(), table))
                        binding.read_through(node, view)
            notes = list(dict.fromkeys([*notes, *merging.notes]))
            is_unchanged = partial(engine.is_unchanged, reads, self._version)
            return Statement(query, self.dialect, fetch, read, notes, merging.offers, is_unchanged)

    def _label_counts(self, fetch: Fetch, table: Table, column: Column) -> Mapping[str, int]:
        counted, key = self._known.label_counts, (table.name, column.name)
        if key not in counted:
            counted[key] = count_labels(fetch, table, column)
        return counted[key]

    def _value(
        self, table: Table, column: Column, fetch: Fetch, merging: Merging, notes: list[str]
    ) -> exp.Expr:
        """What to select so that the column is what the catalog says it is."""
        engine, stored = self._engine, exp.column(column.name, quoted=True)
        if column.fault:
            raise SourceError(column.fault())
        value = engine.stored(table, column) or merging.value(table, column)
        if column.order and self.dialect == "duckdb":
            value = binding.enum_of(stored, column)
        elif column.spelling:
            checked, key = self._known.conversions, (table.name, column.name)
            if key not in checked:
                checked[key] = conversions(engine, fetch, table, column)
            if checked[key]:
                conversion = choose(column, checked[key], self._day_first)
                notes += conversion.notes(column.name)
                value = engine.read(column, conversion.spelling)
        return exp.alias_(value, column.name, quoted=True, copy=False) if value else stored


def _notes_on(column: Column) -> Iterator[str]:
    yield from (note() for note in column.notes)
    if column.zone:
        yield tr("{column} is in {zone} time.", column=column.name, zone=column.zone)
    if column.kind == "duration":
        yield tr("{column} is measured in seconds.", column=column.name)
