"""`history` and `restore`: the earlier versions of the files that we write."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from engineer_brain.brain.history.store import FileVersion, HistoryStore
from engineer_brain.core.errors import Notice
from engineer_brain.core.storage.files import decode_for_display, read_bytes, replace_bytes
from engineer_brain.core.text.diff import diff
from engineer_brain.core.text.escaping import one_line, printable
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.records import Delivery, FileChange
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.naming import find_note, matching_notes
from engineer_brain.notes.note import parse_note
from engineer_brain.operations.deliver import refresh_assistants
from engineer_brain.operations.notes.tell_assistants import follow_restored_note
from engineer_brain.operations.parameters import Argument, DryRun
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class VersionList:
    versions: list[FileVersion]
    """The listed versions, newest first."""
    total: int
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class VersionDetail:
    version: FileVersion
    text: str
    diff: str
    """The changes since the previous version of the same file."""
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class RestoreResult:
    version: FileVersion
    file: str
    action: Literal["restored", "unchanged"]
    dry_run: bool
    undo: str | None
    """The version that holds what the file said until now."""
    diff: str
    files: list[FileChange]
    """What was done to the installed assistants' files."""
    warnings: list[Notice]


def list_versions(workspace: Workspace, *, file: Path | None = None, limit: int | None = None) -> VersionList:
    """Return the versions of one file, given from the workspace, or of all files.

    In the list of all, many files that were recorded at once count as one.
    """
    history = HistoryStore(workspace)
    versions = list(history.versions(workspace.root / file)) if file else history.overview()
    return VersionList(versions[:limit], len(versions))


def note_file(workspace: Workspace, name: str) -> Path:
    """Return the file of the note with this name. A deleted note is known by its path or file name.

    Any other file is known by the path that `history` prints.
    """
    history = HistoryStore(workspace)
    if list(history.versions(workspace.root / name)):
        return workspace.root / name
    notebook = Notebook.read(workspace)
    if not matching_notes(notebook, name):
        notebook = _with_deleted_notes(notebook, history, workspace)
    return workspace.notes / find_note(notebook, name).path


def _with_deleted_notes(notebook: Notebook, history: HistoryStore, workspace: Workspace) -> Notebook:
    """Return the notebook with an empty note for each path that only the history knows."""
    folder = f"{workspace.name_of(workspace.notes)}/"
    recorded = {version.path.removeprefix(folder) for version in history.versions_under(workspace.notes)}
    existing = {note.path for note in notebook.notes}
    deleted = [parse_note(path, "") for path in recorded - existing]
    return Notebook([*notebook.notes, *deleted])


def show_version(workspace: Workspace, version_id: str) -> VersionDetail:
    """Return a version's text, and what it changed."""
    history = HistoryStore(workspace)
    version = history.find(version_id)
    previous = history.previous(version)
    text = decode_for_display(history.read(version))
    if previous is None:
        return VersionDetail(version, text, diff("", text, "(nothing)", version.id))
    return VersionDetail(version, text, diff(decode_for_display(history.read(previous)), text, previous.id, version.id))


def restore(
    run: Run,
    version_id: Annotated[str, Argument("VERSION", help="An id from `history`, or its start.")],
    *,
    dry_run: DryRun = False,
) -> RestoreResult:
    """Put a version back byte for byte, having saved the file as it stands."""
    history = HistoryStore(run.workspace)
    version = history.find(version_id)
    path = run.workspace.root / version.path
    data = history.read(version)
    undo = None
    if dry_run:
        current = read_bytes(path)
    else:
        with run.workspace.lock():
            current = read_bytes(path)
            if current != data:
                if current is not None:
                    undo = history.keep_edits(path, current)
                replace_bytes(path, current, data)
                # It keeps its author, so that `update` still notices edits inside our blocks.
                history.record_written(path, data, f"restored {version.id}", by_user=version.by_user)
    delivery = Delivery()
    if path == run.workspace.brain:
        delivery = refresh_assistants(run, decode_for_display(data), dry_run=dry_run)
    elif path.is_relative_to(run.workspace.notes) and not dry_run:
        delivery = follow_restored_note(run, current or b"", data)
    return RestoreResult(
        version=version,
        file=str(path),
        action="unchanged" if current == data else "restored",
        dry_run=dry_run,
        undo=undo,
        diff=diff(decode_for_display(current or b""), decode_for_display(data), "now", version.id),
        files=delivery.files,
        warnings=delivery.warnings,
    )


def restored_as_text(run: Run, result: RestoreResult) -> str:
    """Return what `restore` did or would do, and how to undo it."""
    path = one_line(result.file)
    version = result.version
    if result.action == "unchanged":
        lines = [f"{path} is already as in version {version.id}."]
    elif result.dry_run:
        lines = [printable(result.diff), f"Would restore {path} to version {version.id}."]
    else:
        lines = [f"Restored {path} to version {version.id} of {version.time:%Y-%m-%d %H:%M}."]
    would = "would be " if result.dry_run else ""
    for file in result.files:
        lines.append(f"  {one_line(file.path)}: {would}{file.action}")
    if result.undo:
        lines.append(f"To undo this: engineer-brain restore {result.undo}")
    return "\n".join(lines)
