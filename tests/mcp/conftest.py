import json

import anyio
import pytest
from mcp import Client

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import personal_server
from tests.sandbox import NOW


class Agent:
    """The SDK's client, connected in process."""

    def __init__(self, server):
        self.server = server

    def session(self, talk):
        async def connect():
            async with Client(self.server) as client:
                with anyio.fail_after(60):
                    return await talk(client)

        return anyio.run(connect)

    def text(self, tool, arguments, *, fails):
        result = self.session(lambda client: client.call_tool(tool, arguments))
        (block,) = result.content
        assert result.is_error is fails, block.text
        return block.text

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, arguments, fails=False))

    def error(self, tool, **arguments):
        return self.text(tool, arguments, fails=True)

    def read(self, uri):
        return self.session(lambda client: client.read_resource(uri)).contents[0].text


@pytest.fixture
def agent(box):
    return Agent(personal_server(Scope(Workspace(box.work), as_of=NOW)))


@pytest.fixture
def api(box):
    repo = box.repo("api")
    repo.commit("feat: add invoices", "src/billing/invoice.py")
    repo.commit("fix: round the totals", "src/billing/total.py")
    repo.write("src/billing/draft.py", "unfinished\n")
    return repo


@pytest.fixture
def required():
    """Tool -> the arguments without which it cannot be called."""
    return {
        "recall": {"query": "totals"},
        "why": {"topic": "Python"},
        "reviewers": {"targets": ["api/src"]},
        "remember": {"text": "Totals are rounded once, at the end.", "title": "Rounding"},
        "capture": {"text": "Paired on the totals"},
        "forget": {"name": "Rounding"},
        "propose": {"kind": "new", "target": "Invoices", "text": "They never change.", "why": "It came up twice."},
        "ingest": {"text": "# Retro\n\nIt went well.\n"},
        "notes_transcript": {"meeting": "Retro"},  # once it has been ingested
        "notes_findings": {"meeting": "Retro", "findings": []},
        "notes_show": {"name": "Rounding"},
    }
