"""This machine's copy of the remote: a bare repository in the user's cache folder.

The remote's `main` is one line of commits, each made on its newest from the files as they then stood. Nothing of
`history.git` is in it, nor of a push that failed.
"""

import io
import json
import re
import shutil
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.locks import private_write_lock
from engineer_brain.core.storage.versioned import encode_versioned_json, refuse_newer_format
from engineer_brain.core.workspace import Workspace, user_cache_folder
from engineer_brain.notes.remote.address import Address, workspace_key
from engineer_brain.notes.remote.transport import TRACKING_REF, Transport

FORMAT = 1
FORMAT_FILE = "engineer-brain.json"
PLAIN_MODE = "100644"
EXECUTABLE_MODE = "100755"

_BRANCH = "refs/heads/main"
_OUTGOING_REF = "refs/heads/outgoing"
_STARTER_FILE = re.compile(r"(?i)(?:readme|licen[sc]e)(?:\.\w+)?|\.gitignore")
"""What a host puts in a new repository."""


class Entry(NamedTuple):
    """A file in the remote."""

    mode: str
    blob: str
    size: int


class Snapshot(NamedTuple):
    """The remote's newest commit and its files by path. An empty remote has neither."""

    commit: str | None
    entries: dict[str, Entry]


class Upload(NamedTuple):
    data: bytes
    mode: str = PLAIN_MODE


class Mirror:
    """Fetches, reads and adds to the remote. Use it inside `opened`."""

    def __init__(self, workspace: Workspace, address: Address) -> None:
        self.address = address
        self._folder = user_cache_folder() / "remotes" / workspace_key(workspace) / "remote.git"
        self._git = Transport(self._folder, address)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the copy's lock, so that one push or pull runs at a time, and create the copy if need be."""
        with private_write_lock(self._folder.parent, "push or pull"):
            self._folder.mkdir(exist_ok=True)
            for stale in list(self._folder.rglob("*.lock")):  # left by a git that was killed
                stale.unlink(missing_ok=True)
            if not (self._folder / "objects").is_dir():  # which git makes last
                self._git.run("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
            yield

    def fetch(self, *, with_history: bool) -> Snapshot:
        """Return what the remote holds now. One that is not ours, or has a newer format, is refused."""
        branches = {}
        for line in self._git.run("ls-remote", "--heads", "origin").decode(errors="replace").splitlines():
            commit, _, name = line.partition("\t")
            branches[name] = commit
        if not branches:
            return Snapshot(None, {})
        if _BRANCH not in branches:
            raise self._foreign()
        if branches[_BRANCH] != self._commit_at(TRACKING_REF):
            depth = [] if with_history else ["--depth=1"]
            self._git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", *depth, "origin")
        snapshot = Snapshot(self._commit_at(TRACKING_REF), self._entries())
        self._check_format(snapshot.entries)
        return snapshot

    def continues(self, earlier: str) -> bool:
        """Return whether what was fetched builds on that commit. It does not if the remote was replaced or rewound."""
        return self._git.ask("merge-base", "--is-ancestor", "--end-of-options", earlier, TRACKING_REF) is not None

    def read(self, blobs: Collection[str]) -> dict[str, bytes]:
        """Return the bytes of those of these blobs that the copy has."""
        if not blobs:
            return {}
        output = io.BytesIO(self._git.run("cat-file", "--batch", stdin="\n".join(blobs).encode() + b"\n"))
        found = {}
        while header := output.readline().split():
            if header[-1].isdigit():
                found[header[0].decode()] = output.read(int(header[-1]))
                output.readline()
        return found

    def commit(self, parent: Snapshot, changes: Mapping[str, Upload | None]) -> str:
        """Make a commit with these files, in which None removes one, and return its id."""
        if FORMAT_FILE not in parent.entries:
            changes = {**changes, FORMAT_FILE: Upload(encode_versioned_json(FORMAT, {}, indent=None))}
        self._git.run("fast-import", "--quiet", "--force", "--done", stdin=_import_stream(parent.commit, changes))
        return self._git.run("rev-parse", _OUTGOING_REF).decode().strip()

    def push(self, commit: str) -> None:
        """Make this the remote's newest commit. Never forces, so it fails if another machine pushed first."""
        self._git.run("push", "--quiet", "origin", f"{commit}:{_BRANCH}")

    def _commit_at(self, ref: str) -> str | None:
        return self._git.ask("rev-parse", "--quiet", "--verify", ref)

    def _entries(self) -> dict[str, Entry]:
        entries = {}
        for record in self._git.run("ls-tree", "-r", "-z", "--long", TRACKING_REF).split(b"\0")[:-1]:
            details, _, path = record.partition(b"\t")
            mode, _, blob, size = details.decode().split()
            entries[path.decode(errors="surrogateescape")] = Entry(mode, blob, int(size) if size.isdigit() else 0)
        return entries

    def _check_format(self, entries: dict[str, Entry]) -> None:
        marker = entries.get(FORMAT_FILE)
        if marker is None:
            if all(_STARTER_FILE.fullmatch(path) for path in entries):
                return
            shutil.rmtree(self._folder, ignore_errors=True)
            raise self._foreign()
        try:
            found = json.loads(self.read([marker.blob])[marker.blob])["format"]
            refuse_newer_format(found, FORMAT, f"the remote {self.address}")
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            message = f"{FORMAT_FILE} in the remote {self.address} is damaged."
            raise RefusedError(message, "Revert the commit that changed it.") from error

    def _foreign(self) -> RefusedError:
        message = f"{self.address} holds something other than notes of engineer-brain, and was left alone."
        return RefusedError(
            message, "Create an empty private repository, and give it to `engineer-brain notes remote`."
        )


def _import_stream(parent: str | None, changes: Mapping[str, Upload | None]) -> bytes:
    """Return one commit for `git fast-import`. It names neither the user nor the machine."""
    header = (
        f"reset {_OUTGOING_REF}\ncommit {_OUTGOING_REF}\n"
        f"committer engineer-brain <engineer-brain@localhost> {int(time.time())} +0000\n"
        "data <<END\nUpdate notes\nEND\n"
    )
    if parent:
        header += f"from {parent}\n"
    removals = []
    writes = []
    for path, upload in changes.items():
        if upload is None:
            removals.append(f"D {path}\n".encode())
        else:
            writes.append(f"M {upload.mode} inline {path}\ndata {len(upload.data)}\n".encode() + upload.data + b"\n")
    return b"".join([header.encode(), *removals, *writes, b"done\n"])
