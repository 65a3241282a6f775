"""A state as Python that draws it again, and the way back from that Python's `state`."""

import ast
import json
import math
import re
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import sqlglot
from pydantic import ValidationError
from sqlglot.errors import SqlglotError

from nl2viz_widget.charts.state import ChartState
from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.subject import S, State
from nl2viz_widget.core.text import listing, tr
from nl2viz_widget.networks.state import NetworkState

LINE_LENGTH = 110

Json = dict[str, Any]


def to_code(view: Any, source_code: str = "") -> str:
    """`source_code` is the source as the notebook names it, with the arguments that go with it."""
    state = _as_json(view.state)
    if isinstance(view.state, NetworkState):
        variable, function = "g", "network"
        state = _with_nodes(state, lambda at: _reference(view.graph.ids[at]))
        # With no state at all, stored positions would be used, and a question would restyle.
        needed = state or view.graph.positions is not None or "question=" in source_code
        arguments = [source_code or "G", *([_written(state, "state=")] if needed else [])]
    else:
        variable, function = "w", "chart"
        # Only follow-up questions need the reading.
        query = {key: value for key, value in state.pop("query").items() if key != "reading"}
        sql = query.pop("sql")
        state = {"query": query} | state if query else state
        arguments = [f"source={_only_tables_of(sql, source_code or 'df')}", f"sql={_block(sql)}"]
        arguments += [_written(state, "state=")] if state else []
    if re.search(rf"\b{variable}\b", source_code):  # the source must outlive this code
        variable += "2"
    call = _bracketed(f"{variable} = nv.{function}(", [*arguments, "fresh=True"], ")", "")
    return f"import nl2viz_widget as nv\n\n{call}\n{variable}\n"


def chart_state(state: object, sql: str | None) -> ChartState:
    """What `nv.chart(state=...)` starts from."""
    if sql is None:
        raise NL2VizError(tr("`state` goes with `sql`. Pass both, as to_code() wrote them."))
    return _validated(ChartState, state, lambda s: s | {"query": s.get("query", {}) | {"sql": sql}})


def network_state(state: object, ids: list[Hashable]) -> NetworkState:
    """What `nv.network(state=...)` starts from."""
    places = {_reference(node): at for at, node in enumerate(ids)}

    def place(node: Any) -> int:
        if node not in places:
            raise NL2VizError(tr("`state` names the node {node!r}, which is not here.", node=node))
        return places[node]

    return _validated(NetworkState, state, lambda given: _with_nodes(given, place))


def _validated(kind: type[S], state: Any, completed: Callable[[Json], Json]) -> S:
    try:
        return kind.model_validate_json(json.dumps(completed(state)))
    except ValidationError as error:
        cause = listing(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    except (TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = str(error)
    raise NL2VizError(tr("Bad `state`. {cause}. Pass what to_code() wrote.", cause=cause))


def _as_json(state: State) -> Json:
    plain: Json = json.loads(state.model_dump_json(exclude_defaults=True))
    return plain


def _with_nodes(value: Any, convert: Callable[[Any], Any]) -> Any:
    """A state holds a node's place in the graph. Code holds its id, which survives a reordering."""
    if isinstance(value, list | tuple):
        return [_with_nodes(item, convert) for item in value]
    if not isinstance(value, dict):
        return value
    converters: dict[str, Callable[[Any], Any]] = {
        "nodes": lambda nodes: [convert(node) for node in nodes],
        "moved": lambda moves: [(convert(node), x, y) for node, x, y in moves],
    }
    return {
        key: converters[key](item) if key in converters else _with_nodes(item, convert)
        for key, item in value.items()
    }


def _reference(node: object) -> Any:
    """An id as a literal: itself where it is one, and otherwise its text."""
    if isinstance(node, np.number | np.str_ | np.bool_):
        node = node.item()
    if isinstance(node, tuple):
        return tuple(map(_reference, node))
    if isinstance(node, frozenset):  # whose order differs between processes
        return str(sorted(map(repr, node)))
    return node if type(node) in (str, int, float, bool) else str(node)


def _only_tables_of(sql: str, source_code: str) -> str:
    """Of a dict of frames, those that the SQL names."""
    try:
        source, *rest = _arguments(source_code)
        words = {token.text.casefold() for token in sqlglot.tokenize(sql, read="duckdb")}
    except (SyntaxError, ValueError, SqlglotError):
        return source_code
    if not isinstance(source, ast.Dict):
        return source_code
    named = [
        f"{_literal(key.value)}: {ast.unparse(value)}"
        for key, value in zip(source.keys, source.values, strict=True)
        if isinstance(key, ast.Constant) and str(key.value).casefold() in words
    ]
    others = [ast.unparse(argument) for argument in rest]
    return ", ".join([f"{{{', '.join(named)}}}", *others]) if named else source_code


def _arguments(code: str) -> list[ast.AST]:
    call = ast.parse(f"call({code})", mode="eval").body
    return [*call.args, *call.keywords] if isinstance(call, ast.Call) else []


def _block(text: str) -> str:
    """Lines stay lines."""
    if "\n" not in text:
        return _literal(text)
    lines = (json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n"))
    body = "\n".join(line.replace('\\"', '"') for line in lines)
    if '"""' in body or body.endswith('"') or not body.replace("\n", "").isprintable():
        return _literal(text)
    return f'"""\\\n{body}"""'


def _written(value: Any, lead: str, indent: str = "    ") -> str:
    """A literal after `lead`, broken over lines where one is too short."""
    inner = f"{indent}    "
    if isinstance(value, dict):
        items = [_written(item, f"{_literal(key)}: ", inner) for key, item in value.items()]
        return _bracketed(f"{lead}{{", items, "}", indent)
    if isinstance(value, list):
        return _bracketed(f"{lead}[", [_written(item, "", inner) for item in value], "]", indent)
    return lead + _literal(value)


def _bracketed(start: str, items: list[str], end: str, indent: str) -> str:
    line = f"{start}{', '.join(items)}{end}"
    if not items or ("\n" not in line and len(indent + line) < LINE_LENGTH):
        return line
    return "".join([start, *(f"\n{indent}    {item}," for item in items), f"\n{indent}{end}"])


def _literal(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
