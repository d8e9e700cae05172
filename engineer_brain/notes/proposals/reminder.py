"""Counts what waits for review. A list in the cache spares `sync` from reading every note."""

import json
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes, write_bytes
from engineer_brain.core.storage.versioned import read_versioned_json
from engineer_brain.core.workspace import Workspace

_FORMAT = 1
_CACHE_FILE = "waiting.json"
_WAITING_STATUS = re.compile(r"^\W*status\W+(?:draft|pending)\b", re.IGNORECASE | re.MULTILINE)


def count_waiting(workspace: Workspace, *, read_only: bool = False) -> int:
    """Return how many proposals and assistants' drafts wait. With `read_only`, the cache is neither used nor made."""
    try:
        if read_only:
            return len(_waiting_files(workspace))
        files = _listed_files(workspace)
        if files is None:
            files = list_waiting(workspace)
        return sum(_seems_to_wait(workspace.folder / file) for file in files)  # some may have been decided since
    except (RefusedError, OSError):  # `review` says what cannot be read
        return 0


def list_waiting(workspace: Workspace) -> list[str]:
    """Find the files that wait, keep their list for `count_waiting`, and return it. Call it after adding to them."""
    files = []
    with suppress(RefusedError, OSError):
        files = _waiting_files(workspace)
        if files != _listed_files(workspace):
            write_bytes(workspace.cache / _CACHE_FILE, json.dumps({"format": _FORMAT, "files": files}).encode())
    return files


def _listed_files(workspace: Workspace) -> list[str] | None:
    try:
        return read_versioned_json(workspace.cache / _CACHE_FILE, _FORMAT, lambda it: list(map(str, it["files"])), "")
    except RefusedError:
        return None


def _seems_to_wait(file: Path) -> bool:
    return file.is_file() and bool(_WAITING_STATUS.search(decode_for_display(read_bytes(file) or b"")))


def _waiting_files(workspace: Workspace) -> list[str]:
    """Return the files that wait, from our folder. What parses them is only loaded if any seems to."""
    if not any(map(_seems_to_wait, chain(workspace.folder.glob("proposals/*.json"), workspace.notes.rglob("*.md")))):
        return []
    from engineer_brain.notes.drafts import assistants_drafts
    from engineer_brain.notes.privacy import private_notes
    from engineer_brain.notes.proposals.store import ProposalStore

    with private_notes(shown=True):  # the list is for the user, whoever renews it
        drafts = [f"notes/{note.path}" for note in assistants_drafts(workspace)]
        return drafts + [f"proposals/{proposal.id}.json" for proposal in ProposalStore(workspace).pending()]
