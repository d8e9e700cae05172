"""The warnings that are given only once, and that the user has been shown. The file may be deleted at any time."""

import hashlib
from contextlib import suppress
from pathlib import Path

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import read_bytes, write_private
from engineer_brain.core.workspace import user_cache_folder


def not_yet_shown(notices: list[Notice]) -> list[Notice]:
    if not notices:
        return []
    shown = _read_digests()
    return [notice for notice in dict.fromkeys(notices) if _digest(notice) not in shown]


def mark_as_shown(notice: Notice) -> None:
    """Keep this warning from being given again. If that cannot be saved, it is."""
    digests = _read_digests() | {_digest(notice)}
    with suppress(RefusedError):
        write_private(_path(), b"\n".join(sorted(digests)))


def _read_digests() -> set[bytes]:
    with suppress(RefusedError):
        return set((read_bytes(_path()) or b"").split())
    return set()


def _digest(notice: Notice) -> bytes:
    return hashlib.sha256(notice.message.encode(errors="replace")).hexdigest()[:16].encode()


def _path() -> Path:
    return user_cache_folder() / "shown-warnings"
