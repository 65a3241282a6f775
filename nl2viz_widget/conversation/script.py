"""A cell's text as requests, and a history as a cell's text."""

import ast
import json
import re
from collections.abc import Container, Iterable

from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import ToolError
from nl2viz_widget.core.text import tr
from nl2viz_widget.core.turn import Exchange, Plan


def split_cell(cell: str) -> tuple[str, list[str]]:
    """The question, and the follow-up of each `>` line. Other lines continue the one before."""
    question, *follow_ups = re.split(r"^[ \t]*[>＞]", cell, flags=re.MULTILINE)
    return _one_line(question), [line for text in follow_ups if (line := _one_line(text))]


def _one_line(text: str) -> str:
    return " ".join(line.strip() for line in text.splitlines() if line.strip())


def read_line(line: str, tools: Container[str]) -> Request:
    """Words, or calls such as `set_kind(kind="pie")` for a turn that had none."""
    name, bracket, _ = line.partition("(")
    if not (bracket and name in tools):
        return Request(line)
    try:
        return Request(plan=Plan([_read_call(node) for node in ast.parse(line).body]))
    except (SyntaxError, ValueError, TypeError, RecursionError):
        message = tr("Write a tool call as {name}(argument=value), with plain values.", name=name)
        raise ToolError(message) from None


def _read_call(node: ast.stmt) -> ToolCall:
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [], keywords)):
            arguments = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in keywords}
            return ToolCall(name=name, arguments=arguments)
    raise ValueError(node)


def write_cell(first_line: str, exchanges: Iterable[Exchange]) -> str:
    question, *follow_ups = [_write_line(exchange) for exchange in exchanges] or [""]
    return "\n".join([first_line, question, *(f"> {line}" for line in follow_ups)])


def _write_line(exchange: Exchange) -> str:
    """The user's words where they are enough to draw the same with no model and no selection."""
    words = _one_line(exchange.message)
    bound = any(getattr(c.arguments.get("query"), "params", None) for c in exchange.calls)
    if exchange.by == "built-in" and not bound:
        return words
    calls = "; ".join(map(_write_call, exchange.calls))
    return f"{calls}  # {words}" if words else calls


def _write_call(call: ToolCall) -> str:
    text = call.model_dump_json(fallback=str)
    arguments = json.loads(text)["arguments"]
    return f"{call.name}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"
