"""The user's choices as JSON, with stand-ins for the categories, nodes and titles among them."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from nl2viz_widget.llm.sharing.secrets import Secrets

MOST_ITEMS = 30

_COLOR = re.compile(r"#[0-9a-f]{6}")


def masked_state(state: BaseModel, secrets: Secrets, names: Collection[str]) -> dict[str, Any]:
    """`names` are columns and metrics that the model has been told of."""

    def mask(value: Any, annotation: Any) -> Any:
        if isinstance(value, BaseModel):
            return {
                name: mask(getattr(value, name), field.annotation)
                for name, field in type(value).model_fields.items()
                if getattr(value, name) != field.default
            }
        if isinstance(value, dict):
            items = list(value.items())[:MOST_ITEMS]
            return {mask(key, annotation): mask(item, annotation) for key, item in items}
        if isinstance(value, list | tuple):
            return [mask(item, annotation) for item in value[:MOST_ITEMS]]
        leaves = _leaves(annotation)
        if isinstance(value, str):
            if (name := secrets.name(value, from_data=False)) != value:
                return name
            harmless = value in {"", *leaves} or value in names or bool(_COLOR.fullmatch(value))
        else:
            # A number may be data only where text could stand too: a place on an axis, say.
            harmless = value is None or isinstance(value, bool) or not leaves & {str, Any}
        return value if harmless or secrets.may_leave(value) else secrets.hide(value)

    masked: dict[str, Any] = mask(state, None)
    return masked


@cache
def _leaves(annotation: Any) -> frozenset[Any]:
    """The plain types and the `Literal` values in an annotation."""
    parts = get_args(annotation)
    if get_origin(annotation) is Literal:
        return frozenset(parts)
    return frozenset[Any]().union(*map(_leaves, parts)) if parts else frozenset([annotation])
