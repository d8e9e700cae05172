"""`lost`: the memories that the server lost when it went back, and sending them again."""

from dataclasses import dataclass
from typing import Annotated

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.wording import excerpt
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.team.local_copies import current_copy, refresh_copies, try_refresh_copies
from engineer_brain.operations.team.server_log import LOST_SOURCE, exchange_erasures
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire
from engineer_brain.team.client.api import DeniedError


@dataclass(frozen=True)
class Resent:
    lost_id: int
    is_new: bool
    """False if the server already had it back."""
    memory: wire.Memory


@dataclass(frozen=True)
class LostMemories:
    team: str
    resent: list[Resent]
    dropped: list[wire.Memory]
    memories: list[wire.Memory]
    """Those that are still kept, with the ids that they had."""
    warnings: list[Notice]


def lost(
    session: TeamSession,
    *,
    resend: Annotated[bool, Option("--resend", help="Send them again. What is already back is not doubled.")] = False,
    drop: Annotated[str | None, Option("--drop", metavar="ID", help="Discard one, or all.")] = None,
) -> LostMemories:
    """List the lost memories, after discarding the one that `drop` names, and sending the rest if `resend`."""
    with session.warn_on_error("team", "The server was not asked what it lacks."):
        refresh_copies(session, everything=True)
    dropped = []
    if drop is not None:
        dropped = _memories_to_drop(session, drop)
        session.recovery.update(settled=dropped)
    resent = []
    if resend:
        exchange_erasures(session)  # an erasure that only we know of must arrive before any text does
        resent = _resend_all(session)
        try_refresh_copies(session, *(each.memory.initiative for each in resent))
    warnings = [notice for notice in session.warnings if notice.source != LOST_SOURCE]  # the list says as much
    return LostMemories(session.team, resent, dropped, session.recovery.read().lost, warnings)


def _memories_to_drop(session: TeamSession, typed: str) -> list[wire.Memory]:
    kept = session.recovery.read().lost
    matches = [memory for memory in kept if typed.removeprefix("#") in ("all", str(memory.id))]
    if not matches and typed != "all":
        message = f"'{excerpt(typed, 40)}' is not the id of a lost memory."
        raise InputError(message, "Take an id from `team-brain lost`, or give `all`.")
    return matches


def _resend_all(session: TeamSession) -> list[Resent]:
    """Send each lost memory, the oldest first. One that the server refuses stays, with a warning."""
    resent = []
    for memory in session.recovery.read().lost:
        try:
            written = _resend(session, memory)
        except DeniedError as error:
            if error.code == "unauthorized":
                raise
            session.warn("team", f"Lost memory #{memory.id} was not sent. {error.message}", error.fix)
        else:
            session.recovery.update(settled=[memory])
            resent.append(Resent(memory.id, written.action != "unchanged", written.memory))
    return resent


def _resend(session: TeamSession, memory: wire.Memory) -> wire.Written:
    author = memory.first_author or memory.author
    request = wire.Resend(wire.origin_of(memory), memory.text, memory.kind, memory.source_ref, author, memory.updated)
    try:
        return session.call("resend", wire.Written, request, key=memory.initiative)
    except DeniedError as error:
        if error.code != "not_found":
            raise
    return _remember_anew(session, memory)


def _remember_anew(session: TeamSession, memory: wire.Memory) -> wire.Written:
    """Send a memory to a 0.1.0 server, which would credit any text to its sender, and knows of no lost erasure."""
    if memory.editor != session.membership.name:
        fix = f"Ask {memory.editor} to send it, or upgrade the server."
        raise DeniedError("forbidden", "This server is too old to take a teammate's memory from you.", fix)
    initiative = session.call("attach", wire.Initiative, wire.Attach(), key=memory.initiative)
    source_ref = memory.source_ref
    for other in current_copy(session, initiative).memories:
        if other.source_ref == source_ref and other.updated > memory.updated:
            source_ref = ""  # or it would replace that newer memory
    return session.call(
        "remember", wire.Written, wire.Remember(memory.text, memory.kind, source_ref), key=initiative.key
    )
