"""Records in JSON files that carry a format version."""

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from engineer_brain.core.documents import to_dict
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.files import read_bytes

Record = TypeVar("Record")

FORMAT = 1


class DamagedError(RefusedError):
    """The file is not what we wrote."""


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def parse(kind: type[Record], data: bytes | str) -> Record:
    """Raises `ValueError`. Keys that the record lacks are ignored."""
    record: Record = _adapter(kind).validate_json(data)  # type: ignore[arg-type]
    return record


def encode(record: object) -> bytes:
    return (json.dumps({"format": FORMAT, **to_dict(record)}, indent=1, ensure_ascii=False) + "\n").encode()


def load(kind: type[Record], path: Path) -> Record | None:
    """None where there is no file."""
    if (data := read_bytes(path)) is None:
        return None
    try:
        if json.loads(data)["format"] > FORMAT:
            raise RefusedError(f"A newer team-brain wrote {path}.", "Upgrade engineer-brain.")
        return parse(kind, data)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise DamagedError(f"{path} is damaged.", "Mend it, or move it away.") from None
