"""A test that asks for `engine`, `server` or `database` runs on SQLite and again on PostgreSQL."""

import os
import warnings

import pytest

from tests.team.support import ENGINES, NO_POSTGRES, Client, Postgres, Server, postgres_programs


@pytest.fixture(scope="session")
def lacking():
    """Call it to skip a test, loudly. Under CI the test fails."""

    def skip(reason):
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        warnings.warn(f"TESTS SKIPPED: {reason}", stacklevel=1)
        pytest.skip(reason)

    return skip


@pytest.fixture(scope="session")
def postgres(lacking):
    """One cluster for each pytest process."""
    cluster = Postgres(
        postgres_programs() or lacking(NO_POSTGRES), "fsync=off", "max_connections=200", "autovacuum=off"
    )
    yield cluster
    cluster.close()


@pytest.fixture(params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture
def new_database(request, tmp_path_factory):
    """Gives the URL of an empty database on the engine named."""

    def make(engine):
        if engine == "sqlite":
            return f"sqlite:///{tmp_path_factory.mktemp('team') / 'team.db'}"
        return request.getfixturevalue("postgres").new_database()

    return make


@pytest.fixture
def database(engine, new_database):
    return new_database(engine)


@pytest.fixture
def start_server():
    """`start_server(database, **variables)` gives a `Server` that is the test's own, to kill or restart."""
    started = []

    def start(*args, **variables):
        started.append(Server(*args, **variables))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture(scope="session")
def _shared():
    servers = {}
    yield servers
    for server in servers.values():
        server.kill()


@pytest.fixture
def server(engine, new_database, _shared):
    """Running, without rate limits, and shared with other tests: register a team of your own, and don't stop it."""
    if engine not in _shared:
        _shared[engine] = Server(new_database(engine))
    yield _shared[engine]
    assert "Traceback" not in _shared[engine].log


@pytest.fixture
def replica(engine, server, _shared):
    """A second process on the database of `server`."""
    if (engine, "replica") not in _shared:
        _shared[engine, "replica"] = Server(server.database)
    return _shared[engine, "replica"]


@pytest.fixture
def stranger(server):
    return Client(server.url)


@pytest.fixture
def ada(stranger):
    """The admin of a new team."""
    return stranger.new_team()
