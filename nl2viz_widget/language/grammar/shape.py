"""The dimensions and measures of a reading, while they are being decided."""

from dataclasses import dataclass

from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.walk import is_per_row

ROW_KINDS = ("histogram", "box", "correlation")
POINT_KINDS = ("scatter", "bubble")
WHOLE_KINDS = ("pie", "donut", "treemap")
LINE_KINDS = ("line", "area")
GROUPINGS = ("weak", "group", "each", "ranked", "series", "facet", "x")
# A number with more values than this is binned, not drawn as a bar for each.
MOST_BARS = 25


@dataclass
class Shape:
    dimensions: list[Thing]
    measures: list[Thing]

    @property
    def is_grouped(self) -> bool:
        return any(not is_per_row(measure.term) for measure in self.measures)
