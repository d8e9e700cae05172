"""Counts what waits for review. A list in the cache spares `sync` from reading every note."""

import json
import re
from contextlib import suppress
from datetime import date
from itertools import chain
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes, write_bytes
from engineer_brain.core.storage.versioned import read_versioned_json
from engineer_brain.core.workspace import Workspace

_FORMAT = 1
_CACHE_FILE = "waiting.json"
_WAITING_STATUS = re.compile(r"^\W*status\W+(?:draft|pending)\b", re.IGNORECASE | re.MULTILINE)
_LAST_DAY = re.compile(r"^until\W+(\d{4}-\d\d-\d\d)", re.MULTILINE)


def count_waiting(workspace: Workspace, today: date, *, read_only: bool = False) -> int:
    """Return how many proposals and assistants' drafts wait. With `read_only`, the cache is neither used nor made."""
    try:
        files = None if read_only else _listed_files(workspace)
        if files is None:
            files = _find_waiting(workspace, today)
            if not read_only:
                _keep_list(workspace, files)
        return sum(_seems_to_wait(workspace.folder / file, today) for file in files)  # some may be decided since
    except (RefusedError, OSError):  # `review` says what cannot be read
        return 0


def list_waiting(workspace: Workspace) -> None:
    """Find the files that wait, and keep their list for `count_waiting`. Call it after adding to them."""
    with suppress(RefusedError, OSError):
        _keep_list(workspace, _waiting_files(workspace))


def _keep_list(workspace: Workspace, files: list[str]) -> None:
    with suppress(RefusedError, OSError):
        if files != _listed_files(workspace):
            write_bytes(workspace.cache / _CACHE_FILE, json.dumps({"format": _FORMAT, "files": files}).encode())


def _listed_files(workspace: Workspace) -> list[str] | None:
    try:
        return read_versioned_json(workspace.cache / _CACHE_FILE, _FORMAT, lambda it: list(map(str, it["files"])), "")
    except RefusedError:
        return None


def _seems_to_wait(file: Path, today: date) -> bool:
    """Return whether the file says that it is a draft or pending, and has not expired."""
    if not file.is_file():
        return False
    text = decode_for_display(read_bytes(file) or b"")
    last_day = _LAST_DAY.search(text)
    if last_day and last_day[1] < today.isoformat():
        return False
    return bool(_WAITING_STATUS.search(text))


def _find_waiting(workspace: Workspace, today: date) -> list[str]:
    """Return `_waiting_files`, but load what parses them only if any file seems to wait."""
    files = chain(workspace.folder.glob("proposals/*.json"), workspace.notes.rglob("*.md"))
    return _waiting_files(workspace) if any(_seems_to_wait(file, today) for file in files) else []


def _waiting_files(workspace: Workspace) -> list[str]:
    """Return the paths, from our folder, of the undecided drafts and proposals."""
    from engineer_brain.notes.drafts import assistants_drafts
    from engineer_brain.notes.privacy import private_notes
    from engineer_brain.notes.proposals.store import ProposalStore

    with private_notes(shown=True):  # the list is for the user, whoever renews it
        drafts = [f"notes/{note.path}" for note in assistants_drafts(workspace)]
        return drafts + [f"proposals/{proposal.id}.json" for proposal in ProposalStore(workspace).pending()]
