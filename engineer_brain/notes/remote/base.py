"""`remote.json`: what this machine and the remote last had in common, which is the base of the next merge.

A pull saves it after the files and a push before it sends, so a run that is killed is simply repeated. It lies with the
files, so a workspace that is made anew deletes nothing. Whoever saves holds the workspace's lock.
"""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import read_versioned_json
from engineer_brain.core.workspace import Workspace

FORMAT = 1
_OBJECT_ID = re.compile(r"[0-9a-f]{40}")


class Base(NamedTuple):
    commit: str
    blobs: dict[str, str]
    """Each file's blob, by path."""


def read_bases(workspace: Workspace) -> list[Base]:
    """Return the possible bases, newest first: the last push, if it arrived, and the last pull."""
    fix = "Delete it. The next pull then keeps both sides' files, as a first one does."
    return read_versioned_json(_file_of(workspace), FORMAT, _parse, fix) or []


def save_bases(workspace: Workspace, bases: list[Base]) -> None:
    text = json.dumps({"format": FORMAT, "bases": [base._asdict() for base in bases]}, indent=2, sort_keys=True)
    write_bytes(_file_of(workspace), text.encode() + b"\n")


def _file_of(workspace: Workspace) -> Path:
    return workspace.folder / "remote.json"


def _parse(fields: dict[str, Any]) -> list[Base]:
    bases = [Base(each["commit"], each["blobs"]) for each in fields["bases"]]
    for base in bases:
        if not all(map(_OBJECT_ID.fullmatch, [base.commit, *base.blobs.values()])):
            raise ValueError(base.commit)
    return bases
