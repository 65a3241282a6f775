"""The chart widget."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import pandas as pd

from nl2viz_widget.charts.chart import Chart
from nl2viz_widget.charts.spec import ChartSpec
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.conversation.editing import menu_for
from nl2viz_widget.core.work import interruptibly
from nl2viz_widget.language.completion import Name, names_in
from nl2viz_widget.sources.source import Source
from nl2viz_widget.widgets.base import ChatWidget


class ChartWidget(ChatWidget[ChartState, ChartView]):
    """A live chart with a chat line under it. `nv.chart` and `%%nl2chart` make one."""

    entry = "chart"
    # Opens the same data again, for a chart that starts from this one.
    reopen: Callable[[], Source] | None = None
    # How its cell names the data, which such a chart is on too.
    origin = ""
    # The query and the marks that the selection was picked from.
    _selected_from: object = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._chart.shows_values = _shows_values

    @property
    def sql(self) -> str:
        """The query that ran. Assign to it to run another."""
        return self.view.sql

    @sql.setter
    def sql(self, sql: str) -> None:
        self.call("run_sql", sql=sql)

    @property
    def data(self) -> pd.DataFrame:
        """The query's whole result, in drawn order."""
        return interruptibly(self._table, self.view).copy()

    @property
    def spec(self) -> ChartSpec:
        """What is drawn: `.kind`, `.x`, `.y` and the rest, frozen."""
        return self.view.spec

    @property
    def option(self) -> dict[str, Any]:
        """The whole ECharts option, as plain JSON."""
        return self.view.option

    def to_pyecharts(self) -> Any:
        """A pyecharts chart that draws the same."""
        from nl2viz_widget.export.pyecharts import to_pyecharts

        return to_pyecharts(self.view)

    def close(self) -> None:
        super().close()
        self.reopen = self._selected_from = None

    @property
    def _chart(self) -> Chart:
        return cast(Chart, self.conversation.subject)

    def _table(self, view: ChartView) -> pd.DataFrame:
        return view.data

    def _receive(self, content: dict[str, Any], buffers: object) -> None:
        if content["name"] == "turn":
            self._chart.shows_values = partial(_shows_values, width=content.get("width"))
        super()._receive(content, buffers)

    def _describe(self, view: ChartView) -> dict[str, Any]:
        return super()._describe(view) | {"sql": view.sql}

    def _committed(self) -> None:
        super()._committed()
        if self.is_drawn and self._selected_from not in (None, _marks_of(self.view)):
            self._chart.selection = self._selected_from = None
            self.selection = pd.DataFrame()

    def _follow(self) -> None:
        super()._follow()
        if self.is_drawn:
            self._chart.on_redrawn = self._show_redrawn

    def _show_redrawn(self) -> None:
        self._packed = None, {}
        self._publish()
        self._home.post(self._follow)

    def _on_detail(self, **window: Any) -> Any:
        return self._seen.detail(**window)

    def _on_select(self, **picked: Any) -> None:
        view = self._seen
        self._chart.selection = selection = view.select(**picked)
        self._selected_from, frame = _marks_of(view), selection.frame
        self._home.post(lambda: setattr(self, "selection", frame))

    def _on_remember(self) -> str:
        from nl2viz_widget.nl2sql.knowledge import remember

        self._refuse_during_preview()
        assert self.conversation.history and self.view.state.query
        return remember(
            self.conversation.history.exchanges, self.view.state.query, self._chart.source
        )

    def _on_menu(self, line: str, part: int) -> dict[str, Any]:
        self._refuse_during_preview()
        return menu_for(line, part, self.view.state, self._chart)

    def _names(self) -> list[Name]:
        source = self._chart.source
        return names_in(source, source.tables_of(self.sql) if self.is_drawn else [])


def _marks_of(view: ChartView) -> object:
    return view.state.query, view.marks


def _shows_values(view: ChartView, width: int | None = None) -> bool:
    from nl2viz_widget.export.drawing import shows_values

    return shows_values(view.parts(), width)
