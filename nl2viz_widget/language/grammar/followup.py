"""A follow-up adds to, replaces or removes parts of the chart's reading."""

from collections.abc import Iterable
from dataclasses import replace

from nl2viz_widget.language.grammar.measures import COUNT, is_nested, is_tally
from nl2viz_widget.language.grammar.referring import refer_back
from nl2viz_widget.language.grammar.refilter import follow_conditions
from nl2viz_widget.language.grammar.reorder import follow_order, leaders_of
from nl2viz_widget.language.grammar.shape import POINT_KINDS, ROW_KINDS
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Filter, Role, Thing, Word
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Grain,
    Reading,
    Term,
    Window,
)
from nl2viz_widget.query.walk import find, is_per_row

_REFERS_BACK = {"earlier", "selected", "not selected", "drill"}
_FINER: dict[Grain, Grain] = {
    "year": "month", "quarter": "month", "month": "day", "week": "day", "day": "hour",
}  # fmt: skip


def follow(sheet: Sheet) -> None:
    previous = sheet.question.previous
    sheet.stands_alone = _stands_alone(sheet, previous)
    if previous and refer_back(sheet, previous):
        return
    if previous is None or sheet.stands_alone:
        if sheet.removed and not any(isinstance(item, Filter) for item in sheet.removed):
            sheet.doubt("unplaced", sheet.removed[0])
        return
    sheet.follows, sheet.home = True, previous.table
    if (
        sheet.mentions[:1]
        and sheet.mentions[0].has("link:and")
        and isinstance(sheet[1], Filter)
        and sheet[1].start == 1
        and not sheet.message.text.rstrip().endswith("?")
    ):
        sheet.cues.add("also")
    follow_conditions(sheet, [test for test in previous.conditions if not leaders_of(test)])
    measures, dimensions = _measures(sheet, previous), _dimensions(sheet, previous)
    follow_order(sheet, previous, dimensions, measures)
    aside = [thing for thing in sheet.things if thing.role in ("context", "listed")]
    sheet.things = dimensions + measures + aside
    sheet.via += previous.via
    kept = {thing.term for thing in dimensions}
    if is_nested(*previous.measures):
        sheet.hidden += previous.hidden_dimensions if is_nested(*(m.term for m in measures)) else ()
    elif kept >= set(previous.dimensions):
        sheet.hidden += previous.hidden_dimensions
    if not previous.measures and previous.dimensions:
        sheet.cues.update(["listing", *["distinct"] * previous.distinct])
    elif (
        all(is_per_row(thing.term) for thing in measures)
        and all(map(is_per_row, previous.measures))
        and (len(measures) > 1 or not previous.dimensions or kept == set(previous.dimensions))
    ):
        sheet.cues.add("as before")


def _is_grouping(sheet: Sheet, thing: Thing) -> bool:
    if not sheet.schema.is_measure(thing.term):
        return True
    is_marked = thing.role in ("group", "each", "series", "facet") and not sheet.ranking
    return is_marked and sheet.schema.is_discrete(thing.term)


def _said(sheet: Sheet) -> tuple[list[Thing], list[Thing]]:
    things = [thing for thing in sheet.things if thing.role not in ("context", "listed")]
    dimensions = [thing for thing in things if _is_grouping(sheet, thing)]
    return dimensions, [thing for thing in things if thing not in dimensions]


def _stands_alone(sheet: Sheet, previous: Reading | None) -> bool:
    if previous and sheet.schema.joins([previous.table, *sheet.tables]) is None:
        return True
    if sheet.cues & _REFERS_BACK or any(isinstance(item, Thing | Word) for item in sheet.removed):
        return False
    dimensions, measures = _said(sheet)
    has_groups = bool(dimensions or any(entity.role for entity in sheet.entities))
    has_subject = bool(sheet.cues & {"subject", "counted"})
    is_addition = "also" in sheet.cues and not has_subject
    if not measures and dimensions and all(d.role in ("series", "facet") for d in dimensions):
        return False
    if (measures or has_subject) and has_groups:
        return not is_addition and not (
            "instead" in sheet.cues and dimensions and not any(d.role for d in dimensions)
        )
    if sheet.cues & {"also", "instead", "only"}:
        return False
    is_spread = "distribution" in sheet.cues or sheet.kind in ROW_KINDS
    is_related = len(measures) > 1 and (
        sheet.cues & {"versus", "relation"}
        or sheet.kind in POINT_KINDS
        or any(m.role for m in measures)
    )
    is_bare = not any(d.role for d in dimensions)
    counts = any(
        isinstance(m.term, Aggregate) and m.term.rows_of for m in measures
    ) and sheet.message.text.rstrip().endswith(("?", "？"))
    asks = "listing" in sheet.cues and bool(measures or dimensions or has_subject)
    return bool(
        is_related
        or (is_spread and (measures or dimensions) and is_bare)
        or counts
        or asks
        or sheet.kind == "correlation"
        or (has_subject and measures)
    )


def _is_removed(sheet: Sheet, term: Term) -> bool:
    named = [item.term for item in sheet.removed if isinstance(item, Thing)]
    return any(
        other == term or find(ColumnRef, other) == find(ColumnRef, term) != [] for other in named
    )


def _things(terms: Iterable[Term], role: Role = "") -> list[Thing]:
    return [Thing(0, 0, term, role) for term in terms]


def _measures(sheet: Sheet, previous: Reading) -> list[Thing]:
    said = _said(sheet)[1]
    old = []
    for term in previous.measures:
        windows: dict[str, int | str] = {}
        while isinstance(term, Window):
            windows = {term.window: term.periods, **windows}
            term = term.of
        if not sheet.windows and not any(item.has("window", "share") for item in sheet.removed):
            sheet.windows = windows
        is_bare = (
            sheet.kind in ("histogram", "box")
            and isinstance(term, Aggregate)
            and term.of
            and sheet.schema.is_quantity(term.of)
        )
        old.append(term.of if is_bare and isinstance(term, Aggregate) and term.of else term)
    functions = [
        term
        for term in old
        if isinstance(term, Aggregate) and term.function in ("mean", "median", "min", "max")
    ]
    kept = _things(term for term in old if not _is_removed(sheet, term))
    for at, thing in enumerate(said):
        same = [term for term in old if isinstance(term, Aggregate) and term.of == thing.term]
        if thing.term == COUNT and sheet.conditions:
            # "How many in Japan?" counts what was counted before.
            same = [term for term in old if isinstance(term, Aggregate) and is_tally(term)]
        if same:
            said[at] = replace(thing, term=same[0])
        elif (
            functions
            and sheet.schema.is_quantity(thing.term)
            and not sheet.schema.is_additive(thing.term)
        ):
            said[at] = replace(thing, term=functions[0].but(of=thing.term))
    is_addition = "also" in sheet.cues or "versus" in sheet.cues or "compare" in sheet.cues
    if not said or is_addition or any(thing.role in ("size", "series") for thing in said):
        return kept + said
    if len(said) == 1 and len(kept) > 1 and all(is_per_row(t.term) for t in kept):
        # One axis of a scatter plot changes.
        kept[said[0].role not in ("x", "group")] = replace(said[0], role="")
        return kept
    return said


def _dimensions(sheet: Sheet, previous: Reading) -> list[Thing]:
    schema = sheet.schema
    said = [replace(thing, role=thing.role or "group") for thing in _said(sheet)[0]]
    old = [term for term in previous.dimensions if not _is_removed(sheet, term)]
    if any(item.has("part:grouping") for item in sheet.removed) and len(old) == len(
        previous.dimensions
    ):
        old = old[:-1]
    if "drill" in sheet.cues:
        if not said and old and isinstance(old[0], Bucket) and old[0].grain in _FINER:
            said = _things([old[0].but(grain=_FINER[old[0].grain])], "group")
        old = old[1:] if said else old
    entities = [entity for entity in sheet.entities if entity.role]
    is_addition = "also" in sheet.cues or sheet.roles(said) <= {"series", "facet"}
    for thing in said:
        if (
            schema.is_time(thing.term)
            and thing.role not in ("series", "facet")
            and "also" not in sheet.cues
        ):
            times = [term for term in old if schema.is_time(term)]
            if times:
                old[old.index(times[0])] = thing.term
    new = [thing for thing in said if thing.term not in old]
    if (new or entities) and not is_addition:
        is_timed = any(schema.is_time(thing.term) for thing in new)
        if (
            any(m.has("every:auto") for m in sheet.mentions)
            and "instead" not in sheet.cues
            and len(old) == 1
        ):
            # "Over time" keeps what was compared, as lines.
            return [*new, *_things(old, "series")]
        others = [term for term in old if not schema.is_time(term)]
        if len(said) > 1 or is_timed or ("instead" in sheet.cues and not others) or sheet.ranking:
            old = [term for term in old if term in [thing.term for thing in said]]
        elif others:
            old.remove(others[-1])
    elif new and len(old) > 1 and "also" not in sheet.cues and new[0].role == "series":
        old = [old[0], *old[2:]]
    roles: list[Role] = ["each" if previous.limit_within else "group", "series", "facet"]
    restated = {
        thing.term: thing.role for thing in said if thing.role in ("series", "facet", "ranked")
    }
    kept = [Thing(0, 0, term, restated.get(term, roles[min(at, 2)])) for at, term in enumerate(old)]
    return kept + new
