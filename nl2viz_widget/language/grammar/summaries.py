"""Decide whether rows are drawn as they are, binned, or grouped and summarised."""

from dataclasses import replace

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.grains import Time, fitting_grain, time_span
from nl2viz_widget.language.grammar.measures import COUNT, summarised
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
from nl2viz_widget.query.reading import Aggregate, Bucket, ColumnRef, Grain, Term
from nl2viz_widget.query.walk import is_aggregated, is_per_row, tables_of
from nl2viz_widget.semantics.columns import FEW_VALUES


def bin_numbers(sheet: Sheet, shape: Shape) -> None:
    """A count by a number with many values is a histogram."""
    schema, kind = sheet.schema, sheet.chart_kind
    numbers = [d for d in shape.dimensions if schema.is_quantity(d.term)]
    only_counts = all(isinstance(m.term, Aggregate) and m.term.of is None for m in shape.measures)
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
        if shape.dimensions and _counts_rows(sheet, shape):
            shape.measures.append(Thing(0, 0, COUNT))
    elif not shape.is_grouped and _lists_rows(sheet, shape):
        if (
            len(shape.measures) == 1
            and not shape.dimensions
            and kind in (None, "bar")
            and not _is_one_row(sheet, shape)
        ):
            if not (
                sheet.ranking
                or sheet.sorting
                or ("listing" in sheet.cues and not kind and not sheet.cues & {"distribution"})
            ):
                sheet.kind = "histogram"
            elif sheet.ranking and not kind and "listing" not in sheet.cues:
                # Rows that have no names are shown whole.
                table = tables_of(shape.measures[0].term)[0]
                columns = [c for c in sheet.schema.columns(table) if c != shape.measures[0].term]
                shape.dimensions = [Thing(0, 0, column) for column in columns[:FEW_VALUES]]
                sheet.kind = "table"
        elif len(shape.measures) == 1 and kind is None and "distribution" in sheet.cues:
            sheet.kind = "box"
    else:
        shape.measures = [replace(m, term=_summary(sheet, m)) for m in shape.measures]
    if (
        kind == "histogram"
        and shape.dimensions
        and (shape.is_grouped or not _is_spread(sheet, shape))
    ):
        sheet.kind = "bar"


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


def _counts_rows(sheet: Sheet, shape: Shape) -> bool:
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
    schema, kind = sheet.schema, sheet.chart_kind
    dimensions, measures = shape.dimensions, shape.measures
    if sheet.windows or any(map(is_aggregated, sheet.conditions)):
        return False
    if kind in (*ROW_KINDS, *POINT_KINDS) or _is_one_row(sheet, shape):
        return True
    if "as before" in sheet.cues and not any(isinstance(d.term, Bucket) for d in dimensions):
        return True
    measured = tables_of(*(measure.term for measure in measures))
    if any(e.role == "ranked" and [e.table] == measured for e in sheet.entities) and (
        sheet.hidden or all(d.role in ("", "ranked") for d in dimensions)
    ):
        return True
    if not dimensions:
        is_total = all(schema.is_additive(m.term) for m in measures) and not any(
            m.role for m in measures
        )
        is_spread = (
            sheet.cues & {"distribution", "versus", "relation", "variation"}
            or sheet.ranking
            or sheet.sorting
        )
        is_one = kind == "number" or (
            is_total and not is_spread and not (sheet.entities and "listing" in sheet.cues)
        )
        return not is_one and not (len(measures) > 1 and kind in ("bar", "pie"))
    has_time = any(schema.is_time(dimension.term) for dimension in dimensions)
    if (
        len(measures) > 1
        and not has_time
        and kind is None
        and not sheet.ranking
        and (sheet.cues & {"versus", "relation"} or any(m.role in GROUPINGS for m in measures))
    ):
        return True
    if "distribution" in sheet.cues and kind is None and not has_time:
        return (
            not all(schema.is_additive(m.term) for m in measures) or "breakdown" not in sheet.cues
        )
    if any(isinstance(dimension.term, Bucket) for dimension in dimensions):
        return False
    for dimension in dimensions:
        is_own = not any(
            schema.fans_out(table, other)
            for table in tables_of(dimension.term)
            for other in measured
        )
        if schema.is_temporal(dimension.term) and dimension.role:
            # Readings are drawn as they were taken; sales are added up.
            if not any(schema.is_additive(m.term) for m in measures) and _is_reading(
                sheet, shape, dimension
            ):
                return True
        elif is_own and (
            schema.uniqueness(dimension.term) == 1 or schema.names_rows(dimension.term)
        ):
            return True
    is_listed = not any(dimension.role for dimension in dimensions) and not sheet.ranking
    return is_listed and (kind == "table" or ("listing" in sheet.cues and bool(sheet.entities)))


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
    is_counted = any(isinstance(m.term, Aggregate) and m.term.of is None for m in shape.measures)
    if kind_of(time, schema.source) == "datetime" and (is_counted or not is_few):
        return "hour" if time_span(schema, time).days < 2 else "day"
    return None
