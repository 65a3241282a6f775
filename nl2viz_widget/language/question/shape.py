"""Decide what is drawn against what: the dimensions, the measures, and whether rows are grouped."""

from dataclasses import dataclass, replace

from nl2viz_widget.language.question import weights
from nl2viz_widget.language.question.grains import fitting_grain, time_column
from nl2viz_widget.language.question.mentions import Entity, Thing
from nl2viz_widget.language.question.schema import FEW_VALUES
from nl2viz_widget.language.question.sheet import Sheet
from nl2viz_widget.language.question.spelling import split_name
from nl2viz_widget.language.question.terms import COUNT, counted, summarised
from nl2viz_widget.query.reading import Aggregate, Bucket, ColumnRef, Term
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row, tables_of

ROW_KINDS = ("histogram", "box", "correlation")
POINT_KINDS = ("scatter", "bubble")
LINE_KINDS = ("line", "area")
_GROUPINGS = ("weak", "group", "each", "ranked", "series", "facet", "x")
# Roles that say least come first.
_ROLES = ("context", "listed", "", "weak", "group", "each", "size", "y", "x", "ranked", "series", "facet")
# A number with more values than this is binned, not drawn as a bar for each.
MOST_BARS = 25
MOST_CORRELATED = 30
# Against a number with more values than this, another is drawn as points.
MOST_LEVELS = 7


@dataclass
class Shape:
    dimensions: list[Thing]
    measures: list[Thing]

    @property
    def is_grouped(self) -> bool:
        return any(not is_per_row(measure.term) for measure in self.measures)


def shape_of(sheet: Sheet) -> Shape:
    things = _merged(sheet, sheet.things)
    aside = [thing for thing in things if thing.role in ("context", "listed")]
    things = [thing for thing in things if thing not in aside]
    dimensions = [thing for thing in things if _is_dimension(sheet, thing, things)]
    shape = Shape(dimensions, [thing for thing in things if thing not in dimensions])
    _count_plurals(sheet, shape, aside)
    for step in (_settle_tallies, _add_tested, _add_entities):
        step(sheet, shape)
    _add_context(sheet, shape, aside)
    for step in (_measure_numbers, _add_time, _add_all_numbers, _bin_numbers, _summarise, _cut_time, _name_keys):
        step(sheet, shape)
    shape.dimensions.sort(key=lambda thing: _position(sheet, thing))
    _order_axes(sheet, shape)
    return shape


def _merged(sheet: Sheet, things: list[Thing]) -> list[Thing]:
    """Each term once, in its most telling role. A bucket stands for the date that it cuts."""
    buckets = {t.term.of: t.term for t in things if isinstance(t.term, Bucket)}
    merged: dict[Term, Thing] = {}
    for thing in things:
        term = buckets.get(thing.term, thing.term) if isinstance(thing.term, ColumnRef) else thing.term
        if term in merged:
            first = merged[term]
            role = max(first.role, thing.role, key=_ROLES.index)
            if first.tallied != thing.tallied and thing.role in _GROUPINGS and is_per_row(term):
                # "The number of grades by grade" counts rows.
                merged.setdefault(COUNT, Thing(first.start, first.end, COUNT))
            merged[term] = replace(first, role=role)
        else:
            merged[term] = replace(thing, term=term)
    aggregated = [a.of for a in find(Aggregate, *merged) if "count" not in a.function]
    if any(isinstance(term, Aggregate) and "count" in term.function and term != COUNT for term in merged):
        merged.pop(COUNT, None)
    return [t for t in merged.values() if t.term not in aggregated or t.role in _GROUPINGS[2:]]


def _is_dimension(sheet: Sheet, thing: Thing, things: list[Thing]) -> bool:
    schema, kind = sheet.schema, sheet.chart_kind
    if not schema.is_quantity(thing.term):
        return is_per_row(thing.term)
    if thing.role in ("series", "facet"):
        return kind not in POINT_KINDS or schema.is_discrete(thing.term)
    if thing.role in ("y", "size") or kind in ("correlation", "table"):
        return False
    others = [other for other in things if other is not thing]
    summaries = [other for other in others if not is_per_row(other.term)]
    quantities = [other for other in others if schema.is_quantity(other.term)]
    categories = [other for other in others if other not in summaries + quantities]
    is_marked = thing.role in _GROUPINGS
    is_level = schema.is_discrete(thing.term) and not schema.is_additive(thing.term)
    if sheet.ranking and thing.term == sheet.ranking.key:
        return False
    if summaries:
        is_listed = "listing" in sheet.cues and not kind and not is_marked
        has_groups = categories or any(e.role for e in sheet.entities) or any(q.role in _GROUPINGS for q in quantities)
        return (is_marked and not (sheet.ranking and categories)) or is_level or not (has_groups or is_listed or schema.is_additive(thing.term) and not kind)
    if kind in POINT_KINDS:
        return is_level and is_marked and len(quantities) > 1
    if quantities:
        if thing.role in ("each", "ranked") or (is_marked and kind in ("bar", "pie", *LINE_KINDS) and not categories):
            return True
        levels = [other for other in quantities if schema.is_discrete(other.term)]
        if is_level and isinstance(thing.term, ColumnRef) and sheet.cues & {"versus", "relation"} and not kind:
            is_level = schema.profile(thing.term).distinct <= MOST_LEVELS
        return schema.is_discrete(thing.term) and (is_marked or (is_level and not levels and "listing" not in sheet.cues)) and not sheet.ranking
    if sheet.ranking or kind == "box":
        return False
    is_split = all(other.role in ("series", "facet") for other in categories) and (kind or not sheet.entities)
    is_counted = is_marked or "distribution" in sheet.cues or is_split or kind == "histogram"
    return is_level and is_counted and not any(schema.uniqueness(c.term) > 0.9 and c.role != "" or schema.uniqueness(c.term) == 1 for c in categories)


def _count_plurals(sheet: Sheet, shape: Shape, aside: list[Thing]) -> None:
    """Read "customers by region" as the number of customers."""
    is_marked = any(noun.role in ("group", "each") for noun in [*shape.dimensions, *sheet.entities])
    if shape.measures or not is_marked or sheet.ranking or sheet.follows or "listing" in sheet.cues:
        return
    nouns: list[Thing | Entity] = [d for d in shape.dimensions if not d.role and not sheet.schema.is_time(d.term)]
    nouns += [*(t for t in aside if t.role == "context"), *(e for e in sheet.entities if not e.role)]
    for noun in sorted(nouns, key=lambda noun: noun.start)[:1]:
        is_few = isinstance(noun, Thing) and isinstance(noun.term, ColumnRef) and sheet.schema.profile(noun.term).distinct <= FEW_VALUES
        is_plural = sheet.is_plural(noun) and not sheet.cues & {"distribution", "relation"}
        if "distinct" in sheet.cues or (is_plural and not is_few and sheet.chart_kind not in ("table", "heatmap", "sankey")):
            shape.measures.append(counted(sheet, noun))
            shape.dimensions = [d for d in shape.dimensions if d is not noun]
            aside[:] = [thing for thing in aside if thing is not noun]


def _settle_tallies(sheet: Sheet, shape: Shape) -> None:
    """ "The number of ranks for each rank" counts rows, and so does a chart of "number of ranks"."""
    schema = sheet.schema
    for at, thing in enumerate(shape.measures):
        term = thing.term
        if not (isinstance(term, Aggregate) and term.function == "count_distinct" and term.of):
            continue
        shown = find(ColumnRef, *(dimension.term for dimension in shape.dimensions))
        is_lone = not shown and not any(entity.role for entity in sheet.entities)
        if term.of in shown or term.of in [d.term for d in shape.dimensions]:
            shape.measures[at] = replace(thing, term=COUNT)
        elif thing.tallied and is_lone and sheet.chart_kind not in (None, "number", "table"):
            shape.dimensions.append(replace(thing, term=term.of))
            shape.measures[at] = replace(thing, term=COUNT)
        elif thing.tallied and (schema.names_rows(term.of) or schema.is_temporal(term.of)):
            shape.measures[at] = replace(thing, term=COUNT.but(rows_of=tables_of(term.of)[0]))


def _add_tested(sheet: Sheet, shape: Shape) -> None:
    """With no measure named, show the one that is ranked, tested or sorted by."""
    if shape.measures or "distinct" in sheet.cues:
        return
    keys = [order.key for order in (sheet.ranking, sheet.sorting) if order and not isinstance(order.key, str)]
    terms = [key for key in keys if key and sheet.schema.is_measure(key)]
    is_counted = sheet.chart_kind or "counted" in sheet.cues or any(d.role in ("group", "each") for d in shape.dimensions)
    if "listing" in sheet.cues and not sheet.chart_kind and len(shape.dimensions) > 1:
        return
    terms += [t for t in sheet.tested if not is_per_row(t) or not (is_counted and (sheet.entities or "rows" in sheet.cues))]
    if terms and sheet.schema.is_measure(terms[0]):
        shape.measures.append(Thing(0, 0, terms[0]))


def _add_entities(sheet: Sheet, shape: Shape) -> None:
    """A table as a grouping stands for the names of its rows."""
    schema, kind = sheet.schema, sheet.chart_kind
    is_spread = "distribution" in sheet.cues and not kind and shape.measures
    if (kind in (*POINT_KINDS, *ROW_KINDS) or is_spread) and not shape.is_grouped and shape.measures:
        is_few = {e: schema.profile(schema.label(e.table)).rows <= MOST_BARS for e in sheet.entities if e.role}
        entities = [e for e in is_few if e.role in ("series", "facet") or (is_few[e] and e.role == "group")]
    else:
        entities = [entity for entity in sheet.entities if entity.role]
    for entity in entities:
        roles = ("", "x", entity.role if entity.role != "group" else "")
        terms = [d.term for d in shape.dimensions if d.role in roles or d.term == schema.label(entity.table) or schema.is_identifier(d.term)]
        own = [t for t in terms if entity.table in (*tables_of(t), schema.target(t))]
        is_apart = len(shape.measures) > 1 and not shape.is_grouped and "listing" not in sheet.cues and not kind
        if own or is_apart or (shape.dimensions and entity.role == "weak"):
            is_counted = any(m.term == COUNT and m.tallied for m in shape.measures)
            if entity.role == "ranked" or (any(map(schema.names_rows, own)) and not is_counted):
                sheet.hidden += schema.key(entity.table)
            continue
        if entity.role == "ranked" and len(shape.measures) > 1 and not shape.is_grouped and "listing" in sheet.cues:
            continue
        if entity.role == "each" and not shape.is_grouped and any(d.role == "" for d in shape.dimensions):
            continue
        _add_label(sheet, shape, entity.table, entity.role)
    if shape.dimensions or kind in (*POINT_KINDS, *ROW_KINDS, *LINE_KINDS, "number") or "distribution" in sheet.cues:
        return
    tallied = [a.rows_of for a in find(Aggregate, *(m.term for m in shape.measures))]
    tables = [entity.table for entity in sheet.entities if entity.table not in tallied]
    is_tested = any(map(is_aggregated, sheet.conditions))
    is_bare = len(shape.measures) == 1 and not shape.is_grouped and bool(sheet.tested or sheet.sorting)
    if tables and shape.measures and (kind or sheet.ranking or is_tested or is_bare):
        label = schema.label(tables[0])
        is_few = schema.uniqueness(label) > 0.6 and schema.profile(label).rows <= 2 * MOST_BARS
        if shape.is_grouped or is_few or kind != "bar":
            _add_label(sheet, shape, tables[0], "")
    elif tables and not shape.measures and (sheet.conditions or kind) and kind != "table":
        if kind or "listing" in sheet.cues and len(schema.tables) > 1:
            _add_label(sheet, shape, tables[0], "")


def _add_label(sheet: Sheet, shape: Shape, table: str, role: str) -> None:
    label = sheet.schema.label(table)
    shape.dimensions.append(Thing(0, 0, label, role))  # type: ignore[arg-type]
    # Two customers may share a name.
    if sheet.schema.uniqueness(label) < 1:
        sheet.hidden += sheet.schema.key(table)


def _add_context(sheet: Sheet, shape: Shape, aside: list[Thing]) -> None:
    schema, kind = sheet.schema, sheet.chart_kind
    is_points = len(shape.measures) > 1 and not shape.is_grouped
    for thing in aside:
        if thing.role == "listed":
            column = thing.term
            is_whole = isinstance(column, ColumnRef) and schema.profile(column).distinct <= 3
            is_asked = "listing" in sheet.cues and not kind
            if not is_asked and not sheet.follows and (all(schema.is_time(d.term) for d in shape.dimensions) or (is_whole and is_points)):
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
        labels = [d for d in shape.dimensions if schema.names_rows(d.term) and sheet.is_plural(d) and schema.profile(d.term).distinct > 2 * MOST_BARS]
        if len(labels) < len(shape.dimensions) + len(shape.measures):
            shape.dimensions = [d for d in shape.dimensions if d not in labels]
    if is_points and not sheet.ranking and (kind in POINT_KINDS or sheet.cues & {"versus", "relation"} or any(m.role for m in shape.measures)):
        # "For each model" asks for a point each, not a colour each.
        shape.dimensions = [d for d in shape.dimensions if not schema.names_rows(d.term) or schema.profile(d.term).distinct <= MOST_BARS]


def _measure_numbers(sheet: Sheet, shape: Shape) -> None:
    """An id or a year is never summed, but it is plotted where the chart has no other number."""
    schema, kind = sheet.schema, sheet.chart_kind
    numbers = [d for d in shape.dimensions if isinstance(d.term, ColumnRef) and schema.is_numeric(d.term)]
    numbers = [d for d in numbers if d.role in ("", "x", "y") and (sheet.says_id(d) or d.cost < weights.WORD)]
    if shape.is_grouped or not numbers:
        return
    if kind in POINT_KINDS and len(shape.measures) + len(numbers) >= 2:
        taken = numbers[: max(2 - len(shape.measures), 0)]
    elif kind in ("bar", "pie", *LINE_KINDS) and not shape.measures and len(shape.dimensions) == 2:
        is_apart = any(schema.uniqueness(d.term) > 0.6 for d in shape.dimensions if d is not numbers[-1])
        taken = numbers[-1:] if is_apart or numbers[-1].role == "y" else []
        sheet.cues.update(["as before"] if taken else [])
    else:
        return
    shape.measures = sorted(shape.measures + taken, key=lambda thing: thing.start)
    shape.dimensions = [d for d in shape.dimensions if d not in taken]


def _add_time(sheet: Sheet, shape: Shape) -> None:
    """A line, a running total or a growth with nothing else to run along runs along time."""
    needs_time = any(name != "share" for name in sheet.windows)
    has_time = any(sheet.schema.is_time(dimension.term) for dimension in shape.dimensions)
    has_x = any(dimension.role not in ("series", "facet") for dimension in shape.dimensions)
    is_line = sheet.chart_kind in LINE_KINDS and not has_x and not any(m.role for m in shape.measures)
    if has_time or not (needs_time or is_line):
        return
    if column := time_column(sheet, 0):
        shape.dimensions.insert(0, Thing(0, 0, column, "group"))
    elif needs_time and not (has_x and "running_total" in sheet.windows):
        sheet.doubt("no time")


def _add_all_numbers(sheet: Sheet, shape: Shape) -> None:
    is_matrix = sheet.kind == "correlation" or ("relation" in sheet.cues and sheet.kind in (None, "heatmap"))
    if not is_matrix or shape.dimensions or shape.is_grouped:
        return
    if not shape.measures:
        columns = sheet.schema.columns(sheet.tables[0])
        numbers = (c for c in columns if sheet.schema.is_quantity(c))
        shape.measures = [Thing(0, 0, c) for c, _ in zip(numbers, range(MOST_CORRELATED + 1), strict=False)]
        if len(shape.measures) > MOST_CORRELATED:
            sheet.doubt("too much")
    if len(shape.measures) > 2 or sheet.kind == "heatmap":
        sheet.kind = "correlation"


def _bin_numbers(sheet: Sheet, shape: Shape) -> None:
    """A count by a number with many values is a histogram."""
    schema, kind = sheet.schema, sheet.chart_kind
    numbers = [d for d in shape.dimensions if schema.is_quantity(d.term)]
    only_counts = all(isinstance(m.term, Aggregate) and m.term.of is None for m in shape.measures)
    if len(numbers) == 1 and only_counts and kind in (None, "bar", "histogram") and not sheet.ranking:
        term = numbers[0].term
        is_many = not isinstance(term, ColumnRef) or schema.profile(term).distinct > MOST_BARS
        if is_many or (kind == "histogram" and not schema.is_discrete(term)):
            shape.dimensions.remove(numbers[0])
            shape.measures = numbers
            sheet.kind = "histogram"


def _summarise(sheet: Sheet, shape: Shape) -> None:
    kind = sheet.chart_kind
    if not shape.measures:
        if shape.dimensions and _counts_rows(sheet, shape):
            shape.measures.append(Thing(0, 0, COUNT))
    elif not shape.is_grouped and _lists_rows(sheet, shape):
        if len(shape.measures) == 1 and not shape.dimensions and kind in (None, "bar"):
            if not (sheet.ranking or sheet.sorting or "listing" in sheet.cues and not kind and not sheet.cues & {"distribution"}):
                sheet.kind = "histogram"
        elif len(shape.measures) == 1 and kind is None and "distribution" in sheet.cues:
            sheet.kind = "box"
    else:
        shape.measures = [replace(m, term=_summary(sheet, m)) for m in shape.measures]
    if kind == "histogram" and shape.dimensions and (shape.is_grouped or not _is_spread(sheet, shape)):
        sheet.kind = "bar"


def _summary(sheet: Sheet, thing: Thing) -> Term:
    if thing.tallied and is_per_row(thing.term) and not sheet.schema.is_discrete(thing.term):
        return Aggregate(function="sum", of=thing.term)
    return summarised(sheet.schema, thing.term)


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
    if any(dimension.role in _GROUPINGS for dimension in shape.dimensions) and "listing" not in sheet.cues:
        return True
    return is_few and not sheet.cues & {"listing", "distinct"} and len(shape.dimensions) < 3 and not sheet.sorting


def _lists_rows(sheet: Sheet, shape: Shape) -> bool:
    """Whether quantities with no aggregate are drawn row by row."""
    schema, kind = sheet.schema, sheet.chart_kind
    dimensions, measures = shape.dimensions, shape.measures
    if sheet.windows or any(map(is_aggregated, sheet.conditions)):
        return False
    if kind in (*ROW_KINDS, *POINT_KINDS):
        return True
    if "as before" in sheet.cues and not any(isinstance(d.term, Bucket) for d in dimensions):
        return True
    measured = tables_of(*(measure.term for measure in measures))
    if any(e.role == "ranked" and [e.table] == measured for e in sheet.entities) and (sheet.hidden or all(d.role in ("", "ranked") for d in dimensions)):
        return True
    if not dimensions:
        is_total = all(schema.is_additive(m.term) for m in measures) and not any(m.role for m in measures)
        is_spread = sheet.cues & {"distribution", "versus", "relation", "variation"} or sheet.ranking or sheet.sorting
        is_one = kind == "number" or (is_total and not is_spread and not (sheet.entities and "listing" in sheet.cues))
        return not is_one and not (len(measures) > 1 and kind in ("bar", "pie"))
    has_time = any(schema.is_time(dimension.term) for dimension in dimensions)
    if len(measures) > 1 and not has_time and kind is None and not sheet.ranking:
        if sheet.cues & {"versus", "relation"} or any(m.role in _GROUPINGS for m in measures):
            return True
    if "distribution" in sheet.cues and kind is None and not has_time:
        return not all(schema.is_additive(m.term) for m in measures) or "breakdown" not in sheet.cues
    if any(isinstance(dimension.term, Bucket) for dimension in dimensions):
        return False
    for dimension in dimensions:
        is_own = not any(schema.fans_out(table, other) for table in tables_of(dimension.term) for other in measured)
        if schema.is_temporal(dimension.term) and dimension.role:
            # Readings are drawn as they were taken; sales are added up.
            if not any(schema.is_additive(m.term) for m in measures) and _is_reading(sheet, shape, dimension):
                return True
        elif is_own and (schema.uniqueness(dimension.term) == 1 or schema.names_rows(dimension.term)):
            return True
    is_listed = not any(dimension.role for dimension in dimensions) and not sheet.ranking
    return is_listed and (kind == "table" or ("listing" in sheet.cues and bool(sheet.entities)))


def _is_reading(sheet: Sheet, shape: Shape, time: Thing) -> bool:
    """There is one row for each moment of each series."""
    lines = 1
    for other in shape.dimensions:
        if other is not time and isinstance(other.term, ColumnRef):
            lines *= sheet.schema.profile(other.term).distinct
    return sheet.schema.uniqueness(time.term) * lines >= 0.999


def _cut_time(sheet: Sheet, shape: Shape) -> None:
    """Moments are grouped by a grain that suits their span, unless the user named the column."""
    schema = sheet.schema
    for at, thing in enumerate(shape.dimensions):
        column = thing.term
        if shape.is_grouped and isinstance(column, ColumnRef) and schema.is_temporal(column):
            is_named = any(isinstance(m, Thing) and m.term == column for m in sheet.mentions)
            is_counted = any(isinstance(m.term, Aggregate) and m.term.of is None for m in shape.measures)
            is_few = schema.profile(column).distinct <= 60
            if sheet.follows and thing.end == 0:
                continue
            if not is_named and not is_few:
                shape.dimensions[at] = replace(thing, term=Bucket(of=column, grain=fitting_grain(schema, column)))
            elif schema.column(column).kind == "datetime" and (is_counted or not is_few):
                grain = "hour" if schema.span(column).days < 2 else "day"
                shape.dimensions[at] = replace(thing, term=Bucket(of=column, grain=grain))  # type: ignore[arg-type]


def _name_keys(sheet: Sheet, shape: Shape) -> None:
    """A bar is labelled with a name, not with the number that points to it."""
    schema = sheet.schema
    for at, thing in enumerate(shape.dimensions):
        if (target := schema.target(thing.term)) and isinstance(thing.term, ColumnRef):
            sheet.cost += weights.KEY_AS_DIMENSION
            label = schema.label(target)
            is_opaque = schema.is_numeric(thing.term) or "id" in split_name(thing.term.column)
            if is_opaque and schema.is_text(label) and not sheet.says_id(thing) and target != thing.term.table:
                sheet.via.append(f"{thing.term.table}.{thing.term.column}")
                shape.dimensions[at] = replace(thing, term=label)
                if schema.uniqueness(label) < 1:
                    sheet.hidden += schema.key(target)
    shape.dimensions = list({d.term: d for d in shape.dimensions}.values())


def _position(sheet: Sheet, thing: Thing) -> int:
    """The axis comes first, then the series, then the panels."""
    places = {"x": 0, "ranked": 2, "series": 4, "facet": 5}
    if thing.role != "facet" and thing.role != "x" and sheet.schema.is_time(thing.term):
        return 4 if thing.role == "series" else 1
    return places.get(thing.role, 3)


def _order_axes(sheet: Sheet, shape: Shape) -> None:
    """Of two measures the first is x. "Price vs weight" and "price by weight" put weight there."""
    if len(shape.measures) < 2 or (shape.dimensions and shape.is_grouped and sheet.chart_kind not in POINT_KINDS):
        return
    roles = [measure.role for measure in shape.measures]
    if not any(roles[:2]) and "versus" in sheet.cues:
        shape.measures[:2] = shape.measures[1::-1]
    places = {"x": 0, "group": 1, "weak": 1, "y": 3, "size": 4, "series": 5}
    shape.measures.sort(key=lambda measure: places.get(measure.role, 2))
    if not sheet.kind and not sheet.follows and (sheet.cues & {"versus", "relation"} or any(roles)) and not sheet.ranking and not shape.is_grouped:
        if not any(sheet.schema.is_time(d.term) for d in shape.dimensions):
            sheet.kind = "bubble" if "size" in roles else "scatter"
