"""Every version of the files we write, in a bare repository of our own."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, unquote

import pygit2

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.files import write_bytes
from engineer_brain.core.workspace import Workspace

_BRANCH = "refs/heads/main"
_US, _USER = "engineer-brain", "you"


@dataclass(frozen=True)
class Version:
    id: str
    time: datetime
    file: str
    """The path from the workspace, or the whole path of a file outside it."""
    by_user: bool
    note: str


class History:
    """One commit per version of one file. Writers hold the workspace's lock."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def record(self, path: Path, data: bytes, note: str, *, by_user: bool = False) -> str:
        """Keep `data` as the newest version of `path`, unless it already is, and return that version's id."""
        with self._explained():
            latest = next(self.versions(path), None)
            if latest and self.read(latest) == data:
                return latest.id
            repo = self._open() or self._create()
            head = repo.references.get(_BRANCH)
            parent = head.peel(pygit2.Commit) if head else None
            tree = repo.TreeBuilder(parent.tree) if parent else repo.TreeBuilder()
            entry = quote(os.fsencode(self._workspace.name_of(path)), safe="")
            tree.insert(entry, repo.create_blob(data), pygit2.enums.FileMode.BLOB)
            who = pygit2.Signature(_USER if by_user else _US, "engineer-brain@localhost", int(time.time()), 0)
            message = f"{note}\n\nFile: {entry}\n"
            commit = repo.create_commit(None, who, who, message, tree.write(), [parent.id] if parent else [])
            # Our own lock covers this write. git's lock file would outlive a killed run and block the next.
            write_bytes(self._workspace.history / _BRANCH, f"{commit}\n".encode())
            return str(commit)[:10]

    def versions(self, path: Path | None = None) -> Iterator[Version]:
        """Newest first; of one file, or of all."""
        with self._explained():
            repo = self._open()
            head = repo.references.get(_BRANCH) if repo else None
            commit = head.peel(pygit2.Commit) if head else None
            while commit:
                note, _, entry = commit.message.rstrip().rpartition("\n\nFile: ")
                file = unquote(entry, errors="surrogateescape")
                if path is None or file == self._workspace.name_of(path):
                    moment = datetime.fromtimestamp(commit.commit_time).astimezone()
                    yield Version(str(commit.id)[:10], moment, file, commit.author.name == _USER, note)
                commit = commit.parents[0] if commit.parent_ids else None

    def find(self, prefix: str) -> Version:
        found = [version for version in self.versions() if prefix and version.id.startswith(prefix.lower())]
        if len(found) != 1:
            problem = "More than one version starts with" if found else "There is no version"
            raise InputError(f"{problem} '{prefix}'.", "Take an id from `engineer-brain history`.")
        return found[0]

    def read(self, version: Version) -> bytes:
        with self._explained():
            commit = pygit2.Repository(str(self._workspace.history)).revparse_single(version.id).peel(pygit2.Commit)
            return commit.tree[quote(os.fsencode(version.file), safe="")].peel(pygit2.Blob).data

    def last_written(self, path: Path) -> bytes | None:
        """The file as we last left it."""
        version = next((version for version in self.versions(path) if not version.by_user), None)
        return self.read(version) if version else None

    def _open(self) -> pygit2.Repository | None:
        if not self._workspace.history.exists():
            return None
        return pygit2.Repository(str(self._workspace.history), pygit2.enums.RepositoryOpenFlag.NO_SEARCH)

    def _create(self) -> pygit2.Repository:
        draft = self._workspace.history.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        repo = pygit2.init_repository(str(draft), bare=True, initial_head="main")
        repo.config["core.fsyncObjectFiles"] = True
        repo.free()
        draft.rename(self._workspace.history)
        return pygit2.Repository(str(self._workspace.history))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (pygit2.GitError, OSError, KeyError, ValueError) as error:
            fix = "Check permissions and free space. If it is damaged, rename the folder, and a new history starts."
            raise RefusedError(f"Cannot use the history in {self._workspace.history}: {error}.", fix) from error
