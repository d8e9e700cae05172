"""Runs a server over streamable HTTP. Whoever calls it has checked the request's host, size and credential."""

from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send


async def answer_over_http(server: Server[Any], scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one request. Nothing is kept between two, so each must bring a credential, and any replica can answer."""
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)
