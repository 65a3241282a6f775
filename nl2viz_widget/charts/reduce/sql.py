"""Pieces of the queries that reduce a result. They are plain, so that every engine runs them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sqlglot import exp

from nl2viz_widget.sources.dialects.template import fill


def column(name: str) -> exp.Column:
    return exp.column(name, quoted=True)


def named(value: exp.Expr, name: str) -> exp.Expr:
    return exp.Alias(this=value, alias=exp.to_identifier(name, quoted=True))


def literal(value: Any) -> exp.Expr:
    if isinstance(value, pd.Timestamp):
        value = value.to_pydatetime(warn=False)
    elif isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        # With an exponent it is a double, not a decimal that might round another way.
        number = exp.Literal.number(f"{abs(value):.16e}")
        return exp.paren(exp.Neg(this=number)) if value < 0 else number
    return exp.convert(value)


def sql(template: str, /, **parts: Any) -> exp.Expr:
    """Our own fixed template, with a tree or a constant in the place of each `:name`."""
    return fill(template, **{name: literal(part) for name, part in parts.items()})


def is_in(term: exp.Expr, values: Iterable[Any]) -> exp.Expr:
    """Unlike SQL's IN, it can match a missing value."""
    listed = list(values)
    present = [literal(value) for value in listed if not pd.isna(value)]
    tests: list[exp.Expr] = [term.isin(*present)] if present else []
    if len(present) < len(listed):
        tests.append(term.is_(exp.null()))
    return exp.paren(exp.or_(*tests))


def ordered(value: exp.Expr, *, descending: bool = False) -> exp.Ordered:
    return exp.Ordered(this=value.copy(), desc=descending, nulls_first=False)


def over(function: exp.Expr, keys: Iterable[exp.Expr], *order: exp.Ordered) -> exp.Window:
    by = exp.Order(expressions=list(order)) if order else None
    return exp.Window(this=function, partition_by=[key.copy() for key in keys], order=by)


def grouped(query: exp.Select, keys: Iterable[str]) -> exp.Select:
    return query.group_by(*map(column, keys), copy=False)


def select_from(inner: exp.Select, *outputs: exp.Expr) -> exp.Select:
    return exp.select(*outputs).from_(inner.subquery("inner_rows", copy=False), copy=False)
