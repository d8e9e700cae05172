"""BRAIN.md as it travels: with empty blocks, and without the workspace's path."""

import re

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.brain.layout import block_bodies, place_blocks
from engineer_brain.core.storage.files import decode_for_display
from engineer_brain.core.text.markers import find_blocks, replace_bodies
from engineer_brain.core.workspace import Workspace

BRAIN = "BRAIN.md"
_WORKSPACE_LINE = re.compile(r"^[-*+] +(?:\*\*|__)Workspace:?(?:\*\*|__).*", re.MULTILINE)
_NO_WORKSPACE = "- **Workspace:** [This machine's folder]"


def hand_written(text: str) -> str:
    """Return the parts that travel. Raises `RefusedError` for broken markers."""
    emptied = replace_bodies(text, dict.fromkeys(find_blocks(text, BRAIN), ""), "\n", BRAIN)
    return _WORKSPACE_LINE.sub(_NO_WORKSPACE, emptied, count=1)


def with_own_parts(text: str, own: str) -> str:
    """Return `text` with the blocks and the workspace's path that `own`, this machine's BRAIN.md, has."""
    if line := _WORKSPACE_LINE.search(own):
        text = text.replace(_NO_WORKSPACE, line[0], 1)
    bodies = block_bodies(own, BRAIN)
    if bodies.keys() <= find_blocks(text, BRAIN).keys():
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
