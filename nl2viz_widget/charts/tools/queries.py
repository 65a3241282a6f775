"""Tools for the query and for raw JSON. None is offered to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from nl2viz_widget.charts.option.raw import checked, merged
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.tools.toolbox import Changed, tools
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.tools import Change
from nl2viz_widget.core.values import Scalar
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.parameters import with_parameters

if TYPE_CHECKING:
    from nl2viz_widget.charts.chart import Chart


@tools.private_tool
def set_query(state: ChartState, chart: Chart, query: Query) -> Changed:
    """Draw another query. Choices that name columns it no longer has are dropped."""
    return Change(state.but(query=query))


@tools.private_tool
def run_sql(
    state: ChartState, chart: Chart, sql: str, params: dict[str, Scalar] | None = None
) -> Changed:
    """Draw the result of one read-only SQL query. `:name` in it is a value from `params`."""
    earlier = state.query.params if state.query and not params else {}
    sql, kept = with_parameters(sql, earlier, chart.source.dialect)
    return Change(state.but(query=Query(sql=sql, params=params or kept)))


@tools.private_tool
def read_dates(state: ChartState, chart: Chart, day_first: bool) -> Changed:
    """Say whether a date such as 03/04/2025 has its day first."""
    chart.source.read_dates(day_first)
    said = tr("Dates are read day first.") if day_first else tr("Dates are read month first.")
    return Change(state.but(day_first=day_first), said)


@tools.private_tool
def merge_labels(state: ChartState, chart: Chart, merge: bool = True) -> Changed:
    """Draw labels that differ only in case, form, padding or a full stop as one, or else apart."""
    chart.source.merge_labels(merge)
    said = tr("Spellings of one label are merged.") if merge else tr("Labels are kept as stored.")
    return Change(state.but(merge_labels=merge), said)


@tools.private_tool
def set_option(state: ChartState, chart: Chart, option: dict[str, Any]) -> Changed:
    """Merge raw ECharts JSON over the chart's option. An empty one removes what was merged."""
    option = merged(state.option, checked(option)) if option else {}
    return Change(state.but(option=option), tr("Merged the ECharts option."))
