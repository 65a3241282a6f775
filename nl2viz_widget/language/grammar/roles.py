"""Give each remaining noun its role, and doubt every word that is still unexplained."""

from dataclasses import replace
from typing import Any

from nl2viz_widget.language.grammar.comparisons import equality
from nl2viz_widget.language.grammar.measures import COUNT
from nl2viz_widget.language.grammar.shape import MOST_BARS
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Filter,
    Mention,
    Thing,
    Unknown,
    Word,
)
from nl2viz_widget.query.reading import Aggregate, ColumnRef
from nl2viz_widget.query.walk import is_per_row
from nl2viz_widget.semantics.columns import FEW_VALUES
from nl2viz_widget.text.spelling import traits

_STRENGTH = ("", "weak", "group", "each", "series", "facet", "size")
# Unused, these words would change the answer.
_WEIGHTY = (
    "compare", "not", "missing", "extreme", "top", "operator", "combine", "sign", "rate", "truth",
    "recent", "recent_after", "window", "every", "aggregate", "grain",
    "compare_after", "not_after", "number", "part",
)  # fmt: skip
_HARMLESS = ("filler", "cue", "link", "by", "noun", "verb", "stop", "side", "about", "unit")


def read_roles(sheet: Sheet) -> None:
    for at, word in enumerate(sheet.items):
        if not isinstance(word, Word):
            continue
        if word.has("axis"):
            _read_axis(sheet, at)
        elif word.has("versus"):
            sheet.cues.add("versus")
        elif word.has("by") and not sheet.is_word(at - 1, "by"):
            _read_grouping(sheet, at)
        elif word.has("bin"):
            sheet.cues.add("distribution")
        elif word.has("distinct"):
            sheet.cues.add("distinct")
        if word.has("distinct") and "listing" in sheet.cues:
            sheet.cues.add("distinct")


def _mark(sheet: Sheet, at: int, role: Any) -> bool:
    item = sheet[at]
    if not isinstance(item, Thing | Entity):
        return False
    if item.role != "ranked":
        sheet.items[at] = replace(item, role=role)
    return True


def _read_axis(sheet: Sheet, at: int) -> None:
    role = sheet[at].meaning("axis")
    if not (sheet.is_word(at - 1, "link:in") and _mark(sheet, at - 2, role)):
        if sheet.is_word(at + 1, "compare:="):
            del sheet.items[at + 1]
        _mark(sheet, sheet.skip(at + 1, 1, "link", "stop:comma"), role)


def _read_grouping(sheet: Sheet, at: int) -> None:
    role, place = "", at
    while sheet.is_word(place, "by", "link:them", "link:in", "distinct"):
        roles = [role, *sheet[place].senses.get("by", ())]
        role, place = max(roles, key=_STRENGTH.index), place + 1
    if role == "group" and sheet.is_word(at - 1, "verb") and not sheet[at - 1].has("noun"):
        role = "weak"
    if role == "group" and (verb := _earlier_marker(sheet, at)):
        role = verb
    while isinstance(sheet[place], Filter):
        place += 1
    if sheet.is_word(place + 1, "by:group") and _earlier_marker(sheet, place + 1):
        return
    if sheet.is_word(place, "noun") and role != "weak" and not sheet[place].has("filler"):
        # "By customer", with no such column. A grouping named elsewhere may be what it means.
        sheet.items[place] = replace(sheet[place], senses={"grouping": ("any",)})
    if sheet.is_word(place, "link:owner", "by_after"):
        sheet.cost += weights.IDLE_WORD
    if (
        isinstance(sheet[place], Entity)
        and sheet.message.ends_with(sheet[place].start, "filler")
        and sheet.message.ends_with(sheet[place].start, "cue", "all")
        and role != "each"
    ):
        # "Across all films".
        return
    _mark_list(sheet, place, role, opens=at == 0 or sheet.is_word(at - 1, "stop"))


def _mark_list(sheet: Sheet, at: int, role: str, opens: bool) -> None:
    """Give the role to each noun of "region, channel and year". A comma ends an opening list."""
    while _mark(sheet, at, role):
        after = sheet.skip(at + 1, 1, "link:and", "stop:comma")
        joined = sheet.items[at + 1 : after]
        if not joined or sheet.is_amount(after) or (opens and joined[0].has("stop")):
            return
        if joined[-1].has("stop") and not sheet.is_word(after + 1, "link:and", "stop"):
            return
        at = after


def _earlier_marker(sheet: Sheet, at: int) -> str:
    """The role in "colour the points by origin", whose "by" stands apart from its verb."""
    verb = sheet[at - 2]
    is_idle = isinstance(sheet[at - 1], Entity) or sheet.is_word(at - 1, "noun", "link:them")
    return verb.meaning("by") if is_idle and verb.has("by:series", "by:facet") else ""


def collect(sheet: Sheet) -> None:
    """Move what the passes built from the row of mentions onto the sheet."""
    things: list[Thing] = []
    loose: list[Mention] = []
    for at, item in enumerate(sheet.items):
        if isinstance(item, Thing):
            things.append(replace(item, role="context") if _is_context(sheet, at, item) else item)
        elif isinstance(item, Entity):
            sheet.entities.append(item)
            sheet.cues.add("grouped subject" if item.role else "subject")
        elif isinstance(item, Filter):
            sheet.conditions.append(item.condition)
        elif _read_leftover(sheet, at):
            loose.append(item)
    sheet.things = things + sheet.things
    if "comparative" in sheet.cues:
        _compare_groups(sheet)
    for item in loose:
        if item.has("grouping"):
            _check_grouping(sheet, item)
        else:
            _attach(sheet, item)


def _read_leftover(sheet: Sheet, at: int) -> bool:
    """Note or doubt a word that no pass used. True if it must wait for the things to be known."""
    item = sheet[at]
    is_weighty = item.has("compare:!=") or (item.has(*_WEIGHTY) and not item.has(*_HARMLESS))
    if item.has("selection"):
        sheet.cues.add("not selected" if item.has("selection:not") else "selected")
    elif _says_too_much(sheet, at):
        sheet.doubt("unplaced", item)
    elif item.has("unsupported"):
        sheet.doubt("unsupported", item)
    elif item.has("aggregate", "grouping") and not item.has("filler"):
        return True
    elif isinstance(item, Unknown):
        sheet.doubt("unknown", item)
    elif is_weighty or not isinstance(item, Word):
        if not any(doubt.mention is item for doubt in sheet.doubts):
            sheet.doubt("unplaced", item)
    elif item.has("about:any"):
        sheet.cues.add("comparative")
    elif item.has("noun") and not item.has("filler", "verb"):
        _read_noun(sheet, at, item)
    return False


def _is_context(sheet: Sheet, at: int, thing: Thing) -> bool:
    """In "the age of customers" and "customers who left", no bar per customer is asked for."""
    schema = sheet.schema
    if schema.is_measure(thing.term) or schema.is_time(thing.term):
        return False
    if thing.role:
        is_weak = thing.role == "weak" and not sheet.is_word(at - 1, "by:each")
        return is_weak and schema.is_identifier(thing.term) and not sheet.says_id(thing)
    if sheet.is_word(at + 1, "link:to") and sheet.term(at + 2):
        return False
    if "generic" in traits(sheet.text(thing)) and "listing" in sheet.cues:
        return False
    is_had = sheet.is_word(at - 1, "link:has", "link:with") and not sheet.is_word(at - 2, "stop")
    is_qualified = sheet.is_word(at + 1, "link:from", "link:in", "link:of") or isinstance(
        sheet[at + 1], Filter
    )
    return (is_had and is_qualified) or _only_owns(sheet, at, thing)


def _only_owns(sheet: Sheet, at: int, thing: Thing) -> bool:
    """Whether the thing is what a measure is of, or what a filter selects."""
    schema, before = sheet.schema, at - 1
    while isinstance(sheet[before], Filter):
        before -= 1
    is_filtered = before < at - 1
    is_id = schema.is_identifier(thing.term)
    if (
        not (is_filtered or is_id)
        and sheet.is_plural(thing)
        and schema.distinct(thing.term) <= MOST_BARS
    ):
        # "The revenue of genres over time" is a line for each.
        return False
    is_owner = sheet.is_word(before, "link:of", "link:in", "link:from") and sheet.is_measure(
        before - 1
    )
    if (is_owner or is_filtered) and not sheet.is_word(at - 1, "by"):
        return not sheet.is_word(at + 1, "link:and") or sheet.term(at + 2) is None
    names_rows = is_id or schema.names_rows(thing.term)
    return names_rows and (not sheet.says_column(thing) or sheet.is_measure(at + 1))


def _compare_groups(sheet: Sheet) -> None:
    """A comparative compares one group with the others: "do smokers tip more?"."""
    if not all(sheet.schema.is_measure(thing.term) for thing in sheet.things):
        return
    for test in sheet.conditions:
        column = equality(test)[0]
        if isinstance(column, ColumnRef) and sheet.schema.profile(column).distinct <= FEW_VALUES:
            sheet.conditions.remove(test)
            sheet.things = [
                replace(t, term=Aggregate(function="mean", of=t.term)) if is_per_row(t.term) else t
                for t in sheet.things
            ]
            sheet.things.append(Thing(0, 0, column, "group"))
            return


def _read_noun(sheet: Sheet, at: int, noun: Word) -> None:
    if noun.has("noun:row"):
        sheet.cues.add("rows")
        if "distribution" not in sheet.cues and sheet.is_word(at + 1, "by") and at == 0:
            sheet.cues.add("counted")
    elif sheet.is_word(at - 1, "stop", "link:and") and not noun.has("side"):
        sheet.cost += weights.IDLE_WORD


def _check_grouping(sheet: Sheet, noun: Mention) -> None:
    named = [t for t in sheet.things if t.role == "" and not sheet.schema.is_measure(t.term)]
    quantities = [t for t in sheet.things if sheet.schema.is_quantity(t.term)]
    is_rows = "row" in sheet.message.senses[noun.start, noun.end].get("noun", ())
    is_summary = any(not is_per_row(thing.term) for thing in sheet.things)
    if not (named or (is_rows and len(quantities) > 1 and not is_summary)):
        sheet.doubt("unknown", noun)


def _attach(sheet: Sheet, word: Mention) -> None:
    """An aggregate that stands apart from its operand: "revenue by region, on average"."""
    function: Any = word.meaning("aggregate")
    bare = [at for at, thing in enumerate(sheet.things) if sheet.schema.is_quantity(thing.term)]
    bare = [at for at in bare if sheet.things[at].role in ("", "y")] or bare
    named = [thing.term for thing in sheet.things if isinstance(thing.term, Aggregate)]
    if function.startswith(("percentile", "count_distinct")):
        sheet.doubt("no measure", word)
    elif bare and not any(term.function == function for term in named):
        thing = sheet.things[bare[0]]
        sheet.things[bare[0]] = replace(thing, term=Aggregate(function=function, of=thing.term))
    elif named:
        is_echo = function == "sum" or any(term.function == function for term in named)
        if not is_echo:
            sheet.doubt("no measure", word)
    elif sheet.tested and sheet.ranking and sheet.ranking.key == sheet.tested[0]:
        sheet.ranking.key = sheet.tested[0] = Aggregate(function=function, of=sheet.tested[0])
    else:
        _attach_to_unsaid(sheet, word, function)


def _attach_to_unsaid(sheet: Sheet, word: Mention, function: Any) -> None:
    """Apply an aggregate to the chart's measures, the table's one quantity, or its rows."""
    previous = sheet.question.previous
    if previous and previous.measures:
        for measure in previous.measures:
            column = measure.of if isinstance(measure, Aggregate) else measure
            if column is None or not is_per_row(column) or not sheet.schema.is_numeric(column):
                sheet.doubt("no measure", word)
            else:
                sheet.things.append(
                    Thing(word.start, word.end, Aggregate(function=function, of=column))
                )
    elif function == "sum" and (only := _only_quantity(sheet)):
        sheet.things.append(Thing(word.start, word.end, Aggregate(function=function, of=only)))
    elif function == "sum" and (sheet.entities or "rows" in sheet.cues):
        sheet.things.append(Thing(word.start, word.end, COUNT))
    else:
        sheet.doubt("no measure", word)


def _only_quantity(sheet: Sheet) -> Any:
    columns = sheet.schema.columns(sheet.tables[0])
    found = [ref for ref in columns[:20] if sheet.schema.is_quantity(ref)]
    return found[0] if len(found) == 1 and len(columns) <= 20 else None


def _says_too_much(sheet: Sheet, at: int) -> bool:
    """To have both is more than to have either, which is all that a list of values says."""
    if sheet.is_word(at, "distinct"):
        return sheet.is_word(at + 1, "link:from")
    after = sheet[at + 1]
    is_drawn_apart = sheet.kind or any(item.has("by") for item in sheet.items)
    return sheet.is_word(at, "both") and isinstance(after, Filter) and not is_drawn_apart
