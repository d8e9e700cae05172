"""Compares each file here, in the remote and as it was at the last exchange, and decides what it becomes."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes, split_lines
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.remote import carried
from engineer_brain.notes.remote.brain_text import BRAIN, first_draft, hand_written
from engineer_brain.notes.remote.line_merge import shared_start
from engineer_brain.notes.remote.mirror import EXECUTABLE_MODE, PLAIN_MODE, Entry, Mirror, Snapshot
from engineer_brain.notes.remote.text_merge import conflict_lines, merge_markdown, merge_toml


@dataclass(frozen=True)
class Conflict:
    path: str
    lines: list[int] = field(default_factory=list)
    """Where both texts stand in the file."""
    copy: str | None = None
    """For a file that cannot be merged, the path of the other machine's version."""
    deleted: bool = False
    """One machine deleted or renamed the file, and the other's edit was kept."""


@dataclass(frozen=True)
class Outcome:
    """What one file becomes. None stands for no file."""

    path: str
    on_disk: bytes | None
    to_write: bytes | None
    """What this machine should have."""
    travelling: bytes | None
    """What the remote should have."""
    conflict: Conflict | None = None


@dataclass
class Plan:
    outcomes: list[Outcome] = field(default_factory=list)
    """The files that differ between here and the remote."""
    skipped: set[str] = field(default_factory=set)
    """The paths that move in neither direction."""
    warnings: list[Notice] = field(default_factory=list)

    def skip(self, path: str, error: RefusedError) -> None:
        self.skipped.add(path)
        self.warnings.append(Notice("remote", f"{error.message} It does not travel.", error.fix))


class Planner:
    """Makes the plan for one exchange. `base` has the blob of each file as both sides last had it."""

    def __init__(self, workspace: Workspace, mirror: Mirror, remote: Snapshot, base: dict[str, str]) -> None:
        self._workspace = workspace
        self._sizes = carried.local_files(workspace)
        self._remote = {path: entry for path, entry in remote.entries.items() if carried.is_carried(path)}
        carried.require_portable_total(self._sizes.items(), "This workspace")
        carried.require_portable_total([(path, entry.size) for path, entry in self._remote.items()], "The remote")
        # A whole folder or BRAIN.md that is gone or emptied was more likely lost than meant, so it comes back.
        self._base = {path: blob for path, blob in base.items() if (workspace.folder / path.split("/")[0]).exists()}
        self._is_brain_blank = not decode_for_display(read_bytes(workspace.brain) or b"").strip()
        if self._is_brain_blank:
            self._base.pop(BRAIN, None)
        self._blobs = mirror.read(self._needed_blobs())

    def plan(self) -> Plan:
        plan = Plan()
        for path in sorted(self._sizes.keys() | self._remote.keys()):
            try:
                plan.outcomes += self._outcomes_for(path)
            except RefusedError as error:
                plan.skip(path, error)
        return plan

    def _needed_blobs(self) -> set[str]:
        """Return the old and new blobs of the files that changed in the remote."""
        needed = set()
        for path, entry in self._remote.items():
            if entry.blob != self._base.get(path):
                with suppress(RefusedError):
                    _require_portable(path, entry)
                    needed |= {entry.blob, self._base.get(path, entry.blob)}
        return needed

    def _outcomes_for(self, path: str) -> list[Outcome]:
        on_disk = local = local_blob = remote_blob = None
        if path in self._sizes:
            on_disk = carried.read_local(self._workspace, path, self._sizes[path])
        else:
            carried.locate(self._workspace, path)
        if on_disk is not None and not (path == BRAIN and self._is_brain_blank):
            local = carried.travelling_form(path, on_disk)
            local_blob = carried.blob_id(local)
        if entry := self._remote.get(path):
            _require_portable(path, entry)
            remote_blob = entry.blob

        base_blob = self._base.get(path)
        if local_blob == remote_blob:
            return []
        if remote_blob == base_blob:
            return [Outcome(path, on_disk, on_disk, local)]
        remote = self._read(path, remote_blob)
        if local_blob == base_blob or local == remote:
            return [_outcome(path, on_disk, remote)]
        if local is None:
            return [_outcome(path, on_disk, remote, Conflict(path, deleted=True))]
        if remote is None:
            return [Outcome(path, on_disk, on_disk, local, Conflict(path, deleted=True))]
        return self._merged(path, on_disk, local, remote)

    def _read(self, path: str, blob: str | None) -> bytes | None:
        if blob is None:
            return None
        if blob not in self._blobs:
            raise RefusedError(f"{path} is missing from this machine's copy of the remote.", "Delete our cache folder.")
        return carried.travelling_form(path, self._blobs[blob])

    def _merged(self, path: str, on_disk: bytes | None, local: bytes, remote: bytes) -> list[Outcome]:
        """Return the outcome for a file that both sides changed, and for a copy if it cannot be merged."""
        merged = self._merged_text(path, local.decode(), remote.decode()) if carried.is_text(path) else None
        if merged is None:
            copy = _copy_path(path, remote)
            outcomes = [Outcome(path, on_disk, on_disk, local, Conflict(path, copy=copy))]
            if copy not in self._sizes and copy not in self._remote:
                outcomes.insert(0, Outcome(copy, None, remote, remote))
            return outcomes
        travelling = merged.encode()
        to_write = carried.local_form(path, travelling, on_disk)
        conflict = None
        if len(conflict_lines(merged)) > max(len(conflict_lines(side.decode())) for side in (local, remote)):
            conflict = Conflict(path, conflict_lines(decode_for_display(to_write)))
        return [Outcome(path, on_disk, to_write, travelling, conflict)]

    def _merged_text(self, path: str, local: str, remote: str) -> str | None:
        """Return the merged text, or None if it would not be a valid file."""
        base = self._base_text(path)
        if base is None and path == f"notes/{INBOX}":  # all that follows a common head was appended
            base = "".join(shared_start(split_lines(local), split_lines(remote)))
        if path.lower().endswith(".toml"):
            return merge_toml(base, local, remote)
        merged = merge_markdown(base, local, remote)
        if merged is None or path != BRAIN:
            return merged
        try:
            is_whole = hand_written(merged) == merged  # or a line has landed between a block's markers
        except RefusedError:
            return None
        return merged if is_whole else None

    def _base_text(self, path: str) -> str | None:
        """Return the text that both sides began with, or None if they began apart."""
        base = None
        if self._base.get(path) in self._blobs:
            base = self._read(path, self._base[path])
        elif path == BRAIN:
            base = first_draft(self._workspace)
        return None if base is None else base.decode()


def _outcome(path: str, on_disk: bytes | None, travelling: bytes | None, conflict: Conflict | None = None) -> Outcome:
    """Return the outcome in which both sides get `travelling`."""
    if travelling is None:
        return Outcome(path, on_disk, None, None)
    return Outcome(path, on_disk, carried.local_form(path, travelling, on_disk), travelling, conflict)


def _require_portable(path: str, entry: Entry) -> None:
    if entry.mode not in (PLAIN_MODE, EXECUTABLE_MODE):
        raise RefusedError(f"{one_line(path)} is a link or a submodule in the remote.", "Remove it there.")
    carried.require_portable_size(path, entry.size)


def _copy_path(path: str, data: bytes) -> str:
    """Return where the other machine's version goes. It is named after its content, so a repeated pull makes one."""
    file = PurePosixPath(path if "/" in path else f"notes/{path}")
    return str(file.with_name(f"{file.stem}-conflict-{carried.blob_id(data)[:7]}{file.suffix}"))
