"""Tell the names of columns from values that stand where names do."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

import pandas as pd
from sqlglot import exp

from nl2viz_widget.sources.catalog import Column, name_words

# In a frame's `attrs`, which pandas carries to its copies and parts.
MARK = "nl2viz_named_by_data"


@cache
def _usual_words() -> frozenset[str]:
    return frozenset((Path(__file__).parent / "usual_words.txt").read_text("utf-8").split())


def is_usual(name: str) -> bool:
    """Whether it is made of words that columns are often called, as `order_date` is."""
    words = name_words(name)
    return bool(words) and _usual_words().issuperset(words)


def are_usual(names: Collection[str]) -> bool:
    """Whether so many are usual that these are names, and not values."""
    count = sum(map(is_usual, names))
    return count > 0 and count >= max(min(2, len(names)), len(names) / 2)


def marked(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The frame, which now records that these names of its columns were made from values."""
    if names := list(names):
        frame.attrs[MARK] = names
    return frame


def named_by_data(frame: pd.DataFrame, names: Iterable[str]) -> set[str]:
    """Those of the columns' names that are values: marked so, or those of a pivot."""
    if any(axis is not None for axis in frame.columns.names):
        return set(names)
    return quoting(names, frame.attrs.get(MARK, ()))


def made_from_values(names: Iterable[str], query: exp.Query, read: Collection[Column]) -> set[str]:
    """Those of the names in a query's result that come from the data, or from its filters."""
    known = {column.name.lower(): column.named_by_data for column in read}
    new = [name for name in names if known.get(name.lower(), True)]
    if query.find(exp.Pivot):
        return set(new)
    if any(known.values()):
        return {name for name in new if name.lower() in known or not is_usual(name)}
    # As in SUM(sales) FILTER (state = 'Ohio') AS "Ohio".
    tested = (
        literal.name
        for literal in query.find_all(exp.Literal)
        if isinstance(literal.parent, exp.Predicate | exp.If) and literal.name not in ("0", "1")
    )
    private = quoting(new, tested)
    if any(column.kind == "other" for column in read):
        # `extra.*` and UNNEST name their columns after the keys of stored objects.
        written = {identifier.name for identifier in query.find_all(exp.Identifier)}
        private.update(name for name in new if name not in written)
    return private


def quoting(names: Iterable[str], values: Iterable[str]) -> set[str]:
    """The names that spell one of the values, as `sum_New York` does."""
    sought = {_words(value) for value in values}
    lengths = {len(words) for words in sought}
    return {
        name
        for name in (names if sought else ())
        for words in [_words(name)]
        if any(words[at : at + n] in sought for n in lengths for at in range(len(words)))
    }


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold())) or (text,)
