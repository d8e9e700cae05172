"""Who may ask: this machine's browser, on our own page, holding the token of the launch address."""

import hmac
import secrets
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from engineer_brain.connections.incoming import with_headers
from engineer_brain.dashboard.page import locked_page, policy

LARGEST_REQUEST = 16_384
LARGEST_EDIT = 1024 * 1024  # a whole note
TOKEN_HEADER = "x-dashboard-token"

SECURITY_HEADERS = {
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


@dataclass
class LaunchTokenGuard:
    """ASGI middleware that refuses all other requests, and adds the security headers to every response.

    Browsers send a cookie to every port of a host, so ours opens only the empty page, for a reload. All data needs the
    token in a header, which the page keeps in storage that no other port can read.
    """

    app: ASGIApp
    port: int
    token: str
    _cookie: str = field(default_factory=secrets.token_urlsafe)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)
        headers = SECURITY_HEADERS | {"content-security-policy": policy("live")}
        if not refusal and scope["path"] == "/":
            headers["set-cookie"] = f"dashboard-{self.port}={self._cookie}; HttpOnly; SameSite=Strict"
        await (refusal or self.app)(scope, receive, with_headers(send, headers))

    def _refusal(self, request: Request) -> Response | None:
        """Return the response that refuses `request`, or None if it may pass."""
        return self._check_origin(request) or self._check_token(request) or _check_size(request)

    def _check_origin(self, request: Request) -> Response | None:
        own_hosts = [f"{name}:{self.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        hosts = request.headers.getlist("host")
        if len(hosts) != 1 or hosts[0] not in own_hosts:
            return PlainTextResponse(f"The dashboard answers only at {own_hosts[0]}.", 403)
        origin = request.headers.get("origin")
        if origin is None and request.method == "GET":  # a browser names none when it asks the page's own host
            return None
        if origin != f"http://{hosts[0]}":
            return PlainTextResponse("The dashboard answers only its own page.", 403)
        return None

    def _check_token(self, request: Request) -> Response | None:
        if request.scope["path"] == "/":
            token = request.query_params.get("token")
            cookie = request.cookies.get(f"dashboard-{self.port}")
            if not (_is_secret(token, self.token) or _is_secret(cookie, self._cookie)):
                return HTMLResponse(locked_page(), 401)
        elif not _is_secret(request.headers.get(TOKEN_HEADER), self.token):
            return PlainTextResponse("Open the address that `engineer-brain dashboard` printed.", 401)
        return None


def _check_size(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("A request must give its length.", 411)
    largest = LARGEST_EDIT if request.scope["path"] == "/do/edit" else LARGEST_REQUEST
    if int(request.headers.get("content-length", 0)) > largest:
        return PlainTextResponse(f"That is too long: a request can have {largest:,} bytes.", 413)
    return None


def _is_secret(given: str | None, secret: str) -> bool:
    """Return whether `given` is `secret`, in a time that does not tell how much of it was right."""
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())
