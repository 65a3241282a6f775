"""The parts of a query that each of the reader's clauses adds."""

from typing import Any

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.read.draft import Calculation, Filter, Group, Measure, Part, Ranking
from nl2viz_widget.language.read.syntax import WINDOWS, Tree
from nl2viz_widget.language.read.terms import Terms, number_of, require
from nl2viz_widget.query.reading import ColumnRef, Constant, Term
from nl2viz_widget.query.walk import is_per_row
from nl2viz_widget.semantics.implied import full_name, like_columns
from nl2viz_widget.text.spelling import traits

_WINDOWS: dict[str, Any] = {"cumulative": "running_total", "moving": "moving_average"}
MOST_LIKE_COLUMNS = 30


def parts_in(clause: Tree, terms: Terms, sheet: Sheet) -> list[Part]:
    first = clause.children[0] if clause.children else clause
    match clause.symbol:
        case "y":
            return list(_measures(first, terms, sheet))
        case "by" | "per":
            return [_group(first, terms, sheet, is_hidden=clause.symbol == "per")]
        case "where":
            return [Filter(terms.test(first))]
        case "top" | "sort":
            return [_ranking(clause, terms, sheet)]
        case name if name in (*WINDOWS, "moving"):
            periods = _count(first) if clause.children else None
            return [Calculation(_WINDOWS.get(name, name), periods)]
    return []


def _measures(tree: Tree, terms: Terms, sheet: Sheet) -> list[Measure]:
    if tree.symbol == "each":
        columns = like_columns(sheet.schema, sheet.home)
        require(1 < len(columns) <= MOST_LIKE_COLUMNS)
        return [Measure(terms.summary(column, tree.children[0])) for column in columns]
    if tree.symbol in ("gain", "gain_pct"):
        term, time = terms.measure(tree.children[0]), terms.operand(tree.children[1])
        require(sheet.schema.is_time(time) and not is_per_row(term))
        return [Measure(term, time, tree.symbol == "gain_pct")]
    term = terms.measure(tree)
    require(not isinstance(term, Constant))
    return [Measure(term)]


def _group(tree: Tree, terms: Terms, sheet: Sheet, is_hidden: bool = False) -> Group:
    """A row is shown by its name, and not by the number that points to it."""
    schema = sheet.schema
    if tree.symbol == "TABLE":
        return _rows_of(tree.meaning, sheet, is_hidden)
    term = terms.group(tree)
    target = schema.target(term)
    if target and isinstance(term, ColumnRef) and target != term.table and not is_hidden:
        named = _rows_of(target, sheet, is_hidden, via=f"{term.table}.{term.column}")
        is_opaque = schema.is_numeric(term) or "identifier" in traits(term.column)
        if (
            is_opaque
            and schema.is_text(named.term)
            and "identifier" not in traits(sheet.message.text)
        ):
            return named
    return Group(term, is_hidden=is_hidden)


def _rows_of(table: str, sheet: Sheet, is_hidden: bool, via: str = "") -> Group:
    schema = sheet.schema
    label: Term = full_name(schema, table) or schema.label(table)
    pointed_to = (k.target_columns for k in schema.keys if k.target == table)
    names = schema.tables[table].primary_key or next(pointed_to, ())
    keys = tuple(ColumnRef(table=table, column=name) for name in names)
    if is_hidden:
        return Group(keys[0] if len(keys) == 1 else label, is_hidden=True)
    return Group(label, keys if schema.uniqueness(label) < 1 else (), (via,) if via else ())


def _ranking(clause: Tree, terms: Terms, sheet: Sheet) -> Ranking:
    def chosen(tree: Tree) -> Term | None:
        if tree.symbol == "default":
            return None
        (inner,) = tree.children
        return (
            terms.measure(inner) if tree.symbol == "measured" else _group(inner, terms, sheet).term
        )

    descending = clause.children[0].symbol == "desc"
    if clause.symbol == "sort":
        return Ranking(descending, chosen(clause.children[1]), is_sort=True)
    _, size, key, within = clause.children
    if size.symbol == "percent":
        share = number_of(size.children[0]) / 100
        require(0 < share < 1)
        return Ranking(descending, chosen(key), share=share)
    return Ranking(descending, chosen(key), _count(size), within=chosen(within))


def _count(size: Tree) -> int | None:
    if size.symbol == "default":
        return None
    count = number_of(size)
    require(count == int(count) and 0 < count < 1e6)
    return int(count)
