"""Opens connections and transactions, with one interface for SQLite and PostgreSQL.

The server must work behind a pooler such as PgBouncer, which may give each transaction another connection. So keep no
state on a PostgreSQL connection between transactions: no prepared statement, setting, lock or LISTEN.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, select
from sqlalchemy.dialects import postgresql, sqlite

from engineer_brain.core.errors import InputError, how_to_install
from engineer_brain.team.server.database_url import display_name, failure_reason, parse_database_url
from engineer_brain.team.server.models import Base
from engineer_brain.team.server.problems import ApiError, log

SCHEMA = "team_brain"
WAIT_SECONDS = 20

_POOL: dict[str, Any] = {"pool_size": 10, "max_overflow": 0, "pool_timeout": WAIT_SECONDS, "pool_use_lifo": True}
_WRITE_LIMITS = {
    "lock_timeout": f"{WAIT_SECONDS}s",
    # A server process that freezes or loses its network in a write would otherwise block that team's writes.
    "idle_in_transaction_session_timeout": f"{WAIT_SECONDS // 2}s",
}


class Database:
    """The connection pool of one database. `name` is safe to show: it holds no password."""

    def __init__(self, url_or_path: str) -> None:
        self.url = parse_database_url(url_or_path)
        self.name = display_name(self.url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._write_lock: AbstractContextManager[object]
        if self.is_sqlite:
            self.engine = _sqlite_engine(self.url)
            # SQLite allows one writer, and the others poll for their turn. An unlucky thread could time out.
            self._write_lock = threading.Lock()
        else:
            self.engine = _postgresql_engine(self.url)
            self._write_lock = nullcontext()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        """Yield a connection in a transaction. It can read any team's rows, so routes use a `TeamScope` instead."""
        lock = self._write_lock if write else nullcontext()
        try:
            with lock, self.engine.begin() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                elif write:
                    set_locally(connection, _WRITE_LIMITS)
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            log.warning("The database failed: %s.", failure_reason(error, self.url))
            message = "The server cannot use its database just now."
            raise ApiError("unavailable", message, "Try again shortly.", retry_after=1) from None

    def close(self) -> None:
        self.engine.dispose()

    def insert(self, model: type[Base]) -> postgresql.Insert | sqlite.Insert:
        """Return an INSERT in this engine's dialect, which takes ON CONFLICT."""
        table = Base.metadata.tables[model.__tablename__]
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def purge_erased(self) -> None:
        """Remove erased memories from SQLite's search index and write-ahead log. PostgreSQL leaves that to VACUUM."""
        if self.is_sqlite:
            with self.transaction(write=True) as connection:
                connection.exec_driver_sql("INSERT INTO memory_search (memory_search) VALUES ('optimize')")
            with self._write_lock, self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def set_locally(connection: Connection, settings: dict[str, str]) -> None:
    """Change PostgreSQL's settings until the transaction ends."""
    calls = [func.set_config(name, value, True) for name, value in settings.items()]
    connection.execute(select(*calls))


def _sqlite_engine(url: URL) -> Engine:
    arguments = {"timeout": WAIT_SECONDS, "isolation_level": None}  # None: `transaction` sends BEGIN itself
    engine = create_engine(url, connect_args=arguments, hide_parameters=True, **_POOL)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for setting in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON", "mmap_size = 268435456"):
            connection.execute(f"PRAGMA {setting}")

    return engine


def _postgresql_engine(url: URL) -> Engine:
    if not find_spec("psycopg"):
        raise InputError("PostgreSQL needs the `team` extra, which is not installed.", how_to_install("team"))
    defaults = {"connect_timeout": "10", "application_name": "team-brain", "tcp_user_timeout": "30000"}
    return create_engine(
        url.set(query={**defaults, **url.query, "client_encoding": "utf8"}),
        connect_args={"prepare_threshold": None},  # no prepared statements
        execution_options={"schema_translate_map": {None: SCHEMA}},
        isolation_level="READ COMMITTED",
        hide_parameters=True,
        pool_pre_ping=True,
        **_POOL,
    )
