"""`schedule add notion`, run as the scheduler would."""

import os

from tests.notion.fake_notion import TOKEN
from tests.scheduling.stand_ins import StandInSchedulers


def test_a_scheduled_sync_publishes_with_the_stored_login_and_applies_nothing(box, brain, notion, monkeypatch):
    StandInSchedulers(box)
    box.configure('workdays = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]\n')  # a day off would be skipped
    brain.propose("database", "Postgres 16")
    brain.connect("--kind", "projects,review")
    brain.sync()
    notion.edit(notion.row("Review Queue", "database"), Decision="approve")
    brain.note("project", "Billing")
    address = os.environ["NOTION_URL"]
    monkeypatch.delenv("NOTION_URL")
    monkeypatch.delenv("NOTION_TOKEN")
    box.run("login", "notion", "--url", address, "--token-stdin", stdin=TOKEN)

    box.run("schedule", "add", "notion")
    box.run("schedule", "run", "notion")
    assert notion.row("Projects", "Billing")
    assert "Postgres 16" not in brain.orders.read_text()
    assert [change["action"] for change in brain.sync()["received"]] == ["approved"]
