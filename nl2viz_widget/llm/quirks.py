"""What a server refuses. No feature of a request is needed, so each can be left out."""

import re
from collections import defaultdict
from typing import Any

from nl2viz_widget.llm.endpoint import Endpoint

Body = dict[str, Any]

# llama-cpp-python says 500 where others say 400 or 422; OpenRouter says 404 to tools.
REFUSING_STATUSES = (400, 404, 422, 500, 501)

# How a refusal names each feature, in the order in which they are given up.
_NAMED_BY = {
    "stream_options": r"stream_options|include_usage",
    "json_schema": r"json_schema|response_format|structured|grammar",
    "response_format": r"response_format|json_object|json mode",
    "temperature": r"temperature",
    "max_tokens": r"max_tokens",
    "tools": r"\btool|function.call|\bfunctions\b",
    "system": r"\bsystem\b|roles must alternate",
    "stream": r"\bstream(ing)?\b",
}
_EXTRAS = {"stream_options", "json_schema", "response_format", "temperature", "max_tokens", "tools"}

# Learnt once for each model at each endpoint.
refused_by: dict[tuple[Endpoint, str], set[str]] = defaultdict(set)


def without(features: set[str], body: Body) -> Body:
    body = {name: value for name, value in body.items() if name not in features}
    if "stream" in features:
        body.pop("stream_options", None)
    if "json_schema" in features and "response_format" in body:
        body["response_format"] = {"type": "json_object"}
    if "system" in features:
        system, first, *rest = body["messages"]
        merged = {"role": "user", "content": f"{system['content']}\n\n{first['content']}"}
        body["messages"] = [merged, *rest]
    return body


def named_in(complaint: str, body: Body) -> set[str]:
    """The first feature of this request that the complaint names."""
    for feature in _features(body):
        if re.search(_NAMED_BY[feature], complaint, re.IGNORECASE):
            return {feature}
    return set()


def extras_of(body: Body) -> set[str]:
    """What to give up when a refusal names nothing."""
    return _EXTRAS.intersection(_features(body))


def _features(body: Body) -> list[str]:
    used = {*body, body["messages"][0]["role"], body.get("response_format", {}).get("type")}
    return [feature for feature in _NAMED_BY if feature in used]
