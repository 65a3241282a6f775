"""One HTML file that holds the script and the data, and may reach no other address."""

import base64
import gzip
import json
from typing import Any

from nl2viz_widget.core.bundles import built
from nl2viz_widget.core.subject import View
from nl2viz_widget.core.transport import lift_buffers, pack
from nl2viz_widget.export.markup import escaped

TEMPLATE = """<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; background: light-dark(#fff, #16181d) }}
main {{ max-width: 1100px; margin: 24px auto; padding: 0 16px }}
</style>
</head>
<body>
<main><noscript>{title}</noscript></main>
<script>{script}</script>
<script>nl2viz.page(document.querySelector("main"), {content})</script>
</body>
</html>
"""
POLICY = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:"


def html(view: View, entry: str, title: str) -> bytes:
    about = {"caption": view.caption, "description": view.description, "notes": list(view.notes)}
    return TEMPLATE.format(
        language=escaped(getattr(getattr(view, "state", None), "language", "en")),
        policy=POLICY,
        title=escaped(title or view.description or "nl2viz"),
        script=gzip.decompress(built(f"{entry}.js.gz")).decode(),
        content=as_script({"about": about} | carried(view.parts())).replace("<", "\\u003c"),
    ).encode()


def carried(parts: dict[str, Any]) -> dict[str, Any]:
    """The parts as js/export/carried.ts reads them."""
    buffers: list[bytes] = []
    packed = lift_buffers(pack(parts), buffers)
    return {"parts": packed, "buffers": [base64.b64encode(b).decode() for b in buffers]}


def as_script(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
