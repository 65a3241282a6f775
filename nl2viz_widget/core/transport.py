"""Values on their way to the browser: numpy arrays become binary buffers."""

from typing import Any

import numpy as np


def pack(value: Any) -> Any:
    """JSON with bytes in it, which travel as buffers. js/shell/transport.ts unpacks it."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in "biuf":
            return value.tolist()
        return {"$array": (array := _typed(value)).dtype.name, "bytes": array.tobytes()}
    if isinstance(value, dict):
        return {key: pack(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [pack(item) for item in value]
    return value


def _typed(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """JavaScript has no arrays of booleans, and its 64-bit integers do not mix with numbers."""
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    return array.astype(np.float64, copy=False) if array.itemsize == 8 else array


def lift_buffers(value: Any, buffers: list[bytes]) -> Any:
    """For a custom message, whose buffers travel beside it: each is replaced by its index."""
    if isinstance(value, bytes):
        buffers.append(value)
        return {"$buffer": len(buffers) - 1}
    if isinstance(value, dict):
        return {key: lift_buffers(item, buffers) for key, item in value.items()}
    if isinstance(value, list):
        return [lift_buffers(item, buffers) for item in value]
    return value
