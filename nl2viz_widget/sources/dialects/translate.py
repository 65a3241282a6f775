"""Rewrite a query that has DuckDB's meaning, so that another engine gives the same answer."""

from collections.abc import Mapping

from sqlglot import ErrorLevel, exp

from nl2viz_widget.sources.catalog import Kind
from nl2viz_widget.sources.dialects.names import quote_names
from nl2viz_widget.sources.dialects.portable import (
    make_portable,
    order_every_window,
    order_nulls_by_key,
)
from nl2viz_widget.sources.dialects.ranked import emulate_aggregates
from nl2viz_widget.sources.dialects.rules import RULES
from nl2viz_widget.sources.dialects.template import fill, put

_OPERATIONS: dict[type[exp.Expr], str] = {
    exp.Year: "extract year", exp.Quarter: "extract quarter", exp.Month: "extract month",
    exp.Week: "extract week", exp.WeekOfYear: "extract week", exp.Day: "extract day",
    exp.DayOfMonth: "extract day", exp.DayOfWeek: "extract dow", exp.DayOfYear: "extract doy",
    exp.DayOfWeekIso: "extract isodow", exp.Hour: "extract hour", exp.Minute: "extract minute",
    exp.Second: "extract second", exp.TimeToUnix: "extract epoch", exp.UnixMillis: "epoch_ms",
    exp.Floor: "floor", exp.Ceil: "ceil", exp.IsNan: "isnan", exp.Contains: "contains",
    exp.StartsWith: "starts", exp.EndsWith: "ends", exp.Avg: "avg", exp.Stddev: "stddev",
    exp.StddevSamp: "stddev", exp.Variance: "variance", exp.Div: "divide",
    exp.PercentileCont: "quantile", exp.UnixSeconds: "seconds",
}  # fmt: skip
_PART_NAMES = {"dayofweek": "dow", "dayofyear": "doy", "dayofweekiso": "isodow"}
_LARGER_UNITS = {"week": (7, "day"), "quarter": (3, "month"), "year": (12, "month")}
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between, exp.In)
_TRUNCATIONS = (exp.TimestampTrunc, exp.DateTrunc)
_ARITHMETIC = (exp.Sum, exp.Avg, exp.Min, exp.Max)

Operation = tuple[str, exp.Expr, exp.Expr | None]


def translate(query: exp.Query, dialect: str, kinds: Mapping[str, Kind]) -> exp.Query:
    """`kinds` tells, by name, what the columns are that the query may read."""
    query = query.copy()
    if dialect in RULES:
        make_portable(query)
        emulate_aggregates(query, dialect)
    rewriter = _Rewriter(dialect, kinds)
    # What a node is must be seen before its operands are rewritten.
    nodes = [(node, rewriter.is_temporal_test(node)) for node in query.dfs()]
    for node, is_temporal_test in reversed(nodes):
        if is_temporal_test:
            _compare_as_times(node)
        else:
            rewriter.rewrite(node)
    if dialect == "mysql":
        order_every_window(query)
        order_nulls_by_key(query)
    quote_names(query, dialect)
    return query


def readable(query: exp.Query, dialect: str) -> str:
    """The SQL as the user sees it, with every parameter written `:name`."""
    for hole in list(query.find_all(exp.Placeholder)):
        hole.replace(exp.var(f":{hole.name}"))
    return query.sql(dialect, copy=False, pretty=True, unsupported_level=ErrorLevel.IGNORE)


class _Rewriter:
    def __init__(self, dialect: str, kinds: Mapping[str, Kind]) -> None:
        self._dialect, self._kinds, self._rules = dialect, kinds, RULES.get(dialect, {})

    def rewrite(self, node: exp.Expr) -> None:
        if isinstance(node, exp.Div) and not isinstance(node.right, exp.Literal | exp.Nullif):
            # Engines differ on division by zero: an error, infinity or null.
            node.set("expression", exp.Nullif(this=node.right.unnest(), expression=exp.convert(0)))
        if isinstance(node, _ARITHMETIC) and self._kind(node.this) == "boolean":
            node.set("this", exp.cast(node.this, "INT"))
        if self._dialect == "duckdb":
            return
        if isinstance(node, exp.Least | exp.Greatest) and node.key in self._rules:
            chosen = node.this
            for other in node.expressions:
                chosen = fill(self._rules[node.key], self._dialect, x=chosen, y=other)
            put(node, chosen)
        elif isinstance(node, exp.Add | exp.Sub) and isinstance(node.right, exp.Interval):
            self._shift(node, node.right)
        elif isinstance(node, exp.DateFromParts) and "date of" in self._rules:
            put(node, fill(self._rules["date of"], self._dialect, **node.args))
        elif operation := self._operation(node):
            name, x, y = operation
            if template := self._rules.get(name):
                put(node, fill(template, self._dialect, x=x, y=y or exp.null()))

    def _operation(self, node: exp.Expr) -> Operation | None:
        if isinstance(node, exp.Extract):
            part = node.name.lower()
            return f"extract {_PART_NAMES.get(part, part)}", node.expression, None
        if isinstance(node, _TRUNCATIONS):
            return f"trunc {node.text('unit').lower()}", node.this, None
        if isinstance(node, exp.UnixToTime):
            # DuckDB's epoch_ms goes both ways.
            from_time = self._kind(node.this) in ("date", "datetime")
            return "epoch_ms" if from_time else "from epoch_ms", node.this, None
        if isinstance(node, exp.DateDiff) and node.text("unit").lower() in ("day", ""):
            return "days between", node.this, node.expression
        if isinstance(node, exp.Round) and node.args.get("decimals"):
            return "round", node.this, node.args["decimals"]
        if isinstance(node, exp.Log) and (not node.expression or node.this.name == "10"):
            return "log10", node.expression or node.this, None
        if isinstance(node, exp.Cast):
            return self._cast(node)
        if isinstance(node, exp.Anonymous) and len(node.expressions) == 1:
            return node.name.lower(), node.expressions[0], None
        if (name := _OPERATIONS.get(type(node))) and not isinstance(node.this, exp.Distinct):
            return name, node.this, node.expression
        return None

    def _cast(self, node: exp.Cast) -> Operation | None:
        if node.is_type("timestamp", "timestampntz", "datetime"):
            return "to timestamp", node.this, None
        is_whole = isinstance(node.this, exp.Cast) or self._kind(node.this) not in ("float", None)
        if node.is_type(*exp.DataType.INTEGER_TYPES) and not is_whole:
            return "to integer", node.this, None
        return None

    def _shift(self, node: exp.Binary, interval: exp.Interval) -> None:
        unit = interval.text("unit").lower().removesuffix("s")
        if not interval.name.lstrip("-").isdigit():
            return
        times, unit = _LARGER_UNITS.get(unit, (1, unit))
        count = int(interval.name) * times
        if "shift" not in self._rules:
            interval.replace(
                exp.Interval(this=exp.Literal.string(count), unit=exp.var(unit.upper()))
            )
            return
        from_first_day = isinstance(node.left, exp.Func) and "start of" in node.left.sql()
        rule = "shift months" if unit == "month" and not from_first_day else "shift"
        step = f"{-count if isinstance(node, exp.Sub) else count:+d} {unit}s"
        put(node, fill(self._rules[rule], self._dialect, x=node.left, y=step))

    def _kind(self, node: exp.Expr | None) -> Kind | None:
        if isinstance(node, exp.Column):
            return self._kinds.get(node.name)
        if isinstance(node, exp.Paren | exp.Min | exp.Max):
            return self._kind(node.this)
        if isinstance(node, exp.Predicate | exp.Connector | exp.Not):
            return "boolean"
        if isinstance(node, exp.Cast) and node.is_type("date"):
            return "date"
        if isinstance(node, _TRUNCATIONS):
            timed = node.text("unit").lower() in ("hour", "minute", "second")
            return "datetime" if timed else "date"
        shifted = isinstance(node, exp.Add | exp.Sub) and isinstance(node.right, exp.Interval)
        cast = isinstance(node, exp.Cast) and node.is_type(*exp.DataType.TEMPORAL_TYPES)
        is_now = isinstance(node, exp.Placeholder) and node.name == "now"
        return "datetime" if shifted or cast or is_now else None

    def is_temporal_test(self, node: exp.Expr) -> bool:
        """SQLite compares times as text, in which a date differs from its own midnight."""
        if self._dialect != "sqlite" or not isinstance(node, _COMPARISONS):
            return False
        if node.args.get("query"):
            return False
        kinds = [self._kind(operand) for operand in node.iter_expressions()]
        if kinds[-1] == "date" and (isinstance(node, exp.GTE | exp.LT) or set(kinds) == {"date"}):
            return False
        return "date" in kinds or "datetime" in kinds


def _compare_as_times(test: exp.Expr) -> None:
    for operand in list(test.iter_expressions()):
        operand.replace(exp.Anonymous(this="JULIANDAY", expressions=[operand.copy()]))
