"""What a follow-up keeps of the chart's order and of its "top 3"."""

from dataclasses import replace

from nl2viz_widget.language.grammar.sheet import Sheet, Sorting
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.reading import Condition, Nested, OneOf, Reading, Term
from nl2viz_widget.query.walk import is_aggregated


def leaders_of(test: Condition) -> Reading | None:
    """The limited reading inside a condition such as "the region is among the top 3"."""
    if isinstance(test, OneOf) and isinstance(test.options, Nested) and test.options.reading.limit:
        return test.options.reading
    return None


def follow_order(
    sheet: Sheet, previous: Reading, dimensions: list[Thing], measures: list[Thing]
) -> None:
    """Set the sheet's ranking or sorting from the earlier one, unless the message names its own."""
    ranking = next(filter(None, map(leaders_of, previous.conditions)), previous)
    if sheet.ranking or not (ranking.order or ranking.limit):
        return
    shown = [thing.term for thing in (*dimensions, *measures)]
    old = _as_sorting(ranking, previous, shown)
    is_lifted = any(item.has("part:limit", "top") for item in sheet.removed) or (
        "all" in sheet.cues and not sheet.conditions
    )
    if old.limit and not is_lifted:
        _keep_limit(sheet, previous, ranking, old, dimensions)
    elif set(previous.dimensions) <= set(shown) and set(ranking.dimensions) <= set(shown):
        sheet.sorting = sheet.sorting or replace(old, limit=None)


def _as_sorting(ranking: Reading, previous: Reading, shown: list[Term]) -> Sorting:
    """A key that the follow-up replaced passes to what took its place."""
    if not ranking.order:
        return Sorting(None, None, ranking.limit)
    key, descending = ranking.order[0].by, ranking.order[0].descending
    if key in shown or key not in (*previous.dimensions, *previous.measures):
        return Sorting(key, descending, ranking.limit)
    return Sorting("x" if key in previous.dimensions else None, descending, ranking.limit)


def _keep_limit(
    sheet: Sheet, previous: Reading, ranking: Reading, old: Sorting, dimensions: list[Thing]
) -> None:
    """The limit stays on what was ranked, passes to what replaced that, or becomes a filter."""
    ranked = next((term for term in ranking.dimensions if term != ranking.limit_within), None)
    places = [at for at, thing in enumerate(dimensions) if thing.term == ranked]
    if ranked is None or not is_aggregated(ranking):
        if set(previous.dimensions) <= {thing.term for thing in dimensions}:
            sheet.ranking = old
    elif places := places or _successors(sheet, previous, ranked, dimensions):
        sheet.ranking = old
        dimensions[places[0]] = replace(dimensions[places[0]], role="ranked")
    elif ranked in previous.dimensions and sheet.roles([]):
        sheet.ranking = old
        sheet.entities = [replace(e, role="ranked") if e.role else e for e in sheet.entities]
    elif dimensions and not ranking.limit_within:
        best = ranking.but(dimensions=(ranked,), measures=(), conditions=tuple(sheet.conditions))
        sheet.conditions.append(OneOf(term=ranked, options=Nested(reading=best)))


def _successors(
    sheet: Sheet, previous: Reading, ranked: Term, dimensions: list[Thing]
) -> list[int]:
    """The places of the new dimensions that stand in for the ranked one."""
    is_time = sheet.schema.is_time
    return [
        at
        for at, thing in enumerate(dimensions)
        if ranked in previous.dimensions
        and thing.term not in previous.dimensions
        and (is_time(thing.term) == is_time(ranked) or "instead" in sheet.cues)
    ]
