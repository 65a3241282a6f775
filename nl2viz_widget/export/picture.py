"""Still pictures of a view, made without a browser."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from nl2viz_widget.charts.view import ChartView
from nl2viz_widget.core.subject import View
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.export.drawing import MARGIN, WIDTH, Drawing, draw_stage
from nl2viz_widget.export.exporting import exporting
from nl2viz_widget.export.network_drawing import draw_network
from nl2viz_widget.export.studio import studio

# A notebook's picture is as sharp as this many bytes allow, since notebooks hold dozens.
BUDGET_BYTES = 25_000
SCALES = (2, 1.5, 1)
# Elements longer than this never fit the budget at a larger scale, and take long to try.
DENSE_CHARACTERS = 400_000


class Limits(NamedTuple):
    """Past these, a picture shows a sample or the first rows, and says so."""

    points: int
    edges: int
    table_rows: int


IN_NOTEBOOK = Limits(40_000, 20_000, 15)
IN_PNG = Limits(300_000, 100_000, 200)
IN_SVG = Limits(300_000, 300_000, 200)


# The zoom and the series that are switched off, as a stage in the page reports them.
Viewpoint = dict[str, Any] | None


def svg(view: View, viewpoint: Viewpoint = None, notes: Sequence[str] = ()) -> bytes:
    return _drawing(view, IN_SVG, viewpoint).svg(_small_print(view, notes)).encode()


def png(view: View, viewpoint: Viewpoint = None, notes: Sequence[str] = ()) -> bytes:
    drawing = _drawing(view, IN_PNG, viewpoint)
    return _pixels(drawing, _small_print(view, notes), SCALES[0], few_colors=False)


def notebook_picture(view: View, notes: Sequence[str] = ()) -> tuple[bytes, int]:
    """A small PNG, and its width in CSS pixels. `notes` follow those of the view."""
    with exporting(view):
        drawing, size = _drawing(view, IN_NOTEBOOK), 0.0
        for scale in SCALES[-1:] if len(drawing.elements) > DENSE_CHARACTERS else SCALES:
            # A picture's bytes grow a little faster than its width.
            if size * scale <= BUDGET_BYTES * 1.1 or scale == SCALES[-1]:
                picture = _pixels(drawing, _small_print(view, notes), scale, few_colors=True)
                if len(picture) <= BUDGET_BYTES:
                    break
                size = len(picture) / scale
    return picture, WIDTH + 2 * MARGIN


def _drawing(view: View, most: Limits, viewpoint: Viewpoint = None) -> Drawing:
    zoom = viewpoint and viewpoint.get("zoom")
    parts = view.detail(**zoom) if zoom and isinstance(view, ChartView) else view.parts()
    parts = parts | {"viewpoint": viewpoint}
    if "links" in parts:
        return draw_network(parts, most.edges)
    stage = "shown" if "shown" in parts else "chart"
    return draw_stage(stage, parts, mostPoints=most.points, mostRows=most.table_rows)


def _small_print(view: View, notes: Sequence[str]) -> list[str]:
    return [view.description, *view.notes, *notes]


def _pixels(drawing: Drawing, sentences: list[str], scale: float, few_colors: bool) -> bytes:
    picture, missing = studio.ask("pixels", drawing.svg(sentences), scale, few_colors)
    if missing:
        note = tr(
            "No font on this machine has {codes}. Install one, or save as .svg or .html.",
            codes=listing((f"U+{ord(character):04X}" for character in missing), most=3),
        )
        picture, _ = studio.ask("pixels", drawing.svg([*sentences, note]), scale, few_colors)
    return bytes(picture)
