"""A new question about the rows of the last answer: "what are their names?"."""

from dataclasses import replace

from nl2viz_widget.language.grammar.measures import COUNT, is_tally
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Entity, Mention, Thing
from nl2viz_widget.query.reading import Aggregate, Nested, OneOf, Reading, Term, Window
from nl2viz_widget.query.walk import find, is_aggregated, is_per_row


def refer_back(sheet: Sheet, previous: Reading) -> bool:
    """Restrict the question to the earlier answer's rows, if it is about them."""
    if sheet.cues & {"selected", "not selected", "drill", "instead"} or sheet.removed:
        return False
    pointer = _pointer(sheet)
    if pointer and pointer.has("cue:distributive"):
        if sheet.roles(sheet.things) - {"context"} or all(is_per_row(t.term) for t in sheet.things):
            return False
        groups = previous.dimensions or (sheet.schema.label(previous.table),)
        sheet.things[:0] = [Thing(0, 0, term, "group") for term in groups]
        sheet.hidden += previous.hidden_dimensions
    elif _asks_how_many(sheet, previous, pointer):
        _count(sheet, previous)
    elif pointer and (sheet.stands_alone or _asks_for_columns(sheet, previous, pointer)):
        _keep_names(sheet, previous)
    else:
        return False
    sheet.refers, sheet.stands_alone, sheet.home = True, False, previous.table
    sheet.via += previous.via
    _keep_rows(sheet, previous)
    return True


def _pointer(sheet: Sheet) -> Mention | None:
    """A pronoun, or a "that" before a noun, with nothing to stand for in the message itself."""
    for at, word in enumerate(sheet.mentions):
        before, after = sheet.mentions[:at], [*sheet.mentions[at + 1 : at + 3], word, word]
        if at and before[-1].has("link:does") and before[0].has("aggregate:count"):
            # In "how many orders do they have?", they are not the orders.
            before = ()
        tables = {m.table for m in before if isinstance(m, Entity)}
        if word.has("cue:pointing") and isinstance(after[0], Entity):
            is_relative = word.has("link:that") and at and isinstance(before[-1], Thing | Entity)
            if not (is_relative or after[0].table in tables or after[1].has("link:that")):
                return word
        elif word.has("cue:pronoun") and word.has("cue:pointing") and after[0].has("stop"):
            return word
        elif word.has("cue:pronoun", "cue:possessive", "cue:distributive") and not tables:
            if not any(isinstance(m, Thing) or m.has("noun") for m in before):
                return word
            if word.has("cue:pointing") and not after[0].has("link:that", "link:with"):
                return word
    return None


def _asks_how_many(sheet: Sheet, previous: Reading, pointer: Mention | None) -> bool:
    if len(sheet.things) != 1 or sheet.roles(sheet.things) or "also" in sheet.cues:
        return False
    term = sheet.things[0].term
    if is_aggregated(previous) and previous.dimensions and sheet.conditions:
        # "How many of those were late?" is asked of each group.
        return False
    if pointer or "earlier" in sheet.cues:
        return is_tally(term)
    is_bare = term == COUNT and not any(m.has("noun") for m in sheet.mentions)
    return is_bare and "existence" in sheet.cues


def _count(sheet: Sheet, previous: Reading) -> None:
    """What is counted is what the answer listed: its rows, or its groups."""
    thing = sheet.things[0]
    if thing.term != COUNT:
        return
    term = COUNT.but(rows_of=previous.table)
    if previous.dimensions and (previous.distinct or is_aggregated(previous)):
        group = _identity(sheet, previous)
        is_cut = previous.limit or is_aggregated(*previous.conditions)
        if group is None or (any(map(is_tally, previous.measures)) and not is_cut):
            sheet.doubt("no referent")
        else:
            term = Aggregate(function="count_distinct", of=group)
    sheet.things = [replace(thing, term=term)]


def _asks_for_columns(sheet: Sheet, previous: Reading, pointer: Mention) -> bool:
    """In "give me their names", nothing is grouped, sorted or tested."""
    if not pointer.has("cue:possessive") or not _is_plain(sheet) or sheet.sorting or sheet.ranking:
        return False
    has_measure = any(sheet.schema.is_measure(thing.term) for thing in sheet.things)
    is_grouped = is_aggregated(previous) and previous.dimensions
    return not is_grouped or not (has_measure or "also" in sheet.cues)


def _is_plain(sheet: Sheet) -> bool:
    is_bare = not sheet.roles(sheet.things) - {"context"} and not sheet.kind
    return bool(sheet.things) and is_bare and all(is_per_row(t.term) for t in sheet.things)


def _keep_names(sheet: Sheet, previous: Reading) -> None:
    """The columns that are asked for stand beside the names of the groups that were shown."""
    if not _is_plain(sheet):
        return
    if not is_aggregated(previous):
        shown = (*previous.dimensions, *previous.measures) if "also" in sheet.cues else ()
        sheet.things[:0] = [Thing(0, 0, term) for term in shown]
        sheet.cues.update(["listing", "as before"])
    elif any(sheet.schema.is_additive(thing.term) for thing in sheet.things):
        sheet.things[:0] = [Thing(0, 0, term, "group") for term in previous.dimensions]
    else:
        sheet.things[:0] = [Thing(0, 0, term) for term in previous.dimensions]
        sheet.cues.update(["listing", "as before", *["distinct"] * bool(previous.dimensions)])


def _keep_rows(sheet: Sheet, previous: Reading) -> None:
    sheet.conditions[:0] = [test for test in previous.conditions if not is_aggregated(test)]
    extremes = [a for a in find(Aggregate, *previous.measures) if a.function in ("min", "max")]
    if extremes and not previous.dimensions:
        # "The lowest price" names no row that "its" could stand for.
        sheet.doubt("no referent")
    if previous.limit is None and not is_aggregated(*previous.conditions):
        return
    identity = _identity(sheet, previous)
    if identity is None or previous.limit_within or find(Window, *previous.order):
        sheet.doubt("no referent")
        return
    chosen = previous.but(dimensions=(identity,), measures=(), hidden_dimensions=())
    sheet.conditions.append(OneOf(term=identity, options=Nested(reading=chosen)))


def _identity(sheet: Sheet, previous: Reading) -> Term | None:
    """The one term that tells the rows of the answer apart."""
    terms = [*previous.hidden_dimensions, *previous.dimensions]
    if previous.distinct or is_aggregated(previous):
        if len(terms) == 1:
            return terms[0]
        terms = terms if len({getattr(term, "table", None) for term in terms}) == 1 else []
    else:
        key = sheet.schema.key(previous.table)
        own = [term for term in terms if getattr(term, "table", None) == previous.table]
        terms = [*key] if len(key) == 1 else [*own, sheet.schema.label(previous.table)]
    return next((term for term in terms if sheet.schema.uniqueness(term) == 1), None)
