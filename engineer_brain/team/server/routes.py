"""A function for each of `wire.ROUTES`, found by its name.

The functions' names and docstrings are published in the OpenAPI document, so they are part of the API: keep the names.
"""

# ruff: noqa: B008 - the default bodies are frozen

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request
from fastapi.responses import StreamingResponse
from sqlalchemy import select

from engineer_brain.core.version import __version__
from engineer_brain.team import wire
from engineer_brain.team.server.admission import join_team, register_team
from engineer_brain.team.server.broadcast import EventBroadcaster
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.events import events_after
from engineer_brain.team.server.initiatives import attach_initiative, initiative_record, list_initiatives, memory_page
from engineer_brain.team.server.members import (
    caller_identity,
    list_members,
    revoke_member,
    rotate_invite,
    set_member_role,
)
from engineer_brain.team.server.memories import (
    add_memory,
    correct_memory,
    forget_memory,
    memory_history,
    restore_memory,
)
from engineer_brain.team.server.metrics import team_metrics
from engineer_brain.team.server.models import TeamRow
from engineer_brain.team.server.options import ServerOptions
from engineer_brain.team.server.recall import search_memories
from engineer_brain.team.server.receipts import apply_once
from engineer_brain.team.server.recovery import erase_again, erased_origins, resend_memory
from engineer_brain.team.server.scope import Caller
from engineer_brain.team.server.semantic import SemanticSearch


@dataclass(frozen=True)
class Replica:
    """What one server process holds. The team's data is all in the database, so none is lost with the process."""

    options: ServerOptions
    database: Database
    semantic_search: SemanticSearch
    broadcaster: EventBroadcaster


async def _replica(request: Request) -> Replica:
    replica: Replica = request.app.state.replica
    return replica


async def _caller(request: Request) -> Caller:
    """Return the caller that `app.authorize` has identified."""
    caller: Caller = request.state.caller
    return caller


async def _client_address(request: Request) -> str:
    return request.client.host if request.client else ""


async def _key(key: str) -> str:
    return wire.initiative_key(key)


async def _initiative_filter(initiative: str | None = None) -> str | None:
    if initiative is None:
        return None
    return wire.initiative_key(initiative)


MAX_INTEGER = 2**53
ThisReplica = Annotated[Replica, Depends(_replica)]
AuthorizedCaller = Annotated[Caller, Depends(_caller)]
ClientAddress = Annotated[str, Depends(_client_address)]
Key = Annotated[str, Depends(_key)]
InitiativeFilter = Annotated[str | None, Depends(_initiative_filter)]
Id = Annotated[int, Path(ge=0, le=MAX_INTEGER)]
Position = Annotated[int | None, Query(ge=0, le=MAX_INTEGER)]
PageSize = Annotated[int, Query(ge=1, le=wire.MAX_PAGE)]


def health(replica: ThisReplica) -> wire.Health:
    """503 while the database is out of reach."""
    with replica.database.transaction() as connection:
        connection.execute(select(TeamRow.team_id).limit(0))
    return wire.Health(
        status="ok",
        version=__version__,
        engine="sqlite" if replica.database.is_sqlite else "postgresql",
        search="hybrid" if replica.semantic_search.is_ready else "keyword",
    )


def register(replica: ThisReplica, address: ClientAddress, body: wire.Register) -> wire.Admission:
    """Make a team, with the caller as its admin."""
    return register_team(replica.database, replica.options, address, body)


def join(replica: ThisReplica, address: ClientAddress, body: wire.Join) -> wire.Admission:
    """Become a member or a viewer, as the invite says."""
    return join_team(replica.database, replica.options, address, body)


def whoami(caller: AuthorizedCaller) -> wire.Identity:
    """Whose key this is."""
    with caller.scope() as scope:
        return caller_identity(scope)


def leave(caller: AuthorizedCaller) -> wire.Member:
    """Revoke one's own key. The last admin cannot."""
    with caller.scope(write=True) as scope:
        return revoke_member(scope, caller.member_id, keep_invites=True).member


def members(caller: AuthorizedCaller) -> wire.Members:
    """The revoked are listed too."""
    with caller.scope() as scope:
        return list_members(scope)


def set_role(caller: AuthorizedCaller, id: Id, body: wire.SetRole) -> wire.Member:
    """The last admin stays one."""
    with caller.scope(write=True) as scope:
        return set_member_role(scope, id, body.role)


def revoke(caller: AuthorizedCaller, id: Id, body: wire.Revoke = wire.Revoke()) -> wire.Revoked:
    """The member's key and streams stop. Their memories stay."""
    with caller.scope(write=True) as scope:
        return revoke_member(scope, id, keep_invites=body.keep_invites)


def rotate(caller: AuthorizedCaller, body: wire.Rotate = wire.Rotate()) -> wire.Invite:
    """Replace the invite for a role."""
    with caller.scope(write=True) as scope:
        return rotate_invite(scope, body.role)


def initiatives(caller: AuthorizedCaller) -> wire.Initiatives:
    """All of the team's."""
    with caller.scope() as scope:
        return list_initiatives(scope)


def attach(caller: AuthorizedCaller, key: Key, body: wire.Attach = wire.Attach()) -> wire.Initiative:
    """Start an initiative, or change what is known of it."""
    with caller.scope(write=True) as scope:
        return initiative_record(attach_initiative(scope, key, body))


def remember(caller: AuthorizedCaller, replica: ThisReplica, key: Key, body: wire.Remember) -> wire.Written:
    """A known source ref updates its memory. Otherwise, a known text changes nothing."""
    written = apply_once(caller, add_memory, key, body)
    replica.semantic_search.wake()
    return written


def memories(caller: AuthorizedCaller, key: Key, before: Position = None, limit: PageSize = 100) -> wire.MemoryPage:
    """A page of an initiative. It is not counted as a recall."""
    with caller.scope() as scope:
        return memory_page(scope, key, before, limit)


def recall(
    caller: AuthorizedCaller, replica: ThisReplica, key: Key, body: wire.Recall = wire.Recall()
) -> wire.Recalled:
    """Search an initiative. The query is neither stored nor logged."""
    return search_memories(caller, replica.semantic_search, key, body)


def history(caller: AuthorizedCaller, id: Id) -> wire.History:
    """Every revision of a memory."""
    with caller.scope() as scope:
        return memory_history(scope, id)


def correct(caller: AuthorizedCaller, replica: ThisReplica, id: Id, body: wire.Correct) -> wire.Written:
    """Add a revision with another text or kind."""
    written = apply_once(caller, correct_memory, id, body)
    replica.semantic_search.wake()
    return written


def restore(
    caller: AuthorizedCaller, replica: ThisReplica, id: Id, body: wire.Restore = wire.Restore()
) -> wire.Written:
    """Add a revision that equals an earlier one."""
    written = apply_once(caller, restore_memory, id, body)
    replica.semantic_search.wake()
    return written


def forget(caller: AuthorizedCaller, id: Id, body: wire.Forget = wire.Forget()) -> wire.Written:
    """Take a memory out of recall. It can be restored, unless it is erased."""
    return apply_once(caller, forget_memory, id, body)


def resend(caller: AuthorizedCaller, replica: ThisReplica, key: Key, body: wire.Resend) -> wire.Written:
    """Put back a memory that the server has lost. However many members send it, it is stored once."""
    written = apply_once(caller, resend_memory, key, body)
    replica.semantic_search.wake()
    return written


def erasures(caller: AuthorizedCaller) -> wire.Erasures:
    """Which memories were erased."""
    with caller.scope() as scope:
        return wire.Erasures(erased_origins(scope))


def report_erasures(caller: AuthorizedCaller, body: wire.ReportErasures) -> wire.Erasures:
    """Repeat erasures that the server has lost. A memory that the caller may not erase is forgotten."""
    with caller.scope(write=True) as scope:
        erase_again(scope, body.origins)
        origins = erased_origins(scope)
    caller.database.purge_erased()
    return wire.Erasures(origins)


def events(caller: AuthorizedCaller, key: InitiativeFilter, after: Position = 0, limit: PageSize = 100) -> wire.Events:
    """What happened after a cursor."""
    with caller.scope() as scope:
        return events_after(scope, after or 0, key, limit)


async def watch(
    caller: AuthorizedCaller,
    replica: ThisReplica,
    key: InitiativeFilter,
    after: Position = None,
    last_event_id: Annotated[int | None, Header(ge=0, le=MAX_INTEGER)] = None,
) -> StreamingResponse:
    """Server-sent events: `change` holds an Event, `cursor` is a heartbeat, `error` holds a Problem and is the last."""
    if last_event_id is not None:
        after = last_event_id
    stream = await replica.broadcaster.open(caller, after, key)
    return StreamingResponse(stream, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def metrics(
    caller: AuthorizedCaller, key: InitiativeFilter, days: Annotated[int, Query(ge=1, le=3660)] = 30
) -> wire.Metrics:
    """Reuse and coverage."""
    with caller.scope() as scope:
        return team_metrics(scope, days, key)
