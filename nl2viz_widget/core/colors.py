"""Colours as people write them."""

import webcolors

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr


def hex_color(text: str) -> str:
    """A CSS colour name or a hex code, as #rrggbb."""
    color = "".join(text.lower().split())
    read = webcolors.normalize_hex if color.startswith("#") else webcolors.name_to_hex
    try:
        return read(color)
    except ValueError:
        message = tr("{text!r} is not a colour. Use a name such as teal, or #1f77b4.", text=text)
        raise ToolError(message) from None
