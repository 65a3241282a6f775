"""Edges that the engine adds up from a table's rows, with the attributes of their ends."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd
from sqlglot import exp

from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.graph import MOST_EDGES, MOST_NODES, Graph, check_size
from nl2viz_widget.networks.names import label_attribute, plain, show
from nl2viz_widget.networks.reading.tables import from_tables, named_ends
from nl2viz_widget.sources.catalog import ForeignKey
from nl2viz_widget.sources.source import Source

_COMPARISONS = {"=": exp.EQ, "!=": exp.NEQ, ">": exp.GT, ">=": exp.GTE, "<": exp.LT, "<=": exp.LTE}
_WEIGHT_NAMES = ("weight", "count")


class Ends(NamedTuple):
    """Two columns of a table that hold the ends of edges, and the keys that lead from them."""

    table: str
    source: str
    target: str
    keys: tuple[ForeignKey | None, ForeignKey | None]
    directed: bool
    # From 0 to 0.5: how much the schema alone suggests them.
    likelihood: float


class Condition(NamedTuple):
    """On the edges' table, or else on both their ends."""

    table: str
    column: str
    sign: str
    values: tuple[Any, ...]
    by_year: bool = False


class EdgeQuery(NamedTuple):
    ends: Ends
    conditions: tuple[Condition, ...] = ()
    # The column whose total is an edge's weight. Without one, rows are counted.
    weight: str | None = None
    # Further columns to carry along.
    measures: tuple[str, ...] = ()
    averaged: bool = False


def candidate_ends(source: Source, named: Sequence[tuple[str, str]] = ()) -> list[Ends]:
    """Pairs by their keys, by their names, and among the columns that the question `named`."""
    keys: dict[str, dict[str, ForeignKey]] = defaultdict(dict)
    for key in source.foreign_keys():
        if len(key.columns) == 1:
            keys[key.table][key.columns[0]] = key
    found = []
    for name, table in source.tables.items():
        own = keys[name]
        usable = [c.name for c in table.columns if c.kind in ("integer", "text") or c.name in own]
        said = list(dict.fromkeys(c for t, c in named if t == name and c in usable))
        by_name, flowing = named_ends(usable), named_ends(usable, sure=True)
        pairs = dict.fromkeys(combinations([c for c in usable if c in own], 2), 0.1)
        pairs |= {pair: 0.4 for pair in pairs if own[pair[0]].target == own[pair[1]].target}
        for column, key in list(own.items()):
            if key.target == name:  # as from an employee to their manager
                own[key.target_columns[0]] = replace(key, columns=key.target_columns)
                pairs[key.target_columns[0], column] = 0.3
        if by_name:
            keyed = pairs.pop(by_name, 0) + pairs.pop(by_name[::-1], 0)
            pairs[by_name] = 0.5 if keyed else 0.45 if flowing else 0.05
        if len(said) >= 2 and (pair := (said[0], said[1])) not in pairs:
            pairs[pair] = pairs.pop(pair[::-1], 0)
        for (tail, head), likelihood in pairs.items():
            directed = likelihood == 0.3 or {tail, head} == set(flowing or ())
            its = own.get(tail), own.get(head)
            found.append(Ends(name, tail, head, its, directed, likelihood))
    return found


def from_sql(source: Source, sql: str, nodes: pd.DataFrame | None) -> Graph:
    return from_tables(_rows(source, sql, {}, MOST_EDGES), nodes)


def from_query(source: Source, query: EdgeQuery, nodes: pd.DataFrame | None) -> Graph:
    ends, (rows, params) = query.ends, _matching(source, query)
    table = source.tables[ends.table]
    usual = [c.name for c in table.columns if c.is_numeric and plain(c.name) in _WEIGHT_NAMES]
    weight = query.weight or next(iter(usual), None)
    total = exp.Avg if query.averaged else exp.Sum
    values: dict[str, Any] = {
        "weight": total(this=_column(weight)) if weight else exp.Count(this=exp.Star())
    }
    values |= {name: total(this=_column(name)) for name in query.measures if name != "weight"}
    pair = [_column(ends.source), _column(ends.target)]
    select = rows.select(
        *pair, *(exp.alias_(value, name, quoted=True) for name, value in values.items())
    )
    edges = _rows(
        source, source.translate(select.group_by(*pair).order_by(*pair)), params, MOST_EDGES
    )
    edges = edges.set_axis(["source", "target", *values], axis=1)
    edges = edges.dropna(subset=["source", "target"]) if _is_hierarchy(ends) else edges
    tables = [_nodes_of(source, key, rows, ends, params) for key in ends.keys]
    if _are_two_kinds(ends, edges):
        nodes = _told_apart(edges, ends, tables)
    elif nodes is None:
        nodes = next((table for table in tables if table is not None), None)
    graph = from_tables(edges, nodes, ("source", "target"), ends.directed)
    private = (c.name for its in source.tables.values() for c in its.columns if c.named_by_data)
    graph = graph.but(named_by_data=graph.named_by_data.union(private))
    return graph.noting(_explained(query, weight))


def _column(name: str) -> exp.Column:
    return exp.column(name, quoted=True)


def _rows(source: Source, sql: str, params: dict[str, Any], most: int) -> pd.DataFrame:
    result = source.run(sql, params)
    check_size(**{"edges" if most == MOST_EDGES else "nodes": result.count()})
    return result.frame()


def _matching(source: Source, query: EdgeQuery) -> tuple[exp.Select, dict[str, Any]]:
    """The rows of the edges' table that meet the conditions, with nothing selected yet."""
    ends, params = query.ends, dict[str, Any]()
    rows = exp.Select().from_(source.tables[ends.table].reference())
    merged: dict[Condition, list[Any]] = defaultdict(list)
    for condition in query.conditions:
        merged[condition._replace(values=()) if condition.sign == "in" else condition] += (
            condition.values
        )
    for condition, values in merged.items():
        names = [f"value{len(params) + place}" for place in range(len(values))]
        params |= zip(names, values, strict=True)
        places = [exp.Placeholder(this=name) for name in names]
        term = (
            exp.Year(this=_column(condition.column))
            if condition.by_year
            else _column(condition.column)
        )
        test = (
            term.isin(*places)
            if condition.sign == "in"
            else _COMPARISONS[condition.sign](this=term, expression=places[0])
        )
        if condition.table == ends.table:
            rows = rows.where(test)
            continue
        for key in (key for key in ends.keys if key and key.target == condition.table):
            kept = exp.select(_column(key.target_columns[0])).from_(
                source.tables[key.target].reference()
            )
            rows = rows.where(_column(key.columns[0]).isin(query=kept.where(test)))
    return rows, params


def _nodes_of(
    source: Source, key: ForeignKey | None, rows: exp.Select, ends: Ends, params: dict[str, Any]
) -> pd.DataFrame | None:
    """The rows of a key's table that some edge ends at, indexed by their ids."""
    if key is None:
        return None
    table, name = source.tables[key.target], key.target_columns[0]
    columns = [c.name for c in table.columns if c.kind != "other" or c.name == name]
    sides = [
        end
        for end, its in zip(ends[1:3], ends.keys, strict=True)
        if not its or its.target == key.target
    ]
    used = exp.or_(*(_column(name).isin(query=rows.select(_column(side))) for side in sides))
    select = (
        exp.select(*map(_column, columns))
        .from_(table.reference())
        .where(used)
        .order_by(_column(name))
    )
    return _rows(source, source.translate(select), params, MOST_NODES).set_index(name)


def _is_hierarchy(ends: Ends) -> bool:
    return any(key and key.target == ends.table for key in ends.keys)


def _are_two_kinds(ends: Ends, edges: pd.DataFrame) -> bool:
    """Customer 1 is not product 1."""
    if all(ends.keys):
        return len({key.target for key in ends.keys if key}) == 2
    numbered = all(edges[end].dtype.kind in "iuf" for end in ("source", "target"))
    return numbered and not named_ends(ends[1:3])


def _told_apart(edges: pd.DataFrame, ends: Ends, tables: list[pd.DataFrame | None]) -> pd.DataFrame:
    """Put each end's kind before its ids, in `edges` too, and give the nodes of both kinds."""
    sides = []
    for end, column, key, table in zip(
        ("source", "target"), ends[1:3], ends.keys, tables, strict=True
    ):
        kind = key.target if key else column
        if table is None:
            table = pd.DataFrame(index=edges[end].dropna().unique())
        if label := label_attribute(table):
            table = table.rename(columns={label: "label"})
        renamed = {value: f"{kind} {show(value)}" for value in (*table.index, *edges[end].dropna())}
        edges[end] = edges[end].map(renamed)
        sides.append(table.rename(index=renamed).assign(kind=kind))
    return pd.concat(sides)


def _explained(query: EdgeQuery, weight: str | None) -> list[str]:
    ends = query.ends
    said = [
        tr(
            "Edges join {source} and {target} in {table}.",
            source=ends.source,
            target=ends.target,
            table=ends.table,
        )
    ]
    if weight is None:
        said.append(tr("An edge's weight is its number of rows."))
    totals = dict.fromkeys(filter(None, [weight, *query.measures]))
    if totals and query.averaged:
        said.append(tr("Each edge holds the average {names} of its rows.", names=listing(totals)))
    elif totals:
        said.append(tr("Each edge holds the total {names} of its rows.", names=listing(totals)))
    tests = [
        f"{c.column} {'=' if c.sign == 'in' else c.sign} {listing(c.values)}"
        for c in query.conditions
    ]
    return said + [tr("Only where {conditions}.", conditions=listing(tests))] * bool(tests)
