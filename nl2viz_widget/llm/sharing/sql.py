"""SQL on its way to a model, with stand-ins for stored values, and on its way back."""

import calendar
import re
from collections.abc import Collection
from typing import cast

import sqlglot
from sqlglot import exp

from nl2viz_widget.llm.sharing.schema import shown_names
from nl2viz_widget.llm.sharing.secrets import STAND_IN, Secrets
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.dialects.translate import readable
from nl2viz_widget.sources.names import is_usual
from nl2viz_widget.sources.source import Source

_UNITS = "year|quarter|month|week|weekday|day|hour|minute|second|epoch|dow|isodow|start|of"
_FORMAT = re.compile(rf"(%-?\w|({_UNITS})s?|yyyy|mm|dd|hh24|[\d\s:/,.+%QTW-])*", re.IGNORECASE)
_CALENDAR = re.compile(r"\d\d?|" + "|".join([*calendar.day_name, *calendar.month_name[1:]]))
_LITERALS = (exp.Literal, exp.National, exp.RawString, exp.ByteString, exp.UnicodeString)
_WRAPPERS = (exp.Cast, exp.Neg, exp.Paren, exp.Lower, exp.Upper, exp.TsOrDsToDate)
_COMPARISONS = (exp.Predicate, exp.Array, exp.Tuple, exp.PivotAlias, exp.Nullif)


def masked_sql(query: Query, source: Source, secrets: Secrets, names: Collection[str] = ()) -> str:
    """Nothing records where a literal came from, so each that the user did not type is hidden.

    `names` have been shared already, so an alias may repeat them.
    """
    tree = sqlglot.parse_one(query.sql, source.dialect)
    if not secrets.shares_values:
        read = (source.tables[name] for name in source.tables_of(query.sql))
        own = {name for table in read for name in shown_names(table, secrets)}
        for value in query.params.values():
            if not secrets.may_leave(value):
                secrets.hide(value)
        for literal in list(tree.find_all(*_LITERALS)):
            if not _is_syntax(literal) and not secrets.may_leave(literal.name):
                literal.replace(exp.Placeholder(this=secrets.hide(Original(literal))))
        _mask_names(tree, secrets, {*names, *own, "df"}, any(map(STAND_IN.fullmatch, own)))
    return written(tree, source.dialect)


def written(tree: exp.Expr, dialect: str) -> str:
    """Without comments, which may quote anything."""
    tree = tree.copy()
    for node in tree.walk():
        node.comments = None
    return readable(cast(exp.Query, tree), dialect)


def unmasked(tree: exp.Expr, secrets: Secrets) -> exp.Expr:
    def restore(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Placeholder) and node.name in secrets.behind:
            value = secrets.behind[node.name]
            return value.literal.copy() if isinstance(value, Original) else exp.convert(value)
        if isinstance(node, exp.Identifier) and STAND_IN.search(node.name):
            return exp.to_identifier(str(secrets.reveal(node.name)), quoted=True)
        if isinstance(node, exp.Literal) and node.is_string:
            name = node.name.removeprefix(":")
            node.set("this", secrets.reveal(name if name in secrets.behind else node.name))
        return node

    return tree.transform(restore)


class Original:
    """A literal as it was written, so that '007' comes back as text and 7 as a number."""

    def __init__(self, literal: exp.Expr) -> None:
        self.literal = literal.copy()

    def __str__(self) -> str:
        return self.literal.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Original) and other.literal == self.literal

    def __hash__(self) -> int:
        return hash(self.literal)


def _is_syntax(literal: exp.Expr) -> bool:
    """Date formats, units, calendar names, and the numbers of arithmetic, rounding and limits."""
    place = literal.parent
    while isinstance(place, _WRAPPERS):
        place = place.parent
    case = place.parent if isinstance(place, exp.If) else None
    subject = case.this if isinstance(case, exp.Case) else None
    if subject and subject.find(exp.TimeToStr, exp.Extract) and _CALENDAR.fullmatch(literal.name):
        return True
    if literal.is_number:
        is_compared = isinstance(place, _COMPARISONS) or (subject and literal.arg_key == "this")
        return literal.name in ("0", "1") or not is_compared
    if isinstance(place, exp.Interval) or not literal.name.strip("% "):
        return True
    is_value = isinstance(place, (*_COMPARISONS, exp.If, exp.Case, exp.Alias))
    has_unit = bool(re.search(r"%|[^\W\d]{2}", literal.name))
    return not is_value and has_unit and bool(_FORMAT.fullmatch(literal.name))


def _mask_names(tree: exp.Expr, secrets: Secrets, names: Collection[str], any_hidden: bool) -> None:
    """An alias may quote a value ("Sales in Ohio"), and the columns of a pivot are values.

    Where a table has hidden names, any other name in the query may have been made from one.
    """
    used = {identifier.name for identifier in tree.find_all(exp.Identifier)}
    pivots = tree.find(exp.Pivot) is not None
    from_data = {
        name
        for name in used
        if pivots or secrets.quoted_in(name) or (any_hidden and not is_usual(name))
    }
    for identifier in tree.find_all(exp.Identifier):
        old = identifier.name
        if (new := secrets.name(old, old in from_data and old not in names)) != old:
            identifier.set("this", new)
            identifier.set("quoted", False)
