"""Reads the prompts of Cursor's editor, from a SQLite database of chats ("composers") and messages ("bubbles")."""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from engineer_brain.core.records.transcripts import Prompt, Transcripts
from engineer_brain.sources.usage.reading import (
    TranscriptSearch,
    epoch_seconds,
    recent_files,
    skip_unreadable,
    text_at,
    value_at,
)

# SQLite picks the fields, so no message's text reaches Python.
_SELECT_FIELDS = """
    SELECT key, CASE WHEN json_valid(CAST(value AS TEXT)) THEN json_extract(CAST(value AS TEXT), ?, ?, ?) END
    FROM cursorDiskKV WHERE key > ? || ':' AND key < ? || ';' AND value IS NOT NULL
"""
_USER_MESSAGE_TYPE = 1


def read(search: TranscriptSearch, found: Transcripts) -> None:
    user_folder = _cursor_folder() / "User"
    path = user_folder / "globalStorage" / "state.vscdb"
    with skip_unreadable(path, found, sqlite3.Error):
        if not path.is_file():
            return
        with _open_read_only(path) as database:
            folders, subagent_chats = _read_chat_index(database, user_folder, search, found)
            chats = list(_select_fields(database, "composerData", "lastUpdatedAt", "createdAt", "workspaceIdentifier"))
            seen: set[object] = set()  # a duplicated chat repeats its messages
            for chat, fields in chats:
                with skip_unreadable(path, found):
                    updated, _, workspace = fields
                    if chat in subagent_chats or (updated and epoch_seconds(updated) < search.start):
                        continue
                    folder = text_at(workspace, "uri", "fsPath") or folders.get(chat)
                    for _, message in _select_fields(database, f"bubbleId:{chat}", "type", "createdAt", "bubbleId"):
                        with skip_unreadable(path, found):
                            _add_if_new_prompt(message, chat, folder, seen, found)


def _cursor_folder() -> Path:
    """Return the folder of Cursor's data. On macOS it ignores XDG_CONFIG_HOME, which platformdirs would follow."""
    from platformdirs import user_config_path

    folder = user_config_path("Cursor", appauthor=False, roaming=True)
    if sys.platform == "darwin":
        folder = Path.home() / "Library" / "Application Support" / "Cursor"
    return folder


def _add_if_new_prompt(message: Any, chat: str, folder: str | None, seen: set[object], found: Transcripts) -> None:
    message_type, created, message_id = message
    if message_type == _USER_MESSAGE_TYPE and (message_id, created) not in seen:
        found.prompts.append(Prompt(chat, epoch_seconds(created), folder))
        seen.add((message_id, created))


@contextmanager
def _open_read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database without leaving any file beside it.

    Even a read-only connection would leave a log beside one in WAL mode that Cursor has closed, unless it is immutable.
    """
    with path.open("rb") as file:
        in_wal_mode = file.read(19)[18:] == b"\x02"
    is_closed = in_wal_mode and not path.with_name(f"{path.name}-wal").exists()
    uri = f"{path.absolute().as_uri()}?mode=ro&immutable={int(is_closed)}"
    with closing(sqlite3.connect(uri, uri=True, timeout=2)) as database:
        yield database


def _select_fields(database: sqlite3.Connection, prefix: str, *names: str) -> Iterator[tuple[str, Any]]:
    """Yield the rest of each key that starts with `prefix`, and three named fields of its value.

    A value that is not JSON gives None in place of the fields.
    """
    json_paths = [f"$.{name}" for name in names]
    for key, fields in database.execute(_SELECT_FIELDS, (*json_paths, prefix, prefix)):
        yield key[len(prefix) + 1 :], json.loads(fields or "null")


def _read_chat_index(
    database: sqlite3.Connection, user_folder: Path, search: TranscriptSearch, found: Transcripts
) -> tuple[dict[str, str | None], set[str]]:
    """Return each chat's folder, and the chats of subagents. The index has moved twice, so three places are read."""
    storage = user_folder / "workspaceStorage"
    folders: dict[str, str | None] = {}
    subagent_chats: set[str] = set()
    for path in recent_files(storage, ("state.vscdb",), 1, search.start, found):
        with skip_unreadable(path, found, sqlite3.Error), _open_read_only(path) as workspace_database:
            chats = [chat for chat, _ in _chat_headers(workspace_database, "composer.composerData")]
            folders |= dict.fromkeys(chats, _workspace_folder(path.parent))
    for chat, header in _chat_headers(database, "composer.composerHeaders"):
        folders[chat] = text_at(header, "workspaceIdentifier", "uri", "fsPath") or folders.get(chat)
        if value_at(header, "subagentInfo"):
            subagent_chats.add(chat)
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'composerHeaders'").fetchone():
        query = "SELECT composerId, workspaceId, isSubagent FROM composerHeaders"
        for chat, workspace, is_subagent in database.execute(query).fetchall():
            folders[chat] = _workspace_folder(storage / Path(str(workspace)).name) or folders.get(chat)
            if is_subagent:
                subagent_chats.add(chat)
    return folders, subagent_chats


def _chat_headers(database: sqlite3.Connection, key: str) -> list[tuple[str, Any]]:
    """Return the id and the header of each chat in the list that is stored under `key`."""
    row = database.execute("SELECT value FROM ItemTable WHERE key = ?", (key,)).fetchone()
    stored = json.loads(value_at(row, 0) or "null")
    headers = []
    for header in value_at(stored, "allComposers") or []:
        if chat := text_at(header, "composerId"):
            headers.append((chat, header))
    return headers


def _workspace_folder(storage: Path) -> str | None:
    """Return the folder that a workspace's storage belongs to, or None for a remote folder or a window of several."""
    with suppress(OSError, ValueError):
        workspace = json.loads((storage / "workspace.json").read_bytes())
        address = urlsplit(text_at(workspace, "folder") or "")
        if address.scheme == "file":
            return url2pathname(address.path)
    return None
