"""Aggregates that an engine lacks, made from window functions over the rows of each group."""

from sqlglot import exp

from nl2viz_widget.sources.dialects.template import fill, put

_QUANTILES = (exp.Median, exp.PercentileCont)
_EXTREMES = (exp.ArgMin, exp.ArgMax)
_SPREADS = (exp.Stddev, exp.StddevSamp, exp.Variance)
LACKING: dict[str, tuple[type[exp.Expr], ...]] = {
    "sqlite": (*_QUANTILES, *_EXTREMES, *_SPREADS, exp.Corr),
    "mysql": (*_QUANTILES, *_EXTREMES, exp.Corr),
    "postgres": _EXTREMES,
    # Spark's own fails when a column is constant.
    "spark": (exp.Corr,),
}
_AFTER_GROUPING = ("expressions", "group", "having", "qualify", "order")


def emulate_aggregates(query: exp.Query, dialect: str) -> None:
    lacking = LACKING.get(dialect, ())
    if not query.find(*lacking):
        return
    for select in reversed(list(query.find_all(exp.Select))):
        found = [
            node
            for node in select.find_all(*lacking)
            if node.parent_select is select and not isinstance(node.parent, exp.Window)
        ]
        if found:
            _Rows(select).replace(found)


class _Rows:
    """The rows of a SELECT before grouping, moved into a subquery that can hold windows."""

    def __init__(self, select: exp.Select) -> None:
        self._select = select
        self._aliases = {e.alias: e.this for e in select.expressions if isinstance(e, exp.Alias)}
        group = select.args.get("group")
        self._keys = [self._spelled_out(key) for key in (group.expressions if group else ())]
        self._lifted: dict[exp.Expr, str] = {}

    def replace(self, aggregates: list[exp.Expr]) -> None:
        select = self._select
        for item in select.expressions:
            if isinstance(item, exp.Column):
                item.replace(exp.alias_(item.copy(), item.this.copy()))
        for aggregate in aggregates:
            put(aggregate, self._emulated(aggregate))
        for column in list(select.find_all(exp.Column)):
            if column.parent_select is select and self._is_read_after_grouping(column):
                column.replace(self._lift(column, column.name))
        columns = [exp.alias_(value, name, quoted=True) for value, name in self._lifted.items()]
        rows = exp.Select(expressions=columns)
        for clause in ("from_", "joins", "where"):
            rows.set(clause, select.args.pop(clause, None))
        select.set("from_", exp.From(this=rows.subquery("ranked", copy=False)))

    def _spelled_out(self, key: exp.Expr) -> exp.Expr:
        if key.is_int:
            key = self._select.expressions[key.to_py() - 1].unalias()
        elif isinstance(key, exp.Column) and not key.table and key.name in self._aliases:
            key = key.replace(self._aliases[key.name].copy())
        return key.copy()

    def _is_read_after_grouping(self, column: exp.Column) -> bool:
        clause: exp.Expr = column
        while clause.parent and clause.parent is not self._select:
            clause = clause.parent
        if clause.arg_key not in _AFTER_GROUPING or column.table == "ranked":
            return False
        is_alias = not column.table and column.name in self._aliases
        aggregated = isinstance(column.find_ancestor(exp.AggFunc, exp.Select), exp.AggFunc)
        return not (is_alias and clause.arg_key in ("order", "having") and not aggregated)

    def _lift(self, value: exp.Expr, hint: str) -> exp.Column:
        if value not in self._lifted:
            taken = {name.lower() for name in self._lifted.values()}
            name = f"{hint}_{len(taken)}" if hint.lower() in taken else hint
            self._lifted[value.copy()] = name
        return exp.column(self._lifted[value], "ranked", quoted=True)

    def _over(self, hint: str, function: exp.Expr, order: exp.Ordered | None = None) -> exp.Column:
        window = exp.Window(this=function, partition_by=[key.copy() for key in self._keys])
        window.set("order", order and exp.Order(expressions=[order]))
        return self._lift(window, hint)

    def _place(self, value: exp.Expr, descending: bool = False) -> exp.Column:
        order = exp.Ordered(this=value.copy(), desc=descending or None, nulls_first=False)
        return self._over("place", exp.RowNumber(), order)

    def _deviation(self, value: exp.Expr) -> exp.Expr:
        mean = self._over("mean", exp.Avg(this=value.copy()))
        return fill(":x - :mean", x=value, mean=mean)

    def _emulated(self, aggregate: exp.Expr) -> exp.Expr:
        x, y = aggregate.this, aggregate.expression
        if isinstance(aggregate, _QUANTILES):
            # Each of the two rows around the quantile counts by how near it is.
            distance = fill(
                "ABS(:place - 1 - :fraction * (:size - 1))",
                place=self._place(x),
                fraction=y or 0.5,
                size=self._over("size", exp.Count(this=x.copy())),
            )
            return fill("SUM(CASE WHEN :d < 1 THEN :x * (1 - :d) END)", x=x, d=distance)
        if isinstance(aggregate, _EXTREMES):
            place = self._place(_paired(y, x), isinstance(aggregate, exp.ArgMax))
            return fill("MAX(CASE WHEN :place = 1 AND :y = :y THEN :x END)", place=place, x=x, y=y)
        if isinstance(aggregate, _SPREADS):
            variance = fill("SUM(:d * :d) / (COUNT(:x) - 1)", d=self._deviation(x), x=x)
            return variance if isinstance(aggregate, exp.Variance) else exp.Sqrt(this=variance)
        a, b = self._deviation(_paired(x, y)), self._deviation(_paired(y, x))
        return fill("SUM(:a * :b) / SQRT(SUM(:a * :a) * SUM(:b * :b))", a=a, b=b)


def _paired(value: exp.Expr, other: exp.Expr) -> exp.Expr:
    return fill("CASE WHEN :other IS NOT NULL THEN :value END", value=value, other=other)
