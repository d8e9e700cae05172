"""The client is the same for either engine, so these tests use SQLite. Its requests pass through a relay of ours."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.team.people import Person

_HTTP = httpx.Client(trust_env=False)


class Relay(ThreadingHTTPServer):
    """`before` and `after` may replace the answer, ahead of the real request or after it. `HANG_UP` sends none."""

    HANG_UP = (0, {}, b"")

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Forward)
        self.target, self.url, self.requests = target, f"http://127.0.0.1:{self.server_port}", []
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def mend(self):
        self.before = self.after = lambda path: None

    def cut(self):
        self.before = lambda path: self.HANG_UP

    def handle_error(self, *_):
        """A client that was killed."""


class _Forward(BaseHTTPRequestHandler):
    def do_GET(self):
        relay, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        relay.requests.append(f"{self.requestline}\n{self.headers}{body.decode()}")
        if not (answer := relay.before(self.path)):
            kept = {name: self.headers[name] for name in ("authorization", "content-type") if name in self.headers}
            real = _HTTP.request(self.command, relay.target + self.path, headers=kept, content=body)
            answer = relay.after(self.path) or (real.status_code, {}, real.content)
        if answer != relay.HANG_UP:
            self.send_response(answer[0])
            for header in answer[1].items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer[2])

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def new_relay(server):
    relays = []
    yield lambda: relays.append(Relay(server.url)) or relays[-1]
    for each in relays:
        each.shutdown()
        each.server_close()


@pytest.fixture
def relay(new_relay):
    return new_relay()


@pytest.fixture
def ada(box, server):
    """An admin, straight at the server."""
    person = Person(box.root, "ada")
    person.invite = person.json("register", "Payments", "Ada", "--server", server.url)["invite"]
    return person


@pytest.fixture
def ben(box, ada, relay):
    """A member, through the relay."""
    person = Person(box.root, "ben")
    person("onboard", ada.invite, "Ben", "PAY-7", "--server", relay.url)
    return person
