"""Colours by name, and the palettes."""

from collections.abc import Sequence

import numpy as np
import webcolors

from nl2viz_widget.charts.spec import ChartSpec, Palette
from nl2viz_widget.core.colors import hex_color

MUTED = "#b4bac2"
DIVERGING = ["#b2452b", "#eba380", "#f4f3f1", "#8dbfdf", "#1a64a3"]

# Okabe and Ito's colours, then some of Paul Tol's: told apart with any kind of colour blindness.
_SAFE = "2077b8 e69f00 009e73 d55e00 cc79a7 56b4e9 6b4fb3 999933 882255 5f6b76"
_CATEGORICAL: dict[Palette, str] = {
    "default": _SAFE,
    "colorblind": "0072b2 e69f00 009e73 d55e00 cc79a7 56b4e9 f0e442 332288 882255 999933",
    "pastel": "8ebbe3 f6bd86 97d3ab ef9d9a c3aee0 d9bb9f f2b3d8 d8d98a 96dbe0 bfc3c9",
    "vivid": "0b6ef5 ff8a00 00b359 f0263c 9333ea 00b8d9 ff4fa3 e3c000 6bbf00 7a4a2b",
    "dark": "173f73 a3500a 12633d 8f1d21 55308a 5c4020 96306f 6e6a0c 0c6a78 40464d",
    "warm": "c8372d f08a24 f2c230 8c2f39 e7708d b5651d f6a97a 6e3b1f d94f8a c9a227",
    "cool": "1f5fa8 1fa6a0 6a5acd 62b6e8 2e8b57 243b7a 9a8fe0 7fd1ae 0e7490 5f7c99",
    "earth": "8a5a33 6b8e3d c9a15a 3f6f6a b5533c 5b4636 a3b18a d9b98c 7d6b7d 4f5d2f",
    "rainbow": "d7302a f28522 e9c716 3fa34d 17a9b8 2563c9 5b3fb5 b13fb0 e8699b 8c5a2b",
}
# From the lowest value to the highest.
_SEQUENTIAL: dict[Palette, str] = {
    "blues": "e6f0f9 9cc7e4 3f8fc5 0b3d75",
    "greens": "e8f5e4 a1d79b 3ba256 0a4d24",
    "reds": "fde7dd fa9879 df382b 73090f",
    "oranges": "feebd6 fdb16e ec6c14 832b05",
    "purples": "f0eef7 bcbbdc 7d73b6 3f1480",
    "greys": "ededed bdbdbd 737373 252525",
    "viridis": "440154 3b528b 21918c 5ec962 fde725",
    "magma": "140e36 641a80 b73779 f7705c fde2a3",
}


def css_color(text: str) -> str:
    """A CSS colour name, or #rrggbb."""
    code, name = hex_color(text), "".join(text.lower().split())
    return code if name.startswith("#") else name


def same_name(typed: str, drawn: str) -> bool:
    return typed.strip().casefold() == drawn.strip().casefold()


def is_highlighted(spec: ChartSpec, name: str) -> bool:
    return any(same_name(typed, name) for typed in spec.highlight)


def colors_for(spec: ChartSpec, names: Sequence[str], *, alike: bool = False) -> list[str]:
    """A colour for each name: its own if it has one, and grey if others are highlighted.

    Marks that are `alike`, as the bars of one series are, share a colour unless the user gave more.
    """
    varied = len(spec.colors) > 1 or spec.palette != "default"
    base = _palette(spec, len(names)) if varied or not alike else _palette(spec, 1) * len(names)
    lit = [is_highlighted(spec, name) for name in names]
    if any(lit):
        base = [color if on else MUTED for color, on in zip(base, lit, strict=True)]
    own = {typed.strip().casefold(): color for typed, color in spec.named_colors.items()}
    return [own.get(name.strip().casefold(), c) for name, c in zip(names, base, strict=True)]


def ramp(spec: ChartSpec, *, diverging: bool = False) -> list[str]:
    """The stops of a colour scale, from the lowest value to the highest."""
    if len(spec.colors) > 1:
        return list(spec.colors)
    if spec.colors or spec.palette not in ("default", "colorblind", *_SEQUENTIAL):
        color = _palette(spec, 1)[0]
        return [_between([color, "#ffffff"], 0.9), color]
    if spec.palette in _SEQUENTIAL:
        return _codes(_SEQUENTIAL[spec.palette])
    return DIVERGING if diverging else _codes(_SEQUENTIAL["blues"])


def _palette(spec: ChartSpec, count: int) -> list[str]:
    if len(spec.colors) == 1:
        shades = np.linspace(0, 0.75, count)[1:]
        return [spec.colors[0], *(_between([spec.colors[0], "#ffffff"], at) for at in shades)]
    if spec.palette in _SEQUENTIAL and not spec.colors:
        stops = _codes(_SEQUENTIAL[spec.palette])
        return [_between(stops, at) for at in np.linspace(0.9 if count > 1 else 0.7, 0.2, count)]
    colors = [*spec.colors, *_codes(_CATEGORICAL.get(spec.palette, _SAFE))[len(spec.colors) :]]
    if count > len(colors):
        colors += [_between([color, "#ffffff"], 0.5) for color in colors]
    return [colors[place % len(colors)] for place in range(count)]


def _between(stops: Sequence[str], at: float) -> str:
    channels = np.array([webcolors.hex_to_rgb(hex_color(stop)) for stop in stops]).T
    places = np.linspace(0, 1, len(stops))
    return "#" + "".join(f"{round(np.interp(at, places, channel)):02x}" for channel in channels)


def _codes(palette: str) -> list[str]:
    return [f"#{code}" for code in palette.split()]
