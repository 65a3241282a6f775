"""A view's parts for a script that has no kernel. js/export/carried.ts reads them."""

import base64
import json
from typing import Any

from nl2viz_widget.core.transport import lift_buffers, pack


def as_script(parts: dict[str, Any], **more: object) -> str:
    """JSON in which no label can end a script element."""
    buffers: list[bytes] = []
    packed = lift_buffers(pack(parts), buffers)
    whole = {"parts": packed, "buffers": [base64.b64encode(b).decode() for b in buffers], **more}
    return json.dumps(whole, separators=(",", ":")).replace("<", "\\u003c")
