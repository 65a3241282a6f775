"""Which cell is running, and which widgets each cell has made."""

import os
import sys
import weakref
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Protocol

from nl2viz_widget.conversation.store import Place


class Retirable(Protocol):
    def disconnect(self) -> None: ...


def shell() -> Any:
    """IPython's shell, if we run in one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def request() -> dict[str, Any]:
    """The message that asked the kernel to run this code; empty outside a running cell."""
    message: dict[str, Any] = getattr(shell(), "parent_header", None) or {}
    return message if message.get("msg_type") == "execute_request" else {}


def is_watched() -> bool:
    """Whether a person's page ran this cell. A headless runner stops listening when it ends."""
    message = request()
    return bool(message and message["content"].get("allow_stdin") and _host_id(message))


def _host_id(message: dict[str, Any]) -> str:
    return str(message.get("metadata", {}).get("cellId") or "")


@dataclass
class Cell:
    id: str
    stable: bool
    # The cell that had drawn last when this one first ran.
    after: "Cell | None"
    run: str = ""
    # A widget that is on the page is held by ipywidgets. Any other may go.
    made: list[weakref.ref[Retirable]] = field(default_factory=list)
    asked: Counter[str] = field(default_factory=Counter)

    @property
    def widgets(self) -> list[Retirable]:
        return [widget for reference in self.made if (widget := reference())]

    def place(self, recipe: str) -> Place:
        self.asked[recipe] += 1
        name = f"{self.id}/{self.asked[recipe]}"
        ordinal = _ordinals[recipe].setdefault(name, len(_ordinals[recipe]))
        notebook = os.environ.get("JPY_SESSION_NAME", "")
        return Place(recipe, notebook, name if self.stable else f"#{ordinal}", self.stable, ordinal)

    def keep(self, widget: Retirable) -> None:
        self.made.append(weakref.ref(widget))
        _cells[self.id] = _cells.pop(self.id)

    def earlier_widgets(self) -> list[Retirable]:
        """Those made before this point of the notebook, latest first."""
        found: list[Retirable] = []
        cell: Cell | None = self
        while cell:
            found += reversed(cell.widgets)
            cell = cell.after
        return found


# In the order in which they last drew.
_cells: dict[str, Cell] = {}
_ordinals: dict[str, dict[str, int]] = defaultdict(dict)


def current_cell() -> Cell | None:
    """The running cell. If it ran before, the widgets of that run are let go."""
    if not (ipython := shell()) or (hasattr(ipython, "kernel") and not request()):
        return None
    message = request()
    run = message["header"]["msg_id"] if message else str(ipython.execution_count)
    host_id = _host_id(message)
    # With no id, a person who runs the same text is running the same cell again.
    same_text = message and message["content"].get("allow_stdin") and message["content"]["code"]
    cell_id = host_id or same_text or run
    if cell_id not in _cells:
        latest = next((cell for cell in reversed(_cells.values()) if cell.widgets), None)
        # VS Code numbers its cells anew each time it opens a notebook.
        _cells[cell_id] = Cell(cell_id, bool(host_id) and not host_id.startswith("vscode"), latest)
    cell = _cells[cell_id]
    if cell.run != run:
        for widget in cell.widgets:
            widget.disconnect()
            _forget_output(ipython, widget)
        cell.run, cell.made, cell.asked = run, [], Counter()
    return cell


def _forget_output(ipython: Any, widget: Retirable) -> None:
    """IPython's `Out` would keep the widget, and so its data, for as long as the kernel lives."""
    outputs = ipython.user_ns.get("_oh", {})
    for number in [number for number, value in outputs.items() if value is widget]:
        del outputs[number]
        ipython.user_ns.pop(f"_{number}", None)
        ipython.user_ns_hidden.pop(f"_{number}", None)
