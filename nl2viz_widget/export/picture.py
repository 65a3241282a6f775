"""Still pictures of a view, made without a browser."""

from collections.abc import Iterator
from contextlib import contextmanager

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.subject import View
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.export.drawing import MARGIN, WIDTH, Drawing, draw_stage
from nl2viz_widget.export.network_drawing import draw_network
from nl2viz_widget.export.studio import studio

# A notebook's picture is as sharp as this many bytes allow, since notebooks hold dozens.
BUDGET_BYTES = 25_000
SCALES = (2, 1.5, 1)
# Past this many points or edges, a picture shows a sample and says so.
MOST_IN_NOTEBOOK = 40_000
MOST_IN_FILE = 300_000


def svg(view: View) -> bytes:
    return _drawing(view, MOST_IN_FILE).svg(_small_print(view)).encode()


def png(view: View) -> bytes:
    return _pixels(_drawing(view, MOST_IN_FILE), _small_print(view), SCALES[0], few_colors=False)


def notebook_picture(view: View) -> tuple[bytes, int]:
    """A small PNG, and its width in CSS pixels."""
    with _expected():
        drawing, size = _drawing(view, MOST_IN_NOTEBOOK), 0.0
        for scale in SCALES:
            # A picture's bytes grow a little faster than its width.
            if size * scale <= BUDGET_BYTES * 1.1 or scale == SCALES[-1]:
                picture = _pixels(drawing, _small_print(view), scale, few_colors=True)
                if len(picture) <= BUDGET_BYTES:
                    break
                size = len(picture) / scale
    return picture, WIDTH + 2 * MARGIN


@contextmanager
def _expected() -> Iterator[None]:
    """Nobody waits for a notebook's picture, so no failure of it may reach a cell."""
    try:
        yield
    except NL2VizError:
        raise
    except Exception as error:
        raise NL2VizError(tr("Cannot draw the picture: {cause}.", cause=repr(error))) from error


def _drawing(view: View, most_marks: int) -> Drawing:
    parts = view.parts()
    if "links" in parts:
        return draw_network(parts, most_marks)
    return draw_stage("shown" if "shown" in parts else "chart", parts, most_marks)


def _small_print(view: View) -> list[str]:
    return [view.description, *view.notes]


def _pixels(drawing: Drawing, sentences: list[str], scale: float, few_colors: bool) -> bytes:
    picture: bytes
    picture, missing = studio.ask("pixels", drawing.svg(sentences), scale, few_colors)
    if missing:
        note = tr(
            "No font on this machine has {codes}. Install one, or save as .svg or .html.",
            codes=listing((f"U+{ord(character):04X}" for character in missing), most=3),
        )
        picture, _ = studio.ask("pixels", drawing.svg([*sentences, note]), scale, few_colors)
    return picture
