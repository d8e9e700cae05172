"""The server and its routes. Each answers with a piece of HTML for the page to put in place."""

import asyncio
import json
from collections.abc import Callable

import uvicorn
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route, Router

from engineer_brain.connections.incoming import media_type
from engineer_brain.core.background import run_in_background
from engineer_brain.core.crash import explain_error
from engineer_brain.core.errors import BrainError, InputError, RefusedError
from engineer_brain.dashboard.actions import Action, Form, notes, work
from engineer_brain.dashboard.guard import LaunchTokenGuard
from engineer_brain.dashboard.listener import Listener
from engineer_brain.dashboard.live import LiveDashboard
from engineer_brain.dashboard.result_cache import ResultCache


def serve(listener: Listener, results: ResultCache, *, sample: bool) -> None:
    """Serve the dashboard until interrupted. Nothing is logged, since the first request's address holds the token."""
    app = LaunchTokenGuard(build_app(LiveDashboard(results, sample=sample)), listener.port, listener.token)
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="critical",
        access_log=False,
        http="h11",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener.socket])


def build_app(live: LiveDashboard) -> Router:
    """Return the routes: the page, its parts under `/part/`, and its actions under `/do/`."""

    async def page(request: Request) -> HTMLResponse:
        return await _respond(live, live.page)

    async def part(request: Request) -> HTMLResponse:
        return await _respond(live, lambda: live.part(request.path_params["name"], request.query_params))

    routes = [Route("/", page), Route("/part/{name}", part)]
    for name, action in (work.ACTIONS | notes.ACTIONS).items():
        routes.append(_action_route(live, name, action))
    return Router(routes, redirect_slashes=False)


def _action_route(live: LiveDashboard, name: str, action: Action) -> Route:
    async def act(request: Request) -> HTMLResponse:
        form = Form(await read_fields(request))
        return await _respond(live, lambda: action(live, form))

    return Route(f"/do/{name}", act, methods=["POST"])


async def read_fields(request: Request) -> dict[str, object]:
    """Return the JSON object that the request carries. Anything else counts as one without fields."""
    if media_type(request.headers) != "application/json":
        return {}
    try:
        fields = json.loads(await request.body())
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


async def _respond(live: LiveDashboard, view: Callable[[], str]) -> HTMLResponse:
    """Return the view's HTML, or that of its failure.

    It runs in a thread that does not keep the process alive, so that a slow view cannot hold up Ctrl-C.
    """

    def render() -> HTMLResponse:
        try:
            return HTMLResponse(view())
        except Exception as raised:
            error = explain_error("engineer-brain", raised)
        return HTMLResponse(live.failure(error.message, error.fix), _status_of(error))

    return await asyncio.shield(asyncio.wrap_future(run_in_background(render)))


def _status_of(error: BrainError) -> int:
    if isinstance(error, RefusedError):
        return 409
    if isinstance(error, InputError):
        return 400
    return 500
