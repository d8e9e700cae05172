"""Finds the conflicts that merges have left in the workspace's files."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from engineer_brain.core.errors import BrainError
from engineer_brain.core.storage.files import decode_for_display
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.remote import carried
from engineer_brain.notes.remote.text_merge import conflict_lines

_COPY_STEM = re.compile(r".+-conflict-[0-9a-f]{7}")


def unresolved_files(workspace: Workspace) -> list[str]:
    """Return the paths of the files that have a marked conflict, or are the other machine's version of a file."""
    paths = []
    for path, size in sorted(carried.local_files(workspace).items()):
        if _COPY_STEM.fullmatch(PurePosixPath(path).stem):
            paths.append(path)
        elif carried.is_text(path):
            with suppress(BrainError):  # such as a link, which is never merged
                text = decode_for_display(carried.read_local(workspace, path, size) or b"")
                if conflict_lines(text):
                    paths.append(path)
    return paths
