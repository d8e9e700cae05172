"""One entry of a JSON or TOML settings file, edited by splicing so that every other byte stays.

JSON may hold comments and trailing commas. Each function raises `ValueError`, with a message that starts "line N:",
for text that cannot be parsed or a path that runs through something that is no table.
"""

from typing import Any, Protocol

from engineer_brain.delivery.settings_files import json_text, toml_text
from engineer_brain.delivery.settings_files.shared import Keys

__all__ = ["get", "put", "take"]


class _Format(Protocol):
    def get(self, text: str, path: Keys) -> object | None: ...
    def put(self, text: str, path: Keys, value: dict[str, Any]) -> str: ...
    def take(self, text: str, path: Keys, prune: int) -> str: ...


_FORMATS: dict[str, _Format] = {"json": json_text, "toml": toml_text}


def get(text: str, format: str, path: Keys) -> object | None:
    """The value as plain dicts, lists and scalars, or None where there is none."""
    return _FORMATS[format].get(text, path)


def put(text: str, format: str, path: Keys, value: dict[str, Any]) -> str:
    """Add the entry, with any enclosing tables that are missing, or replace the one that is there."""
    return _FORMATS[format].put(text, path, value)


def take(text: str, format: str, path: Keys, *, prune: int = 0) -> str:
    """Remove the entry, then up to `prune` enclosing tables that are left empty.

    This undoes a `put` that added the entry byte for byte, given the number of enclosing tables that it had to add.
    """
    return _FORMATS[format].take(text, path, prune)
