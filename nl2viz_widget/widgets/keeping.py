"""Keep in cell: the text of a cell that holds the chat, and whether it may replace this one."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from nl2viz_widget.conversation.script import CellStart, write_cell
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Exchange
from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.source_code import SourceCode, called

_CELL_MAGIC = re.compile(r"\s*%%nl2")
_LINE_MAGIC = re.compile(r"\s*(?:(\w+) *= *)?%nl2\w+.*(?:\s+\1)?\s*")
_ALIASES = re.compile(r"(?<!\S)(-o|--output)\s")


class Keeper:
    """Made while the widget's cell runs."""

    def __init__(self, start: CellStart, source: SourceCode) -> None:
        self._start, self._source = start, source
        self._cell: str = cells.request().get("content", {}).get("code", "")
        self._written: list[str] = []
        # A call's line has these for data that no variable holds. A magic's is as it was typed.
        expression = start.line.partition("{")[2]
        self.stand_ins = [name for name in source.stand_ins() if name in expression]

    def write(self, exchanges: Sequence[Exchange]) -> str:
        start, variable = self._start, _variable_of_lone_widget(self._cell)
        # In its own cell's place, the line's names mean what they meant. Elsewhere they may not.
        is_in_place = variable is not None and not self.stand_ins
        if not is_in_place and self._source.now() != self._source.original:
            raise NL2VizError(tr("No variable holds this data any more. Use “Copy as code”."))
        if variable and start.line and not _ALIASES.search(start.line):
            start = replace(start, line=f"{start.line} -o {variable}")
        self._written.append(text := write_cell(start, exchanges))
        return text

    def replaceable(self) -> list[str]:
        """The texts that the cell may have, for nothing to be lost when it is rewritten."""
        is_alone = _variable_of_lone_widget(self._cell) is not None
        would_run = has_magics() and not self.stand_ins
        return [self._cell, *self._written] if is_alone and would_run else []


def has_magics() -> bool:
    shell = cells.shell()
    return bool(shell and "nl2chart" in shell.magics_manager.magics["cell"])


def _variable_of_lone_widget(cell: str) -> str | None:
    """If the cell only makes one widget and shows it: the name that it assigns, or ""."""
    if _CELL_MAGIC.match(cell):
        return ""
    if found := _LINE_MAGIC.fullmatch(cell):
        return found[1] or ""
    try:
        statements = [] if "#" in cell else ast.parse(cell).body  # a comment would be lost
    except SyntaxError:  # IPython's own syntax
        return None
    match statements:
        case [ast.Expr(ast.Call() as call)]:
            name = ""
        case [ast.Assign([ast.Name(name)], ast.Call() as call), ast.Expr(shown)]:
            if ast.unparse(shown) not in (name, f"display({name})"):
                return None
        case _:
            return None
    function = called(call, cells.shell().user_ns)
    return name if getattr(function, "__module__", "") == "nl2viz_widget.api" else None
