"""Time from an action in JupyterLab to pixels on the screen, for any library.

The marks are drawn in magenta or green, and the compositor's frames are searched for that colour.
"""

import base64
import contextlib
import io
import time
from dataclasses import dataclass

import numpy as np
from PIL import Image

MAGENTA, GREEN = "#ff00ff", "#00ff00"
FEWEST_PIXELS = 75

# Pass it as a notebook's `init_script`.
COUNT_BYTES = """
window.bytesReceived = 0;
window.WebSocket = class extends WebSocket {
  constructor(...args) {
    super(...args);
    if (String(args[0]).includes("/api/kernels/")) {
      this.addEventListener("message", ({data}) => bytesReceived += data.byteLength ?? data.length);
    }
  }
}"""


@dataclass
class Paint:
    # Until the first frame within 1% of the final picture. Infinite if that never came.
    seconds: float
    # What the kernel had sent by then.
    bytes: int


def count_pixels(jpeg, colour):
    pixels = np.asarray(Image.open(io.BytesIO(jpeg)), dtype=np.int16)[::2, ::2]
    red, green, blue = pixels.transpose(2, 0, 1)
    if colour == GREEN:
        return int((green - np.maximum(red, blue) > 110).sum())
    return int(((np.minimum(red, blue) - green > 80) & (abs(red - blue) < 40)).sum())


def time_paint(notebook, action, colour, timeout=60, quiet=1.5):
    """Call `action`, then watch until `colour` has appeared and stopped changing."""
    page, frames = notebook.page, []
    session = page.context.new_cdp_session(page)

    def keep(frame):
        frames.append((frame["metadata"]["timestamp"], frame["data"]))
        with contextlib.suppress(Exception):  # the page may be closing
            session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "jpeg", "quality": 70})
    page.evaluate("bytesReceived = 0")
    page.wait_for_timeout(200)
    started = changed = time.time()
    action()
    paint, pixels = Paint(float("inf"), 0), 0
    while time.time() - started < timeout:
        page.wait_for_timeout(250)
        while frames:
            moment, data = frames.pop(0)
            count = count_pixels(base64.b64decode(data), colour)
            if moment > started and count > FEWEST_PIXELS and abs(count - pixels) > 0.01 * count:
                paint = Paint(moment - started, page.evaluate("bytesReceived"))
                pixels, changed = count, time.time()
        if pixels and time.time() - changed > max(quiet, paint.seconds / 4):
            session.detach()
            break
    return paint


def time_cell(notebook, code, colour=MAGENTA, cell=1, **limits):
    notebook.write(code, cell)
    return time_paint(
        notebook, lambda: notebook.command("notebook:run-cell", wait=False), colour, **limits
    )


def time_chat(notebook, message, colour=GREEN, cell=1, **limits):
    line = notebook.cell(cell).locator(".nv-input")
    line.fill(message)
    return time_paint(notebook, lambda: notebook.page.keyboard.press("Enter"), colour, **limits)
