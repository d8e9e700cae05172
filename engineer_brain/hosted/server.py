"""Puts the dashboard, the tokens' routes and the sign-in behind the guard, and serves them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import uvicorn
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Send
from starlette.types import Scope as AsgiScope

from engineer_brain.connections.incoming import listening_socket, local_url
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.dashboard.live import LiveDashboard
from engineer_brain.dashboard.page import render
from engineer_brain.dashboard.result_cache import ResultCache
from engineer_brain.dashboard.server import build_app
from engineer_brain.hosted.guard import HostedGuard
from engineer_brain.hosted.remote_sync import RemoteSync
from engineer_brain.hosted.sessions import current_sessions
from engineer_brain.hosted.settings import ServeSettings, settings_file
from engineer_brain.hosted.sign_in import SignIn
from engineer_brain.hosted.token_routes import TokenRoutes
from engineer_brain.mcp.scope import Scope
from engineer_brain.sources.git.discovery import find_repositories

_SIGN_IN_SECONDS = 600
_STATIC_FILES = {
    "manifest.webmanifest": "application/manifest+json",
    "worker.js": "text/javascript",
    "icon-192.png": "image/png",
    "icon-512.png": "image/png",
}


def serve(scope: Scope, settings: ServeSettings, port: int, on_ready: Callable[[str], None]) -> None:
    """Answer requests until SIGINT or SIGTERM. No request is logged, since its address may hold a search or a code."""
    if settings.provider and not settings.emails:
        raise InputError("No address is listed, so nobody could sign in.", f"Add `emails` to {settings_file()}.")
    current_sessions(settings)  # ends those of an address that was taken off the list
    with listening_socket(settings.listen, port) as listener, hosted_app(scope, settings) as app:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            http="h11",
            ws="none",
            lifespan="off",
            proxy_headers=bool(settings.proxies),
            forwarded_allow_ips=list(settings.proxies),
            server_header=False,
            timeout_keep_alive=75,  # longer than most proxies keep theirs, so that they close first
            timeout_graceful_shutdown=10,
        )
        on_ready(local_url(settings.listen, listener))
        uvicorn.Server(config).run([listener])


@contextmanager
def hosted_app(scope: Scope, settings: ServeSettings) -> Iterator[HostedGuard]:
    """Yield the application, while the notes are kept in step with their remote."""
    run = scope.begin()
    repositories, _ = find_repositories(run.workspace.root, run.settings)
    if not (repositories or scope.authors or run.settings.authors):  # so that the reports ask git for no identity
        scope = replace(scope, authors=settings.emails or ("you",))
    home = "overview" if repositories else "notes"
    with closing(ResultCache(scope.begin)) as results, closing(RemoteSync(scope, results.notes_changed)) as remote:

        def on_write() -> None:
            remote.wake()
            with suppress(BrainError):  # the write stands, and the next view says what is wrong
                results.notes_changed()

        async def remote_problems(request: Request) -> Response:
            return HTMLResponse(render("remote", problems=remote.problems, conflicts=remote.conflicts))

        sign_in = SignIn(settings)
        for_tokens = TokenRoutes(scope, on_write)
        router = build_app(LiveDashboard(results, sample=False, mode="hosted", home=home))
        router.routes += [
            Route("/sign-in", sign_in.begin),
            Route("/signed-in", sign_in.finish),
            Route("/sign-out", sign_in.sign_out, methods=["POST"]),
            Route("/remote", remote_problems),
            Route("/mcp", for_tokens, methods=["POST"]),
            Route("/capture", for_tokens.capture, methods=["POST"]),
            *[_static_route(name, media_type) for name, media_type in _STATIC_FILES.items()],
        ]
        remote.start()
        yield HostedGuard(_with_sign_in_cookie(_pushing_actions(router, remote), settings), router, settings)


def _static_route(name: str, media_type: str) -> Route:
    content = (Path(__file__).parent / "static" / name).read_bytes()

    async def answer(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(f"/{name}", answer)


def _pushing_actions(app: ASGIApp, remote: RemoteSync) -> ASGIApp:
    """Return `app`, with an exchange after each of the page's actions."""

    async def answer(scope: AsgiScope, receive: Receive, send: Send) -> None:
        await app(scope, receive, send)
        if scope["path"].startswith("/do/"):
            remote.wake()

    return answer


def _with_sign_in_cookie(app: ASGIApp, settings: ServeSettings) -> ASGIApp:
    """Return `app`, with the cookie in which Authlib keeps a sign-in's state. A restart voids those under way."""
    name = settings.cookie_name("brain-sign-in")
    return SessionMiddleware(app, secrets.token_hex(), name, _SIGN_IN_SECONDS, https_only=settings.is_https)
