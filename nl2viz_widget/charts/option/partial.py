"""Bars and points that cover only a part of their period are marked as such."""

from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.charts.option import overlays
from nl2viz_widget.charts.option.figure import Figure, Json
from nl2viz_widget.charts.option.traces import Line
from nl2viz_widget.charts.order import Array
from nl2viz_widget.core.text import tr


def is_partial(figure: Figure, line: Line) -> Array:
    """For each place along x. The period may be that place, or the whole series."""
    if not figure.rows.partial:
        return np.zeros(len(line.keys), bool)
    columns: dict[Any, Any] = {k: v[0] for k, v in line.trace.pick.items() if len(v) == 1}
    cells = figure.rows.tidy(pd.DataFrame(columns | {figure.spec.x: line.keys}))
    return figure.rows.is_partial(cells) & np.isfinite(line.heights)


def mark_partial_periods(figure: Figure, lines: list[Line], drawn: list[Json]) -> None:
    """Each such point of a line is hollow, and the highest mark of a period bears the word."""
    floors: dict[int, Array] = {}
    marks = []
    for line, series in zip(lines, drawn, strict=True) if figure.rows.partial else ():
        partial, tops, panel = is_partial(figure, line), line.heights, line.trace.panel
        overlays.hint_partial(series, partial)
        if figure.spec.stack != "none":
            tops = floors[panel] = floors.get(panel, 0) + np.nan_to_num(tops)
        # A series that is partial all along bears the word once.
        places = np.flatnonzero(partial)[: 1 if partial.all() else None]
        marks += [(tops[at], line, series, int(at)) for at in places]
    named = set()
    for top, line, series, at in sorted(marks, key=lambda mark: mark[0], reverse=True):
        place = (line.trace.panel, line.x[at])
        if place not in named or series["type"] == "line":
            _mark(figure, line, series, at, top, "" if place in named else tr("partial"))
        named.add(place)


def _mark(figure: Figure, line: Line, series: Json, at: int, top: float, word: str) -> None:
    along, across, horizontal = line.x[[at]], np.array([top]), figure.spec.horizontal
    look = {
        "symbolSize": 8 if series["type"] == "line" else 0.1,
        "itemStyle": {"color": "#ffffff", "borderColor": line.trace.color, "borderWidth": 2},
        "label": {"position": "right" if horizontal else "top"},
        "hints": {"partial": at},
    }
    x, y = (across, along) if horizontal else (along, across)
    overlays.mark_points(series, x, y, [word], look)
