"""`remote.json`: what this machine and the remote last had in common, which is the base of the next merge.

A pull saves it after the files, having first noted its merges, and a push before it sends. So a run that is killed is
simply repeated. It lies with the files, so a workspace that is made anew deletes nothing. Whoever saves holds the
workspace's lock.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import DamagedError, read_versioned_json
from engineer_brain.core.workspace import Workspace

FORMAT = 1
_FIX = "Delete it. The next pull then keeps both sides' files, as a first one does."
_OBJECT_ID = re.compile(r"[0-9a-f]{40}")


class Base(NamedTuple):
    commit: str
    blobs: dict[str, str]
    """Each file's blob, by path."""


class PendingMerge(NamedTuple):
    """A merge that a pull was about to write. If the file holds its result, it must not be merged a second time."""

    path: str
    commit: str
    remote_blob: str
    merged_blob: str


def read_bases(workspace: Workspace) -> list[Base]:
    """Return the possible bases, newest first: the last push, if it arrived, and the last pull."""
    return read_versioned_json(_file_of(workspace), FORMAT, _parse, _FIX) or []


def read_pending_merges(workspace: Workspace) -> list[PendingMerge]:
    """Return the merges of a pull that did not finish."""
    return read_versioned_json(_file_of(workspace), FORMAT, _parse_merges, _FIX) or []


def save_bases(workspace: Workspace, bases: list[Base], pending: Sequence[PendingMerge] = ()) -> None:
    fields = {
        "format": FORMAT,
        "bases": [base._asdict() for base in bases],
        "pending": [merge._asdict() for merge in pending],
    }
    write_bytes(_file_of(workspace), json.dumps(fields, indent=2, sort_keys=True).encode() + b"\n")


def forget_base_of(workspace: Workspace, path: str) -> None:
    """Let the next pull keep both sides' text of this file, as a first one does. Takes the workspace's lock."""
    with workspace.lock(), suppress(DamagedError):  # a pull reports the damage
        if bases := read_bases(workspace):
            for base in bases:
                base.blobs.pop(path, None)
            save_bases(workspace, bases, read_pending_merges(workspace))


def _file_of(workspace: Workspace) -> Path:
    return workspace.folder / "remote.json"


def _parse(fields: dict[str, Any]) -> list[Base]:
    bases = [Base(each["commit"], each["blobs"]) for each in fields["bases"]]
    for base in bases:
        _check_ids(base.commit, *base.blobs.values())
    return bases


def _parse_merges(fields: dict[str, Any]) -> list[PendingMerge]:
    merges = [PendingMerge(**each) for each in fields.get("pending", [])]
    for merge in merges:
        _check_ids(merge.commit, merge.remote_blob, merge.merged_blob)
    return merges


def _check_ids(*ids: str) -> None:
    if not all(map(_OBJECT_ID.fullmatch, ids)):
        raise ValueError(ids[0])
