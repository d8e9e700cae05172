"""The routes. Each answers with a piece of HTML for the page to put in place."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import uvicorn
from fastapi import Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse

from engineer_brain.core.background import in_background
from engineer_brain.core.crash import log_crash
from engineer_brain.core.errors import BrainError, InputError, RefusedError
from engineer_brain.dashboard.board import Board
from engineer_brain.dashboard.guard import Guard
from engineer_brain.dashboard.listener import Listener
from engineer_brain.dashboard.live import Live
from engineer_brain.notes.inbox.wording import CaptureKind

Field = Annotated[str, Body(embed=True)]


def serve(listener: Listener, board: Board, *, sample: bool) -> None:
    """Until interrupted. Nothing is logged, since the first request's address holds the token."""
    app = Guard(build_app(Live(board, sample=sample)), listener.port, listener.token)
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


def build_app(live: Live) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)

    async def answer(view: Callable[[], str]) -> HTMLResponse:
        """In a thread that does not keep the process alive, so that a scan cannot hold up Ctrl-C."""
        return await asyncio.shield(asyncio.wrap_future(in_background(partial(_respond, live, view))))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> HTMLResponse:
        return HTMLResponse(live.failure("That request is not one that the page makes.", "Reload the page."), 400)

    @app.get("/")
    async def page() -> HTMLResponse:
        return await answer(live.page)

    @app.get("/part/{name}")
    async def part(name: str, request: Request) -> HTMLResponse:
        return await answer(partial(live.part, name, dict(request.query_params)))

    @app.post("/do/refresh")
    async def refresh() -> HTMLResponse:
        return await answer(live.refresh)

    @app.post("/do/capture")
    async def capture(text: Field, kind: Annotated[CaptureKind | Literal[""], Body()] = "") -> HTMLResponse:
        return await answer(lambda: live.notes.capture(text, kind or None))

    @app.post("/do/approve")
    async def approve(proposal: Field) -> HTMLResponse:
        return await answer(lambda: live.notes.approve(proposal))

    @app.post("/do/reject")
    async def reject(proposal: Field, reason: Field = "") -> HTMLResponse:
        return await answer(lambda: live.notes.reject(proposal, reason))

    return app


def _respond(live: Live, view: Callable[[], str]) -> HTMLResponse:
    try:
        return HTMLResponse(view())
    except BrainError as error:
        status = 409 if isinstance(error, RefusedError) else 400 if isinstance(error, InputError) else 502
        return HTMLResponse(live.failure(error.message, error.fix), status)
    except Exception as error:
        return HTMLResponse(live.failure(f"engineer-brain hit a bug ({type(error).__name__}).", log_crash()), 500)
