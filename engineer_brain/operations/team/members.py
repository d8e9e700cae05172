"""The team's people: `members`, `role`, `revoke` and `rotate-invite`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import did_you_mean, excerpt
from engineer_brain.operations.parameters import Argument, Option
from engineer_brain.operations.team.parameters import Member
from engineer_brain.operations.team.session import TeamSession
from engineer_brain.team import wire


@dataclass(frozen=True)
class Roster:
    team: str
    members: list[wire.Member]
    warnings: list[Notice]


@dataclass(frozen=True)
class MemberChange:
    """What an admin did: changed a role, revoked a member, or made an invite."""

    team: str
    server: str
    member: wire.Member | None
    role: wire.Role | None
    """The member's new role, or the one that the invite gives."""
    invite: str | None
    warnings: list[Notice]


def members(session: TeamSession) -> Roster:
    """List the team's members, also those who were revoked."""
    roster = session.call("members", wire.Members).members
    warn_of_lost_revocations(session, roster)
    return Roster(session.team, roster, session.warnings)


def warn_of_lost_revocations(session: TeamSession, roster: list[wire.Member] | None = None) -> None:
    """Warn of each member whom the user revoked, and whose key works again since the server's database went back.

    A member is known by their name and the moment at which they joined, since a restore may change their id.
    """
    with session.warn_on_error("team", "It was not checked whether a revoked member is back."):
        revoked = {(member.name, member.joined) for member in session.recovery.read().revoked}
        if not revoked:
            return
        for member in roster or session.call("members", wire.Members).members:
            if not member.revoked and (member.name, member.joined) in revoked:
                message = f"You revoked {one_line(member.name)}, whose key works again: the server has lost that."
                session.warn("team", message, f"Run `team-brain revoke {member.id}`, which also stops the old invites.")


def set_role(
    session: TeamSession, who: Member, role: Annotated[wire.Role, Argument("ROLE", help="The new role.")]
) -> MemberChange:
    """Change the role of the member whose name or id is `who`."""
    member = session.call("set_role", wire.Member, wire.SetRole(role), id=_find_member(session, who).id)
    return _member_change(session, member, member.role, invite=None)


def revoke(
    session: TeamSession,
    who: Member,
    *,
    keep_invites: Annotated[
        bool, Option("--keep-invites", help="Leave the invites valid, though the member may know one.")
    ] = False,
) -> MemberChange:
    """Stop the key of the member whose name or id is `who`, and replace the team's invites unless they are kept."""
    revoked = session.call("revoke", wire.Revoked, wire.Revoke(keep_invites), id=_find_member(session, who).id)
    with session.warn_on_error("team"):
        session.recovery.update(revoked=[revoked.member])
    invite_role: wire.Role | None = "member" if revoked.invite else None
    return _member_change(session, revoked.member, invite_role, revoked.invite)


def rotate_invite(
    session: TeamSession,
    role: Annotated[Literal["member", "viewer"], Option("--role", help="What those who use it become.")] = "member",
) -> MemberChange:
    """Make a new invite for a role, which stops the old one."""
    invite = session.call("rotate", wire.Invite, wire.Rotate(role))
    return _member_change(session, None, invite.role, invite.invite)


def _member_change(
    session: TeamSession, member: wire.Member | None, role: wire.Role | None, invite: str | None
) -> MemberChange:
    return MemberChange(session.team, session.membership.server.url, member, role, invite, session.warnings)


def _find_member(session: TeamSession, who: str) -> wire.Member:
    """Return the current member with this id, or else with this name.

    The id comes first, so that nobody can shield themselves, or another, by taking a number as their name.
    """
    current = [member for member in session.call("members", wire.Members).members if not member.revoked]
    for member in current:
        if str(member.id) == who.strip().removeprefix("#"):
            return member
    for member in current:
        if member.name.casefold() == one_line(who).casefold():
            return member
    names = [one_line(member.name) for member in current]
    fix = f"{did_you_mean(who, names)}See `team-brain members`."
    raise InputError(f"The team has no member '{excerpt(who)}'.", fix)
