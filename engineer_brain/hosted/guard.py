"""The one check that every request passes: its host and origin, its caller, their rate and rights, and its size."""

import logging
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Match, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from engineer_brain.connections import incoming
from engineer_brain.connections.addresses import is_loopback
from engineer_brain.connections.incoming import ApiError
from engineer_brain.connections.tokens import find_token
from engineer_brain.core.errors import BrainError
from engineer_brain.dashboard.guard import SECURITY_HEADERS, TOKEN_HEADER
from engineer_brain.dashboard.page import locked_page, policy
from engineer_brain.hosted import access, sessions
from engineer_brain.hosted.access import Caller, Rule
from engineer_brain.hosted.rates import RequestCounts
from engineer_brain.hosted.settings import ServeSettings
from engineer_brain.team.wire import STATUSES

log = logging.getLogger("engineer-brain")


@dataclass
class HostedGuard:
    """ASGI middleware that refuses what `access.ROUTES` does not allow, and adds the security headers."""

    app: ASGIApp
    router: Router
    """The routes at the end of `app`."""
    settings: ServeSettings
    _counts: RequestCounts = field(default_factory=RequestCounts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = SECURITY_HEADERS | {"content-security-policy": policy("hosted")}
        if self.settings.is_https:
            headers["strict-transport-security"] = "max-age=31536000"
        send = incoming.with_headers(send, headers)
        request = Request(scope)
        try:
            self._check_sender(request)
            caller = self._identify(request)
            self._counts.add(caller.name, caller.requests_a_minute)
            rule = self._rule_for(scope)
            if not rule.admits(caller):
                raise self._refusal(rule, caller)
            message = await incoming.read_body(request.headers, receive, rule.largest)
            request.state.caller = caller
            await self.app(scope, incoming.replaying(message, receive), send)
        except BrainError as error:
            await self._error_response(request, error)(scope, receive, send)

    def _check_sender(self, request: Request) -> None:
        """Refuse a request that names another host, or comes from another site's page."""
        host = incoming.host_name(request.headers.get("host", ""))
        if not host or not (is_loopback(host) or host == incoming.host_name(self.settings.url)):
            fix = "Its owner sets it as `url` in serve.toml."
            raise ApiError("forbidden", "The server does not answer to this host name.", fix)
        origin = request.headers.get("origin")
        if origin is not None and origin != self.settings.url:
            raise ApiError("forbidden", "The server answers only its own page.", "Open it at its own address.")

    def _identify(self, request: Request) -> Caller:
        """Return the caller. A request with a token is that token's alone, whatever cookie comes with it."""
        secret = incoming.bearer_credential(request.headers)
        if secret is not None:
            if token := find_token(secret):
                return Caller(f"token {token.hash}", access.TOKEN_RATE, scopes=frozenset(token.scopes))
        elif _may_use_cookie(request) and sessions.is_signed_in(request, self.settings):
            return Caller("owner", access.OWNER_RATE, is_owner=True)
        address = request.client.host if request.client else ""
        return Caller(incoming.rate_limited_network(address), access.STRANGER_RATE)

    def _rule_for(self, scope: Scope) -> Rule:
        """Return the rule of the route that the router will choose. One that is not listed admits nobody."""
        error = ApiError("not_found", "The server has no such route.", "Check the address.")
        for route in self.router.routes:
            match, _ = route.matches(scope)
            if match is Match.FULL:
                method = "GET" if scope["method"] == "HEAD" else scope["method"]
                return access.ROUTES.get(f"{method} {route.path}", Rule()) if isinstance(route, Route) else Rule()
            if match is Match.PARTIAL:
                error = ApiError("method_not_allowed", "The route does not take this method.", "Send a POST.")
        raise error

    def _refusal(self, rule: Rule, caller: Caller) -> ApiError:
        if rule.scopes and caller.scopes:
            fix = f"Make one with `engineer-brain token new NAME --scope {rule.scopes[0]}`."
            return ApiError("forbidden", "The token lacks the scope for this.", fix)
        if rule.scopes:
            fix = "Send `Authorization: Bearer TOKEN`. `engineer-brain token new NAME` makes one."
            return ApiError("unauthorized", "The request has no token, or one that is unknown or revoked.", fix)
        if caller.is_owner:
            return ApiError("forbidden", "This is closed on a server.", "Use `engineer-brain dashboard` for it.")
        if caller.scopes:
            return ApiError("forbidden", "No token opens this.", "The owner signs in with a browser.")
        if self.settings.provider:
            return ApiError("unauthorized", "This brain is private.", "Sign in to open it.")
        return sessions.no_sign_in_error()

    def _error_response(self, request: Request, error: BrainError) -> Response:
        """Return an error as a page for a browser, as text for our own page, and otherwise as JSON."""
        if not isinstance(error, ApiError):  # such as a damaged file, whose path is not for strangers
            log.error("%s", error)
            error = ApiError("unavailable", "The server cannot read its own files.", "Its log has the details.")
        status, headers = STATUSES[error.code], error.headers
        if "text/html" in request.headers.get("accept", ""):
            page = locked_page(message=error.message, fix=error.fix, offers_sign_in=bool(self.settings.provider))
            return HTMLResponse(page, status, headers)
        if TOKEN_HEADER in request.headers:
            return PlainTextResponse(str(error), status, headers)
        return JSONResponse({"code": error.code, "message": error.message, "fix": error.fix}, status, headers)


def _may_use_cookie(request: Request) -> bool:
    """Return whether a request only reads, or else names its origin, which `_check_sender` has found to be ours."""
    return request.method in ("GET", "HEAD") or "origin" in request.headers
