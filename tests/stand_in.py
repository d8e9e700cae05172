"""A loopback server that plays a service."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    """The last value of each parameter; `lists` has them all."""
    headers: Message
    """Ignores case, and gives None for a header that is absent."""
    json: object
    lists: dict
    body: bytes


@dataclass
class Reply:
    body: object = None
    """Sent as JSON, unless it is text, bytes or an iterator of bytes, which trickles."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: bool = False


HANG = Reply(hang=True)


class StandIn:
    """`handler(request)` returns a `Reply`, or just its body. What it raises is raised again on leaving."""

    def __init__(self, handler):
        self.handler, self.requests = handler, []
        self._closed, self._errors = threading.Event(), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def hang(self):
        """Block a handler until the stand-in is closed."""
        self._closed.wait()
        return HANG

    def answer(self, request):
        self.requests.append(request)
        try:
            reply = self.handler(request)
        except Exception as error:
            self._errors.append(error)
            return Reply({"message": repr(error)}, 500)
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        lists = parse_qs(url.query, keep_blank_values=True)
        query = {name: values[-1] for name, values in lists.items()}
        data = json.loads(body) if body and "json" in self.headers.get("content-type", "") else None
        reply = self.server.stand_in.answer(Request(self.command, url.path, query, self.headers, data, lists, body))
        if reply.hang:
            self.server.stand_in.hang()
            return
        with suppress(ConnectionError):
            self._send(reply)

    def _send(self, reply):
        body, headers = reply.body, {"content-type": "text/plain"}
        if not isinstance(body, str | bytes | Iterator):
            body, headers = json.dumps(body), {"content-type": "application/json"}
        if not isinstance(body, Iterator):
            data = body.encode() if isinstance(body, str) else body
            body, headers["content-length"] = [data], len(data)
        self.send_response(reply.status)
        for name, value in (headers | {name.lower(): value for name, value in (reply.headers or {}).items()}).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
