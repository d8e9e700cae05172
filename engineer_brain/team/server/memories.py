"""Changes to memories. Each runs under the team's lock, so what it has read stays true until it commits."""

import unicodedata

from sqlalchemy import select, update

from engineer_brain.connections.issued import sha256_hex
from engineer_brain.core.errors import InputError
from engineer_brain.team import wire
from engineer_brain.team.server import events, index, initiatives
from engineer_brain.team.server.models import EventRow, InitiativeRow, MemberRow, MemoryRow, ReceiptRow, now
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import TeamScope

Outcome = tuple[wire.Action | None, MemoryRow]
"""What a request did, or None if it changed nothing, and the memory as it then is."""


def find_memory(scope: TeamScope, number: int) -> MemoryRow:
    """Return the memory whose id in the API is `number`. Raises `not_found` if there is none."""
    if memory := scope.scalar(select(MemoryRow).where(MemoryRow.number == number)):
        return memory
    raise ApiError("not_found", f"The team has no memory {number}.", "`team-brain recall KEY` shows the ids.")


def memory_history(scope: TeamScope, number: int) -> wire.History:
    memory = find_memory(scope, number)
    revisions = events.matching_events(scope, EventRow.memory_id == memory.id, EventRow.revision <= memory.revision)
    return wire.History(events.memory_record(memory), revisions)


def add_memory(scope: TeamScope, key: str, request: wire.Remember) -> Outcome:
    """Create a memory, unless the initiative has one with the same source ref or text.

    A known source ref updates its memory. A known text changes nothing, except that it restores a forgotten memory.
    """
    text = wire.checked_text(request.text)
    source_ref = wire.checked_line(request.source_ref, "The source ref") or None
    initiatives.refuse_mistyped_key(scope, key)
    initiative = initiatives.attach_initiative(scope, key, wire.Attach())
    in_initiative = select(MemoryRow).where(MemoryRow.initiative == key)
    if source_ref:
        memory = scope.scalar(in_initiative.where(MemoryRow.source_ref == source_ref))
        if memory and memory.text != text:
            return _revise(scope, "updated", memory, text, request.kind)
        if memory:
            return _restore_if_forgotten(scope, memory)
    if duplicate := find_duplicate(scope, key, text):
        return _restore_if_forgotten(scope, duplicate)
    return create_memory(scope, initiative, text, request.kind or "finding", source_ref)


def find_duplicate(scope: TeamScope, key: str, text: str) -> MemoryRow | None:
    """Return the initiative's oldest memory with this text. A forgotten one comes last."""
    same_text = select(MemoryRow).where(MemoryRow.initiative == key, MemoryRow.digest == text_digest(text))
    return min(scope.scalars(same_text), key=lambda memory: (memory.forgotten, memory.number), default=None)


def create_memory(
    scope: TeamScope, initiative: InitiativeRow, text: str, kind: wire.Kind, source_ref: str | None
) -> Outcome:
    """Add a memory by the caller, under the team's next id."""
    scope.team.last_memory += 1
    memory = MemoryRow(
        number=scope.team.last_memory,
        initiative=initiative.key,
        source_ref=source_ref,
        author_id=scope.member.id,
        author=scope.member.name,
        created=now(),
        revision=0,
    )
    return _write_revision(scope, "created", initiative, memory, text, kind)


def correct_memory(scope: TeamScope, number: int, request: wire.Correct) -> Outcome:
    """Add a revision with another text or kind."""
    memory = _find_unerased(scope, number)
    if request.text is None and request.kind is None:
        raise InputError("The correction changes nothing.", "Give a text, a kind or both.")
    text = memory.text if request.text is None else wire.checked_text(request.text)
    kind = request.kind or memory.kind
    if memory.forgotten:
        raise ApiError("conflict", f"Memory {number} was forgotten, by {memory.editor}.", "Restore it first.")
    expected = request.expected_revision
    if expected is not None and expected != memory.revision:
        message = f"Memory {number} is at revision {memory.revision}, by {memory.editor}, not {expected}."
        raise ApiError("conflict", message, "Read its history, then correct it again.")
    if text == memory.text and kind == memory.kind:
        return None, memory
    return _revise(scope, "corrected", memory, text, kind)


def restore_memory(scope: TeamScope, number: int, request: wire.Restore) -> Outcome:
    """Add a revision that equals the one named. Without one, undo a forget, or else the latest change."""
    memory = _find_unerased(scope, number)
    latest = select(EventRow).where(EventRow.memory_id == memory.id).order_by(EventRow.revision.desc()).limit(1)
    if request.revision is not None:
        if not 1 <= request.revision <= memory.revision:
            message = f"Memory {number} has no revision {request.revision}."
            raise ApiError("not_found", message, f"Its latest is {memory.revision}.")
        latest = latest.where(EventRow.revision == request.revision)
    elif not memory.forgotten:
        latest = latest.where((EventRow.text != memory.text) | (EventRow.kind != memory.kind))
    revision = scope.scalar(latest)
    if revision is None:
        return None, memory
    if not memory.forgotten and revision.text == memory.text and revision.kind == memory.kind:
        return None, memory
    return _revise(scope, "restored", memory, revision.text, revision.kind)


def forget_memory(scope: TeamScope, number: int, request: wire.Forget) -> Outcome:
    """Take a memory out of recall, or erase it if the request says so."""
    memory = find_memory(scope, number)
    if request.erase:
        return _erase(scope, memory)
    if memory.forgotten:
        return None, memory
    return _revise(scope, "forgotten", memory, memory.text)


def may_erase(member: MemberRow, memory: MemoryRow) -> bool:
    return member.role == "admin" or member.id == memory.author_id or member.name == memory.first_author


def text_digest(text: str) -> str:
    """Return a hash that is the same for texts that differ only in blank space, or in how accents are encoded."""
    return sha256_hex(" ".join(unicodedata.normalize("NFC", text).split()))[:32]


def _find_unerased(scope: TeamScope, number: int) -> MemoryRow:
    memory = find_memory(scope, number)
    if not memory.text:
        message = f"Memory {memory.number} was erased, by {memory.editor}."
        raise ApiError("conflict", message, "Nothing of it is left. Remember it anew.")
    return memory


def _restore_if_forgotten(scope: TeamScope, memory: MemoryRow) -> Outcome:
    if memory.forgotten:
        return _revise(scope, "restored", memory, memory.text)
    return None, memory


def _erase(scope: TeamScope, memory: MemoryRow) -> Outcome:
    """Wipe the text of every revision of a memory, and the fingerprints of the requests that wrote them."""
    if not may_erase(scope.member, memory):
        message = f"Only its author, {memory.author}, or an admin may erase memory {memory.number}."
        raise ApiError("forbidden", message, "Ask them, or forget it without erasing it.")
    if not memory.text:
        return None, memory
    scope.execute(update(EventRow).where(EventRow.memory_id == memory.id).values(text=""))
    scope.execute(update(ReceiptRow).where(ReceiptRow.memory == memory.number).values(fingerprint=""))
    return _revise(scope, "erased", memory, "")


def _revise(
    scope: TeamScope, action: wire.Action, memory: MemoryRow, text: str, kind: wire.Kind | None = None
) -> Outcome:
    """Take a memory's current revision out of the index, and write the next."""
    initiative = initiatives.find_initiative(scope, memory.initiative)
    if not memory.forgotten:
        index.remove_memory(scope, initiative, memory)
    if action == "erased":
        memory.source_ref = None
    return _write_revision(scope, action, initiative, memory, text, kind or memory.kind)


def _write_revision(
    scope: TeamScope, action: wire.Action, initiative: InitiativeRow, memory: MemoryRow, text: str, kind: wire.Kind
) -> Outcome:
    """Store a memory's next revision, index it unless it is forgotten, and log the event."""
    memory.text = text
    memory.kind = kind
    memory.digest = text_digest(text)
    memory.revision += 1
    memory.editor = scope.member.name
    memory.updated = memory.created if action == "created" else now()
    memory.resent_as_of = None
    memory.forgotten = action in ("forgotten", "erased")
    if not memory.forgotten:
        index.add_memories(scope, initiative, [memory])
        memory.unembedded = True
    scope.add(memory)
    scope.flush()
    events.append_event(scope, action, initiative, memory)
    return action, memory
