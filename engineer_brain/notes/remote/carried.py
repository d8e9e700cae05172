"""Which files travel, and in which form. Paths are from `.engineer-brain/`, with forward slashes."""

import hashlib
import os
import re
import sys
from collections.abc import Collection
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import TextFile, decode_for_display, read_bytes
from engineer_brain.core.text.escaping import one_line, with_lf
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import GENERATED, LARGEST_NOTE, is_generated
from engineer_brain.notes.links import SUFFIXES
from engineer_brain.notes.remote.brain_text import BRAIN, hand_written, with_own_parts

FOLDERS = ("notes", "library")
FILES = (BRAIN, "highlights.toml")
LARGEST_ATTACHMENT = 25 * 10**6
LARGEST_TOTAL = 500 * 10**6
MOST_FILES = 50_000

_LITTER = ("__pycache__", "thumbs.db", "desktop.ini")
_UNFIT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
_UNFIT_ON_WINDOWS = re.compile(r'[:*?"<>|]|[. ](?:/|$)')


def is_carried(path: str) -> bool:
    """Return whether a file at this path travels. All else stays, such as settings, logins, caches and proposals."""
    top, *rest = path.split("/")
    if not rest:
        return top in FILES
    return top in FOLDERS and not any(_stays(name) for name in rest)


def is_text(path: str) -> bool:
    """Return whether the file is merged line by line. Any other travels byte for byte."""
    return path.lower().endswith((*SUFFIXES, ".toml"))


def local_files(workspace: Workspace) -> dict[str, int]:
    """Return the size of each file that travels. Links inside the folders are listed, and never followed."""
    sizes = {}
    pending = [name for name in (*FOLDERS, *FILES) if os.path.lexists(workspace.folder / name)]
    while pending:
        path = pending.pop()
        file = workspace.folder / path
        try:
            if path in FOLDERS or (file.is_dir() and not file.is_symlink()):
                pending += [f"{path}/{child.name}" for child in file.iterdir() if not _stays(child.name)]
            elif path.removeprefix("notes/") not in GENERATED or not is_generated(file):
                sizes[path] = file.lstat().st_size
        except OSError as error:  # its files must not be taken for deleted
            fix = "Check its permissions, and where a link leads."
            raise RefusedError(f"Cannot read {one_line(str(file))}: {error.strerror}.", fix) from error
    return sizes


def locate(workspace: Workspace, path: str) -> Path:
    """Return the file for a carried path. Raises `RefusedError` if its name is unfit, or a link is on the way.

    The two folders and two files may themselves be links, as they are for someone who keeps them with their dotfiles.
    """
    if _UNFIT_IN_A_NAME.search(path) or (sys.platform == "win32" and _UNFIT_ON_WINDOWS.search(path)):
        raise RefusedError(f"{one_line(path)} has a name that not every machine can use.", "Rename it.")
    top, _, rest = path.partition("/")
    expected = Path(os.path.realpath(workspace.folder / top), rest)
    if Path(os.path.realpath(expected)) != expected:
        raise RefusedError(f"{path} is a link, or lies behind one.", "Put the file or folder itself there.")
    return workspace.folder / path


def read_local(workspace: Workspace, path: str, size: int) -> bytes | None:
    """Return the bytes of a file that was listed with this size."""
    file = locate(workspace, path)
    require_portable_size(path, size)
    return read_bytes(file)


def require_portable_size(path: str, size: int) -> None:
    if size > _size_limit(path):
        raise RefusedError(f"{path} is over the limit of {_size_limit(path) // 10**6} MB.", "Split or shrink it.")


def require_portable_total(sizes: Collection[tuple[str, int]], where: str) -> None:
    """Raise `RefusedError` if these paths and sizes are too much to carry. A file that is itself too large stays."""
    total = sum(size for path, size in sizes if size <= _size_limit(path))
    if len(sizes) > MOST_FILES or total > LARGEST_TOTAL:
        message = f"{where} has over {MOST_FILES:,} files or {LARGEST_TOTAL // 10**6} MB to carry."
        raise RefusedError(message, "Move large attachments out of the notes folder.")


def travelling_form(path: str, data: bytes) -> bytes:
    """Return the file as the remote holds it. Text is UTF-8 with LF ends, so that how it was saved is no change."""
    if not is_text(path):
        return data
    TextFile.decode(data, path)  # refuses what cannot be written back without loss
    text = decode_for_display(data)
    if path == BRAIN:
        text = hand_written(text)
    return text.encode()


def local_form(path: str, travelling: bytes, current: bytes | None) -> bytes:
    """Return the bytes to write in place of `current`, whose encoding and line ends they keep."""
    if current is None or not is_text(path):
        return travelling
    file = TextFile.decode(current, path)
    text = travelling.decode()
    if path == BRAIN:
        text = with_own_parts(text, with_lf(file.text))
    return file.rewritten(text)


def blob_id(data: bytes) -> str:
    """Return the id that git gives these bytes."""
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _size_limit(path: str) -> int:
    return LARGEST_NOTE if is_text(path) else LARGEST_ATTACHMENT


def _stays(name: str) -> bool:
    return not name or name.startswith(".") or name.lower() in _LITTER
