"""What tokens open: the MCP tools of their scopes, and a capture route. Whatever they write is an assistant's."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Send
from starlette.types import Scope as AsgiScope

from engineer_brain.connections.incoming import ApiError, media_type
from engineer_brain.core.crash import explain_error
from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.storage.files import decode_for_display
from engineer_brain.dashboard.server import read_fields
from engineer_brain.hosted.access import WRITING_TOOLS
from engineer_brain.mcp.budget import Document
from engineer_brain.mcp.definitions import Reply, Tool
from engineer_brain.mcp.http import answer_over_http
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import RESOURCES, TOOLS, personal_server

_CAPTURE_KEYS = ("action", "kind", "words", "date", "unconfirmed", "warnings")


class _WriteOnlyCapture(Tool[Scope]):
    """`capture` for a token that may not read. Its reply is the same whatever the inbox holds, a duplicate included."""

    def call(self, context: Scope, given: Mapping[str, Any]) -> Document:
        reply = super().call(context, {**given, "budget": None})  # a cut would depend on what is left out here
        own_input = {key: reply[key] for key in ("kind", "words", "date", "dry_run")}
        return {"action": "captured", **own_input, "unconfirmed": True, "warnings": []}


class TokenRoutes:
    """Answers `/mcp` itself, as an ASGI application. `on_write` is called after each tool that may have written."""

    def __init__(self, scope: Scope, on_write: Callable[[], None]) -> None:
        self._scope = scope
        self._on_write = on_write
        self._servers: dict[frozenset[str], Any] = {}

    async def __call__(self, scope: AsgiScope, receive: Receive, send: Send) -> None:
        scopes = Request(scope).state.caller.scopes
        if scopes not in self._servers:
            tools = list(self._tools_for(scopes).values())
            self._servers[scopes] = personal_server(self._scope, tools, RESOURCES if "read" in scopes else [])
        await answer_over_http(self._servers[scopes], scope, receive, send)

    async def capture(self, request: Request) -> Response:
        """Add a line to the inbox, as the tool of that name does."""
        arguments = await _capture_arguments(request)
        tool = self._tools_for(request.state.caller.scopes)["capture"]
        try:
            reply = await run_in_threadpool(tool.call, self._scope, arguments)
        except InputError as error:
            raise ApiError("invalid", error.message, error.fix) from None
        except RefusedError as error:
            raise ApiError("conflict", error.message, error.fix) from None
        except Exception as raised:
            failure = explain_error("engineer-brain", raised)
            raise ApiError("internal", failure.message, failure.fix) from None
        return JSONResponse({key: reply[key] for key in _CAPTURE_KEYS})

    def _tools_for(self, scopes: frozenset[str]) -> dict[str, Tool[Scope]]:
        """Return the tools that `scopes` open, by name."""
        tools = {tool.name: self._reporting_writes(tool) for tool in TOOLS if _scope_of(tool) in scopes}
        if "capture" in scopes and "read" not in scopes:
            capture = tools["capture"]
            tools["capture"] = _WriteOnlyCapture(capture.verb, capture.offer, capture.function)
        return tools

    def _reporting_writes(self, tool: Tool[Scope]) -> Tool[Scope]:
        if tool.effect == "reads":
            return tool

        def write(scope: Scope, /, **values: Any) -> Reply:
            reply = tool.function(scope, **values)
            self._on_write()
            return reply

        return replace(tool, function=write)


def _scope_of(tool: Tool[Scope]) -> str | None:
    """Return the scope that opens a tool, or None if none does."""
    if tool.effect == "reads":
        return "read"
    return WRITING_TOOLS.get(tool.name)


async def _capture_arguments(request: Request) -> dict[str, object]:
    """Return the fields of a JSON object or a form. Plain text is the line itself."""
    kind = media_type(request.headers)
    text = decode_for_display(await request.body())
    fields: dict[str, object] = {}
    if kind == "text/plain":
        fields = {"text": text}
    elif kind == "application/x-www-form-urlencoded":
        fields = dict(parse_qsl(text))
    elif kind == "application/json":
        fields = await read_fields(request)
    if "text" not in fields:
        fix = 'Send {"text": "..."} as application/json, or the line itself as text/plain.'
        raise ApiError("invalid", "The request has no text to capture.", fix)
    return fields
