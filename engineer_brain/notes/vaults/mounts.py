"""The folders that `recall` reads beside the notes. The list is this machine's, so no file in a clone can add to it."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.records.serialization import from_dict
from engineer_brain.core.storage.files import write_private
from engineer_brain.core.storage.locks import private_write_lock
from engineer_brain.core.storage.versioned import encode_versioned_json, read_versioned_json
from engineer_brain.core.workspace import FOLDER, user_config_folder
from engineer_brain.notes.folder import NoteFile, is_generated
from engineer_brain.notes.links import SUFFIXES
from engineer_brain.notes.vaults.settings import SETTINGS_FOLDERS, excluded_paths

FORMAT = 1
MOST_NOTES = 20_000
MOST_BYTES = 200 * 10**6
MOST_ENTRIES = 100_000
"""How many files and folders of any type a mount may hold."""


@dataclass(frozen=True)
class Mount:
    name: str
    path: str

    @property
    def notes(self) -> Path:
        """The folder that is read: another brain's notes, or else the mount's own."""
        folder = Path(self.path)
        if folder.name == FOLDER:
            return folder / "notes"
        if os.path.isdir(folder / FOLDER):  # noqa: PTH112 - never raises
            return folder / FOLDER / "notes"
        return folder

    def files(self, warnings: list[Notice]) -> list[NoteFile]:
        """Return its notes' files. Raises `RefusedError` if the folder is missing, or once it proves too large."""
        if not os.path.isdir(self.path):  # noqa: PTH112
            fix = f"Connect it again, or run `engineer-brain mount remove {self.name}`."
            raise RefusedError(f"The mount {self.name} is missing: {self.path} is no folder.", fix)
        files = []
        size = 0
        for count, (path, info) in enumerate(_walk(self.notes, warnings), 1):
            if info:
                files.append(NoteFile(path, info.st_size, info.st_mtime_ns, info.st_ctime_ns))
                size += info.st_size
            if count > MOST_ENTRIES or len(files) > MOST_NOTES or size > MOST_BYTES:
                limits = f"{MOST_NOTES:,} notes, {MOST_BYTES // 10**6} MB of them, or {MOST_ENTRIES:,} files in all"
                raise RefusedError(f"{self.path} holds more than {limits}.", "Mount a folder inside it.")
        return files


def read_mounts() -> list[Mount]:
    def build(fields: dict[str, Any]) -> list[Mount]:
        return [from_dict(Mount, each) for each in fields["mounts"]]

    return read_versioned_json(_file(), FORMAT, build, "Mend it, or delete it and mount the folders again.") or []


@contextmanager
def changing_mounts() -> Iterator[list[Mount]]:
    """Yield the mounts under a lock, and save the list as the block leaves it."""
    with private_write_lock(_file().parent):
        mounts = read_mounts()
        yield mounts
        fields = {"mounts": [asdict(mount) for mount in mounts]}
        write_private(_file(), encode_versioned_json(FORMAT, fields, indent=1))


def _file() -> Path:
    return user_config_folder() / "mounts" / "mounts.json"


def _walk(root: Path, warnings: list[Notice]) -> Iterator[tuple[str, os.stat_result | None]]:
    """Yield the path of each file and folder, with its details if it is a note.

    Unlike in the user's own notes, no link is followed: whoever wrote the folder must not choose what else is read.
    """

    def warn(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            warnings.append(
                Notice("mount", f"Cannot read {error.filename}: {error.strerror}.", "Check its permissions.")
            )

    excluded: set[str] = set()
    for folder, subfolders, names in os.walk(root, onerror=warn):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        if not SETTINGS_FOLDERS.isdisjoint(subfolders):
            excluded.update(prefix + path for path in excluded_paths(Path(folder), warnings))
        subfolders[:] = [
            name for name in subfolders if name[0] != "." and name != "node_modules" and prefix + name not in excluded
        ]
        yield prefix, None
        for name in names:
            yield prefix + name, None if prefix + name in excluded else _note_details(folder, name)


def _note_details(folder: str, name: str) -> os.stat_result | None:
    if name[0] == "." or not name.lower().endswith(SUFFIXES):
        return None
    file = Path(folder, name)
    with suppress(OSError):
        info = file.lstat()
        if stat.S_ISREG(info.st_mode) and not is_generated(file):
            return info
    return None
