"""Nouns that qualify each other: "customer city", "the name of the store", "type of payment"."""

from dataclasses import replace

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Mention,
    Number,
    Period,
    Thing,
    Unknown,
    Value,
    Word,
    table_of,
)
from nl2viz_widget.language.link.message import senses_of
from nl2viz_widget.language.link.numbers import is_year
from nl2viz_widget.query.reading import ColumnRef
from nl2viz_widget.text.spelling import split_name, traits


def read_verbs(sheet: Sheet) -> None:
    """A key or a bridge that is named by a verb is the way of a join: "advised by"."""
    for at, item in enumerate(sheet.items):
        is_verb = item.end - item.start == 1 and sheet.message.is_participle(item.start)
        if is_verb and _only_ties(sheet, at):
            sheet.items[at] = Word(item.start, item.end, senses={"verb": ("any",)})
            continue
        if not is_verb or item.cost < weights.DERIVED or not sheet.is_word(at + 1, "by", "link"):
            continue
        if isinstance(item, Thing) and isinstance(item.term, ColumnRef):
            schema = sheet.schema
            if schema.target(item.term):
                sheet.via.append(f"{item.term.table}.{item.term.column}")
            elif (
                schema.is_time(item.term)
                or schema.yes(item.term)
                or schema.is_additive(item.term)
                or not sheet.is_word(at + 1, "by")
            ):
                continue
        elif not isinstance(item, Entity) or not isinstance(sheet[at + 2], Thing):
            continue
        sheet.items[at] = Word(item.start, item.end, senses={"verb": ("any",)})


def _only_ties(sheet: Sheet, at: int) -> bool:
    """No date is asked for in "parts shipped by supplier", though `date_shipped` is a column."""
    term, agent = sheet.term(at), sheet[sheet.skip(at + 1, 1, "by")]
    if term is None or sheet[at].cost < weights.LOOSE or not sheet.schema.is_temporal(term):
        return False
    is_agent = isinstance(agent, Entity) or (
        isinstance(agent, Thing) and not sheet.schema.is_time(agent.term)
    )
    is_timed = any(
        isinstance(m, Period) or is_year(m) or m.has("grain", "every") for m in sheet.items
    )
    return sheet.is_word(at + 1, "by") and is_agent and not is_timed


def read_key_roles(sheet: Sheet) -> None:
    """Of several keys to one table, the one that is named is the way of the join: "home team"."""
    schema = sheet.schema
    for at in range(len(sheet.items) - 1, -1, -1):
        key, item = sheet.term(at), sheet[at]
        if not isinstance(key, ColumnRef) or sheet.says_id(item):
            continue
        target = schema.target(key)
        if not target or sum((k.table, k.target) == (key.table, target) for k in schema.keys) < 2:
            continue
        after = sheet.skip(at + 1, 1, "noun", "link:owner")
        modifies = isinstance(sheet[after], Thing | Entity) and table_of(sheet[after]) == target
        is_named = any(table_of(m) == target for m in sheet.items[:at])
        is_aside = sheet.is_word(at - 1, "link:in") and sheet[after].has(
            "stop", "link:of", "link:in"
        )
        if modifies or (is_named and is_aside):
            sheet.via.append(f"{key.table}.{key.column}")
            sheet.put(at if modifies else at - 1, after - 1)


def join_comparatives(sheet: Sheet) -> None:
    """Read "more seats than 100" as "more than 100 seats"."""
    for at in range(len(sheet.items) - 4, -1, -1):
        more, noun, than, number = (sheet[at + step] for step in range(4))
        if (
            isinstance(noun, Thing | Entity)
            and isinstance(than, Unknown)
            and isinstance(number, Number)
        ):
            senses = senses_of(f"{sheet.text(more)} {sheet.text(than)}")
            if "compare" in senses:
                sheet.put(at, at + 3, Word(more.start, than.end, senses=senses), number, noun)


def read_contrasts(sheet: Sheet) -> None:
    """Both sides are asked for in "do men earn more than women?" and "remote vs non-remote"."""
    for at in range(len(sheet.items) - 1, 0, -1):
        item = sheet[at]
        if isinstance(item, Value) and sheet.is_word(at - 1, "compare:>", "compare:<", "versus"):
            rivals = [
                m for m in sheet.items[: at - 1] if isinstance(m, Value) and m.column == item.column
            ]
            if rivals:
                versus = replace(sheet[at - 1], senses={"versus": ("any",)})
                sheet.put(at - 1, at)
                place = sheet.items.index(rivals[-1])
                sheet.put(place, place, rivals[-1], versus, item)
        elif isinstance(item, Thing) and sheet.is_word(at - 1, "not"):
            before = sheet.skip(
                at - 1, -1, "not", "operator:-", "versus", "link:and", "link:or", "noun"
            )
            if sheet.term(before) == item.term:
                sheet.put(before, at, replace(item, role="group"))


def read_compounds(sheet: Sheet) -> None:
    for at in range(len(sheet.items) - 1, -1, -1):
        _drop_light_noun(sheet, at)
        _drop_own_id(sheet, at)
    for at in range(len(sheet.items) - 1, -1, -1):
        _qualify(sheet, at)


def _drop_light_noun(sheet: Sheet, at: int) -> None:
    """In "decor type", "type of decor" and "car weight", one noun says it all."""
    if not sheet.is_word(at, "noun") or sheet.is_word(at, "aggregate", "by", "grain"):
        return
    if sheet[at].has("noun:light") and sheet.is_word(at - 1, "link:owner") and sheet.term(at - 2):
        sheet.put(at - 1, at)
        return
    before, after = sheet[at - 1], sheet.skip(at + 1, 1, "link:of", "link:owner")
    if "label" in traits(sheet.text(sheet[at])) and _name_of_table(sheet, at):
        return
    if (
        sheet[at].has("noun:sort")
        and not sheet[at].has("noun:light")
        and sheet.is_word(at + 1, "link:and", "stop:comma", "link:of")
        and not isinstance(before, Thing)
    ):
        sheet.cost += weights.GUESS
    if isinstance(before, Entity) or (_is_category(sheet, before) and sheet[at].has("noun:sort")):
        del sheet.items[at]
    elif isinstance(sheet[after], Thing | Entity) or sheet.is_word(after, "grain"):
        leads = after == at + 1 or sheet.is_word(at + 1, "link:owner")
        is_counted = sheet.is_word(at - 1, "aggregate:count") and not isinstance(
            sheet[after], Entity
        )
        if (leads and not is_counted) or (
            sheet[at].has("noun:sort") and _is_category(sheet, sheet[after])
        ):
            del sheet.items[at:after]


def _drop_own_id(sheet: Sheet, at: int) -> None:
    """In "a manager whose id is 7", the id is the key that names the manager."""
    key = sheet.term(at)
    after = sheet.skip(at + 1, 1, "link:that", "link:has", "link:with")
    if key is None or after == at + 1 or not sheet.schema.is_identifier(key):
        return
    said = sheet[after]
    if sheet.term(after) and sheet.says_id(said) and len(split_name(sheet.text(said))) == 1:
        if sheet.is_word(at - 1, "link:with", "link:has") and isinstance(thing := sheet[at], Thing):
            _check_owner(sheet, thing, sheet[at - 2])
        sheet.put(at, after, Thing(sheet[at].start, said.end, key))


def _name_of_table(sheet: Sheet, at: int) -> bool:
    """A table's "name" is its label, whatever the column is called."""
    after = sheet.skip(at + 1, 1, "link:of", "by:each", "by:weak")
    for place in (at - 1, after if after > at + 1 else -1):
        if isinstance(entity := sheet[place], Entity):
            sheet.items[at] = Thing(
                sheet[at].start, sheet[at].end, sheet.schema.label(entity.table)
            )
            return True
    return False


def _qualify(sheet: Sheet, at: int) -> None:
    first = sheet[at]
    is_lacked = sheet.is_word(at - 1, "not") and isinstance(sheet[at + 2], Entity)
    if not isinstance(first, Thing | Entity) or is_lacked:
        return
    joined_by_of = sheet.is_word(at + 1, "link:of")
    last = at + 1 + (joined_by_of or sheet.is_word(at + 1, "link:owner"))
    while joined_by_of and isinstance(sheet[last], Value):
        last += 1
    second = sheet[last]
    if not isinstance(second, Thing | Entity):
        # In "by segment for orders", the orders own nothing.
        is_within = sheet.is_word(at + 1, "link:in") and not sheet.is_word(at - 1, "by:group")
        if isinstance(first, Thing) and (_is_each(sheet, at + 1) or is_within):
            _check_owner(sheet, first, sheet[at + 2])
            _check_conjuncts(sheet, at, sheet[at + 2])
        return
    head, owner = (first, second) if joined_by_of else (second, first)
    if isinstance(head, Thing):
        if sheet.schema.is_time(head.term) and sheet.message.is_participle(head.start):
            # "By segment placed in 2024".
            return
        _check_owner(sheet, head, owner)
    if joined_by_of:
        _check_conjuncts(sheet, at, owner)
    if last - at > 2:
        return
    if isinstance(owner, Entity):
        _of_table(sheet, at, last, head, owner)
    else:
        _of_column(sheet, at, last, head, owner)


def _of_table(sheet: Sheet, at: int, last: int, head: Thing | Entity, owner: Entity) -> None:
    """Make one noun of two, where a table qualifies the other: "customer city"."""
    is_each = _is_each(sheet, at - 1)
    if isinstance(head, Entity) and is_each:
        # "Each product's maker" says how two tables are joined.
        sheet.entities += [owner, replace(head, role="weak")]
        sheet.put(at - 1, last)
    elif owner is sheet[at] and not (is_each and _is_quantity(sheet, head)):
        # "Each store's revenue" is about each store; "each store's city" is about each city.
        sheet.entities.append(owner)
        sheet.put(at, last, replace(head, start=owner.start))


def _of_column(sheet: Sheet, at: int, last: int, head: Thing | Entity, owner: Thing) -> None:
    """Make one noun of two, where a column qualifies the other: "star ratings"."""
    leads = owner is sheet[at] and sheet.message.tokens[owner.start].kind == "word"
    if isinstance(head, Entity):
        if last == at + 1 and table_of(owner) == head.table and _is_quantity(sheet, owner):
            sheet.put(at, last, replace(owner, end=head.end))
    elif head.term == owner.term:
        sheet.put(at, last, replace(head, start=sheet[at].start, end=sheet[last].end))
    elif leads and _is_category(sheet, owner) and _is_category(sheet, head):
        if sheet.schema.yes(owner.term):
            return
        sheet.things.append(replace(owner, role="context"))
        sheet.cost += weights.GUESS if head.cost < weights.WORD else weights.WRONG_OWNER
        sheet.put(at, last, replace(head, start=owner.start))


def _check_conjuncts(sheet: Sheet, at: int, owner: Mention) -> None:
    """In "the name and age of each pet", the name is the pet's too."""
    while (before := sheet.skip(at - 1, -1, "link:and", "stop:comma")) < at - 1:
        if not isinstance(thing := sheet[before], Thing):
            return
        _check_owner(sheet, thing, owner, weights.GUESS)
        at = before


def _check_owner(
    sheet: Sheet, thing: Thing, owner: Mention, cost: float = weights.WRONG_OWNER
) -> None:
    """A column that is said to belong to a table should be found in it."""
    if not isinstance(thing.term, ColumnRef) or table_of(owner) in (None, thing.term.table):
        return
    if isinstance(owner, Thing) and sheet.schema.is_identifier(owner.term):
        sheet.cost += weights.GUESS
    elif isinstance(owner, Entity):
        named = set(split_name(owner.table)) & set(split_name(thing.term.column))
        sheet.cost += weights.GUESS if named else cost


def _is_each(sheet: Sheet, at: int) -> bool:
    return isinstance(sheet[at], Word) and sheet[at].has("by:each")


def _is_quantity(sheet: Sheet, item: Mention) -> bool:
    return isinstance(item, Thing) and sheet.schema.is_measure(item.term)


def _is_category(sheet: Sheet, item: Mention) -> bool:
    return isinstance(item, Thing) and (
        not sheet.schema.is_measure(item.term) or sheet.schema.is_discrete(item.term)
    )
