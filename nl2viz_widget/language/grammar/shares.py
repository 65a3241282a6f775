"""The share of rows that meet a condition: "error rate", "the share of orders that are late"."""

from dataclasses import replace

from nl2viz_widget.language.grammar.measures import COUNT
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Filter, Mention, Thing, Word
from nl2viz_widget.query.reading import (
    Aggregate,
    Arithmetic,
    ColumnRef,
)
from nl2viz_widget.query.walk import find


def read_shares(sheet: Sheet) -> None:
    """Divide the rows that meet a condition by them all."""
    for at, word in enumerate(sheet.items):
        if not isinstance(word, Word) or not word.has("share", "rate"):
            continue
        place = _part(sheet, at)
        part = sheet[place] if place is not None else None
        if not isinstance(part, Filter):
            if word.has("share"):
                sheet.items[at] = replace(word, senses={"filler": ("any",)})
            continue
        whole = COUNT
        for other in sheet.items[max(at - 1, 0) : at + 4]:
            if (
                isinstance(other, Thing)
                and sheet.schema.is_quantity(other.term)
                and word.has("share")
                and not sheet.is_word(sheet.items.index(other) - 1, "by")
            ):
                whole = Aggregate(function="sum", of=other.term)
                sheet.items[sheet.items.index(other)] = Word(
                    other.start, other.end, senses={"filler": ("any",)}
                )
                break
        share = Arithmetic(operator="/", left=whole.but(only=part.condition), right=whole)
        sheet.windows.pop("share", None)
        sheet.items[at] = Thing(word.start, word.end, share)
        sheet.items[sheet.items.index(part)] = Word(part.start, part.end, senses={"link": ("of",)})


def _part(sheet: Sheet, at: int) -> int | None:
    """The condition that picks the part, unless the shares are those of a grouping."""
    before = sheet.skip(at - 1, -1, "link:owner", "noun")
    if isinstance(sheet[before], Filter) and not _is_dated(sheet, sheet[before]):
        return before
    if sheet[at].has("rate"):
        return None
    for place in range(at + 1, len(sheet.items)):
        if sheet.is_word(place, "by", "stop"):
            return None
        if isinstance(sheet[place], Filter) and not _is_dated(sheet, sheet[place]):
            is_grouped = any(item.has("by") for item in sheet.items)
            is_where = sheet.message.senses.get(
                (sheet[place].start, sheet[place].start + 1), {}
            ).get("link", ())
            return None if is_grouped and "in" in is_where else place
    return None


def _is_dated(sheet: Sheet, item: Mention) -> bool:
    return isinstance(item, Filter) and any(
        map(sheet.schema.is_time, find(ColumnRef, item.condition))
    )
