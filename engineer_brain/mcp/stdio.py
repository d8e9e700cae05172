"""Runs a server on stdin and stdout."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TypeAlias

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import PARSE_ERROR, ErrorData, JSONRPCError
from pydantic import ValidationError

Incoming: TypeAlias = SessionMessage | Exception


def serve_stdio(server: Server[Any], workspace: Path) -> None:
    """Serve until the client closes stdin. A person who starts it on a terminal is told what it waits for."""
    if sys.stdin.isatty():
        hint = "An assistant starts this command itself; Ctrl-D ends it."
        print(f"Serving {workspace} on stdio. {hint}", file=sys.stderr)
    anyio.run(_serve, server)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        with redirect_stdout(sys.stderr):  # else a stray print waits in the buffer, and reaches the client at exit
            to_server, server_input = anyio.create_memory_object_stream[Incoming]()
            async with anyio.create_task_group() as group, to_server, incoming:
                group.start_soon(server.run, server_input, outgoing, server.create_initialization_options())
                async for message in incoming:
                    if _is_probe(message):
                        await outgoing.send(await _answer_apart(server, message))
                    elif _is_malformed_json(message):
                        error = ErrorData(code=PARSE_ERROR, message="Parse error")
                        await outgoing.send(SessionMessage(JSONRPCError(jsonrpc="2.0", id=None, error=error)))
                    else:
                        await to_server.send(message)


def _is_malformed_json(message: Incoming) -> bool:
    """Return whether a line was not JSON at all. The SDK answers other bad requests itself, but drops these."""
    if not isinstance(message, ValidationError) or message.errors()[0]["type"] != "json_invalid":
        return False
    line = message.errors()[0]["input"]
    try:
        json.loads(line)
    except (ValueError, RecursionError) as error:
        return isinstance(error, json.JSONDecodeError) and bool(line.strip())
    return False


def _is_probe(message: Incoming) -> bool:
    """Return whether a message is the request by which a client finds out which protocol a server speaks."""
    if not isinstance(message, SessionMessage) or not hasattr(message.message, "id"):
        return False
    return getattr(message.message, "method", None) == "server/discover"


async def _answer_apart(server: Server[Any], probe: Incoming) -> SessionMessage:
    """Return the answer to a probe, from a connection of its own.

    The SDK holds a connection to the protocol of its first request. It would refuse `initialize` from a client that
    probes, tires of waiting for our start, and falls back.
    """
    to_server, server_input = anyio.create_memory_object_stream[Incoming](1)
    server_output, from_server = anyio.create_memory_object_stream[SessionMessage](1)
    async with from_server, anyio.create_task_group() as group, to_server:
        group.start_soon(server.run, server_input, server_output, server.create_initialization_options())
        await to_server.send(probe)
        reply = await from_server.receive()
    return reply  # noqa: RET504 - to mypy, a task group may swallow an exception
