"""The names of all notes, cached. Each use compares the files' sizes and times, and reads only those that changed."""

import json
import time
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.storage.files import read_bytes, write_private
from engineer_brain.core.version import __version__
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.folder import NoteFile, read_note, stat_notes
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.names import NameTable, names_of
from engineer_brain.notes.note import Note
from engineer_brain.notes.privacy import PrivateMeetings

_VERSION = f"5 {__version__}"
"""Raise the number when the names of a note change."""
_READING_SECONDS = 1.5
_DECISION = "decision:"
_UNTIL = "until:"

_Rows = dict[str, list[Any]]
"""Path -> the file's stamp, then its names. The stamp is empty while an edit might not change it."""


def read_name_table(workspace: Workspace, seconds: float = _READING_SECONDS) -> NameTable:
    """Return the names of the current notes. Those that cannot be read in `seconds` wait for the next call."""
    file = workspace.cache / "hooks" / "names.json"
    cached = _read_rows(file)
    began_ns = time.time_ns()
    deadline = time.monotonic() + seconds
    meetings = PrivateMeetings(workspace.notes)
    rows: _Rows = {}
    for stat in sorted(stat_notes(workspace, []), key=lambda stat: (-stat[2], stat[0])):  # the newest first
        path, size, modified_ns, changed_ns = stat
        stamp = f"{size} {modified_ns} {changed_ns}"
        row = cached.get(path)
        if row and row[0] == stamp:
            rows[path] = row
        elif path != INBOX and time.monotonic() < deadline:
            note_file = NoteFile._make(stat)
            note = read_note(workspace, note_file, [], meetings)
            names = _entries(note) if note and is_current(note) else []
            rows[path] = [stamp if note_file.is_settled(began_ns) else "", *names]
    if rows != cached:
        with suppress(RefusedError):
            write_private(file, json.dumps({_VERSION: rows}).encode())

    table: NameTable = {}
    today = f"{_UNTIL}{date.today()}"
    for path, row in rows.items():
        if row[-1].startswith(_UNTIL) and row[-1] < today:
            continue
        for name in row[1:]:
            table.setdefault(name, []).append(path)
    return table


def decision_in_force(path: str, table: NameTable) -> str:
    """Return the path of the decision that seems to have reversed this one, or else this path."""
    from engineer_brain.notes.subjects import Decision, later_decisions

    decisions: dict[str, Decision] = {}
    for entry, paths in table.items():
        if entry.startswith(_DECISION):
            day, _, statement = entry.removeprefix(_DECISION).partition(" ")
            decisions |= {each: Decision(each, statement, date.fromisoformat(day)) for each in paths}
    while older := decisions.pop(path, None):
        newer = [each for each in decisions.values() if path in later_decisions([older, each])]
        if newer:
            path = max(newer, key=lambda each: each.day).key
    return path


def _entries(note: Note) -> list[str]:
    """Return a note's names, then what it decided, then its last day."""
    entries = names_of(note)
    made = note.created or note.updated
    if note.kind == "decision" and made:
        from engineer_brain.notes.subjects import statement_of

        entries.append(f"{_DECISION}{made} {statement_of(note.title, note.body)}")
    if note.until:
        entries.append(f"{_UNTIL}{note.until}")
    return entries


def is_current(note: Note) -> bool:
    """Return whether a note is not forgotten, superseded or private. Whether it has expired depends on the day."""
    return note.is_live and not note.superseded_by and not note.private


def _read_rows(file: Path) -> _Rows:
    """Return the cached rows, or none if the file is missing, damaged or of another version."""
    with suppress(RefusedError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        rows: _Rows = json.loads(read_bytes(file) or b"")[_VERSION]
        for row in rows.values():
            if not row or not isinstance(row, list):
                return {}
            "".join(row)  # raises for anything but text
        return rows
    return {}
