"""A still picture under the widget, for wherever the widget cannot run.

It is an output of its own, since a host shows one form of each output. A live widget hides it by a
mark inside the PNG, which the page can see in the image's address. The JupyterLab plugin finds
it by the same token in the output's metadata.
"""

import base64
import secrets
import struct
import threading
import weakref
import zlib
from collections.abc import Sequence
from typing import Any

from IPython.display import DisplayHandle

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.widgets import cells

# Long enough for the page to have painted, and for a burst of changes to have ended.
DELAY_SECONDS = 0.8
PNG_HEADER_BYTES = 33
# The output until a picture is drawn. js/lab/plugin.css knows it by its class.
NO_PICTURE = {"text/plain": "", "text/html": '<span class="nv-no-picture"></span>'}

# An output's data and metadata.
Content = tuple[dict[str, str], dict[str, Any]]


class Picture:
    def __init__(self) -> None:
        self.token = secrets.token_hex(9)
        self._output = DisplayHandle()
        self._timer: threading.Timer | None = None
        self._drawing, self._sending = threading.Lock(), threading.Lock()
        self._view: Any = None
        self._notes: Sequence[str] = ()
        self._content: Content = NO_PICTURE, {}
        self._mark = {"picture": self.token}
        self.is_shown = False

    @property
    def selector(self) -> str:
        # 48 bytes stand before the token, a multiple of 3, so its Base64 is the same in the whole.
        encoded = base64.b64encode(self.token.encode()).decode()
        return f'img[src*="{encoded}"], img[alt$="{self.token}"]'

    def show(self) -> None:
        self._output.display(NO_PICTURE, metadata={"nl2viz": self._mark}, raw=True)
        self.is_shown = True
        _shown.add(self)
        cells.shell().events.register("post_execute", _finish_if_headless)

    def follow(self, view: Any, notes: Sequence[str] = ()) -> None:
        """Bring the picture up to date soon."""
        if not self.is_shown:
            return
        self.cancel()
        self._notes = notes
        self._view, self._timer = view, threading.Timer(DELAY_SECONDS, self.finish)
        self._timer.daemon = True
        self._timer.start()

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._view = None

    def finish(self) -> None:
        """Draw now what was to be drawn soon."""
        with self._drawing:
            view, self._view = self._view, None
            if view is None:
                return
            try:
                self._content = self._drawn(view)
            except NL2VizError:  # the old picture would show old numbers
                self._content = NO_PICTURE, {}
            self.send()

    def _drawn(self, view: Any) -> Content:
        from nl2viz_widget.export.picture import notebook_picture

        png, width = notebook_picture(view, self._notes)
        text = " ".join([view.description, view.caption, *self._notes])
        return (
            {"image/png": base64.b64encode(self._marked(png)).decode(), "text/plain": text},
            {"image/png": {"width": width, "alt": text}, "vscode_altText": f"{text} {self.token}"},
        )

    def send(self) -> None:
        """Update the output with the picture that was drawn last."""
        if self.is_shown:
            with self._sending:
                data, metadata = self._content
                self._output.update(data, metadata=metadata | {"nl2viz": self._mark}, raw=True)

    def mend(self, error_name: str) -> None:
        """Have the plugin take this error out of the cell, whose work the chat has finished."""
        self._mark = self._mark | {"mended": error_name}
        self.send()

    def _marked(self, png: bytes) -> bytes:
        chunk = b"tEXtnl2viz\0" + self.token.encode()
        framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        return png[:PNG_HEADER_BYTES] + framed + png[PNG_HEADER_BYTES:]


_shown: weakref.WeakSet[Picture] = weakref.WeakSet()


def _finish_if_headless() -> None:
    if cells.request() and not cells.is_watched():
        for picture in list(_shown):
            picture.finish()
