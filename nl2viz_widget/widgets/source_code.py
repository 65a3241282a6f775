"""Python that gives a widget's source again in the notebook.

A name is written only while it holds the data that was drawn. Otherwise a stand-in is written,
which no variable has, so that the code fails by that name and never draws other data.
"""

import ast
import builtins
import itertools
import keyword
import linecache
import math
import os
import re
import weakref
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from nl2viz_widget.widgets import cells

_SECRET = re.compile(r"://[^/\s]*@|://\S*\?|(passw\w*|pwd|token|secret)\s*=[^=]", re.IGNORECASE)
# How the text of `DataFrame.query` and `DataFrame.eval` names a variable.
_AT_NAME = re.compile(r"(?<![\w.])@([^\W\d]\w*)")
# Such code gives other rows each time.
_RANDOM = re.compile(r"(?s)^(?!.*\b(random_state|seed)\s*=).*(\.sample\(|\brandom\.)")
_GONE = object()


def source_code(data: Any, default: str = "df") -> str:
    """A variable that holds `data`, its path, or a stand-in. A URL may hold a password."""
    if held := _variable_holding(data):
        return held
    # A dict of columns or of positions has no parts with names of their own.
    if isinstance(data, dict) and all(map(_is_table, data.values())):
        items = (f"{name!r}: {source_code(value, str(name))}" for name, value in data.items())
        return f"{{{', '.join(items)}}}"
    if isinstance(data, str | os.PathLike):
        return _stand_in("url") if "://" in str(data) else repr(str(data))
    return _stand_in(default)


class Call:
    """A running call of `function`, as the caller in `frame` wrote it."""

    def __init__(self, function: Callable[..., Any], frame: FrameType) -> None:
        self._function, self._frame = function, frame

    def code_of(self, parameter: str, value: Any, default: str) -> str:
        """The argument's own expression, where no variable holds its value."""
        if value is None or isinstance(value, str | os.PathLike) or _variable_holding(value):
            return source_code(value, default)
        if not cells.shell():
            return self._in_script(parameter, value, default)
        written = self._argument(parameter)
        if written and not written.isidentifier():
            scope = ChainMap(self._frame.f_locals, self._frame.f_globals)
            written = _renamed(written, {n: scope[n] for n in _names(written) if n in scope})
            if not _SECRET.search(written):
                return written
        return source_code(value, default)

    def _in_script(self, parameter: str, value: Any, default: str) -> str:
        """Outside a notebook the source is called `default`, unless the caller uses that name."""
        code, module = self._frame.f_code, self._frame.f_globals
        is_local = default in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
        if not is_local and module.get(default, value) is value:
            return source_code(value, default)
        if (written := self._argument(parameter)) and not _SECRET.search(written):
            return written
        is_default = self._frame.f_locals.get(default) is value
        return source_code(value, default if is_default else f"your_{default}")

    def _argument(self, parameter: str) -> str:
        source, call = running_call(self._frame)
        if call is None or called(call, self._frame.f_globals) != self._function:
            return ""
        plain = itertools.takewhile(lambda node: not isinstance(node, ast.Starred), call.args)
        arguments = dict(zip(self._function.__code__.co_varnames, plain, strict=False))
        arguments |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        node = arguments.get(parameter)
        if node is None or isinstance(node, ast.NamedExpr) or _RANDOM.match(ast.unparse(node)):
            return ""
        text = ast.get_source_segment(source, node) or ""
        return ast.unparse(node) if "\n" in text else text


class SourceCode:
    """A call's arguments as Python, with what their names held when the widget was made."""

    def __init__(self, code: str) -> None:
        self.original, namespace = code, _namespace()
        names = [name for name in _names(code) if name in namespace or not hasattr(builtins, name)]
        self._values = {name: _reference(namespace.get(name, _GONE)) for name in names}

    def now(self) -> str:
        """The code, with each name that holds something else by now written another way."""
        return _renamed(self.original, {name: value() for name, value in self._values.items()})

    def stand_ins(self) -> list[str]:
        """The names in `now` that the user has to define."""
        known = ChainMap(_namespace(), vars(builtins))
        return sorted(name for name in _names(self.now()) if name not in known)


def called(call: ast.Call, scope: Mapping[str, Any]) -> Any:
    """The function that `name(...)` or `module.name(...)` calls."""
    match call.func:
        case ast.Name(name):
            return scope.get(name)
        case ast.Attribute(ast.Name(module), name):
            return getattr(scope.get(module), name, None)
    return None


def running_call(frame: FrameType) -> tuple[str, ast.Call | None]:
    """The frame's source, and the call in it that is running. Code from `exec` has no source."""
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    _, end_line, _, end_column = next(positions)
    return source, _calls_by_end(source).get((end_line, end_column))


@lru_cache(maxsize=4)
def _calls_by_end(source: str) -> dict[tuple[int | None, int | None], ast.Call]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # the file was edited while it ran
        return {}
    for node in nodes:
        for child in ast.iter_child_nodes(node):
            vars(child)["parent"] = node  # for callsite.py, which looks for loops around a call
    return {(n.end_lineno, n.end_col_offset): n for n in nodes if isinstance(n, ast.Call)}


def _namespace() -> dict[str, Any]:
    shell = cells.shell()
    return dict(shell.user_ns) if shell else {}


def _variable_holding(value: Any) -> str | None:
    names = (name for name, held in _namespace().items() if held is value)
    return next((name for name in names if not name.startswith("_")), None)


def _is_table(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and isinstance(value[0], dict)
    return not isinstance(value, tuple | range | np.ndarray | int | float)


def _stand_in(wanted: str) -> str:
    name = re.sub(r"\W|^(?=\d)", "_", wanted)
    name = name if name.isidentifier() else "table"
    taken = {*_namespace(), *vars(builtins), *keyword.kwlist}
    numbered = (f"your_{name}{number}" for number in itertools.count(2))
    return next(n for n in itertools.chain([name, f"your_{name}"], numbered) if n not in taken)


def _reference(value: Any) -> Callable[[], Any]:
    """A weak one where the value allows it, so that `del df` frees the frame."""
    if not type(value).__weakrefoffset__:
        return lambda: value
    weak = weakref.ref(value)
    return lambda: _GONE if (alive := weak()) is None else alive


def _parsed(arguments: str) -> ast.Call:
    call = ast.parse(f"print({arguments}\n)", mode="eval").body
    assert isinstance(call, ast.Call)
    return call


def _names(arguments: str) -> set[str]:
    """The variables that this code reads, and does not bind itself."""
    call = _parsed(arguments)
    nodes = [node for node in ast.walk(call) if node is not call.func]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    in_queries = {name for text in _queries(call) for name in _AT_NAME.findall(str(text.value))}
    return ({node.id for node in names} | in_queries) - bound


def _queries(tree: ast.AST) -> Iterator[ast.Constant]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr="query" | "eval"), [ast.Constant(str()) as text]):
                yield text


def _renamed(arguments: str, values: dict[str, Any]) -> str:
    """The code as the notebook must write it, for its names to give these values."""
    spelled = {name: _spelling(name, value) for name, value in values.items()}
    if all(name == spelling for name, spelling in spelled.items()):
        return arguments
    call = _parsed(arguments)

    def in_query(found: re.Match[str]) -> str:
        spelling = spelled.get(found[1], found[1])
        return spelling if _literal(values.get(found[1], _GONE)) == spelling else f"@{spelling}"

    for text in _queries(call):
        text.value = _AT_NAME.sub(in_query, str(text.value))
    for node in ast.walk(call):
        if isinstance(node, ast.Name):
            node.id = spelled.get(node.id, node.id)
    return ", ".join(map(ast.unparse, [*call.args, *call.keywords]))


def _spelling(name: str, value: Any) -> str:
    held = _namespace().get(name, _GONE)
    if held is value or (isinstance(value, pd.DataFrame) and value.equals(held)):
        return name
    return _literal(value) or _variable_holding(value) or _stand_in(name)


def _literal(value: Any) -> str:
    """Such as the value that a loop had reached. Empty if it has no literal, or may be secret."""
    if isinstance(value, np.number | np.str_ | np.bool_):
        value = value.item()
    if type(value) in (list, tuple):
        items = [_literal(item) for item in value]
        text = ", ".join(items) + "," * (type(value) is tuple and len(items) == 1)
        return "" if not all(items) else f"[{text}]" if type(value) is list else f"({text})"
    if type(value) in (int, float) and math.isfinite(value):
        return f"({value})" if value < 0 else repr(value)
    is_plain = value is None or type(value) in (str, bool)
    return repr(value) if is_plain and not _SECRET.search(repr(value)) else ""
