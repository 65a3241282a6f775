"""Raw ECharts JSON laid over an option."""

from itertools import zip_longest
from typing import Any


def merged(base: Any, extra: Any) -> Any:
    """Objects merge by key and lists of objects by place. One object merges into each of a list."""
    if isinstance(base, dict) and isinstance(extra, dict):
        return base | {key: merged(base.get(key), value) for key, value in extra.items()}
    if _holds_objects(base) and isinstance(extra, dict):
        return [merged(item, extra) for item in base]
    if _holds_objects(extra) and (isinstance(base, dict) or _holds_objects(base)):
        pairs = zip_longest([base] if isinstance(base, dict) else base, extra, fillvalue={})
        return [merged(old, new) for old, new in pairs]
    return extra


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)
