import zoneinfo

import pytest

from engineer_brain.core.errors import InputError
from engineer_brain.core.records.findings import TicketParent
from engineer_brain.core.text.masking import MASK
from engineer_brain.sources.services.jira import client
from engineer_brain.sources.services.trackers import find_ticket
from tests.sandbox import LONG_AGO, files_under
from tests.sources.services.asking import connect, first_replies, gathered, only_warning, tickets
from tests.sources.services.fake_jira import TOKEN, FakeJira, refusal
from tests.stand_in import Reply


@pytest.fixture(params=["cloud", "data center"])
def jira(request, monkeypatch):
    cloud = request.param == "cloud"
    with FakeJira(cloud=cloud, path="" if cloud else "/jira") as fake:
        yield connect(monkeypatch, fake)


def on_search(jira, *replies):
    next_reply = first_replies(*replies)
    jira.before = lambda request: next_reply(request) if "/search" in request.path else None


def test_states_come_from_categories_names_flags_and_links(jira):
    cases = [
        ("in_progress", "En cours", {}),
        ("done", "Ausgeliefert", {"category": "done"}),
        ("in_review", "Code Review", {}),
        ("in_progress", "Preview", {}),
        ("todo", "Needs review", {"category": "new"}),
        ("backlog", "Backlog", {}),
        ("cancelled", "Closed", {"resolution": "Duplicate"}),
        ("cancelled", "Won't Do", {}),
        ("blocked", "On Hold", {"category": "new", "updated": LONG_AGO}),
        ("in_progress", "Unblocked", {}),
        ("blocked", "In Progress", {"flagged": True}),
        ("backlog", "Backlog", {"flagged": True}),
        ("done", "Done", {"flagged": True, "blocked_by": {"OPS-1": "To Do"}}),
        ("blocked", "In Progress", {"blocked_by": {"OPS-1": "To Do", "OPS-2": "Done"}}),
        ("in_progress", "In Progress", {"blocked_by": {"OPS-2": "Done"}, "blocks": {"OPS-3": "To Do"}}),
        ("todo", "To Do", {"blocked_by": {"OPS-1": "To Do"}}),
        ("blocked", "To Do", {"blocked_by": {"OPS-1": "To Do"}, "sprint": "active"}),
    ]
    for number, (_, status, more) in enumerate(cases):
        jira.add(f"PAY-{number}", "Refunds", status, **more)
    found = tickets()
    assert [found[f"PAY-{number}"].state for number in range(len(cases))] == [case[0] for case in cases]
    assert (found["PAY-13"].blocked_by, found["PAY-13"].url) == (("OPS-1",), f"{jira.address}/browse/PAY-13")
    assert (found["PAY-12"].blocked_by, found["PAY-12"].flagged) == ((), False)


def test_only_a_resolution_that_finishes_the_work_is_done(jira):
    dropped = ["Incomplete", "Not A Bug", "Not A Problem", "Works for Me", "Later", "Auto Closed", "Cannot Reproduce"]
    dropped += ["No Longer Needed", "Closed - Can't Fix", "Works as Designed", "NOTABUG", "Discarded", "Descoped"]
    finished = ["Fixed", "Implemented", "Erledigt", "Notified", "Done, not deployed", "Deployed, not announced"]
    for number, name in enumerate(dropped + finished):
        jira.add(f"PAY-{number}", name, "Closed", resolution=name)
    states = {ticket.title: ticket.state for ticket in tickets().values()}
    assert states == dict.fromkeys(dropped, "cancelled") | dict.fromkeys(finished, "done")


def test_a_secret_in_a_title_is_masked_before_it_is_stored(jira, box):
    pasted = "ghp_" + "a1B2c3D4e5" * 4
    jira.add("PAY-1", f"Rotate {pasted}")
    found = gathered()
    assert [ticket.title for ticket in found.findings.tickets] == [f"Rotate {MASK}"]
    [warning] = found.warnings
    assert (warning.code, "PAY-1" in warning.message) == ("secret_masked", True)
    stored = b"".join(files_under(box.root).values())
    assert MASK.encode() in stored
    assert pasted.encode() not in stored


def test_a_ticket_is_blocked_by_what_it_depends_upon(jira):
    link = {"name": "Dependent", "inward": "is depended upon by", "outward": "depends upon"}
    fields = jira.add("PAY-1", "Refunds")
    fields["issuelinks"] = [
        {"type": link, "outwardIssue": {"key": "OPS-1"}},
        {"type": link, "inwardIssue": {"key": "OPS-2"}},
    ]
    assert tickets()["PAY-1"].blocked_by == ("OPS-1",)


def test_a_scoped_token_is_told_its_scopes_and_its_address(jira):
    jira.before = first_replies(Reply({"code": 401, "message": "Unauthorized; scope does not match"}, 401))
    said = only_warning("jira")
    assert "read:jira-work and read:jira-user" in said
    assert "expired" not in said
    jira.token = "other"
    assert ("api.atlassian.com/ex/jira/CLOUD_ID" in only_warning("jira")) == jira.cloud


def test_the_profiles_zone_is_known_on_a_system_without_zone_data(jira):
    zoneinfo.reset_tzpath([])  # as on Windows
    zoneinfo.ZoneInfo.clear_cache()
    try:
        tickets()
    finally:
        zoneinfo.reset_tzpath()
    assert 'updated >= "2026-06-16 13:00"' in jira.searches[0].query["jql"]


def test_a_ticket_names_its_parent_or_epic(jira):
    jira.add("PAY-3", "Write the form", parent=("PAY-2", "Refunds"))
    jira.add("PAY-2", "Refunds", epic=("PAY-1", "Self-service"))
    jira.add("PAY-9", "Rotate keys")
    assert {key: ticket.parent for key, ticket in tickets().items()} == {
        "PAY-3": TicketParent("PAY-2", "Refunds", f"{jira.address}/browse/PAY-2"),
        "PAY-2": TicketParent("PAY-1", "Self-service" if jira.cloud else "PAY-1", f"{jira.address}/browse/PAY-1"),
        "PAY-9": None,
    }
    assert len(jira.searches) == 1


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_the_window_is_written_in_the_profiles_zone(jira, zone):
    jira.zone = zone
    jira.add("PAY-1", "Just inside", "Done", updated="2026-06-16T00:00")
    jira.add("PAY-2", "Just outside", "Done", updated="2026-06-15T23:59")
    jira.add("PAY-3", "Someone else's", mine=False)
    assert {key: each.completed.isoformat() for key, each in tickets().items()} == {
        "PAY-1": "2026-06-16T00:00:00-04:00"
    }


def test_an_unknown_zone_loses_nothing(jira):
    jira.zone = "Pacific/Honolulu"
    jira.add("PAY-1", "Just inside", "Done", updated="2026-06-16T00:00")
    jira.before = lambda request: {"timeZone": "Sample/Nowhere"} if request.path.endswith("myself") else None
    assert list(tickets()) == ["PAY-1"]


def test_a_later_edit_does_not_date_the_completion(jira):
    jira.add("PAY-1", "Commented on yesterday", "Done", completed=LONG_AGO)
    assert tickets()["PAY-1"].completed.year == 2025


def test_only_an_active_sprint_counts(jira):
    jira.add("PAY-1", "Done early", "Done", updated=LONG_AGO, sprint="active")
    jira.add("PAY-2", "Next time", "To Do", sprint="future")
    assert {key: each.in_sprint for key, each in tickets().items()} == {"PAY-1": True, "PAY-2": False}


def test_a_site_without_boards_is_not_asked_for_sprints(jira):
    jira.boards = False
    jira.add("PAY-1", "Refunds")
    assert list(tickets()) == ["PAY-1"]


def test_short_pages_are_followed_to_the_end(jira):
    jira.page_size = 3
    for number in range(8):
        jira.add(f"PAY-{number}", "Refunds")
    assert len(tickets()) == 8
    assert [request.path.rpartition("/2/")[2] for request in jira.requests].count("field") == 1
    assert len(jira.searches) == 3


def test_a_failure_midway_is_partial_and_keeps_the_first_page(jira):
    jira.page_size = 2
    for number in range(3):
        jira.add(f"PAY-{number}", "Refunds")
    on_search(jira, None, refusal(500, "Broken"))
    found = gathered()
    assert (found.sources["jira"], len(found.findings.tickets)) == ("partial", 2)


def test_paging_that_goes_nowhere_ends(jira):
    on_search(jira, *[{"issues": [], "nextPageToken": "same", "total": 5}] * 2)
    assert ("same page twice" if jira.cloud else "only 0 of 5") in only_warning("jira")


@pytest.mark.parametrize("midway", [False, True])
def test_an_expired_token_is_no_empty_list(jira, midway):
    jira.add("PAY-1", "Refunds")
    jira.before = lambda request: setattr(jira, "token", "other") if "/search" in request.path or not midway else None
    assert "wrong or has expired" in only_warning("jira")
    assert len(jira.searches) == midway


def test_refusals_give_jiras_reason_and_never_the_token(jira):
    on_search(jira, refusal(400, f"No access for {TOKEN}."))
    assert "HTTP 400: No access for [hidden]" in only_warning("jira")
    jira.before = first_replies(Reply("", 403, {"X-Authentication-Denied-Reason": "CAPTCHA_CHALLENGE"}))
    assert "CAPTCHA" in only_warning("jira")


def test_a_rate_limit_is_waited_out_or_named(jira):
    jira.add("PAY-1", "Refunds")
    on_search(
        jira, Reply("", 429, {"Retry-After": 0}), None, Reply("", 429, {"X-RateLimit-Reset": "2999-01-01T00:00Z"})
    )
    assert list(tickets()) == ["PAY-1"]
    assert "rate limit was reached" in only_warning("jira")


def test_links_lead_to_the_site_when_the_token_goes_to_a_gateway(jira, monkeypatch):
    monkeypatch.setattr(client, "_GATEWAY", jira.url)
    jira.address = "https://acme.example.com"
    jira.add("PAY-1", "Refunds")
    assert tickets()["PAY-1"].url == "https://acme.example.com/browse/PAY-1"


def test_one_ticket_is_found_whoever_has_it(jira):
    jira.add("PAY-7", "Refunds", "Code Review", mine=False)
    found = find_ticket(" pay-7 ").ticket
    assert (found.key, found.title, found.status) == ("PAY-7", "Refunds", "Code Review")
    assert find_ticket("PAY-8") == (None, {"jira": "ok", "linear": "off"}, [])
    jira.token = "other"
    assert find_ticket("PAY-7")[:2] == (None, {"jira": "failed", "linear": "off"})
    with pytest.raises(InputError, match="not a ticket's key"):
        find_ticket("PAY-7/../../myself")
