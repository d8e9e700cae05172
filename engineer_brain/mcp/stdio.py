"""Runs a server on stdin and stdout."""

import sys
from contextlib import redirect_stdout
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

Incoming = SessionMessage | Exception


def serve_stdio(server: Server[Any]) -> None:
    """Until the client closes stdin."""
    anyio.run(_serve, server)


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        with redirect_stdout(sys.stderr):  # else a stray print waits in the buffer, and reaches the client at exit
            forward, forwarded = anyio.create_memory_object_stream[Incoming]()
            async with anyio.create_task_group() as group, forward, incoming:
                group.start_soon(server.run, forwarded, outgoing, server.create_initialization_options())
                async for message in incoming:
                    if _is_probe(message):
                        await outgoing.send(await _answer_apart(server, message))
                    else:
                        await forward.send(message)


def _is_probe(message: Incoming) -> bool:
    if not isinstance(message, SessionMessage) or not hasattr(message.message, "id"):
        return False
    return getattr(message.message, "method", None) == "server/discover"


async def _answer_apart(server: Server[Any], probe: Incoming) -> SessionMessage:
    """On a connection of its own, since the SDK holds a connection to the protocol of its first request.

    It would refuse `initialize` from a client that probes, tires of waiting for our start, and falls back.
    """
    ask, asked = anyio.create_memory_object_stream[Incoming](1)
    answer, answered = anyio.create_memory_object_stream[SessionMessage](1)
    async with answered, anyio.create_task_group() as group, ask:
        group.start_soon(server.run, asked, answer, server.create_initialization_options())
        await ask.send(probe)
        reply = await answered.receive()
    return reply  # noqa: RET504 - to mypy, a task group may swallow an exception
