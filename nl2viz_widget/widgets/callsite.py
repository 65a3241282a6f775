"""How the running cell names a chart's data: the same from run to run, as the data changes.

That is the text of the call's arguments. In a loop it is also the loop's own value, such as the
name of a region, or else the data itself, since a place in a list is no identity.
"""

import ast
import inspect
import os
import re
from collections import ChainMap
from collections.abc import Iterator
from numbers import Number
from types import FrameType
from typing import Any

import pandas as pd

from nl2viz_widget.conversation.store import digest, gist
from nl2viz_widget.widgets import cells
from nl2viz_widget.widgets.source_code import running_call

SAMPLED_ROWS = 1000
# The arguments of `nv.chart` and `nv.network` that do not say what the data is.
_OPTIONS = {"question", "sql", "state", "key", "fresh", "encoding", "pos", "nodes"}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def source_name(data: Any, question: str, named: str | None) -> str:
    """A digest. `named` is the source as a magic's line gives it."""
    arguments: list[str] = []
    loops: list[list[Any]] = []
    for frame in _callers():
        text, call = running_call(frame)
        if call:
            scope = ChainMap(frame.f_locals, frame.f_globals)
            arguments += _arguments(call, question)
            loops += ([scope.get(name) for name in names] for names in _loops(call))
        elif not text:  # as under %%time, so the cell's own text is all that is known
            cell = cells.running_code()
            arguments.append(gist(cell))
            loops += [[]] if re.search(r"\b(for|while|map)\b", cell) else []
    keys = [_key(values) for values in loops]
    is_worded = all(key and isinstance(key[0], str) for key in keys)
    content = None if is_worded else _content(data)
    return digest(arguments if named is None else named, _locations(data), keys, content)


def _callers() -> Iterator[FrameType]:
    """The frames between the cell and us."""
    frame = inspect.currentframe()
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in ("nl2viz_widget", "IPython"):
            yield frame
            if frame.f_code.co_name == "<module>":
                return
        frame = frame.f_back


def _arguments(call: ast.Call, question: str) -> list[str]:
    values = [*call.args, *(each.value for each in call.keywords if each.arg not in _OPTIONS)]
    return [ast.unparse(v) for v in values if getattr(v, "value", None) != question]


def _loops(node: Any) -> Iterator[list[str]]:
    """The names that each loop around a node binds, within its function."""
    if "map" in _names(node):
        yield []
    while node := getattr(node, "parent", None):
        if isinstance(node, ast.For | ast.AsyncFor):
            yield _names(node.target)
        elif isinstance(node, ast.While | ast.Lambda):
            yield []
        elif isinstance(node, _COMPREHENSIONS):
            yield from (_names(each.target) for each in node.generators)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            return


def _names(node: ast.AST) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]


def _key(values: list[Any]) -> list[Any]:
    """A loop's words. Failing those, its numbers, unless they only count its data."""
    flat = [part for value in values for part in (value if type(value) is tuple else [value])]
    words = [_location(value) for value in flat if isinstance(value, str | os.PathLike)]
    if words:
        return words
    return flat if all(isinstance(value, Number) for value in flat) else []


def _location(value: str | os.PathLike[str]) -> str:
    """A password is no part of where the data is, and must not reach the store."""
    return re.sub(r"(?<=://).*@|(?i:password|pwd)=[^&;]*", "", os.fspath(value))


def _locations(data: Any) -> list[str]:
    values = data.values() if isinstance(data, dict) else [data]
    return [_location(value) for value in values if isinstance(value, str | os.PathLike)]


def _content(data: Any) -> object:
    if isinstance(data, dict):
        return [(name, _content(value)) for name, value in data.items()]
    if isinstance(data, pd.DataFrame | pd.Series):
        return len(data), data.iloc[:: len(data) // SAMPLED_ROWS + 1].to_csv()
    return None if isinstance(data, str | os.PathLike) else repr(data)
