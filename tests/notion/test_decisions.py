"""The review queue in Notion."""

import pytest

from engineer_brain.core import scheduled
from engineer_brain.notes.note import parse_note
from engineer_brain.notes.timeline import timelines
from tests.notion.fake_notion import COLLEAGUE, OWNER

QUEUE = "Review Queue"


@pytest.fixture
def row(brain, notion):
    """The row of a proposal to set the database to Postgres 16."""
    brain.propose("database", "Postgres 16")
    brain.connect("--kind", "projects,review,inbox")
    brain.sync()
    return notion.row(QUEUE, "database")


def test_the_owner_approves_edits_and_rejects_and_a_stale_one_closes(brain, notion, row):
    shown = {"Before": "Postgres 14", "After": "Postgres 16", "Why": "It was said.", "Source": "Planning"}
    assert row.items() >= shown.items()
    for fact in ("region", "owner", "cache"):
        brain.propose(fact, "proposed")
    billing = brain.note("project", "Billing")
    brain.propose("currency", "euro", "billing")
    brain.sync()
    notion.edit(row, Decision="approve")
    notion.edit(notion.row(QUEUE, "region"), Decision="edit", Edited_Value="eu-west")
    notion.edit(notion.row(QUEUE, "owner"), Decision="reject")
    notion.edit(notion.row(QUEUE, "cache"), Decision="approve")
    notion.edit(notion.row(QUEUE, "currency"), Decision="approve")
    brain.change(brain.orders, "| database |", "| cache | Redis | 2026-06-17 |\n| database |")
    billing.unlink()
    before = brain.orders.read_text()
    assert len(brain.sync("--dry-run")["received"]) == 5
    assert brain.orders.read_text() == before

    actions = sorted(change["action"] for change in brain.sync()["received"])
    assert actions == ["approved", "approved", "rejected", "stale", "stale"]
    values = {fact.name: fact.value for fact in timelines(parse_note("orders.md", brain.orders.read_text()).facts)}
    assert values == {"cache": "Redis", "database": "Postgres 16", "region": "eu-west"}
    assert sorted(row["State"] for row in notion.rows(QUEUE)) == ["Applied", "Applied", "Closed", "Closed", "Closed"]
    assert "has changed since" in notion.row(QUEUE, "cache")["Result"]
    assert "eu-west" in " ".join(notion.body(notion.row("Projects", "Orders")))
    brain.assert_settled()


def test_what_another_person_touched_does_not_count(brain, notion, row):
    def refusal(*edits):
        for by, values in edits:
            notion.edit(row, by=by, **values)
            if by == COLLEAGUE and "Edited_Value" in values:
                brain.sync()
        assert brain.sync()["received"] == []
        after = notion.row(QUEUE, "database")
        assert (after["Decision"], after["State"], after["After"]) == ("", "Pending", "Postgres 16")
        return after["Result"]

    assert "Only the owner's" in refusal((COLLEAGUE, {"Decision": "approve"}))
    assert "Only the owner's" in refusal((OWNER, {"Decision": "reject"}), (COLLEAGUE, {"Decision": "approve"}))
    assert "did not show" in refusal((COLLEAGUE, {"After": "Harmless"}), (OWNER, {"Decision": "approve"}))
    assert "Somebody else wrote" in refusal((COLLEAGUE, {"Edited_Value": "MySQL"}), (OWNER, {"Decision": "edit"}))
    assert "fill in Edited Value" in refusal((OWNER, {"Decision": "edit"}))
    assert "Choose edit" in refusal((OWNER, {"Decision": "approve", "Edited_Value": "Postgres 17"}))
    assert "Postgres 14 | 2026-01-05 |\n" in brain.orders.read_text()
    brain.assert_settled()


def test_an_unattended_run_records_and_applies_nothing(brain, notion, row, monkeypatch):
    brain.write("inbox.md", "- [ ] 2026-06-16 blocker: No sandbox account\n")
    notion.edit(row, Decision="approve")
    notion.edit(notion.row("Projects", "Orders"), Tags="core")
    notion.add_row("Capture Inbox", Name="Unblocked", Kind="done")
    notion.add_row("Capture Inbox", Name="Praised by Robin", Kind="win")
    before = brain.orders.read_text()
    with monkeypatch.context() as patch:
        patch.setenv(scheduled.VARIABLE, "1")
        report = brain.sync()
    assert [change["title"] for change in report["received"]] == ["Praised by Robin"]
    assert [each["reason"] for each in report["waiting"]] == ["unattended"] * 3
    assert brain.orders.read_text() == before

    notion.write(row, "Looks good", by=COLLEAGUE)  # the decision was seen to be the owner's
    assert [change["action"] for change in brain.sync()["received"]] == ["approved", "corrected", "captured"]
    assert "Postgres 16" in brain.orders.read_text()


def test_our_own_write_does_not_make_a_decision_the_owners(brain, notion, row):
    """With a personal token, Notion may name the owner as the editor of what we write."""

    def decide_during_the_sync(request):
        if request.method == "PATCH":
            notion.edit(row, by=COLLEAGUE, Decision="approve")

    notion.edit(row, State="Closed")
    notion.before = decide_during_the_sync
    brain.sync()
    notion.before = lambda request: None
    notion.edit(row, by=OWNER)
    assert [each["reason"] for each in brain.sync()["waiting"]] == ["not_counted"]


def test_a_kind_without_a_database_is_reviewed_once_it_is_chosen(brain, notion):
    learning = brain.note("learning", "Retries")
    brain.propose("limit", "five", "retries")
    brain.connect("--kind", "review")
    assert [each["reason"] for each in brain.sync()["withheld"]] == ["kind"]

    brain.connect("--kind", "learnings")
    brain.connect()
    brain.sync()
    notion.edit(notion.row(QUEUE, "limit"), Decision="approve")
    brain.sync()
    assert "| limit | five |" in learning.read_text()
