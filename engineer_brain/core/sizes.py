"""How large a file may be. Every read is held to this before its first byte, so a refusal takes no time."""

from pathlib import Path

from engineer_brain.core.errors import RefusedError

_MB = 10**6
_BY_NAME = {"BRAIN.md": 2 * _MB, "config.toml": _MB, "inbox.md": 5 * _MB}
_ANY_OTHER = 100 * _MB


def require_size(path: Path, size: int, verb: str = "is") -> None:
    if size > (limit := _BY_NAME.get(path.name, _ANY_OTHER)):
        message = f"{path} {verb} over the limit of {limit // _MB} MB, and was left alone."
        raise RefusedError(message, "Move some of its text to another file.")
