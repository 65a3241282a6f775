"""The order of the rows: "sorted by name", "from high to low by the y axis"."""

from typing import Literal, cast

from nl2viz_widget.language.grammar.sheet import Sheet, Sorting
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Mention, Thing, Word
from nl2viz_widget.query.reading import Term

Key = Term | Literal["x", "y"] | None

_GLUE = (
    "link:in",
    "link:of",
    "link:with",
    "link:them",
    "link:to",
    "link:and",
    "link:from",
    "by:group",
)


def read_sorting(sheet: Sheet) -> None:
    anchors = [item for at, item in enumerate(sheet.items) if _is_anchor(sheet, at)]
    for anchor in anchors:
        if anchor in sheet.items:
            _read_clause(sheet, sheet.items.index(anchor))


def _is_anchor(sheet: Sheet, at: int) -> bool:
    if sheet.is_word(at, "direction"):
        return True
    # A lone "order" is filler unless something to sort by follows.
    return sheet.is_word(at, "sort") and (not sheet[at].has("filler") or _is_key(sheet[at + 1]))


def _read_clause(sheet: Sheet, at: int) -> None:
    """A verb, a key and a direction come in any order, and any two may be left out."""
    first = last = at
    # Nothing is sorted in "each rank" or "who ordered".
    sheet.cost += weights.ODD_TYPE * (
        sheet.is_word(at, "sort") and sheet.is_word(at - 1, "by:each", "link:that")
    )
    key_at: int | None = None
    has_verb = sheet.is_word(at, "sort")
    direction = sheet[at].meaning("direction")
    ranked: int | None = None
    place = at + 1
    while sheet.is_word(place, "sort", "direction", "stop:comma", *_GLUE) or _is_key(sheet[place]):
        item = sheet[place]
        if sheet.is_word(place, "direction") and not (direction and " " not in direction):
            label = " label" if "label" in direction else ""
            direction, last = item.meaning("direction") + label, place
        elif sheet.is_word(place, "sort"):
            has_verb, last = True, place
        elif sheet.is_word(place, "stop:comma", "link:and"):
            if not sheet.is_word(place + 1, "direction", "link:in", "sort"):
                break
        elif _is_key(item):
            is_marked = sheet.is_word(place - 1, "by", "link:of", "sort")
            if key_at is None and (is_marked or has_verb):
                key_at = last = place
            elif key_at is not None and sheet.is_word(place - 1, "by:group") and ranked is None:
                # "Rank the regions by sales" names what is ranked, and then the key.
                if sheet.is_word(key_at - 1, "by") or " " in sheet.text(sheet[at]):
                    break
                ranked, key_at, last = key_at, place, place
            elif (
                key_at is not None
                and sheet.is_word(place - 1, "link:of")
                and isinstance(item, Entity)
            ):
                sheet.entities.append(item)
                last = place
            else:
                break
        place += 1
    if key_at is None and (before := _key_before(sheet, at)) is not None:
        key_at, first = before, before - sheet.is_word(before - 1, "by")
    key = _key(sheet, sheet[key_at]) if key_at is not None else None
    order, _, about = direction.partition(" ")
    if about and key is None:
        key = "x" if "label" in about else sheet.schema.about(about, sheet.tables)
    if not has_verb and key_at is not None:
        sheet.cost += weights.GAP
    kept = [sheet[ranked]] if ranked is not None else []
    descending = order == "descending" if order else None
    if ranked is not None and descending is None and sheet[at].has("sort:rank"):
        descending = True
    earlier = sheet.sorting or Sorting(None, None)
    sheet.sorting = Sorting(
        key or earlier.key, descending if order or ranked else earlier.descending
    )
    sheet.put(first, last, *kept, Word(*sheet.span(first, last), senses={"stop": ("comma",)}))


def _key_before(sheet: Sheet, at: int) -> int | None:
    """The key of "..., and show the y axis in descending order" stands alone in its clause."""
    before = sheet.skip(at - 1, -1, "link:in", "link:is", "link:owner")
    if not _is_key(sheet[before]):
        return None
    opening = sheet.skip(before - 1, -1, "by", "link:to", "link:and", "link:them")
    has_more = any(isinstance(item, Thing | Entity) for item in sheet.items[: max(opening, 0)])
    is_alone = sheet.is_word(opening, "stop") or sheet.is_word(opening + 1, "link:and")
    if sheet.is_word(before, "axis") or (is_alone and (has_more or sheet.question.previous)):
        return before
    return None


def _is_key(item: Mention) -> bool:
    is_side = isinstance(item, Word) and item.has("axis", "side", "aggregate", "noun")
    return is_side or isinstance(item, Thing | Entity)


def _key(sheet: Sheet, item: Mention) -> Key:
    if isinstance(item, Thing):
        side = sheet.message.senses.get((item.start, item.end), {}).get("side")
        others = [
            other.term for other in sheet.items if isinstance(other, Thing) and other is not item
        ]
        if (
            side
            and item.term not in others
            and (item.cost > weights.LOOSE or sheet.is_plural(item))
        ):
            return cast(Key, side[0])
        if item.term not in others:
            sheet.cost += weights.GUESS
        return item.term
    if item.has("aggregate"):
        return "y"
    return cast(Key, item.meaning("axis") or item.meaning("side") or "x")
