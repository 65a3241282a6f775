"""Joins: the declared keys, put right, and those that names and values suggest."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from nl2viz_widget.sources.catalog import Column, ForeignKey, Table, name_words
from nl2viz_widget.sources.samples import Sample
from nl2viz_widget.text.spelling import root

SampleOf = Callable[[str, str], Sample]

# The share of a column's values that its target must hold.
LEAST_OVERLAP = 0.5
# Where only the values suggest a join, nearly all must match.
LEAST_OVERLAP_UNNAMED = 0.95
# In a larger catalog, reading samples would take too long: only names and primary keys count.
MOST_TABLES_SAMPLED = 40
# pandas turns integers into floats when one is missing.
_KEY_KINDS = ("integer", "float", "text", "date", "datetime")
_KEY_WORDS = ("id", "key", "code", "no", "num", "number", "编号", "番号", "コード")


def declared_keys(keys: Iterable[ForeignKey], tables: Mapping[str, Table]) -> list[ForeignKey]:
    """SQLite checks no declaration: names may differ in case, and a key may point nowhere."""
    named = {name.lower(): table for name, table in tables.items()} | dict(tables)

    def spelled(table: Table, columns: tuple[str, ...]) -> tuple[str, ...]:
        known = {name.lower(): name for name in table.column}
        return tuple(c if c in table.column else known.get(c.lower(), "") for c in columns)

    found = []
    for key in keys:
        table, target = (named.get(n) or named.get(n.lower()) for n in (key.table, key.target))
        if table and target:
            starts = spelled(table, key.columns)
            ends = spelled(target, key.target_columns or target.primary_key)
            if len(starts) == len(ends) and all(starts + ends):
                found.append(ForeignKey(table.name, starts, target.name, ends))
    return list(dict.fromkeys(found))


def inferred_keys(
    tables: Mapping[str, Table],
    declared: Iterable[ForeignKey],
    sample: SampleOf,
    nearly_unique: bool = False,
) -> list[ForeignKey]:
    """For each column with no declared key, the unique column that it most likely points to."""
    if len(tables) < 2:
        return []
    declared = list(declared)
    taken = {(key.table, column) for key in declared for column in key.columns}
    joined = {frozenset((key.table, key.target)) for key in declared}
    sampled = len(tables) <= MOST_TABLES_SAMPLED
    targets = _targets_by_name(tables, sampled)
    found: list[ForeignKey] = []
    for table in tables.values():
        for column in table.columns:
            if (table.name, column.name) in taken or column.kind not in _KEY_KINDS:
                continue
            words = _words(column.name)
            # `billing_customer_id` points where `customer_id` would.
            named = [pair for i in range(len(words)) for pair in targets.get(words[i:], ())]
            named, least = [pair for pair in named if pair[0] is not table], LEAST_OVERLAP
            if not named and not declared and sampled and column.kind == "text":
                named, least = list(_text_keys(tables)), LEAST_OVERLAP_UNNAMED
            elif not named and sampled and column.kind == "integer" and len(words) > 1:
                named, least = list(_hinted_keys(words[0], tables, targets)), LEAST_OVERLAP_UNNAMED
            for target, end in named:
                if target is table or frozenset((table.name, target.name)) in joined:
                    continue
                key = ForeignKey(table.name, (column.name,), target.name, (end.name,), True)
                mirror = ForeignKey(target.name, (end.name,), table.name, (column.name,), True)
                if column.is_numeric != end.is_numeric or column.is_temporal != end.is_temporal:
                    continue
                if mirror not in found and (
                    not sampled or _holds(key, target, sample, least, nearly_unique)
                ):
                    found.append(key)
                    break
    return _without_copies(found)


def _without_copies(keys: list[ForeignKey]) -> list[ForeignKey]:
    """Beside a customer's id, a copy of their address is no second way to the customer."""
    by_id = {(k.table, k.target) for k in keys if _is_key_name(k.target_columns[0])}
    return [
        k for k in keys if _is_key_name(k.target_columns[0]) or (k.table, k.target) not in by_id
    ]


def _is_key_name(name: str) -> bool:
    return name.lower().endswith(_KEY_WORDS)


def _hinted_keys(
    word: str,
    tables: Mapping[str, Table],
    targets: Mapping[tuple[str, ...], list[tuple[Table, Column]]],
) -> Iterator[tuple[Table, Column]]:
    """The key of each table whose name has this root, as `suppliers` has for `supplied_by`."""
    for table in tables.values():
        thing = _words(table.name)
        if thing and thing[0] != word and root(thing[0]) == root(word):
            yield from (pair for pair in targets.get(thing, ()) if pair[0] is table)


def _words(name: str) -> tuple[str, ...]:
    return tuple(map(_singular, name_words(name)))


def _singular(word: str) -> str:
    return re.sub(r"(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<![su])s$", "", re.sub("ies$", "y", word))


def _targets_by_name(
    tables: Mapping[str, Table], sampled: bool
) -> dict[tuple[str, ...], list[tuple[Table, Column]]]:
    """The columns that a column of each name may point to, the likeliest first."""
    own: dict[tuple[str, ...], list[tuple[Table, Column]]] = defaultdict(list)
    shared: dict[tuple[str, ...], list[tuple[Table, Column]]] = defaultdict(list)
    for table in tables.values():
        thing = _words(table.name.rpartition(".")[2])
        thing = tuple(word for word in thing if word not in ("df", "dim", "tbl", "data")) or thing
        for place, column in enumerate(table.columns):
            is_primary = table.primary_key == (column.name,)
            if not (is_primary or sampled) or column.kind not in _KEY_KINDS:
                continue
            words, pair = _words(column.name), (table, column)
            if len(words) == 1 and words[0] in (*_KEY_WORDS, "name"):
                for name in (thing + words, thing, ("".join(thing + words),)):
                    own[name].append(pair)
                if words != ("name",) and not table.primary_key and len(tables) == 2:
                    shared[words].append(pair)
            elif words[: len(thing)] == thing and (len(words) == len(thing) or is_primary):
                own[words].append(pair)
            elif words and words[-1].endswith(_KEY_WORDS):
                (own if words[:-1] == thing else shared)[words].append(pair)
                if words[:-1] == thing:
                    own[thing].append(pair)
            elif is_primary or column.kind == "text" or (place == 0 and column.kind != "float"):
                shared[words].append(pair)
    return {name: own[name] + (shared[name] if sampled else []) for name in {*own, *shared}}


def _text_keys(tables: Mapping[str, Table]) -> Iterator[tuple[Table, Column]]:
    for table in tables.values():
        yield from ((table, column) for column in table.columns[:2] if column.kind == "text")


def _holds(key: ForeignKey, target: Table, sample: SampleOf, least: float, nearly: bool) -> bool:
    """Whether the target is unique, or `nearly` so, and holds the values that point to it."""
    ends = sample(key.target, key.target_columns[0])
    if target.primary_key != key.target_columns:
        distinct = ends.profile.distinct
        if not distinct or ends.repeats > (distinct if nearly else 0):
            return False
    starts = sample(key.table, key.columns[0])
    if key.columns == key.target_columns and key.columns[0].lower() in _KEY_WORDS:
        # Two tables that each number their own rows have nothing to do with each other.
        counts = starts.profile
        if isinstance(counts.low, int) and counts.distinct == counts.rows:
            return False
    shared = len(starts.distinct & ends.distinct)
    if not ends.exact:
        # A sample of a large target may hold none of the values, but it shows their range.
        if shared > 2 or least == LEAST_OVERLAP_UNNAMED:
            return shared > 2
        with suppress(TypeError):  # a column may be empty
            return bool(ends.profile.low <= starts.profile.low <= ends.profile.high)
        return False
    if least == LEAST_OVERLAP_UNNAMED:
        return shared > 2 and shared >= least * len(starts.distinct)
    return shared > 0 and shared >= least * min(len(starts.distinct), len(ends.distinct))
