"""What our servers share: the socket, and the limits on who sends requests, how often and how large."""

import asyncio
import errno
import re
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Message, Receive, Send

from engineer_brain.core.errors import InputError, RefusedError

_BODY_SECONDS = 30


class ApiError(RefusedError):
    """A failure to report to the client. `code` is a key of `wire.STATUSES`, and `retry_after` is in seconds."""

    def __init__(self, code: str, message: str, fix: str, *, retry_after: int | None = None) -> None:
        super().__init__(message, fix)
        self.code = code
        self.retry_after = retry_after

    @property
    def headers(self) -> dict[str, str]:
        """The HTTP headers that go with this refusal."""
        headers = {}
        if self.code == "unauthorized":
            headers["WWW-Authenticate"] = "Bearer"
        if self.retry_after:
            headers["Retry-After"] = str(self.retry_after)
        return headers


@dataclass(frozen=True)
class Rate:
    """A limit of `count` attempts in `seconds`."""

    count: int
    seconds: int


def listening_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            fix = "Stop what is using it, or choose another with --port."
            raise RefusedError(f"Port {port} is in use.", fix) from None
        fix = "Give an address of this machine, and a port that you may use."
        raise RefusedError(f"Cannot listen on {host}, port {port}: {error}.", fix) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it; else answers lag 40 ms
    return listener


def local_url(host: str, listener: socket.socket) -> str:
    """Return the address at which a server that listens on `host` answers, before any proxy."""
    if ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{listener.getsockname()[1]}"


def host_name(authority: str) -> str:
    """Return the host of a URL or a Host header, in lower case and without scheme, port or brackets."""
    return re.sub(r"^\w+://|(?::\d*)?/?$", "", authority.lower()).strip("[].")


def checked_proxy(typed: str) -> str:
    """Return the network of a trusted proxy, or raise `InputError`."""
    try:
        return str(ip_network(typed, strict=False))
    except ValueError:
        fix = "Give each trusted proxy like 10.0.0.5, or a network like 10.0.0.0/8."
        raise InputError(f"'{typed}' is not an IP address or network.", fix) from None


def rate_limited_network(address: str) -> str:
    """Return the network that a rate limit applies to. An IPv6 customer has a whole /64."""
    try:
        ip = ip_address(address)
    except ValueError:
        return "unknown"
    if isinstance(ip, IPv6Address):
        return str(ip.ipv4_mapped or ip_network((int(ip), 64), strict=False))
    return str(ip)


def bearer_credential(headers: Headers) -> str | None:
    """Return what follows `Authorization: Bearer`, or None if the request has no such header."""
    scheme, _, credential = headers.get("authorization", "").partition(" ")
    return credential.strip() if scheme.lower() == "bearer" else None


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(headers: Headers, receive: Receive, limit: int) -> Message:
    """Return the whole body as one ASGI message, or the message that the client has gone.

    Reading stops at `limit` bytes, whatever length was declared.
    """
    body = bytearray()
    _check_size(int(headers.get("content-length", 0)), limit)
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while True:
                message = await receive()
                if message["type"] != "http.request":
                    return message
                body += message.get("body", b"")
                _check_size(len(body), limit)
                if not message.get("more_body"):
                    return {"type": "http.request", "body": bytes(body)}
    except TimeoutError:
        raise ApiError("unavailable", "The request's body took too long to arrive.", "Send it again.") from None


def replaying(message: Message, receive: Receive) -> Receive:
    """Return a `receive` that first gives `message`, which `read_body` has taken."""
    unread = [message]

    async def replay() -> Message:
        if unread:
            return unread.pop()
        return await receive()

    return replay


def with_headers(send: Send, headers: Mapping[str, str]) -> Send:
    """Return a `send` that adds `headers` to the response."""

    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(headers)
        await send(message)

    return send_with_headers


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        message = f"The request is too large: the limit is {limit // 1024} KiB."
        raise ApiError("too_large", message, "Shorten the text, or say where the whole can be found.")
