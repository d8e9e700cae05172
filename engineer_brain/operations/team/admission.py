"""The user's own memberships: `register`, `join`, `onboard`, `whoami`, `teams`, `use` and `leave`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.text.wording import plural
from engineer_brain.operations.parameters import Option
from engineer_brain.operations.team.initiatives import attach
from engineer_brain.operations.team.local_copies import followed_keys, try_refresh_copies
from engineer_brain.operations.team.pages import remove_copies
from engineer_brain.operations.team.queue import try_send_queued
from engineer_brain.operations.team.recall import TeamRecallResults, recall
from engineer_brain.operations.team.server_log import review_copies
from engineer_brain.operations.team.session import TeamSession, workspace_membership
from engineer_brain.team import wire
from engineer_brain.team.client.address import Address, server_url
from engineer_brain.team.client.api import DeniedError, TeamApi
from engineer_brain.team.client.enrolment import EnrolmentRequest, enrol
from engineer_brain.team.client.folder import TeamFolder, TeamState
from engineer_brain.team.client.memberships import load_memberships
from engineer_brain.team.client.outbox import Outbox

TOKEN_VARIABLE = "TEAM_BRAIN_REGISTRATION_TOKEN"


@dataclass(frozen=True)
class MembershipStatus:
    """Who the user is in a team."""

    team: str
    label: str
    server: str
    id: int
    name: str
    role: wire.Role
    workspace: str
    warnings: list[Notice]


@dataclass(frozen=True)
class RegisterResult(MembershipStatus):
    invite: str | None


@dataclass(frozen=True)
class OnboardResult(MembershipStatus):
    recall: TeamRecallResults | None


@dataclass(frozen=True)
class TeamEntry:
    """One of the user's memberships, as `teams` lists it."""

    label: str
    team: str
    server: str
    name: str
    current: bool
    """Whether it is this workspace's team."""
    revoked: bool
    waiting: int
    """How many memories its queue holds."""


@dataclass(frozen=True)
class Teams:
    teams: list[TeamEntry]
    warnings: list[Notice]


@dataclass(frozen=True)
class LeaveResult:
    team: str
    told_server: bool
    kept: list[str]
    """The pages that stay in the workspace, since they hold the user's text."""
    warnings: list[Notice]


def register(workspace: Path | None, server: Address, team: str, name: str) -> RegisterResult:
    """Start a team with the user as its admin, and make it the workspace's."""
    token = os.environ.get(TOKEN_VARIABLE, "")
    request = wire.Register(_checked_name(team, "The team's name"), _checked_name(name), token)
    with _enrolled_session(workspace, server, request) as (session, admission):
        try_refresh_copies(session)
        return RegisterResult(**vars(_membership_status(session, admission)), invite=admission.invite)


def join(workspace: Path | None, server: Address, invite: str, name: str) -> MembershipStatus:
    """Join the team that an invite is for, and make it the workspace's."""
    with _enrolled_session(workspace, server, _join_request(invite, name)) as (session, admission):
        try_refresh_copies(session)
        return _membership_status(session, admission)


def onboard(workspace: Path | None, server: Address, invite: str, name: str, key: str) -> OnboardResult:
    """Join a team, attach an initiative, and recall its latest memories."""
    request = _join_request(invite, name)
    key = wire.initiative_key(key)
    with _enrolled_session(workspace, server, request) as (session, admission):
        recalled = None
        with session.warn_on_error("team", f"You have joined, but {key} was not attached."):
            attach(session, key)
            recalled = recall(session, key)
        if not recalled:
            try_refresh_copies(session)
        return OnboardResult(**vars(_membership_status(session, admission)), recall=recalled)


def whoami(session: TeamSession) -> MembershipStatus:
    """Ask the server who the user is in the team."""
    try_send_queued(session)
    return _membership_status(session, session.call("whoami", wire.Identity))


def teams(workspace: Path | None) -> Teams:
    """List the user's memberships, without asking any server."""
    known = load_memberships()
    current = known[0] if len(known) == 1 else workspace_membership(TeamFolder.find(workspace), known)
    entries = []
    for membership in known:
        entry = TeamEntry(
            label=membership.label,
            team=membership.team,
            server=membership.server.url,
            name=membership.name,
            current=membership == current,
            revoked=membership.refused,
            waiting=len(Outbox(membership).items()),
        )
        entries.append(entry)
    return Teams(entries, [])


def use(session: TeamSession, moved_to: str | None = None, *, allow_http: bool = False) -> Teams:
    """Make this team the workspace's. Only `moved_to` sends a key to an address other than the one that gave it."""
    if moved_to is not None:
        address = Address(server_url(moved_to, "--moved-to"), allow_http)
        with closing(TeamApi(address)) as keyless_api:
            keyless_api.call("health", wire.Health)
        with closing(TeamApi(address, session.membership.load_key())) as api:
            api.call("whoami", wire.Identity)
        session.membership = replace(session.membership, server=address, refused=False)
        session.membership.save()
    _assign_workspace(session)
    try_refresh_copies(session)
    return replace(teams(session.folder.workspace.root), warnings=session.warnings)


def leave(
    session: TeamSession,
    *,
    local: Annotated[bool, Option("--local", help="Do not tell the server: for one that is gone.")] = False,
) -> LeaveResult:
    """End the membership, and remove the key and the workspaces' copies. With `local`, the server is not told."""
    told_server = False
    if not local:
        try:
            try_send_queued(session)
            listed = session.call("initiatives", wire.Initiatives).initiatives
            review_copies(session, listed, session.folder.cached_keys())
            _require_nothing_unsent(session)
            session.call("leave", wire.Member)
            told_server = True
        except DeniedError as error:
            if error.code != "unauthorized":
                raise
    _require_nothing_unsent(session)
    kept = []
    with session.warn_on_error("team", "The copies in your other workspaces were not removed."):
        for other in session.other_workspaces():
            with session.warn_on_error("team", f"The copies in {other.folder.path} were not removed."):
                kept += [(other.folder.workspace.root / name).as_posix() for name in remove_copies(other)]
    session.membership.remove()
    if session.folder.read_state().team_id == session.membership.team_id:
        with session.warn_on_error("team", "The local copies were not removed."):
            kept += remove_copies(session)
    return LeaveResult(session.team, told_server, kept, session.warnings)


@contextmanager
def _enrolled_session(
    workspace: Path | None, server: Address, request: EnrolmentRequest
) -> Iterator[tuple[TeamSession, wire.Admission]]:
    """Register or join, and yield a session for the new membership with the server's answer."""
    folder = TeamFolder.find(workspace)
    membership, admission = enrol(server, request)
    with closing(TeamSession(folder, membership, owns_workspace=True)) as session:
        with session.warn_on_error("team"):
            _assign_workspace(session)
        yield session, admission


def _assign_workspace(session: TeamSession) -> None:
    """Record that the workspace is for the session's membership."""
    session.owns_workspace = True
    membership = session.membership
    with session.folder.lock():
        session.folder.save_state(TeamState(membership.team_id, membership.member_id, followed_keys(session)))


def _membership_status(session: TeamSession, identity: wire.Identity) -> MembershipStatus:
    return MembershipStatus(
        team=identity.team,
        label=session.membership.label,
        server=session.membership.server.url,
        id=identity.member.id,
        name=identity.member.name,
        role=identity.member.role,
        workspace=str(session.folder.workspace.root),
        warnings=session.warnings,
    )


def _join_request(invite: str, name: str) -> wire.Join:
    """Return the request to join. A key that was pasted in place of the invite is never sent."""
    stripped = invite.strip()
    if not stripped or not invite.isascii() or stripped.startswith(wire.KEY_PREFIX):
        raise InputError("That is not an invite.", f"Ask an admin for one. It starts with {wire.INVITE_PREFIX}.")
    return wire.Join(stripped, _checked_name(name))


def _checked_name(typed: str, what: str = "Your name") -> str:
    """Return a name on one line. Unlike `wire.checked_line`, it refuses an empty one."""
    return " ".join(wire.checked_text(typed, what, wire.MAX_NAME).split())


def _require_nothing_unsent(session: TeamSession) -> None:
    """Refuse to leave while we keep a lost memory, or the queue holds any file, even one that cannot be read."""
    if count := len(session.recovery.read().lost):
        message = f"The server lacks {plural(count, 'memory', 'memories')} that you have, so you have not left."
        raise RefusedError(message, "See `team-brain lost`, then add --resend, or --drop all.")
    if count := len(list(session.outbox.folder.glob("*.json"))):
        message = f"The queue still holds {plural(count, 'memory', 'memories')}, so you have not left."
        raise RefusedError(message, "Copy what you need from `team-brain queue`, then add --drop all to that command.")
