"""Real team servers and a real PostgreSQL on loopback, for the tests and the benchmarks. The people are sample data."""

import json
import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import httpx
import psycopg

from engineer_brain.team.wire import ROUTES
from tests.team import forked

ENGINES = ("sqlite", "postgresql")
UNLIMITED = {"TEAM_BRAIN_REGISTER_RATE": "1000000/hour", "TEAM_BRAIN_JOIN_RATE": "1000000/hour"}
NO_POSTGRES = "No PostgreSQL was found. Install micromamba and run scripts/check, or install your system's PostgreSQL."

_PROJECT = Path(__file__).parents[2]
Found = TypeVar("Found")


def wait_for(look: Callable[[], Found], seconds: float = 60) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


def postgres_programs() -> Path | None:
    """The folder that scripts/check fills from conda-forge, else Debian's, else the one on the PATH."""
    on_path = shutil.which("initdb")
    folders = [
        (_PROJECT / ".venv/postgres/bin").resolve(),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True),
        *([Path(on_path).resolve().parent] if on_path else []),
    ]
    return next((folder for folder in folders if (folder / "postgres").exists()), None)


class Postgres:
    """A cluster of its own, which asks for a password. It refuses to be root, so root runs it as `nobody`."""

    def __init__(self, programs: Path, *settings: str) -> None:
        # Not in $TMPDIR, which `nobody` may be unable to reach.
        self.folder = Path(tempfile.mkdtemp(prefix="team-brain-", dir="/tmp"))
        self.port, self.password = free_port(), secrets.token_hex(8)
        self._programs, self._settings = programs, settings
        self._as: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:
            self._as |= {"user": "nobody", "group": 65534, "extra_groups": []}
            shutil.chown(self.folder, "nobody")
        (self.folder / "password").write_text(self.password)
        options = "-D data -U postgres -E UTF8 --locale C --no-sync -A scram-sha-256 --pwfile password"
        made = subprocess.run([self._programs / "initdb", *options.split()], capture_output=True, **self._as)
        assert made.returncode == 0, made.stderr
        self.start()

    def start(self) -> None:
        settings = ("listen_addresses=127.0.0.1", "unix_socket_directories=", f"port={self.port}", *self._settings)
        with (self.folder / "log").open("ab") as log:
            command = [str(self._programs / "postgres"), "-D", "data", *(f"--{each}" for each in settings)]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        wait_for(self._answers)

    def stop(self) -> None:
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait(60)

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, name: str = "postgres") -> str:
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options: str = "") -> str:
        """Its URL."""
        name = f"team_{secrets.token_hex(6)}"
        run_sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _answers(self) -> bool:
        assert self._process.poll() is None, (self.folder / "log").read_text()
        try:
            return bool(run_sql(self.url(), "SELECT 1"))
        except psycopg.OperationalError:
            return False


def scratch_database(engine: str, stack: ExitStack) -> str:
    """For a benchmark: with the engine's usual settings, and gone when `stack` closes."""
    if engine == "sqlite":
        return f"sqlite:///{stack.enter_context(tempfile.TemporaryDirectory())}/team.db"
    return stack.enter_context(closing(Postgres(postgres_programs() or sys.exit(NO_POSTGRES)))).new_database()


def run_sql(database: str, statement: str) -> list[Any]:
    """Behind the server's back, on either engine."""
    if database.startswith("postgres"):
        with psycopg.connect(database, autocommit=True, options="-c search_path=team_brain") as connection:
            cursor = connection.execute(statement.encode())
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(database.removeprefix("sqlite:///"), timeout=30, isolation_level=None)) as file:
        file.execute("PRAGMA foreign_keys = ON")
        return file.execute(statement).fetchall()


class Server:
    """A replica in a process of its own. Several can start at once: `url` waits for it."""

    def __init__(self, database: str, port: int = 0, **variables: str) -> None:
        self.database, self._variables = database, variables
        self._launch(port)

    def _launch(self, port: int) -> None:
        self._url = ""
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 - it lives as long as this object
        env = os.environ | UNLIMITED | {"TEAM_BRAIN_DATABASE": self.database} | self._variables
        log = self._log.fileno()
        self.process = forked.team_brain(["serve", "--port", port, "--json"], env, Path.cwd(), log, log)

    @property
    def log(self) -> str:
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    @property
    def url(self) -> str:
        def announced() -> str:
            assert self.process.is_alive(), self.log
            return next((json.loads(line)["url"] for line in self.log.splitlines() if line.startswith('{"url"')), "")

        self._url = self._url or wait_for(announced)
        return self._url

    def kill(self) -> None:
        self.process.kill()
        self.process.join()

    def restart(self) -> None:
        """At the same address."""
        port = int(self.url.rpartition(":")[2])
        self.kill()
        self._launch(port)
        assert self.url


class Client:
    """Calls routes by name, from `wire.ROUTES`: `ada.remember("PAY-7", text="...")`. The status must be `expect`."""

    _http = httpx.Client(timeout=60, trust_env=False, limits=httpx.Limits(max_connections=None))

    def __init__(self, url: str, admission: dict[str, Any] | None = None) -> None:
        self.url, self.admission = url, admission or {}
        self.key, self.invite = self.admission.get("key"), self.admission.get("invite")
        self.id = self.admission.get("member", {}).get("id")

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in ROUTES:
            raise AttributeError(name)

        def call(target: object = None, /, expect: int = 200, **values: object) -> Any:
            answer = self.send(name, target, **values)
            assert answer.status_code == expect, answer.text
            return answer.json()

        return call

    def request(self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any) -> httpx.Response:
        """An event stream is closed unread."""
        answer = self._open(method, path, headers, **options)
        if "event-stream" not in answer.headers.get("content-type", ""):
            answer.read()
        answer.close()
        return answer

    def send(self, route: str, target: object = None, /, **values: object) -> httpx.Response:
        found = ROUTES[route]
        path = found.path.format(key=target, id=target)
        if found.body:  # json.dumps can write a lone surrogate
            return self.request(found.method, path, {"Content-Type": "application/json"}, content=json.dumps(values))
        return self.request(found.method, path, params=values)

    @contextmanager
    def watching(self, headers: dict[str, str] | None = None, **parameters: object) -> Iterator[Iterator[Any]]:
        """Gives each message as (event, id, data)."""
        with closing(self._open("GET", ROUTES["watch"].path, headers, params=parameters)) as answer:
            assert answer.status_code == 200, answer.read()
            yield _messages(answer)

    def new_team(self, team: str = "Payments", name: str = "Ada") -> "Client":
        return Client(self.url, self.register(team=team, name=name))

    def add(self, name: str, role: str = "member") -> "Client":
        """Called on the team's first admin."""
        member = Client(self.url, self.join(invite=self.invite, name=name))
        if role != "member":
            self.set_role(member.id, role=role)
        return member

    def at(self, server: Server) -> "Client":
        return Client(server.url, self.admission)

    def _open(self, method: str, path: str, headers: dict[str, str] | None, **options: Any) -> httpx.Response:
        headers = ({"Authorization": f"Bearer {self.key}"} if self.key else {}) | (headers or {})
        request = self._http.build_request(method, self.url + path, headers=headers, **options)
        return self._http.send(request, stream=True)


def _messages(answer: httpx.Response) -> Iterator[tuple[str, int | None, Any]]:
    fields: dict[str, str] = {}
    for line in answer.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        else:
            yield fields["event"], int(fields["id"]) if "id" in fields else None, json.loads(fields["data"])
            fields = {}
