"""Who is in a team, and in which role."""

from sqlalchemy import delete, select

from engineer_brain.connections.issued import sha256_hex
from engineer_brain.team import wire
from engineer_brain.team.server.models import InviteRow, MemberRow, now
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import TeamScope


def member_record(member: MemberRow) -> wire.Member:
    return wire.Member(member.id, member.name, member.role, member.joined, member.revoked)


def caller_identity(scope: TeamScope) -> wire.Identity:
    return wire.Identity(scope.team.name, scope.team.public_id, member_record(scope.member), scope.team.cursor)


def list_members(scope: TeamScope) -> wire.Members:
    return wire.Members([member_record(member) for member in scope.scalars(select(MemberRow).order_by(MemberRow.id))])


def rotate_invite(scope: TeamScope, role: wire.Role) -> wire.Invite:
    """Make a new invite for a role, in place of the old one. Only its hash is stored."""
    invite = wire.new_credential(wire.INVITE_PREFIX)
    scope.upsert(InviteRow, [{"role": role, "hash": sha256_hex(invite)}], lambda offered: {"hash": offered.hash})
    return wire.Invite(invite, role)


def set_member_role(scope: TeamScope, member_id: int, role: wire.Role) -> wire.Member:
    member = _find_member(scope, member_id)
    if member.revoked:
        raise ApiError("conflict", f"{member.name} was revoked.", "They can join again with an invite.")
    if role != "admin":
        _refuse_if_last_admin(scope, member)
    member.role = role
    return member_record(member)


def revoke_member(scope: TeamScope, member_id: int, *, keep_invites: bool) -> wire.Revoked:
    """Stop a member's key. Unless `keep_invites`, stop the team's invites too, and make a new one for members."""
    member = _find_member(scope, member_id)
    if member.revoked:
        return wire.Revoked(member_record(member), None)
    _refuse_if_last_admin(scope, member)
    member.revoked = now()
    if keep_invites or member is scope.member:  # whoever leaves is not handed the next invite
        return wire.Revoked(member_record(member), None)
    scope.execute(delete(InviteRow))
    return wire.Revoked(member_record(member), rotate_invite(scope, "member").invite)


def _find_member(scope: TeamScope, member_id: int) -> MemberRow:
    if member := scope.scalar(select(MemberRow).where(MemberRow.id == member_id)):
        return member
    raise ApiError("not_found", f"The team has no member {member_id}.", "`team-brain members` lists them.")


def _refuse_if_last_admin(scope: TeamScope, member: MemberRow) -> None:
    other_admins = select(MemberRow.id).where(
        MemberRow.role == "admin", MemberRow.revoked.is_(None), MemberRow.id != member.id
    )
    if member.role == "admin" and scope.scalar(other_admins.limit(1)) is None:
        raise ApiError("conflict", f"{member.name} is the team's last admin.", "Make someone else an admin first.")
