"""An SVG in the making, and the small print under it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from nl2viz_widget.core.text import tr
from nl2viz_widget.export import fonts
from nl2viz_widget.export.carried import as_script
from nl2viz_widget.export.markup import escaped, legal, tag
from nl2viz_widget.export.studio import studio

WIDTH = 760
MARGIN = 12
SMALL, LINE = 11, 16
LONGEST_SENTENCE = 600


@dataclass(frozen=True)
class Ink:
    """The colours of js/shell/theme.ts on a white page."""

    text: str = "#1f2430"
    muted: str = "#5b6472"
    grid: str = "#e4e7ec"
    accent: str = "#1f63b8"
    background: str = "#ffffff"


@dataclass(frozen=True)
class Drawing:
    """Elements that fill WIDTH by `height` pixels."""

    elements: str
    height: float
    ink: Ink = Ink()
    # What this drawing leaves out, beyond what the view's own notes say.
    notes: Sequence[str] = ()

    def svg(self, sentences: Sequence[str]) -> str:
        lines = [
            line
            for sentence in (*sentences, *self.notes)
            for line in fonts.wrapped(sentence[:LONGEST_SENTENCE], SMALL, WIDTH)
        ]
        small_print = (
            text(line, 0, self.height + LINE * row, SMALL, self.ink.muted)
            for row, line in enumerate(lines, 1)
        )
        width, height = WIDTH + 2 * MARGIN, round(self.height + LINE * len(lines) + 2 * MARGIN)
        paper = tag("rect", width=width, height=height, fill=self.ink.background)
        content = "".join([self.elements, *small_print])
        return tag(
            "svg",
            paper + tag("g", content, transform=f"translate({MARGIN} {MARGIN})"),
            xmlns="http://www.w3.org/2000/svg",
            **{"xmlns:xlink": "http://www.w3.org/1999/xlink"},
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family=fonts.FAMILY,
        )


def draw_stage(stage: str, parts: dict[str, Any], **limits: int) -> Drawing:
    """These parts, as one of the stages in js/export/still.ts draws them."""
    still = _ask(stage, parts, width=WIDTH, **limits)
    ink = Ink(**{field.name: still["theme"][field.name] for field in fields(Ink)})
    notes = []
    if sample := still.get("sample"):
        drawn, count = sample
        notes = [tr("This picture shows {drawn:,} of {count:,} points.", drawn=drawn, count=count)]
    return Drawing(legal(still["elements"]), still["height"], ink, notes)


def shows_values(parts: dict[str, Any], width: int | None) -> bool:
    """Whether a chart's bars or cells bear their values at this width, or at a picture's."""
    return bool(_ask("values", parts, width=width or WIDTH))


def _ask(stage: str, parts: dict[str, Any], **sizes: int) -> Any:
    theme = asdict(Ink()) | {"dark": False, "font": fonts.FAMILY}
    return studio.ask("still", as_script(parts, stage=stage, theme=theme, **sizes))


def text(words: str, x: float, y: float, size: float, color: str, **more: object) -> str:
    """`y` is the baseline."""
    place = {"x": f"{x:.1f}", "y": f"{y:.1f}"}
    return tag("text", escaped(words), **place, font_size=size, fill=color, **more) if words else ""
