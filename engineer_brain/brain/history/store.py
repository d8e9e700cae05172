"""Every version of the files we write, in a bare repository of our own.

A commit holds only the files that it records, so its cost does not grow with the history.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import pygit2

from engineer_brain.brain.history.failures import explain_failure
from engineer_brain.brain.history.index import FILE_LINE, VersionIndex, version_id
from engineer_brain.brain.history.objects import (
    load_commit,
    load_object,
    remove_temporary_files,
    store_blobs,
    store_object,
)
from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import refuse_newer_format
from engineer_brain.core.warnings import warn
from engineer_brain.core.workspace import Workspace

FORMAT = 1
_FORMAT_KEY = "engineer-brain.format"
_BRANCH = "refs/heads/main"
_PROGRAM_AUTHOR = "engineer-brain"
_USER_AUTHOR = "you"
_SELECT = "SELECT id, time, entry, author, note, together, blob FROM versions"
_EARLIEST_FILE_TIME = 10**6  # an earlier one was zeroed by an archive or a build tool
USERS_EDITS = "your edits"
MOST_LISTED_TOGETHER = 5
"""The most files recorded at once that a listing shows one by one. More become one line."""


@dataclass(frozen=True)
class FileVersion:
    """One recorded state of one file."""

    id: str
    time: datetime
    path: str
    """The path from the workspace, or the whole path of a file outside it."""
    by_user: bool
    why: str
    together: int
    """How many files were recorded at once, this one included."""
    content: str = field(repr=False, metadata={"exclude": True})
    """The `content_id` of its bytes."""


class FileContent(NamedTuple):
    """A file to record."""

    path: Path
    data: bytes
    saved: float | None = None
    """When it was written, if that was before now."""


def content_id(data: bytes) -> str:
    """Return the id that git gives these bytes."""
    return str(pygit2.hash(data))


class HistoryStore:
    """Records and reads the versions of a workspace's files. Whoever records holds the workspace's lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repo: pygit2.Repository | None = None

    def record(self, path: Path, data: bytes, why: str, *, by_user: bool = False, saved: float | None = None) -> str:
        """Keep `data` as the newest version of `path`, unless it already is, and return that version's id."""
        if self._repo is None:
            self._save_index()
        latest = self._select("WHERE entry = ? ORDER BY number DESC LIMIT 1", self._entry_name(path))
        if latest and latest[0].content == content_id(data):
            with self._explain_errors():
                store_blobs(self._open(), [data])  # mends the blob, if it was lost or damaged
            return latest[0].id
        return self.record_all([FileContent(path, data, saved)], why, by_user=by_user)[0]

    def record_written(self, path: Path, data: bytes, why: str, *, by_user: bool = False) -> str | None:
        """Record a file that has just been written. If the history fails, warn and return None: the write stands."""
        try:
            return self.record(path, data, why, by_user=by_user)
        except RefusedError as error:
            message = f"{self._workspace.name_of(path)} was written, but no version of it was saved. {error.message}"
            warn(Notice("history", message, error.fix))
            return None

    def keep_edits(self, path: Path, data: bytes, saved: float | None = None) -> str:
        """Record a file as the user left it, before we write to it, and return that version's id."""
        return self.record(path, data, USERS_EDITS, by_user=True, saved=saved)

    def record_all(self, files: Sequence[FileContent], why: str, *, by_user: bool = False) -> list[str]:
        """Record a new version of each of these distinct files in one commit, and return their ids."""
        if not files:
            return []
        with self._explain_errors():
            repo = self._open_if_exists() or self._create()
            now = int(time.time())
            remove_temporary_files(repo)
            head = _head(repo)
            parents = [head.id] if head else []
            entries = [self._entry_name(file.path) for file in files]
            tree = _store_tree(repo, entries, files)
            message = _commit_message(why, entries, files, now)
            author = pygit2.Signature(_USER_AUTHOR if by_user else _PROGRAM_AUTHOR, "engineer-brain@localhost", now, 0)
            commit = store_object(repo, partial(repo.create_commit, None, author, author, message, tree, parents))
            # Our own lock covers this write. git's lock file would outlive a killed run and block the next.
            write_bytes(self._workspace.history / _BRANCH, f"{commit}\n".encode())
            VersionIndex(repo).save(repo[commit].peel(pygit2.Commit))
            return [version_id(commit, entry) for entry in entries]

    def versions(self, path: Path | None = None) -> Iterator[FileVersion]:
        """Return the versions of one file, or of all, newest first."""
        if path is None:
            return iter(self._select("ORDER BY number DESC"))
        return iter(self._select("WHERE entry = ? ORDER BY number DESC", self._entry_name(path)))

    def previous(self, version: FileVersion) -> FileVersion | None:
        """Return the version of the same file before this one, if there is one."""
        for newer, older in pairwise(self.versions(self._workspace.root / version.path)):
            if newer == version:
                return older
        return None

    def overview(self) -> list[FileVersion]:
        """Return all versions, newest first. Of over `MOST_LISTED_TOGETHER` recorded at once, only the first is."""
        return self._select("WHERE place = 0 OR together <= ? ORDER BY number DESC", MOST_LISTED_TOGETHER)

    def versions_under(self, folder: Path) -> list[FileVersion]:
        """Return the versions of every file in a folder, oldest first."""
        return self._select("WHERE instr(entry, ?) = 1 ORDER BY number", f"{self._entry_name(folder)}%2F")

    def newest_contents(self) -> dict[str, str]:
        """Return the `content_id` of each file's newest version, by `FileVersion.path`."""
        rows = self._query("SELECT entry, blob FROM versions ORDER BY number")
        return {_path_of(entry): blob for entry, blob in rows}

    def find(self, prefix: str) -> FileVersion:
        """Return the one version whose id starts with `prefix`."""
        found = []
        if prefix.isalnum():
            found = self._select("WHERE instr(id, ?) = 1 LIMIT 2", prefix.lower())
        if len(found) != 1:
            problem = "More than one version starts with" if found else "There is no version"
            raise InputError(f"{problem} '{prefix}'.", "Take an id from `engineer-brain history`.")
        return found[0]

    def read(self, version: FileVersion) -> bytes:
        with self._explain_errors():
            return load_object(self._open(), version.content).peel(pygit2.Blob).data

    def last_written(self, path: Path) -> bytes | None:
        """Return the file as we last left it. None also where that version is damaged, which `doctor` reports."""
        for version in self.versions(path):
            if not version.by_user:
                try:
                    return self.read(version)
                except RefusedError:
                    return None
        return None

    def _entry_name(self, path: Path) -> str:
        """Return the file's name in a commit's tree: its whole path, percent-encoded into one name."""
        return quote(os.fsencode(self._workspace.name_of(path)), safe="")

    def _select(self, clauses: str, *values: object) -> list[FileVersion]:
        versions = []
        for id_, timestamp, entry, author, why, together, blob in self._query(f"{_SELECT} {clauses}", values):
            moment = datetime.fromtimestamp(timestamp).astimezone()
            versions.append(FileVersion(id_, moment, _path_of(entry), author == _USER_AUTHOR, why, together, blob))
        return versions

    def _query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        with self._explain_errors():
            repo = self._open_if_exists()
            if repo and (head := _head(repo)):
                return VersionIndex(repo).query(head, sql, values)
            return []

    def _save_index(self) -> None:
        with self._explain_errors():
            repo = self._open_if_exists()
            if repo and (head := _head(repo)):
                VersionIndex(repo).save(head)

    def _open_if_exists(self) -> pygit2.Repository | None:
        if self._repo or self._workspace.history.exists():
            return self._open()
        return None

    def _open(self) -> pygit2.Repository:
        """Return the repository, which is opened only once. One that a newer release wrote is refused."""
        if self._repo is None:
            folder = str(self._workspace.history)
            repo = _retry_without_user_config(
                lambda: pygit2.Repository(folder, pygit2.enums.RepositoryOpenFlag.NO_SEARCH)
            )
            if _FORMAT_KEY in repo.config:
                refuse_newer_format(repo.config.get_int(_FORMAT_KEY), FORMAT, folder)
            self._repo = repo
        return self._repo

    def _create(self) -> pygit2.Repository:
        """Create the repository under another name and move it into place, so that it is never seen half made."""
        draft = self._workspace.history.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        repo = _retry_without_user_config(lambda: pygit2.init_repository(str(draft), bare=True, initial_head="main"))
        repo.config["core.fsyncObjectFiles"] = True
        repo.config[_FORMAT_KEY] = FORMAT
        repo.free()
        draft.rename(self._workspace.history)
        return self._open()

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        """Turn a failure of libgit2 or the disk into a `RefusedError` that names the fix."""
        try:
            yield
        except (pygit2.GitError, OSError, KeyError, ValueError) as error:
            raise explain_failure(self._workspace.history, error) from error


def _retry_without_user_config(connect: Callable[[], pygit2.Repository]) -> pygit2.Repository:
    """Call `connect`, and if it fails, once more without the user's git configuration.

    libgit2 fails on a configuration that it cannot read, though our history needs none.
    """
    try:
        return connect()
    except (pygit2.GitError, OSError):
        for level in (pygit2.enums.ConfigLevel.GLOBAL, pygit2.enums.ConfigLevel.XDG):
            pygit2.settings.search_path[level] = ""
        return connect()


def _path_of(entry: str) -> str:
    return unquote(entry, errors="surrogateescape")


def _head(repo: pygit2.Repository) -> pygit2.Commit | None:
    branch = repo.references.get(_BRANCH)
    if not branch:
        return None
    return load_commit(repo, branch.resolve().target)


def _store_tree(repo: pygit2.Repository, entries: list[str], files: Sequence[FileContent]) -> pygit2.Oid:
    """Store the files under these entry names, and return the id of the tree that holds them."""
    blobs = store_blobs(repo, [file.data for file in files])
    builder = repo.TreeBuilder()
    for entry, blob in zip(entries, blobs, strict=True):
        builder.insert(entry, blob, pygit2.enums.FileMode.BLOB)
    return store_object(repo, builder.write)


def _commit_message(why: str, entries: list[str], files: Sequence[FileContent], now: int) -> str:
    """Return the message that `VersionIndex` reads: the reason, and when each file was saved."""
    lines = [why, ""]
    for entry, file in zip(entries, files, strict=True):
        saved = now
        if file.saved and file.saved > _EARLIEST_FILE_TIME:
            saved = int(min(file.saved, now))
        lines.append(f"{FILE_LINE}{entry} {saved}")
    return "\n".join(lines) + "\n"
