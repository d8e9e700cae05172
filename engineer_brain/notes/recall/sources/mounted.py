"""The notes of the mounted folders. Nothing is written there."""

import os
import time
import zlib
from dataclasses import replace

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.notes.folder import LARGEST_NOTE, NoteFile
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.privacy import PrivateMeetings
from engineer_brain.notes.recall.documents import documents_of
from engineer_brain.notes.recall.indexing import Indexing
from engineer_brain.notes.vaults.decision_records import as_decision_record
from engineer_brain.notes.vaults.mounts import Mount, read_mounts
from engineer_brain.search.document import Document


def follow_mounts(indexing: Indexing) -> None:
    """Index the mounted notes that changed. A mount that cannot be read is a warning, and leaves the index."""
    began_ns = time.time_ns()
    files: dict[str, tuple[Mount, NoteFile, PrivateMeetings]] = {}
    stamps = {}
    for mount in _other_mounts(indexing):
        meetings = PrivateMeetings(mount.notes)
        meetings_checksum = zlib.crc32(ascii(sorted(meetings.sources)).encode())  # any note may be drawn from one
        for file in _readable_files(mount, indexing.warnings):
            key = f"{mount.name}/{file.path}"
            files[key] = mount, file, meetings
            stamps[key] = f"{mount.path} {file[1:]} {meetings_checksum}" if file.is_settled(began_ns) else ""
    indexing.follow("mounts", stamps, lambda key: _documents(*files[key]), erase=True)


def _other_mounts(indexing: Indexing) -> list[Mount]:
    """Return the mounts, but for this workspace's own notes, which another workspace may have mounted."""
    try:
        mounts = read_mounts()
    except RefusedError as error:
        indexing.warnings.append(Notice("mount", f"{error.message} No mount was searched.", error.fix))
        return []
    own = os.path.realpath(indexing.workspace.notes)
    return [mount for mount in mounts if os.path.realpath(mount.notes) != own]


def _readable_files(mount: Mount, warnings: list[Notice]) -> list[NoteFile]:
    try:
        return mount.files(warnings)
    except RefusedError as error:
        warnings.append(Notice("mount", f"{error.message} It was not searched.", error.fix))
        return []


def _documents(mount: Mount, file: NoteFile, meetings: PrivateMeetings) -> list[Document]:
    """Return the documents of a mounted note, with its secrets masked."""
    path = mount.notes / file.path
    if file.size > LARGEST_NOTE:
        raise RefusedError(f"{path} is over {LARGEST_NOTE // 10**6} MB, and was skipped.", "Split it.")
    text = mask_secrets(decode_for_display(read_bytes(path) or b""))
    note, status = as_decision_record(meetings.applied_to(parse_note(file.path, text)))
    documents = []
    for document in documents_of(note, mount.name):
        details = {**document.details, "path": str(path)}
        if status != note.status:
            details["status"] = status
        documents.append(replace(document, details=details))
    return documents
