"""The widget of `nv.show`: a chart that was made elsewhere, with no chat."""

import copy
import os
from typing import Any

from nl2viz_widget.core.work import interruptibly
from nl2viz_widget.export.foreign import ForeignChart
from nl2viz_widget.widgets.link import LinkedWidget


class ShownChart(LinkedWidget):
    entry = "shown"

    def __init__(self, chart_or_option: object) -> None:
        super().__init__()
        self._view = ForeignChart(chart_or_option)

    @property
    def option(self) -> dict[str, Any]:
        """The ECharts option as it is drawn, as plain JSON."""
        return copy.deepcopy(self._view.option)

    @property
    def notes(self) -> list[str]:
        """What could not be carried over."""
        return list(self._view.notes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .html, .svg, .png or .json file."""
        from nl2viz_widget.export.files import save

        interruptibly(save, self._view, path)

    def __repr__(self) -> str:
        return f"<ShownChart: {self._view.caption}>"

    def _follow(self) -> None:
        self._picture.follow(self._view)

    def _page_state(self) -> dict[str, Any]:
        about = {"notes": self.notes, "picture": self._picture.selector}
        return self._part_traits(self._view.parts()) | {"_about": about}
