"""Tells a run that the system's scheduler started from one that a person did, and a workspace that has jobs."""

import os
from pathlib import Path

from engineer_brain.core.workspace import Workspace

VARIABLE = "ENGINEER_BRAIN_SCHEDULED"


def is_scheduled() -> bool:
    """Return whether this is a scheduled run, whose output nobody reads before it takes effect."""
    return os.environ.get(VARIABLE, "").strip() == "1"


def schedule_mark(workspace: Workspace) -> Path:
    """Return the empty file that a workspace has while it has jobs. It spares all others a look for them."""
    return workspace.folder / "scheduled"
