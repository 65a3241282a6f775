"""Rewrites within DuckDB's own meaning, into the forms that the other engines share."""

from sqlglot import exp

from nl2viz_widget.sources.dialects.template import fill, put

# DuckDB counts the boundaries that lie between two times, where others count whole units.
_BOUNDARIES = {
    "year": "YEAR(:x)",
    "quarter": "YEAR(:x) * 4 + QUARTER(:x)",
    "month": "YEAR(:x) * 12 + MONTH(:x)",
    "hour": "FLOOR(EPOCH(:x) / 3600)",
    "minute": "FLOOR(EPOCH(:x) / 60)",
    "second": "UNIX_SECONDS(:x)",
}


_WHOLE_PARTITION = "SUM(1) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"


def make_portable(query: exp.Query) -> None:
    for node in reversed(list(query.find_all(exp.Filter, exp.CountIf, exp.DateDiff, bfs=False))):
        if isinstance(node, exp.Filter):
            node.replace(_filtered_by_case(node.this, node.expression.this))
        elif isinstance(node, exp.CountIf):
            node.replace(_filtered_by_case(exp.Count(), node.this))
        elif count := _BOUNDARIES.get(node.text("unit").lower()):
            end, start = fill(count, x=node.this), fill(count, x=node.expression)
            put(node, fill(":end - :start", end=end, start=start))


def _filtered_by_case(aggregate: exp.Expr, condition: exp.Expr) -> exp.Expr:
    value = aggregate.this
    value = value.expressions[0] if isinstance(value, exp.Distinct) else value
    if value is None or isinstance(value, exp.Star):
        aggregate.set("this", exp.case().when(condition, exp.convert(1)))
    else:
        value.replace(exp.case().when(condition, value))
    return aggregate


def order_every_window(query: exp.Query) -> None:
    """MariaDB sorts wrongly for a window that stands beside two others and one with no order."""
    for select in query.find_all(exp.Select):
        windows = [w for w in select.find_all(exp.Window) if w.parent_select is select]
        orders = [order for window in windows if (order := window.args.get("order"))]
        for window in windows if len(orders) > 1 else ():
            if isinstance(window.this, exp.AggFunc) and not window.args.get("order"):
                window.set("order", orders[0].copy())
                window.set("spec", fill(_WHOLE_PARTITION).args["spec"])


def order_nulls_by_key(query: exp.Query) -> None:
    """MySQL takes null for the least value and has no NULLS LAST, so a key of its own sorts it."""
    for order in list(query.find_all(exp.Order)):
        frame = order.parent.args.get("spec") if order.parent else None
        keys = []
        for key in order.expressions:
            descending, value = bool(key.args.get("desc")), _sorted_value(key.this, order.parent)
            is_wrong = bool(key.args.get("nulls_first")) == descending
            # A RANGE frame allows one key only.
            if (
                is_wrong
                and not isinstance(value, exp.Count)
                and not (frame and frame.text("kind").upper() == "RANGE")
            ):
                test = fill(":x IS NULL", x=value)
                keys.append(
                    exp.Ordered(this=test, desc=descending or None, nulls_first=not descending)
                )
            key.set("nulls_first", not descending)
            keys.append(key)
        order.set("expressions", keys)


def _sorted_value(key: exp.Expr, query: exp.Expr | None) -> exp.Expr:
    if not isinstance(query, exp.Query):
        return key
    named = {item.alias_or_name: item for item in query.selects}
    if key.is_int:
        key = query.selects[key.to_py() - 1]
    elif isinstance(key, exp.Column) and not key.table:
        key = named.get(key.name, key)
    return key.unalias() if isinstance(query, exp.Select) else exp.column(key.alias_or_name)
