"""What one SELECT can see, and the SQL for a term within it."""

import datetime as dt
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from nl2viz_widget.core.errors import QueryError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.values import Scalar
from nl2viz_widget.query import dates
from nl2viz_widget.query.joins import Paths, Step
from nl2viz_widget.query.kinds import column_of, is_temporal, kind_of
from nl2viz_widget.query.names import Names
from nl2viz_widget.query.reading import (
    Ago,
    Arithmetic,
    Bin,
    Bucket,
    ColumnRef,
    Condition,
    Constant,
    FullName,
    Missing,
    Nested,
    Ranges,
    Reading,
    Related,
    SpelledTime,
    Split,
    Term,
)
from nl2viz_widget.query.spelled import time_sql
from nl2viz_widget.query.walk import find
from nl2viz_widget.sources.dialects.template import fill
from nl2viz_widget.sources.source import Source

SECONDS_A_DAY = 86400
# Arithmetic on these overflows where the same numbers in a wider column would not.
NARROW_INTEGERS = {"TINYINT", "SMALLINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"}
_WHOLE_EDGE = "CAST(FLOOR(:x / :width) * :width AS BIGINT)"
# The small term keeps 0.3 / 0.1 from falling into the bin below.
_FRACTIONAL_EDGE = "ROUND(FLOOR(:x / :width + 1e-9) * :width, 9)"


@dataclass
class Context:
    """What the parts of one query share. A nested reading has its own paths and names."""

    source: Source
    paths: Paths
    names: Names
    subquery: Callable[[Reading], exp.Select]
    # As `subquery`, with all the reading's columns.
    whole_subquery: Callable[[Reading], exp.Select]
    condition: Callable[[Sequence[Condition], "Scope"], exp.Expr]
    params: dict[str, Scalar]
    notes: list[str]
    steps: dict[str, exp.Query]

    def constant(self, value: Scalar, private: bool = False) -> exp.Expr:
        if private:
            same = (n for n, v in self.params.items() if v == value and type(v) is type(value))
            name = next(same, f"value_{len(self.params) + 1}")
            self.params[name] = value
            return exp.Placeholder(this=name)
        if isinstance(value, dt.date):
            kind = "TIMESTAMP" if isinstance(value, dt.datetime) else "DATE"
            return exp.cast(exp.Literal.string(str(value)), kind)
        if isinstance(value, float) and not math.isfinite(value):
            return exp.cast(exp.Literal.string(str(value)), "DOUBLE")
        return exp.convert(value)

    def table(self, name: str) -> exp.Table:
        table = self.source.tables[name].reference()
        if self.alias(name) != table.name:
            table.set("alias", exp.TableAlias(this=identifier(self.alias(name))))
        return table

    def alias(self, table: str) -> str:
        """Two schemas may each have a table of one name."""
        return table.replace(".", "_") if self.source.tables[table].schema else table

    def link(self, step: Step) -> exp.Expr:
        """The condition of a join. The user is told of a key that nobody declared."""
        self.paths.check(step)
        key = step.key
        if key.inferred:
            note = tr(
                "Joined {table} to {target} on {columns} = {target_columns}, "
                "a key inferred from the data.",
                table=key.table,
                target=key.target,
                columns=", ".join(key.columns),
                target_columns=", ".join(key.target_columns),
            )
            self.notes.append(note)
        near, far = self.alias(key.table), self.alias(key.target)
        pairs = zip(key.columns, key.target_columns, strict=True)
        return exp.and_(*(column(a, near).eq(column(b, far)) for a, b in pairs))

    def step(self, name: str, query: exp.Query) -> exp.Table:
        """Name a query in the WITH clause, so that the next step can read it."""
        taken = {other.casefold() for other in (*self.source.tables, *self.steps)}
        while name.casefold() in taken:
            name += "_"
        self.steps[name] = query
        return exp.table_(name, quoted=True)


@dataclass(frozen=True)
class Scope:
    context: Context
    # The FROM clause and all that follows it, with nothing selected yet.
    select: exp.Select
    # The tables whose columns can be read, the one whose rows these are first.
    tables: tuple[str, ...] = ()
    # Terms that are worked out already.
    known: Mapping[Term, exp.Expr] = field(default_factory=dict)

    def sql(self, term: Term) -> exp.Expr:
        if term in self.known:
            return self.known[term].copy()
        match term:
            case ColumnRef() if term.table in self.tables:
                return column(term.column, self.context.alias(term.table))
            case Constant():
                return self.context.constant(term.value, term.private)
            case Ago():
                return dates.ago(term)
            case Bucket() if is_temporal(term.of, self.context.source):
                return dates.bucket(self.sql(term.of), term.grain)
            case Bucket():  # the column holds years or hours already
                return self.sql(term.of)
            case Arithmetic():
                return self._arithmetic(term)
            case Nested():
                return self.context.subquery(term.reading).subquery()
            case SpelledTime() | FullName() | Bin() | Ranges() | Split():
                return self._derived(term)
        message = tr(
            "{name} has no single value in each group. Ask for its total or its average.",
            name=self.context.names[term],
        )
        raise QueryError(message)

    def number(self, term: Term) -> exp.Expr:
        """True counts as 1, as it does in pandas."""
        boolean = kind_of(term, self.context.source) == "boolean"
        return exp.cast(self.sql(term), "INT") if boolean else self.sql(term)

    def selecting(self, terms: Iterable[Term]) -> exp.Select:
        names = self.context.names
        return self.select.select(*(named(self.sql(t), names[t]) for t in dict.fromkeys(terms)))

    def then(self, name: str, terms: Iterable[Term]) -> "Scope":
        """Make this a step that gives these terms, and go on from its result."""
        terms = list(terms)
        return reading_from(self.context, name, self.selecting(terms), terms)

    def _derived(self, term: SpelledTime | FullName | Bin | Ranges | Split) -> exp.Expr:
        match term:
            case SpelledTime():
                return time_sql(term, list(map(self.sql, term.columns)), self.context.source)
            case FullName():
                first, last = map(self.sql, term.names)
                return fill("TRIM(COALESCE(:a, '') || ' ' || COALESCE(:b, ''))", a=first, b=last)
            case Bin():
                edge = _WHOLE_EDGE if isinstance(term.width, int) else _FRACTIONAL_EDGE
                return fill(edge, x=self.number(term.binned), width=term.width)
            case Ranges():
                edges = [exp.convert(edge) for edge in term.edges]
                return numbered_range(self.number(term.ranged), edges, exp.LT)
        test = self.context.condition([term.split], self)
        case = exp.case().when(test, exp.convert(1))
        # A row that cannot be tested is on neither side.
        for ref in find(ColumnRef, term.split, outside=(Missing, Related)):
            case = case.when(self.sql(ref).is_(exp.null()), exp.null())
        return case.else_(exp.convert(2))

    def _arithmetic(self, term: Arithmetic) -> exp.Expr:
        source, sides = self.context.source, (term.left, term.right)
        left, right = map(self._operand, sides)
        if term.operator == "-" and all(is_temporal(side, source) for side in sides):
            if all(kind_of(side, source) == "date" for side in sides):
                return dates.between("day", right, left)
            return dates.between("second", right, left) / SECONDS_A_DAY
        if term.operator == "/":
            return ratio(left, right)
        return {"+": left.__add__, "-": left.__sub__, "*": left.__mul__}[term.operator](right)

    def _operand(self, term: Term) -> exp.Expr:
        source = self.context.source
        if isinstance(term, ColumnRef) and column_of(term, source).sql_type in NARROW_INTEGERS:
            return exp.cast(self.sql(term), "BIGINT")
        return self.number(term)


def reading_from(context: Context, name: str, query: exp.Query, terms: Iterable[Term]) -> Scope:
    table = context.step(name, query)
    known = {term: column(context.names[term], table.name) for term in terms}
    return Scope(context, exp.Select().from_(table), known=known)


def numbered_range(value: exp.Expr, edges: Sequence[exp.Expr], below: type[exp.Expr]) -> exp.Expr:
    """1 below the first edge, 2 below the second, and so on."""
    case = exp.case()
    for number, edge in enumerate(edges, 1):
        case = case.when(below(this=exp.paren(value), expression=edge), exp.convert(number))
    return case.when(exp.not_(exp.paren(value).is_(exp.null())), exp.convert(len(edges) + 1))


def ratio(top: exp.Expr, bottom: exp.Expr) -> exp.Expr:
    """As in DuckDB, `/` never rounds. Dividing by zero gives a gap."""
    return top / exp.Nullif(this=bottom, expression=exp.Literal.number(0))


def identifier(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=True)


def column(name: str, table: str | None = None) -> exp.Expr:
    return exp.column(name, table, quoted=True)


def named(value: exp.Expr, name: str) -> exp.Expr:
    if isinstance(value, exp.Column) and value.name == name:
        return value
    return exp.Alias(this=value, alias=identifier(name))
