"""Which cell is running, and which widgets each cell has made."""

import sys
import weakref
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, Protocol

from nl2viz_widget.conversation.store import Place, digest, gist
from nl2viz_widget.widgets.claims import CellClaim
from nl2viz_widget.widgets.hosts import address, host_id


class Retirable(Protocol):
    def disconnect(self) -> None: ...


def shell() -> Any:
    """IPython's shell, if we run in one."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def request() -> dict[str, Any]:
    """The message that asked the kernel to run this code; empty outside a running cell."""
    message: dict[str, Any] = getattr(shell(), "parent_header", None) or {}
    return message if message.get("msg_type") == "execute_request" else {}


def running_code() -> str:
    message = request()
    return str(
        message["content"]["code"] if message else shell().history_manager.input_hist_raw[-1]
    )


def is_watched() -> bool:
    """Whether a person's page ran this cell. A headless runner stops listening when it ends."""
    message = request()
    return bool(message and message["content"].get("allow_stdin") and host_id(message))


@dataclass
class Cell:
    id: str
    # The cell that had drawn last when this one first ran.
    after: "Cell | None"
    run: str = ""
    # A widget that is on the page is held by ipywidgets. Any other may go.
    made: list[weakref.ref[Retirable]] = field(default_factory=list)
    asked: Counter[str] = field(default_factory=Counter)

    @property
    def widgets(self) -> list[Retirable]:
        return [widget for reference in self.made if (widget := reference())]

    def claim(self, recipe: str, first_recipe: str, source: str, question: str) -> CellClaim:
        """For the next widget of this run."""
        here = address(shell(), request())
        # A twin that is not saved yet is not the saved cell that has its text.
        is_own_id = not here.handle or _handles.setdefault(here.cell, here.handle) == here.handle
        text = digest(gist(running_code()))
        call, ordinal = self._count(digest(recipe, source, text))
        cell = here.cell if is_own_id else ""
        place = Place(recipe, here.notebook, cell, source, call, text, ordinal, here.handle)
        first = self._count(first_recipe, across_calls=True)
        return CellClaim(place, first_recipe, here, question, (self.id, self.run), *first)

    def _count(self, what: str, across_calls: bool = False) -> tuple[int, int]:
        """Which time this run asks it, and how many cells (or calls) asked it before."""
        self.asked[what] += 1
        askers = _ordinals[what]
        asker = f"{self.id}/{self.asked[what]}" if across_calls else self.id
        return self.asked[what], askers.setdefault(asker, len(askers))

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
# For each id that was read from the saved notebook, VS Code's name for the cell that has it.
_handles: dict[str, str] = {}


def current_cell() -> Cell | None:
    """The running cell. If it ran before, the widgets of that run are let go."""
    if not (ipython := shell()) or (hasattr(ipython, "kernel") and not request()):
        return None
    message = request()
    run = message["header"]["msg_id"] if message else str(ipython.execution_count)
    # With no id, a person who runs the same text is running the same cell again.
    same_text = message and message["content"].get("allow_stdin") and message["content"]["code"]
    cell_id = host_id(message) or same_text or run
    if cell_id not in _cells:
        latest = next((cell for cell in reversed(_cells.values()) if cell.widgets), None)
        _cells[cell_id] = Cell(cell_id, latest)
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
