"""An assistant can ask, and only the user decides."""

import json
import os

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from engineer_brain.mcp.table import TOOLS
from tests.sandbox import NOW, files_under


@pytest.fixture
def orders(box):
    file = box.brain.parent / "notes/orders.md"
    file.parent.mkdir(parents=True)
    file.write_text("# Orders\n\nTakes orders.\n\n| Fact | Value |\n|---|---|\n| replicas | 2 |\n")
    return file


def test_a_whole_cycle_over_stdio_and_the_command_line(box, api):
    box.configure("semantic = false\n")
    program, *words = box.command("mcp", "--workspace", box.work, "--as-of", NOW)
    server = StdioServerParameters(command=program, args=words, env=dict(os.environ), cwd=box.home)

    async def cycle(client):
        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content[0].text
            return json.loads(result.content[0].text)

        async def recalled(query):
            return [each for each in (await call("recall", query=query))["results"] if "ledger" in each["path"]]

        kept = await call("remember", text="Holds every payment.", kind="project", title="Ledger", fact=["store=MySQL"])
        assert kept["action"] == "inserted"
        assert [each["status"] for each in await recalled("payments ledger")] == ["draft"]
        (draft,) = box.json("review")["proposals"]
        box.run("review", "approve", draft["id"])

        change = {"kind": "fact", "target": "Ledger", "fact": "store", "text": "CockroachDB", "source": "PR 412"}
        proposal = (await call("propose", **change, why="The migration landed."))["proposal"]
        assert (proposal["before"], proposal["after"]) == ("MySQL", "CockroachDB")
        (ledger,) = (await call("recall", query="CockroachDB"))["results"]
        assert [(change["before"], change["after"]) for change in ledger["pending"]] == [("MySQL", "CockroachDB")]
        assert "The migration landed." in box.run("review", "show", proposal["id"]).stdout
        box.run("review", "approve", proposal["id"])

        (found,) = await recalled("CockroachDB")
        assert (found["title"], found["status"]) == ("Ledger", "active")
        assert (await call("review_list"))["proposals"] == []
        return proposal["id"], found["path"]

    async def connect():
        async with Client(server) as client:
            return await cycle(client)

    proposal, path = anyio.run(connect)
    assert box.json("recall", "CockroachDB")["results"][0]["path"] == path
    steps = json.loads(box.run("notes", "lineage", "store", "--json").stdout)["steps"]
    wordings = [(change["before"], change["after"]) for step in steps for change in step["changes"]]
    assert wordings == [
        (None, "store: MySQL"),
        (None, "draft"),
        ("draft", "active"),
        ("store: MySQL", "store: CockroachDB"),
    ]
    assert steps[-1]["why"] == f"approved {proposal}: The migration landed."


def test_no_tool_decides(box, agent, api, required, orders):
    proposal = agent.call("propose", kind="fact", target="Orders", fact="replicas", text=3, why="Scaled.")["proposal"]
    agent.call("remember", text="Caches lie.")
    waiting, before = agent.call("review_list")["proposals"], files_under(orders.parent)
    assert sorted(each["kind"] for each in waiting) == ["draft", "fact"]

    async def ask_for(client):
        for name in ("review", "approve", "review_approve", "review_edit", "review_reject"):
            with pytest.raises(MCPError, match="There is no tool"):
                await client.call_tool(name, {"id": proposal["id"]})

    agent.session(ask_for)
    assert "no argument" in agent.error("review_list", approve=proposal["id"])
    assert "no argument" in agent.error("propose", kind="retire", target="Orders", why="x", status="approved")
    assert "kind" in agent.error("propose", kind="draft", target="Caches lie", why="x")
    again = {"remember": {"text": "Caches lie."}, "forget": {"name": "Orders"}, "capture": {"text": "Scaled up"}}
    for tool in (tool for tool in TOOLS if tool.effect != "reads"):
        agent.call(tool.name, **(required | again).get(tool.name, {}))
    assert before.items() <= files_under(orders.parent).items()
    assert {each["id"] for each in waiting} <= {each["id"] for each in agent.call("review_list")["proposals"]}
    assert box.json("review")["decided"] == 0


def test_a_reply_quotes_nothing_that_the_user_has_removed(agent, orders):
    agent.call("propose", kind="retire", target="Orders", why="It is gone.")
    assert "Takes orders." in agent.call("review_list")["proposals"][0]["before"]
    orders.write_text("# Orders\n")
    (proposal,) = agent.call("review_list")["proposals"]
    assert "has changed" in proposal["reason"]
    assert "Takes orders" not in json.dumps(proposal)


def test_the_command_line_has_a_draft_form(box, orders):
    before = orders.read_bytes()
    assert box.json("remember", "--draft", "Caches lie.")["status"] == "draft"
    assert "Proposed a change" in box.run("remember", "--draft", "--title", "Orders", "--fact", "replicas=3").stdout
    assert (orders.read_bytes(), box.json("review")["pending"]) == (before, 2)
