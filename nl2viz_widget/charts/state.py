"""A chart as the store keeps it: a query and the user's choices, without any rows."""

from pydantic import JsonValue

from nl2viz_widget.charts.spec import Chosen
from nl2viz_widget.core.subject import State
from nl2viz_widget.query.query import Query


class ChartState(State):
    query: Query | None = None
    chosen: Chosen = Chosen()
    # How to read a date such as 03/04/2025, once the user has said.
    day_first: bool | None = None
    # Whether `North` and `north ` are one label, once the user has said.
    merge_labels: bool | None = None
    # Raw ECharts JSON, merged over the compiled option.
    option: dict[str, JsonValue] = {}

    @property
    def conversions(self) -> tuple[bool | None, bool | None]:
        """The choices that change what a query reads."""
        return self.day_first, self.merge_labels

    def choosing(self, **choices: object) -> "ChartState":
        return self.but(chosen=self.chosen.but(**choices))
