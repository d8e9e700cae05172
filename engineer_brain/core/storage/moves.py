"""Remembers the user's workspace, and follows one that is renamed or moved.

An installed workspace records where it stands. One that finds itself elsewhere has moved, and the user's config folder
then keeps a forwarding address for the hooks and MCP entries that name the old place.
"""

import os
from contextlib import suppress
from pathlib import Path

from engineer_brain.core.storage.files import read_bytes, write_bytes
from engineer_brain.core.storage.versioned import DamagedError, encode_versioned_json, read_versioned_json

FORMAT = 1
_FIX = "Delete it."


class WorkspacePlaces:
    """What the user's config folder knows of where workspaces are. Each is given by its own folder inside the root."""

    def __init__(self, config_folder: Path) -> None:
        self._last = config_folder / "last-workspace"
        self._moves = config_folder / "moved-workspaces.json"

    def remembered(self) -> Path | None:
        """Return the root of the workspace that was installed last."""
        data = read_bytes(self._last)
        return Path(os.fsdecode(data)) if data else None

    def remember(self, folder: Path) -> None:
        write_bytes(self._last, os.fsencode(folder.parent))
        _record_place(folder)

    def moved_to(self, root: Path) -> Path | None:
        """Return the root at which the workspace that once stood at `root` was last seen."""
        new_root = self._read_moves().get(str(root))
        return Path(new_root) if new_root else None

    def moved_from(self, root: Path) -> list[Path]:
        """Return the roots at which the workspace of `root` once stood, the latest first."""
        return [Path(start) for start, end in self._read_moves().items() if end == str(root)]

    def follow(self, folder: Path, old_root: Path) -> None:
        """Record that the workspace of `old_root` is now that of `folder`."""
        root = folder.parent
        moves = {str(old_root): str(root)}
        for start, end in self._read_moves().items():
            moves.setdefault(start, str(root) if end == str(old_root) else end)
        moves.pop(str(root), None)
        _write(self._moves, moves=moves)
        if self.remembered() == old_root:
            write_bytes(self._last, os.fsencode(root))
        _record_place(folder)

    def _read_moves(self) -> dict[str, str]:
        def build(fields: dict[str, dict[str, str]]) -> dict[str, str]:
            return {start: os.fspath(end) for start, end in fields["moves"].items()}

        with suppress(DamagedError):
            return read_versioned_json(self._moves, FORMAT, build, _FIX) or {}
        return {}


def recorded_place(folder: Path) -> Path | None:
    """Return the root at which a workspace last saw itself. 0.1.0 recorded none."""
    with suppress(DamagedError):
        return read_versioned_json(folder / "place.json", FORMAT, lambda fields: Path(fields["root"]), _FIX)
    return None


def _record_place(folder: Path) -> None:
    if recorded_place(folder) != folder.parent:
        _write(folder / "place.json", root=str(folder.parent))


def _write(path: Path, **fields: object) -> None:
    write_bytes(path, encode_versioned_json(FORMAT, fields))
