"""The tools that a model may call: as function schemas, and in words for servers without any."""

import json
from dataclasses import dataclass
from typing import Any

from nl2viz_widget.core.tools import Tool, Toolbox
from nl2viz_widget.llm.sharing import Shared

Schema = dict[str, Any]

# They are checked when a call is applied, and would only lengthen each prompt.
_UNSAID = {"title", "maxLength", "maxItems", "$defs"}


@dataclass(frozen=True)
class Offer:
    names: frozenset[str]
    schemas: tuple[Schema, ...]
    lines: tuple[Shared, ...]


_offers: dict[int, Offer] = {}


def offer(toolbox: Toolbox[Any]) -> Offer:
    """Toolboxes last as long as the process, so each is described once."""
    if id(toolbox) not in _offers:
        tools = [(tool, _parameters(tool)) for tool in toolbox.values() if tool.for_model]
        _offers[id(toolbox)] = Offer(
            frozenset(tool.name for tool, _ in tools),
            tuple(_function(*pair) for pair in tools),
            tuple(_line(*pair) for pair in tools),
        )
    return _offers[id(toolbox)]


def _parameters(tool: Tool[Any]) -> Schema:
    schema = tool.arguments.model_json_schema()
    return _plain(schema, schema.get("$defs", {}))


def _plain(schema: Schema, definitions: Schema) -> Schema:
    """Without references, which not every server follows, and without what says nothing."""
    if reference := schema.get("$ref"):
        return _plain(definitions[reference.rpartition("/")[2]], definitions)
    plain = {key: value for key, value in schema.items() if key not in _UNSAID}
    if "properties" in plain:
        plain["properties"] = {k: _plain(v, definitions) for k, v in plain["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(plain.get(key), dict):
            plain[key] = _plain(plain[key], definitions)
    options = [_plain(option, definitions) for option in plain.pop("anyOf", ())]
    if plain.get("default", "") is None:  # leaving the argument out says the same as null
        del plain["default"]
        options = [option for option in options if option.get("type") != "null"]
    return plain | ({"anyOf": options} if len(options) > 1 else next(iter(options), {}))


def _function(tool: Tool[Any], parameters: Schema) -> Schema:
    summary = " ".join(tool.description.split("\n\n")[0].split())
    function = {"name": tool.name, "description": summary, "parameters": parameters}
    return {"type": "function", "function": function}


def _line(tool: Tool[Any], parameters: Schema) -> Shared:
    return Shared(f"{tool.name}({_fields(parameters)}): {' '.join(tool.description.split())}")


def _fields(schema: Schema) -> str:
    return ", ".join(
        f"{name}{'' if name in schema.get('required', ()) else '?'}: {_type(field)}"
        for name, field in schema["properties"].items()
    )


def _type(schema: Schema) -> str:
    if "anyOf" in schema:
        return "|".join(map(_type, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return "|".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
    if "properties" in schema:
        return f"{{{_fields(schema)}}}"
    if items := schema.get("prefixItems") or (schema.get("items") and [schema["items"]]):
        return f"[{', '.join(map(_type, items))}]"
    return str(schema.get("type", "any"))
