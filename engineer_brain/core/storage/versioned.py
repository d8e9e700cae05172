"""JSON files of our own, each of which says under `format` which shape it has."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import read_text

Record = TypeVar("Record")


class DamagedError(RefusedError):
    """The file is not what we wrote."""


def read_versioned_json(path: Path, known: int, build: Callable[[dict[str, Any]], Record], fix: str) -> Record | None:
    """Return the record that `build` makes of the file's JSON, or None where there is no file.

    `known` is the newest format that `build` reads, and `fix` tells the user how to mend a damaged file.
    """
    if (text := read_text(path)) is None:
        return None
    try:
        fields = json.loads(text)
        refuse_newer_format(fields["format"], known, path)
        return build(fields)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise DamagedError(f"{path} is damaged.", fix) from error


def encode_versioned_json(version: int, fields: Mapping[str, object], indent: int | None = 2, end: str = "\n") -> bytes:
    """Return the content of a file that `read_versioned_json` reads. `end` follows the JSON, as in `print`."""
    return (json.dumps({"format": version, **fields}, indent=indent) + end).encode()


def refuse_newer_format(found: int, known: int, path: object) -> None:
    """Stop before a stored file of a later format is misread or overwritten."""
    if found > known:
        raise RefusedError(f"A newer engineer-brain wrote {path}.", "Upgrade engineer-brain.")
