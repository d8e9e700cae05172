"""`jira` and `gcal`, as a user and an assistant call them."""

import json

import pytest
from typer.testing import CliRunner

from engineer_brain.cli.app import build_app
from engineer_brain.core.errors import InputError
from engineer_brain.core.workspace import Workspace
from engineer_brain.mcp.scope import Scope
from engineer_brain.mcp.table import TOOLS
from tests.sandbox import NOW
from tests.sources.services.asking import connect, first_replies
from tests.sources.services.fake_gcal import FakeCalendar, refusal
from tests.sources.services.fake_jira import TOKEN, FakeJira
from tests.sources.services.fake_linear import FakeLinear


@pytest.fixture
def jira(monkeypatch):
    with connect(monkeypatch, FakeJira()) as fake, connect(monkeypatch, FakeLinear()) as linear:
        fake.add("PAY-7", "Refunds\x1b\nat last", sprint="active", priority="High")
        fake.add("PAY-19", "Rotate keys", flagged=True, blocked_by={"OPS-3": "To Do"})
        fake.add("PAY-3", "Invoices", "Done")
        fake.add("PAY-2", "Receipts", "Done", completed="2026-06-08T10:00", sprint="active")
        fake.add("PAY-4", "Fax", "Won't Do")
        linear.add("ENG-1", "Facets", "Peer Review")
        linear.add("ENG-2", "Tidy", "Todo")
        yield fake


@pytest.fixture
def calendar(monkeypatch):
    with connect(monkeypatch, FakeCalendar()) as fake:
        fake.add("Refunds demo", "2026-06-17T14:00")
        fake.add("Away", "2026-06-22", "2026-06-26", eventType="outOfOffice")
        fake.add("Planning", "2026-07-01T09:00")
        fake.add("Freeze", "2026-06-17", calendar="team#1@group.example.com")
        yield fake


def run(line, code=0):
    verb, *words = line.split()
    result = CliRunner().invoke(build_app(verb), [verb, *words, "--as-of", NOW], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


def listed(line, part, key):
    return [each[key] for each in json.loads(run(f"{line} --json"))[part]]


def test_both_trackers_make_one_list(box, jira):
    assert box.run("jira", "--as-of", NOW).stdout == (
        "Blocked (1)\n  PAY-19  Rotate keys  (In Progress; flagged; blocked by OPS-3)\n\n"
        "In review (1)\n  ENG-1   Facets  (Peer Review)\n\n"
        "In progress (1)\n  PAY-7   Refunds at last  (High)\n\n"
        "To do (1)\n  ENG-2   Tidy\n\n"
        "Done since Wed 10 Jun (1)\n  PAY-3   Invoices  (Tue 16 Jun)\n"
    )


def test_views(jira):
    expected = {
        "active": ["PAY-19", "ENG-1", "PAY-7"],
        "backlog": ["ENG-2"],
        "review": ["ENG-1"],
        "sprint": ["PAY-7", "PAY-2"],
        "done": ["PAY-3"],
        "done 30": ["PAY-3", "PAY-2"],
    }
    assert {view: listed(f"jira {view}", "tickets", "key") for view in expected} == expected


def test_a_failed_tracker_is_not_checked(jira, monkeypatch):
    jira.token = "other"
    assert run("jira done") == "No tickets done since Wed 10 Jun (Linear).\nNot checked: Jira failed.\n"
    run("jira --strict", code=1)
    monkeypatch.setenv("LINEAR_API_KEY", "expired")
    assert run("jira", code=3) == "Not checked: Jira and Linear failed.\n"


def test_what_is_not_connected_is_not_checked():
    assert run("jira") == "Not checked: no tracker is connected.\n"
    assert run("gcal status --strict", code=1) == "Not checked: Google Calendar is not connected.\n"
    assert json.loads(run("gcal --json"))["events"] is None


def test_login_tests_the_token_with_the_real_client(box):
    with FakeJira(cloud=False) as fake:
        words = ["login", "jira", "--url", fake.address, "--token-stdin"]
        assert "as Sam Sample" in CliRunner().invoke(build_app("login"), words, input=TOKEN).stdout
        assert run("jira review") == "No tickets in review (Jira).\n"


def test_the_calendars_actions(calendar):
    assert run("gcal upcoming") == (
        "Wed 17 Jun\n  14:00–15:00  Refunds demo  (notable)\n\n"
        "Mon 22 Jun\n  all day      Away  (until Fri 26 Jun; out of office)\n"
    )
    assert listed("gcal today", "events", "title") == ["Refunds demo"]
    assert listed("gcal upcoming 14", "events", "title") == ["Refunds demo", "Away", "Planning"]
    assert listed("gcal range 2026-06-26 2026-07-01", "events", "title") == ["Away", "Planning"]
    assert run("gcal range 2026-06-27") == "No events on Sat 27 Jun.\n"
    assert run("gcal status") == "Connected to Google Calendar as sam@example.com.\n"
    calendar.page_size = 1
    _, other = listed("gcal calendars", "calendars", "id")
    assert listed(f"gcal today --calendar {other}", "events", "title") == ["Freeze"]
    calendar.before = first_replies(None, *[refusal(500, "backendError")] * 3)
    assert run("gcal upcoming 14").endswith("(notable)\n\nMay be incomplete.\n")
    calendar.token = "other"
    assert run("gcal today", code=3) == "Not checked: Google Calendar failed.\n"


def test_offline_says_what_it_cannot_know(jira, calendar):
    run("jira"), run("gcal")
    asked = len(jira.requests + calendar.requests)
    assert listed("jira review --offline", "tickets", "key") == ["ENG-1"]
    assert listed("gcal upcoming 14 --offline", "events", "title") == ["Refunds demo", "Away"]
    assert "The days after 2026-06-24 were not checked." in listed("gcal upcoming 14 --offline", "warnings", "message")
    assert len(jira.requests + calendar.requests) == asked


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("jira done 0", "cannot be 0"),
        ("gcal upcoming --days 99999999", "Give 1 to"),
        ("gcal range", "needs its first day"),
        ("gcal range soon", "cannot be 'soon'"),
        ("gcal range 2026-06-02 2026-06-01", "earlier day first"),
        ("gcal today 2026-06-02", "does not apply"),
        ("gcal status --offline", "Run without it"),
        ("gcal today --calendar absent", "no such calendar"),
    ],
)
def test_a_wrong_call_gets_cause_and_fix(calendar, line, message):
    with pytest.raises(InputError, match=message):
        run(line)


def test_the_tools_give_the_verbs_text_and_document(box, jira, calendar):
    tools, scope = {tool.name: tool for tool in TOOLS}, Scope(Workspace(box.work), as_of=NOW)
    for line, arguments in [
        ("jira active", {"view": "active"}),
        ("gcal range 2026-06-26 2026-07-01", {"action": "range", "start": "2026-06-26", "end": "2026-07-01"}),
    ]:
        reply = tools[line.split()[0]].call(scope, arguments)
        assert (reply.pop("text"), reply) == (run(line), json.loads(run(f"{line} --json")))
