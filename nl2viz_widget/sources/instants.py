"""Zoned times are read as their clock shows them, but subtracted and compared as instants.

A clock shows some times twice, and text keeps no zone to put back. So the instant comes from the
table, as a column of its own, through every subquery between the table and the subtraction.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlglot import exp

from nl2viz_widget.sources.catalog import Column, Table
from nl2viz_widget.sources.dialects.reading import icu_zone
from nl2viz_widget.sources.dialects.template import fill, put
from nl2viz_widget.sources.guard import table_read
from nl2viz_widget.sources.lineage import Lineage, Origin, column_of

# The columns whose instant can be read: a table's name, and a column's.
Zoned = Container[tuple[str, str]]

# The parameter that holds `:now` in UTC.
NOW = "now in UTC"

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_DIFFERENCES = (exp.Sub, exp.DateDiff, exp.TimestampDiff, exp.Anonymous)
# Days and months are counted on the calendar.
_CLOCK_UNITS = ("hour", "minute", "second", "millisecond", "microsecond")
# Each gives the time that is its first operand, or that time on a scale of numbers.
_KEEPING = (
    exp.Paren, exp.Alias, exp.Min, exp.Max, exp.Avg, exp.Median, exp.AnyValue, exp.First, exp.Last,
    exp.FirstValue, exp.LastValue, exp.NthValue, exp.ArgMin, exp.ArgMax, exp.Window, exp.Filter,
    exp.IgnoreNulls, exp.Round, exp.Floor, exp.TimeToUnix, exp.UnixToTime, exp.UnixSeconds,
    exp.UnixMillis, exp.UnixMicros, exp.TsOrDsToTimestamp,
)  # fmt: skip
_KEEPING_NAMES = ("julianday", "unixepoch", "datetime", "epoch_us", "epoch_ns")


def instant_name(column: str) -> str:
    return f"nl2viz_utc {column}"


def instants_read(node: exp.Table) -> list[str]:
    """The columns of which this use of a table must also give the instant."""
    return list(node.meta.get("instants", ()))


def instants_by_table(
    nodes: Sequence[exp.Table], tables: Mapping[str, Table]
) -> dict[str, list[Column]]:
    found: dict[str, list[Column]] = {}
    for table, name in {(table_read(n) or "", name) for n in nodes for name in instants_read(n)}:
        found.setdefault(table, []).append(tables[table].column[name])
    return found


def subtract_as_instants(query: exp.Query, tables: Mapping[str, Table], zoned: Zoned) -> exp.Query:
    if not any(map(_times_in, query.find_all(*_DIFFERENCES, *_COMPARISONS))):
        return query
    changed = query.copy()
    lineage = Lineage(changed, tables)
    if not lineage.spell_out_stars():
        return query
    instants, is_changed = _Instants(lineage, zoned), False
    for node in list(changed.find_all(*_DIFFERENCES, *_COMPARISONS)):
        times = _times_in(node)
        if times and all(map(instants.is_known, times)):
            with _keeping_the_calendar(node):
                instants.use(times)
            is_changed = True
    return changed if is_changed else query


def put_zones_back(query: exp.Query, read: Sequence[Column]) -> None:
    """In DuckDB, for the columns whose way from their table cannot be followed, as in a PIVOT."""
    zones = {column.name.lower(): column.zone for column in read if column.zone}
    for node in list(query.find_all(*_DIFFERENCES, *_COMPARISONS)) if zones else ():
        times = _times_in(node)
        named = [zones.get(time.name.lower(), "") for time in times]
        if times and all(named):
            instant = "TIMEZONE('UTC', TIMEZONE(:zone, CAST(:x AS TIMESTAMP)))"
            with _keeping_the_calendar(node):
                for time, zone in zip(times, named, strict=True):
                    time.replace(fill(instant, x=time, zone=icu_zone(zone)))


@contextmanager
def _keeping_the_calendar(node: exp.Expr) -> Iterator[None]:
    """Around the change of a node's times to instants. An `age` still counts its months and days
    on the calendar, which is not UTC's, and gains the time by which the clock was put back."""
    is_age = isinstance(node, exp.Anonymous) and node.name.lower() == "age"
    clocks = [time.copy() for time in node.expressions] if is_age else []
    yield
    if is_age:
        times = [exp.cast(time, "TIMESTAMP") for time in (*clocks, *node.expressions)]
        age = "(AGE(:a, :b) + ((:utc_a - :a) - (:utc_b - :b)))"
        elapsed = fill(age, **dict(zip(("a", "b", "utc_a", "utc_b"), times, strict=True)))
        for part in elapsed.walk():
            part.meta["is_elapsed"] = True
        node.replace(elapsed)


def _times_in(node: exp.Expr) -> list[exp.Expr]:
    """What a difference or comparison sets against each other, if those could all be times."""
    operands = [side for side in node.iter_expressions() if side.arg_key != "unit"]
    if isinstance(node, exp.Anonymous):
        operands = _subtracted(node.name.lower(), operands)
    if _counts_days(node) or node.meta.get("is_elapsed"):
        return []
    sides = list(map(_times, operands))
    times = [time for side in sides for time in side]
    # A filter on `:now` stays as it is, so that it can use an index.
    is_filter = isinstance(node, _COMPARISONS) and any(map(_is_now, times))
    return times if all(sides) and not is_filter else []


def _subtracted(function: str, arguments: list[exp.Expr]) -> list[exp.Expr]:
    """The two times, if a function that sqlglot does not know gives the time between them."""
    match function, arguments:
        case "age", [_, _]:
            return arguments
        case "date_sub" | "datesub", [unit, start, end] if _is_on_clock(unit.name):
            return [start, end]
    return []


def _counts_days(node: exp.Expr) -> bool:
    has_unit = isinstance(node, exp.DateDiff | exp.TimestampDiff)
    return has_unit and not _is_on_clock(node.text("unit"))


def _is_on_clock(unit: str) -> bool:
    return unit.lower().removesuffix("s") in _CLOCK_UNITS


def _times(value: exp.Expr) -> list[exp.Expr]:
    """The columns whose time a value is; none if it is anything else, such as a time's month."""
    if isinstance(value, exp.Column) or _is_now(value):
        return [value]
    parts = [_times(part) for part in _operands(value) if not isinstance(part, exp.Null)]
    return [time for part in parts for time in part] if all(parts) else []


def _is_now(value: exp.Expr) -> bool:
    return isinstance(value, exp.Placeholder) and value.name == "now"


def _operands(value: exp.Expr) -> list[exp.Expr]:
    """Those that a value passes on as times."""
    match value:
        case _ if isinstance(value, _KEEPING):
            return [value.this]
        case exp.Lag() | exp.Lead():
            return list(filter(None, [value.this, value.args.get("default")]))
        case exp.Coalesce() | exp.Least() | exp.Greatest():
            return list(value.iter_expressions())
        case exp.Case():
            results = [branch.args["true"] for branch in value.args["ifs"]]
            return list(filter(None, [*results, value.args.get("default")]))
        case exp.Subquery(this=exp.Select(expressions=[only])):
            return [only]
        case exp.Cast() if value.is_type(*exp.DataType.NUMERIC_TYPES, "timestamp", "timestampntz"):
            return [value.this]
        case exp.Extract() if value.name.lower() == "epoch":
            return [value.expression]
        case exp.TimeToStr() if value.text("format") == "%s":
            return [value.this]
        case exp.Anonymous(expressions=[only]) if value.name.lower() in _KEEPING_NAMES:
            return [only]
        case exp.Anonymous(expressions=[part, time]) if part.name.lower() == "epoch":
            return [time]
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div() | exp.TimestampDiff():
            sides = (value.this, value.expression)
            scaled = [side for side in sides if not isinstance(side, exp.Literal)]
            return scaled if len(scaled) == 1 and not _counts_days(value) else []
    return []


class _Instants:
    def __init__(self, lineage: Lineage, zoned: Zoned) -> None:
        self._lineage, self._zoned = lineage, zoned
        self._known: dict[tuple[int, int], bool] = {}
        self._added: dict[tuple[int, int], str] = {}

    def is_known(self, time: exp.Expr) -> bool:
        if not isinstance(time, exp.Column):
            return True
        origin = self._lineage.origin(time)
        if not isinstance(origin, Origin):
            return origin is not None and self._are_known((id(origin), -1), [origin])
        if table := self._lineage.table(origin.relation):
            return (table.name, table.columns[origin.place].name) in self._zoned
        return self._are_known(self._key(origin), self._values(origin))

    def use(self, times: Sequence[exp.Expr]) -> None:
        """Put their instants in the places of these times, which are known."""
        for time in times:
            self._use_in_windows(time)
            origin = self._lineage.origin(time) if isinstance(time, exp.Column) else None
            if isinstance(origin, Origin):
                instant = column_of(origin.relation, self._add(origin))
                _group_by_too(time, instant)
                time.replace(instant)
            elif origin:
                put(time, value := origin.copy())
                self.use(_times(value))
            else:
                time.set("this", NOW)

    def _use_in_windows(self, time: exp.Expr) -> None:
        """The row before is the one before in time, whatever the clock showed."""
        call = time.find_ancestor(exp.Window, exp.Order, exp.Select)
        order = call.args.get("order") if isinstance(call, exp.Window) else None
        for key in order.expressions if order else ():
            if isinstance(key.this, exp.Column) and self.is_known(key.this):
                self.use([key.this])

    def _are_known(self, key: tuple[int, int], values: Sequence[exp.Expr]) -> bool:
        if key not in self._known:
            self._known[key] = False  # in a recursive step, it comes back here
            found = [_times(value) for value in values if not isinstance(value.unalias(), exp.Null)]
            self._known[key] = bool(found) and all(t and all(map(self.is_known, t)) for t in found)
        return self._known[key]

    def _key(self, origin: Origin) -> tuple[int, int]:
        return id(self._lineage.definition(origin.relation)), origin.place

    def _values(self, origin: Origin) -> list[exp.Expr]:
        selects = self._lineage.selects(origin.relation)
        are_listed = all(not s.is_star and len(s.expressions) > origin.place for s in selects)
        return [select.expressions[origin.place] for select in selects] if are_listed else []

    def _add(self, origin: Origin) -> str:
        """Have the relation give the instant too, and name that column."""
        if table := self._lineage.table(origin.relation):
            name = table.columns[origin.place].name
            origin.relation.meta.setdefault("instants", {})[name] = None
            return instant_name(name)
        if (key := self._key(origin)) not in self._added:
            name = self._added[key] = f"nl2viz_utc_{len(self._added)}"
            definition = self._lineage.definition(origin.relation)
            # Some engines want a list of names to be complete.
            if len(definition.alias_column_names) == len(self._lineage.names(origin.relation)):
                definition.args["alias"].append("columns", exp.to_identifier(name))
            for value in self._values(origin):
                assert value.parent
                value.parent.append("expressions", added := value.unalias().copy().as_(name))
                self.use(_times(added))
        return self._added[key]


def _group_by_too(time: exp.Expr, instant: exp.Column) -> None:
    select = time.find_ancestor(exp.Select)
    group = select.args.get("group") if select else None
    if select and group and instant not in group.expressions:
        keys = (key for key in _keys(select, group) if isinstance(key, exp.Column))
        if any(key.name.lower() == time.name.lower() for key in keys):
            group.append("expressions", instant.copy())


def _keys(select: exp.Select, group: exp.Group) -> Iterator[exp.Expr]:
    named = {value.alias.lower(): value for value in select.expressions if value.alias}
    for key in group.expressions:
        yield key
        if key.is_int and 0 < key.to_py() <= len(select.expressions):
            yield select.expressions[key.to_py() - 1].unalias()
        elif isinstance(key, exp.Column):
            yield named.get(key.name.lower(), key).unalias()
