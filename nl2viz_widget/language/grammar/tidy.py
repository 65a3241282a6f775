"""First passes: set style and filler aside, and bring every language into one word order."""

from dataclasses import replace

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Filter,
    Mention,
    Number,
    Period,
    Style,
    Text,
    Thing,
    Unknown,
    Value,
    Word,
)
from nl2viz_widget.language.link.row import drop_filler

_AFTER = "_after"
_OPERANDS = (Value, Number, Period, Text, Unknown)
_NOUNS = (Thing, Entity)


def take_styles(sheet: Sheet) -> None:
    """A style leaves a pause behind, since it ends a clause."""
    for at, item in enumerate(sheet.items):
        if isinstance(item, Style):
            sheet.calls += item.calls
            sheet.items[at] = Word(item.start, item.end, senses={"stop": ("style",)})
    # "3 scatter plots" counts the panels, which the data decides.
    sheet.items = [
        m
        for at, m in enumerate(sheet.items)
        if at or not (isinstance(m, Number) and sheet[1].has("stop:style"))
    ]
    kinds = [call.arguments["kind"] for call in sheet.calls if call.name == "set_kind"]
    # "Of the branch table, as a pie".
    sheet.kind = min(kinds, key=lambda kind: kind == "table", default=None)


def front_postpositions(sheet: Sheet) -> None:
    """Move each word that follows its operand in front of it: 地域別 becomes "by 地域"."""
    for at in range(len(sheet.items)):
        word = sheet[at]
        kinds = [kind for kind in word.senses if kind.endswith(_AFTER)]
        if not kinds or not isinstance(word, Word) or _leads(sheet, at):
            continue
        kind = kinds[0].removesuffix(_AFTER)
        if kind == "compare" and isinstance(sheet[at + 1], Number | Period):
            # "After 2013 or before 2008".
            sheet.cost += weights.IDLE_WORD
        start = _operand_start(sheet, at, kind)
        moved = replace(word, senses={kind: word.senses[kinds[0]]})
        if kind == "not" and isinstance(sheet[at + 1], Entity):
            # 注文のない顧客 reads as 没有订单的客户 does.
            sheet.items.insert(at + 1, Word(word.end, word.end, senses={"link": ("owner",)}))
        if start is not None:
            if kind == "compare" and any(item.has("link:to") for item in sheet.items[start:at]):
                # The end of a range that is already whole: 3月から6月まで.
                sheet.items[at] = _filler(word)
            elif kind in ("by", "not") and sheet.is_word(start - 1, kind):
                # 按地区拆分 and 除了食品以外 say it on both sides.
                sheet.put(start - 1, at, moved, *sheet.items[start:at], _filler(word))
            else:
                sheet.put(start, at, moved, *sheet.items[start:at])
        elif len(word.senses) == 1 or kind == "aggregate":
            sheet.items[at] = moved
            sheet.cost += weights.IDLE_WORD * (kind == "by")
    drop_filler(sheet)


def _leads(sheet: Sheet, at: int) -> bool:
    """A word that can stand on either side has its operand after it: 前5, 100から200."""
    after = sheet[at + 1]
    if sheet[at].has("aggregate"):
        return isinstance(after, (*_NOUNS, Value)) or after.has("distinct", "noun")
    return isinstance(after, Number | Period) and sheet[at].has("top", "link:to", "operator")


def _operand_start(sheet: Sheet, at: int, kind: str) -> int | None:
    last = sheet.skip(at - 1, -1, "link:owner", "link:is", "verb")
    if not _is_operand(sheet[last], kind):
        return None
    if kind == "aggregate" and last < at - 1 and sheet.is_word(last - 1, "by"):
        # 地域ごとの件数 counts the rows of each region, and not the regions.
        return None
    first = last
    while True:
        before = sheet.skip(first - 1, -1, "link:and", "link:or", "stop:comma", "link:to")
        if before == first - 1 or kind in ("aggregate", "sort"):
            break
        if not _is_operand(sheet[before], kind) or (
            kind != "by" and type(sheet[before]) is not type(sheet[last])
        ):
            break
        first = before
    if kind in ("not", "sort") and sheet.is_word(first - 1, "compare", "by"):
        first -= 1
    return first


def _is_operand(item: Mention, kind: str) -> bool:
    if kind == "compare":
        return isinstance(item, (*_OPERANDS, Thing)) or item.has("aggregate")
    if kind == "not":
        return isinstance(item, (*_OPERANDS, *_NOUNS, Filter)) or item.has("part", "missing")
    return isinstance(item, (*_NOUNS, Unknown)) or item.has("noun", "grain", "side")


def _filler(word: Word) -> Word:
    return replace(word, senses={"filler": ("any",)})
