"""Checks decoded JSON against a sample of its shape, without the start-up cost of pydantic."""

from typing import Any


def require_shape(value: Any, shape: Any) -> None:
    """Raises `TypeError` or `KeyError` on a mismatch. Keys that the shape does not name may hold anything.

    A shape is a type, `[shape]` for a list, `{key: shape}` for a record, or `{str: shape}` for a table.
    """
    kind = type(shape) if isinstance(shape, list | dict) else shape
    if not isinstance(value, kind):
        raise TypeError(f"{value!r} is not {kind}")
    if isinstance(shape, list):
        for item in value:
            require_shape(item, shape[0])
    elif isinstance(shape, dict):
        for key in value if str in shape else shape:
            require_shape(value[key], shape[str if str in shape else key])
