"""One pull or push."""

import codecs
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.storage.files import decode_for_display, read_bytes
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.remote.address import Address
from engineer_brain.notes.remote.apply import apply_plan
from engineer_brain.notes.remote.base import Base, PendingMerge, read_bases, read_pending_merges, save_bases
from engineer_brain.notes.remote.brain_text import BRAIN
from engineer_brain.notes.remote.carried import blob_id, is_carried, is_text, travelling_form
from engineer_brain.notes.remote.mirror import EXECUTABLE_MODE, PLAIN_MODE, Mirror, Snapshot, Upload
from engineer_brain.notes.remote.plan import Conflict, Outcome, Plan, Planner

_PUSH_ATTEMPTS = 3

Action = Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class MovedFile:
    path: str
    """The path from `.engineer-brain/`."""
    action: Action
    undo: str | None = None
    """For a file that a pull changed or removed, the version that holds what it said, for `restore`."""


@dataclass
class Exchange:
    """What moved, or in a dry run would move."""

    received: list[MovedFile] = field(default_factory=list)
    sent: list[MovedFile] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def exchange(workspace: Workspace, address: Address, result: Exchange, *, send: bool, dry_run: bool) -> None:
    """Merge the remote's changes into this machine's files and, with `send`, push the outcome.

    `result` is filled in on the way, so it tells what was received even if the push then fails. The workspace's lock
    is not held while the network is waited for.
    """
    mirror = Mirror(workspace, address)
    with mirror.opened():
        remote = mirror.fetch(with_history=bool(read_bases(workspace)))
        for attempts_left in reversed(range(_PUSH_ATTEMPTS)):
            plan = _receive(workspace, mirror, remote, result, dry_run)
            uploads = _uploads(workspace, plan, remote, result) if send else {}
            try:
                if uploads and not dry_run:
                    _send(workspace, mirror, remote, uploads)
            except RefusedError:
                newer = mirror.fetch(with_history=True)
                if newer.commit == remote.commit or not attempts_left:
                    raise
                remote = newer  # another machine pushed first
                continue
            for path, upload in uploads.items():
                result.sent.append(MovedFile(path, _action(path in remote.entries, upload is not None)))
            return


def _receive(workspace: Workspace, mirror: Mirror, remote: Snapshot, result: Exchange, dry_run: bool) -> Plan:
    with workspace.lock(dry_run=dry_run):
        written = _merges_already_written(workspace, mirror) if remote.commit else []
        base = _base_blobs(workspace, mirror, remote, result) | {merge.path: merge.remote_blob for merge in written}
        plan = Planner(workspace, mirror, remote, base).plan()
        undo = {}
        if not dry_run:
            if merges := _merges_in(plan, remote):
                save_bases(workspace, read_bases(workspace), written + merges)
            undo = apply_plan(workspace, plan, remote)
            save_bases(workspace, _bases_after_pull(base, remote, plan))
    plan.outcomes = [outcome for outcome in plan.outcomes if outcome.path not in plan.skipped]
    for outcome in plan.outcomes:
        if outcome.to_write != outcome.on_disk:
            action = _action(outcome.on_disk is not None, outcome.to_write is not None)
            result.received.append(MovedFile(outcome.path, action, undo.get(outcome.path)))
        if outcome.conflict:
            result.conflicts.append(outcome.conflict)
    result.warnings += plan.warnings
    return plan


def _base_blobs(workspace: Workspace, mirror: Mirror, remote: Snapshot, result: Exchange) -> dict[str, str]:
    """Return the files of the newest base that the remote builds on. Without one, nothing counts as deleted."""
    if remote.commit is None:
        return {}
    bases = read_bases(workspace)
    for base in bases:
        if base.commit == remote.commit or mirror.continues(base.commit):
            return base.blobs
    if bases:
        message = "The remote is a new one, or its history was rewritten."
        result.warnings.append(Notice.harmless("remote", message, "both sides' files are kept, as at a first pull."))
    return {}


def _merges_in(plan: Plan, remote: Snapshot) -> list[PendingMerge]:
    """Return the files that the plan rewrites with the changes of both sides."""
    merges = []
    for outcome in plan.outcomes:
        entry = remote.entries.get(outcome.path)
        if not remote.commit or not entry or not outcome.to_write or outcome.to_write == outcome.on_disk:
            continue
        merged_blob = blob_id(travelling_form(outcome.path, outcome.to_write))
        if merged_blob != entry.blob:
            merges.append(PendingMerge(outcome.path, remote.commit, entry.blob, merged_blob))
    return merges


def _merges_already_written(workspace: Workspace, mirror: Mirror) -> list[PendingMerge]:
    """Return the merges that a killed pull wrote, if their files are still as it left them."""
    written = []
    for merge in read_pending_merges(workspace):
        with suppress(RefusedError):  # the plan reports a file that cannot be read
            data = travelling_form(merge.path, read_bytes(workspace.folder / merge.path) or b"")
            if blob_id(data) == merge.merged_blob and mirror.continues(merge.commit):
                written.append(merge)
    return written


def _bases_after_pull(old: dict[str, str], remote: Snapshot, plan: Plan) -> list[Base]:
    """Return the remote as the only base. A file that was skipped keeps its old blob, and so is merged another time."""
    if remote.commit is None:
        return []
    blobs = {}
    for path, entry in remote.entries.items():
        if is_carried(path) and path not in plan.skipped:
            blobs[path] = entry.blob
    for path in plan.skipped & old.keys():
        blobs[path] = old[path]
    return [Base(remote.commit, blobs)]


def _uploads(workspace: Workspace, plan: Plan, remote: Snapshot, result: Exchange) -> dict[str, Upload | None]:
    """Return the files to push, with None for one to remove. One with a secret is held back, with a warning."""
    uploads: dict[str, Upload | None] = {}
    for outcome in plan.outcomes:
        entry = remote.entries.get(outcome.path)
        if outcome.travelling is None:
            if entry:
                uploads[outcome.path] = None
        elif entry and entry.blob == blob_id(outcome.travelling):
            continue
        elif warning := _secret_warning(outcome):
            result.warnings.append(warning)
        else:
            uploads[outcome.path] = Upload(outcome.travelling, _mode_of(workspace.folder / outcome.path))
    return uploads


def _secret_warning(outcome: Outcome) -> Notice | None:
    """Return the warning for a file that holds a secret. Attachments are searched too, unless they are binary."""
    data = outcome.travelling or b""
    is_binary = b"\0" in data[:8000] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_binary and not is_text(outcome.path):
        return None
    secrets = find_secrets(decode_for_display(data))
    if not secrets:
        return None
    place = outcome.path
    if outcome.path != BRAIN:  # whose lines have other numbers without its blocks
        place += f", line {secrets[0].line},"
    message = f"{place} holds what looks like {secrets[0].kind}, so the file was held back."
    return Notice("remote", message, "Take the secret out, or say where it is kept, and push again.")


def _send(workspace: Workspace, mirror: Mirror, remote: Snapshot, uploads: dict[str, Upload | None]) -> None:
    commit = mirror.commit(remote, uploads)
    with workspace.lock():
        pulled = read_bases(workspace)
        blobs = dict(pulled[0].blobs) if pulled else {}
        for path, upload in uploads.items():
            if upload is None:
                blobs.pop(path, None)
            else:
                blobs[path] = blob_id(upload.data)
        save_bases(workspace, [Base(commit, blobs), *pulled])
    mirror.push(commit)


def _mode_of(file: Path) -> str:
    is_executable = os.name == "posix" and not is_text(file.name) and os.access(file, os.X_OK)
    return EXECUTABLE_MODE if is_executable else PLAIN_MODE


def _action(existed: bool, exists: bool) -> Action:
    if not exists:
        return "removed"
    return "changed" if existed else "added"
