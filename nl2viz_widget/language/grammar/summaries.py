"""Decide whether rows are drawn as they are, binned, or grouped and summarised."""

from dataclasses import replace
from itertools import product

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.grains import Time, fitting_grain, time_span
from nl2viz_widget.language.grammar.measures import COUNT, counts_rows, summarised
from nl2viz_widget.language.grammar.shape import (
    GROUPINGS,
    MOST_BARS,
    POINT_KINDS,
    ROW_KINDS,
    Shape,
)
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.kinds import kind_of
from nl2viz_widget.query.reading import (
    Aggregate,
    Bin,
    Bucket,
    ColumnRef,
    Grain,
    Quantiles,
    Ranges,
    Term,
)
from nl2viz_widget.query.walk import is_aggregated, is_per_row, tables_of
from nl2viz_widget.semantics.columns import FEW_VALUES


def bin_numbers(sheet: Sheet, shape: Shape) -> None:
    """A count by a number with many values is a histogram."""
    schema, kind = sheet.schema, sheet.chart_kind
    numbers = [
        d
        for d in shape.dimensions
        if schema.is_quantity(d.term) and not isinstance(d.term, Bin | Quantiles | Ranges)
    ]
    only_counts = all(counts_rows(m.term) for m in shape.measures)
    if (
        len(numbers) == 1
        and only_counts
        and kind in (None, "bar", "histogram")
        and not sheet.ranking
    ):
        term = numbers[0].term
        is_many = not isinstance(term, ColumnRef) or schema.profile(term).distinct > MOST_BARS
        if is_many or (kind == "histogram" and not schema.is_discrete(term)):
            shape.dimensions.remove(numbers[0])
            shape.measures = numbers
            sheet.kind = "histogram"


def summarise(sheet: Sheet, shape: Shape) -> None:
    kind = sheet.chart_kind
    if not shape.measures:
        if shape.dimensions and _is_counted(sheet, shape):
            shape.measures.append(Thing(0, 0, COUNT))
    elif not shape.is_grouped and _lists_rows(sheet, shape):
        if len(shape.measures) == 1:
            _draw_rows(sheet, shape)
    else:
        shape.measures = [replace(m, term=_summary(sheet, m)) for m in shape.measures]
    if (
        kind == "histogram"
        and shape.dimensions
        and (shape.is_grouped or not _is_spread(sheet, shape))
    ):
        sheet.kind = "bar"


def _draw_rows(sheet: Sheet, shape: Shape) -> None:
    """Choose the type for one quantity that is drawn row by row."""
    kind, column = sheet.chart_kind, shape.measures[0].term
    is_spread, is_listing = "distribution" in sheet.cues, "listing" in sheet.cues
    if shape.dimensions or kind not in (None, "bar") or _is_one_row(sheet, shape):
        if kind is None and is_spread:
            sheet.kind = "box"
    elif not (sheet.ranking or sheet.sorting or (is_listing and not kind and not is_spread)):
        sheet.kind = "histogram"
    elif sheet.ranking and not kind and not is_listing:
        # Rows that have no names are shown whole.
        others = [c for c in sheet.schema.columns(tables_of(column)[0]) if c != column]
        shape.dimensions = [Thing(0, 0, other) for other in others[:FEW_VALUES]]
        sheet.kind = "table"


def _summary(sheet: Sheet, thing: Thing) -> Term:
    schema, term = sheet.schema, thing.term
    if not is_per_row(term):
        return term
    is_whole = sheet.windows.keys() & {"share", "running_total"}
    if is_whole or (thing.tallied and not schema.is_discrete(term)):
        return Aggregate(function="sum", of=term)
    if isinstance(term, ColumnRef) and not schema.is_additive(term):
        note = tr("{column} is averaged. Say “total” for its sum.", column=term.column)
        sheet.notes.append(note)
    return summarised(schema, term)


def _is_spread(sheet: Sheet, shape: Shape) -> bool:
    """Rows to bin, and not a bar for each name."""
    return all(sheet.schema.uniqueness(d.term) < 0.6 for d in shape.dimensions)


def _is_counted(sheet: Sheet, shape: Shape) -> bool:
    kind = sheet.chart_kind
    if kind:
        return kind not in ("table", *POINT_KINDS)
    if sheet.windows or sheet.cues & {"distribution", "counted", "trend", "relation", "compare"}:
        return True
    if sheet.ranking:
        return sheet.ranking.key is None and sheet.ranking.descending is not None
    if "listing" in sheet.cues and any(dimension.role == "" for dimension in shape.dimensions):
        return False
    if any(dimension.role in ("group", "series", "facet") for dimension in shape.dimensions):
        return True
    is_few = all(sheet.schema.uniqueness(d.term) < 0.6 for d in shape.dimensions)
    if (
        any(dimension.role in GROUPINGS for dimension in shape.dimensions)
        and "listing" not in sheet.cues
    ):
        return True
    return (
        is_few
        and not sheet.cues & {"listing", "distinct"}
        and len(shape.dimensions) < 3
        and not sheet.sorting
    )


def _lists_rows(sheet: Sheet, shape: Shape) -> bool:
    """Whether quantities with no aggregate are drawn row by row."""
    kind, dimensions = sheet.chart_kind, shape.dimensions
    is_cut = any(isinstance(dimension.term, Bucket) for dimension in dimensions)
    if sheet.windows or is_aggregated(*sheet.conditions):
        return False
    if kind in (*ROW_KINDS, *POINT_KINDS) or _is_one_row(sheet, shape) or _ranks_rows(sheet, shape):
        return True
    if "as before" in sheet.cues and not is_cut:
        return True
    if not dimensions:
        return not _is_total(sheet, shape)
    if kind is None and not any(sheet.schema.is_time(d.term) for d in dimensions):
        if _is_scattered(sheet, shape):
            return True
        if "distribution" in sheet.cues:
            return not ("breakdown" in sheet.cues and _all_add_up(sheet, shape))
    return not is_cut and _has_a_row_each(sheet, shape)


def _all_add_up(sheet: Sheet, shape: Shape) -> bool:
    return all(sheet.schema.is_additive(measure.term) for measure in shape.measures)


def _ranks_rows(sheet: Sheet, shape: Shape) -> bool:
    """Whether what is ranked is the table of the measures: "top 5 orders by revenue"."""
    measured = tables_of(*(measure.term for measure in shape.measures))
    is_plain = sheet.hidden or all(d.role in ("", "ranked") for d in shape.dimensions)
    return bool(is_plain) and any(
        e.role == "ranked" and [e.table] == measured for e in sheet.entities
    )


def _is_total(sheet: Sheet, shape: Shape) -> bool:
    """Whether measures with no grouping come to one number each."""
    kind = sheet.chart_kind
    if kind == "number" or (len(shape.measures) > 1 and kind in ("bar", "pie")):
        return True
    is_spread = sheet.relates or sheet.cues & {"distribution", "variation"}
    is_listed = sheet.ranking or sheet.sorting or (sheet.entities and "listing" in sheet.cues)
    has_axes = any(measure.role for measure in shape.measures)
    return _all_add_up(sheet, shape) and not any((is_spread, is_listed, has_axes))


def _is_scattered(sheet: Sheet, shape: Shape) -> bool:
    is_related = sheet.relates or any(measure.role in GROUPINGS for measure in shape.measures)
    return is_related and len(shape.measures) > 1 and not sheet.ranking


def _has_a_row_each(sheet: Sheet, shape: Shape) -> bool:
    """Whether a dimension tells the measured rows apart, or they are asked for as a list."""
    if any(_tells_rows_apart(sheet, shape, dimension) for dimension in shape.dimensions):
        return True
    if sheet.ranking or any(dimension.role for dimension in shape.dimensions):
        return False
    return sheet.chart_kind == "table" or ("listing" in sheet.cues and bool(sheet.entities))


def _tells_rows_apart(sheet: Sheet, shape: Shape, dimension: Thing) -> bool:
    schema, term = sheet.schema, dimension.term
    measures = [measure.term for measure in shape.measures]
    if schema.is_temporal(term) and dimension.role:
        # Readings are drawn as they were taken; sales are added up.
        return not any(map(schema.is_additive, measures)) and _is_reading(sheet, shape, dimension)
    pairs = product(tables_of(term), tables_of(*measures))
    is_own = not any(schema.fans_out(table, other) for table, other in pairs)
    return is_own and (schema.uniqueness(term) == 1 or schema.names_rows(term))


def _is_one_row(sheet: Sheet, shape: Shape) -> bool:
    column = shape.measures[0].term
    return isinstance(column, ColumnRef) and sheet.schema.profile(column).rows == 1


def _is_reading(sheet: Sheet, shape: Shape, time: Thing) -> bool:
    """There is one row for each moment of each series."""
    lines = 1
    for other in shape.dimensions:
        if other is not time and isinstance(other.term, ColumnRef):
            lines *= sheet.schema.profile(other.term).distinct
    return sheet.schema.uniqueness(time.term) * lines >= 0.999


def cut_time(sheet: Sheet, shape: Shape) -> None:
    """Moments are grouped by a grain that suits their span, unless the user named the column."""
    for at, thing in enumerate(shape.dimensions):
        time = thing.term
        is_kept = not shape.is_grouped or (sheet.follows and thing.end == 0)
        if not is_kept and isinstance(time, Time) and sheet.schema.is_temporal(time):
            grain = _grain_for(sheet, shape, time)
            shape.dimensions[at] = (
                replace(thing, term=Bucket(of=time, grain=grain)) if grain else thing
            )


def _grain_for(sheet: Sheet, shape: Shape, time: Time) -> Grain | None:
    schema = sheet.schema
    is_named = any(isinstance(m, Thing) and m.term == time for m in sheet.mentions)
    is_few = schema.distinct(time) <= 60
    if not is_named and not is_few:
        return fitting_grain(schema, time)
    is_counted = any(counts_rows(m.term) for m in shape.measures)
    if kind_of(time, schema.source) == "datetime" and (is_counted or not is_few):
        return "hour" if time_span(schema, time).days < 2 else "day"
    return None
