"""Read the spellings of one label as one, or name those that a query keeps apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.arrow import counts_of, kind_of, plain
from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.engines.engine import Fetch, Reads
from nl2viz_widget.sources.guard import point_at
from nl2viz_widget.sources.keys import SampleOf
from nl2viz_widget.sources.labels import find_variants, repeats_a_key

Counts = Mapping[str, int]

# A column with more distinct values than this holds no labels.
MOST_LABELS = 200_000
# Of `SELECT *` on a wider table, only the columns that the query names are looked at.
MOST_COLUMNS = 20
_TESTS = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In)


class _Labels(NamedTuple):
    """Columns that share a name or are joined, and so must spell each label alike."""

    columns: list[tuple[Table, Column]]
    are_joined: bool

    @property
    def name(self) -> str:
        return self.columns[0][1].name

    @property
    def names(self) -> set[str]:
        return {column.name.lower() for _, column in self.columns}


class Merging:
    """For one query. `wanted` is the user's choice: with None, only a file's labels are merged."""

    def __init__(
        self,
        query: exp.Query,
        reads: Reads,
        tables: Mapping[str, Table],
        wanted: bool | None,
        sample: SampleOf,
        count: Callable[[Table, Column], Counts],
    ) -> None:
        self.notes: list[str] = []
        self._sample, self._count = sample, count
        self._drawn_as: dict[tuple[str, str], dict[str, str]] = {}
        self._apart: list[_Labels] = []
        self._named = {column.name.lower() for column in query.find_all(exp.Column)}
        self._shows_all = not query.find(exp.Limit, exp.Fetch, exp.Where, exp.Having, exp.Join)
        for labels in _label_columns(query, reads, tables) if wanted is not False else ():
            in_files = all(table.is_file for table, _ in labels.columns)
            if not ((wanted or in_files) and self._merge(labels, query, asked=bool(wanted))):
                self._apart += [] if wanted else [labels]

    def value(self, table: Table, column: Column) -> exp.Expr | None:
        """What to select in place of a column whose labels are merged."""
        if not (drawn_as := self._drawn_as.get((table.name, column.name))):
            return None
        stored = exp.column(column.name, quoted=True)
        ifs = [exp.If(this=exp.convert(a), true=exp.convert(b)) for a, b in drawn_as.items()]
        # IN is looked up by hash, so most rows skip the long list of cases.
        return fill(
            "CASE WHEN :is_other THEN :first ELSE :x END",
            is_other=stored.isin(*map(exp.convert, drawn_as)),
            first=exp.Case(this=stored, ifs=ifs, default=stored.copy()),
            x=stored,
        )

    def offers(self, rows: pa.Table) -> list[str]:
        """A note for each column that was left with variants. `rows` are the result's first."""
        notes = []
        for labels in self._apart:
            shown = [rows[name] for name in rows.column_names if name.lower() in labels.names]
            counts = _summed([counts_of(v) for v in shown if kind_of(v.type) == "text"])
            if labels.names & self._named and not (shown and self._shows_all):
                samples = (self._sample(table.name, c.name) for table, c in labels.columns)
                counts = _summed([counts, *(counts_of(sample.values) for sample in samples)])
            if (found := find_variants(labels.name, counts)).groups:
                notes.append(
                    tr(
                        "{column} has labels that are spelled in several ways: {labels}. "
                        "Say “merge labels” to draw each as one.",
                        column=labels.name,
                        labels=found.listed(),
                    )
                )
        return notes

    def _merge(self, labels: _Labels, query: exp.Query, asked: bool) -> bool:
        """Whether that settles these columns."""
        samples = [self._sample(table.name, column.name) for table, column in labels.columns]
        # Counting every value of a large column of names or remarks would be slow.
        if not asked and any(not s.exact and s.repeats < s.profile.distinct for s in samples):
            return False
        each = [
            counts_of(sample.values) if sample.exact else self._count(*pair)
            for sample, pair in zip(samples, labels.columns, strict=True)
        ]
        found = find_variants(labels.name, _summed(each))
        if not (drawn_as := found.drawn_as):
            return True
        if not (asked or found.are_words):
            return False
        if labels.are_joined and any(repeats_a_key(counts, drawn_as) for counts in each):
            self.notes.append(
                tr(
                    "{column} has keys that are spelled in several ways, and they are joined as "
                    "they stand: {labels}.",
                    column=labels.name,
                    labels=found.listed(),
                )
            )
            return True
        self._drawn_as |= {(table.name, c.name): drawn_as for table, c in labels.columns}
        for literal in list(_compared_with(query, labels.names)):
            literal.set("this", drawn_as.get(literal.name, literal.name))
        self.notes.append(found.merged_note(labels.name))
        return True


def count_labels(fetch: Fetch, table: Table, column: Column) -> Counts:
    stored = exp.column(column.name, quoted=True)
    query = exp.select(stored, exp.Count(this=exp.Star()).as_("nl2viz_rows"))
    query = query.from_(point_at(table.reference(), table)).group_by(exp.convert(1))
    labels, counts = map(plain, fetch(query.limit(MOST_LABELS + 1)).columns)
    pairs = zip(labels.to_pylist(), counts.to_pylist(), strict=True)
    return dict(pairs) if len(labels) <= MOST_LABELS else {}


def _label_columns(query: exp.Query, reads: Reads, tables: Mapping[str, Table]) -> list[_Labels]:
    named = {identifier.name.lower() for identifier in query.find_all(exp.Identifier)}
    same: dict[str, frozenset[str]] = {}
    for names in _joined_names(query):
        linked = frozenset(names).union(*(same.get(name, ()) for name in names))
        same |= dict.fromkeys(linked, linked)
    found = defaultdict(list)
    for table, columns in reads.items():
        for column in columns:
            name = column.name.lower()
            is_used = name in named or len(columns) <= MOST_COLUMNS
            if column.kind == "text" and is_used and not column.order:
                found[same.get(name, name)].append((tables[table], column))
    return [_Labels(columns, not isinstance(key, str)) for key, columns in found.items()]


def _joined_names(query: exp.Query) -> Iterator[list[str]]:
    for test in query.find_all(*_TESTS):
        inner = test.args.get("query")
        sides = [test.this, *(inner.selects if inner else [test.expression])]
        if all(isinstance(side, exp.Column) for side in sides):
            yield [side.name.lower() for side in sides]
    for join in query.find_all(exp.Join):
        yield from ([name.name.lower()] for name in join.args.get("using") or ())


def _compared_with(query: exp.Query, names: set[str]) -> Iterator[exp.Expr]:
    for test in query.find_all(*_TESTS, exp.Case):
        sides = list(test.iter_expressions())
        if isinstance(test, exp.Case):
            sides = [test.this, *(branch.this for branch in test.args["ifs"])] if test.this else []
        if any(isinstance(side, exp.Column) and side.name.lower() in names for side in sides):
            yield from (side for side in sides if side.is_string)


def _summed(each: Sequence[Counts]) -> Counts:
    total: Counter[str] = Counter()
    for counts in each:
        total.update(counts)
    return total
