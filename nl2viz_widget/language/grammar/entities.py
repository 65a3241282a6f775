"""A table that is named as a grouping stands for the names of its rows."""

from nl2viz_widget.language.grammar.measures import COUNT
from nl2viz_widget.language.grammar.shape import (
    LINE_KINDS,
    MOST_BARS,
    POINT_KINDS,
    ROW_KINDS,
    Shape,
)
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Entity, Role, Thing
from nl2viz_widget.query.reading import Aggregate, Term
from nl2viz_widget.query.walk import find, is_aggregated, tables_of
from nl2viz_widget.semantics.implied import full_name


def add_entities(sheet: Sheet, shape: Shape) -> None:
    """Add the label of each table that groups, or else of the table that is asked about."""
    for entity in _grouping(sheet, shape):
        _add_grouping(sheet, shape, entity)
    kind = sheet.chart_kind
    if (
        shape.dimensions
        or "distribution" in sheet.cues
        or kind in (*POINT_KINDS, *ROW_KINDS, *LINE_KINDS, "number")
    ):
        return
    tallied = [a.rows_of for a in find(Aggregate, *(m.term for m in shape.measures))]
    tables = [entity.table for entity in sheet.entities if entity.table not in tallied]
    is_split = kind and "listed" in sheet.roles(sheet.things)
    if tables and not is_split and _needs_names(sheet, shape, tables[0]):
        _add_label(sheet, shape, tables[0], "")


def _grouping(sheet: Sheet, shape: Shape) -> list[Entity]:
    """The tables with a role. Rows that are drawn one by one are split only by a small table."""
    schema, kind = sheet.schema, sheet.chart_kind
    entities = [entity for entity in sheet.entities if entity.role]
    is_spread = kind in (*POINT_KINDS, *ROW_KINDS) or ("distribution" in sheet.cues and not kind)
    if not is_spread or shape.is_grouped or not shape.measures:
        return entities
    return [
        e
        for e in entities
        if e.role in ("series", "facet")
        or (e.role == "group" and schema.profile(schema.label(e.table)).rows <= MOST_BARS)
    ]


def _add_grouping(sheet: Sheet, shape: Shape, entity: Entity) -> None:
    schema, role = sheet.schema, entity.role
    own = _own_dimensions(sheet, shape, entity)
    is_listing = "listing" in sheet.cues
    is_points = len(shape.measures) > 1 and not shape.is_grouped
    is_apart = is_points and not is_listing and not sheet.chart_kind
    if own or is_apart or (shape.dimensions and role == "weak"):
        is_counted = any(m.term == COUNT and m.tallied for m in shape.measures)
        if role == "ranked" or (any(map(schema.names_rows, own)) and not is_counted):
            sheet.hidden += schema.key(entity.table)
    elif role == "each":
        if shape.is_grouped or all(d.role for d in shape.dimensions):
            _add_label(sheet, shape, entity.table, role)
    elif not (role == "ranked" and is_points and is_listing):
        _add_label(sheet, shape, entity.table, role)


def _own_dimensions(sheet: Sheet, shape: Shape, entity: Entity) -> list[Term]:
    """The dimensions that already stand for the table's rows."""
    schema = sheet.schema
    roles = ("", "x", entity.role if entity.role != "group" else "")
    label = schema.label(entity.table)
    terms = [
        d.term
        for d in shape.dimensions
        if d.role in roles or d.term == label or schema.is_identifier(d.term)
    ]
    return [term for term in terms if entity.table in (*tables_of(term), schema.target(term))]


def _needs_names(sheet: Sheet, shape: Shape, table: str) -> bool:
    """Whether a question with no grouping is about each row of the table."""
    schema, kind = sheet.schema, sheet.chart_kind
    is_listing = "listing" in sheet.cues and not kind
    if not shape.measures:
        return kind not in (None, "table") or bool(
            is_listing and sheet.conditions and len(schema.tables) > 1
        )
    if len(shape.measures) > 1 and is_listing:
        return False
    is_bare = len(shape.measures) == 1 and not shape.is_grouped and (sheet.tested or sheet.sorting)
    if not any((kind, sheet.ranking, is_bare, is_aggregated(*sheet.conditions))):
        return False
    label = schema.label(table)
    is_few = schema.uniqueness(label) > 0.6 and schema.profile(label).rows <= 2 * MOST_BARS
    return shape.is_grouped or is_few or kind != "bar"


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
