"""Whether the grammar has read every word of a message, with no guess."""

from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link import weights
from nl2viz_widget.language.link.mentions import Style, Word
from nl2viz_widget.query.reading import Aggregate, Reading
from nl2viz_widget.query.walk import tables_of
from nl2viz_widget.semantics.columns import Columns


def is_exact(sheet: Sheet) -> bool:
    if sheet.doubts or not sheet.reading or counts_ones(sheet.reading, sheet.schema):
        return False
    guessing = sheet.cost - sheet.joining - sum(mention.cost for mention in sheet.mentions)
    return guessing < weights.GUESS and all(
        mention.cost
        <= (weights.FILLER if isinstance(mention, Word | Style) else weights.MOST_EXACT)
        for mention in sheet.mentions
    )


def counts_ones(reading: Reading, columns: Columns) -> bool:
    """Whether it counts rows in groups that hold one row each."""
    counted = [
        term.rows_of or reading.table
        for term in reading.measures
        if isinstance(term, Aggregate) and term.of is None
    ]
    return any(
        tables_of(term) == counted and columns.uniqueness(term) == 1 for term in reading.dimensions
    )
