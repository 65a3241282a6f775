"""A cell's text as requests, and a history as a cell's text."""

import ast
import json
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from nl2viz_widget.conversation.interpreters import Request
from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.core.errors import NL2VizError, ToolError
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


@dataclass(frozen=True)
class CellStart:
    # The magic's own line. Empty where a call was given something that no such line can say.
    line: str = ""
    # A question that also chose the data, and the part of it that became the first turn.
    question: str = ""
    instruction: str = ""


def write_cell(start: CellStart, exchanges: Sequence[Exchange]) -> str:
    if not start.line:
        raise NL2VizError(tr("A cell cannot hold this call's arguments. Use “Copy as code”."))
    lines = [_write_line(exchange) for exchange in exchanges]
    if start.question:
        is_repeated = exchanges and exchanges[0].message == start.instruction != ""
        lines = [_one_line(start.question), *lines[1 if is_repeated else 0 :]]
    # IPython refuses a cell magic with no body.
    question, *follow_ups = lines or [" "]
    return "\n".join([start.line, question, *(f"> {line}" for line in follow_ups)])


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
