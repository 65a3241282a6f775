"""Add what a question leaves unsaid: the names of a table's rows, a measure, a line of time."""

from dataclasses import replace

from nl2viz_widget.language.grammar.grains import time_column
from nl2viz_widget.language.grammar.measures import COUNT
from nl2viz_widget.language.grammar.shape import (
    LINE_KINDS,
    MOST_BARS,
    POINT_KINDS,
    ROW_KINDS,
    Shape,
)
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Role, Thing
from nl2viz_widget.query.reading import Aggregate, ColumnRef
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, tables_of
from nl2viz_widget.semantics.implied import full_name
from nl2viz_widget.text.spelling import split_name

MOST_CORRELATED = 30


def add_tested(sheet: Sheet, shape: Shape) -> None:
    """With no measure named, show the one that is ranked, tested or sorted by."""
    if shape.measures or "distinct" in sheet.cues:
        return
    keys = [
        order.key
        for order in (sheet.ranking, sheet.sorting)
        if order and not isinstance(order.key, str)
    ]
    terms = [key for key in keys if key and sheet.schema.is_measure(key)]
    is_counted = (
        sheet.chart_kind
        or "counted" in sheet.cues
        or any(d.role in ("group", "each") for d in shape.dimensions)
    )
    if "listing" in sheet.cues and not sheet.chart_kind and len(shape.dimensions) > 1:
        return
    terms += [
        t
        for t in sheet.tested
        if not is_per_row(t) or not (is_counted and (sheet.entities or "rows" in sheet.cues))
    ]
    if terms and sheet.schema.is_measure(terms[0]):
        shape.measures.append(Thing(0, 0, terms[0]))


def add_entities(sheet: Sheet, shape: Shape) -> None:
    """A table as a grouping stands for the names of its rows."""
    schema, kind = sheet.schema, sheet.chart_kind
    is_spread = "distribution" in sheet.cues and not kind and shape.measures
    if (
        (kind in (*POINT_KINDS, *ROW_KINDS) or is_spread)
        and not shape.is_grouped
        and shape.measures
    ):
        is_small = {
            e: schema.profile(schema.label(e.table)).rows <= MOST_BARS
            for e in sheet.entities
            if e.role
        }
        entities = [
            e
            for e in is_small
            if e.role in ("series", "facet") or (is_small[e] and e.role == "group")
        ]
    else:
        entities = [entity for entity in sheet.entities if entity.role]
    for entity in entities:
        roles = ("", "x", entity.role if entity.role != "group" else "")
        terms = [
            d.term
            for d in shape.dimensions
            if d.role in roles
            or d.term == schema.label(entity.table)
            or schema.is_identifier(d.term)
        ]
        own = [t for t in terms if entity.table in (*tables_of(t), schema.target(t))]
        is_apart = (
            len(shape.measures) > 1
            and not shape.is_grouped
            and "listing" not in sheet.cues
            and not kind
        )
        if own or is_apart or (shape.dimensions and entity.role == "weak"):
            is_counted = any(m.term == COUNT and m.tallied for m in shape.measures)
            if entity.role == "ranked" or (any(map(schema.names_rows, own)) and not is_counted):
                sheet.hidden += schema.key(entity.table)
            continue
        if (
            entity.role == "ranked"
            and len(shape.measures) > 1
            and not shape.is_grouped
            and "listing" in sheet.cues
        ):
            continue
        if (
            entity.role == "each"
            and not shape.is_grouped
            and any(d.role == "" for d in shape.dimensions)
        ):
            continue
        _add_label(sheet, shape, entity.table, entity.role)
    if (
        shape.dimensions
        or kind in (*POINT_KINDS, *ROW_KINDS, *LINE_KINDS, "number")
        or "distribution" in sheet.cues
    ):
        return
    if any(thing.role == "listed" for thing in sheet.things) and kind:
        return
    tallied = [a.rows_of for a in find(Aggregate, *(m.term for m in shape.measures))]
    tables = [entity.table for entity in sheet.entities if entity.table not in tallied]
    is_tested = any(map(is_aggregated, sheet.conditions))
    is_bare = (
        len(shape.measures) == 1 and not shape.is_grouped and bool(sheet.tested or sheet.sorting)
    )
    if len(shape.measures) > 1 and "listing" in sheet.cues and not kind:
        return
    if tables and shape.measures and (kind or sheet.ranking or is_tested or is_bare):
        label = schema.label(tables[0])
        is_few = schema.uniqueness(label) > 0.6 and schema.profile(label).rows <= 2 * MOST_BARS
        if shape.is_grouped or is_few or kind != "bar":
            _add_label(sheet, shape, tables[0], "")
    elif (
        tables
        and not shape.measures
        and (sheet.conditions or kind)
        and kind != "table"
        and (kind or ("listing" in sheet.cues and len(schema.tables) > 1))
    ):
        _add_label(sheet, shape, tables[0], "")


def _add_label(sheet: Sheet, shape: Shape, table: str, role: Role) -> None:
    schema = sheet.schema
    label = schema.label(table)
    is_named = schema.key(table) or schema.uniqueness(label) >= 0.5 or full_name(schema, table)
    if sheet.ranking and not shape.is_grouped and not is_named:
        return
    shape.dimensions.append(Thing(0, 0, label, role))
    # Two customers may share a name.
    if schema.uniqueness(label) < 1:
        sheet.hidden += schema.key(table)


def add_context(sheet: Sheet, shape: Shape, aside: list[Thing]) -> None:
    schema, kind = sheet.schema, sheet.chart_kind
    is_points = len(shape.measures) > 1 and not shape.is_grouped
    for thing in aside:
        if thing.role == "listed":
            column = thing.term
            is_whole = isinstance(column, ColumnRef) and schema.profile(column).distinct <= 3
            is_asked = "listing" in sheet.cues and not kind
            if (
                not is_asked
                and not sheet.follows
                and (
                    all(schema.is_time(d.term) for d in shape.dimensions)
                    or (is_whole and is_points)
                )
            ):
                shape.dimensions.append(replace(thing, role="weak"))
        elif not shape.dimensions and not is_points and kind not in (*ROW_KINDS, *LINE_KINDS):
            names_rows = schema.is_identifier(thing.term) or schema.names_rows(thing.term)
            is_needed = kind or sheet.ranking or sheet.tested or not shape.measures
            if "distribution" not in sheet.cues and (not names_rows or is_needed):
                shape.dimensions.append(replace(thing, role=""))
        elif not schema.is_identifier(thing.term) and not schema.names_rows(thing.term):
            sheet.cost += weights.IDLE_TABLE
    is_spread = "distribution" in sheet.cues or kind == "histogram"
    if is_spread and (len(shape.dimensions) > 1 or not sheet.kind or kind == "histogram"):
        # In "the distribution of films by genre" the titles only stand for the rows.
        labels = [
            d
            for d in shape.dimensions
            if schema.names_rows(d.term)
            and sheet.is_plural(d)
            and schema.distinct(d.term) > 2 * MOST_BARS
        ]
        if len(labels) < len(shape.dimensions) + len(shape.measures):
            shape.dimensions = [d for d in shape.dimensions if d not in labels]
    if (
        is_points
        and not sheet.ranking
        and (
            kind in POINT_KINDS
            or sheet.cues & {"versus", "relation"}
            or any(m.role for m in shape.measures)
        )
    ):
        # "For each model" asks for a point each, not a colour each.
        shape.dimensions = [
            d
            for d in shape.dimensions
            if not schema.names_rows(d.term) or schema.distinct(d.term) <= MOST_BARS
        ]


def measure_numbers(sheet: Sheet, shape: Shape) -> None:
    """An id or a year is never summed, but it is plotted where the chart has no other number."""
    schema, kind = sheet.schema, sheet.chart_kind
    numbers = [
        d for d in shape.dimensions if isinstance(d.term, ColumnRef) and schema.is_numeric(d.term)
    ]
    numbers = [
        d
        for d in numbers
        if d.role in ("", "x", "y") and (sheet.says_id(d) or d.cost < weights.WORD)
    ]
    if shape.is_grouped or not numbers:
        return
    if kind in POINT_KINDS and len(shape.measures) + len(numbers) >= 2:
        taken = numbers[: max(2 - len(shape.measures), 0)]
    elif kind in ("bar", "pie", *LINE_KINDS) and not shape.measures and len(shape.dimensions) == 2:
        is_apart = any(
            schema.uniqueness(d.term) > 0.6 for d in shape.dimensions if d is not numbers[-1]
        )
        taken = numbers[-1:] if is_apart or numbers[-1].role == "y" else []
        sheet.cues.update(["as before"] if taken else [])
    else:
        return
    shape.measures = sorted(shape.measures + taken, key=lambda thing: thing.start)
    shape.dimensions = [d for d in shape.dimensions if d not in taken]


def add_time(sheet: Sheet, shape: Shape) -> None:
    """A line, a running total or a growth with nothing else to run along runs along time."""
    needs_time = any(name != "share" for name in sheet.windows)
    has_time = any(sheet.schema.is_time(dimension.term) for dimension in shape.dimensions)
    has_x = any(dimension.role not in ("series", "facet") for dimension in shape.dimensions)
    is_line = (
        sheet.chart_kind in LINE_KINDS and not has_x and not any(m.role for m in shape.measures)
    )
    if has_time or not (needs_time or is_line):
        return
    if column := time_column(sheet, 0):
        shape.dimensions.insert(0, Thing(0, 0, column, "group"))
    elif needs_time and not (has_x and "running_total" in sheet.windows):
        sheet.doubt("no time")


def add_all_numbers(sheet: Sheet, shape: Shape) -> None:
    is_matrix = sheet.kind == "correlation" or (
        "relation" in sheet.cues and sheet.kind in (None, "heatmap")
    )
    if not is_matrix or shape.dimensions or shape.is_grouped:
        return
    if not shape.measures:
        columns = sheet.schema.columns(sheet.tables[0])
        numbers = (c for c in columns if sheet.schema.is_quantity(c))
        shape.measures = [
            Thing(0, 0, c) for c, _ in zip(numbers, range(MOST_CORRELATED + 1), strict=False)
        ]
        if len(shape.measures) > MOST_CORRELATED:
            sheet.doubt("too much")
    if len(shape.measures) > 2 or sheet.kind == "heatmap":
        sheet.kind = "correlation"


def name_keys(sheet: Sheet, shape: Shape) -> None:
    """A bar is labelled with a name, not with the number that points to it."""
    schema = sheet.schema
    for at, thing in enumerate(shape.dimensions):
        if (target := schema.target(thing.term)) and isinstance(thing.term, ColumnRef):
            sheet.cost += weights.KEY_AS_DIMENSION
            label = schema.label(target)
            is_opaque = schema.is_numeric(thing.term) or "id" in split_name(thing.term.column)
            if (
                is_opaque
                and schema.is_text(label)
                and not sheet.says_id(thing)
                and target != thing.term.table
            ):
                sheet.via.append(f"{thing.term.table}.{thing.term.column}")
                shape.dimensions[at] = replace(thing, term=label)
                if schema.uniqueness(label) < 1:
                    sheet.hidden += schema.key(target)
    shape.dimensions = list({d.term: d for d in shape.dimensions}.values())
