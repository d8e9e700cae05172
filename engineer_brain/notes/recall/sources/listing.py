"""The size and times of every note, kept between searches while the folder does not change.

Asking for them is most of a search in a large folder. So a process that searches one again, such as the MCP server,
has Linux watch it. The kernel queues an event before the write returns, so no edit is missed by being recent.
"""

import hashlib
import marshal
import os
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import FileStat, stat_notes

WORTH_WATCHING = 2000  # notes
# On a network share, others write unseen.
_LOCAL_FILE_SYSTEMS = frozenset(("btrfs", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"))


@dataclass(frozen=True)
class FolderListing:
    stats: list[FileStat]
    digest: str
    warnings: list[Notice]

    @classmethod
    def of(cls, workspace: Workspace) -> "FolderListing":
        warnings: list[Notice] = []
        stats = stat_notes(workspace, warnings)
        packed = marshal.dumps(stats, 2)  # later versions vary with reference counts
        return cls(stats, hashlib.sha256(packed).hexdigest(), warnings)


class _WatchedListing:
    """A listing whose folder is watched. Raises `OSError` for a folder that could change with no event."""

    def __init__(self, workspace: Workspace) -> None:
        from inotify_simple import INotify, flags

        changes = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
        moves = flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF | flags.DELETE_SELF
        self._root = workspace.notes
        self._identity = _identity(workspace.notes)
        self._events = INotify()
        try:
            for folder in _folders_to_watch(os.fspath(workspace.notes), _local_devices()):
                self._events.add_watch(folder, changes | moves)
        except OSError:
            self._events.close()
            raise
        self.listing = FolderListing.of(workspace)

    def is_current(self) -> bool:
        """Return whether nothing has happened in the folder. Once something has, the watch is closed."""
        if self._events.read(timeout=0) or self.listing.warnings or _identity(self._root) != self._identity:
            self._events.close()
        return not self._events.closed


_lock = threading.Lock()
_watches: dict[Path, _WatchedListing | None] = {}
"""The large folders, each with its watch, or with None until it is searched again."""
_unwatchable: set[Path] = set()


def current_listing(workspace: Workspace) -> FolderListing:
    """Return the listing of the notes folder: the kept one if it is still current, and else a new one."""
    root = workspace.notes
    with _lock:
        if root in _watches:
            try:
                watched = _watches.pop(root) or _WatchedListing(workspace)
                if watched.is_current():
                    _watches[root] = watched
                    return watched.listing
            except OSError:
                _unwatchable.add(root)
        listing = FolderListing.of(workspace)
        if sys.platform == "linux" and len(listing.stats) >= WORTH_WATCHING and root not in _unwatchable:
            _watches[root] = None
        return listing


def _folders_to_watch(folder: str, devices: set[int]) -> Iterator[str]:
    """Yield the folder and those in it, each before it is read, so that one made meanwhile raises an event."""
    if Path(folder).stat().st_dev not in devices:
        raise OSError(f"{folder} is not on a local disk")
    yield folder
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if entry.name[0] != "."]
    for entry in visible:
        if entry.is_dir(follow_symlinks=False):
            yield from _folders_to_watch(entry.path, devices)
        elif entry.is_symlink() or entry.stat().st_nlink > 1:
            raise OSError(f"{entry.path} can be changed by another name")


def _local_devices() -> set[int]:
    """Return the devices whose file systems report their changes. Only Linux is watched."""
    devices: set[int] = set()
    if sys.platform != "linux":
        return devices
    for mount in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        fields = mount.split()
        file_system = fields[fields.index("-") + 1]
        if file_system in _LOCAL_FILE_SYSTEMS:
            major, minor = fields[2].split(":")
            devices.add(os.makedev(int(major), int(minor)))
    return devices


def _identity(folder: Path) -> tuple[int, int] | None:
    """Return the folder's device and inode. They change when a folder above it is swapped, which raises no event."""
    try:
        info = folder.stat()
    except OSError:
        return None
    return info.st_dev, info.st_ino
