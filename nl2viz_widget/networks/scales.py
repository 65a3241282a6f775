"""Turn a column into sizes or colours, with the legend that reads them back."""

import re
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.networks import colors
from nl2viz_widget.networks.criteria import numbers
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.measures import Column
from nl2viz_widget.networks.names import show
from nl2viz_widget.networks.state import Mapping, Scale, Visual

LEGEND_CATEGORIES = 12
MOST_PIXELS = 500
_CODE = re.compile(r"group|partition|class|cluster|communit|type|categor|(?<![a-z])id$", re.I)


class Legend(NamedTuple):
    visual: Visual
    title: str
    kind: Literal["categories", "ramp", "sizes"]
    # A label, and its `#rrggbb` or pixels. A ramp's stops are evenly spaced; most have no label.
    items: list[tuple[str, str | float]]
    # Says how many categories are not listed.
    more: str = ""


class Encoded(NamedTuple):
    values: Array
    kind: Literal["categories", "ramp", "sizes"]
    items: list[tuple[str, str | float]]
    more: str = ""


def choose_scale(
    values: "pd.Series[Any]", column: Column, visual: Visual, mapping: Mapping
) -> Scale:
    if mapping.scale:
        return mapping.scale
    if column.kind == "category":
        return "categorical"
    if not visual.endswith("color"):
        # A disc's area grows with the square of its size.
        return "sqrt" if visual == "node_size" and not mapping.range else "linear"
    if column.is_metric or column.kind == "time" or mapping.range or mapping.palette:
        return "linear"
    # Whole numbers that many nodes share are usually the codes of groups.
    few = column.of == "node" and values.nunique() <= min(LEGEND_CATEGORIES, len(values) / 3)
    coded = (few or _CODE.search(column.name)) and not (values.dropna() % 1).any()
    return "categorical" if coded else "linear"


def to_pixels(
    values: "pd.Series[Any]",
    scale: Scale,
    mapping: Mapping,
    usual: tuple[float, float],
    factor: float,
) -> Encoded:
    stops = [pixels(stop) * factor for stop in mapping.range or usual][
        :: -1 if mapping.reverse else 1
    ]
    along = np.linspace(0, 1, len(stops))
    if scale == "categorical":
        codes, labels = categories(values)
        steps = np.interp(np.linspace(0, 1, len(labels)), along, stops)
        items, more = _listed(labels, steps.tolist())
        return Encoded(np.r_[steps, min(stops)][codes], "sizes", items, more)
    shares = _shares(numbers(values), scale)
    sizes = np.nan_to_num(np.interp(shares, along, stops), nan=min(stops))
    rows = dict.fromkeys(_nearest(shares, (0, 0.5, 1)))
    return Encoded(sizes, "sizes", [(show(values.iloc[row]), float(sizes[row])) for row in rows])


def to_colors(values: "pd.Series[Any]", scale: Scale, mapping: Mapping) -> Encoded:
    if scale == "categorical":
        codes, labels = categories(values)
        palette = colors.named(labels) if str(values.name).lower() in ("color", "colour") else None
        if palette is None or mapping.range:
            palette = colors.distinct(len(labels), mapping.range or ())
        if mapping.palette and not mapping.range:
            palette = colors.blend(colors.ramp(mapping.palette), np.linspace(0, 1, len(labels)))
        palette = palette[:: -1 if mapping.reverse else 1]
        items, more = _listed(labels, colors.to_hex(palette[:LEGEND_CATEGORIES]))
        return Encoded(np.r_[palette, colors.MISSING][codes], "categories", items, more)
    stops = list(mapping.range or colors.ramp(mapping.palette or "sunset"))
    stops = stops[:: -1 if mapping.reverse else 1]
    shares = _shares(numbers(values), scale)
    # The browser draws each colour in one pass, so near shades are made equal.
    shades = colors.blend(stops, np.rint(np.nan_to_num(shares) * 255) / 255)
    ends = [show(values.iloc[row]) for row in _nearest(shares, (0, 1))] or ["", ""]
    bar = colors.to_hex(colors.blend(stops, np.linspace(0, 1, 9)))
    items = list(zip([ends[0], *[""] * 7, ends[1]], bar, strict=True))
    return Encoded(np.where(np.isnan(shares), colors.MISSING, shades), "ramp", [*items])


def pixels(value: float | str) -> float:
    try:
        if 0 <= float(value) <= MOST_PIXELS:
            return float(value)
    except ValueError:
        pass
    message = tr(
        "A size is a number of pixels from 0 to {most}, not {value!r}.",
        most=MOST_PIXELS,
        value=value,
    )
    raise ToolError(message)


def _shares(values: Array, scale: Scale) -> Array:
    """Each value's place from 0, the lowest, to 1, the highest."""
    if np.isnan(values).all():
        return values
    low = np.nanmin(values)
    if scale == "rank":
        values = pd.Series(values).rank().to_numpy()
    elif scale == "sqrt":
        values = np.sign(values) * np.sqrt(np.abs(values))
    elif scale == "log":
        # Zero has no logarithm: the values are raised until the lowest is half of the next.
        gap = (values[values > low] - low).min(initial=np.inf)
        values = np.log(values if low > 0 else values - low + (gap if gap < np.inf else 1))
    values = values / (np.nanmax(np.abs(values)) or 1)
    low, high = np.nanmin(values), np.nanmax(values)
    if high - low <= 1e-9 * abs(high):
        return np.asarray(values * 0 + 0.5)
    return np.asarray((values - low) / (high - low))


def _nearest(shares: Array, wanted: tuple[float, ...]) -> list[int]:
    if np.isnan(shares).all():
        return []
    return [int(np.nanargmin(np.abs(shares - share))) for share in wanted]


def categories(values: "pd.Series[Any]") -> tuple[Array, list[str]]:
    """Codes, -1 where missing, and labels: numbers in their order, else the commonest first."""
    if values.dtype == object:
        values = values.map(show, na_action="ignore")
    codes, found = pd.factorize(values, sort=True)
    order = np.arange(len(found))
    if values.dtype.kind not in "iufMm" and not getattr(values.dtype, "ordered", False):
        order = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    return np.r_[np.argsort(order), -1][codes], [show(value) for value in found[order]]


def _listed(labels: list[str], values: list[Any]) -> tuple[list[tuple[str, str | float]], str]:
    left = len(labels) - LEGEND_CATEGORIES
    items = list(zip(labels[:LEGEND_CATEGORIES], values, strict=False))
    return items, tr("{count:,} more", count=left) if left > 0 else ""
