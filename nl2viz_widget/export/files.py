"""A view as a file, whose ending chooses the format."""

import os
import secrets
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.subject import View
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.core.work import check_stop
from nl2viz_widget.export import graph_files, page, picture, tables
from nl2viz_widget.export.exporting import exporting
from nl2viz_widget.export.foreign import ForeignChart
from nl2viz_widget.networks.view import NetworkView

Writers = dict[str, Callable[[Any], bytes]]


def render(
    view: View, ending: str, viewpoint: picture.Viewpoint = None, notes: Sequence[str] = ()
) -> bytes:
    """In a page or a picture, `notes` follow those of the view."""
    writers = _writers(view, viewpoint, notes)
    if ending.lower() not in writers:
        message = tr(
            "Cannot save as {ending!r}. End the file's name with one of: {endings}.",
            ending=ending,
            endings=listing(writers),
        )
        raise NL2VizError(message)
    with exporting(view):
        return writers[ending.lower()](view)


def save(view: View, path: str | os.PathLike[str], notes: Sequence[str] = ()) -> None:
    """A save that fails leaves an existing file whole."""
    if not isinstance(path, str | os.PathLike):
        raise NL2VizError(tr('Give the path of a file, such as "chart.html".'))
    named = Path(os.fsdecode(path))
    content = render(view, named.suffix, notes=notes)
    check_stop()
    try:
        _replace(named.expanduser().resolve(), content)
    except (OSError, ValueError, RuntimeError) as error:
        message = tr(
            "Cannot write {path}: {cause}. Choose a folder that exists, and that you may write to.",
            path=named,
            cause=getattr(error, "strerror", None) or error,
        )
        raise NL2VizError(message) from None


def _writers(view: View, viewpoint: picture.Viewpoint, notes: Sequence[str]) -> Writers:
    pictures: Writers = {
        ".svg": lambda view: picture.svg(view, viewpoint, notes),
        ".png": lambda view: picture.png(view, viewpoint, notes),
    }
    if isinstance(view, NetworkView):
        return {
            ".html": lambda view: page.of_network(view, notes),
            **pictures,
            ".csv": lambda view: tables.csv(graph_files.node_table(view)),
            ".json": lambda view: tables.json(view.render_data()),
            ".graphml": graph_files.graphml,
            ".gexf": graph_files.gexf,
        }
    option: Writers = {".json": lambda view: tables.json(view.option)}
    if isinstance(view, ForeignChart):
        return {".html": lambda view: page.of_foreign_chart(view, notes), **pictures, **option}
    return {
        ".html": lambda view: page.of_chart(view, notes),
        **pictures,
        ".csv": lambda view: tables.csv(view.data),
        **option,
    }


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".nl2viz-{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                path.open("ab").close()  # a rename would replace even a read-only file
                shutil.copymode(path, draft)
            file.write(content)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
