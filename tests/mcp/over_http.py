"""The SDK's client, over streamable HTTP."""

import anyio
import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from tests.mcp.conftest import Agent


class HttpAgent(Agent):
    """Talks to the server at `url`, or to `app` in this process. `mode` is the client's: `legacy` shakes hands."""

    def __init__(self, url, credential, app=None, mode="auto"):
        self.url, self.credential, self.app, self.mode = url, credential, app, mode

    def session(self, talk):
        async def connect():
            transport = httpx2.ASGITransport(self.app) if self.app else None
            headers = {"authorization": f"Bearer {self.credential}"}
            async with (
                httpx2.AsyncClient(transport=transport, headers=headers, timeout=60) as http,
                Client(streamable_http_client(f"{self.url}/mcp", http_client=http), mode=self.mode) as client,
            ):
                return await talk(client)

        return anyio.run(connect)

    def tools(self):
        return {tool.name for tool in self.session(lambda client: client.list_tools()).tools}

    def refusal(self, talk):
        """Return the message of the protocol's error that `talk` gets."""

        async def refused(client):
            with pytest.raises(MCPError) as raised:
                await talk(client)
            return raised.value.message

        return self.session(refused)
