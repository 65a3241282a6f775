"""Decide which unknown words may be passed over. All the others stop the reading.

An unknown word is taken to matter, unless its place shows that it only names the rows ("how many
penguins") or ties two things together ("students advised by each professor").
"""

from nl2viz_widget.core.text import tr
from nl2viz_widget.language.grammar.sheet import Doubt, Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Thing, Unknown, Value, Word
from nl2viz_widget.text.spelling import traits
from nl2viz_widget.text.vectors import rank


def excuse_unknowns(sheet: Sheet) -> None:
    _join_neighbours(sheet)
    for at, item in enumerate(sheet.items):
        is_verb = isinstance(item, Word) and item.senses.keys() == {"verb"}
        is_dated = isinstance(item, Thing) and sheet.schema.is_temporal(item.term)
        if (is_verb or (is_dated and item.cost > weights.DERIVED)) and _is_adjective(sheet, at):
            sheet.items[at] = Unknown(item.start, item.end)
            sheet.cost += weights.UNKNOWN - item.cost
    for at, item in enumerate(sheet.items):
        if not isinstance(item, Unknown) or _is_proper(sheet, item):
            continue
        if _ties_things(sheet, at):
            sheet.items[at] = Word(item.start, item.end, senses={"verb": ("any",)})
        elif _names_rows(sheet, at):
            sheet.items[at] = Word(item.start, item.end, senses={"noun": ("row",)})
            sheet.notes.append(tr("Took “{words}” to mean the rows.", words=sheet.text(item)))


def _join_neighbours(sheet: Sheet) -> None:
    for at in range(len(sheet.items) - 1, 0, -1):
        if isinstance(sheet[at], Unknown) and isinstance(sheet[at - 1], Unknown):
            sheet.put(at - 1, at, Unknown(*sheet.span(at - 1, at)))


def _is_proper(sheet: Sheet, item: Unknown) -> bool:
    return any(map(sheet.message.is_capitalised, range(item.start, item.end)))


def _names_rows(sheet: Sheet, at: int) -> bool:
    item = sheet[at]
    if sheet.is_word(at + 1, "aggregate_after:count"):
        return item.end - item.start <= 4
    is_hyphenated = sheet.is_word(at + 1, "operator:-") and not sheet.is_word(at + 2, "stop", "by")
    if (
        item.end - item.start > 1
        or is_hyphenated
        or isinstance(sheet[at + 1], Thing | Entity | Value)
        or sheet.is_word(at + 1, "noun:row")
    ):
        return False
    before = at - 1
    while isinstance(sheet[before], Value) or (
        sheet.is_word(before, "filler", "distinct", "link:of")
        and not sheet[before].has("aggregate")
    ):
        before -= 1
    if sheet.is_word(before, "aggregate:count") or sheet.is_word(at + 1, "aggregate:count"):
        return True
    # "The mass of penguins", where the table has no name of its own to say otherwise.
    owns = any(sheet.is_word(between, "link:of", "cue:all") for between in range(before, at))
    before -= sheet.is_word(before, "link:in")
    is_named = len(sheet.schema.tables) == 1 and "nameless" not in traits(sheet.home)
    is_lone = not (
        is_named
        or sheet.message.is_known(item.start)
        or any(isinstance(m, Entity) for m in sheet.items)
    )
    flag = sheet.term(at - 1)
    modified = isinstance(sheet[at - 1], Value) or (
        flag is not None and sheet.schema.yes(flag) is not None
    )
    return sheet.is_plural(item) and (
        modified or (owns and is_lone and sheet.term(before) is not None)
    )


def _ties_things(sheet: Sheet, at: int) -> bool:
    item = sheet[at]
    if item.end - item.start > 1:
        return False
    before = sheet.skip(
        at - 1, -1, "link:is", "link:that", "link:has", "link:does", "filler", "not"
    )
    after = sheet.skip(at + 1, 1, "link", "by", "filler", "aggregate", "extreme", "compare")
    left, right = sheet[before], sheet[after]
    if not isinstance(left, Thing | Entity | Value) and not left.has(
        "noun", "link:them", "by:each"
    ):
        return False
    # "How many courses does each teacher offer?"
    if any(sheet.is_word(earlier, "link:does") for earlier in range(before - 3, at)):
        return not isinstance(sheet[at + 1], Thing | Entity | Value)
    is_verb = before < at - 1 or sheet.message.is_participle(item.start)
    if not is_verb or (after == at + 1 and not isinstance(right, Entity)):
        return False
    spans_tables = isinstance(right, Entity) or (isinstance(left, Entity) and len(sheet.tables) > 1)
    return spans_tables or isinstance(right, Value)


def _is_adjective(sheet: Sheet, at: int) -> bool:
    """In "the number of open tickets", a harmless verb has become a condition."""
    before = sheet.skip(at - 1, -1, "filler")
    modifies = isinstance(sheet[at + 1], Thing | Entity) or sheet.is_word(at + 1, "noun:row")
    is_led = before < 0 or sheet.is_word(before, "aggregate", "link:of", "link:in", "cue:only")
    return modifies and is_led and sheet.message.tokens[sheet[at].start].kind == "word"


def doubt_passed_over(sheet: Sheet) -> None:
    """Doubt each known word that would be dropped though it groups or selects rows.

    These doubts cost nothing, or a far-fetched link for the word would win.
    """
    for at, item in enumerate(sheet.items):
        is_open = isinstance(item, Word) and not item.has("filler", "cue", "stop", "link", "by")
        if is_open and (_groups(sheet, at) or _selects(sheet, at)):
            sheet.doubts.append(Doubt("unknown", item))
    for value in sheet.mentions:
        if isinstance(value, Value) and _is_another_word(sheet, value):
            sheet.doubts.append(Doubt("no value", value, value.column))


def _groups(sheet: Sheet, at: int) -> bool:
    """Whether it stands where a grouping would: "by store", "by state and product"."""
    if not sheet[at].has("verb", "noun:row") or not sheet[at + 1].has("stop", "link:and"):
        return False
    is_listed = sheet.is_word(at - 1, "link:and") and sheet.is_word(at - 3, "by:group", "by:each")
    return is_listed or sheet.is_word(at - 1, "by:group", "by:each", "by:series")


def _selects(sheet: Sheet, at: int) -> bool:
    """Whether it names only some of the rows: "for students", "who left"."""
    word = sheet[at]
    if not sheet[at + 1].has("stop", "by:group", "by:each"):
        return False
    if word.has("noun:row") and not sheet.is_said(word, "noun", "generic"):
        follows = sheet.is_word(at - 1, "link:in") and sheet[at - 1].end == word.start
        return follows or ("only" in sheet.cues and at == 0)
    is_relative = sheet.is_word(sheet.skip(at - 1, -1, "link:has"), "link:that")
    return word.has("verb") and (is_relative or sheet.is_said(word, "verb", "selecting"))


def _is_another_word(sheet: Sheet, value: Value) -> bool:
    """Whether a word that was taken for a slip is a word itself, as Ireland is beside Iceland."""
    words = (token.text for token in sheet.message.tokens[value.start : value.end])
    return value.cost == weights.VALUE + weights.TYPO and None not in map(rank, words)
