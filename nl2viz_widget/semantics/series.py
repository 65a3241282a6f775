"""Things that are named together along time are compared, and not averaged with each other."""

from nl2viz_widget.query.kinds import is_additive
from nl2viz_widget.query.reading import OneOf, Reading
from nl2viz_widget.semantics.columns import Columns


def with_named_apart(reading: Reading, columns: Columns) -> Reading:
    """The price in Paris and Rome by month is a line for each city."""
    if len(reading.dimensions) != 1 or len(reading.measures) != 1 or reading.limit:
        return reading
    if not columns.is_time(reading.dimensions[0]) or is_additive(reading.measures[0]):
        return reading
    named = [
        test.term
        for test in reading.conditions
        if isinstance(test, OneOf) and isinstance(test.options, tuple) and columns.is_text(test.term)
    ]
    return reading.but(dimensions=(*reading.dimensions, *named)) if len(named) == 1 else reading
