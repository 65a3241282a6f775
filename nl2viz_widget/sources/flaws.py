"""Name the one cell or row that keeps a question from being answered."""

from collections.abc import Callable, Collection, Mapping
from itertools import islice

import pyarrow as pa
from sqlglot import exp

from nl2viz_widget.core.text import tr
from nl2viz_widget.sources.arrow import counts_of
from nl2viz_widget.sources.catalog import Table
from nl2viz_widget.sources.keys import SampleOf, inferred_keys
from nl2viz_widget.sources.spellings import MISSING, Spelling

_NUMBERS = [Spelling("float", comma) for comma in (False, True)]
_GLANCE = 100


def not_a_number(column: str, values: pa.Array, where: Callable[[str], str | None]) -> str:
    """What spoils a column that holds mostly numbers. Nothing, if it holds mostly text."""
    counts = {
        text: count
        for text, count in counts_of(values).items()
        if isinstance(text, str) and text.strip().lower() not in MISSING
    }
    # Most columns are plainly text, which their first values show.
    if len(counts) > _GLANCE and all(map(_is_word, islice(counts, _GLANCE))):
        return ""
    words = list(filter(_is_word, counts))
    spoilt = sum(counts[word] for word in words)
    if not words or spoilt * 2 > sum(counts.values()):
        return ""
    text, place = words[0][:40], where(words[0])
    found = (
        tr("{column} holds {text!r} in {place}.", column=column, text=text, place=place)
        if place
        else tr("{column} holds {text!r}.", column=column, text=text)
    )
    advice = tr(
        "That is no number, so the column is text. Correct or empty such cells: {count:,} found.",
        count=spoilt,
    )
    return f"{found} {advice}"


def _is_word(text: str) -> bool:
    return all(spelling.read(text) is None for spelling in _NUMBERS)


def repeated_key(names: Collection[str], tables: Mapping[str, Table], sample: SampleOf) -> str:
    """The duplicate without which a key would link one of these tables, if there is one."""
    strict = set(inferred_keys(tables, (), sample))
    linked = {frozenset((key.table, key.target)) for key in strict}
    keys = [
        key
        for key in inferred_keys(tables, (), sample, nearly_unique=True)
        if frozenset((key.table, key.target)) not in linked and {key.table, key.target} & set(names)
    ]
    if not keys:
        return ""
    key = max(keys, key=lambda key: len({key.table, key.target} & set(names)))
    # Either end may be nearly unique. The lookup is the one with fewer repeats.
    ends = [(key.target, key.target_columns[0]), (key.table, key.columns[0])]
    table, column = min(ends, key=lambda end: sample(*end).repeats or float("inf"))
    value, count = max(counts_of(sample(table, column).values).items(), key=lambda pair: pair[1])
    return duplicate(table, column, value, count)


def commonest_repeat(table: Table, column: str) -> exp.Query:
    """The value that most rows of a column share, and how many they are, if any two do."""
    key, count = exp.column(column, quoted=True), exp.Count(this=exp.Star())
    query = exp.select(key, count.as_("nl2viz_rows")).from_(table.reference())
    query = query.where(key.is_(exp.null()).not_()).group_by(key).having(count > 1)
    return query.order_by(count.desc(), key).limit(1)


def duplicate(table: str, column: str, value: object, count: int) -> str:
    return tr(
        "{table} has {count} rows in which {column} is {value!r}, so a join would count rows "
        "twice. Keep one row for each {column}.",
        table=table,
        count=count,
        column=column,
        value=value if isinstance(value, int | float) else str(value)[:80],
    )
