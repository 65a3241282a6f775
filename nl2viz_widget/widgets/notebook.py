"""The data that a notebook holds, for questions that name no source."""

import re
from typing import Any

from nl2viz_widget.core.errors import SourceError
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.reading.recognize import is_networkx
from nl2viz_widget.sources.opening import is_database, is_frame
from nl2viz_widget.widgets import cells

RECENT_CELLS = 50


def variables() -> dict[str, Any]:
    shell = cells.shell()
    return {n: v for n, v in shell.user_ns.items() if not n.startswith("_")} if shell else {}


def notebook_data() -> dict[str, Any]:
    """The notebook's frames by name, the last one used first; or else its one database."""
    found = {name: value for name, value in variables().items() if is_frame(value)}
    # A Series is more often a step on the way than a table to ask about.
    frames = {name: value for name, value in found.items() if hasattr(value, "columns")} or found
    if frames:
        order = _by_last_use(list(frames))
        # Two names for one frame are one table.
        first_names = {id(frames[name]): name for name in reversed(order)}
        return {name: frames[name] for name in order if name in first_names.values()}
    databases = {name: value for name, value in variables().items() if is_database(value)}
    if len(databases) == 1:
        return databases
    if databases:
        raise SourceError(tr("Name the database to ask: {names}.", names=listing(databases)))
    raise SourceError(tr("There is no data to ask about. Load a DataFrame, or name a source."))


def notebook_graph() -> Any:
    """The graph that was used last, or else the tables in which to find edges."""
    graphs = {name: value for name, value in variables().items() if is_networkx(value)}
    return graphs[_by_last_use(list(graphs))[0]] if graphs else notebook_data()


def _by_last_use(names: list[str]) -> list[str]:
    history = cells.shell().history_manager.input_hist_raw[-RECENT_CELLS:]
    # The body of our own magic is a question, not code.
    code = [text.partition("\n")[0] if text.startswith("%%nl2") else text for text in history]
    position = {word: n for n, word in enumerate(re.findall(r"\w+", "\n".join(code)))}
    return sorted(names, key=lambda name: position.get(name, -1))[::-1]
