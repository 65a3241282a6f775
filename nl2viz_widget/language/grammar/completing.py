"""Add what a question leaves unsaid: the names of a table's rows, a measure, a line of time."""

from dataclasses import replace

from nl2viz_widget.language.grammar.grains import time_column
from nl2viz_widget.language.grammar.shape import (
    LINE_KINDS,
    MOST_BARS,
    POINT_KINDS,
    ROW_KINDS,
    Shape,
)
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.query.walk import is_per_row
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


def add_context(sheet: Sheet, shape: Shape, aside: list[Thing]) -> None:
    """Show the things that were set aside, where the chart has room for them."""
    is_points = len(shape.measures) > 1 and not shape.is_grouped
    for thing in aside:
        if thing.role == "listed":
            _add_listed(sheet, shape, thing, is_points)
        else:
            _add_owner(sheet, shape, thing, is_points)
    _drop_row_names(sheet, shape, is_points)


def _add_listed(sheet: Sheet, shape: Shape, thing: Thing, is_points: bool) -> None:
    """Draw "Europe and Asia" apart, unless something else is."""
    if sheet.follows or ("listing" in sheet.cues and not sheet.chart_kind):
        return
    is_whole = is_points and sheet.schema.distinct(thing.term) <= 3
    if is_whole or all(sheet.schema.is_time(d.term) for d in shape.dimensions):
        shape.dimensions.append(replace(thing, role="weak"))


def _add_owner(sheet: Sheet, shape: Shape, thing: Thing, is_points: bool) -> None:
    """Group by the "genres" of "the revenue of genres", if nothing else groups."""
    kind = sheet.chart_kind
    names_rows = sheet.schema.is_identifier(thing.term) or sheet.schema.names_rows(thing.term)
    if shape.dimensions or is_points or kind in (*ROW_KINDS, *LINE_KINDS):
        sheet.cost += weights.IDLE_TABLE * (not names_rows)
        return
    is_needed = any((kind, sheet.ranking, sheet.tested, not shape.measures, not names_rows))
    if is_needed and "distribution" not in sheet.cues:
        shape.dimensions.append(replace(thing, role=""))


def _drop_row_names(sheet: Sheet, shape: Shape, is_points: bool) -> None:
    """Remove the dimensions that only stand for the rows of a distribution or a scatter plot."""
    schema, kind = sheet.schema, sheet.chart_kind

    def names(most: int) -> list[Thing]:
        return [
            d
            for d in shape.dimensions
            if schema.names_rows(d.term) and schema.distinct(d.term) > most
        ]

    dropped: list[Thing] = []
    is_spread = "distribution" in sheet.cues and (len(shape.dimensions) > 1 or not sheet.kind)
    if is_spread or kind == "histogram":
        # "The distribution of films by genre".
        plurals = list(filter(sheet.is_plural, names(2 * MOST_BARS)))
        dropped = plurals if len(plurals) < len(shape.dimensions) + len(shape.measures) else []
    if is_points and not sheet.ranking and _is_related(sheet, shape):
        # "For each model" asks for a point each, not a colour each.
        dropped += names(MOST_BARS)
    shape.dimensions = [d for d in shape.dimensions if d not in dropped]


def _is_related(sheet: Sheet, shape: Shape) -> bool:
    return sheet.chart_kind in POINT_KINDS or sheet.relates or any(m.role for m in shape.measures)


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
