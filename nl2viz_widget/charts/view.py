"""A chart's state, drawn on its data."""

import copy
import math
import zlib
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts import wording
from nl2viz_widget.charts.encoding import resolve
from nl2viz_widget.charts.option.compile import compile_figure
from nl2viz_widget.charts.option.figure import Figure, Json
from nl2viz_widget.charts.option.raw import merged, notes_on, repainted
from nl2viz_widget.charts.order import drawn_order
from nl2viz_widget.charts.reshape import ROW_NUMBER
from nl2viz_widget.charts.rows import Rows, tidied
from nl2viz_widget.charts.selection import Pick, Selection, joined, matches
from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.charts.suggestions import suggest
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.query.query import Query
from nl2viz_widget.sources.parameters import with_values

Ends = Sequence[float] | None
_PLACING = (
    "kind", "x", "y", "series", "size", "facet", "correlation", "small_multiples", "horizontal",
    "sort", "top", "bins", "bin_width",
)  # fmt: skip


class ChartView:
    # The chart gives it: it makes the view show the rows that its result holds now.
    catch_up: Callable[["ChartView"], None]

    def __init__(self, state: ChartState, query: Query, rows: Rows) -> None:
        self.state, self.result, self._rows = state, rows.result, rows
        self._is_of_fetched_rows = rows.result.has_changed
        self.sql = with_values(query.sql, query.params, rows.dialect)
        self.description = query.description
        notes = [*query.notes, *rows.result.notes, *notes_on(state.option)]
        notes += [period.note for period in rows.partial]
        notes += [wording.overlap(rows[name].label) for name in rows.overlap.joined]
        self.spec, drawn = resolve(rows, query, state.chosen, notes)
        self._figure = compile_figure(drawn, self.spec, notes, {})
        self.notes = list(dict.fromkeys(notes))
        self.caption = self._figure.caption
        self.suggestions = suggest(self.spec, rows, drawn)
        self.names = list(dict.fromkeys(self._figure.names))
        self._zoomed = self._figure
        asked = zlib.crc32(ascii((query.sql, query.params)).encode())
        placing = [getattr(self.spec, name) for name in _PLACING]
        ranges = [axis.but(name=None) for axis in (self.spec.x_axis, self.spec.y_axis)]
        # It changes when marks move, or are numbered anew. A selection lasts only until then.
        self.marks = zlib.crc32(ascii((asked, placing, ranges)).encode())
        self._hints = {
            "query": asked,
            "marks": self.marks,
            "language": state.language,
            "words": {
                "zoomIn": tr("Zoom in"),
                "resetZoom": tr("Reset zoom"),
                "clear": tr("Clear selection"),
                "help": tr("Arrow keys step through the values, Enter selects, + and - zoom."),
            },
        }

    @property
    def option(self) -> Json:
        """The whole option with its data, as strict JSON. It is the caller's to change."""
        option, _ = self._figure.whole_option(binary=False)
        raw = self.state.option
        whole: Json = copy.deepcopy(merged(repainted(option, raw), raw))
        return whole

    @cached_property
    def data(self) -> pd.DataFrame:
        """Every row of the result, in drawn order."""
        frame = self.result.frame()
        if self.result.has_changed and not self._is_of_fetched_rows:
            self.catch_up(self)
        spec, variables = self.spec, self._rows.variables
        keys = [name for name in (spec.x, spec.series, spec.facet, *spec.y) if name]
        as_given = spec.sort.by == "query" and not spec.sort.descending
        if as_given or spec.kind == "box" or not variables.keys() >= set(keys):
            return frame
        order = drawn_order(self._tidy(frame, keys), variables, spec)
        return frame if (np.diff(order) > 0).all() else frame.take(order).reset_index(drop=True)

    def parts(self) -> dict[str, Any]:
        return self._parts(self._figure)

    def detail(self, x: Ends = None, y: Ends = None) -> dict[str, Any]:
        """The parts again, with more of the rows that lie in these ranges of the axes."""
        figure, window = self._figure, {}
        names = (self.spec.x, self.spec.y[0] if self.spec.kind == "scatter" else None)
        for name, ends in zip(names, (x, y), strict=True):
            if name and ends and (variable := figure.rows[name]).is_continuous:
                tidy = pd.to_datetime(_ends(ends), unit="ms") if variable.is_time else _ends(ends)
                low, high = variable.numbers(pd.Series(tidy)).tolist()
                window[name] = (low, high)
        if window and figure.hints.get("reduced"):
            figure = compile_figure(figure.rows, self.spec, [], window)
        self._zoomed = figure
        return self._parts(figure)

    def select(
        self,
        marks: Sequence[Sequence[int]] = (),
        x: Ends = None,
        y: Ends = None,
        panel: int = 0,
        zoomed: bool = False,
        hidden: Collection[str] = (),
    ) -> Selection:
        """Pick marks, each by its series and its index, or the rows within a brush's ranges.

        If `zoomed`, the marks are those of the last `detail`. `hidden` names the series that are
        switched off in the legend.
        """
        figure = self._zoomed if zoomed else self._figure
        try:
            picks = [pick(at) for series, at in marks if (pick := figure.picks[series])]
            spans = [
                figure.spans[side](*_ends(ends)) for side, ends in (("x", x), ("y", y)) if ends
            ]
            if spans and not (figure.members and figure.members.keys() <= set(hidden)):
                within = (self._in_sight(figure, hidden), figure.panels[panel], *spans)
                picks.append({name: wanted for pick in within for name, wanted in pick.items()})
        except (LookupError, TypeError, ValueError, OverflowError):
            raise ToolError(tr("That is not on the chart any more. Select again.")) from None
        return Selection(joined(picks), self._picked)

    def _in_sight(self, figure: Figure, hidden: Collection[str]) -> Pick:
        """The series that a brush can take, if some are switched off or were too many to draw."""
        seen = (values for name, values in figure.members.items() if name not in hidden)
        values = tuple(dict.fromkeys(value for some in seen for value in some))
        series = self.spec.series
        if (
            series
            and values
            and (hidden or len(values) < figure.rows.distinct(figure.rows[series]))
        ):
            return {series: values}
        return {}

    def draws_the_same(self, other: "ChartView") -> bool:
        (option, arrays), (theirs, their_arrays) = self._visible, other._visible
        return option == theirs and all(
            np.array_equal(values, their_arrays[name], equal_nan=True)
            for name, values in arrays.items()
        )

    @cached_property
    def _visible(self) -> tuple[Json, dict[str, Any]]:
        """The option, less what only a screen reader or the browser's own bookkeeping sees."""
        option, arrays = self._figure.whole_option(binary=True)
        hints = option["hints"] | {"axes": None, "legend": None, "raw": self.state.option}
        legend = option["legend"] if option["legend"]["show"] else None
        return option | {"aria": None, "hints": hints, "legend": legend}, arrays

    def _picked(self, picks: Sequence[Pick]) -> pd.DataFrame:
        if not picks:
            return self.result.head(0).to_pandas()  # type: ignore[no-any-return]
        names = {name for pick in picks for name in pick}
        tidy = self._tidy(self.data, [name for name in self._rows.variables if name in names])
        if ROW_NUMBER in names:
            tidy[ROW_NUMBER] = np.arange(1.0, len(self.data) + 1)
        return self.data[matches(tidy.set_axis(self.data.index), picks)]

    def _tidy(self, frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
        columns = frame[list(dict.fromkeys(names))]
        return tidied(columns, self._rows.variables.values()) if names else columns

    def _parts(self, figure: Figure) -> dict[str, Any]:
        """The browser fits the option to its width, and only then lays the raw JSON over it."""
        raw = self.state.option
        option, arrays = figure.whole_option(binary=True)
        title = merged(option["title"], raw.get("title", {}))
        hints = option["hints"] | self._hints | {"raw": raw}
        return {
            "option": repainted(option, raw) | {"title": title, "hints": hints},
            "arrays": arrays,
        }


def _ends(ends: Sequence[float]) -> list[float]:
    if len(ends) != 2 or not all(
        isinstance(end, int | float) and math.isfinite(end) for end in ends
    ):
        raise ToolError(tr("A range is two numbers."))
    return sorted(map(float, ends))
