"""The fonts that come with the package, so that a machine with none draws the same."""

import re
import unicodedata
from functools import cache, lru_cache

from PIL import ImageFont

from nl2viz_widget.core.bundles import FOLDER

# An SVG file is drawn with its reader's fonts. Few of them are wider than the first.
FAMILY = "Inter, system-ui, Helvetica, Arial, sans-serif"
_KANA = re.compile("[\u3041-\u30fa]")
_UNITS = 1000


def files(text: str) -> list[str]:
    """In the order in which they are tried. Japan and China draw some characters differently."""
    han = ("japanese", "chinese") if _KANA.search(text) else ("chinese", "japanese")
    return [str(FOLDER / "fonts" / f"{name}.ttf") for name in ("regular", "bold", *han)]


def width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(advance(character, bold) for character in text)


def shortened(text: str, size: float, room: float, bold: bool = False) -> str:
    """On one line, and cut to this many pixels."""
    text = " ".join(text[:1000].split())
    if width(text, size, bold) <= room:
        return text
    return text[: _fitting(text, size, room - size, bold)].rstrip() + "…"


def wrapped(text: str, size: float, room: float) -> list[str]:
    """Lines that end between words where they can."""
    lines, text = [], " ".join(text.split())
    while text:
        end = max(_fitting(text, size, room, False), 1)
        if end < len(text) and (space := text.rfind(" ", end // 2, end + 1)) > 0:
            end = space
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines


def _fitting(text: str, size: float, room: float, bold: bool) -> int:
    for count, character in enumerate(text):
        room -= size * advance(character, bold)
        if room < 0:
            return count
    return len(text)


@lru_cache(maxsize=20_000)
def advance(character: str, bold: bool) -> float:
    """As a share of the font's size."""
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return _font(bold).getlength(character) / _UNITS


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(files("")[bold], _UNITS, layout_engine=ImageFont.Layout.BASIC)
