"""Puts a backup's memories back, in one transaction. Who may get in, and what was erased, stay as they are today."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, delete, exc, func, insert, select, update

from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.text.wording import listing
from engineer_brain.team.server import index, members, recovery
from engineer_brain.team.server.backup import Backup, Row, TeamRows, damaged_error, read_backup, write_backup
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.database_url import failure_reason
from engineer_brain.team.server.models import Base, InitiativeRow, InviteRow, MemberRow, TeamRow, now
from engineer_brain.team.server.options import chosen_database
from engineer_brain.team.server.schema import migrate, schema_connection
from engineer_brain.team.server.scope import TeamScope

OldKeys = Literal["stop", "keep"]

_LEAST_GAP = 10_000
_TABLES = Base.metadata.tables
_REPLACED_TABLES = ("events", "memories", "initiatives", "terms", "receipts", "recalls", "reuses")
_BEYOND_REPAIR_HINT = "If it is beyond repair, restore into a new database, with --old-keys."
_OLD_KEYS_HINT = (
    "`--old-keys stop` stops every key and invite, and prints an invite for each team's admin. "
    "`--old-keys keep` is for when you know that nobody was revoked."
)


@dataclass(frozen=True)
class RestoredTeam:
    team: str
    memories: int
    next_id: int
    admin_invite: str | None
    """It works once. There is one only if the team's keys were stopped."""


@dataclass(frozen=True)
class RestoreResult:
    database: str
    as_of: datetime
    teams: list[RestoredTeam]
    replaced: str | None
    """A backup of the database as it was before, if it held a team."""
    warnings: list[Notice]


def restore_backup(url_or_path: str | None, file: Path, old_keys: OldKeys | None) -> RestoreResult:
    """Restore each team of a backup. Other teams are left alone, and replicas may go on running."""
    backup = read_backup(file)
    with closing(Database(chosen_database(url_or_path))) as database:
        try:
            migrate(database)
        except RefusedError as error:
            raise RefusedError(error.message, f"{error.fix} {_BEYOND_REPAIR_HINT}") from None
        with schema_connection(database) as connection:
            try:
                result = _restore_teams(database, connection, backup, file, old_keys)
            except (exc.IntegrityError, exc.DataError, KeyError, TypeError):
                raise damaged_error(file) from None
            except exc.DBAPIError as error:
                message = f"Cannot use the database {database.name}: {failure_reason(error, database.url)}."
                raise RefusedError(f"{message} Nothing was restored.", _BEYOND_REPAIR_HINT) from None
        database.purge_erased()
    return result


def _restore_teams(
    database: Database, connection: Connection, backup: Backup, file: Path, old_keys: OldKeys | None
) -> RestoreResult:
    if not database.is_sqlite:
        connection.exec_driver_sql("LOCK TABLE teams IN EXCLUSIVE MODE")  # every write starts at its team's row
    unknown = [rows for rows in backup.teams if not _knows_what_followed(connection, rows)]
    warnings = []
    if unknown:
        names = listing([rows["teams"][0]["name"] for rows in unknown], 8)
        message = f"{database.name} cannot tell who was revoked or what was erased in {names} since the backup."
        if old_keys is None:
            raise RefusedError(f"{message} Nothing was restored.", _OLD_KEYS_HINT)
        fix = "Have each admin run `team-brain sync`, which repeats erasures, then check `members` and `rotate-invite`."
        warnings.append(Notice("team", message, fix))
    # Skipping an id for each second also clears those that followed an earlier restore of the same backup.
    gap = _LEAST_GAP + max(0, int((now() - backup.created).total_seconds()))
    restored = []
    with _saving_present(database, connection, file) as replaced:
        for rows in backup.teams:
            team_id = _find_team(connection, rows) or _insert_team(connection, rows["teams"][0])
            is_trusted = rows not in unknown and old_keys != "stop"
            with TeamScope(database, connection, team_id) as scope:
                restored.append(_restore_team(scope, rows, 0 if is_trusted else gap, stop_keys=old_keys == "stop"))
    return RestoreResult(database.name, backup.created, restored, replaced, warnings)


@contextmanager
def _saving_present(database: Database, connection: Connection, beside: Path) -> Iterator[str | None]:
    """Back up the database, unless it is empty, and yield the file's name. If the block fails, the file is removed."""
    if not connection.scalar(select(TeamRow.team_id).limit(1)):
        yield None
        return
    file = beside.with_name(f"{beside.name}.replaced-{now():%Y%m%d-%H%M%S-%f}")
    write_backup(database, connection, file)
    try:
        yield str(file)
    except BaseException:
        file.unlink()
        raise


def _find_team(connection: Connection, rows: TeamRows) -> int | None:
    return connection.scalar(select(TeamRow.team_id).where(TeamRow.public_id == rows["teams"][0]["public_id"]))


def _insert_team(connection: Connection, team: Row) -> int:
    values = {name: value for name, value in team.items() if name != "team_id"}
    return connection.execute(insert(TeamRow).values(values).returning(TeamRow.team_id)).scalar_one()


def _knows_what_followed(connection: Connection, rows: TeamRows) -> bool:
    """Return whether the database has this team, in a state that is no older than the backup's."""
    team_id = _find_team(connection, rows)
    cursor = connection.scalar(select(TeamRow.cursor).where(TeamRow.team_id == team_id))
    if cursor is None or cursor < rows["teams"][0]["cursor"]:
        return False
    present = select(MemberRow.key_hash, MemberRow.revoked).where(MemberRow.team_id == team_id)
    revoked = dict(connection.execute(present).all())
    for member in rows["members"]:
        if member["key_hash"] not in revoked or (member["revoked"] and not revoked[member["key_hash"]]):
            return False
    return True


def _restore_team(scope: TeamScope, rows: TeamRows, gap: int, *, stop_keys: bool) -> RestoredTeam:
    """Restore one team. With a `gap`, what followed the backup is unknown: so many ids are skipped, and invites end."""
    saved = rows["teams"][0]
    erased = recovery.erased_origins(scope) + [row["origin"] for row in rows["erasures"]]
    _replace_memories(scope, rows, _merge_members(scope, rows["members"], gap))
    team = scope.team = scope.scalars(select(TeamRow)).one()
    team.cursor = max(team.cursor, saved["cursor"]) + gap
    team.last_memory = max(team.last_memory, saved["last_memory"]) + gap
    initiatives = scope.scalars(select(InitiativeRow)).all()
    for initiative in initiatives:
        index.reindex(scope, initiative)
    scope.member = MemberRow(name="the server's operator", role="admin")  # for the log alone: it is never stored
    recovery.erase_again(scope, erased)
    admin_invite = None
    if gap:
        scope.execute(delete(InviteRow))
    if stop_keys:
        scope.execute(update(MemberRow).where(MemberRow.revoked.is_(None)).values(revoked=now()))
        admin_invite = members.rotate_invite(scope, "admin").invite
    scope.flush()
    count = sum(initiative.memories for initiative in initiatives)
    return RestoredTeam(team.name, count, team.last_memory + 1, admin_invite)


def _merge_members(scope: TeamScope, saved_members: list[Row], gap: int) -> dict[int, int]:
    """Add the backup's members to today's, and return the id that each has now. Whom either has revoked stays so."""
    connection = scope.connection()
    present = {member.key_hash: member for member in scope.scalars(select(MemberRow))}
    last_id = max(connection.scalar(select(func.max(MemberRow.id))) or 0, *(saved["id"] for saved in saved_members))
    ids = {}
    for saved in saved_members:
        member = present.get(saved["key_hash"])
        if member is None:
            member = MemberRow(**saved | {"team_id": scope.team_id, "id": last_id + gap + saved["id"]})
            scope.add(member)
        member.revoked = member.revoked or saved["revoked"]
        ids[saved["id"]] = member.id
    scope.flush()
    if not scope.is_sqlite:
        connection.exec_driver_sql(
            "SELECT setval(name, greatest(nextval(name), (SELECT max(id) FROM members)))"
            " FROM pg_get_serial_sequence('members', 'id') AS name"
        )
    return ids


def _replace_memories(scope: TeamScope, rows: TeamRows, member_ids: dict[int, int]) -> None:
    """Put the backup's initiatives, memories, log and counts in place of the team's. They are not yet indexed."""
    for name in _REPLACED_TABLES:
        scope.connection().execute(delete(_TABLES[name]).where(_TABLES[name].c.team_id == scope.team_id))
    scope.expunge_all()
    _insert_rows(scope, "initiatives", rows["initiatives"])
    for memory in rows["memories"]:
        memory.update(
            author_id=member_ids[memory["author_id"]], terms="", tokens="", unembedded=not memory["forgotten"]
        )
    _insert_rows(scope, "memories", rows["memories"])
    table = _TABLES["memories"]
    stored = select(table.c.number, table.c.id).where(table.c.team_id == scope.team_id)
    id_by_number = dict(scope.connection().execute(stored).all())
    memory_ids = {memory["id"]: id_by_number[memory["number"]] for memory in rows["memories"]}
    for event in rows["events"]:
        if event["memory_id"] is not None:
            event["memory_id"] = memory_ids[event["memory_id"]]
    for name in ("events", "receipts", "recalls", "reuses"):
        _insert_rows(scope, name, rows[name])


def _insert_rows(scope: TeamScope, table: str, rows: list[Row]) -> None:
    """Insert rows for the team. They get new row ids, since another team may have their old ones."""
    values = []
    for row in rows:
        values.append({name: value for name, value in row.items() if name != "id"} | {"team_id": scope.team_id})
    if values:
        scope.connection().execute(insert(_TABLES[table]), values)
