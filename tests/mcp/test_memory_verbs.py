import json
import os

import pytest

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.verbs import delta
from engineer_brain.mcp.verbs.table import verbs_server
from tests.fake_model import FakeModel
from tests.mcp.conftest import Agent
from tests.sandbox import NOW
from tests.stand_in import Reply

ORDERS = """---
kind: project
aliases: [Checkout]
---
# Orders

Takes payments. Led by [[Robin]].

| Fact | Value | Source |
|---|---|---|
| Region | Dublin | OPS-4 |
| Tier | 1 | |
"""
DATABASE = "---\ntitle: Orders runs on Postgres 14\n---\nOrders runs on Postgres 14.\n"


@pytest.fixture
def verbs(box):
    return Agent(verbs_server(Scope(Workspace(box.work), as_of=NOW)))


def write(box, path, text):
    file = Workspace(box.work).notes / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def save(verbs, fact, **more):
    return verbs.call("remember", fact=fact, provenance="chat", **more)


def failure(verbs, tool, **arguments):
    error = json.loads(verbs.error(tool, **arguments))
    assert error["protocol_version"] == 1
    assert error["suggestion"]
    return error


def test_an_assistant_saves_corrects_and_forgets_its_own_drafts(box, verbs):
    first = save(verbs, "The database is Postgres 14.", entity="projects/orders")
    assert (first["status"], first["draft"], first["valid_until"]) == ("inserted", True, None)
    again = save(verbs, "The database is Postgres 14.", entity="Orders")
    assert (again["status"], again["id"]) == ("duplicate", first["id"])
    assert save(verbs, "The database is Postgres 14.", entity="projects/billing")["status"] == "inserted"

    second = save(verbs, "The database is Postgres 16.", entity="projects/orders")
    assert (second["status"], second["proposals"]) == ("superseded", [])
    (fact,) = verbs.call("recall", entity="orders")["facts"]
    assert (fact["fact"], fact["status"], fact["provenance"]) == ("The database is Postgres 16.", "draft", "chat")
    assert verbs.call("recall", entity="billing")["total"] == 1
    assert verbs.call("recall", entity="people/billing")["total"] == 0
    assert verbs.call("entity", name="Orders")["card"]["active_fact_count"] == 1

    assert verbs.call("forget", id=fact["fact_id"], reason="wrong")["expired"] is True
    assert verbs.call("forget", id=fact["fact_id"])["expired"] is False
    assert verbs.call("recall", entity="orders")["facts"] == []
    assert box.json("review", "list")["pending"] == 1


def test_the_users_notes_only_get_proposals_and_the_replies_say_so(box, verbs):
    project = write(box, "projects/orders.md", ORDERS)
    database = write(box, "database.md", DATABASE)
    saved = save(verbs, "Orders runs on Postgres 16.", entity="Checkout")
    assert (saved["status"], saved["entity_slug"]) == ("inserted", "projects/orders")
    assert saved["proposals"][0] in saved["status_text"]
    refused = failure(verbs, "forget", id="projects/orders.md#Region")
    assert refused["error"] == "scope_denied"
    assert failure(verbs, "forget", id="database.md")["error"] == "scope_denied"
    assert failure(verbs, "forget", id="projects/orders.md")["error"] == "not_found"
    assert (project.read_text(), database.read_text()) == (ORDERS, DATABASE)

    facts = {fact["fact_id"]: fact for fact in verbs.call("recall", entity="Orders")["facts"]}
    assert {change["kind"] for change in facts["database.md"]["pending"]} == {"supersede", "retire"}
    assert facts["projects/orders.md#Region"]["provenance"] == "OPS-4"
    assert "pending" not in facts["projects/orders.md#Tier"]
    text = verbs.call("context_pack", entities="Orders")["text"]
    assert "[unreviewed draft] projects/orders: Orders runs on Postgres 16." in text
    assert "[a change waits for review] Orders runs on Postgres 14." in text

    box.json("review", "approve", *refused["proposals"])
    assert "Dublin" not in verbs.call("context_pack", entities="Orders")["text"]
    assert verbs.call("forget", id="projects/orders.md#Region")["expired"] is False


def test_cards_expiry_and_budgets(box, verbs):
    write(box, "projects/orders.md", ORDERS)
    write(box, "people/robin.md", "---\nkind: person\n---\n# Robin\n")
    save(verbs, "Robin gets the RFC.", entity="Orders", kind="commitment")
    frozen = save(verbs, "Deploys are frozen.", entity="Orders", ttl="2d")
    save(verbs, "Prefers short replies.", kind="preference")
    card = verbs.call("entity", name="projects/checkout")["card"]
    assert (card["entity"]["title"], card["summary"]) == ("Orders", "Takes payments. Led by Robin.")
    assert [thread["text"] for thread in card["open_threads"]] == ["Robin gets the RFC."]
    assert card["edges"] == [{"type": "link", "direction": "out", "slug": "people/robin"}]
    missed = verbs.call("entity", name="Ordres")
    assert (missed["found"], missed["suggestions"][0]["slug"]) == (False, "projects/orders")

    whole = verbs.call("context_pack", entities="Orders, Nobody", budget_tokens=5000)
    assert "Prefers short replies." in whole["text"]
    cut = verbs.call("context_pack", entities="Orders, Nobody", budget_tokens=whole["budget_used"] - 1)
    assert (cut["dropped_count"], cut["facts"]) == (1, whole["facts"][:-1])
    assert "short replies" not in cut["text"]

    later = Agent(verbs_server(Scope(Workspace(box.work), as_of="2030-01-01")))
    found = later.call("recall", query="deploys frozen")
    assert (found["facts"], found["results"][0]["status"]) == ([], "expired")
    (fact,) = later.call("recall", query="deploys frozen", include_expired=True)["facts"]
    assert (fact["status"], fact["valid_until"]) == ("expired", frozen["valid_until"])


def test_delta_delivers_each_change_once_and_keeps_few_cursors(box, verbs, monkeypatch):
    write(box, "old.md", "Before the session.\n")
    assert verbs.call("delta", session_id="one")["pages"] == []
    for name in "abc":
        write(box, f"{name}.md", f"Note {name}.\n")
    os.utime(write(box, "d.md", "Note d.\n"), (2**32, 2**32))  # a wrong clock must not carry the cursor away
    assert verbs.call("delta", session_id="one", budget_tokens=1)["has_more"] is True
    first = verbs.call("delta", session_id="one", budget_tokens=100)
    rest = verbs.call("delta", since=first["next_cursor"]["since"], since_slug=first["next_cursor"]["slug"])
    assert [page["slug"] for page in first["pages"] + rest["pages"]] == list("abcd")
    assert verbs.call("delta", session_id="one")["pages"] == rest["pages"]
    box.json("forget", "a")
    told = verbs.call("delta", session_id="one")
    assert ([page["status"] for page in told["pages"]], told["facts"]) == (["retired"], [])
    assert verbs.call("delta", since="1970-01-01T01:00+01:00")["since"] == "1970-01-01T00:00:00.000Z"

    monkeypatch.setattr(delta, "MOST_SESSIONS", 1)
    verbs.call("delta", session_id="two")
    stored = json.loads((Workspace(box.work).cache / "delta-cursors.json").read_text())
    assert (stored["format"], len(stored["sessions"])) == (1, 1)
    assert "starts now" in verbs.call("delta", session_id="one")["warnings"][0]


def test_every_error_is_json_and_writes_nothing(box, verbs):
    assert failure(verbs, "remember", fact="A fact.", provenance=" ")["error"] == "provenance_required"
    good = {"fact": "A fact.", "provenance": "chat"}
    wrong = [{"ttl": "P30D"}, {"ttl": "2001-01-01"}, {"ttl": "9999999w"}, {"kind": "hunch"}, {"provenance": None}]
    wrong += [{"fact": " "}, {"fact": "x" * 2001}, {"fact": "The token is ghp_" + "aB3dE6gH9" * 4}]
    for change in wrong:
        assert failure(verbs, "remember", **good | change)["error"] == "invalid_params"
    assert failure(verbs, "delta")["error"] == "invalid_params"
    assert failure(verbs, "synthesize", question="Why?")["error"] == "unavailable"
    assert "grep" in verbs.call("recall", grep="x")["warnings"][0]
    assert not any(box.work.iterdir())


def test_synthesize_asks_the_users_model_and_shows_it_nothing_private(verbs, monkeypatch):
    save(verbs, "Webhooks retry five times.")
    save(verbs, "Webhooks retry because of Zanzibar.", visibility="private")
    statement = {"text": "Webhooks retry five times.", "passages": [1]}
    with FakeModel(monkeypatch, lambda _: {"statements": [statement], "unknown": []}) as model:
        reply = verbs.call("synthesize", question="webhooks retry")
        model.think = lambda _: Reply(status=400)
        quoted = verbs.call("synthesize", question="webhooks retry")
    assert reply["answer"] == "Webhooks retry five times. [1] (source: a draft)"
    assert reply["sources"] == ["learnings/webhooks-retry-five-times"]
    assert (reply["cost"]["model"], reply["cost"]["input_tokens"]) == ("sample-model", 70)
    assert quoted["synthesis_status"] == "extractive_fallback"
    assert "[unreviewed draft] Webhooks retry five times." in quoted["answer"]
    assert b"Zanzibar" not in model.requests[0].body


def test_a_private_note_reaches_no_tool_of_either_surface_but_reaches_the_user(box, verbs, agent):
    write(box, "people/robin.md", "---\nkind: person\n---\n# Robin\n\nOn the payments team.\n")
    write(box, "pay.md", "---\nprivate: true\nkind: preference\n---\n[[Robin]] earns zanzibar pay. [[Gone]]\n")
    write(box, "broken.md", "---\nprivate: true\ntitle: [\n---\nRobin is from Zanzibar.\n")
    box.json("propose", "add", "pay.md", "--text", "Zanzibar again.", "--why", "It rose.")
    write(box, "lesson.md", "---\nprivate: yes\nkind: learning\ncreated: 2026-01-05\n---\nZanzibar is far.\n")
    box.repo("api").commit("feat: add invoices")
    box.json("update")
    secret = save(verbs, "Robin moves to Zanzibar.", entity="Robin", kind="commitment", visibility="private")

    replies = [
        verbs.call("recall", query="Robin zanzibr", include_expired=True),
        verbs.call("recall"),
        verbs.call("entity", name="Robin"),
        verbs.call("context_pack", entities="Robin, pay", include_private=True),
        verbs.call("delta", since="2000-01-01"),
        agent.call("recall", query="Robin zanzibr"),
        agent.call("notes_show", name="Robin"),
        agent.call("notes_show", name="pay"),
        agent.error("propose", kind="add", target="notes/pay.md", text="More.", why="To see a diff."),
        agent.call("remember", title="pay", text="Paid monthly.", dry_run=True),
        *map(agent.call, ("notes_list", "notes_graph", "notes_lint", "review_list", "doctor", "quarterly", "update")),
        agent.read("engineer-brain://profile"),
        agent.read("engineer-brain://BRAIN.md"),
    ]
    for reply in replies:
        assert "zanzibar" not in str(reply).casefold()
    assert replies[0]["results"][0]["slug"] == "people/robin"
    assert failure(verbs, "forget", id=secret["id"])["error"] == "not_found"

    assert len(box.json("recall", "zanzibar")["results"]) == 4
    assert box.json("review", "list")["pending"] == 2
    box.run("notes", "index")
    assert "zanzibar" not in (Workspace(box.work).notes / "llms-full.txt").read_text().casefold()
