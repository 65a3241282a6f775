"""What an analyst knows about a source's columns before any question is asked."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from nl2viz_widget.core.errors import NeedsClarification
from nl2viz_widget.query.joins import Paths, Step
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import Arithmetic, Bucket, ColumnRef, Constant, Reading, Term
from nl2viz_widget.query.walk import find, is_per_row
from nl2viz_widget.semantics.names import names_amount, names_identifier
from nl2viz_widget.sources.catalog import Column, ForeignKey, Profile
from nl2viz_widget.sources.source import Source
from nl2viz_widget.text.spelling import has_trait, split_name, traits
from nl2viz_widget.text.vectors import name_words

# Whole numbers with no more values than this can be the bars of a chart.
FEW_VALUES = 12
# Tables that lie further apart than this are not related.
MOST_JOINS = 6
_FLAGS = (
    ("n", "y"), ("no", "yes"), ("f", "t"), ("false", "true"), ("否", "是"), ("いいえ", "はい"),
    ("なし", "あり"), ("無", "有"),
)  # fmt: skip


class Columns:
    def __init__(self, source: Source) -> None:
        self.source, self.tables = source, source.tables
        self._profiles: dict[ColumnRef, Profile] = {}
        self._joins: dict[tuple[str, ...], list[Step] | None] = {}

    @cached_property
    def place(self) -> dict[str, int]:
        return {table: place for place, table in enumerate(self.tables)}

    @cached_property
    def keys(self) -> Sequence[ForeignKey]:
        return self.source.foreign_keys() if len(self.tables) > 1 else ()

    @cached_property
    def paths(self) -> Paths:
        return Paths(self.source, ())

    @cached_property
    def _targets(self) -> dict[tuple[str, str], str]:
        return {(k.table, k.columns[0]): k.target for k in self.keys if len(k.columns) == 1}

    def column(self, ref: ColumnRef) -> Column:
        return self.tables[ref.table].column[ref.column]

    def columns(self, table: str) -> list[ColumnRef]:
        return [ColumnRef(table=table, column=name) for name in self.tables[table].column]

    def profile(self, ref: ColumnRef) -> Profile:
        if ref not in self._profiles:
            self._profiles[ref] = self.source.profile(ref.table, ref.column)
        return self._profiles[ref]

    def holds(self, reading: Reading) -> bool:
        """Whether all that an earlier reading names is still there."""
        return reading.table in self.tables and all(
            ref.table in self.tables and ref.column in self.tables[ref.table].column
            for ref in find(ColumnRef, reading)
        )

    def joins(self, tables: Sequence[str]) -> list[Step] | None:
        """The steps from the first table to the others, or None where no keys link them."""
        key = tuple(dict.fromkeys(tables))
        if key not in self._joins:
            try:
                is_near = len(key) < 2 or set(key) <= self._within_reach(key[0])
                self._joins[key] = self.paths.connect(key[:1], key) if is_near else None
            except NeedsClarification:
                self._joins[key] = None
        return self._joins[key]

    def _within_reach(self, table: str) -> set[str]:
        reached, edge = {table}, {table}
        for _ in range(MOST_JOINS):
            edge = {other for its in edge for other in self._neighbours[its]} - reached
            reached |= edge
        return reached

    @cached_property
    def _neighbours(self) -> dict[str, set[str]]:
        neighbours = defaultdict(set)
        for key in self.keys:
            neighbours[key.table].add(key.target)
            neighbours[key.target].add(key.table)
        return neighbours

    def fans_out(self, table: str, other: str) -> bool:
        return any(step.fans_out for step in self.joins([table, other]) or ())

    def near(self, tables: Iterable[str]) -> Iterator[str]:
        """These tables, then those that they point to, then those that point to them."""
        named = dict.fromkeys(tables)
        yield from named
        yield from (k.target for k in self.keys if k.table in named and k.target not in named)
        yield from (k.table for k in self.keys if k.target in named and k.table not in named)

    def target(self, term: Term) -> str | None:
        """The table that a foreign key points to."""
        return self._targets.get((term.table, term.column)) if isinstance(term, ColumnRef) else None

    def is_temporal(self, term: Term) -> bool:
        return kind_of(term, self.source) in ("date", "datetime")

    def is_numeric(self, term: Term) -> bool:
        return kind_of(term, self.source) in ("integer", "float", "duration")

    def is_text(self, term: Term) -> bool:
        return kind_of(term, self.source) == "text"

    def is_identifier(self, term: Term) -> bool:
        if not isinstance(term, ColumnRef):
            return False
        if names_identifier(term.column) or self.target(term):
            return True
        if self.tables[term.table].primary_key == (term.column,):
            return self.is_numeric(term)
        return self.column(term).kind == "integer" and self._numbers_things(term)

    def _numbers_things(self, ref: ColumnRef) -> bool:
        """Whole numbers under the name of a thing, as `flight` and `store` may be."""
        words = name_words(ref.column)
        return len(words) == 1 and has_trait(words[0], "thing")

    def is_year(self, term: Term) -> bool:
        if isinstance(term, Bucket):
            return term.grain == "year"
        if not isinstance(term, ColumnRef) or not self.is_numeric(term):
            return False
        if "year" not in (its := traits(term.column)):
            # "Born" and "edition" are years by their values.
            if its & {"additive", "intensive", "identifier"} or self.column(term).kind != "integer":
                return False
            profile = self.profile(term)
            return profile.distinct > 1 and profile.low >= 1700 and 1900 < profile.high <= 2050
        # "years_employed" is a length of time.
        low = self.profile(term).low
        return len(split_name(term.column)) == 1 != term.column.endswith("s") or (low or 0) > 1000

    def is_time(self, term: Term) -> bool:
        """A date, or a year, month or hour that is stored as a number or a name."""
        if isinstance(term, Bucket) or self.is_temporal(term) or self.is_year(term):
            return is_per_row(term)
        if not isinstance(term, ColumnRef) or term.column.casefold().endswith("s"):
            return False
        words = split_name(term.column)
        return has_trait("".join(words), "calendar") or (
            len(words) > 1 and has_trait(words[0], "calendar") and has_trait(words[1], "joiner")
        )

    def is_quantity(self, term: Term) -> bool:
        """A number of each row that can be summed or averaged, unlike an id, year or postcode."""
        return (
            is_per_row(term)
            and self.is_numeric(term)
            and not (self.is_time(term) or self.is_identifier(term))
            and self.yes(term) is None
        )

    def is_measure(self, term: Term) -> bool:
        return not is_per_row(term) or self.is_quantity(term)

    def is_additive(self, term: Term) -> bool:
        """Whether a group's value is the sum of its rows' values, and not their mean."""
        if isinstance(term, Arithmetic):
            sides = [self.is_additive(term.left), self.is_additive(term.right)]
            return term.operator != "/" and any(sides)
        if not isinstance(term, ColumnRef):
            return False
        return names_amount(term.column)

    def is_discrete(self, term: Term) -> bool:
        if not isinstance(term, ColumnRef) or self.column(term).kind != "integer":
            return False
        profile = self.profile(term)
        return profile.distinct <= min(FEW_VALUES, profile.rows / 3)

    def distinct(self, term: Term) -> float:
        """How many values it has; a computed term may have any number."""
        return self.profile(term).distinct if isinstance(term, ColumnRef) else math.inf

    def uniqueness(self, term: Term) -> float:
        """1 where no value repeats."""
        if not isinstance(term, ColumnRef):
            return 0.0
        profile = self.profile(term)
        return profile.distinct / max(profile.rows - profile.nulls, 1)

    def names_rows(self, term: Term) -> bool:
        """It is what the rows of its table are called."""
        if not isinstance(term, ColumnRef) or not self.is_text(term):
            return False
        table = self.tables[term.table]
        if table.primary_key and "label" in traits(term.column) and not self.target(term):
            return self.uniqueness(term) > 0.6
        is_first = table.columns[0].name == term.column and not self.is_identifier(term)
        return is_first and self.profile(term).distinct > 50 and self.uniqueness(term) > 0.7

    def yes(self, term: Term) -> Constant | None:
        """How a column of only yes and no spells its yes."""
        answers = self.answers(term)
        is_flag = answers and (answers[True] == Constant(value=True) or self.distinct(term) <= 2)
        return answers[True] if answers and is_flag else None

    def answers(self, term: Term) -> tuple[Constant | None, Constant] | None:
        """How a column spells no and yes. It may hold a few other answers too."""
        kind = self.column(term).kind if isinstance(term, ColumnRef) else None
        if kind == "boolean":
            return Constant(value=False), Constant(value=True)
        if not isinstance(term, ColumnRef) or kind not in ("integer", "float", "text"):
            return None
        profile = self.profile(term)
        if kind != "text":
            is_flag = (profile.distinct, profile.low, profile.high) == (2, 0, 1)
            return (Constant(value=0), Constant(value=1)) if is_flag else None
        spellings = {str(value).casefold(): Constant(value=value) for value in profile.values[:5]}
        for no, yes in _FLAGS if profile.distinct <= 4 else ():
            if yes in spellings and (no in spellings or profile.distinct == 1):
                return spellings.get(no), spellings[yes]
        return None

    def label(self, table: str) -> ColumnRef:
        """The column by which people know a table's rows."""
        own = set(split_name(table))

        def fitness(ref: ColumnRef) -> tuple[bool, ...]:
            words = set(split_name(ref.column))
            is_text = self.is_text(ref) and not self.target(ref)
            rest = {word for word in words - own if not has_trait(word, "label")}
            is_label = is_text and "label" in traits(ref.column)
            is_key = self.tables[table].primary_key == (ref.column,)
            describes = is_text and not self.is_identifier(ref) and bool(words & own)
            return (
                is_text and not rest,
                is_label,
                describes,
                is_key,
                self.is_identifier(ref),
                is_text,
            )

        return max(self.columns(table), key=fitness)

    def key(self, table: str) -> tuple[ColumnRef, ...]:
        return tuple(ColumnRef(table=table, column=c) for c in self.tables[table].primary_key)

    def times(self, tables: Iterable[str]) -> list[ColumnRef]:
        """The columns that say when, in the nearest table that has any. The likeliest is first."""
        for table in self.near(tables):
            columns = self.tables[table].columns
            refs = [ColumnRef(table=table, column=c.name) for c in columns if c.is_temporal]
            if refs:
                return sorted(refs, key=lambda ref: _timeliness(ref.column), reverse=True)
            calendar = [c.name for c in columns if traits(c.name) & {"year", "calendar"}]
            refs = [ref for c in calendar if self.is_time(ref := ColumnRef(table=table, column=c))]
            if refs:
                return sorted(refs, key=self.is_year, reverse=True)
        return []

    def span(self, ref: ColumnRef) -> dt.timedelta:
        profile = self.profile(ref)
        known = isinstance(profile.low, dt.date) and isinstance(profile.high, dt.date)
        return profile.high - profile.low if known else dt.timedelta()


def _timeliness(name: str) -> int:
    its = traits(name)
    return (len(split_name(name)) == 1) + ("main_time" in its) - 2 * ("side_time" in its)
