"""The glossary's terms, and the words that answers have settled.

A meaning in words replaces its term, and any other becomes a mention.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from nl2viz_widget.core.choices import Settled
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Filter, Mention, Thing, Value
from nl2viz_widget.language.link.message import Message
from nl2viz_widget.language.link.schema import Schema
from nl2viz_widget.query.describe import LONE_FRAME
from nl2viz_widget.query.reading import (
    Aggregate,
    AllOf,
    AnyOf,
    Arithmetic,
    ColumnRef,
    Compare,
    Condition,
    Constant,
    Missing,
    Not,
    OneOf,
)
from nl2viz_widget.sources.glossary import glossary
from nl2viz_widget.text.spelling import split_name

Terms = Mapping[str, str | Settled]

_OPERATORS: dict[type, Any] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_COMPARISONS: dict[type, Any] = {
    exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=",
}  # fmt: skip
_AGGREGATES: dict[type, Any] = {
    exp.Sum: "sum", exp.Avg: "mean", exp.Min: "min", exp.Max: "max", exp.Median: "median",
    exp.Stddev: "stddev", exp.Count: "count",
}  # fmt: skip


class _NotOurs(Exception):
    """The SQL names no column here, or says more than a reading can."""


def terms_for(text: str, words: Sequence[Settled], schema: Schema) -> Terms:
    """The settled words of this message and source, and the glossary's terms, which come first."""
    taught = glossary().terms
    if not words:
        return taught
    message, known = Message(text), {split_name(term.casefold()) for term in taught}
    settled = {
        word.word: word.but(table=table)
        for word in words
        if any(_uses(message, {word.word: word})) and split_name(word.word.casefold()) not in known
        for table in _tables_of(word, schema)
    }
    return {**settled, **taught}


def _tables_of(word: Settled, schema: Schema) -> list[str]:
    """A frame is `df` in a call and has its variable's name in a magic. It may gain columns."""
    names = schema.tables if word.table == LONE_FRAME else (LONE_FRAME, word.table)
    tables = (schema.tables[name] for name in names if name in schema.tables)
    return [table.name for table in tables if table.column.keys() >= set(word.columns)]


def spell_out(text: str, terms: Terms, schema: Schema) -> str:
    """The message with each term that is defined in words replaced by those words."""
    message = Message(text)
    reached = len(message.tokens)
    for start, end, meaning in sorted(_uses(message, terms), key=lambda use: (-use[1], use[0])):
        if end <= reached:
            reached = start
            if isinstance(meaning, Settled):
                continue
            if _is_prose(meaning) and _meaning(meaning, schema) is None:
                text = (
                    text[: message.tokens[start].start]
                    + meaning
                    + text[message.tokens[end - 1].end :]
                )
    return text


def taught(message: Message, terms: Terms, schema: Schema) -> Iterator[Mention]:
    for start, end, meaning in _uses(message, terms):
        if isinstance(meaning, Settled):
            yield _settled(start, end, meaning)
            continue
        found = _meaning(meaning, schema)
        if isinstance(found, Condition):
            yield Filter(start, end, found, cost=weights.TAUGHT)
        elif found is not None:
            yield Thing(start, end, found, cost=weights.TAUGHT)


def _settled(start: int, end: int, word: Settled) -> Mention:
    """It is loose, so the chart has a note on it, and a value is kept from any model."""
    column = ColumnRef(table=word.table, column=word.column)
    if word.value is None:
        return Thing(start, end, column, cost=weights.TAUGHT, loose=True)
    return Value(start, end, column, (word.value,), cost=weights.TAUGHT, loose=True)


def _uses(message: Message, terms: Terms) -> Iterator[tuple[int, int, str | Settled]]:
    said = set(message.singulars)
    for term, meaning in terms.items():
        words = list(split_name(term.casefold()))
        if words and words[0] in said:
            for start in range(len(message.tokens)):
                if message.singulars[start : start + len(words)] == words:
                    yield start, start + len(words), meaning


def _is_prose(meaning: str) -> bool:
    parsed = _parsed(meaning)
    return parsed is None or not parsed.find(exp.Binary, exp.Func, exp.Select) or "_" not in meaning


@lru_cache(maxsize=256)
def _parsed(sql: str) -> Any:
    try:
        return sqlglot.parse_one(sql, into=exp.Condition, dialect="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return None


def _meaning(sql: str, schema: Schema) -> Any:
    parsed = _parsed(sql)
    if parsed is None or not parsed.find(exp.Column):
        return None
    owners = [schema.names.exact.get(c.name.casefold(), ()) for c in parsed.find_all(exp.Column)]
    tables = [table for its in owners for table, column in its if column]
    try:
        return _convert(parsed, schema, sorted(tables, key=tables.count, reverse=True))
    except (_NotOurs, ValueError, RecursionError):
        return None


def _convert(node: Any, schema: Schema, tables: list[str]) -> Any:
    def of(part: Any) -> Any:
        return _convert(part, schema, tables)

    match node:
        case exp.Paren() | exp.Nullif():
            return of(node.this)
        case exp.Column():
            for table in tables:
                for owner, column in schema.names.exact.get(node.name.casefold(), ()):
                    if column and owner == table and node.table.lower() in ("", table.lower()):
                        return ColumnRef(table=table, column=column)
        case exp.Literal() | exp.Neg(this=exp.Literal()) | exp.Boolean():
            value = node.to_py()
            return Constant(value=value if isinstance(value, str | int) else float(value))
        case exp.Count(this=exp.Star()):
            return Aggregate(function="count")
        case exp.Count(this=exp.Distinct(expressions=[counted])):
            return Aggregate(function="count_distinct", of=of(counted))
    if type(node) in _OPERATORS:
        left, right = of(node.this), of(node.expression)
        return Arithmetic(operator=_OPERATORS[type(node)], left=left, right=right)
    if type(node) in _AGGREGATES:
        return Aggregate(function=_AGGREGATES[type(node)], of=of(node.this))
    return _condition(node, of)


def _condition(node: Any, of: Callable[[Any], Any]) -> Any:
    match node:
        case exp.And():
            return AllOf(all_of=(of(node.this), of(node.expression)))
        case exp.Or():
            return AnyOf(any_of=(of(node.this), of(node.expression)))
        case exp.Not():
            return Not(negated=of(node.this))
        case exp.Is(expression=exp.Null()):
            missing = Missing(missing=of(node.this))
            return Not(negated=missing) if node.args.get("negate") else missing
        case exp.In() if node.expressions:
            return OneOf(term=of(node.this), options=tuple(map(of, node.expressions)))
        case exp.Between():
            low = Compare(left=of(node.this), operator=">=", right=of(node.args["low"]))
            return AllOf(all_of=(low, low.but(operator="<=", right=of(node.args["high"]))))
    if type(node) in _COMPARISONS:
        left, right = of(node.this), of(node.expression)
        return Compare(left=left, operator=_COMPARISONS[type(node)], right=right)
    raise _NotOurs
