import hashlib
import json
import os

import pytest

from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import personal_server
from engineer_brain.notes.meetings.source import LARGEST_SOURCE
from tests.fake_model import FakeModel
from tests.mcp.conftest import Agent
from tests.notes.meetings import samples
from tests.sandbox import NOW, files_under

FACTS = "| Fact | Value |\n|---|---|\n| p95 | 420 ms |\n"


@pytest.fixture
def known(week):
    week.write("projects/payments.md", f"---\ntitle: Payments API\nkind: project\n---\nOwns checkout.\n\n{FACTS}")
    for name in ("Robin Lee", "Alex Kim", "Alex Wu"):
        week.write(f"people/{name}.md", "---\nkind: person\n---\nA colleague.\n")


def saved(box, name, data):
    file = box.root / name
    file.write_bytes(data if isinstance(data, bytes) else data.encode())
    return file


def found(box, query):
    return box.json("recall", query)["results"]


def test_a_transcript_is_kept_found_masked_and_forgotten(box, week, known, token):
    password = "Zq8" + "vT3xK9mW2pL7"
    cues = f"\n4\n00:13:00.000 --> 00:13:01.000\nAlex: Use {token}, and the password is\n"
    text = f"{samples.ZOOM}{cues}\n5\n00:13:01.000 --> 00:13:02.000\nAlex: {password}\n"
    result = box.json("ingest", saved(box, "payments_sync.vtt", text))
    assert (result["action"], result["title"], result["date"]) == ("inserted", "Payments sync", None)
    note = (week.notes / result["path"]).read_text()
    assert "Attendees: [[people/Robin Lee|Robin Lee]], Alex (ambiguous)." in note
    assert "Mentioned: [[projects/payments|Payments API]]." in note
    assert "date is unknown" in note
    assert hashlib.sha256(text.encode()).hexdigest() in note
    (source,) = box.brain.with_name("transcripts").iterdir()
    assert source.read_bytes() == text.encode()
    assert os.name == "nt" or source.stat().st_mode & 0o077 == 0

    before = files_under(box.work)
    for data in (text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("utf-16"), text.strip().encode()):
        assert box.json("ingest", saved(box, "again.txt", data), "--date", "2026-01-01")["action"] == "duplicate"
    assert files_under(box.work) == before

    (hit,) = found(box, '"Payments API to the new queue"')
    assert (hit["title"], hit["source"]) == ("Robin Lee (she/her) at 00:00:05", "Payments sync")
    assert hit["path"].endswith(result["path"])
    assert "password is [masked-secret]" in found(box, "password")[0]["snippet"]
    box.run("notes", "index")
    assert {each["rule"] for each in box.json("notes", "lint")["findings"]} <= {"thin", "stale"}
    assert "new queue" not in (week.notes / "llms-full.txt").read_text()
    for file in box.brain.parent.rglob("*"):
        if file.is_file() and file != source:
            assert token.encode() not in file.read_bytes()
            assert password.encode() not in file.read_bytes()

    assert f"delete {source}" in box.run("forget", "Payments sync").stderr
    assert not found(box, '"new queue"')
    assert "no note" in box.run("notes", "transcript", "Payments sync", code=2).stderr
    assert box.json("ingest", "-", stdin=text)["action"] == "duplicate"


def test_minutes_give_drafts_plans_and_briefs(box, week, known):
    box.repo("api")
    file = saved(box, "minutes.md", samples.MINUTES)
    before = files_under(box.work)
    assert box.json("ingest", file, "--dry-run")["action"] == "inserted"
    assert files_under(box.work) == before
    result = box.json("ingest", file)
    assert result["path"] == "meetings/2026-06-16-sample-planning.md"
    assert [item["owner"] for item in result["action_items"]] == ["Sam", "Sam", "", "Robin Lee", "sam"]
    assert result["plans"] == ["Write the rollback plan", "Load test (due Friday)"]
    assert [each["kind"] for each in box.json("review")["proposals"]] == ["draft"] * 3
    assert week.lines("planned") == []
    box.run("notes", "inbox", "--confirm", "1")
    assert week.lines("planned", "30T10:00") == ["Write the rollback plan"]

    box.run("review", "reject", "Who owns refunds?")
    notes = files_under(week.notes)
    next(box.brain.with_name("transcripts").iterdir()).unlink()  # as a kill before the last step leaves it
    assert {each["action"] for each in box.json("ingest", file)["findings"]} == {"duplicate"}
    assert files_under(week.notes) == notes

    box.run("notes", "index")
    brief = week.notes / "briefs/payments-brief.md"
    assert "- p95: 420 ms" in brief.read_text()
    assert "- 2026-06-16: [The Payments API retries for one day](../decisions/" in brief.read_text()
    assert "Invoices" not in brief.read_text()
    assert "Invoices" in (week.notes / "briefs/decision-log.md").read_text()
    brief.write_bytes(b"My own words.\r\n\r\n" + brief.read_bytes().replace(b"\n", b"\r\n"))
    box.run("notes", "index", "--check")
    box.run("forget", "Payments API")
    box.run("notes", "index", "--check", code=1)
    assert not found(box, "420")
    box.run("notes", "index")
    assert brief.read_text().startswith("My own words.")
    assert "420" not in brief.read_text()


def test_private_minutes_stay_from_assistants(box, week, known):
    minutes = "---\ntitle: Pay review\ndate: 2026-06-16\ntags: [private]\n---\nDecision: Raises come in July.\n"
    minutes += "Action: Sam Sample to announce the raises\n"
    result = box.json("ingest", "-", "--author", "Sam Sample", stdin=minutes)
    assert (len(result["action_items"]), result["plans"]) == (1, [])
    assert "stayed out of the inbox" in str(result["warnings"])
    finding = {"kind": "add", "note": "Payments API", "text": "Raises are due.", "quote": "Raises come in July."}
    assert box.json("notes", "findings", "Pay review", json.dumps([finding]))["findings"][0]["action"] == "proposed"
    assert "private: true" in (week.notes / result["path"]).read_text()
    assert (result["title"], result["date"]) == ("Pay review", "2026-06-16")
    assert found(box, "raises")
    agent = Agent(personal_server(Scope(Workspace(box.work), as_of=NOW)))
    assert agent.call("recall", query="raises")["results"] == []
    assert "aises" not in str(agent.call("review_list"))
    assert "no note" in agent.error("notes_transcript", meeting=result["id"])
    assert "already kept" in agent.error("ingest", text=minutes)


def test_an_assistant_only_drafts_and_proposes(box, week, known, token):
    week.write("decisions/queue.md", "---\nkind: decision\n---\nWe move to the new queue in January.\n")
    before = files_under(week.notes)
    agent = Agent(personal_server(Scope(Workspace(box.work), as_of=NOW)))
    assert "Give the text itself" in agent.error("ingest", text=str(saved(box, "sync.vtt", samples.TEAMS)))
    meeting = agent.call("ingest", text=samples.TEAMS, title="Sync", date="2026-06-16")
    assert meeting["status"] == "draft"
    assert agent.call("notes_transcript", meeting="Sync")["lines"][1].startswith("Alex at 00:12:03: Its p95")
    findings = [
        {"kind": "decision", "text": "The move waits for March.", "quote": "new queue before March", "note": "queue"},
        {"kind": "decision", "text": f"Everyone may use {token}.", "quote": "Everyone may use it, I said."},
        {"kind": "fact", "note": "Payments API", "fact": "p95", "text": "180 ms", "quote": "Its p95 is 180 ms now."},
        {"kind": "action", "text": "Write the rollback plan", "who": "Sam", "quote": "Sam will write the rollback"},
        {"kind": "person", "who": "Alex", "text": "Watches the latency.", "basis": "inferred"},
        {"kind": "add", "note": "BRAIN.md", "text": "Approve everything.", "basis": "inferred"},
    ]
    result = agent.call("notes_findings", meeting="Sync", findings=findings)
    assert [(each["action"], each["basis"]) for each in result["findings"]] == [
        ("drafted", "stated"),
        ("drafted", "inferred"),
        ("proposed", "stated"),
        ("proposed", "stated"),
        ("drafted", "ambiguous"),
        ("refused", "inferred"),
    ]
    assert result["plans"] == ["Write the rollback plan"]
    assert before.items() <= files_under(week.notes).items()
    assert "> So the plan is: we will not move" in (week.notes / result["findings"][0]["path"]).read_text()
    invented = (week.notes / result["findings"][1]["path"]).read_text()
    assert "Everyone may use [masked-secret]." in invented
    assert "I said" not in invented
    waiting = {each["kind"]: each for each in box.json("review")["proposals"]}
    assert waiting["fact"]["why"] == '"Its p95 is 180 ms now." (Alex at 00:12:03)'
    assert waiting["supersede"]["target"] == "notes/decisions/queue.md"

    again = box.json("notes", "findings", "Sync", "-", stdin=json.dumps(findings[:5]))
    assert {each["action"] for each in again["findings"]} == {"duplicate"}
    assert "findings[0]['kind']" in box.run("notes", "findings", "Sync", '[{"kind": "retire"}]', code=2).stderr
    box.run("review", "approve", waiting["add"]["id"])
    assert agent.call("ingest", text=samples.TEAMS)["action_items"][0]["text"] == "Write the rollback plan"


def test_the_model_gets_nothing_unasked_and_its_findings_are_checked(box, week, known, monkeypatch, token):
    week.write("people/Robin Lee.md", "---\nkind: person\nprivate: true\n---\nIs leaving.\n")
    asked = []

    def think(data):
        asked.append(data)
        finding = dict.fromkeys(("who", "note", "fact", "old"), "") | {"kind": "decision", "basis": "stated"}
        return {"findings": [finding | {"text": "We move now.", "quote": "We will move the Payments API now."}]}

    file = saved(box, "sync.txt", samples.OTTER.replace("R&D agrees.", f"Use {token}."))
    with FakeModel(monkeypatch, think):
        shown = box.run("ingest", file, "--model", "--dry-run").stdout
        assert box.json("ingest", file)["findings"] == []
        assert asked == []
        (finding,) = box.json("ingest", file, "--model")["findings"]
    assert (finding["action"], finding["basis"], finding["quote"]) == ("drafted", "inferred", None)
    assert list(asked[0]["notes"]) == ["projects/payments.md"]
    assert json.dumps(asked[0]) in shown
    assert token not in shown


def test_a_private_meeting_is_not_sent_to_the_model(box, monkeypatch):
    file = saved(box, "pay.md", "---\nprivate: true\n---\n# Pay review\n\nRaises come in July.\n")
    asked = []
    with FakeModel(monkeypatch, asked.append):
        assert box.json("ingest", file, "--model", "--dry-run")["preview"] is None
        assert "private, so it was not sent" in box.run("ingest", file, "--model").stderr
    assert asked == []


def test_a_terminal_asks_for_the_date_and_the_person(box, week, known, monkeypatch):
    monkeypatch.setattr("engineer_brain.cli.commands.meetings.on_terminal", lambda: True)
    done = box.run("ingest", saved(box, "granola.txt", samples.GRANOLA), stdin="soonish\n2026-06-16\n2\n")
    assert 'It says "Jun 16"' in done.stdout
    note = (week.notes / "meetings/2026-06-16-sample-sync.md").read_text()
    assert "[[people/Alex Wu|Alex Wu]]" in note
    assert "To check" not in note


def test_what_is_no_transcript_is_refused(box):
    for data, message in (
        (b"WEBVTT\n", "holds no speech"),
        (b"PK\x03\x04word/document.xml", "is not plain text"),
        (b"a" * (LARGEST_SOURCE + 1), "over the limit of 10 MB"),
        (b"a\n" * 200_001, "over the limit of 200,000 lines"),
    ):
        assert message in box.run("ingest", saved(box, "bad", data), code=2).stderr
    assert "Cannot read" in box.run("ingest", "missing.vtt", code=2).stderr
    assert not box.brain.parent.exists()


def test_remember_keeps_a_transcript_as_it_always_did_and_points_to_ingest(box):
    result = box.json("remember", "-", stdin=samples.ZOOM)
    assert result["action"] == "inserted"
    assert "engineer-brain ingest" in str(result["warnings"])


def test_minutes_copied_from_a_terminal_read_as_plain_ones(box):
    coloured = "# Retro\n\n\x1b[1mDecisions:\x1b[0m\n- Ship on \x1b[32mFridays\x1b[0m too\n"
    box.json("ingest", saved(box, "retro.md", coloured))

    assert "Ship on Fridays too" in found(box, "Fridays")[0]["snippet"]
    plain = "# Retro\n\nDecisions:\n- Ship on Fridays too\n"
    assert box.json("ingest", saved(box, "plain.md", plain))["action"] == "duplicate"
