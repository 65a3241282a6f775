"""Step 3: read a reply. It is a class, a sentence for the user, and then JSON or tool calls."""

import json
import re
from typing import Any, Literal, NamedTuple, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from nl2viz_widget.core.choices import ToolCall
from nl2viz_widget.llm.completion import Completion

Class = Literal["analysis", "clarify", "chat"]

MOST_CALLS = 30

_CLASS = re.compile(
    r"[\s*#`\"'1.]*(?:class\W{1,4})?(analysis|clarify|chat)[*`\"'. \r]*[\n:：]\**", re.IGNORECASE
)
_END_OF_PROSE = re.compile(r"\{|```|^\s*\[|\[\s*[{\"]|<[a-z/|]|^\W*(SELECT|WITH)\s", re.MULTILINE)
_START_OF_OBJECT = re.compile(r'\{\s*"')


class Unusable(Exception):
    """The reply is not in the form that was asked for. The reason is written for the model."""


class Head(NamedTuple):
    """What comes before the JSON. `kind` is None until the class is whole, and if it is wrong."""

    kind: Class | None
    prose: str
    is_whole: bool


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: Class
    # The message, rewritten to stand alone.
    question: str = ""
    # Unrelated to the chart that is there.
    new: bool = False
    sql: str = ""
    title: str = ""
    chart: str = ""
    calls: tuple[ToolCall, ...] = ()
    choices: tuple[str, ...] = ()


def read_head(text: str) -> Head:
    if not (lead := _CLASS.match(text)):
        return Head(None, "", False)
    kind = cast(Class, lead[1].lower())
    rest = text[lead.end() :].lstrip().removeprefix("2. ")
    prose = _END_OF_PROSE.split(rest, maxsplit=1)[0]
    if kind == "analysis":
        prose = prose.partition("\n")[0]
    return Head(kind, prose, len(prose) < len(rest))


def read_reply(completion: Completion) -> Reply:
    """Calls count wherever they stand: as function calls, in the plan, or on their own."""
    head = read_head(completion.text)
    plan: dict[str, Any] = {}
    calls: list[Any] = [vars(call) for call in completion.calls]
    for found in json_objects(completion.text) if head.kind != "chat" else ():
        if found.keys() & {"name", "function"} and "sql" not in found:
            calls.append(found)
        else:
            plan = {key: value for key, value in found.items() if value is not None}
    listed = plan.get("calls") or plan.get("tool_calls") or []
    calls = [*(listed if isinstance(listed, list) else [listed]), *calls]
    if len(calls) > MOST_CALLS:
        raise Unusable(f"it makes more than {MOST_CALLS} calls")
    kind = "analysis" if completion.calls else head.kind
    if not (kind or calls or "sql" in plan):
        raise Unusable("its first line must be just analysis, clarify or chat")
    try:
        fields = {"kind": kind or "analysis", "calls": [_call(call) for call in calls]}
        return Reply.model_validate(plan | fields)
    except ValidationError as error:
        raise Unusable(faults_of(error)) from None


def json_objects(text: str) -> list[dict[str, Any]]:
    """Broken JSON spoils the reply: an object from inside it would be only a part of the plan."""
    decoder, objects, end = json.JSONDecoder(strict=False), [], 0
    while start := _START_OF_OBJECT.search(text, end):
        try:
            found, end = decoder.raw_decode(text, start.start())
            json.dumps(found, ensure_ascii=False).encode()  # half a surrogate pair is not text
        except (ValueError, RecursionError) as error:
            raise Unusable(f"its JSON is not valid ({error})") from None
        objects.append(found)
    return objects


def faults_of(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])


def _call(written: Any) -> dict[str, Any]:
    if isinstance(written, dict) and isinstance(written.get("function"), dict):
        written = written["function"]
    if not isinstance(written, dict):
        raise Unusable('a call must be {"name": ..., "arguments": {...}}')
    arguments = written.get("arguments") or written.get("parameters") or {}
    if isinstance(arguments, str) and re.fullmatch(r"\s*(\{\s*\}|null)?\s*", arguments):
        arguments = {}
    elif isinstance(arguments, str):
        arguments = next(iter(json_objects(arguments)), arguments)
    # Arguments beside the name would otherwise be lost without a word.
    beside = written.keys() - {"name", "arguments", "parameters", "id", "type"}
    if beside and not arguments:
        raise Unusable('a call\'s arguments belong in "arguments"')
    return {"name": written.get("name"), "arguments": arguments}
