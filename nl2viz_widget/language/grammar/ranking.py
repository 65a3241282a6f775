"""The top and the bottom: "top 5 products", "the region with the highest sales"."""

from dataclasses import replace

from nl2viz_widget.language.grammar.measures import COUNT, counted, traffic
from nl2viz_widget.language.grammar.sheet import Sheet, Sorting
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, Number, Thing, Value, Word
from nl2viz_widget.language.link.numbers import is_year
from nl2viz_widget.query.reading import Aggregate, Bucket, Term

_LEADS_TO_IT = ("link:with", "link:has", "link:is", "link:that", "verb")


def selects(sheet: Sheet, at: int) -> bool:
    """Whether a superlative picks rows ("the oldest student") or is an aggregate ("oldest age")."""
    about = sheet[at].meaning("extreme").partition(" ")[2]
    after = sheet.skip(at + 1, 1, "link:of")
    if about in ("count", "frequency") or _is_count(sheet[at - 1]) or sheet.is_word(at - 1, "top"):
        return True
    if isinstance(sheet.term(after), Aggregate) or _is_count(sheet[at + 1]):
        return True
    if isinstance(sheet.term(after), Bucket) and _is_measured(sheet, after + 1):
        # "Highest daily revenue by region" is one figure for each region.
        return not sheet.is_word(after + 2, "by")
    if _is_measured(sheet, after):
        if sheet.is_word(at - 1, "link:owner"):
            return False
        before = sheet.skip(at - 1, -1, *_LEADS_TO_IT, "link:in")
        asks = any(item.has("ask") for item in sheet.items[:at]) and _is_noun(sheet[before])
        is_picked = before < at - 1 and any(map(_is_noun, sheet.items[: before + 1]))
        return (asks or is_picked) and not sheet[before].has("stop", "link:and")
    owned = sheet.skip(at + 1, 1, "link:owner")
    if (
        _is_noun(sheet[owned])
        or _is_count(sheet[owned])
        or isinstance(sheet[owned], Value)
        or sheet[owned].has("top")
    ):
        return not (about and sheet.is_word(at - 1, "link:owner"))
    return sheet.is_word(at - 1, "link:is") or any(item.has("ask") for item in sheet.items[:at])


def read_ranking(sheet: Sheet) -> None:
    at = 0
    while at < len(sheet.items):
        word = sheet[at]
        if isinstance(word, Word) and word.has("top", "extreme") and not word.has("aggregate"):
            if word.has("top:first") and not _is_count(sheet[at + 1]):
                at += 1
                continue
            earlier = sheet.ranking
            sheet.ranking = _ranking(sheet, at, word)
            if earlier and earlier.key and sheet.ranking.key not in (None, earlier.key):
                sheet.doubt("too much", word)
            elif earlier:
                said = earlier if earlier.key else sheet.ranking
                limit = max(earlier.limit or 0, sheet.ranking.limit or 0)
                sheet.ranking = replace(said, limit=limit or None)
            at = -1
        at += 1


def _ranking(sheet: Sheet, at: int, word: Word) -> Sorting:
    end, _, about = (word.meaning("extreme") or word.meaning("top")).partition(" ")
    if isinstance(share := sheet[at + 1], Number) and share.unit == "percent":
        sheet.doubt("unplaced", sheet.items.pop(at + 1))
    limit, at = _take_limit(sheet, at, word)
    key = _key(sheet, at, about) if word.has("extreme") else None
    at = sheet.items.index(word)
    picked = _picked(sheet, at, word.has("top") or about == "frequency")
    if picked is not None:
        noun = sheet[picked]
        if isinstance(noun, Thing | Entity):
            sheet.items[picked] = replace(noun, role="ranked")
        elif not _may_be_rows(sheet, noun):
            sheet.doubt("unknown", noun)
        if limit is None and not sheet.is_plural(noun) and not _asks_for_many(sheet):
            limit = 1
    elif limit is None and word.has("extreme"):
        limit = 1
    sheet.items.remove(word)
    if key is None and about == "date":
        sheet.doubt("no time", word)
    return Sorting(key, None if end == "first" else end == "max", limit)


def _may_be_rows(sheet: Sheet, noun: Mention) -> bool:
    """Whether a noun that names no column, as in "top 10 customers", can stand for the rows."""
    schema = sheet.schema
    if sheet.is_said(noun, "noun", "generic") or not noun.has("noun:row"):
        return True
    is_grouped = any(isinstance(m, Thing) and schema.is_text(m.term) for m in sheet.items)
    return is_grouped or schema.uniqueness(schema.label(sheet.tables[0])) > 0.6


def _take_limit(sheet: Sheet, at: int, word: Word) -> tuple[int | None, int]:
    places = [sheet.skip(at + 1, 1, "link:owner"), at - 1]
    # "The 5 regions with the highest sales".
    places += [
        place
        for place in range(at - 2, -1, -1)
        if _is_noun(sheet[place + 1])
        and not sheet.is_word(place - 1, "compare", "link:with", "link:has")
    ]
    for place in places:
        number = sheet[place]
        if _is_count(number) and isinstance(number, Number):
            del sheet.items[place]
            return int(number.value), sheet.items.index(word)
    return None, at


def _key(sheet: Sheet, at: int, about: str) -> Term | None:
    after = sheet.skip(at + 1, 1, "link:of")
    before = sheet.skip(at - 1, -1, "link:is")
    word = sheet[at]
    if (
        sheet.is_word(at - 1, "link:in", "link:with", "link:has")
        and (time := sheet.term(after))
        and sheet.schema.is_time(time)
    ):
        return time
    if about == "frequency":
        # "The customers who order most often" counts orders.
        before = sheet.skip(before, -1, "verb")
        is_done = isinstance(sheet[before], Entity) and sheet.message.is_participle(
            sheet[before].start
        )
        tally = (
            counted(sheet, sheet.items.pop(before))
            if is_done
            else Thing(word.start, word.end, traffic(sheet))
        )
        sheet.things.append(tally)
        return tally.term
    if _is_measured(sheet, after) and not sheet.is_word(at + 1, "link:owner"):
        return sheet.term(after)
    if _is_measured(sheet, before) and about in ("", "count"):
        return sheet.term(before)
    if about == "count":
        while isinstance(sheet[after], Value):
            after += 1
        follows = sheet.is_word(at + 1, "link:owner") or (
            before < at - 1 and _is_noun(sheet[before])
        )
        place = before if follows else after
        if not _is_noun(sheet[place]) or sheet[place] is word:
            if any(_is_measured(sheet, other) for other in range(len(sheet.items))):
                return None
            sheet.things.append(Thing(word.start, word.end, COUNT))
            return COUNT
        tally = sheet.items[place] = counted(sheet, sheet[place])
        return tally.term
    if about:
        column = sheet.schema.about(about, sheet.tables)
        if column is None:
            sheet.doubt("no measure", word)
        else:
            sheet.tested.append(column)
        return column
    # "The lowest rating" is likelier to be about a column than about a table of ratings.
    sheet.cost += weights.ODD_TYPE * isinstance(sheet[after], Entity)
    return None


def _picked(sheet: Sheet, at: int, follows: bool) -> int | None:
    """The place of the noun whose best are asked for."""
    after = sheet.skip(at + 1, 1, "link:owner", "link:of")
    while isinstance(sheet[after], Value) or sheet.is_word(after, "extreme"):
        after += 1
    nouns = [p for p, item in enumerate(sheet.items) if _is_noun(item) and not _is_amount(sheet, p)]
    if after in nouns:
        return after
    earlier = [p for p in nouns if p < at and not sheet.is_word(p - 1, "by")]
    asked = [p for p in earlier if sheet.is_word(p - 1, "ask")]
    later = [p for p in nouns if p > at and sheet.is_word(p - 1, "link:owner", "by:group")]
    return next(iter(asked or earlier[::-1] or later), None)


def _asks_for_many(sheet: Sheet) -> bool:
    return any(
        item.has("ask:many") or (item.has("ask") and sheet.is_plural(sheet[at + 2]))
        for at, item in enumerate(sheet.items)
        if item.has("ask:many") or (isinstance(sheet[at + 2], Word) and sheet[at + 2].has("noun"))
    )


def _is_count(item: Mention) -> bool:
    is_whole = isinstance(item, Number) and isinstance(item.value, int) and not item.unit
    return is_whole and isinstance(item, Number) and item.value > 0 and not is_year(item)


def _is_noun(item: Mention) -> bool:
    return isinstance(item, Thing | Entity) or (isinstance(item, Word) and item.has("noun"))


def _is_amount(sheet: Sheet, at: int) -> bool:
    term = sheet.term(at)
    schema = sheet.schema
    if term is None or not schema.is_measure(term):
        return False
    return not (sheet.is_word(at - 1, "ask") and schema.is_discrete(term))


def _is_measured(sheet: Sheet, at: int) -> bool:
    term = sheet.term(at)
    if term is None:
        return False
    is_dated = sheet.schema.is_time(term) and sheet[at - 1].meaning("extreme").endswith("date")
    is_numbered = (
        sheet.schema.is_numeric(term)
        and sheet.says_column(sheet[at])
        and not sheet.schema.is_time(term)
        and (sheet.says_id(sheet[at]) or not sheet.schema.is_identifier(term))
    )
    return sheet.schema.is_measure(term) or is_dated or is_numbered
