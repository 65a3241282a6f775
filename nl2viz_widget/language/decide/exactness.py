"""How closely the grammar has read a message."""

from nl2viz_widget.language.decide.oddities import counts_unasked, is_impossible, oddities
from nl2viz_widget.language.grammar.assumptions import assumptions, leans_on_names
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Mention, Style, Word
from nl2viz_widget.query.walk import is_aggregated

MOST_PLAIN_FILLERS = 1


def is_usable(sheet: Sheet) -> bool:
    """Whether it has a reading at all, and one that can be drawn as it was asked for."""
    if sheet.doubts or not sheet.reading:
        return False
    measures = sheet.reading.measures
    is_binned = any(each.name == "set_bins" for each in sheet.calls) and sheet.kind != "heatmap"
    if is_binned and is_aggregated(*measures):
        return False
    return not is_impossible(sheet.reading, sheet.kind, sheet.schema)


def is_exact(sheet: Sheet) -> bool:
    """Whether it has placed every word, with no guess."""
    if not is_usable(sheet):
        return False
    is_spelled = all(_is_spelled(m) or _is_counted(m, sheet) for m in sheet.mentions)
    return is_spelled and sheet.guessing < weights.GUESS and not assumptions(sheet)


def is_plain(sheet: Sheet) -> bool:
    """Whether it is so exact and so usual that no second opinion is needed."""
    fillers = [m for m in sheet.mentions if m.cost >= weights.FILLER and sheet.text(m).isalpha()]
    if not (is_exact(sheet) and sheet.reading) or len(fillers) > MOST_PLAIN_FILLERS:
        return False
    is_new_count = not sheet.follows and counts_unasked(sheet.reading, sheet.message)
    is_odd = oddities_of(sheet)
    return not (is_new_count or is_odd or leans_on_names(sheet))


def oddities_of(sheet: Sheet) -> set[str]:
    """What is unusual in its reading, unless the words ask for it."""
    found = set(oddities(sheet.reading, sheet.schema)) if sheet.reading else set()
    is_summed = any(mention.has("aggregate:sum") for mention in sheet.mentions)
    return found - {"sums what is no amount"} if is_summed else found


def _is_spelled(mention: Mention) -> bool:
    return mention.cost <= (
        weights.FILLER if isinstance(mention, Word | Style) else weights.MOST_EXACT
    )


def _is_counted(mention: Mention, sheet: Sheet) -> bool:
    """Whether it is the "records" of "number of records", in a language that counts afterwards."""
    return mention.has("noun:row") and any(
        other.start == mention.end and other.has("aggregate_after:count")
        for other in sheet.mentions
    )
