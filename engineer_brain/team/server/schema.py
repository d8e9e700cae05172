"""Brings the database to this version's schema. Of replicas that start together, one does it while the others wait."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, exc, func, inspect, select, text

from engineer_brain.core.errors import RefusedError
from engineer_brain.team.server.database import SCHEMA, Database, set_locally
from engineer_brain.team.server.database_url import failure_reason
from engineer_brain.team.server.models import Base
from engineer_brain.team.server.problems import log

MIGRATIONS = Path(__file__).with_name("migrations")
_ADVISORY_LOCK = zlib.crc32(SCHEMA.encode())
_ROWS_WITH_ONE_VALUE = {"team_id": "500000", "initiative": "100000", "is_stem": "50000"}
"""How many of a million rows SQLite's planner should expect to share a value in these columns."""


def migrate(database: Database) -> None:
    """Bring the database to the newest schema, and put SQLite in WAL mode."""
    _upgrade(database)
    if database.is_sqlite:  # at each start, since a restored backup may be in another mode
        with schema_connection(database, begin=False) as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def refuse_newer_schema(database: Database, revision: str | None) -> None:
    known = _known_revisions()
    if revision and revision not in known:
        message = f"A newer team-brain made {database.name}: its schema is {revision}, and this one's is {known[0]}."
        raise RefusedError(message, "Upgrade team-brain. Nothing was changed.")


@cache
def _known_revisions() -> list[str]:
    """Return the revisions of the schema, the newest first."""
    return [script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()]


def _upgrade(database: Database) -> None:
    """Run the missing migrations in one transaction: all of them, or none."""
    config = alembic_config()
    newest = _known_revisions()[0]
    with schema_connection(database) as connection:
        current = MigrationContext.configure(connection).get_current_revision()
        if current == newest:
            return
        if current is None and inspect(connection).get_table_names():
            fix = "Give the server a database of its own."
            raise RefusedError(f"{database.name} holds tables that team-brain did not make.", fix)
        refuse_newer_schema(database, current)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        if database.is_sqlite:
            _write_planner_statistics(connection)
        else:
            _make_private(connection)
    log.info("Migrated the database to schema %s.", newest)


@contextmanager
def schema_connection(database: Database, *, begin: bool = True) -> Iterator[Connection]:
    """Yield a connection for changing the schema, which one replica holds at a time.

    Names without a schema are in ours. With `begin` false, SQLite starts no transaction.
    """
    if database.is_sqlite:
        locked_connection = _sqlite_connection(database, begin)
        fix = "Name a SQLite file, or a new one, in a folder that you can write to."
    else:
        locked_connection = _postgresql_connection(database)
        fix = f"Check the URL, that PostgreSQL is running, and that the user may create the schema {SCHEMA}."
    try:
        with locked_connection as connection:
            yield connection
    except (exc.DBAPIError, OSError, UnicodeError) as error:
        reason = failure_reason(error, database.url)
        raise RefusedError(f"Cannot use the database {database.name}: {reason}.", fix) from None


@contextmanager
def _sqlite_connection(database: Database, begin: bool) -> Iterator[Connection]:
    path = Path(database.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)
    with FileLock(f"{path}.lock"), database.engine.begin() as connection:
        if begin:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


@contextmanager
def _postgresql_connection(database: Database) -> Iterator[Connection]:
    with database.engine.execution_options(schema_translate_map=None).begin() as connection:
        set_locally(connection, {"search_path": SCHEMA, "statement_timeout": "0"})
        connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        encoding = connection.scalar(text("SHOW server_encoding"))
        if encoding != "UTF8":
            fix = "Create one with `createdb --encoding UTF8 --template template0`."
            raise RefusedError(f"The database {database.name} is in {encoding}, which cannot hold all text.", fix)
        if not inspect(connection).has_schema(SCHEMA):  # IF NOT EXISTS would need the right to create it
            connection.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")
        yield connection


def _write_planner_statistics(connection: Connection) -> None:
    """Tell SQLite's planner how large a team may be.

    Without statistics it takes a team for ten rows, and would read a whole initiative to find ten ids.
    """
    connection.exec_driver_sql("ANALYZE sqlite_master")  # makes sqlite_stat1, and later loads it
    connection.exec_driver_sql("DELETE FROM sqlite_stat1")
    for table in Base.metadata.tables:
        for _, index, *_ in connection.exec_driver_sql(f"PRAGMA index_list({table})").all():
            columns = [column for *_, column in connection.exec_driver_sql(f"PRAGMA index_info({index})")]
            if columns[0] == "team_id":
                rows_per_value = [_ROWS_WITH_ONE_VALUE.get(column, "1") for column in columns]
                statistics = " ".join(["1000000", *rows_per_value])
                connection.exec_driver_sql("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", (table, index, statistics))
    connection.exec_driver_sql("ANALYZE sqlite_master")


def _make_private(connection: Connection) -> None:
    """Close our schema to every role but its owner.

    Supabase's Data API acts as `anon` or `authenticated`. Row security without a policy admits the owner alone.
    """
    exposed = text("SELECT rolname FROM pg_roles WHERE rolname IN ('anon', 'authenticated')")
    roles = ", ".join(["PUBLIC", *connection.scalars(exposed)])
    for objects in ("SCHEMA", "ALL TABLES IN SCHEMA", "ALL SEQUENCES IN SCHEMA"):
        connection.exec_driver_sql(f"REVOKE ALL ON {objects} {SCHEMA} FROM {roles}")
    for table in inspect(connection).get_table_names(SCHEMA):
        connection.exec_driver_sql(f'ALTER TABLE {SCHEMA}."{table}" ENABLE ROW LEVEL SECURITY')
