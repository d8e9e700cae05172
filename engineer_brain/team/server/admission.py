"""The two ways in without a key: registering a team, and joining one."""

import hmac
import math
import re
import unicodedata
from datetime import timedelta
from uuid import uuid4

from sqlalchemy import delete, select

from engineer_brain.connections.incoming import Rate, rate_limited_network
from engineer_brain.connections.issued import sha256_hex
from engineer_brain.core.errors import InputError
from engineer_brain.core.text.folding import fold
from engineer_brain.core.text.wording import waiting_time
from engineer_brain.team import wire
from engineer_brain.team.server import members
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.models import AttemptCountRow, InviteRow, MemberRow, TeamRow, now
from engineer_brain.team.server.options import ServerOptions
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.server.scope import TeamScope, team_scope


def register_team(database: Database, options: ServerOptions, address: str, request: wire.Register) -> wire.Admission:
    """Make a team with the caller as its admin. `address` is where the request came from."""
    if options.registration == "closed":
        fix = "Join a team with its invite, or ask the server's operator."
        raise ApiError("forbidden", "This server takes no new teams.", fix)
    count_attempt(database, "register", address, options.register_rate)
    if options.registration == "token":
        _require_token(request.token, options.token)
    team_name = _checked_name(request.team, "The team's name")
    name = _checked_name(request.name, "Your name")
    key = _new_key(database, request.key)
    values = {"public_id": str(uuid4()), "name": team_name, "created": now(), "cursor": 0, "last_memory": 0}
    with database.transaction(write=True) as connection:
        team_id = connection.execute(database.insert(TeamRow).values(values).returning(TeamRow.team_id)).scalar_one()
        with TeamScope(database, connection, team_id) as scope:
            scope.team = scope.scalars(select(TeamRow)).one()
            invite = members.rotate_invite(scope, "member").invite
            return _add_member(scope, name, "admin", key, invite)


def join_team(database: Database, options: ServerOptions, address: str, request: wire.Join) -> wire.Admission:
    """Add the caller to the team whose invite they sent, in that invite's role."""
    count_attempt(database, "join", address, options.join_rate)
    name = _checked_name(request.name, "Your name")
    is_this_invite = InviteRow.hash == sha256_hex(request.invite.strip())
    with database.transaction() as connection:
        team_id = connection.scalar(select(InviteRow.team_id).where(is_this_invite))
    if team_id is not None:
        key = _new_key(database, request.key)
        with team_scope(database, team_id, write=True) as scope:
            if role := scope.scalar(select(InviteRow.role).where(is_this_invite)):  # it may have been rotated meanwhile
                if role == "admin":  # only a restore makes such an invite, and it works once
                    scope.execute(delete(InviteRow).where(is_this_invite))
                return _add_member(scope, name, role, key, invite=None)
    fix = "Check the server's address, or ask an admin of the team for the current invite."
    raise ApiError("forbidden", "The invite is not valid.", fix)


def count_attempt(database: Database, verb: str, address: str, rate: Rate) -> None:
    """Count an attempt from an address, and refuse it if that exceeds `rate`.

    The count has a transaction of its own, so that a failed attempt counts too.
    """
    started = now()
    first_attempt = {
        "bucket": f"{verb} {rate_limited_network(address)}",
        "count": 1,
        "until": started + timedelta(seconds=rate.seconds),
    }
    insert = database.insert(AttemptCountRow).values(first_attempt)
    upsert = insert.on_conflict_do_update(index_elements=["bucket"], set_={"count": AttemptCountRow.count + 1})
    with database.transaction(write=True) as connection:
        connection.execute(delete(AttemptCountRow).where(AttemptCountRow.until <= started))
        attempts, until = connection.execute(upsert.returning(AttemptCountRow.count, AttemptCountRow.until)).one()
    if attempts > rate.count:
        wait = max(1, math.ceil((until - started).total_seconds()))
        fix = f"Try again in {waiting_time(wait)}."
        raise ApiError("rate_limited", f"Too many attempts to {verb} came from your address.", fix, retry_after=wait)


def _require_token(given: str, expected: str) -> None:
    if hmac.compare_digest(sha256_hex(given), sha256_hex(expected)):
        return
    message = "Registering on this server takes a token."
    if given:
        message = "Registering on this server takes a token, and this is not it."
    raise ApiError("forbidden", message, "Ask the server's operator for it.")


def _checked_name(typed: str, what: str) -> str:
    if name := wire.checked_line(typed, what, wire.MAX_NAME):
        return name
    raise InputError(f"{what} is empty.", "Give one.")


def _new_key(database: Database, offered: str) -> str:
    """Return the key that the client offered, if it is well formed and unused. Without one, make a key."""
    if not offered:
        return wire.new_credential(wire.KEY_PREFIX)
    fix = f"Send {wire.KEY_PREFIX} and 40 random hexadecimal digits, or leave the key to the server."
    if not re.fullmatch(f"{wire.KEY_PREFIX}[0-9a-f]{{40}}", offered):
        raise InputError("That is not a key.", fix)
    with database.transaction() as connection:
        if connection.scalar(select(MemberRow.id).where(MemberRow.key_hash == sha256_hex(offered))) is not None:
            raise ApiError("conflict", "That key is not new.", fix)
    return offered


def _comparable_name(name: str) -> str:
    """Return a form that is the same for names that differ only in case, accents or invisible characters."""
    return fold("".join(char for char in name if unicodedata.category(char) != "Cf"))


def _add_member(scope: TeamScope, name: str, role: wire.Role, key: str, invite: str | None) -> wire.Admission:
    """Add a member to the team, unless a current one has a name that looks the same."""
    current_names = scope.scalars(select(MemberRow.name).where(MemberRow.revoked.is_(None)))
    if _comparable_name(name) in {_comparable_name(taken) for taken in current_names}:
        fix = "Choose another name. If that is you and the key is lost, ask an admin to revoke it."
        raise ApiError("conflict", f"The team already has a member named {name}.", fix)
    member = MemberRow(name=name, role=role, key_hash=sha256_hex(key), joined=now(), revoked=None)
    scope.add(member)
    scope.flush()
    team = scope.team
    return wire.Admission(team.name, team.public_id, members.member_record(member), team.cursor, key, invite)
