"""Takes back what members still know after the database went back: the memories that it lost, and its erasures."""

import re
from datetime import UTC

from sqlalchemy import select

from engineer_brain.core.errors import InputError
from engineer_brain.team import wire
from engineer_brain.team.server import events, initiatives, memories
from engineer_brain.team.server.models import ErasureRow, EventRow, MemoryRow, now
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import TeamScope

_ORIGIN = re.compile(r"(\d{1,15})@\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


def resend_memory(scope: TeamScope, key: str, request: wire.Resend) -> memories.Outcome:
    """Add a lost memory or revision, unless it is already back or was erased. It replaces nothing that is newer.

    The sender becomes the author, since the server cannot check whom they name.
    """
    text = wire.checked_text(request.text)
    source_ref = wire.checked_line(request.source_ref, "The source ref") or None
    author = wire.checked_line(request.author, "The author", wire.MAX_NAME)
    if request.updated.tzinfo is None or request.updated.year < 1970:
        raise InputError("`updated` is not the time of a revision.", "Send it as the server gave it, with its zone.")
    memory = _find_by_origin(scope, request.origin)
    if scope.get(ErasureRow, (scope.team_id, request.origin)) or (memory and not memory.text):
        raise ApiError("conflict", "That memory was erased.", "Delete your copy of it.")
    if memory:
        action, memory = _resend_revision(scope, memory, text, request)
    elif duplicate := memories.find_duplicate(scope, key, text):
        return None, duplicate
    else:
        initiative = initiatives.attach_initiative(scope, key, wire.Attach())
        same_ref = select(MemoryRow.id).where(MemoryRow.initiative == key, MemoryRow.source_ref == source_ref)
        if source_ref and scope.scalar(same_ref):
            source_ref = None  # a newer memory has taken it
        action, memory = memories.create_memory(scope, initiative, text, request.kind, source_ref)
        memory.origin = request.origin
        if author != memory.author:
            memory.first_author = author
    if action:
        memory.resent_as_of = min(request.updated, now()).astimezone(UTC)
    return action, memory


def erased_origins(scope: TeamScope) -> list[str]:
    """Return the origin of every memory that the team has erased."""
    origins = set(scope.scalars(select(ErasureRow.origin)))
    for memory in scope.scalars(select(MemoryRow).where(MemoryRow.text == "")):
        origins.add(wire.origin_of(events.memory_record(memory)))
    return sorted(origins)


def erase_again(scope: TeamScope, origins: list[str]) -> None:
    """Erase the memories that have come back, and bar the others from being sent again.

    A caller who may not erase a memory forgets it, which keeps it from recall until someone who may reports it.
    """
    for origin in set(origins):
        if memory := _find_by_origin(scope, origin):
            memories.forget_memory(scope, memory.number, wire.Forget(memories.may_erase(scope.member, memory)))
        elif not scope.get(ErasureRow, (scope.team_id, origin)):
            scope.add(ErasureRow(origin=origin))


def _find_by_origin(scope: TeamScope, origin: str) -> MemoryRow | None:
    match = _ORIGIN.fullmatch(origin)
    if not match:
        raise InputError("That is not a memory's origin.", "Send id@created, as in 7@2026-06-17T10:00:00.000000Z.")
    for condition in (MemoryRow.origin == origin, MemoryRow.number == int(match[1])):
        memory = scope.scalar(select(MemoryRow).where(condition))
        if memory and wire.origin_of(events.memory_record(memory)) == origin:
            return memory
    return None


def _resend_revision(scope: TeamScope, memory: MemoryRow, text: str, request: wire.Resend) -> memories.Outcome:
    """Correct a memory to a revision that it lost, if it has had no later one."""
    same = select(EventRow.cursor).where(
        EventRow.memory_id == memory.id, EventRow.text == text, EventRow.kind == request.kind
    )
    if scope.scalar(same.limit(1)) or (memory.resent_as_of and memory.resent_as_of >= request.updated):
        return None, memory
    if not memory.resent_as_of and memory.updated > request.updated:
        message = f"{memory.editor} has changed memory {memory.number} since."
        raise ApiError("conflict", message, "Read its history, and correct it if yours still holds.")
    return memories.correct_memory(scope, memory.number, wire.Correct(text, request.kind))
