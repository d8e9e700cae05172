"""A SQLite file that is only a cache: whatever is wrong with it, the work gets done."""

import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from engineer_brain.core.errors import Notice

Result = TypeVar("Result")

WAIT_SECONDS = 120
_CANNOT_KEEP = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}
# A damaged row that SQLite accepts fails later, when it is decoded or looked up.
_DAMAGE = (sqlite3.Error, ValueError, LookupError, TypeError, ArithmeticError, MemoryError)


@dataclass(frozen=True)
class CacheFile:
    path: Path | None
    """None to keep nothing."""
    schema: tuple[str, ...]
    version: str
    """Of whatever else decides the contents. A file of another version or schema is made anew."""

    def use(self, work: Callable[[sqlite3.Connection], Result], warnings: list[Notice]) -> Result:
        """`work` may be run again: on a new file if this one is damaged, and in memory if it cannot be written."""
        for last_try in (False, True) if self.path else ():
            assert self.path
            try:
                with closing(self._open(self.path)) as database:
                    return work(database)
            except (OSError, *_DAMAGE) as error:
                is_damaged = not isinstance(error, OSError) and _code(error) not in _CANNOT_KEEP
                if is_damaged and not last_try and _remove(self.path):
                    continue
                message = f"Cannot keep {self.path} ({getattr(error, 'strerror', error)}), so searches take longer."
                warnings.append(Notice("search", message, "Check the folder's permissions and free space."))
            with suppress(*_DAMAGE), closing(_in_memory()) as database:
                with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=ro", uri=True)) as source:
                    source.execute("BEGIN").execute("SELECT 1 FROM sqlite_master")  # or `backup` waits for ever
                    source.backup(database)
                return work(self._prepared(database))
            break
        with closing(_in_memory()) as database:
            return work(self._prepared(database))

    def _open(self, path: Path) -> sqlite3.Connection:
        if path.is_symlink():  # as a clone might hold one, to a file of the user's
            path.unlink()
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            with suppress(FileExistsError), path.with_name(".gitignore").open("x") as ignore:
                ignore.write("*\n")
        database = sqlite3.connect(path, timeout=5, isolation_level=None)
        try:
            return self._prepared(database)
        except BaseException:
            database.close()
            raise

    def _prepared(self, database: sqlite3.Connection) -> sqlite3.Connection:
        version = zlib.crc32(repr((self.version, self.schema)).encode()) >> 1 or 1
        with writing(database):
            found = database.execute("PRAGMA user_version").fetchone()[0]
            if found == 0:
                for statement in (*self.schema, f"PRAGMA user_version = {version}"):
                    database.execute(statement)
            elif found != version:
                raise sqlite3.DatabaseError("another version made it")
        return database


@contextmanager
def writing(database: sqlite3.Connection) -> Iterator[None]:
    """One transaction, after other processes', for as long as they get on. Short waits let Ctrl-C through."""
    deadline, seen = time.monotonic() + WAIT_SECONDS, None
    database.execute("PRAGMA busy_timeout = 200")
    while not database.in_transaction:
        try:
            if seen != (version := database.execute("PRAGMA data_version").fetchone()):
                deadline, seen = time.monotonic() + WAIT_SECONDS, version
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
    database.execute("PRAGMA busy_timeout = 10000")
    with database:
        yield


def is_kept(database: sqlite3.Connection) -> bool:
    """Whether it is a file."""
    return bool(database.execute("SELECT file != '' FROM pragma_database_list").fetchone()[0])


def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None)


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _remove(path: Path) -> bool:
    try:
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
