"""Decide what is drawn against what: which things are dimensions, and which are measures."""

from dataclasses import replace

from nl2viz_widget.language.grammar.comparisons import compare
from nl2viz_widget.language.grammar.completing import (
    add_all_numbers,
    add_context,
    add_tested,
    add_time,
    measure_numbers,
    name_keys,
)
from nl2viz_widget.language.grammar.dimensions import is_dimension
from nl2viz_widget.language.grammar.entities import add_entities
from nl2viz_widget.language.grammar.grains import is_clock
from nl2viz_widget.language.grammar.implied import whole_names
from nl2viz_widget.language.grammar.measures import (
    COUNT,
    counted,
    is_nested,
    is_tally,
    tally_column,
)
from nl2viz_widget.language.grammar.shape import GROUPINGS, POINT_KINDS, Shape
from nl2viz_widget.language.grammar.sheet import Sheet, Sorting
from nl2viz_widget.language.grammar.summaries import bin_numbers, cut_time, summarise
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Thing
from nl2viz_widget.query.reading import Aggregate, Bucket, ColumnRef, Term
from nl2viz_widget.query.walk import find, is_per_row, tables_of
from nl2viz_widget.semantics.columns import FEW_VALUES

# Roles that say least come first.
_ROLES = (
    "context", "listed", "", "weak", "group", "each", "size", "y", "x", "ranked", "series", "facet",
)  # fmt: skip


def shape_of(sheet: Sheet) -> Shape:
    things = _merged(sheet, sheet.things)
    aside = [thing for thing in things if thing.role in ("context", "listed")]
    things = [thing for thing in things if thing not in aside]
    dimensions = [thing for thing in things if is_dimension(sheet, thing, things)]
    shape = Shape(dimensions, [thing for thing in things if thing not in dimensions])
    _count_plurals(sheet, shape, aside)
    for step in (_pick_extreme, _settle_tallies, _sum_tallies, add_tested, add_entities):
        step(sheet, shape)
    add_context(sheet, shape, aside)
    for step in (
        measure_numbers,
        add_time,
        add_all_numbers,
        bin_numbers,
        summarise,
        cut_time,
        name_keys,
        whole_names,
    ):
        step(sheet, shape)
    shape.dimensions.sort(key=lambda thing: _position(sheet, thing))
    _order_axes(sheet, shape)
    return shape


def _merged(sheet: Sheet, things: list[Thing]) -> list[Thing]:
    """Each term once, in its most telling role."""
    merged: dict[Term, Thing] = {}
    for thing in _with_buckets(sheet, things):
        first = merged.setdefault(thing.term, thing)
        if first.tallied != thing.tallied and thing.role in GROUPINGS and is_per_row(thing.term):
            # "The number of grades by grade" counts rows.
            merged.setdefault(COUNT, Thing(first.start, first.end, COUNT))
        merged[thing.term] = replace(first, role=max(first.role, thing.role, key=_ROLES.index))
    aggregated = [a.of for a in find(Aggregate, *merged) if not is_tally(a)]
    if any(is_tally(term) and term != COUNT and not is_nested(term) for term in merged):
        merged.pop(COUNT, None)
    return [t for t in merged.values() if t.term not in aggregated or t.role in GROUPINGS[2:]]


def _with_buckets(sheet: Sheet, things: list[Thing]) -> list[Thing]:
    """The things, with each time replaced by the bucket that cuts it."""
    cuts = [thing.term for thing in things if isinstance(thing.term, Bucket)]
    if len(cuts) > 1 and any(mention.has("bin") for mention in sheet.mentions):
        # In "for each day, binned by weekday", the bins have the last word.
        cuts = [cut for cut in cuts if cut.grain != "day"]
        things = [t for t in things if t.term in cuts or not isinstance(t.term, Bucket)]
    buckets: dict[Term, Term] = {cut.of: cut for cut in cuts}
    buckets |= {find(ColumnRef, cut)[0]: cut for cut in cuts if is_clock(cut.of)}
    return [replace(thing, term=buckets.get(thing.term, thing.term)) for thing in things]


def _pick_extreme(sheet: Sheet, shape: Shape) -> None:
    """Ask for "the lowest price and its product", and it is one row that is meant."""
    if (
        len(shape.measures) != 1
        or not shape.dimensions
        or sheet.kind
        or sheet.follows
        or sheet.ranking
    ):
        return
    measure = shape.measures[0]
    is_bare = all(not d.role and d.start > measure.start for d in shape.dimensions)
    if (
        is_bare
        and not any(entity.role for entity in sheet.entities)
        and "listing" in sheet.cues
        and isinstance(measure.term, Aggregate)
        and measure.term.function in ("min", "max")
        and measure.term.of
    ):
        sheet.ranking = Sorting(measure.term, measure.term.function == "max", 1)


def _count_plurals(sheet: Sheet, shape: Shape, aside: list[Thing]) -> None:
    """Read "customers by region" as the number of customers."""
    is_marked = bool({"group", "each"} & sheet.roles(shape.dimensions))
    if shape.measures or not is_marked or sheet.ranking or sheet.follows or "listing" in sheet.cues:
        return
    nouns: list[Thing | Entity] = [
        d for d in shape.dimensions if not d.role and not sheet.schema.is_time(d.term)
    ]
    nouns += [
        *(t for t in aside if t.role == "context"),
        *(e for e in sheet.entities if not e.role),
    ]
    noun = min(nouns, key=lambda noun: noun.start, default=None)
    if noun and _is_counted(sheet, shape, noun):
        shape.measures.append(counted(sheet, noun))
        shape.dimensions = [d for d in shape.dimensions if d is not noun]
        aside[:] = [thing for thing in aside if thing is not noun]


def _is_counted(sheet: Sheet, shape: Shape, noun: Thing | Entity) -> bool:
    if isinstance(noun, Entity) and noun.table in tables_of(*(d.term for d in shape.dimensions)):
        return False
    is_few = isinstance(noun, Thing) and sheet.schema.distinct(noun.term) <= FEW_VALUES
    is_shown = sheet.cues & {"distribution", "relation"} or sheet.chart_kind in (
        "table",
        "heatmap",
        "sankey",
    )
    return "distinct" in sheet.cues or (sheet.is_plural(noun) and not is_few and not is_shown)


def _settle_tallies(sheet: Sheet, shape: Shape) -> None:
    """A count of what is also the grouping counts rows: "number of ranks for each rank"."""
    for at, thing in enumerate(shape.measures):
        term = thing.term
        if not (isinstance(term, Aggregate) and term.function == "count_distinct" and term.of):
            continue
        shown = find(ColumnRef, *(dimension.term for dimension in shape.dimensions))
        is_lone = not shown and not any(entity.role for entity in sheet.entities)
        if term.of in shown or term.of in [d.term for d in shape.dimensions]:
            shape.measures[at] = replace(thing, term=COUNT)
        elif is_lone and sheet.chart_kind not in (None, "number", "table"):
            shape.dimensions.append(replace(thing, term=term.of))
            shape.measures[at] = replace(thing, term=COUNT)
        elif thing.tallied:
            shape.measures[at] = replace(thing, term=_tally(sheet, thing, term.of))


def _tally(sheet: Sheet, thing: Thing, column: Term) -> Term:
    """What "the number of" a column is: its yeses, its rows, or its distinct values."""
    schema, table = sheet.schema, tables_of(column)[0]
    if yes := schema.yes(column):
        return COUNT.but(rows_of=table, only=compare(column, "=", yes))
    is_row = schema.names_rows(column) or schema.is_temporal(column)
    if is_row or sheet.is_said(replace(thing, start=thing.end - 1), "noun", "recurring"):
        return COUNT.but(rows_of=table)
    sheet.cost += weights.GUESS * bool(tally_column(schema, table))
    return thing.term


def _sum_tallies(sheet: Sheet, shape: Shape) -> None:
    """Where each row holds a count, a count of anything but "rows" is that column's sum."""
    tally = tally_column(sheet.schema, sheet.tables[0]) if len(sheet.tables) == 1 else None
    if not tally or any(sheet.is_said(m, "noun", "generic") for m in sheet.mentions):
        return
    for at, thing in enumerate(shape.measures):
        if thing.term == COUNT and thing.end:
            shape.measures[at] = replace(thing, term=Aggregate(function="sum", of=tally))
            sheet.cost += weights.GUESS


def _position(sheet: Sheet, thing: Thing) -> int:
    """The axis comes first, then the series, then the panels."""
    places = {"x": 0, "ranked": 2, "series": 4, "facet": 5}
    if thing.role != "facet" and thing.role != "x" and sheet.schema.is_time(thing.term):
        return 4 if thing.role == "series" else 1
    return places.get(thing.role, 3)


def _order_axes(sheet: Sheet, shape: Shape) -> None:
    """The first of two measures is x: weight, in "price vs weight" and "price by weight"."""
    if len(shape.measures) < 2 or (
        shape.dimensions and shape.is_grouped and sheet.chart_kind not in POINT_KINDS
    ):
        return
    roles = [measure.role for measure in shape.measures]
    if not any(roles[:2]) and "versus" in sheet.cues:
        shape.measures[:2] = shape.measures[1::-1]
    places = {"x": 0, "group": 1, "weak": 1, "y": 3, "size": 4, "series": 5}
    shape.measures.sort(key=lambda measure: places.get(measure.role, 2))
    if (
        not sheet.kind
        and not sheet.follows
        and (sheet.relates or any(roles))
        and not sheet.ranking
        and not shape.is_grouped
        and not any(sheet.schema.is_time(d.term) for d in shape.dimensions)
    ):
        sheet.kind = "bubble" if "size" in roles else "scatter"
