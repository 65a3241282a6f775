"""The order of the rows: "sorted by name", "from high to low by the y axis"."""

from dataclasses import dataclass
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


@dataclass
class _Clause:
    """The places of a sorting's words, and what they say."""

    first: int
    last: int
    has_verb: bool
    direction: str
    key: int | None = None
    # In "rank the regions by sales", the regions.
    ranked: int | None = None


def _read_clause(sheet: Sheet, at: int) -> None:
    """A verb, a key and a direction come in any order, and any two may be left out."""
    clause = _Clause(at, at, sheet.is_word(at, "sort"), sheet[at].meaning("direction"))
    # Nothing is sorted in "each rank" or "who ordered".
    sheet.cost += weights.ODD_TYPE * (
        clause.has_verb and sheet.is_word(at - 1, "by:each", "link:that")
    )
    place = at + 1
    while _extend(sheet, clause, place):
        place += 1
    if clause.key is None and (before := _key_before(sheet, at)) is not None:
        clause.key, clause.first = before, before - sheet.is_word(before - 1, "by")
    sheet.sorting = _sorting(sheet, clause, sheet[at].has("sort:rank"))
    kept = [sheet[clause.ranked]] if clause.ranked is not None else []
    pause = Word(*sheet.span(clause.first, clause.last), senses={"stop": ("comma",)})
    sheet.put(clause.first, clause.last, *kept, pause)


def _extend(sheet: Sheet, clause: _Clause, at: int) -> bool:
    """Take the item into the clause or pass over it. False where the clause has ended."""
    if sheet.is_word(at, "direction") and (not clause.direction or " " in clause.direction):
        label = " label" if "label" in clause.direction else ""
        clause.direction, clause.last = sheet[at].meaning("direction") + label, at
    elif sheet.is_word(at, "sort"):
        clause.has_verb, clause.last = True, at
    elif sheet.is_word(at, "stop:comma", "link:and"):
        return sheet.is_word(at + 1, "direction", "link:in", "sort")
    elif _is_key(sheet[at]):
        return _take_key(sheet, clause, at)
    return sheet.is_word(at, "sort", "direction", *_GLUE)


def _take_key(sheet: Sheet, clause: _Clause, at: int) -> bool:
    item = sheet[at]
    if clause.key is None:
        if not (clause.has_verb or sheet.is_word(at - 1, "by", "link:of", "sort")):
            return False
        clause.key = at
    elif sheet.is_word(at - 1, "by:group") and clause.ranked is None:
        if sheet.is_word(clause.key - 1, "by") or " " in sheet.text(sheet[clause.first]):
            return False
        clause.ranked, clause.key = clause.key, at
    elif sheet.is_word(at - 1, "link:of") and isinstance(item, Entity):
        sheet.entities.append(item)
    else:
        return False
    clause.last = at
    return True


def _sorting(sheet: Sheet, clause: _Clause, ranks: bool) -> Sorting:
    """What the clause says, with what it leaves out taken from an earlier one."""
    key = _key(sheet, sheet[clause.key]) if clause.key is not None else None
    order, _, about = clause.direction.partition(" ")
    if about and key is None:
        key = "x" if "label" in about else sheet.schema.about(about, sheet.tables)
    if not clause.has_verb and clause.key is not None:
        sheet.cost += weights.GAP
    earlier = sheet.sorting or Sorting(None, None)
    unsaid = (ranks or None) if clause.ranked else earlier.descending
    return Sorting(key or earlier.key, order == "descending" if order else unsaid)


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
