"""Each bundle of JavaScript is sent once per kernel, in a widget that is never shown."""

import os
import sys
import zlib
from typing import Any

import anywidget
from traitlets import Bytes, Dict, Unicode, default

from nl2viz_widget.core.bundles import built


class Loader(anywidget.AnyWidget):
    """A widget whose own script only finds a bundle, and lets that draw."""

    _esm = Unicode().tag(sync=True)
    # `version` names the bundle in the page; `holder` is the widget that carries it.
    _library = Dict().tag(sync=True)
    _bundle = Bytes().tag(sync=True)

    @default("_esm")
    def _loader(self) -> str:
        return built("loader.js").decode()


_holders: dict[str, Loader] = {}


def library(entry: str) -> dict[str, Any]:
    """The traits by which a Loader finds this bundle. The page starts to load it at once."""
    bundle = built(f"{entry}.js.gz")
    reference = {"version": f"{entry}-{zlib.crc32(bundle):x}"}
    if _isolates_widgets():
        return {"_library": reference, "_bundle": bundle}
    if entry not in _holders or _holders[entry].comm is None:
        _holders[entry] = Loader(_library=reference, _bundle=bundle)
    return {"_library": reference | {"holder": f"anywidget:{_holders[entry].model_id}"}}


def _isolates_widgets() -> bool:
    """Hosts where one widget is not known to reach another. Elsewhere the page asks if it must."""
    in_vs_code = "VSCODE_PID" in os.environ or hasattr(
        sys.modules["__main__"], "__vsc_ipynb_file__"
    )
    return in_vs_code or "google.colab" in sys.modules or "marimo" in sys.modules
