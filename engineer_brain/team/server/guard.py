"""Turns a request away before any route sees it: a browser's, one for another host, or one that is too large."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from engineer_brain.connections.addresses import is_loopback
from engineer_brain.connections.incoming import ApiError, host_name, media_type, read_body, replaying, with_headers
from engineer_brain.team.server.options import ServerOptions
from engineer_brain.team.server.problems import error_response
from engineer_brain.team.wire import MAX_BODY

_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


class RequestGuard:
    """ASGI middleware that checks a request's sender and body, and adds our headers to the answer."""

    def __init__(self, app: ASGIApp, options: ServerOptions) -> None:
        self._app = app
        self._allowed_hosts = options.allowed_hosts
        self._checks_host = bool(self._allowed_hosts) or is_loopback(options.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        send = with_headers(send, _HEADERS)
        headers = Headers(scope=scope)
        try:
            self._check_sender(headers, scope["path"])
            message = await read_body(headers, receive, MAX_BODY)
            if message.get("body") and media_type(headers) != "application/json":
                fix = "Send Content-Type: application/json."
                raise ApiError("invalid", "The request's body is not marked as JSON.", fix)
        except ApiError as error:
            await error_response(error)(scope, receive, send)
        else:
            await self._app(scope, replaying(message, receive), send)

    def _check_sender(self, headers: Headers, path: str) -> None:
        """Refuse a request that comes from a web page, or names a host that the server does not answer to."""
        if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
            raise ApiError("forbidden", "The server answers no web page.", "Use the team-brain command.")
        # A page whose own name was made to resolve to this machine sends that name. Probes of health send any.
        host = host_name(headers.get("host", ""))
        if self._checks_host and not is_loopback(host) and host not in self._allowed_hosts and path != "/health":
            fix = "Its operator can add the name to TEAM_BRAIN_ALLOWED_HOSTS."
            raise ApiError("forbidden", "The server does not answer to this host name.", fix)
