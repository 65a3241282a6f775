"""How each host names the notebook and the cell that is running."""

import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from nl2viz_widget.widgets import ipynb

VS_CODE = "vscode-notebook-cell:"
# VS Code gives every unsaved notebook the same few names.
_KERNEL = uuid.uuid4().hex


@dataclass(frozen=True)
class Address:
    """What is not known is empty."""

    folder: Path
    notebook: str
    # An id that the cell keeps from one kernel to the next.
    cell: str
    # VS Code's name for the cell, which changes when cells are added and the file is reopened.
    handle: str = ""
    # The saved notebook has other cells with the same text.
    has_twins: bool = False


def host_id(message: dict[str, Any]) -> str:
    """The host's name for the cell. A headless runner has none."""
    metadata = message.get("metadata") or {}
    return str(metadata.get("cellId") or (metadata.get("colab") or {}).get("cell_id") or "")


def address(shell: Any, message: dict[str, Any]) -> Address:
    name, folder = host_id(message), Path(shell.starting_dir)
    notebook, handle = os.environ.get("JPY_SESSION_NAME", ""), ""
    if name.startswith(VS_CODE):
        uri, _, handle = name.rpartition("#") if "#" in name else ("", "", name)
        notebook = shell.user_ns.get("__vsc_ipynb_file__") or url2pathname(urlsplit(uri).path)
        if re.fullmatch(r"Untitled-\d+\.ipynb", notebook):
            notebook = f"{_KERNEL}/{notebook}"
    notebook = notebook and str(folder / notebook)
    if not message or (name and not handle):
        return Address(Path(notebook).parent if notebook else folder, notebook, name)

    # With no id from the host, the saved file may tell which cell this is.
    code = message["content"]["code"].strip()
    ran = [text.strip() for text in shell.history_manager.input_hist_raw if text.strip()]
    if not (notebook or name):
        alike = [each for each in ipynb.notebooks_in(folder) if _has_run(each, ran, code)]
        notebook = alike[0] if len(alike) == 1 else ""
    if not notebook:
        return Address(folder, "", "", handle)
    saved = ipynb.code_cells(notebook)
    same = [cell for cell in saved if cell.code == code]
    found = [saved[len(ran) - 1]] if _has_run(notebook, ran, code) else same
    if handle and len(same) > 1:  # a person may have skipped the twin before this one
        found = [cell for cell in found if len(found) == 1 and cell.position == _position(handle)]
    cell = found[0].id if len(found) == 1 else ""
    return Address(Path(notebook).parent, notebook, cell, handle, len(same) > 1)


def _position(handle: str) -> int | None:
    """Where the cell stood when VS Code opened the file: base 7, after a letter for its length."""
    digits = re.match(r"[W-Za-f]([0-6]+)s", handle)
    return int(digits[1], 7) if digits else None


def _has_run(notebook: str, ran: list[str], code: str) -> bool:
    """Whether the kernel has run just this notebook, from its top to the running cell."""
    top = [cell.code for cell in ipynb.code_cells(notebook)[: len(ran)]]
    return top == ran and ran[-1:] == [code]
