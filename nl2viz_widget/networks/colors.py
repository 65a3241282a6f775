"""Colours as 0xRRGGBB integers, so that a whole graph's colours are one small array."""

import colorsys
from collections.abc import Sequence
from functools import cache

import numpy as np
import webcolors

from nl2viz_widget.core.colors import hex_color
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.graph import Array

NODE, HIGHLIGHT, MISSING = 0x4C86C6, 0xE8590C, 0xB4B9C0
# Set on a colour that the browser replaces with the theme's own. The rest suits a white page.
THEMED = 0x1000000
PAPER, INK, EDGE = THEMED | 0xFFFFFF, THEMED | 0x22262B, THEMED | 0xAEB4BC

CATEGORIES = (
    "#4c86c6",
    "#ee9a2e",
    "#2ba58a",
    "#d9577a",
    "#8d6cc9",
    "#6cc3e8",
    "#c8c13c",
    "#a9683f",
    "#ef9fc4",
    "#5d8a3a",
)
RAMPS = {
    "sunset": ("#f5cf5b", "#f08a4b", "#d1426f", "#7b35ad"),
    "viridis": ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"),
    "plasma": ("#0d0887", "#7e03a8", "#cc4778", "#f89540", "#f0f921"),
    "blues": ("#c6dbef", "#5ba3d0", "#08519c"),
    "greens": ("#c7e9c0", "#63bc6e", "#006d2c"),
    "reds": ("#fcbba1", "#f6583e", "#a50f15"),
    "greys": ("#d9d9d9", "#888888", "#333333"),
    "coolwarm": ("#3b4cc0", "#dddddd", "#b40426"),
}


@cache
def color_names() -> frozenset[str]:
    return frozenset(webcolors.names())


def parse(color: object) -> int:
    """A CSS colour name, or hex."""
    return int(hex_color(str(color))[1:], 16)


def named(texts: Sequence[str]) -> Array | None:
    """The colours that these texts are, if they all are."""
    try:
        return np.array([parse(text) for text in texts], np.uint32)
    except ToolError:
        return None


def to_hex(colors: Array) -> list[str]:
    distinct, index = np.unique(colors & 0xFFFFFF, return_inverse=True)
    return np.array([f"#{color:06x}" for color in distinct.tolist()], object)[index].tolist()  # type: ignore[no-any-return]


def ramp(name: str) -> Sequence[str]:
    if name.lower() not in RAMPS:
        message = tr("No palette {name!r}. Choose from: {known}.", name=name, known=listing(RAMPS))
        raise ToolError(message)
    return RAMPS[name.lower()]


def blend(stops: Sequence[object], shares: Array) -> Array:
    """The colours at these shares of the way along the stops."""
    channels = _channels(np.array([parse(stop) for stop in stops]))
    along = np.linspace(0, 1, len(stops))
    return _packed(np.stack([np.interp(shares, along, channel) for channel in channels]))


def faded(colors: Array) -> Array:
    """As they look on white behind a highlight."""
    return _packed(255 - (255 - _channels(colors)) * 0.25)


def distinct(count: int, first: Sequence[object] = ()) -> Array:
    """One colour for each category: these, then the palette, then hues a golden angle apart."""
    chosen = list(dict.fromkeys(parse(color) for color in (*first, *CATEGORIES)))[:count]
    more = [
        colorsys.hls_to_rgb(step * 0.381966 % 1, 0.4 + step * 0.7549 % 1 * 0.28, 0.5)
        for step in range(count - len(chosen))
    ]
    return np.asarray(np.r_[chosen, _packed(255 * np.reshape(more, (-1, 3)).T)].astype(np.uint32))


def _channels(colors: Array) -> Array:
    return np.stack([colors >> shift & 255 for shift in (16, 8, 0)])


def _packed(channels: Array) -> Array:
    red, green, blue = np.rint(channels).astype(np.uint32)
    return np.asarray(red << 16 | green << 8 | blue)
