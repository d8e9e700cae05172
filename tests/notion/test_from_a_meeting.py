"""From a transcript, through an assistant's drafts and a decision in Notion, to the changed note."""

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import personal_server
from tests.mcp.conftest import Agent
from tests.sandbox import NOW

TRANSCRIPT = """\
WEBVTT

00:00:01.000 --> 00:00:05.000
<v Robin Reed>Orders moves to CockroachDB
this quarter.</v>

00:00:06.000 --> 00:00:09.000
<v Sam Sample>Refunds go back to the card. I will write the migration plan.</v>

00:00:10.000 --> 00:00:12.000
<v Robin Reed>My parrot is called Admiral.</v>
"""
FINDINGS = [
    {
        "kind": "fact",
        "note": "Orders",
        "fact": "database",
        "text": "CockroachDB",
        "quote": "Orders moves to CockroachDB this quarter.",
    },
    {"kind": "decision", "text": "Refunds go back to the card.", "quote": "Refunds go back to the card."},
    {"kind": "action", "who": "Sam Sample", "text": "Write the migration plan", "quote": "I will write the migration"},
]
QUEUE = "Review Queue"


def test_what_a_meeting_decided_is_approved_in_notion_and_recalled(box, brain, notion):
    assistant = Agent(personal_server(Scope(Workspace(box.work), as_of=NOW)))
    meeting = assistant.call("ingest", text=TRANSCRIPT, title="Planning", date="2026-06-16")
    assistant.call("notes_findings", meeting=meeting["id"], findings=FINDINGS)
    brain.connect()
    brain.sync()
    change = notion.row(QUEUE, "database")
    assert (change["Before"], change["After"], change["Source"]) == (
        "Postgres 14",
        "CockroachDB",
        "Planning, 2026-06-16",
    )
    assert "Orders moves to CockroachDB this quarter." in change["Why"]
    assert notion.row("Decisions", "Refunds")["State"] == "Draft"
    assert notion.rows("Tasks") == []
    assert "CockroachDB" not in brain.orders.read_text()

    for row in notion.rows(QUEUE):
        notion.edit(row, Decision="approve")
    assert [each["action"] for each in brain.sync()["received"]] == ["approved"] * 4
    assert "| database | CockroachDB | 2026-06-17 |" in brain.orders.read_text()
    best = box.json("recall", "orders database")["results"][0]
    assert best["title"] == "Orders"
    assert "CockroachDB" in best["snippet"]
    assert notion.row("Decisions", "Refunds")["State"] == "Active"
    assert "Admiral" not in str(notion.snapshot())

    box.run("notes", "inbox", "--confirm", "1", "--as-of", NOW)
    brain.assert_settled()
    (task,) = notion.rows("Tasks")
    assert (task["Name"], task["Owner"], task["Source"]) == ("Write the migration plan", "Sam Sample", "Planning")
    notion.edit(task, Status="Done")
    assert [each["action"] for each in brain.sync()["received"]] == ["ticked"]
    assert [row["Ticked"] for row in notion.rows("Tasks")] == ["Yes"]


def test_an_ambiguous_attendee_is_related_to_nobody(box, brain, notion):
    brain.note("person", "Alex Wong")
    brain.note("person", "Alex Berg")
    box.json("ingest", "-", "--title", "Planning", stdin=TRANSCRIPT.replace("Robin Reed", "Alex"))
    brain.connect()
    brain.sync()

    assert notion.row("Meetings", "Planning")["People"] == ""


def test_a_reworded_plan_keeps_its_action_items_row(box, brain, notion):
    minutes = "# Kickoff\nDate: 2026-06-16\n\n## Action items\n- Sam Sample: call the auditor\n"
    box.json("ingest", "-", "--author", "Sam Sample", stdin=minutes)
    box.json("notes", "inbox", "--confirm", "1")
    brain.connect()
    brain.sync()
    brain.change(brain.inbox, "the auditor", "the external auditor")
    brain.sync()

    (row,) = notion.rows("Tasks")
    notion.edit(row, Status="Done")
    assert [each["action"] for each in brain.sync()["received"]] == ["ticked"]
    assert box.json("sync")["planned"] == []
