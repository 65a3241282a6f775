"""The process that draws pictures: our scripts in QuickJS for an SVG, and resvg for its pixels."""

import gzip
import io
import json
import os
import pickle
import re
import signal
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import quickjs
import resvg_py
from PIL import Image

from nl2viz_widget.core.bundles import built
from nl2viz_widget.export import fonts

STACK_BYTES = 4 * 2**20
MOST_COLORS = 96
# Colours that differ by less than this, summed over the channels, become one. Rare ones only
# smooth the edges, and each shade of them costs bytes.
ALIKE, ALIKE_IF_RARE = 12, 66
RARE_SHARE = 0.0006
STUBS = """
globalThis.setTimeout = globalThis.clearTimeout = () => 0;
globalThis.console = { log() {}, warn() {}, error() {} };
"""


def still(order: str) -> Any:
    """What js/export/still.ts answers."""
    return json.loads(_script()(order))


@cache
def _script() -> Any:
    script = gzip.decompress(built("still.js.gz")).decode()
    function = quickjs.Function("still", f"{STUBS}{script}\nvar still = nl2viz.still;")
    function.set_max_stack_size(STACK_BYTES)
    function.add_callable("advance", lambda code, bold: fonts.advance(chr(code), bold))
    return function


def pixels(svg: str, scale: float, few_colors: bool) -> tuple[bytes, str]:
    """A PNG, and the characters that no font has."""
    png, missing = _rasterize(svg, scale, system_fonts=False)
    if missing:
        png, missing = _rasterize(svg, scale, system_fonts=True)
    return _with_palette(png) if few_colors else png, missing


def _rasterize(svg: str, scale: float, system_fonts: bool) -> tuple[bytes, str]:
    # resvg tells of a missing character only by printing.
    with tempfile.TemporaryFile() as printed:
        os.dup2(printed.fileno(), 1)
        png = resvg_py.svg_to_bytes(
            svg,
            zoom=scale,
            font_files=fonts.files(svg),
            skip_system_fonts=not system_fonts,
            **dict.fromkeys(("font_family", "sans_serif_family", "serif_family"), "Inter"),  # type: ignore[arg-type]
            log_information=True,
        )
        printed.seek(0)
        codes = re.findall(rb"/U\+([0-9A-F]+) character", printed.read())
    return png, "".join(dict.fromkeys(chr(int(code, 16)) for code in codes))


def _with_palette(png: bytes) -> bytes:
    """Flat colours stay exact, where Pillow's own palettes would shift them, white included."""
    image = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
    packed = image.view("<u4")[..., 0] & 0xFFFFFF
    codes, counts = np.unique(packed, return_counts=True)
    colors = np.stack([codes >> shift & 255 for shift in (0, 8, 16)], axis=1).astype(int)
    alike = np.where(counts > packed.size * RARE_SHARE, ALIKE, ALIKE_IF_RARE)
    # Each round takes the colour that is worst served by those taken before.
    distances, nearest = np.full(len(colors), 1000), np.zeros(2**24, np.uint8)
    palette: list[int] = []
    while len(palette) < 3 * MOST_COLORS and (wanting := distances >= alike).any():
        color = colors[np.argmax(counts * distances**2 * wanting)]
        apart = np.abs(colors - color).sum(axis=1)
        nearest[codes[apart < distances]] = len(palette) // 3
        distances = np.minimum(distances, apart)
        palette += color.tolist()
    indexed, file = Image.fromarray(nearest[packed]), io.BytesIO()
    indexed.putpalette(palette)
    indexed.save(file, "PNG", optimize=True)
    return file.getvalue()


JOBS: dict[str, Callable[..., Any]] = {"still": still, "pixels": pixels}


def serve() -> None:
    """Answer until the other end closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # a kernel's interrupt reaches its children too
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        job, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = None, JOBS[job](*arguments)
        except Exception as error:
            answer = (str(error) or repr(error)).splitlines()[0][:200], None  # type: ignore[assignment]
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
