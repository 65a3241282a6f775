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
    # Raw ECharts JSON, merged over the compiled option.
    option: dict[str, JsonValue] = {}

    def choosing(self, **choices: object) -> "ChartState":
        return self.but(chosen=self.chosen.but(**choices))
