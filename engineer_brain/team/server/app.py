"""The web application: each route behind one check of the caller, and each failure as a `Problem`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from engineer_brain.connections.incoming import bearer_credential
from engineer_brain.core.errors import BrainError
from engineer_brain.core.version import __version__
from engineer_brain.team import wire
from engineer_brain.team.server import routes
from engineer_brain.team.server.guard import RequestGuard
from engineer_brain.team.server.problems import ApiError, error_response
from engineer_brain.team.server.scope import Caller, authenticate

McpHandler = Callable[[routes.Replica, Caller, wire.Identity, Scope, Receive, Send], Awaitable[None]]
"""Answers a request to `/mcp`, from a member whose key was checked."""


def authorize(request: Request) -> None:
    """Check the caller's key and role, before every route. A route that `wire.ROUTES` lacks is closed to all."""
    matched = request.scope["route"]
    route = wire.ROUTES.get(matched.name)
    if route is None or (route.method, route.path) != (request.method, matched.path):
        raise ApiError("forbidden", "No role may use this route.", "This is a bug in the server.")
    if route.role:
        request.state.caller = _identify(request, route.role)


def _identify(request: Request, role: wire.Role) -> Caller:
    """Return the member whose key the request carries. Raises unless they have at least `role`."""
    key = bearer_credential(request.headers)
    if key is None:
        fix = "Send `Authorization: Bearer KEY`. Registering or joining gives a key."
        raise ApiError("unauthorized", "The request has no key.", fix)
    return authenticate(request.app.state.replica.database, key, role)


@dataclass
class _McpEndpoint:
    """`/mcp`, for any member. It speaks another protocol, so `wire.ROUTES` and the OpenAPI document lack it."""

    replica: routes.Replica
    answer: McpHandler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        caller = await run_in_threadpool(_identify, Request(scope), "viewer")
        identity = await run_in_threadpool(routes.whoami, caller)
        await self.answer(self.replica, caller, identity, scope, receive, send)


def create_app(replica: routes.Replica, mcp: McpHandler | None = None) -> FastAPI:
    app = FastAPI(
        title="team-brain",
        summary="Shared memory for a team's initiatives.",
        version=__version__,
        dependencies=[Depends(authorize)],
        docs_url=None,  # both pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.replica = replica
    app.add_middleware(RequestGuard, options=replica.options)
    for error_type in (BrainError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(error_type, _handle_error)
    for name, route in wire.ROUTES.items():
        app.add_api_route(
            route.path,
            getattr(routes, name),
            methods=[route.method],
            operation_id=name,
            **_openapi_options(name, route),
        )
    if mcp:
        app.router.routes.append(Route("/mcp", _McpEndpoint(replica, mcp), methods=["POST"]))
    app.openapi = lambda: _with_key_scheme(FastAPI.openapi(app))  # type: ignore[method-assign]
    return app


async def _handle_error(request: Request, error: Exception) -> Response:
    return error_response(error)


def _openapi_options(name: str, route: wire.Route) -> dict[str, Any]:
    """Return the arguments of `add_api_route` that describe a route's failures, role and media type."""
    options: dict[str, Any] = {"responses": {"default": {"model": wire.Problem, "description": "A failure"}}}
    if route.role:
        options["openapi_extra"] = {"security": [{"key": []}], "x-role": route.role}
    if name == "watch":
        stream = {"text/event-stream": {"schema": {"$ref": "#/components/schemas/Event"}}}
        options["responses"][200] = {"content": stream}
        options["response_class"] = Response
    return options


def _with_key_scheme(document: dict[str, Any]) -> dict[str, Any]:
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return document
