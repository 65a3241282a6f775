"""Decide whether a thing groups the rows or is measured."""

from nl2viz_widget.language.grammar.shape import GROUPINGS, LINE_KINDS, POINT_KINDS
from nl2viz_widget.language.grammar.sheet import Sheet
from nl2viz_widget.language.link.mentions import Thing
from nl2viz_widget.query.walk import is_per_row

# Against a number with more values than this, another is drawn as points.
MOST_LEVELS = 7


def is_dimension(sheet: Sheet, thing: Thing, things: list[Thing]) -> bool:
    """Whether the thing groups. A number may, by its role, its values and what stands beside it."""
    schema, kind = sheet.schema, sheet.chart_kind
    if not schema.is_quantity(thing.term):
        # A chart of how many customers have each number of orders groups by a count.
        previous = sheet.question.previous if sheet.follows else None
        return is_per_row(thing.term) or bool(previous and thing.term in previous.dimensions)
    if thing.role in ("series", "facet"):
        return kind not in POINT_KINDS or schema.is_discrete(thing.term)
    is_key = sheet.ranking and thing.term == sheet.ranking.key
    if is_key or thing.role in ("y", "size") or kind in ("correlation", "table"):
        return False
    number = _Number(sheet, thing, [other for other in things if other is not thing])
    if number.summaries:
        return number.groups_summaries()
    if kind in POINT_KINDS:
        return number.is_level and number.is_marked and len(number.quantities) > 1
    return number.groups_quantities() if number.quantities else number.groups_rows()


class _Number:
    """A quantity that may be a dimension, and the other things of the question by their sort."""

    def __init__(self, sheet: Sheet, thing: Thing, others: list[Thing]) -> None:
        schema = sheet.schema
        self._sheet, self._thing, self._kind = sheet, thing, sheet.chart_kind
        self.summaries = [other for other in others if not is_per_row(other.term)]
        self.quantities = [other for other in others if schema.is_quantity(other.term)]
        self.categories = [o for o in others if o not in self.summaries + self.quantities]
        self.is_marked = thing.role in GROUPINGS
        self._is_discrete, self._adds = (
            schema.is_discrete(thing.term),
            schema.is_additive(thing.term),
        )
        self.is_level = self._is_discrete and (not self._adds or (self.is_marked and not others))

    def groups_summaries(self) -> bool:
        sheet = self._sheet
        if self.is_level or (self.is_marked and not (sheet.ranking and self.categories)):
            return True
        is_listed = "listing" in sheet.cues and not self.is_marked
        is_grouped = (
            self.categories or sheet.roles([]) or any(q.role in GROUPINGS for q in self.quantities)
        )
        return not is_grouped and bool(self._kind or not (is_listed or self._adds))

    def groups_quantities(self) -> bool:
        sheet, schema = self._sheet, self._sheet.schema
        is_axis = self.is_marked and self._kind in ("bar", "pie", *LINE_KINDS)
        if self._thing.role in ("each", "ranked") or (is_axis and not self.categories):
            return True
        if not self._is_discrete or sheet.ranking:
            return False
        is_points = (
            sheet.relates and not self._kind and schema.distinct(self._thing.term) > MOST_LEVELS
        )
        has_rival = "listing" in sheet.cues or any(
            schema.is_discrete(q.term) for q in self.quantities
        )
        return self.is_marked or (self.is_level and not is_points and not has_rival)

    def groups_rows(self) -> bool:
        sheet, uniqueness = self._sheet, self._sheet.schema.uniqueness
        if sheet.ranking or self._kind == "box" or not self.is_level:
            return False
        if any(
            uniqueness(c.term) == 1 or (c.role and uniqueness(c.term) > 0.9)
            for c in self.categories
        ):
            return False
        is_split = all(other.role in ("series", "facet") for other in self.categories)
        is_spread = "distribution" in sheet.cues or self._kind == "histogram"
        return self.is_marked or is_spread or (is_split and bool(self._kind or not sheet.entities))
