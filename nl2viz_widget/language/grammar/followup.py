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
    if _adds_a_value(sheet):
        sheet.cues.add("also")
    follow_conditions(sheet, [test for test in previous.conditions if not leaders_of(test)])
    measures, dimensions = _measures(sheet, previous), _dimensions(sheet, previous)
    follow_order(sheet, previous, dimensions, measures)
    aside = [thing for thing in sheet.things if thing.role in ("context", "listed")]
    sheet.things = dimensions + measures + aside
    sheet.via += previous.via
    _keep_form(sheet, previous, {thing.term for thing in dimensions}, measures)


def _adds_a_value(sheet: Sheet) -> bool:
    """Whether the message is like "and Europe". With a question mark, that replaces a value."""
    opens = any(mention.has("link:and") for mention in sheet.mentions[:1])
    is_question = sheet.message.text.rstrip().endswith("?")
    return opens and isinstance(sheet[1], Filter) and sheet[1].start == 1 and not is_question


def _keep_form(sheet: Sheet, previous: Reading, kept: set[Term], measures: list[Thing]) -> None:
    """Keep the hidden groupings that still apply, and keep rows as rows."""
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
    return bool(has_subject and measures) or _asks_anew(sheet, dimensions, measures, has_subject)


def _asks_anew(
    sheet: Sheet, dimensions: list[Thing], measures: list[Thing], has_subject: bool
) -> bool:
    """Whether a message with no grouping is a relation, a distribution, a count or a listing."""
    is_named = bool(measures or dimensions)
    is_spread = "distribution" in sheet.cues or sheet.kind in ROW_KINDS
    is_related = sheet.relates or sheet.kind in POINT_KINDS or any(m.role for m in measures)
    counts = any(getattr(measure.term, "rows_of", None) for measure in measures)
    return any((
        is_related and len(measures) > 1,
        is_spread and is_named and not any(dimension.role for dimension in dimensions),
        counts and sheet.message.text.rstrip().endswith(("?", "？")),
        "listing" in sheet.cues and (is_named or has_subject),
        sheet.kind == "correlation",
    ))  # fmt: skip


def _is_removed(sheet: Sheet, term: Term) -> bool:
    named = [item.term for item in sheet.removed if isinstance(item, Thing)]
    return any(
        other == term or find(ColumnRef, other) == find(ColumnRef, term) != [] for other in named
    )


def _things(terms: Iterable[Term], role: Role = "") -> list[Thing]:
    return [Thing(0, 0, term, role) for term in terms]


def _measures(sheet: Sheet, previous: Reading) -> list[Thing]:
    """The measures that are named, beside or in place of the earlier ones."""
    old = [_unwrapped(sheet, term) for term in previous.measures]
    kept = _things(term for term in old if not _is_removed(sheet, term))
    said = [replace(thing, term=_as_before(sheet, thing.term, old)) for thing in _said(sheet)[1]]
    is_addition = sheet.cues & {"also", "versus", "compare"}
    if not said or is_addition or any(thing.role in ("size", "series") for thing in said):
        return kept + said
    if len(said) == 1 and len(kept) > 1 and all(is_per_row(t.term) for t in kept):
        # One axis of a scatter plot changes.
        kept[said[0].role not in ("x", "group")] = replace(said[0], role="")
        return kept
    return said


def _unwrapped(sheet: Sheet, term: Term) -> Term:
    """The measure without its windows, which go to the sheet; for a histogram, its column."""
    windows: dict[str, int | str] = {}
    while isinstance(term, Window):
        windows = {term.window: term.periods, **windows}
        term = term.of
    if not sheet.windows and not any(item.has("window", "share") for item in sheet.removed):
        sheet.windows = windows
    column = term.of if isinstance(term, Aggregate) and sheet.kind in ("histogram", "box") else None
    return column if column and sheet.schema.is_quantity(column) else term


def _as_before(sheet: Sheet, term: Term, old: list[Term]) -> Term:
    """A term with no summary takes the one that the chart has for it, or for its like."""
    summaries = [measure for measure in old if isinstance(measure, Aggregate)]
    same = [summary for summary in summaries if summary.of == term]
    if term == COUNT and sheet.conditions:
        # "How many in Japan?" counts what was counted before.
        same = list(filter(is_tally, summaries))
    if sheet.schema.is_quantity(term) and not sheet.schema.is_additive(term):
        same += [
            s.but(of=term) for s in summaries if s.function in ("mean", "median", "min", "max")
        ]
    return same[0] if same else term


def _dimensions(sheet: Sheet, previous: Reading) -> list[Thing]:
    """The earlier dimensions that stay, then the new ones."""
    said = [replace(thing, role=thing.role or "group") for thing in _said(sheet)[0]]
    old = [term for term in previous.dimensions if not _is_removed(sheet, term)]
    if len(old) == len(previous.dimensions) and any(
        item.has("part:grouping") for item in sheet.removed
    ):
        old = old[:-1]
    if "drill" in sheet.cues:
        said = said or _finer(old)
        old = old[1:] if said else old
    _swap_time(sheet, said, old)
    new = [thing for thing in said if thing.term not in old]
    if _replaces(sheet, said, new) and len(old) == 1 and _is_over_time(sheet):
        # "Over time" keeps what was compared, as lines.
        return [*new, *_things(old, "series")]
    return _with_roles(previous, _staying(sheet, said, new, old), said) + new


def _finer(old: list[Term]) -> list[Thing]:
    first = old[0] if old else None
    if isinstance(first, Bucket) and first.grain in _FINER:
        return _things([first.but(grain=_FINER[first.grain])], "group")
    return []


def _swap_time(sheet: Sheet, said: list[Thing], old: list[Term]) -> None:
    """Put a new period in the place of the old one."""
    is_time = sheet.schema.is_time
    places = [at for at, term in enumerate(old) if is_time(term)]
    for thing in said if places and "also" not in sheet.cues else ():
        if is_time(thing.term) and thing.role not in ("series", "facet"):
            old[places[0]] = thing.term


def _replaces(sheet: Sheet, said: list[Thing], new: list[Thing]) -> bool:
    is_addition = "also" in sheet.cues or sheet.roles(said) <= {"series", "facet"}
    return bool(new or sheet.roles([])) and not is_addition


def _is_over_time(sheet: Sheet) -> bool:
    return "instead" not in sheet.cues and any(m.has("every:auto") for m in sheet.mentions)


def _staying(sheet: Sheet, said: list[Thing], new: list[Thing], old: list[Term]) -> list[Term]:
    """The old dimensions that the new ones leave in place."""
    if not _replaces(sheet, said, new):
        is_series = new and new[0].role == "series" and "also" not in sheet.cues
        return old[:1] + old[2:] if is_series else old
    others = [term for term in old if not sheet.schema.is_time(term)]
    is_timed = any(sheet.schema.is_time(thing.term) for thing in new)
    if any((len(said) > 1, is_timed, "instead" in sheet.cues and not others, sheet.ranking)):
        return [term for term in old if term in [thing.term for thing in said]]
    return [term for term in old if term not in others[-1:]]


def _with_roles(previous: Reading, terms: list[Term], said: list[Thing]) -> list[Thing]:
    """The axis, the series and the panels, unless the message gives a term another role."""
    roles: list[Role] = ["each" if previous.limit_within else "group", "series", "facet"]
    named = {
        thing.term: thing.role for thing in said if thing.role in ("series", "facet", "ranked")
    }
    return [Thing(0, 0, term, named.get(term, roles[min(at, 2)])) for at, term in enumerate(terms)]
