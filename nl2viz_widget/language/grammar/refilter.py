"""How a follow-up changes the conditions of the chart."""

from nl2viz_widget.language.grammar.comparisons import equality, one_of
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Filter, Thing
from nl2viz_widget.query.reading import (
    Aggregate,
    Bucket,
    ColumnRef,
    Compare,
    Condition,
    Grain,
    Not,
)
from nl2viz_widget.query.walk import find


def _subjects(test: Condition) -> set[ColumnRef | Aggregate]:
    return {*find(Aggregate, test), *find(ColumnRef, test, outside=(Aggregate,))}


def _lifted(sheet: Sheet, conditions: list[Condition]) -> list[Condition]:
    """The chart's conditions, less those that the message removes."""
    named = {
        c for item in sheet.removed if isinstance(item, Thing) for c in find(ColumnRef, item.term)
    }
    if "all" in sheet.cues and not sheet.conditions:
        # "All regions" lifts the filter on regions.
        lifted = [
            t
            for t in sheet.things
            if not t.role and any(set(find(ColumnRef, t.term)) & _subjects(c) for c in conditions)
        ]
        named |= {c for thing in lifted for c in find(ColumnRef, thing.term)}
        sheet.things = [thing for thing in sheet.things if thing not in lifted]
    if any(item.has("part:filter") for item in sheet.removed) and not named:
        conditions = []
    if not any(item.has("part:grouping") for item in sheet.removed):
        kept = [test for test in conditions if not _subjects(test) & named]
        if len(kept) < len(conditions):
            sheet.removed = [item for item in sheet.removed if not isinstance(item, Thing)]
        conditions = kept
    return conditions


def follow_conditions(sheet: Sheet, conditions: list[Condition]) -> None:
    """Put before the message's conditions those of the chart that it leaves in force."""
    conditions = _lifted(sheet, conditions)
    for test in list(sheet.conditions):
        if isinstance(test, Not) and test.negated in conditions:
            conditions.remove(test.negated)
            if any(isinstance(item, Filter) for item in sheet.removed):
                sheet.conditions.remove(test)
        elif "also" in sheet.cues and Not(negated=test) in conditions:
            conditions.remove(Not(negated=test))
            sheet.conditions.remove(test)
        elif not isinstance(test, Not):
            conditions = _replaced(sheet, conditions, test)
    sheet.conditions = conditions + sheet.conditions


def _replaced(sheet: Sheet, conditions: list[Condition], test: Condition) -> list[Condition]:
    """A new condition on a column replaces the old one, unless it widens or narrows it."""
    subject, options = equality(test)
    kept = []
    for old in conditions:
        if _subjects(old) != _subjects(test) or "earlier" in sheet.cues:
            kept.append(old)
        elif "also" in sheet.cues and subject is not None and equality(old)[0] == subject:
            sheet.conditions[sheet.conditions.index(test)] = test = one_of(
                subject, [*equality(old)[1], *options]
            )
        elif _cycles(old) != _cycles(test):
            kept.append(old)
        elif (
            isinstance(old, Compare)
            and isinstance(test, Compare)
            and {old.operator[0], test.operator[0]} == {"<", ">"}
        ):
            kept += [old] * ("instead" not in sheet.cues)
    return kept


def _cycles(test: Condition) -> set[Grain]:
    return {bucket.grain for bucket in find(Bucket, test)} - {"year"}
