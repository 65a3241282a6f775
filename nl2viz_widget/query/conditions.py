"""The SQL for conditions. As in pandas, a missing value fails a test and passes its opposite."""

import datetime as dt
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from nl2viz_widget.query import dates
from nl2viz_widget.query.classes import class_names
from nl2viz_widget.query.kinds import column_of, is_temporal, kind_of
from nl2viz_widget.query.reading import (
    Ago,
    AllOf,
    AnyOf,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    Missing,
    Nested,
    Not,
    OneOf,
    Related,
    Term,
)
from nl2viz_widget.query.scope import Scope, identifier
from nl2viz_widget.query.walk import tables_of

_COMPARISONS = {"=": exp.EQ, "<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE}
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_PATTERNS = {"contains": "%{}%", "starts": "{}%", "ends": "%{}"}


def all_hold(conditions: Sequence[Condition], scope: Scope) -> exp.Expr:
    """Tests on tables that are not joined must be passed by one and the same partner row."""
    far = [c for c in conditions if _unjoined(c, scope) and not isinstance(c, Not | AnyOf)]
    tests = [_holds(condition, scope) for condition in conditions if condition not in far]
    if far:
        tests.append(_exists(Related(related=_unjoined(far[0], scope)[0], where=(*far,)), scope))
    return exp.and_(*tests) if tests else exp.true()


def _unjoined(condition: Condition, scope: Scope) -> list[str]:
    return [table for table in tables_of(condition) if scope.tables and table not in scope.tables]


def _holds(condition: Condition, scope: Scope) -> exp.Expr:
    match condition:
        case AllOf():
            return all_hold(condition.all_of, scope)
        case AnyOf():
            return exp.or_(*(all_hold([option], scope) for option in condition.any_of))
        case Not():
            return _fails(all_hold([condition.negated], scope))
        case Related():
            return _exists(condition, scope)
        case Missing():
            return scope.sql(condition.missing).is_(exp.null())
        case OneOf():
            return _one_of(condition, scope)
        case Compare(operator="!="):
            return _fails(_compare(condition.but(operator="="), scope))
        case Compare():
            return _compare(condition, scope)


def _fails(test: exp.Expr) -> exp.Expr:
    if isinstance(test, exp.EQ):
        return exp.NullSafeNEQ(this=test.this, expression=test.expression)
    if isinstance(test, exp.Exists | exp.Is):
        return exp.not_(test)
    return exp.not_(exp.Coalesce(this=test, expressions=[exp.false()]))


def _exists(related: Related, scope: Scope) -> exp.Expr:
    context = scope.context
    outer = scope.tables[:1] if related.related in scope.tables else scope.tables
    steps = context.paths.connect(outer, [related.related])
    reached = (*(step.table for step in steps), *scope.tables)
    required = [condition for condition in related.where if not isinstance(condition, Not)]
    steps += context.paths.connect(reached, tables_of(*required))
    inner = [step.table for step in steps]
    visible = tuple(dict.fromkeys((related.related, *inner, *scope.tables)))
    test = all_hold(related.where, replace(scope, tables=visible, known={}))
    if not steps:
        return test
    select = exp.select("1").from_(context.table(inner[0])).where(context.link(steps[0]))
    for step in steps[1:]:
        if step.start in inner:
            select = select.join(context.table(step.table), on=context.link(step))
        else:
            select = select.join(context.table(step.table), join_type="cross")
            select = select.where(context.link(step))
    return exp.Exists(this=select.where(test) if related.where else select)


def _one_of(condition: OneOf, scope: Scope) -> exp.Expr:
    term, options = condition.term, condition.options
    if isinstance(options, Nested):
        members = scope.context.subquery(options.reading)
        if members.args.get("limit"):  # MySQL takes no LIMIT directly under IN
            members = exp.select("*").from_(members.subquery(identifier("members")))
        return scope.sql(term).isin(query=members)
    if not options:
        return exp.false()
    if is_temporal(term, scope.context.source) or any(o.value is None for o in options):
        tests = [Compare(left=term, operator="=", right=option) for option in options]
        return exp.or_(*(_compare(test, scope) for test in tests))
    return scope.sql(term).isin(*(scope.sql(_as_stored(o, term, scope)) for o in options))


def _compare(test: Compare, scope: Scope) -> exp.Expr:
    source, left, sign = scope.context.source, test.left, test.operator
    if sign in _PATTERNS:
        return _like(test, scope)
    right = _as_stored(test.right, left, scope)
    value = right.value if isinstance(right, Constant) else ...
    if value is None:
        return scope.sql(left).is_(exp.null())
    order = column_of(left, source).order if isinstance(left, ColumnRef) else ()
    if sign in ORDERINGS and value in order:
        passing = [v for at, v in enumerate(order) if ORDERINGS[sign](at, order.index(value))]
        options = tuple(Constant(value=option, private=True) for option in passing)
        return _one_of(OneOf(term=left, options=options), scope)
    if is_temporal(right, source) and isinstance(right, Constant | Ago):
        return _compare_time(test.but(right=right), scope)
    return _comparison(scope.sql(left), sign, scope.sql(right))


def _comparison(left: exp.Expr, sign: str, right: exp.Expr) -> exp.Expr:
    return _COMPARISONS[sign](this=left, expression=right)


def _compare_time(test: Compare, scope: Scope) -> exp.Expr:
    """A day, or "last month", stands for all of its moments."""
    left, sign, right = scope.sql(test.left), test.operator, scope.sql(test.right)
    kind = kind_of(test.left, scope.context.source)
    if isinstance(test.left, Bucket):
        return _comparison(left, sign, dates.bucket(right, test.left.grain))
    if kind == "integer":
        return _comparison(left, sign, dates.bucket(right, "year"))
    match test.right:
        case Ago(start=True) as period if sign == "=":
            end = scope.sql(period.but(count=period.count - 1))
        case Constant(value=dt.date() as day) if kind == "datetime" and type(day) is dt.date:
            following = min(day, dt.date.max - dt.timedelta(1)) + dt.timedelta(1)
            end = scope.sql(test.right.but(value=following))
        case _:
            return _comparison(left, sign, right)
    if sign == "=":
        return exp.and_(left >= right, left < end)
    return {"<": left < right, "<=": left < end, ">": left >= end, ">=": left >= right}[sign]


def _as_stored(value: Term, term: Term, scope: Scope) -> Term:
    """A constant in the type of the term that it is held against."""
    source = scope.context.source
    if not isinstance(value, Constant):
        return value
    if isinstance(value.value, str) and is_temporal(term, source):
        with suppress(ValueError):
            moment = dt.datetime.fromisoformat(value.value)
            return value.but(value=moment if ":" in value.value else moment.date())
    if value.value in (names := class_names(term, source)):
        return value.but(value=names.index(str(value.value)) + 1)
    if type(value.value) is int and isinstance(term, ColumnRef) and kind_of(term, source) == "text":
        return value.but(value=str(value.value))
    return value


def _like(test: Compare, scope: Scope) -> exp.Expr:
    text = scope.sql(test.left)
    if kind_of(test.left, scope.context.source) != "text":
        text = exp.cast(text, "TEXT")
    if not isinstance(test.right, Constant):
        before, after = _PATTERNS[test.operator].split("{}")
        parts = [exp.Literal.string(before), scope.sql(test.right), exp.Literal.string(after)]
        return exp.ILike(this=text, expression=exp.Concat(expressions=parts))
    literal, escapes = re.subn(r"[!%_\\]", r"!\g<0>", str(test.right.value))
    pattern = test.right.but(value=_PATTERNS[test.operator].format(literal))
    like = exp.ILike(this=text, expression=scope.sql(pattern))
    return exp.Escape(this=like, expression=exp.Literal.string("!")) if escapes else like
