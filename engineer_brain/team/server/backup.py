"""A backup: the teams' rows in one file, which is the same for both engines.

It is gzip, whose checksum shows any damage, of JSON lines: a header, then `[table, row]` for each row. The search
index and the vectors are left out, since a restore makes them anew.
"""

import gzip
import json
import os
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from alembic.runtime.migration import MigrationContext
from sqlalchemy import Connection, Date, exc, inspect, select

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.storage.files import write_error
from engineer_brain.core.storage.versioned import refuse_newer_format
from engineer_brain.team.server.database import SCHEMA, Database
from engineer_brain.team.server.database_url import failure_reason
from engineer_brain.team.server.models import Base, UtcDateTime, now
from engineer_brain.team.server.options import chosen_database
from engineer_brain.team.server.schema import refuse_newer_schema

FORMAT = 1
_KIND = "team-brain backup"
_TABLES = ("teams", "members", "initiatives", "memories", "events", "receipts", "recalls", "reuses", "erasures")
_DERIVED_COLUMNS = ("tokens", "terms", "unembedded")
_MAX_LINE = 10**6
_MAX_GIGABYTES = 2  # unpacked; a restore holds it all in memory

Row = dict[str, Any]
TeamRows = dict[str, list[Row]]
"""One team's rows, by table."""


@dataclass(frozen=True)
class BackupResult:
    file: str
    database: str
    teams: int
    memories: int
    warnings: list[Notice]


@dataclass(frozen=True)
class Backup:
    created: datetime
    teams: list[TeamRows]


def back_up(url_or_path: str | None, file: Path) -> BackupResult:
    """Save the database as it is at one moment. It is only read, so a server of any version may be using it."""
    with closing(Database(chosen_database(url_or_path))) as database, _snapshot(database) as connection:
        counts = write_backup(database, connection, file)
    return BackupResult(str(file), database.name, counts["teams"], counts["memories"], [])


def write_backup(database: Database, connection: Connection, file: Path) -> Counter[str]:
    """Write a new file that only its owner can read, whole or not at all. Return how many rows each table gave."""
    if os.path.lexists(file):
        raise RefusedError(f"{file} already exists, and was left alone.", "Give the backup a new name.")
    counts: Counter[str] = Counter()
    try:
        descriptor, draft = tempfile.mkstemp(prefix=f".{file.name}.", dir=file.parent)
        try:
            with os.fdopen(descriptor, "wb") as raw:
                with gzip.open(raw, "wt", compresslevel=6, encoding="utf-8") as lines:
                    print(json.dumps({"format": FORMAT, "kind": _KIND, "created": str(now())}), file=lines)
                    for table, row in _stored_rows(database, connection):
                        print(json.dumps([table, row], default=str), file=lines)
                        counts[table] += 1
                raw.flush()
                os.fsync(descriptor)
            Path(draft).replace(file)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise write_error(file, error) from error
    return counts


def read_backup(file: Path) -> Backup:
    """Return all of a backup. Raises `RefusedError` if it is damaged, newer, or no backup."""
    if not file.is_file():
        raise InputError(f"There is no file {file}.", "Give one that `team-brain backup` wrote.")
    teams: dict[int, TeamRows] = {}
    try:
        lines = _json_lines(file)
        header = next(lines)
        if header["kind"] != _KIND:
            raise damaged_error(file)
        refuse_newer_format(header["format"], FORMAT, file)
        for table, fields in lines:
            if table == "teams":
                teams[fields["team_id"]] = defaultdict(list)
            teams[fields["team_id"]][table].append(_typed_row(table, fields))
        return Backup(datetime.fromisoformat(header["created"]), list(teams.values()))
    except (gzip.BadGzipFile, zlib.error, EOFError, StopIteration, ValueError, LookupError, TypeError) as error:
        raise damaged_error(file) from error
    except OSError as error:
        raise RefusedError(f"Cannot read {file}: {error.strerror}.", "Check its permissions.") from error


def damaged_error(file: Path) -> RefusedError:
    return RefusedError(f"{file} is damaged, or `team-brain backup` did not write it.", "Use another backup.")


@contextmanager
def _snapshot(database: Database) -> Iterator[Connection]:
    """Yield a connection that sees no later write, and holds up none."""
    missing = RefusedError(f"{database.name} is no team server's database.", "Name it with --database.")
    if database.is_sqlite and not Path(database.name).is_file():
        raise missing
    try:
        with database.engine.connect() as connection:
            if database.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            context = MigrationContext.configure(connection, opts={"version_table_schema": _schema_of(database)})
            revision = context.get_current_revision()
            if revision is None:
                raise missing
            refuse_newer_schema(database, revision)
            yield connection
    except exc.DBAPIError as error:
        message = f"Cannot read the database {database.name}: {failure_reason(error, database.url)}."
        raise RefusedError(message, "Check --database. No backup was written.") from None


def _stored_rows(database: Database, connection: Connection) -> Iterator[tuple[str, Row]]:
    """Yield each row with its table's name. A database that was not migrated yet lacks some tables and columns."""
    inspector = inspect(connection)
    schema = _schema_of(database)
    for name in _TABLES:
        if not inspector.has_table(name, schema):
            continue
        table = Base.metadata.tables[name]
        stored = [column["name"] for column in inspector.get_columns(name, schema)]
        columns = [column for column in table.columns if column.name in stored and column.name not in _DERIVED_COLUMNS]
        statement = select(*columns).order_by(*table.primary_key).execution_options(yield_per=1000)
        for row in connection.execute(statement).mappings():
            yield name, dict(row)


def _schema_of(database: Database) -> str | None:
    return None if database.is_sqlite else SCHEMA


def _json_lines(file: Path) -> Iterator[Any]:
    with gzip.open(file) as lines:
        while line := lines.readline(_MAX_LINE):
            if lines.tell() > _MAX_GIGABYTES * 10**9:
                message = f"{file} is over the limit of {_MAX_GIGABYTES} GB, unpacked."
                raise RefusedError(message, "Back up so large a database with its engine's own tools.")
            yield json.loads(line)


def _typed_row(table: str, fields: Row) -> Row:
    """Return a row of the file with its dates and times parsed."""
    row = dict(fields)
    for name in fields:
        column_type = Base.metadata.tables[table].columns[name].type
        if row[name] and isinstance(column_type, UtcDateTime):
            row[name] = datetime.fromisoformat(row[name])
        elif row[name] and isinstance(column_type, Date):
            row[name] = date.fromisoformat(row[name])
    return row
