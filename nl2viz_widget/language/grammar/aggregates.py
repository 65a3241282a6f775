"""Apply each aggregate to its operand: "average price", "number of Japanese cars"."""

from dataclasses import replace
from typing import Any

from nl2viz_widget.language.grammar.measures import (
    COUNT,
    counted,
    is_nested,
    is_tally,
    is_unwanted,
    summarised,
)
from nl2viz_widget.language.grammar.ranking import selects
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import (
    Entity,
    Filter,
    Mention,
    Number,
    Period,
    Thing,
    Unknown,
    Value,
    Word,
)
from nl2viz_widget.query.reading import Aggregate, Arithmetic, Bucket
from nl2viz_widget.query.walk import is_per_row

_SEPARATORS = ("link:and", "stop:comma", "versus")
_OF_TOTALS = ("mean", "median", "min", "max", "stddev", "percentile")


def read_abouts(sheet: Sheet) -> None:
    """In "have cars got lighter?" the adjective names the column."""
    comparatives = [at for at in range(len(sheet.items)) if sheet.is_word(at, "about:any")]
    if len(comparatives) == 2 and all(map(sheet.term, (at + 1 for at in comparatives))):
        # "Does higher price mean lower demand?"
        sheet.cues.add("relation")
        first, second = comparatives
        sheet.items[first + 2 : second] = [
            m for m in sheet.items[first + 2 : second] if not m.has("verb")
        ]
    for at, word in enumerate(sheet.items):
        if isinstance(word, Word) and word.has("formula"):
            parts = [
                sheet.schema.about(name, sheet.tables) for name in word.meaning("formula").split()
            ]
            if parts[0] and parts[1]:
                ratio = Arithmetic(operator="/", left=parts[0], right=parts[1])
                sheet.items[at] = Thing(word.start, word.end, summarised(sheet.schema, ratio))
            else:
                sheet.doubt("unknown", word)
        elif (
            isinstance(word, Word)
            and word.has("about")
            and not word.has("about:any")
            and (column := sheet.schema.about(word.meaning("about"), sheet.tables))
        ):
            sheet.items[at] = Thing(word.start, word.end, column)


def read_aggregates(sheet: Sheet) -> None:
    """From the right, so that "average number of orders" finds its operand built."""
    at = len(sheet.items) - 1
    while at >= 0:
        word = sheet[at]
        if isinstance(word, Word) and word.has("aggregate"):
            _read_aggregate(sheet, at, word.meaning("aggregate"))
        elif isinstance(word, Word) and word.has("extreme") and not selects(sheet, at):
            _read_aggregate(sheet, at, word.meaning("extreme").split()[0])
        elif (
            sheet.is_word(at, "rate")
            and (flag := sheet.term(at - 1))
            and sheet.schema.yes(flag)
            and not sheet.schema.is_text(flag)
        ):
            mean = Aggregate(function="mean", of=flag)
            sheet.put(at - 1, at, Thing(*sheet.span(at - 1, at), mean))
        at = min(at, len(sheet.items)) - 1


def _read_aggregate(sheet: Sheet, at: int, function: Any) -> None:
    word = sheet[at]
    function, _, rank = function.partition(" ")
    fraction = int(rank) / 100 if rank else None
    if function == "percentile" and not rank:
        place = at - 1 if isinstance(sheet[at - 1], Number) else at + 1
        number = sheet[place]
        if not isinstance(number, Number) or not 0 < number.value < 100:
            return
        fraction = number.value / 100 if number.value >= 1 else number.value
        del sheet.items[place]
        at = min(at, place)
    operand = _operand_after(sheet, at, function)
    if operand is None:
        operand = _operand_before(sheet, at, function)
    if operand is None:
        _read_alone(sheet, at, function, fraction)
        return
    between, item = sheet.items[min(at, operand) + 1 : max(at, operand)], sheet[operand]
    thing = _applied(sheet, at, operand, function, fraction)
    # What modifies the operand stays: "the number of Japanese cars".
    kept = [
        m
        for m in between
        if (not isinstance(m, Word) or m.has("not", "missing", "compare", "sign"))
    ]
    if is_nested(thing.term):
        sheet.hidden += [m.term for m in kept if isinstance(m, Thing) and _is_period(m)]
        kept = [m for m in kept if not _is_period(m)]
    first, last = sorted((at, operand))
    whole = replace(thing, start=min(word.start, item.start), end=max(word.end, item.end))
    sheet.put(first, last, *kept, whole)


def _applied(sheet: Sheet, at: int, operand: int, function: Any, fraction: float | None) -> Thing:
    """The aggregate of its operand, which is counted if it is no quantity."""
    word = sheet[at]
    between = sheet.items[min(at, operand) + 1 : max(at, operand)]
    distinct = any(item.has("distinct") for item in between) or sheet.is_word(at - 1, "distinct")
    item = sheet[operand]
    if (
        word.has("aggregate:sum")
        and isinstance(item, Thing)
        and sheet.schema.is_quantity(item.term)
    ):
        function = "sum"
    if function in ("count", "count_distinct") or not isinstance(item, Thing):
        thing = counted(sheet, item, distinct or function == "count_distinct")
        if function not in ("count", "count_distinct", "sum"):
            sheet.cost += weights.ODD_TYPE
            thing = replace(
                thing, term=Aggregate(function=function, of=thing.term, fraction=fraction)
            )
    else:
        if word.has("cue:merit") and is_unwanted(item.term):
            function = "min" if function == "max" else "max"
        thing = _aggregated(sheet, item, function, fraction, between)
        if operand > at:
            _distribute(sheet, operand, function, fraction, is_nested(thing.term))
    return thing


def _is_period(item: Mention) -> bool:
    return isinstance(item, Thing) and isinstance(item.term, Bucket) and item.role == "group"


def _operand_after(sheet: Sheet, at: int, function: str) -> int | None:
    after = sheet.skip(at + 1, 1, "link:of")
    if sheet.is_word(at - 1, "compare") and is_tally(sheet.term(after)):
        return None
    while _modifies(sheet, after):
        after += 1
    item = sheet[after]
    if isinstance(item, Thing):
        # In "revenue total region", a total of regions would make no sense.
        fits = function in ("count", "count_distinct") or _takes(sheet, item, function)
        if function == "mean" and sheet.is_word(at, "verb") and not fits:
            return None
        return after if fits or _operand_before(sheet, at, function) is None else None
    is_noun = isinstance(item, Entity) or sheet.is_word(after, "noun:row")
    if function in ("count", "count_distinct") and (is_noun or sheet.is_word(after, "noun")):
        return after
    return after if is_noun and function in ("sum", "mean", "median") else None


def _modifies(sheet: Sheet, at: int) -> bool:
    item, after = sheet[at], sheet[at + 1]
    if isinstance(item, Value | Period | Filter | Number | Unknown):
        return True
    if sheet.is_word(at, "link:owner") and sheet.is_word(at - 1, "distinct"):
        return True
    if sheet.is_word(at, "distinct", "not", "missing", "sign"):
        return True
    if not isinstance(item, Thing) or not (isinstance(after, Thing | Entity) or after.has("noun")):
        return False
    is_valued = isinstance(sheet[at - 1], Value | Number)
    return _is_period(item) or is_valued or sheet.schema.yes(item.term) is not None


def _operand_before(sheet: Sheet, at: int, function: str) -> int | None:
    before = sheet.skip(at - 1, -1, "link:owner")
    item = sheet[before]
    is_grouping = sheet.is_word(before - 1, "by:each" if before == at - 1 else "by")
    if sheet.text(sheet[at]).count(" ") or (is_grouping and not sheet.is_amount(before)):
        return None
    if function == "count":
        return before if isinstance(item, Thing | Entity) or sheet.is_word(before, "noun") else None
    return before if isinstance(item, Thing) and _takes(sheet, item, function) else None


def _takes(sheet: Sheet, thing: Thing, function: str) -> bool:
    schema, term = sheet.schema, thing.term
    if function in ("min", "max") and schema.is_temporal(term):
        return True
    return schema.is_numeric(term) or (not schema.is_text(term) and schema.yes(term) is not None)


def _aggregated(
    sheet: Sheet, thing: Thing, function: Any, fraction: float | None, between: list[Mention]
) -> Thing:
    schema, term = sheet.schema, thing.term
    if isinstance(term, Aggregate) and function in ("sum", term.function):
        return thing
    if isinstance(term, Arithmetic) and not is_per_row(term) and function in ("sum", "mean"):
        return thing
    is_named = schema.is_identifier(term) and not sheet.says_id(thing) and sheet.is_plural(thing)
    if not _takes(sheet, thing, function) or is_named:
        if function in ("sum", "mean") and sheet.is_plural(thing):
            tally = counted(sheet, thing)
            return (
                tally
                if function == "sum"
                else replace(tally, term=Aggregate(function=function, of=tally.term))
            )
        sheet.doubt("not numeric", thing)
    elif not schema.is_measure(term) and function in ("sum", "mean"):
        sheet.cost += weights.GUESS
    if function in _OF_TOTALS and any(map(_is_period, between)) and schema.is_additive(term):
        # "Average daily sales" is the mean of the days' totals.
        term = Aggregate(function="sum", of=term)
    return replace(
        thing, term=Aggregate(function=function, of=term, fraction=fraction), tallied=False
    )


def _distribute(
    sheet: Sheet, operand: int, function: Any, fraction: float | None, of_totals: bool
) -> None:
    """In "average price and weight", both are averaged."""
    at = operand
    while (after := sheet.skip(at + 1, 1, *_SEPARATORS)) > at + 1:
        item = sheet[after]
        if not isinstance(item, Thing) or not sheet.schema.is_quantity(item.term):
            return
        if sheet.is_word(sheet.skip(after + 1, 1, "link:is"), "compare") or item.tallied:
            return
        if sheet.schema.is_discrete(item.term) and not sheet.is_word(after + 1, "by"):
            return
        inner = summarised(sheet.schema, item.term) if of_totals else item.term
        term = Aggregate(function=function, of=inner, fraction=fraction)
        sheet.items[after], at = replace(item, term=term), after


def _read_alone(sheet: Sheet, at: int, function: Any, fraction: float | None) -> None:
    word = sheet[at]
    after = sheet.skip(at + 1, 1, *_SEPARATORS)
    shared = sheet.term(after)
    about = word.meaning("extreme").partition(" ")[2]
    if word.has("how_much") and any(sheet.is_amount(place) for place in range(at)):
        del sheet.items[at]
    elif function == "count":
        sheet.items[at] = Thing(word.start, word.end, COUNT)
    elif about and (column := sheet.schema.about(about, sheet.tables)):
        sheet.items[at] = Thing(word.start, word.end, Aggregate(function=function, of=column))
    elif (
        after > at + 1
        and isinstance(shared, Aggregate)
        and shared.of
        and "count" not in shared.function
    ):
        # "Minimum and maximum price".
        term = shared.but(function=function, fraction=fraction)
        sheet.items[at] = Thing(word.start, word.end, term)
    elif fraction is None:
        sheet.items[at] = replace(word, senses={**word.senses, "aggregate": (function,)})
    else:
        sheet.doubt("no measure", word)
