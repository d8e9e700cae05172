"""How the client keeps its files: as JSON records that carry a format version, in private folders with a lock."""

import json
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import TypeVar

from engineer_brain.core.records.serialization import from_dict, to_dict
from engineer_brain.core.storage.locks import private_write_lock
from engineer_brain.core.storage.versioned import read_versioned_json

Record = TypeVar("Record")

FORMAT = 1


def encode_record(record: object) -> bytes:
    """Return the content of the file that stores a dataclass."""
    document = {"format": FORMAT, **to_dict(record)}
    return (json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()


def load_record(record_type: type[Record], path: Path) -> Record | None:
    """Return the record stored at `path`, or None if there is no file."""
    return read_versioned_json(path, FORMAT, partial(from_dict, record_type), "Mend it, or move it away.")


def lock_folder(folder: Path) -> AbstractContextManager[None]:
    """Return the write lock of a folder, which it creates for its owner alone.

    The lock is not re-entrant, and is never held across a request.
    """
    return private_write_lock(folder, "team-brain")
