"""Raw ECharts JSON, laid over a compiled option for what the tools lack."""

import json
from itertools import zip_longest
from typing import Any

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr

MOST_CHARACTERS = 1_000_000
MOST_DEPTH = 32
_COMPONENTS = ("title", "legend", "tooltip", "grid", "xAxis", "yAxis", "series", "dataset")
# What js/chart/echarts.ts registers, and what it leaves out.
_SERIES = ("bar", "boxplot", "funnel", "heatmap", "line", "pie", "sankey", "scatter", "treemap")
_LEFT_OUT = ("toolbox", "brush", "polar", "radar", "geo", "calendar", "parallel", "timeline")


def checked(raw: dict[str, Any]) -> dict[str, Any]:
    """A plain copy. A lone title is the chart's own, and not that of each panel."""
    try:
        text = json.dumps(raw, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolError(tr("The option must be plain JSON: {error}.", error=error)) from None
    plain: dict[str, Any] = json.loads(text)
    if len(text) > MOST_CHARACTERS or not _is_shallow(plain, MOST_DEPTH):
        raise ToolError(tr("That option is too large to merge. Draw it with nv.show."))
    for key in plain.keys() & {*_COMPONENTS, "hints"}:
        if key == "hints" or not (isinstance(plain[key], dict) or _holds_objects(plain[key])):
            raise ToolError(tr("{key} must be an ECharts object, or a list of them.", key=key))
    return plain | {"title": _listed(plain["title"])} if "title" in plain else plain


def merged(base: Any, extra: Any) -> Any:
    """Objects merge by key and lists of objects by place. One object merges into each of a list.

    Data is replaced. js/chart/dress.ts does the same.
    """
    if isinstance(base, dict) and isinstance(extra, dict):
        under = {key: base.get(key) for key in extra.keys() - {"data", "source"}}
        return base | {key: merged(under.get(key), value) for key, value in extra.items()}
    if _holds_objects(base) and isinstance(extra, dict):
        return [merged(item, extra) for item in base]
    if _holds_objects(extra) and (isinstance(base, dict) or _holds_objects(base)):
        items = [merged(a or {}, b or {}) for a, b in zip_longest(_listed(base), extra)]
        return items[0] if isinstance(base, dict) and len(items) == 1 else items
    return extra


def repainted(option: dict[str, Any], raw: dict[str, Any]) -> dict[str, Any]:
    """Each series names its own colour, so a raw palette has to be handed to them."""
    palette = raw.get("color")
    if not palette or not isinstance(palette, list) or "color" not in option:
        return option
    new = {old: palette[at % len(palette)] for at, old in enumerate(option["color"])}
    series = [
        one | {"color": new[old]}
        if isinstance(old := one.get("color"), str) and old in new
        else one
        for one in option["series"]
    ]
    return option | {"series": series}


def notes_on(raw: dict[str, Any]) -> list[str]:
    types = (str(series.get("type", "bar")) for series in _listed(raw.get("series", [])))
    lacking = [*(key for key in _LEFT_OUT if key in raw), *(t for t in types if t not in _SERIES)]
    note = tr("Not drawn here: {parts}. nv.show(w.option) draws them.", parts=listing(lacking))
    return [note] if lacking else []


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _is_shallow(value: Any, depth: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_is_shallow(item, depth - 1) for item in inner)
