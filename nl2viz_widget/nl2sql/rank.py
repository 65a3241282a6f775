"""Which tables and columns of a wide schema a question most likely needs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from nl2viz_widget.nl2sql import search
from nl2viz_widget.sources.catalog import ForeignKey, StoredValue, Table

MOST_TABLES = 15

NAME_WEIGHT = 3.0
COLUMN_WEIGHT = 1.0
COMMENT_WEIGHT = 0.5
# The rest are shares of the best lexical score.
VALUE_BONUS = 0.3
VECTOR_WEIGHT = 1.0
NEIGHBOUR_SHARE = 0.5

Scores = dict[str, float]


def lexical_scores(tables: Mapping[str, Table], wanted: Collection[str]) -> Scores:
    return _scaled(search.scores({name: _weights(t) for name, t in tables.items()}, wanted))


def with_values(scores: Scores, found: Iterable[StoredValue]) -> Scores:
    """A phrase that only one table holds points to it; one that many hold says little."""
    holders: dict[str, set[str]] = defaultdict(set)
    for value in found:
        holders[value.phrase].add(value.table)
    scores = dict(scores)
    for tables in holders.values():
        for table in tables:
            scores[table] += VALUE_BONUS / len(tables) ** 0.5
    return scores


def fused(scores: Scores, similarities: Scores) -> Scores:
    middle = sorted(similarities.values())[len(similarities) // 2]
    near = _scaled({name: max(value - middle, 0) for name, value in similarities.items()})
    return {name: score + VECTOR_WEIGHT * near[name] for name, score in scores.items()}


def choose_tables(scores: Scores, keys: Iterable[ForeignKey], pinned: Iterable[str]) -> list[str]:
    """The best tables, widened along keys, with the tables that bridge them."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for key in keys:
        if key.table != key.target:
            neighbours[key.table].add(key.target)
            neighbours[key.target].add(key.table)
    widened = {
        name: score + NEIGHBOUR_SHARE * max((scores[n] for n in neighbours[name]), default=0)
        for name, score in scores.items()
    }
    chosen = dict.fromkeys(pinned)
    for name in sorted(widened, key=lambda name: -widened[name]):
        if len(chosen) >= MOST_TABLES:
            break
        if name not in chosen:
            chosen |= dict.fromkeys([name, *_bridge(name, chosen, neighbours, widened)])
    return list(chosen)[:MOST_TABLES]


def choose_columns(
    table: Table, wanted: Collection[str], needed: Collection[str], most: int
) -> Table:
    """The table with its `needed` columns, those that match, and then its first ones."""
    matching = search.best(table.column, wanted, most)
    first = [*table.primary_key, *(name for name in table.column if name in needed), *matching]
    kept = set(list(dict.fromkeys([*first, *table.column]))[: max(most, len(set(first)))])
    return replace(table, columns=tuple(c for c in table.columns if c.name in kept))


def _weights(table: Table) -> dict[str, float]:
    comments = [table.comment, *(column.comment for column in table.columns)]
    weights = {term: COMMENT_WEIGHT for text in comments for term in search.terms(text)}
    weights |= {term: COLUMN_WEIGHT for name in table.column for term in search.terms(name)}
    weights |= dict.fromkeys(search.terms(table.schema or ""), COLUMN_WEIGHT)
    own = search.terms(table.name.removeprefix(f"{table.schema}."))
    # "orders" is more about orders than "order_item_notes" is.
    return weights | {term: max(NAME_WEIGHT / len(own) ** 0.5, COLUMN_WEIGHT) for term in own}


def _bridge(
    start: str, chosen: Collection[str], neighbours: Mapping[str, set[str]], scores: Scores
) -> Sequence[str]:
    """The one or two tables on the shortest way to a chosen one."""
    paths: list[tuple[str, ...]] = [(start,)]
    seen = {start}
    for path in paths:
        if not neighbours[path[-1]].isdisjoint(chosen):
            return path[1:]
        if len(path) < 3:
            ahead = sorted(neighbours[path[-1]] - seen, key=lambda name: (-scores[name], name))
            seen.update(ahead)
            paths += [(*path, name) for name in ahead]
    return ()


def _scaled(scores: Scores) -> Scores:
    top = max(scores.values(), default=0) or 1
    return {name: score / top for name, score in scores.items()}
