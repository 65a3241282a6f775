"""A network's picture: its stage, with the title and the legends that are HTML when it is live."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from nl2viz_widget.core.text import tr
from nl2viz_widget.export import fonts
from nl2viz_widget.export.drawing import WIDTH, Drawing, Ink, draw_stage, text
from nl2viz_widget.export.markup import tag
from nl2viz_widget.networks.view import HIDDEN

TITLE, SIZE, ROW, GAP = 15, 12, 20, 12
LARGEST_KEY = 44
RAMP = 90
GREY = "#9aa2ac"
TOOLTIP_PARTS = ("attributes", "metrics")
EDGE_PARTS = ("edge_width", "edge_color", "edge_marks")

Parts = dict[str, Any]


class Piece(NamedTuple):
    """Part of a legend, drawn from x = 0 and around y = 0."""

    elements: str
    width: float
    height: float = ROW


def draw_network(parts: Parts, most_edges: int) -> Drawing:
    parts, notes = _thinned(parts, most_edges)
    stage = draw_stage("network", {k: v for k, v in parts.items() if k not in TOOLTIP_PARTS})
    title = fonts.shortened(parts["scene"]["title"], TITLE, WIDTH, bold=True)
    elements = [text(title, 0, TITLE, TITLE, stage.ink.text, font_weight=600), stage.elements]
    top = stage.height
    for row in _rows([list(_pieces(legend, stage.ink)) for legend in parts["legends"]]):
        left, height = (WIDTH - _width(row)) / 2, max(piece.height for piece in row)
        for piece in row:
            place = f"translate({left:.1f} {top + height / 2:.1f})"
            elements.append(tag("g", piece.elements, transform=place))
            left += piece.width + GAP
        top += height
    return Drawing("".join(elements), top + 4, stage.ink, notes)


def _thinned(parts: Parts, most: int) -> tuple[Parts, list[str]]:
    """With a sample of the edges if there are too many. Highlighted ones are taken first."""
    links = parts["links"]
    marks = np.broadcast_to(parts["edge_marks"], len(links["sources"]))
    if len(marks) <= most:
        return parts, []
    shown = np.flatnonzero(marks != HIDDEN)
    shuffled = np.random.default_rng(0).permutation(shown)
    kept = np.sort(shuffled[np.argsort(marks[shuffled], kind="stable")[-most:]])
    labels = parts["edge_labels"]
    thinned = {
        **{name: parts[name][kept] for name in EDGE_PARTS if len(parts[name]) > 1},
        "edge_labels": labels and [labels[edge] for edge in kept],
        "links": links | {end: links[end][kept] for end in ("sources", "targets")},
    }
    note = tr("This picture shows {drawn:,} of {count:,} edges.", drawn=len(kept), count=len(shown))
    return parts | thinned, [note] if len(kept) < len(shown) else []


def _rows(legends: list[list[Piece]]) -> list[list[Piece]]:
    """A legend shares a row only if all of it fits there."""
    rows: list[list[Piece]] = []
    for pieces in legends:
        spaced = [Piece("", GAP / 2), *pieces]
        if rows and _width(rows[-1] + spaced) <= WIDTH:
            rows[-1] += spaced
            continue
        rows.append([])
        for piece in pieces:
            if _width([*rows[-1], piece]) > WIDTH:
                rows.append([])
            rows[-1].append(piece)
    return [row for row in rows if row]


def _width(row: list[Piece]) -> float:
    return sum(piece.width + GAP for piece in row) - GAP


def _pieces(legend: Parts, ink: Ink) -> Iterator[Piece]:
    items = legend["items"]
    if legend["title"]:
        yield _words(legend["title"], ink.muted)
    if legend["kind"] == "ramp":
        yield _joined(_words(items[0][0], ink.text), _ramp(items), _words(items[-1][0], ink.text))
    else:
        for label, value in items:
            yield _joined(_swatch(legend["visual"], value), _words(label, ink.text))
    if legend["more"]:
        yield _words(legend["more"], ink.text)


def _words(words: str, color: str) -> Piece:
    words = fonts.shortened(words, SIZE, 260)
    return Piece(text(words, 0, SIZE * 0.35, SIZE, color), fonts.width(words, SIZE))


def _swatch(visual: str, value: str | float) -> Piece:
    color, size = (value, None) if isinstance(value, str) else (GREY, min(value, LARGEST_KEY))
    if visual.startswith("edge"):
        return Piece(tag("path", d="M0 0h18", stroke=color, stroke_width=size or 3), 18)
    if "border" in visual:
        ring = tag("circle", cx=6, r=5, fill="none", stroke=color, stroke_width=size or 2)
        return Piece(ring, 12)
    radius = round(size or 10, 1) / 2
    return Piece(tag("circle", cx=radius, r=radius, fill=color), 2 * radius, max(2 * radius, ROW))


def _ramp(items: list[tuple[str, str]]) -> Piece:
    colors = [color for _, color in items]
    name = "ramp" + "".join(colors).replace("#", "")
    stops = (
        tag("stop", offset=at / (len(colors) - 1), stop_color=c) for at, c in enumerate(colors)
    )
    bar = tag("rect", y=-4, width=RAMP, height=8, rx=4, fill=f"url(#{name})")
    return Piece(tag("linearGradient", "".join(stops), id=name) + bar, RAMP)


def _joined(*pieces: Piece) -> Piece:
    elements, left = [], 0.0
    for piece in pieces:
        elements.append(tag("g", piece.elements, transform=f"translate({left:.1f})"))
        left += piece.width + 4
    return Piece("".join(elements), left - 4, max(piece.height for piece in pieces))
