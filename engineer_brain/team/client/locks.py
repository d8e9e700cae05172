"""One writer at a time in a folder of ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.files import write_refused
from engineer_brain.core.workspace import LOCK_SECONDS


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates the folder, for its owner alone. Not re-entrant, and never held across a request."""
    lock = FileLock(folder / "lock", timeout=LOCK_SECONDS)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        message = f"Another team-brain has been writing to {folder} for {LOCK_SECONDS} seconds."
        raise RefusedError(message, "Let it finish or stop it, then run the command again.") from error
    except OSError as error:
        raise write_refused(folder, error) from error
    try:
        yield
    finally:
        lock.release()
