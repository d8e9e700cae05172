"""The verbs that change a memory or show its changes: `remember`, `correct`, `restore`, `forget` and `history`."""

import uuid
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from engineer_brain.core.errors import BrainError, InputError, Notice, RefusedError
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.team.local_copies import refresh_copies, refresh_other_workspaces, try_refresh_copies
from engineer_brain.operations.team.parameters import Key, MemoryId
from engineer_brain.operations.team.queue import send_queued, try_send_queued, warn_if_teammate_overwritten
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import DeniedError, UnreachableError


@dataclass(frozen=True)
class MemoryChange:
    team: str
    key: str
    action: wire.Action | Literal["unchanged", "queued"]
    memory: wire.Memory | None
    """The memory as the server now has it, or None while it is queued."""
    delivered: int
    """How many earlier memories from the queue this run sent."""
    waiting: int
    """How many are still queued, without those that the server refused."""
    warnings: list[Notice]


@dataclass(frozen=True)
class Revisions:
    team: str
    memory: wire.Memory
    revisions: list[wire.Event]
    warnings: list[Notice]


def remember(
    session: TeamSession,
    key: Key,
    text: Annotated[
        str,
        Argument(
            "TEXT",
            stdin_bytes=wire.MAX_BODY,
            help="What holds and why, or - to read it from stdin.",
            tool_help="One point that stands alone: what holds, why, and how you know.",
        ),
    ],
    *,
    kind: Annotated[
        wire.Kind | None,
        Option(
            "--kind", help="What it is. By default, a finding.", tool_help="A new memory is a finding unless you say."
        ),
    ] = None,
    source_ref: Annotated[
        str,
        Option(
            "--source-ref",
            metavar="REF",
            help="A file and line, link or commit. The same one again updates its memory.",
            tool_help="The FILE:LINE, link or commit that it is about. The same one again replaces that memory.",
        ),
    ] = "",
) -> MemoryChange:
    """Share a memory with the team. It is queued first, and stays queued if the server cannot be reached."""
    key = wire.initiative_key(key)
    outbox = session.outbox
    item = outbox.new_item(key, wire.checked_text(text), kind, wire.checked_line(source_ref, "The source ref"))
    queue_error = None
    try:
        outbox.add(item)
    except RefusedError as error:  # an assistant's sandbox may allow the request, but no write to this folder
        queue_error = error
    delivered = 0
    try:
        delivered = send_queued(session, before=item)
        written = session.call("remember", wire.Written, item.request, key=key)
    except UnreachableError as error:
        if queue_error:
            message = f"{error.message} The memory was not queued. {queue_error.message}"
            raise RefusedError(message, queue_error.fix) from None
        reason = "the next command that reaches the server sends it, as does `team-brain sync`."
        session.warnings.append(Notice.harmless("team", f"Offline: the memory is queued. {error.message}", reason))
        return MemoryChange(session.team, key, "queued", None, delivered, _count_waiting(session), session.warnings)
    except BrainError as error:
        outbox.remove(item)  # the user sees this refusal, and still has the text
        if isinstance(error, DeniedError) and error.code == "unauthorized":
            raise session.revoked_error() from None  # made anew, since it counts what the queue holds
        raise error from None
    with session.warn_on_error("queue"):
        outbox.remove(item)
    warn_if_teammate_overwritten(session, written)
    return _finish_change(session, written, delivered)


def correct(
    session: TeamSession,
    id: MemoryId,
    text: Annotated[
        str | None,
        Argument(
            "TEXT", stdin_bytes=wire.MAX_BODY, help="The new text, or - for stdin.", tool_help="The whole new text."
        ),
    ] = None,
    *,
    kind: Annotated[wire.Kind | None, Option("--kind", help="The new kind.")] = None,
    if_revision: Annotated[
        int | None,
        Option(
            "--if-revision",
            metavar="N",
            min=1,
            help="Refuse if the memory has moved on from this revision.",
            tool_help="Refuse if it has moved on from this one.",
        ),
    ] = None,
) -> MemoryChange:
    """Give a memory a new text or kind. With `if_revision`, only if the memory is still at that revision."""
    if text is None and kind is None:
        raise InputError("There is nothing to correct.", "Give the new text, or --kind.")
    if text is not None:
        text = wire.checked_text(text)
    return _send_change(session, "correct", id, wire.Correct(text, kind, if_revision, request_id=uuid.uuid4().hex))


def restore(
    session: TeamSession,
    id: MemoryId,
    revision: Annotated[int | None, Argument("REVISION", min=1, help="Without it, undo the latest change.")] = None,
) -> MemoryChange:
    """Bring back a revision of a memory. Without one, undo a forget, or else the latest change."""
    return _send_change(session, "restore", id, wire.Restore(revision, request_id=uuid.uuid4().hex))


def forget(
    session: TeamSession,
    id: MemoryId,
    *,
    erase: Annotated[bool, Option("--erase", help="Also wipe the text of every revision, for good.")] = False,
) -> MemoryChange:
    """Take a memory out of recall. With `erase`, also wipe the text of every revision."""
    return _send_change(session, "forget", id, wire.Forget(erase, request_id=uuid.uuid4().hex))


def history(session: TeamSession, id: MemoryId) -> Revisions:
    """Return a memory with all of its revisions."""
    try_send_queued(session)
    answer = session.call("history", wire.History, id=id)
    return Revisions(session.team, answer.memory, answer.revisions, session.warnings)


def _send_change(session: TeamSession, route: str, memory_id: int, body: object) -> MemoryChange:
    """Send a change to an existing memory. It is never queued: when it arrived, the memory might say something else."""
    delivered = try_send_queued(session)
    _require_valid_ids(session)
    written = session.call(route, wire.Written, body, id=memory_id)
    return _finish_change(session, written, delivered)


def _require_valid_ids(session: TeamSession) -> None:
    """Refuse once if the server has gone back unnoticed: an id that the user has seen may be another memory's now."""
    with suppress(RefusedError):  # what stops the refresh is reported with the change
        refresh_copies(session)
    if session.server_went_back:
        message = "The server went back to an earlier state, so that id may be another memory's. Nothing was changed."
        raise RefusedError(message, "Look the id up again with `team-brain recall`, and see `team-brain lost`.")


def _finish_change(session: TeamSession, written: wire.Written, delivered: int) -> MemoryChange:
    """Bring the local copies up to date after a write, and return the verb's result."""
    key = written.memory.initiative
    is_erased = not written.memory.text
    if is_erased:
        with session.warn_on_error("team"):
            session.recovery.update(erased=[wire.origin_of(written.memory)])
    try_refresh_copies(session, key, everything=is_erased)
    if is_erased:
        refresh_other_workspaces(session)
    waiting = _count_waiting(session)
    return MemoryChange(session.team, key, written.action, written.memory, delivered, waiting, session.warnings)


def _count_waiting(session: TeamSession) -> int:
    return sum(not item.refusal for item in session.outbox.items())
