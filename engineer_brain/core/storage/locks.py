"""One writer at a time in a folder of ours."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import write_error

LOCK_SECONDS = 60


@contextmanager
def write_lock(folder: Path, program: str, *, mode: int = 0o777, parents: bool = False) -> Iterator[None]:
    """Hold the folder's write lock, creating the folder with `mode` and `parents` as for `mkdir`. Not re-entrant."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / "lock", timeout=LOCK_SECONDS)
    try:
        folder.mkdir(mode=mode, parents=parents, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        message = f"Another {program} has been writing to {folder} for {LOCK_SECONDS} seconds."
        raise RefusedError(message, "Let it finish or stop it, then run the command again.") from error
    except OSError as error:
        raise write_error(folder, error) from error
    try:
        yield
    finally:
        lock.release()


def private_write_lock(folder: Path, program: str = "engineer-brain") -> AbstractContextManager[None]:
    """Return the write lock of a folder, which it creates for its owner alone, with any missing parents."""
    return write_lock(folder, program, mode=0o700, parents=True)
