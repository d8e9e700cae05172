"""The team's tools at `/mcp`, driven by the SDK's client."""

from engineer_brain.mcp.team import TOOLS
from tests.mcp.over_http import HttpAgent

FOR_VIEWERS = {"recall", "history", "initiatives", "breakdown", "metrics"}


def test_members_use_the_tools_of_their_role_on_their_own_team(ada, stranger):
    bo = ada.add("Bo")
    admin, member = HttpAgent(ada.url, ada.key), HttpAgent(ada.url, bo.key, mode="legacy")
    assert member.tools() == {tool.name for tool in TOOLS} - {"sync"}
    assert admin.call("attach", key="pay-7", title="Refunds")["initiative"]["key"] == "PAY-7"
    admin.call("remember", key="PAY-7", text="Refunds take two days.", source_ref="a.py:1")
    replaced = member.call("remember", key="PAY-7", text="Add a key.", kind="task", source_ref="a.py:1")
    assert "replaced what Ada wrote" in replaced["warnings"][0]["message"]
    assert "revision" in member.error("correct", id=1, text="Add two keys.", if_revision=1)
    assert [member.call(name, id=1)["action"] for name in ("forget", "restore")] == ["forgotten", "restored"]
    assert "looks like" in member.error("remember", key="PAY-7", text=f"Use {bo.key}")
    assert "no memory's id" in member.error("history", id=10**30)

    ada.set_role(bo.id, role="viewer")
    assert member.tools() == FOR_VIEWERS
    assert member.refusal(lambda client: client.call_tool("forget", {"id": 1})).startswith("There is no tool")
    assert member.call("recall", key="PAY-7", query="key")["results"][0]["path"] == "PAY-7#1"
    assert "S1. Add a key [#1]" in member.call("breakdown", key="PAY-7")["text"]
    assert len(member.call("history", id=1)["revisions"]) == 4
    assert member.call("metrics")["total"]["recalls"] == 1

    rival = HttpAgent(ada.url, stranger.new_team("Rivals", "Eve").key)
    assert rival.call("initiatives")["initiatives"] == []
    assert "no memory 1" in rival.error("history", id=1)
    ada.revoke(bo.id)
    assert [caller.request("POST", "/mcp", json={}).status_code for caller in (bo, stranger)] == [401, 401]
    assert ada.request("POST", "/mcp", {"Origin": "https://elsewhere.test"}, json={}).status_code == 403
