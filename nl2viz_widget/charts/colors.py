"""Colours by name, and the palettes."""

import re

from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr


def css_color(text: str) -> str:
    return text
