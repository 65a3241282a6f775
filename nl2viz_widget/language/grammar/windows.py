"""Shares, running totals, moving averages and growth. They wait on the sheet for the measure."""

from collections.abc import Sequence
from dataclasses import replace

from nl2viz_widget.language.grammar.shape import WHOLE_KINDS
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Number, Thing, Word
from nl2viz_widget.query.reading import Bucket, Term, Window

_MOVING_AVERAGE = {"day": 7, "hour": 24, "week": 4, "quarter": 4}
# How many of a grain make the period that growth is measured over.
_PERIODS_IN = {"year": {"month": 12, "quarter": 4, "week": 52}, "week": {"day": 7}}


def read_windows(sheet: Sheet) -> None:
    for word in [item for item in sheet.items if isinstance(item, Word) and item.has("window")]:
        name, _, over = word.meaning("window").partition(" ")
        length: int | str = _length(sheet) if name == "moving_average" else over
        at = sheet.items.index(word)
        if name == "share":
            sheet.items[at] = replace(word, senses={"share": ("any",)})
        elif over and not any(item.has("grain", "every") for item in sheet.items):
            # "Month over month" names its grain, unless another word does.
            sheet.items[at] = replace(word, senses={"every": (over,)})
        else:
            del sheet.items[at]
        if name == "moving_average" and word.end - word.start == 1:
            # "Rolling 3 month average".
            means = [item for item in sheet.items[at : at + 2] if item.has("aggregate:mean")]
            sheet.items = [item for item in sheet.items if item not in means]
        sheet.windows[name] = length or sheet.windows.get(name, 0)


def _length(sheet: Sheet) -> int:
    """The "7-day" of a moving average is both its length and its grain."""
    for at, number in enumerate(sheet.items):
        unit = sheet.skip(at + 1, 1, "operator:-")
        grain = sheet[unit].senses.get("grain")
        if grain and isinstance(number, Number) and number.value in range(2, 1000):
            every = Word(number.start, sheet[unit].end, senses={"every": grain})
            sheet.put(at - sheet.is_word(at - 1, "by", "link:of"), unit, every)
            return int(number.value)
    return 0


def windowed(sheet: Sheet, dimensions: Sequence[Thing], term: Term) -> Term:
    first = dimensions[0].term if dimensions else None
    grain = first.grain if isinstance(first, Bucket) else "day"
    for name, length in sheet.windows.items():
        if name == "share" and (not dimensions or sheet.chart_kind in WHOLE_KINDS):
            continue
        periods = _PERIODS_IN.get(length, {}).get(grain, 1) if isinstance(length, str) else length
        default = _MOVING_AVERAGE.get(grain, 3) if name == "moving_average" else 1
        term = Window.model_validate({"window": name, "of": term, "periods": periods or default})
    return term
