"""BRAIN.md as it travels: without what was measured, and without the workspace's path."""

import re

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.brain.layout import block_bodies, place_blocks
from engineer_brain.core.storage.files import decode_for_display, split_lines
from engineer_brain.core.text.markers import replace_bodies
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.remote.line_merge import merge_lines

BRAIN = "BRAIN.md"
_WORKSPACE_LINE = re.compile(r"^[-*+] +(?:\*\*|__)Workspace:?(?:\*\*|__).*", re.MULTILINE)
_NO_WORKSPACE = "- **Workspace:** [This machine's folder]"
_LOG = "log"
"""The one block in which the user writes too."""
_MEASURED_ENTRY = re.compile(r"[-*+] +\d{4}-\d\d-\d\d: (?:Log begun, at|First commit in|Reached Strong in) ")


def hand_written(text: str) -> str:
    """Return the parts that travel. Raises `RefusedError` for broken markers."""
    bodies = block_bodies(text, BRAIN)
    kept = dict.fromkeys(bodies, "") | {_LOG: "".join(_written_entries(bodies.get(_LOG, "")))}
    emptied = replace_bodies(text, kept, "\n", BRAIN)
    return _WORKSPACE_LINE.sub(_NO_WORKSPACE, emptied, count=1)


def with_own_parts(text: str, own: str) -> str:
    """Return `text` with the blocks and the workspace's path that `own`, this machine's BRAIN.md, has."""
    if line := _WORKSPACE_LINE.search(own):
        text = text.replace(_NO_WORKSPACE, line[0], 1)
    bodies = block_bodies(own, BRAIN)
    arriving = block_bodies(text, BRAIN)
    if _LOG in bodies and _LOG in arriving:
        bodies[_LOG] = _log_with(bodies[_LOG], _written_entries(arriving[_LOG]))
    if bodies.keys() <= arriving.keys():
        return replace_bodies(text, bodies, "\n", BRAIN)
    return place_blocks(text, bodies, "\n", BRAIN)


def first_draft(workspace: Workspace) -> bytes | None:
    """Return what travels of the BRAIN.md that `update` created here, or None if it created none.

    It is the base of the first merge, so that an unfilled prompt gives way to the other machine's answer.
    """
    history = HistoryStore(workspace)
    versions = list(history.versions(workspace.brain))
    if not versions or versions[-1].by_user:
        return None
    return hand_written(decode_for_display(history.read(versions[-1]))).encode()


def _written_entries(log: str) -> list[str]:
    """Return the lines of the Learning Log that the user typed, or that came from their notes."""
    return _unpadded("".join(line for line in split_lines(log) if not _MEASURED_ENTRY.match(line)))


def _log_with(log: str, entries: list[str]) -> str:
    """Return this machine's log with `entries` in place of its written ones. The measured ones keep their places."""
    own_entries = _written_entries(log)
    if entries == own_entries:
        return log
    return "".join(["\n", *merge_lines(own_entries, entries, _unpadded(log)), "\n"])


def _unpadded(text: str) -> list[str]:
    """Return the lines, without the empty ones at either end."""
    return split_lines(text.strip("\n") + "\n") if text.strip() else []
