"""Who is in a team, and in which role."""

from sqlalchemy import delete, select

from engineer_brain.team import wire
from engineer_brain.team.server.models import Invite, Member, now
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import Scope, hashed


def record(member: Member) -> wire.Member:
    return wire.Member(member.id, member.name, member.role, member.joined, member.revoked)


def identity(scope: Scope) -> wire.Identity:
    return wire.Identity(scope.team.name, scope.team.public_id, record(scope.member), scope.team.cursor)


def everyone(scope: Scope) -> wire.Members:
    return wire.Members([record(member) for member in scope.scalars(select(Member).order_by(Member.id))])


def rotate(scope: Scope, role: wire.Role) -> wire.Invite:
    invite = wire.new_credential(wire.INVITE_PREFIX)
    scope.upsert(Invite, [{"role": role, "hash": hashed(invite)}], lambda offered: {"hash": offered.hash})
    return wire.Invite(invite, role)


def set_role(scope: Scope, id: int, role: wire.Role) -> wire.Member:
    member = _find(scope, id)
    if member.revoked:
        raise ApiError("conflict", f"{member.name} was revoked.", "They can join again with an invite.")
    if role != "admin":
        _keep_an_admin(scope, member)
    member.role = role
    return record(member)


def revoke(scope: Scope, id: int, *, keep_invites: bool) -> wire.Revoked:
    member = _find(scope, id)
    if member.revoked:
        return wire.Revoked(record(member), None)
    _keep_an_admin(scope, member)
    member.revoked = now()
    if keep_invites or member is scope.member:  # whoever leaves is not handed the next invite
        return wire.Revoked(record(member), None)
    scope.execute(delete(Invite))
    return wire.Revoked(record(member), rotate(scope, "member").invite)


def _find(scope: Scope, id: int) -> Member:
    if member := scope.scalar(select(Member).where(Member.id == id)):
        return member
    raise ApiError("not_found", f"The team has no member {id}.", "`team-brain members` lists them.")


def _keep_an_admin(scope: Scope, going: Member) -> None:
    others = select(Member.id).where(Member.role == "admin", Member.revoked.is_(None), Member.id != going.id)
    if going.role == "admin" and scope.scalar(others.limit(1)) is None:
        raise ApiError("conflict", f"{going.name} is the team's last admin.", "Make someone else an admin first.")
