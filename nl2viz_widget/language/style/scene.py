"""What the rules may know of the chart that a message is about."""

from dataclasses import dataclass
from functools import cached_property

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.spec import ChartSpec
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.query.query import Field
from nl2viz_widget.text.tokens import words


@dataclass
class Scene:
    state: ChartState
    chart: Chart

    @cached_property
    def spec(self) -> ChartSpec | None:
        """None before the first question, or if the chart cannot be drawn as it stands."""
        try:
            return self.chart.spec_of(self.state) if self.state.query else None
        except NL2VizError:
            return None

    @property
    def kind(self) -> str | None:
        return self.spec.kind if self.spec else None

    @property
    def names(self) -> list[str]:
        return list(self.chart.names(self.state)) if self.spec else []

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.state.query.fields if self.state.query else ()

    @cached_property
    def data_words(self) -> set[str]:
        """The words of the columns' names, in the tables that are being asked about."""
        reading, tables = self.state.query and self.state.query.reading, self.chart.source.tables
        names = [reading.table] if reading and reading.table in tables else list(tables)[:1]
        return {w for name in names for column in tables[name].columns for w in words(column.name)}
