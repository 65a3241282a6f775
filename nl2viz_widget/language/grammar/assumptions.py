"""What a parse with no doubt still takes for granted, so that another reading may be the one."""

from collections.abc import Iterator

from nl2viz_widget.language.grammar.measures import is_tally
from nl2viz_widget.language.grammar.shape import LINE_KINDS, POINT_KINDS, ROW_KINDS, WHOLE_KINDS
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Entity, Number, Thing, Value, Word
from nl2viz_widget.query.reading import Aggregate, Arithmetic, Bucket, ColumnRef, Reading, Window
from nl2viz_widget.query.walk import find, is_aggregated
from nl2viz_widget.semantics.columns import FEW_VALUES
from nl2viz_widget.text.spelling import traits

_COUNTING = (
    "aggregate:count", "aggregate_after:count", "aggregate:count_distinct", "noun:row", "rate",
    "extreme:max frequency", "extreme:min frequency", "cue:distribution", "window:share",
)  # fmt: skip
_OF_ROWS = {"listing", "everything", "distinct", "subject"}


def assumptions(sheet: Sheet) -> list[str]:
    """The name of each part of the reading that no word asks for, and of each word left idle."""
    reading = None if sheet.is_restated else sheet.reading
    checks = (_unasked, _ill_fitting, _idle)
    return [name for check in checks if reading for name, holds in check(sheet, reading) if holds]


def leans_on_names(sheet: Sheet) -> bool:
    """Whether a plural stands for a longer name, or a name alone decides between sum and mean."""
    for mention in sheet.mentions:
        term = mention.term if isinstance(mention, Thing) else None
        is_partial = mention.cost > weights.WORD
        if isinstance(mention, Entity) and is_partial and len(sheet.schema.tables) == 1:
            return True
        if isinstance(term, ColumnRef) and sheet.schema.is_quantity(term):
            is_unknown = not traits(term.column) & {"additive", "intensive"}
            is_bare = not _says(sheet, "aggregate") and not sheet.follows
            is_tested = term in sheet.tested
            if (is_partial and sheet.is_plural(mention)) or (is_bare and (is_unknown or is_tested)):
                return True
    return False


def _says(sheet: Sheet, *senses: str) -> bool:
    return any(isinstance(m, Word) and m.has(*senses) for m in sheet.mentions)


def _unasked(sheet: Sheet, reading: Reading) -> Iterator[tuple[str, object]]:
    previous = sheet.question.previous if sheet.follows or sheet.refers else None
    counts = list(filter(is_tally, find(Aggregate, *reading.measures)))
    was_counted = previous and any(map(is_tally, find(Aggregate, previous)))
    yield "count", counts and not was_counted and not _asks_for_count(sheet)
    yield (
        "values counted",
        any(_may_group(sheet, thing) for thing in sheet.things if thing.term in counts),
    )
    if previous:
        return
    is_listed = sheet.kind == "table" or (sheet.cues & _OF_ROWS and not sheet.kind)
    yield "rows", not reading.measures and not is_listed
    is_joined = _says(sheet, "link:and", "stop:comma", "axis")
    yield "count beside a measure", counts and len(reading.measures) > 1 and not is_joined
    is_had = _says(sheet, "link:with", "link:has", "link:that", "link:owner", "aggregate_after")
    yield "test of groups", is_aggregated(*reading.conditions) and not is_had


def _asks_for_count(sheet: Sheet) -> bool:
    """Whether a word counts, or a plural names what is counted: "errors by service"."""
    first = next((m for m in sheet.mentions if isinstance(m, Thing | Value | Number)), None)
    is_plural = first is not None and sheet.is_plural(first) and not sheet.ranking
    is_named = any(isinstance(mention, Entity) for mention in sheet.mentions)
    is_most = _says(sheet, "extreme:max count", "extreme:min count") and any(
        isinstance(m, Thing | Value) and sheet.message.ends_with(m.start, "extreme")
        for m in sheet.mentions
    )
    return is_plural or is_named or is_most or sheet.kind in WHOLE_KINDS or _says(sheet, *_COUNTING)


def _may_group(sheet: Sheet, thing: Thing) -> bool:
    """Whether "status counts" may ask for a count of each status, and not of the statuses."""
    column = getattr(thing.term, "of", None)
    is_led = any(m.start == thing.start and m.has("aggregate") for m in sheet.mentions)
    return bool(
        column and thing.tallied and not is_led and sheet.schema.distinct(column) <= FEW_VALUES
    )


def _ill_fitting(sheet: Sheet, reading: Reading) -> Iterator[tuple[str, object]]:
    schema, kind = sheet.schema, sheet.kind
    summarised = [a.of for a in find(Aggregate, *reading.measures) if a.of]
    averaged = [a.of for a in find(Aggregate, *reading.measures) if a.of and not is_tally(a)]
    is_timed = any(map(schema.is_time, reading.dimensions))
    is_asked = _says(sheet, "ask") and _says(sheet, "extreme")
    yield "best of nothing", (sheet.ranking or is_asked) and not reading.dimensions
    yield (
        "line without time",
        kind in LINE_KINDS and not is_timed and not _says(sheet, "by", "versus", "axis"),
    )
    yield (
        "count as rows",
        kind in (*ROW_KINDS, *POINT_KINDS) and any(map(is_tally, reading.measures)),
    )
    yield "summary of periods", any(isinstance(term, Bucket) for term in summarised)
    yield "summary of ids", any(map(schema.is_identifier, averaged))


def _idle(sheet: Sheet, reading: Reading) -> Iterator[tuple[str, object]]:
    groups = (*reading.dimensions, *reading.hidden_dimensions)
    is_timed = any(map(sheet.schema.is_time, groups))
    is_computed = any((find(Window, reading), find(Arithmetic, reading)))
    is_binned = sheet.kind == "histogram" or find(Bucket, *groups)
    is_shared = is_computed or sheet.kind in WHOLE_KINDS or sheet.tested or sheet.removed
    is_placed = groups or reading.order or is_computed or len(reading.measures) > 1 or sheet.removed
    words = [mention for mention in sheet.mentions if isinstance(mention, Word)]
    yield "bins", _says(sheet, "width", "bin") and not is_binned
    yield "share", _says(sheet, "window") and not is_shared
    yield "time", _says(sheet, "every") and not is_timed
    yield "time of year", _says(sheet, "grain:auto") and _says(sheet, "grain:year")
    yield "change", "variation" in sheet.cues and not is_timed and not _says(sheet, "by")
    yield "comparative", "comparative" in sheet.cues
    yield "by", _says(sheet, "by:group", "by:each") and not is_placed
    yield (
        "x",
        any(word.has("axis") and len(sheet.text(word)) == 1 for word in words)
        and not _says(sheet, "compare:=", "link:in"),
    )
    yield "filler", any(sheet.is_said(word, "filler", "telling") for word in words)
