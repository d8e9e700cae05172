"""Migrations, and starting with a database or a setting that will not do."""

import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect

from engineer_brain.core.errors import BrainError, InputError, RefusedError
from engineer_brain.team import server as entry
from engineer_brain.team.server.backup import back_up
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.models import Base
from engineer_brain.team.server.options import read_options
from engineer_brain.team.server.schema import MIGRATIONS, alembic_config, migrate, schema_connection
from tests.sandbox import PROJECT
from tests.team.support import run_sql


@pytest.fixture
def connect():
    opened = []
    yield lambda url: opened.append(Database(url)) or opened[-1]
    for database in opened:
        database.engine.dispose()


def test_the_migrations_make_what_the_models_describe(database, engine, connect):
    def included(_, name, *rest):
        return engine == "postgresql" or not (name or "").startswith(("memory_search", "memories_search"))

    migrate(opened := connect(database))
    with schema_connection(opened) as connection:
        context = MigrationContext.configure(connection, opts={"include_object": included})
        assert compare_metadata(context, Base.metadata) == []
        for name, table in Base.metadata.tables.items():  # Alembic compares no primary keys
            assert (
                inspect(connection).get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
            )


def test_the_first_schema_is_backed_up_and_migrated_with_its_data(database, connect, tmp_path):
    config, moment = alembic_config(), "'2026-06-17 10:00:00.000000'"
    with schema_connection(opened := connect(database)) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
    run_sql(
        database, f"INSERT INTO teams (public_id, name, created, cursor, last_memory) VALUES ('x', 'T', {moment}, 0, 1)"
    )
    run_sql(
        database,
        "INSERT INTO memories (team_id, number, initiative, author_id, author, created, revision, editor, updated,"
        " forgotten, unembedded, kind, digest, tokens, terms, text)"
        f" VALUES (1, 1, 'PAY-7', 1, 'Ada', {moment}, 1, 'Ada', {moment}, false, false, 'note', '', '', '', 'Kept.')",
    )
    assert back_up(database, tmp_path / "before.gz").memories == 1
    assert run_sql(database, "SELECT version_num FROM alembic_version") == [("0001",)]
    migrate(opened)
    assert run_sql(database, "SELECT text, origin FROM memories") == [("Kept.", None)]
    assert run_sql(database, "SELECT * FROM erasures") == []


def test_migrations_at_the_same_moment_run_once(database, connect, caplog):
    caplog.set_level("INFO", "team-brain")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(migrate, [connect(database) for _ in range(4)]))
    assert caplog.text.count("Migrated") == 1


def test_a_newer_schema_is_refused(database, connect):
    migrate(connect(database))
    run_sql(database, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(RefusedError, match=r"A newer team-brain.*9999.*Upgrade"):
        migrate(connect(database))


def test_sqlite_fetches_a_teams_rows_by_their_ids(connect):
    migrate(connect("team.db"))
    lookups = {"memories": "id", "vectors": "memory_id"}
    for table, id in lookups.items():
        wanted = f"team_id = 1 AND initiative = 'PAY-7' AND {id} IN {tuple(range(100))}"
        [(*_, plan)] = run_sql("team.db", f"EXPLAIN QUERY PLAN SELECT * FROM {table} WHERE {wanted}")
        assert "(rowid=?" in plan or "memory_id=?" in plan


def test_the_wheel_holds_the_migrations(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=PROJECT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wanted = {path.relative_to(PROJECT).as_posix() for path in MIGRATIONS.rglob("*.py")}
        assert len(wanted) > 1
        assert wanted <= set(wheel.namelist())


def test_the_default_file_is_private_and_others_files_are_left_alone(box, connect):
    migrate(connect(read_options().database))
    assert (box.home / ".local/share/engineer-brain/team-brain.db").stat().st_mode & 0o077 == 0
    (box.work / "notes.txt").write_text("not a database, but long enough to be taken for one " * 9)
    run_sql("other.db", "CREATE TABLE theirs (id)")
    for name, message in {"notes.txt": "not a database", "other.db": "did not make"}.items():
        before = (box.work / name).read_bytes()
        with pytest.raises(RefusedError, match=message):
            migrate(connect(name))
        assert (box.work / name).read_bytes() == before


def test_supabases_roles_get_nothing_even_by_default_grants(postgres, connect):
    url = postgres.new_database()
    run_sql(url, "CREATE ROLE anon; CREATE ROLE authenticated")
    for objects in ("TABLES", "SCHEMAS"):
        run_sql(url, f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {objects} TO anon, authenticated")
    migrate(connect(url))
    tables = run_sql(
        url,
        "SELECT DISTINCT schemaname, rowsecurity, has_schema_privilege('anon', schemaname, 'USAGE'),"
        " has_table_privilege('authenticated', schemaname || '.' || tablename, 'SELECT')"
        " FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')",
    )
    assert tables == [("team_brain", True, False, False)]


def test_nothing_outlasts_a_transaction_on_a_connection(postgres, connect):
    """A transaction pooler hands each transaction another connection."""
    migrate(database := connect(postgres.new_database()))
    left = (
        "SELECT name FROM pg_prepared_statements UNION SELECT name FROM pg_settings WHERE source = 'session'"
        " AND name NOT LIKE 'transaction_%%'"
        " UNION SELECT mode FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"
    )
    for _ in range(10):  # psycopg would prepare a statement at its fifth use
        with database.transaction(write=True) as connection:
            backend = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    with database.transaction() as connection:
        assert connection.exec_driver_sql("SELECT pg_backend_pid()").scalar() == backend
        assert connection.exec_driver_sql(left).all() == []


def test_no_failure_to_start_shows_the_password(postgres):
    place = f"127.0.0.1:{postgres.port}"
    for url, message in {
        f"postgresql://postgres:hunter22@{place}/postgres": "password authentication failed",
        f"postgres://postgres@{place}/postgres?password=hunter22": "password authentication failed",
        f"postgresql://postgres:hunter22@{place}/postgres?nonsense=1": "nonsense",
        f"postgresql://postgres:x@hunter22@{place}/postgres": "%40",
        "postgresql://postgres:hunter22/postgres": "cannot be read",
        f"postgres:hunter22@{place}/postgres": "neither",
        "host=127.0.0.1 password=hunter22": "neither",
        f"mysql://root:hunter22@{place}/db": "mysql://",
        postgres.new_database("ENCODING LATIN1 TEMPLATE template0"): "LATIN1",
        "sqlite://": "in memory",
    }.items():
        with pytest.raises(BrainError, match=message) as raised:
            migrate(Database(url))
        assert "hunter22" not in str(raised.value)
        assert postgres.password not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [("JOIN_RATE", "often"), ("REGISTRATION", "token"), ("REGISTRATION", "ajar"), ("TRUSTED_PROXIES", "*")],
)
def test_a_wrong_setting_is_refused(monkeypatch, name, value):
    monkeypatch.setenv(f"TEAM_BRAIN_{name}", value)
    with pytest.raises(InputError):
        read_options()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(RefusedError, match=r"in use.*--port"):
        entry.serve(port=taken.getsockname()[1])


def test_a_missing_extra_is_answered_with_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sqlalchemy", None)
    with pytest.raises(InputError, match=r'pip install "\.\[team\]"'):
        entry.serve(port=0)
