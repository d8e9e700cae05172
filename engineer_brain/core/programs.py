"""Finds other programs on the PATH."""

import shutil
from pathlib import Path


def find_program(name: str) -> str | None:
    """Return a program's absolute path, or None. Windows looks first in the current folder, which may be a clone."""
    path = shutil.which(name)
    return path if path and Path(path).is_absolute() else None
