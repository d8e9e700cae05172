"""A meeting's source, kept byte for byte outside the notes folder, where nothing lists, pushes or publishes it."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.storage.files import decode_for_display, read_bytes, write_private
from engineer_brain.core.text.escaping import without_escape_sequences
from engineer_brain.core.workspace import Workspace

LARGEST_SOURCE = 10 * 10**6
"""In bytes. Eight hours of speech are about 0.5 MB as text, and 2 MB as Teams' cues."""
MOST_LINES = 200_000

_ID = re.compile(r"meeting-[0-9a-f]{12}")


@dataclass(frozen=True)
class Source:
    data: bytes
    file_name: str = ""

    @classmethod
    def checked(cls, data: bytes, file_name: str = "") -> "Source":
        """Return the source, or raise `InputError` if it is too large, or is no text."""
        source = cls(data, file_name)
        name = file_name or "The transcript"
        if len(data) > LARGEST_SOURCE:
            raise InputError(f"{name} is over the limit of {LARGEST_SOURCE // 10**6} MB.", "Split it.")
        if data.startswith((b"PK\x03\x04", b"%PDF-", b"{\\rtf")) or "\0" in source.text:
            raise InputError(f"{name} is not plain text.", "Export the transcript as .vtt, .srt, .txt or .md.")
        if source.text.count("\n") > MOST_LINES:
            raise InputError(f"{name} is over the limit of {MOST_LINES:,} lines.", "Split it.")
        return source

    @cached_property
    def text(self) -> str:
        text = without_escape_sequences(decode_for_display(self.data))
        return unicodedata.normalize("NFC", text).replace("\xa0", " ").lstrip("\ufeff")

    @cached_property
    def id(self) -> str:
        """The id of its meeting's note. Encoding, line ends and spacing do not change it."""
        return f"meeting-{hashlib.sha256(' '.join(self.text.split()).encode()).hexdigest()[:12]}"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def source_path(workspace: Workspace, meeting_id: str) -> Path:
    return workspace.folder / "transcripts" / f"{meeting_id}.txt"


def kept_sources(workspace: Workspace) -> list[Path]:
    """Return the kept files. The stem of each is its meeting's id."""
    return [path for path in workspace.folder.glob("transcripts/*.txt") if _ID.fullmatch(path.stem)]


def kept_source_notices(workspace: Workspace, meeting_id: str) -> list[Notice]:
    """Return how to be rid of a forgotten meeting's source, if this machine has it. We erase no only copy."""
    if not _ID.fullmatch(meeting_id) or not source_path(workspace, meeting_id).exists():
        return []
    fix = f"To be rid of it, delete {source_path(workspace, meeting_id)}"
    return [Notice("ingest", "The meeting's transcript is no longer searched, but its file stays.", fix)]


def keep_source(workspace: Workspace, source: Source) -> None:
    write_private(source_path(workspace, source.id), source.data)


def read_source(workspace: Workspace, meeting_id: str) -> Source | None:
    """Return the source of the note with this id, or None if this machine has none."""
    data = read_bytes(source_path(workspace, meeting_id)) if _ID.fullmatch(meeting_id) else None
    return None if data is None else Source(data)
