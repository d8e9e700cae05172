"""The index's file. Whatever is wrong with it, a look-up finds nothing and the caller asks git."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal

import zstandard

from engineer_brain.core.workspace import Workspace

Access = Literal["read", "write", "create"]
"""Only `create` makes `.engineer-brain/`, for a command that is about to make it anyway."""

_SCHEMA = (
    "CREATE TABLE facts (repo TEXT, kind TEXT, version TEXT, data BLOB)",
    "CREATE INDEX facts_by_repo ON facts (repo, kind, version)",
    """CREATE TABLE scans (repo TEXT, state TEXT, request TEXT, first_start INTEGER, last_start INTEGER,
        first_end INTEGER, last_end INTEGER, first_recent INTEGER, last_recent INTEGER, data BLOB)""",
    "CREATE INDEX scans_by_repo ON scans (repo, state, request)",
)
_VERSION = zlib.crc32(repr(_SCHEMA).encode()) >> 1
_WAIT_SECONDS = 0.5  # for another command's lock; after that, git is quicker
_MOST_PENDING_BYTES = 8 << 20
_NOT_DAMAGE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}

Statement = tuple[str, Sequence[object]]


class Index:
    """One command's use of the index, from any thread. Without a workspace, it finds and keeps nothing."""

    def __init__(self, workspace: Workspace | None = None, access: Access = "read") -> None:
        self._path: Path | None = None
        if workspace and access == "create":
            workspace.create()
        if workspace and workspace.exists:
            self._path = workspace.cache / "git.sqlite"
        self.is_writable = self._path is not None and access != "read"
        self._lock = threading.RLock()
        self._reader: sqlite3.Connection | None = None
        self._is_readable = self._path is not None
        self._is_damaged = False
        self._pending: list[Statement] = []
        self._pending_bytes = 0

    @property
    def is_used(self) -> bool:
        return self._is_readable or self.is_writable

    def select(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        """Return the rows of a query, or none if the file cannot be read."""
        with self._lock:
            if not self._path or not self._is_readable:
                return []
            try:
                self._reader = self._reader or _connect(self._path, "ro")
                return self._reader.execute(query, values).fetchall()
            except (sqlite3.Error, OSError) as error:
                self._stop_reading(is_damaged=_is_damage(error))
                return []

    def unpack(self, data: bytes) -> bytes | None:
        """Return what `pack` was given, or None if it fails its checksum."""
        try:
            return zstandard.ZstdDecompressor().decompress(data)
        except (zstandard.ZstdError, TypeError, MemoryError):
            self._stop_reading(is_damaged=True)
            return None

    def write(self, statements: list[Statement]) -> None:
        """Queue statements that must be carried out together."""
        with self._lock:
            if not self.is_writable:
                return
            self._pending += statements
            for _, values in statements:
                self._pending_bytes += sum(len(value) for value in values if isinstance(value, bytes))
            if self._pending_bytes > _MOST_PENDING_BYTES:
                self._flush()

    def forget_others(self, repos: Collection[str]) -> None:
        """Drop what is kept of every repository but these."""
        for (repo,) in self.select("SELECT DISTINCT repo FROM scans UNION SELECT DISTINCT repo FROM facts"):
            if repo not in repos:
                self.write([(f"DELETE FROM {table} WHERE repo = ?", (repo,)) for table in ("facts", "scans")])

    def close(self) -> None:
        """Write what is queued. The index can be used again afterwards."""
        with self._lock:
            self._flush()
            self._close_reader()

    def _close_reader(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None

    def _stop_reading(self, *, is_damaged: bool) -> None:
        with self._lock:
            self._is_readable = False
            self._is_damaged |= is_damaged
            self._close_reader()

    def _flush(self) -> None:
        """Write the queue in one transaction, to a new file if this one is damaged. Give up if that fails."""
        statements, self._pending, self._pending_bytes = self._pending, [], 0
        if not self._path or not statements:
            return
        for _ in range(2):
            try:
                _write(self._path, statements, anew=self._is_damaged)
            except (sqlite3.Error, OSError) as error:
                if not _is_damage(error):
                    break
                self._stop_reading(is_damaged=True)
            else:
                self._is_damaged = False
                return
        self.is_writable = False


def pack(data: bytes) -> bytes:
    """Compress `data`, with a checksum that shows any damage to it."""
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)


def _connect(path: Path, mode: Literal["ro", "rw"]) -> sqlite3.Connection:
    if path.is_symlink() or (path.exists() and not path.is_file()):  # a clone might link it to a file of the user's
        raise sqlite3.DatabaseError("It is not a regular file.")
    uri = f"{path.absolute().as_uri()}?mode={mode}"
    database = sqlite3.connect(uri, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
    try:
        if database.execute("PRAGMA user_version").fetchone()[0] not in (0, _VERSION):
            raise sqlite3.DatabaseError("Another version made it.")
    except sqlite3.Error:
        database.close()
        raise
    return database


def _write(path: Path, statements: list[Statement], *, anew: bool) -> None:
    if anew:
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    if not os.path.lexists(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), path.with_name(".gitignore").open("x") as ignore:
            ignore.write("*\n")
        path.touch(mode=0o600)
    with closing(_connect(path, "rw")) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("BEGIN IMMEDIATE")
        if database.execute("PRAGMA user_version").fetchone()[0] == 0:
            for statement in (*_SCHEMA, f"PRAGMA user_version = {_VERSION}"):
                database.execute(statement)
        for statement, values in statements:
            database.execute(statement, values)


def _is_damage(error: Exception) -> bool:
    """Return whether the file itself is at fault, and not a lock, the disk or a permission."""
    if isinstance(error, OSError):
        return False
    return getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_DAMAGE
