"""Conditions with no operand, and the words that join conditions.

"Returned orders", "where email is missing", "with no orders", "negative profit", "late or lost".
"""

from dataclasses import replace

from nl2viz_widget.language.grammar.comparisons import all_of, any_of, compare
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Entity, Filter, Mention, Thing
from nl2viz_widget.query.reading import (
    Aggregate,
    AnyOf,
    ColumnRef,
    Condition,
    Missing,
    Not,
    Related,
    Term,
)
from nl2viz_widget.query.walk import find, is_per_row, tables_of

_BEFORE_PREDICATE = (
    "link:is",
    "link:has",
    "link:does",
    "link:with",
    "link:in",
    "link:to",
    "verb",
    "by:group",
)


def read_predicates(sheet: Sheet) -> None:
    for read in (_missing, _sign, _flag, _presence):
        for at in range(len(sheet.items) - 1, -1, -1):
            if at < len(sheet.items):
                read(sheet, at)


def _put(sheet: Sheet, first: int, last: int, condition: Condition, *kept: Mention) -> None:
    sheet.put(first, last, *kept, Filter(*sheet.span(first, last), condition))


def _missing(sheet: Sheet, at: int) -> None:
    if not sheet.is_word(at, "missing"):
        return
    before = sheet.skip(at - 1, -1, "link:is", "not", "compare")
    after = sheet.skip(at + 1, 1, "link:owner", "link:in")
    negated = sum(item.has("not", "compare:!=") for item in sheet.items[before + 1 : at]) % 2
    left, right = sheet.term(before), sheet.term(after)
    is_stated = any(item.has("link:is", "compare") for item in sheet.items[before + 1 : at])
    if isinstance(right, ColumnRef) and not (is_stated and left):
        first, last, column = before + 1, after, right
    elif isinstance(left, ColumnRef):
        first, last, column = before + sheet.is_word(before - 1, "by"), at, left
    else:
        return
    test = Missing(missing=column)
    _put(sheet, first, last, Not(negated=test) if negated else test)


def _sign(sheet: Sheet, at: int) -> None:
    if not sheet.is_word(at, "sign"):
        return
    for place in (at + 1, sheet.skip(at - 1, -1, "link:is")):
        if (term := sheet.term(place)) and sheet.schema.is_measure(term):
            sheet.tested.append(term)
            _put(sheet, min(at, place), max(at, place), compare(term, sheet[at].meaning("sign"), 0))
            return


def _flag(sheet: Sheet, at: int) -> None:
    """A column of yes and no selects rows when it is used as an adjective."""
    item = sheet[at]
    if not isinstance(item, Thing) or item.role or not (yes := sheet.schema.yes(item.term)):
        return
    after = sheet.skip(at + 1, 1, "link:is", "compare:=")
    if sheet.is_word(after, "truth"):
        test = compare(item.term, "=", yes)
        _put(sheet, at, after, test if sheet[after].has("truth:true") else Not(negated=test))
        return
    before = sheet.skip(at - 1, -1, "not")
    if sheet.is_word(before, "by", "versus", "axis") or sheet.is_word(at + 1, "versus"):
        return
    if sheet.is_word(before, "link:and") and sheet.is_word(before - 2, "by"):
        return
    following = sheet[sheet.skip(at + 1, 1, "link:owner")]
    modifies = isinstance(following, Thing | Entity) or following.has("noun")
    is_said = before < at - 1 or sheet.is_word(
        before, "link:is", "link:that", "link:with", "link:in", "share"
    )
    follows_noun = isinstance(sheet[before], Thing | Entity) or sheet[before].has("noun")
    if (
        modifies
        or is_said
        or follows_noun
        or sheet.cues & {"only"}
        or sheet.is_word(at + 1, "share", "rate")
    ):
        _put(sheet, at, at, compare(item.term, "=", yes))


def _presence(sheet: Sheet, at: int) -> None:
    """In "orders with a coupon", some have none."""
    column = sheet.term(at)
    if not isinstance(column, ColumnRef) or not sheet.is_word(
        at - 1, "link:with", "link:has", "verb"
    ):
        return
    owner = sheet[sheet.skip(at - 1, -1, "link", "verb")]
    counts = (
        isinstance(owner, Thing) and isinstance(owner.term, Aggregate) and owner.term.of is None
    )
    is_owned = isinstance(owner, Entity) or owner.has("noun:row") or counts
    if is_owned and sheet[at + 1].has("by", "stop") and sheet.schema.profile(column).nulls:
        _put(sheet, at, at, Not(negated=Missing(missing=column)))


def read_negations(sheet: Sheet) -> None:
    for at in range(len(sheet.items) - 1, -1, -1):
        if not sheet.is_word(at, "not"):
            continue
        after = sheet.skip(at + 1, 1, *_BEFORE_PREDICATE, "link:that", "noun")
        if isinstance(entity := sheet[after], Entity) and sheet.is_word(
            after + 1, "link:with", "link:that"
        ):
            # "Ignore the films whose director is missing" negates the condition.
            later = sheet.skip(after + 1, 1, *_BEFORE_PREDICATE, "link:that")
            if isinstance(sheet[later], Filter) and sheet[at].has("not:remove", "not:except"):
                sheet.entities.append(entity)
                after = later
        item = sheet[after]
        if (
            sheet[at].has("not:remove") or (sheet.question.previous and _is_shown(sheet, item))
        ) and (isinstance(item, Thing) or item.has("part", "top")):
            last = after + sheet.is_word(after + 1, "part")
            owner = sheet.skip(last + 1, 1, "link:in", "link:of", "by")
            last = owner if item.has("part") and isinstance(sheet[owner], Thing) else last
            sheet.removed += [
                m
                for m in sheet.items[after : last + 1]
                if isinstance(m, Thing) or m.has("part", "top")
            ]
            sheet.put(at, last)
            continue
        if isinstance(item, Filter) and not _is_partner(sheet, at, sheet[after + 1]):
            if sheet.is_word(after + 1, "part"):
                del sheet.items[after + 1]
            sheet.removed += [item] * sheet[at].has("not:remove")
            sheet.put(at, after, replace(item, condition=_opposite(item.condition)))
        elif isinstance(item, Filter | Entity):
            _no_partner(sheet, at, after + isinstance(item, Filter))
        elif (
            isinstance(item, Thing)
            and is_per_row(item.term)
            and (
                sheet.is_word(at - 1, "link:with", "link:has")
                or sheet[at].has("not:lack")
                or after > at + 1
            )
        ):
            _put(sheet, at, after, _lacks(sheet, item.term))


def _lacks(sheet: Sheet, term: Term) -> Condition:
    """With "no discount", the discount is nothing or zero."""
    missing = Missing(missing=term)
    if not isinstance(term, ColumnRef) or not sheet.schema.is_quantity(term):
        return missing
    profile = sheet.schema.profile(term)
    tests: list[Condition] = [compare(term, "=", 0)] if profile.low == 0 else []
    return any_of(tests + [missing] * bool(profile.nulls or not tests))


def _is_shown(sheet: Sheet, item: Mention) -> bool:
    previous = sheet.question.previous
    shown = (
        [*previous.dimensions, *(getattr(m, "of", m) for m in previous.measures)]
        if previous
        else []
    )
    return item.has("part") or (isinstance(item, Thing) and item.term in shown)


def _opposite(condition: Condition) -> Condition:
    return condition.negated if isinstance(condition, Not) else Not(negated=condition)


def _is_partner(sheet: Sheet, at: int, item: Mention) -> bool:
    return (
        isinstance(item, Entity) and sheet.schema.fans_out(sheet.tables[0], item.table) and at > 0
    )


def _no_partner(sheet: Sheet, at: int, last: int) -> None:
    """The conditions on a missing partner go with it: "with no orders in 2024"."""
    entity = sheet[last]
    owner = sheet[sheet.skip(last + 1, 1, "link:owner")]
    if not isinstance(entity, Entity) or (
        entity.table == sheet.tables[0] and not isinstance(owner, Entity)
    ):
        return
    while isinstance(later := sheet[sheet.skip(last + 1, 1, "link", "verb")], Filter):
        if tables_of(later.condition) != [entity.table]:
            break
        last = sheet.items.index(later)
    where = tuple(item.condition for item in sheet.items[at : last + 1] if isinstance(item, Filter))
    _put(sheet, at, last, Not(negated=Related(related=entity.table, where=where)))


def read_alternatives(sheet: Sheet) -> None:
    for at in range(len(sheet.items) - 1, -1, -1):
        if sheet.is_word(at, "link:or") and not sheet[at].has("filler"):
            before = sheet.skip(at - 1, -1, "stop:comma", "noun")
            after = sheet.skip(at + 1, 1, "link", "verb", "noun")
            one, other = sheet[before], sheet[after]
            if isinstance(one, Filter) and isinstance(other, Filter):
                rest = (
                    other.condition.any_of
                    if isinstance(other.condition, AnyOf)
                    else [other.condition]
                )
                both = [one.condition]
                # "And" binds tighter, unless both alternatives are about one column.
                while find(ColumnRef, one.condition) != find(ColumnRef, other.condition):
                    earlier = sheet.skip(before - 1, -1, "link:with", "link:that", "link:has")
                    if not sheet.is_word(earlier, "link:and") or not isinstance(
                        part := sheet[earlier - 1], Filter
                    ):
                        break
                    before, both = earlier - 1, [part.condition, *both]
                _put(sheet, before, after, any_of([all_of(both), *rest]))
            elif any(isinstance(item, Filter) for item in sheet.items):
                sheet.doubt("unplaced", sheet[at])
