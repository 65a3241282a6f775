"""A chart that was made elsewhere, as an option that can be drawn offline."""

import datetime as dt
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import listing, tr

HEIGHT = 420
DEEPEST = 200
SERIES = {
    *("bar", "boxplot", "candlestick", "chord", "effectScatter", "funnel", "gauge", "graph"),
    *("heatmap", "line", "lines", "parallel", "pictorialBar", "pie", "radar", "sankey"),
    *("scatter", "sunburst", "themeRiver", "tree", "treemap"),
}
MAPS = ("geo", "bmap", "amap", "gmap", "leaflet", "lmap", "mapbox3D")
GL = ("grid3D", "xAxis3D", "yAxis3D", "zAxis3D", "globe", "geo3D")
# pyecharts puts this around code, also where it has turned a JsCode into text.
CODE_MARK = "--x_x--0_0--"
_ADDRESS = re.compile(r"image://(?!data:)")
_IMAGE_KEYS = ("style.image", "color.image", "Color.image")
_LEFT_OUT = object()

Json = dict[str, Any]


class ForeignChart:
    description = ""
    suggestions = ()

    def __init__(self, chart: object) -> None:
        self._code: list[str] = []
        self._images: list[str] = []
        self._lost: list[str] = []
        self.option: Json = self._plain(_option_of(chart), "", 0)
        frames = [self.option, self.option.get("baseOption"), *_many(self.option.get("options"))]
        for frame in frames:
            if isinstance(frame, dict):
                self._keep_drawable(frame)
        self.notes = list(self._notes(chart))
        size = re.fullmatch(r"(\d{2,4})(px)?", str(getattr(chart, "height", "")))
        self._height = int(size[1]) if size else HEIGHT
        self._dark = getattr(chart, "theme", None) == "dark"
        titles = _many(self.option.get("title"))
        self.caption = str(next((t["text"] for t in titles if t.get("text")), ""))

    def parts(self) -> Json:
        return {"shown": {"option": self.option, "height": self._height, "dark": self._dark}}

    def _plain(self, value: Any, path: str, depth: int) -> Any:
        """Strict JSON. pyecharts' own encoder turns numpy's integers into null."""
        if type(value) in (int, float):  # nearly all of a large option
            return value if isinstance(value, int) or math.isfinite(value) else None
        if depth > DEEPEST:
            raise NL2VizError(tr("The option is nested over {count} deep.", count=DEEPEST))
        if _is_pyecharts(value) and hasattr(value, "opts"):
            return self._plain(_without_blanks(value.opts), path, depth + 1)
        if hasattr(value, "js_code") or callable(value) or _holds_code(value):
            self._code.append(path)
            return _LEFT_OUT
        if isinstance(value, str) and (
            _ADDRESS.match(value) or (path.endswith(_IMAGE_KEYS) and not value.startswith("data:"))
        ):
            self._images.append(path)
            return _LEFT_OUT
        if isinstance(value, Mapping):
            items = (
                (str(key), self._plain(item, f"{path}.{key}".lstrip("."), depth + 1))
                for key, item in value.items()
            )
            return {key: item for key, item in items if item is not _LEFT_OUT}
        if isinstance(value, list | tuple | set | range | np.ndarray | pd.Series | pd.Index):
            listed = (self._plain(item, path, depth + 1) for item in value)
            return [None if item is _LEFT_OUT else item for item in listed]
        return _scalar(value, path)

    def _keep_drawable(self, option: Json) -> None:
        for key in (*MAPS, *GL):
            option.pop(key, None)
        if "series" not in option:
            return
        kept = []
        for series in _many(option["series"]):
            kind, system = str(series.get("type", "")), series.get("coordinateSystem")
            if kind == "map" or system in MAPS or (kind == "lines" and not system):
                self._lost.append(tr("{kind} (needs map assets)", kind=kind))
            elif kind.endswith(("3D", "GL")) or kind == "surface":
                self._lost.append(tr("{kind} (needs ECharts GL)", kind=kind))
            elif kind and kind not in SERIES:
                self._lost.append(tr("{kind} (needs JsCode or an extension)", kind=kind))
            else:
                kept.append(series)
        if len(kept) < len(_many(option["series"])):
            option["series"] = kept

    def _notes(self, chart: Any) -> Iterable[str]:
        if self._lost:
            yield tr("These series are not drawn: {series}.", series=_each_once(self._lost))
        scripts = [name for name in ("js_functions", "js_events") if _items(chart, name)]
        if places := [*self._code, *scripts]:
            yield tr("JsCode is not run, and is left out of: {places}.", places=_each_once(places))
        if self._images:
            places = self._images
            yield tr("Images at an address are left out of: {places}.", places=_each_once(places))
        if (theme := getattr(chart, "theme", "white")) not in ("white", "light", "dark"):
            yield tr("The theme {name!r} is a separate asset, and is not used.", name=theme)


def _option_of(chart: Any) -> Any:
    if _is_pyecharts(chart) and hasattr(chart, "get_options"):
        return _without_blanks(chart.options)
    if isinstance(chart, str):
        try:
            chart = json.loads(chart)
        except (ValueError, RecursionError) as error:
            message = tr("This text is not JSON: {cause}. Pass the chart itself.", cause=error)
            raise NL2VizError(message) from None
    if not isinstance(chart, Mapping):
        message = tr(
            "Cannot show a {kind}. Pass one pyecharts chart, or an ECharts option as a dict.",
            kind=type(chart).__name__,
        )
        raise NL2VizError(message)
    return chart


def _is_pyecharts(value: object) -> bool:
    return "pyecharts" in sys.modules and any(
        kind.__module__.startswith("pyecharts.") for kind in type(value).__mro__
    )


def _without_blanks(value: Any, depth: int = 0) -> Any:
    """pyecharts writes None or "" for whatever was not set."""
    if isinstance(value, dict) and depth < DEEPEST:
        return {
            key: _without_blanks(item, depth + 1)
            for key, item in value.items()
            if item is not None and not (isinstance(item, str) and not item)
        }
    if isinstance(value, list | tuple) and depth < DEEPEST:
        return [_without_blanks(item, depth + 1) for item in value]
    return value


def _holds_code(value: object) -> bool:
    return isinstance(value, str) and value.startswith(CODE_MARK)


def _scalar(value: Any, path: str) -> Any:
    if value is None or value is pd.NaT or value is pd.NA:
        return None
    if isinstance(value, np.datetime64):
        return _scalar(pd.Timestamp(value), path)
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, float | Decimal | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.bool_ | np.integer):
        return value.item()
    if isinstance(value, int):
        return value
    if isinstance(value, str | pd.Period | pd.Interval):
        return str(value)
    message = tr(
        "The option holds a {kind} at {place}. Use text, numbers, lists and dicts.",
        kind=type(value).__name__,
        place=path,
    )
    raise NL2VizError(message)


def _many(components: Any) -> list[Json]:
    """ECharts takes one component, or a list of them."""
    listed = components if isinstance(components, list) else [components]
    return [component for component in listed if isinstance(component, dict)]


def _items(chart: object, name: str) -> Any:
    return getattr(getattr(chart, name, None), "items", None)


def _each_once(words: list[str]) -> str:
    return listing(dict.fromkeys(words))
