"""Nouns that qualify each other: "customer city", "the name of the store", "type of payment"."""

from dataclasses import replace

from nl2viz_widget.language.question import weights
from nl2viz_widget.language.question.mentions import Entity, Mention, Thing, Value, Word, table_of
from nl2viz_widget.language.question.sheet import Sheet
from nl2viz_widget.language.question.spelling import split_name
from nl2viz_widget.query.reading import ColumnRef


def read_compounds(sheet: Sheet) -> None:
    for at in range(len(sheet.items) - 1, -1, -1):
        _drop_light_noun(sheet, at)
    for at in range(len(sheet.items) - 1, -1, -1):
        _qualify(sheet, at)


def _drop_light_noun(sheet: Sheet, at: int) -> None:
    """In "decor type", "type of decor" and "car weight", one noun says it all."""
    if not sheet.is_word(at, "noun") or sheet.is_word(at, "aggregate", "by", "grain"):
        return
    before, after = sheet[at - 1], sheet.skip(at + 1, 1, "link:of", "link:owner")
    if isinstance(before, Entity) or (_is_category(sheet, before) and sheet[at].has("noun:sort")):
        del sheet.items[at]
    elif isinstance(sheet[after], Thing | Entity) or sheet.is_word(after, "grain"):
        leads = after == at + 1 or sheet.is_word(at + 1, "link:owner")
        is_counted = sheet.is_word(at - 1, "aggregate:count") and not isinstance(sheet[after], Entity)
        if (leads and not is_counted) or (sheet[at].has("noun:sort") and _is_category(sheet, sheet[after])):
            del sheet.items[at:after]


def _qualify(sheet: Sheet, at: int) -> None:
    first = sheet[at]
    if not isinstance(first, Thing | Entity):
        return
    joined_by_of = sheet.is_word(at + 1, "link:of")
    last = at + 1 + (joined_by_of or sheet.is_word(at + 1, "link:owner"))
    while joined_by_of and isinstance(sheet[last], Value):
        last += 1
    second = sheet[last]
    if not isinstance(second, Thing | Entity):
        if isinstance(first, Thing) and _is_each(sheet, at + 1):
            _check_owner(sheet, first, sheet[at + 2])
        return
    head, owner = (first, second) if joined_by_of else (second, first)
    if isinstance(head, Thing):
        _check_owner(sheet, head, owner)
    if last - at > 2:
        return
    if isinstance(head, Thing) and isinstance(owner, Thing) and head.term == owner.term:
        sheet.put(at, last, replace(head, start=first.start, end=second.end))
    elif isinstance(owner, Entity) and not joined_by_of:
        # "Each store's revenue" is about each store; "each store's city" is about each city.
        if not _is_each(sheet, at - 1) or not _is_quantity(sheet, head):
            sheet.entities.append(owner)
            sheet.put(at, last, replace(head, start=first.start))
    elif isinstance(head, Entity) and isinstance(owner, Thing) and last == at + 1:
        if table_of(owner) == head.table and _is_category(sheet, owner):
            sheet.cost += weights.GUESS
    elif _is_category(sheet, owner) and isinstance(owner, Thing) and not joined_by_of:
        if _is_category(sheet, head) and sheet.message.tokens[first.start].kind == "word":
            sheet.things.append(replace(owner, role="context"))
            sheet.cost += weights.GUESS
            sheet.put(at, last, replace(head, start=first.start))


def _check_owner(sheet: Sheet, thing: Thing, owner: Mention) -> None:
    """A column that is said to belong to a table should be found in it."""
    if not isinstance(thing.term, ColumnRef) or table_of(owner) in (None, thing.term.table):
        return
    if isinstance(owner, Entity):
        named = set(split_name(owner.table)) & set(split_name(thing.term.column))
        sheet.cost += weights.GUESS if named else weights.WRONG_OWNER


def _is_each(sheet: Sheet, at: int) -> bool:
    return isinstance(sheet[at], Word) and sheet[at].has("by:each")


def _is_quantity(sheet: Sheet, item: Mention) -> bool:
    return isinstance(item, Thing) and sheet.schema.is_measure(item.term)


def _is_category(sheet: Sheet, item: Mention) -> bool:
    return isinstance(item, Thing) and (
        not sheet.schema.is_measure(item.term) or sheet.schema.is_discrete(item.term)
    )
