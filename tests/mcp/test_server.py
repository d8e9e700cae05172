import json
import os
import subprocess
import sys
import threading

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.profile import BRAIN_URI, PROFILE_URI
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import TOOLS, personal_server
from engineer_brain.operations import scan as scan_operation
from tests.sandbox import NOW


def test_the_client_drives_every_tool_over_stdio(box, api, required):
    program, *words = box.command("mcp", "--workspace", box.work, "--as-of", NOW, "--author", "robin@example.com")
    server = StdioServerParameters(command=program, args=words, env=dict(os.environ), cwd=box.home)

    async def talk():
        async with Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            results = {name: await client.call_tool(name, required.get(name, {})) for name in names}
            return results, await client.read_resource(BRAIN_URI)

    results, brain = anyio.run(talk)
    assert {name: result.is_error for name, result in results.items()} == {tool.name: False for tool in TOOLS}
    metadata = json.loads(results["scan"].content[0].text)["metadata"]
    assert (metadata["workspace"], metadata["since"]) == (str(box.work), "2026-06-10")
    assert "robin@example.com" in metadata["author_pattern"]
    assert brain.contents[0].text == box.brain.read_text(encoding="utf-8")


NOISY_SERVER = """
from engineer_brain.cli.main import main
from engineer_brain.operations import sync
real = sync.collect
sync.collect = lambda *args, **options: print("stray") or real(*args, **options)
main()
"""
ENVELOPE = {
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "sample", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    }
}


@pytest.mark.parametrize("probe", [{}, ENVELOPE])
def test_a_client_may_probe_before_the_handshake_and_stdout_is_protocol_alone(api, probe):
    command = [sys.executable, "-c", NOISY_SERVER, "mcp", "--as-of", NOW]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, encoding="utf-8", **pipes) as server:

        def send(method, params, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}), file=server.stdin)
            server.stdin.flush()
            return json.loads(server.stdout.readline()) if more else None

        assert send("server/discover", probe, id=0)["id"] == 0
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "sample", "version": "1"}}
        answer = send("initialize", hello, id=1)
        assert answer.get("result", {}).get("protocolVersion") == "2025-06-18", answer
        send("notifications/initialized", {})
        print('\n{"jsonrpc": "2.0", "id": 7, "meth', file=server.stdin, flush=True)
        refusal = json.loads(server.stdout.readline())
        assert (refusal["id"], refusal["error"]["code"]) == (None, -32700)
        assert "invoices" in send("tools/call", {"name": "sync"}, id=2)["result"]["content"][0]["text"]
        rest, errors = server.communicate(timeout=30)
    assert (rest, server.returncode) == ("", 0)
    assert "stray" in errors


def test_wrong_options_stop_the_start(box):
    done = box.run("mcp", "--as-of", "soon", code=2)
    assert (done.stdout, "--as-of cannot be 'soon'" in done.stderr) == ("", True)


def test_the_profile_is_offered_once_there_is_one(box, agent, api):
    assert all("no profile yet" in agent.read(uri) for uri in (PROFILE_URI, BRAIN_URI))
    assert agent.call("update")["action"] == "created"
    condensed = agent.read(PROFILE_URI)
    assert "Working with Sam Sample" in condensed
    assert "Python" in condensed
    assert "<!--" not in condensed


def test_only_listed_names_are_served(box, agent):
    async def talk(client):
        with pytest.raises(MCPError, match="The resources are engineer-brain://profile"):
            await client.read_resource((box.home / ".gitconfig").as_uri())
        with pytest.raises(MCPError, match="Did you mean 'scan'"):
            await client.call_tool("scam")

    agent.session(talk)


def test_a_wrong_call_gets_cause_and_fix(agent):
    assert agent.error("scan", days=0) == "error: The number of days cannot be 0.\nfix: Give 1 or more."
    assert "Did you mean 'days'?" in agent.error("scan", day=3)
    assert "days: Input should be a valid integer" in agent.error("scan", days="many")
    assert "topic: Field required" in agent.error("why")
    assert "budget: Input should be greater than or equal to 300" in agent.error("sync", budget=1)
    assert agent.call("scan", days=None)["metadata"]["period_days"] == 7


def test_a_bug_is_logged_and_the_server_goes_on(box, agent, api, monkeypatch):
    monkeypatch.setattr(scan_operation, "collect", lambda *args, **options: {}["private detail"])

    async def talk(client):
        return await client.call_tool("scan"), await client.call_tool("sync")

    broken, after = agent.session(talk)
    (log,) = box.home.rglob("crash.log")
    assert (broken.is_error, after.is_error) == (True, False)
    assert "hit a bug (KeyError)" in broken.content[0].text
    assert "crash.log" in broken.content[0].text
    assert "private detail" not in broken.content[0].text
    assert "KeyError: 'private detail'" in log.read_text()


def test_a_slow_scan_holds_up_no_other_call(agent, api, monkeypatch):
    started, released, real, order = threading.Event(), threading.Event(), scan_operation.collect, []

    def slow(*args, **options):
        started.set()
        released.wait(20)
        order.append("scan")
        return real(*args, **options)

    async def talk(client):
        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "scan")
            await anyio.to_thread.run_sync(started.wait, 20)
            await client.call_tool("sync")
            order.append("sync")
            released.set()

    monkeypatch.setattr(scan_operation, "collect", slow)
    agent.session(talk)
    assert order == ["sync", "scan"]


def test_updates_at_once_take_turns(agent, api):
    actions = []

    async def talk(client):
        async def update():
            actions.append(json.loads((await client.call_tool("update")).content[0].text)["action"])

        async with anyio.create_task_group() as group:
            group.start_soon(update)
            group.start_soon(update)

    agent.session(talk)
    assert sorted(actions) == ["created", "unchanged"]


def test_settings_and_the_clock_are_read_on_each_call(box, agent, api):
    agent.server = personal_server(Scope(Workspace(box.work)))
    box.configure("not toml")
    assert "config.toml" in agent.error("scan")
    assert agent.call("doctor")["problems"]
    box.configure('personal_repos = ["api"]\n')
    first = agent.call("scan", days=9000)
    assert {commit["personal"] for commit in first["commits"]} == {True}
    assert agent.call("scan")["metadata"]["scan_time"] > first["metadata"]["scan_time"]


def test_a_failing_override_gives_our_wording_and_a_warning_in_that_call_alone(box, agent, api):
    override = box.work / ".engineer-brain/templates/standup.j2"
    override.parent.mkdir(parents=True)
    override.write_text("{% if %}")
    reply = agent.call("sync")
    assert "invoices" in reply["text"]
    (warning,) = reply["warnings"]
    assert f"{override}, line 1" in warning["message"]
    assert agent.call("scan")["warnings"] == []
