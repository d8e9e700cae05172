"""The one place where a caller is tied to a team. Routes reach the database through a `TeamScope` alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn

from sqlalchemy import ColumnCollection, Connection, event, select
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria

from engineer_brain.connections.issued import sha256_hex
from engineer_brain.team.server.database import Database, set_locally
from engineer_brain.team.server.models import Base, MemberRow, TeamOwned, TeamRow
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.wire import ROLES, Role


class UnscopedError(Exception):
    """A bug: a statement or row that cannot be tied to the team."""


class TeamScope(Session):
    """A transaction that sees one team: each query gains the team's condition, and each new row the team's id.

    Raw SQL, and statements on tables that no team owns, are refused.
    """

    team: TeamRow
    member: MemberRow

    def __init__(self, database: Database, connection: Connection, team_id: int) -> None:
        super().__init__(connection, expire_on_commit=False)
        self.is_sqlite = database.is_sqlite
        self.team_id = team_id
        self._insert = database.insert

    def upsert(
        self,
        model: type[Base],
        rows: Sequence[Mapping[str, object]],
        changes: Callable[[ColumnCollection[str, Any]], dict[str, Any]],
    ) -> None:
        """Insert rows for the team. Where a key is taken, `changes` gives the values to set from those offered."""
        primary_key = model.__table__.primary_key
        if "team_id" not in [column.name for column in primary_key]:
            raise UnscopedError(model.__name__)
        if not rows:
            return
        insert = self._insert(model)
        statement = insert.on_conflict_do_update(index_elements=primary_key, set_=changes(insert.excluded))
        team_rows = [{**row, "team_id": self.team_id} for row in rows]
        # With RETURNING, SQLAlchemy sends the rows in one statement.
        self.connection().execute(statement.returning(insert.table.c.team_id), team_rows)

    def set_locally(self, settings: dict[str, str]) -> None:
        """Change PostgreSQL's settings until the transaction ends. On SQLite it does nothing."""
        if not self.is_sqlite:
            set_locally(self.connection(), settings)


@event.listens_for(TeamScope, "do_orm_execute")
def _restrict_to_team(state: ORMExecuteState) -> None:
    """Add the team's condition to a query, or refuse one that cannot take it."""
    assert isinstance(state.session, TeamScope)
    mapper = state.bind_mapper
    team_id = state.session.team_id
    if state.is_insert or state.is_from_statement or not (mapper and issubclass(mapper.class_, TeamOwned)):
        raise UnscopedError(str(state.statement))
    team_condition = with_loader_criteria(TeamOwned, lambda owned: owned.team_id == team_id, include_aliases=True)
    state.statement = state.statement.options(team_condition)


@event.listens_for(TeamScope, "before_flush")
def _assign_rows_to_team(scope: TeamScope, *_: object) -> None:
    """Give each new row the team's id, and refuse to write a row that is not the team's."""
    for row in (*scope.new, *scope.dirty, *scope.deleted):
        if not isinstance(row, TeamOwned) or row.team_id not in (None, scope.team_id):
            raise UnscopedError(type(row).__name__)
        if row.team_id is None:
            row.team_id = scope.team_id


@contextmanager
def team_scope(database: Database, team_id: int, *, write: bool = False, lock: bool = True) -> Iterator[TeamScope]:
    """Yield a transaction that sees one team.

    A write waits for the team's others, on any replica, unless it only adds to counts and needs no `lock`.
    """
    with database.transaction(write=write) as connection, TeamScope(database, connection, team_id) as scope:
        select_team = select(TeamRow)
        if write and lock:
            select_team = select_team.with_for_update(key_share=True)
        scope.team = scope.scalar(select_team) or _raise_unknown_key()
        yield scope
        scope.flush()


@dataclass(frozen=True)
class Caller:
    """The member whose key came with a request, and the role that its route requires."""

    database: Database
    team_id: int
    member_id: int
    required_role: Role

    @contextmanager
    def scope(self, *, write: bool = False, lock: bool = True) -> Iterator[TeamScope]:
        """Yield a transaction that sees the caller's team, after checking their role again.

        The member is read after the team's lock and cursor, so once revoked they neither write nor read anything newer.
        """
        with team_scope(self.database, self.team_id, write=write, lock=lock) as scope:
            scope.member = scope.scalar(select(MemberRow).where(MemberRow.id == self.member_id)) or _raise_unknown_key()
            _require_role(scope.member.role, bool(scope.member.revoked), self.required_role)
            yield scope


def authenticate(database: Database, key: str, required_role: Role) -> Caller:
    """Return the caller who has this key. Raises if it is unknown or revoked, or their role is too low."""
    select_member = select(MemberRow.team_id, MemberRow.id, MemberRow.role, MemberRow.revoked).where(
        MemberRow.key_hash == sha256_hex(key)
    )
    with database.transaction() as connection:
        team_id, member_id, role, revoked = connection.execute(select_member).first() or _raise_unknown_key()
    _require_role(role, bool(revoked), required_role)
    return Caller(database, team_id, member_id, required_role)


def _require_role(role: Role, revoked: bool, required_role: Role) -> None:
    if revoked:
        raise ApiError("unauthorized", "This key was revoked.", "Ask an admin of the team for an invite.")
    if ROLES.index(role) < ROLES.index(required_role):
        message = f"A {role} may not do this: it takes the role {required_role}."
        raise ApiError("forbidden", message, "Ask an admin of the team.")


def _raise_unknown_key() -> NoReturn:
    fix = "Check the server's address, or run `team-brain join` with an invite."
    raise ApiError("unauthorized", "The server knows no such key.", fix)
