"""One HTML file that holds the script and the data, and may reach no other address."""

import gzip
from collections.abc import Sequence
from typing import Any

import numpy as np

from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.core.bundles import built
from nl2viz_widget.core.subject import View
from nl2viz_widget.export.carried import as_script
from nl2viz_widget.export.exporting import language_of_view
from nl2viz_widget.export.foreign import ForeignChart
from nl2viz_widget.export.markup import escaped
from nl2viz_widget.networks.graph import Array
from nl2viz_widget.networks.view import NetworkView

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


def of_chart(view: ChartView, notes: Sequence[str] = ()) -> bytes:
    return _html(view, view.parts(), "chart-page", view.spec.title, notes)


def of_foreign_chart(view: ForeignChart, notes: Sequence[str] = ()) -> bytes:
    return _html(view, view.parts(), "shown", view.caption, notes)


def of_network(view: NetworkView, notes: Sequence[str] = ()) -> bytes:
    """The page cannot bring back what is hidden, so its names and values stay out of the file."""
    parts, (nodes, edges) = view.parts(), view.shown
    parts["labels"] = _blanked(parts["labels"], nodes)
    parts["edge_labels"] = parts["edge_labels"] and _blanked(parts["edge_labels"], edges)
    for name in ("attributes", "metrics"):
        parts[name] = [[title, _blanked(values, nodes)] for title, values in parts[name]]
    return _html(view, parts, "network-page", view.state.title, notes)


def _blanked(values: Any, shown: Array) -> Any:
    if isinstance(values, np.ndarray):
        return np.where(shown, values, np.nan)
    return [value if seen else "" for value, seen in zip(values, shown.tolist(), strict=True)]


def _html(view: View, parts: dict[str, Any], entry: str, title: str, notes: Sequence[str]) -> bytes:
    caption = view.caption if view.caption != title else ""
    about = {"caption": caption, "description": view.description, "notes": [*view.notes, *notes]}
    return TEMPLATE.format(
        language=escaped(language_of_view(view)),
        policy=POLICY,
        title=escaped(title or view.description or "nl2viz"),
        script=gzip.decompress(built(f"{entry}.js.gz")).decode(),
        content=as_script(parts, about=about),
    ).encode()
